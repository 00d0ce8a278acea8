"""Models of one's own, against emcee with a vectorised density and PyMC with nutpie.

Our time is the whole call, in CPU seconds, averaged over seeds. emcee's is its sampling alone, from
a ball at the posterior mean.
"""

import logging
import time
import warnings

import numpy as np

import bayeslab as bl
from benchmarks.sampling import ess
from benchmarks.timing import figure, heading, row

SEEDS = 10


def uptake(m, x, top, rate):
    return top * (1 - m.exp(-rate * x))


def sigmoid(m, x, floor, top, rate, middle, drift):
    return floor + top / (1 + m.exp(-rate * (x - middle))) + drift * x


def cases():
    """Each has normal errors, with HalfNormal(3) on sigma and LogNormal(0, 1.5) on the rest."""
    calcium, rng = bl.load("calcium"), np.random.default_rng(0)
    yield "calcium, 27 × 3", uptake, calcium["time"].to_numpy(), calcium["cal"].to_numpy()
    x = rng.uniform(0, 10, 500)
    yield "sigmoid, 500 × 6", sigmoid, x, rng.normal(sigmoid(np, x, 1, 4, 2, 5, 0.2), 0.5)


def names_of(curve):
    return curve.__code__.co_varnames[2 : curve.__code__.co_argcount]


def ours(curve, x, y, seed):
    functions = {
        uptake: lambda x, top, rate, sigma: bl.Normal(uptake(np, x, top, rate), sigma),
        sigmoid: lambda x, floor, top, rate, middle, drift, sigma: bl.Normal(
            sigmoid(np, x, floor, top, rate, middle, drift), sigma
        ),
    }
    priors = dict.fromkeys(names_of(curve), bl.LogNormal(0, 1.5)) | {"sigma": bl.HalfNormal(3)}
    return bl.Model(functions[curve], {"x": x, "y": y}, "y", priors).sample(seed=seed)


def by_emcee(curve, x, y, start):
    import emcee

    def log_density(logs):
        *values, sigma = np.exp(logs).T[:, :, None]
        misfit = (((y - curve(np, x, *values)) / sigma) ** 2).sum(axis=1) + sigma[:, 0] ** 2 / 9
        return -misfit / 2 - (len(y) - 1) * logs[:, -1] - (logs[:, :-1] ** 2).sum(axis=1) / 4.5

    ball = np.log(start) + 1e-2 * np.random.default_rng(1).standard_normal((32, len(start)))
    sampler, began = (
        emcee.EnsembleSampler(32, len(start), log_density, vectorize=True),
        time.process_time(),
    )
    sampler.run_mcmc(ball, 4000)
    return ess(sampler.get_chain(discard=500).T) / (time.process_time() - began)


def by_nutpie(curve, x, y):
    import nutpie
    import pymc as pm

    began = time.perf_counter()
    with pm.Model() as model:
        values = [pm.LogNormal(name, 0, 1.5) for name in names_of(curve)]
        pm.Normal("y", curve(pm.math, x, *values), pm.HalfNormal("sigma", 3), observed=y)
    nutpie.sample(nutpie.compile_pymc_model(model), chains=4, seed=1, progress_bar=False)
    return time.perf_counter() - began


def main():
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    heading("Model", "ESS a second", "emcee", "Ratio", "Seconds", "PyMC with nutpie", "Ratio")
    for name, *case in cases():
        start, began = ours(*case, seed=0).points.mean(axis=0), time.process_time()
        posteriors = [ours(*case, seed) for seed in range(1, SEEDS + 1)]
        took = (time.process_time() - began) / SEEDS
        rate = np.mean([ess(each.chains.T) for each in posteriors]) / took
        emcee = by_emcee(*case, start)
        pymc = by_nutpie(*case)
        row(name, *map(figure, [rate, emcee, rate / emcee, took, pymc, pymc / took]))
