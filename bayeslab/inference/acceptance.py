"""Whether a run can be trusted. Every Markov chain's draws pass through here."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from bayeslab.inference.diagnostics import GOOD_R_HAT, worst
from bayeslab.inference.target import Run
from bayeslab.messages import warn

SHORTEST_RUN = 250  # iterations; a shorter run cannot be judged
LONG_RUN = 2000  # iterations, from which two chains are enough to compare
ESS_SHARE, PLENTY = 0.15, 2000  # a good run's ESS is this share of its draws, or plenty
R_HAT_NOISE = 10  # ÷ iterations: what chance adds to the R-hat of a short run
FEW_DIVERGENT = 0.005  # a share of flights that is let pass
MANY_DIVERGENT = 0.02  # and one that is worth a warning, when no slower run is left to try
USELESS_ESS, USELESS_R_HAT = 100, 1.05
ADVICE = "Give tighter priors, or leave out a term about which the data say little."

# (iterations, chains) → runs, each slower and surer than the one before
Attempts = Callable[[int, int], Iterable[Run]]


def first_good_run(attempts: Attempts, iterations: int, chains: int) -> Run:
    length = max(iterations, SHORTEST_RUN)
    width = max(chains, 4 if iterations < LONG_RUN else 2)
    for run in attempts(length, width):
        ess, r_hat = worst(run.draws)
        enough = ess >= min(ESS_SHARE * length * width, PLENTY)
        mixed = enough and r_hat <= max(GOOD_R_HAT, 1 + R_HAT_NOISE / length)
        if mixed and run.divergent <= FEW_DIVERGENT:
            break
    found = f"R-hat is {r_hat:.2f} (it should be under {GOOD_R_HAT}) and the ESS is {ess:.0f}"
    if not (ess >= USELESS_ESS and r_hat <= USELESS_R_HAT):
        raise ValueError(f"The chains did not settle: {found}. {ADVICE}")
    if not mixed:
        warn(f"The chains mixed slowly, so this posterior is rough: {found}. Raise n_iterations.")
    if run.divergent > MANY_DIVERGENT:
        warn(
            f"{run.divergent:.0%} of the sampler's flights diverged, so it may have missed a "
            f"narrow part of the posterior. {ADVICE}"
        )
    return replace(run, draws=run.draws[:iterations, :chains])
