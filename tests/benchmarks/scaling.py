"""Time and memory on very many rows."""

import resource
import time

import statsmodels.api as sm
from benchmarks.sampling import vague_priors
from benchmarks.timing import figure, heading, row, seconds
from simulating import regression

import bayeslab as bl


def timed(call):
    start = time.perf_counter()
    return call(), time.perf_counter() - start


def main():
    calls = ["predict", "dic", "waic", "loo"]
    heading("Seconds, logistic", "sample", *calls, "Peak memory, MB")
    for rows in (1000, 10_000, 100_000):
        formula, data, options = regression("binomial", rows=rows, predictors=20)
        model = bl.GLM(formula, data, **options)
        model.with_rows(100).sample()  # imports
        posterior, took = timed(model.sample)
        times = [took, *(timed(getattr(posterior, call))[1] for call in calls)]
        memory = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        row(f"{rows:,} × 20", *map(figure, [*times, memory]))

    _, data, _ = regression("gaussian", rows=1_000_000, predictors=20)
    ours = seconds(lambda: bl.LinearModel(data, "y", vague_priors(data)).sample(), budget=3)
    theirs = seconds(lambda: sm.OLS(data["y"], sm.add_constant(data.drop(columns="y"))).fit(), 3)
    heading("Seconds", "LinearModel", "statsmodels OLS", "Ratio")
    row("1,000,000 × 20", figure(ours), figure(theirs), f"{figure(theirs / ours)}×")
