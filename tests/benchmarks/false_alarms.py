"""How often each check raises an alarm when the data come from the model and its priors."""

import warnings
from collections import Counter

import numpy as np
from simulating import EXTRA, MODELS, responses

import bayeslab as bl

CHECKS = ["overdispersion", "zeros", "separation", "prior conflict", "influential rows"]


def false_alarms(family, rows, repeats):
    rng, link = np.random.default_rng(rows), dict(reversed(MODELS))[family]
    trials = 8 if family == "binomial" else None
    priors = {"intercept": bl.Normal(0.5, 0.5), "u": bl.Normal(0, 0.5), "v": bl.Normal(0, 0.5)}
    priors |= {EXTRA[family]: bl.LogNormal(1, 0.7)} if family in EXTRA else {}
    alarms = Counter()
    for seed in range(repeats):
        u, v = rng.standard_normal((2, rows))
        eta = rng.normal(0.5, 0.5) + rng.normal(0, 0.5) * u + rng.normal(0, 0.5) * v
        y = responses(rng, family, link, eta, rng.lognormal(1, 0.7), trials)
        model = bl.GLM("y ~ u + v", {"y": y, "u": u, "v": v}, family, trials=trials, priors=priors)
        with warnings.catch_warnings(action="ignore"):
            report = model.sample(250, seed=seed).check()
        alarms.update({name: int(not finding.ok) for name, finding in report.findings.items()})
    return {name: count / repeats for name, count in alarms.items()}


def main():
    print("| Family | " + " | ".join(CHECKS) + " |\n|---" + "|---:" * len(CHECKS) + "|")
    for family in dict(MODELS):
        rates = [false_alarms(family, rows, 1000) for rows in (15, 50, 500)]
        worst = [f"{max(r[c] for r in rates):.1%}" if c in rates[0] else "" for c in CHECKS]
        print(f"| {family} | {' | '.join(worst)} |", flush=True)
