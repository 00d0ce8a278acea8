"""The distributions that can be explored: each one's sliders, and the window it is seen through."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from bayeslab.distributions.base import Distribution
from bayeslab.distributions.beta_binomial import BetaBinomial
from bayeslab.distributions.bounded import Beta, Uniform
from bayeslab.distributions.categories import Ordinal
from bayeslab.distributions.counts import Binomial, NegativeBinomial, Poisson
from bayeslab.distributions.halves import HalfCauchy, HalfNormal, HalfStudentT
from bayeslab.distributions.positive import Exponential, Gamma, InverseGamma, LogNormal
from bayeslab.distributions.unbounded import Cauchy, Normal, StudentT
from bayeslab.distributions.zeros import Hurdle, ZeroInflated

Settings = tuple[str, float, float, float, float]  # a slider's label, low, high, value and step


@dataclass(frozen=True)
class Exhibit:
    """`make` takes the value of each of `sliders`, by name."""

    make: Callable[..., Distribution]
    sliders: dict[str, Settings]
    window: tuple[float, float]  # the ends of the horizontal axis
    top: float  # of the vertical one
    interval: tuple[float, float]  # that is shaded at first
    discrete: bool = False


counts = partial(Exhibit, window=(0, 35), top=0.62, interval=(3, 5), discrete=True)
successes = partial(counts, window=(0, 20))
reals = partial(Exhibit, window=(-6, 6), top=1.02, interval=(0.5, 1.5))
positives = partial(Exhibit, window=(0, 8), top=1.25, interval=(1.5, 2.5))
shares = partial(Exhibit, window=(0, 1), top=5, interval=(0.4, 0.6))

MEAN, SD = ("mean μ", -4, 4, 0, 0.1), ("sd σ", 0.4, 3, 1, 0.05)
SCALE, DF = ("scale", 0.4, 3, 1, 0.05), ("degrees of freedom ν", 1, 30, 3, 0.5)
SHAPE, RATE = ("shape s", 0.5, 10, 3, 0.1), ("rate r", 0.5, 5, 2, 0.1)

CATALOGUE = {
    "binomial": successes(
        Binomial,
        {"probability": ("probability q", 0, 1, 0.5, 0.01), "trials": ("trials N", 1, 20, 8, 1)},
    ),
    "beta_binomial": successes(
        BetaBinomial,
        {
            "phi": ("φ (low: uneven)", 0.5, 50, 4, 0.5),
            "probability": ("mean probability", 0.01, 0.99, 0.5, 0.01),
            "trials": ("trials N", 1, 20, 8, 1),
        },
    ),
    "ordinal": counts(
        lambda eta, **cuts: Ordinal(eta, sorted(cuts.values())),
        {"eta": ("η", -4, 4, 0, 0.1)}
        | {f"cut[{k}]": (f"cut {k}", -4, 4, at, 0.1) for k, at in enumerate([-2, -0.5, 0.5, 2], 1)},
        window=(1, 5),
        top=1.02,
        interval=(4, 5),
    ),
    "poisson": counts(Poisson, {"mean": ("mean λ", 0.5, 20, 4, 0.1)}),
    "negative_binomial": counts(
        NegativeBinomial,
        {"theta": ("θ (low: clumped)", 0.5, 30, 2, 0.5), "mean": ("mean μ", 1, 20, 4, 0.1)},
    ),
    "normal": reals(Normal, {"mean": MEAN, "sd": SD}),
    "student_t": reals(StudentT, {"df": DF, "mean": MEAN, "scale": SCALE}),
    "cauchy": reals(Cauchy, {"location": ("location", -4, 4, 0, 0.1), "scale": SCALE}),
    "uniform": reals(
        lambda start, span: Uniform(start, start + span),
        {"start": ("lower end", -5, 1, -1, 0.1), "span": ("width", 1, 5, 4, 0.1)},
    ),
    "gamma": positives(Gamma, {"shape": SHAPE, "rate": RATE}),
    "exponential": positives(Exponential, {"rate": ("rate r", 0.2, 5, 1, 0.1)}),
    "inverse_gamma": positives(InverseGamma, {"shape": SHAPE, "scale": ("scale", 0.5, 10, 4, 0.1)}),
    "lognormal": positives(
        LogNormal,
        {"mean": ("mean of log y", -1, 2, 0.5, 0.05), "sd": ("sd of log y", 0.1, 2, 0.5, 0.05)},
    ),
    "half_normal": positives(HalfNormal, {"sd": SD}),
    "half_student_t": positives(HalfStudentT, {"df": DF, "scale": SCALE}),
    "half_cauchy": positives(HalfCauchy, {"scale": SCALE}),
    "beta": shares(
        lambda mean, phi: Beta(mean * phi, (1 - mean) * phi),
        {"mean": ("mean μ", 0.05, 0.95, 0.4, 0.01), "phi": ("φ = a + b", 1, 50, 8, 0.5)},
    ),
}


def _with_zeros(kind: Callable[..., Distribution], words: str, base: Exhibit) -> Exhibit:
    return replace(
        base,
        make=lambda zero, **rest: kind(zero, base.make(**rest)),
        sliders={"zero": (f"chance of {words}", 0, 1, 0.3, 0.01)} | base.sliders,
    )


CATALOGUE |= {
    f"zero_inflated_{name}": _with_zeros(ZeroInflated, "a structural zero", CATALOGUE[name])
    for name in ("poisson", "negative_binomial", "binomial")
}
CATALOGUE |= {
    f"hurdle_{name}": _with_zeros(Hurdle, "a zero", CATALOGUE[name])
    for name in ("poisson", "negative_binomial", "gamma", "lognormal")
}
