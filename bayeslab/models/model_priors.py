"""A model's priors: the defaults, scaled to its data, and checks on those that a user gives."""

from collections.abc import Mapping

import numpy as np

from bayeslab.inference.log_posterior import JointPrior
from bayeslab.messages import look_up
from bayeslab.models.centring import Centring
from bayeslab.priors import Normal, Prior

WIDTH = 2.5


def defaults(centring: Centring) -> dict[str, Prior]:
    """Weak priors that follow any change of units or origin."""
    design, family = centring.design, centring.design.family
    y, offset = design.y, design.offset
    if family.linear:
        y, offset = y - offset, np.zeros(1)
    about = y.mean() if centring.anchors.any() or not family.linear else 0
    spread = np.linalg.norm(y - about) / np.sqrt(max(len(y) - 1, 1))
    spread = spread if spread > 1e-14 * abs(about) else abs(about) or 1
    unit = spread if family.linear else 1

    if family.discrete:  # totals, so that a run of zeros is moved only just off zero
        overall = family.rough_mean(y.sum(), design.trials.sum()) / (
            1 if family.has_trials else len(y)
        )
    else:
        overall = family.rough_mean(y, design.trials).mean()
    if family.link.takes_exposure:  # the log of the mean exposure
        offset = offset.max() + np.log(np.exp(offset - offset.max()).mean())
    centre = family.link(overall) - offset.mean()

    matrix, spreads = centring.own_parts
    centred = (matrix != centring.to_printed).any(axis=1).tolist()
    priors: dict[str, Prior] = {}
    for j, term in enumerate(design.terms):
        mean, sd = (centre, unit) if centring.anchors[j] else (0, unit / spreads[j])
        priors[term] = Normal(mean, WIDTH * sd, centred=centred[j])
    return priors | ({family.extra: family.default_prior(spread)} if family.extra else {})


def checked(chosen: object, parameters: list[str], extra: str | None) -> dict[str, Prior]:
    if not isinstance(chosen, Mapping):
        raise TypeError("priors must be a dict, such as {'x': bl.Normal(0, 1)}.")
    for name, prior in chosen.items():
        look_up(dict.fromkeys(parameters), name, "parameter")
        if not isinstance(prior, Prior):
            example = "bl.Gamma(2, 0.1)" if name == extra else "bl.Normal(0, 1)"
            raise TypeError(f"The prior for {name!r} must be one such as {example}, not {prior!r}.")
        if name == extra and not prior.positive:
            raise ValueError(
                f"{name!r} is always above zero, so its prior must be too: use bl.Gamma, "
                "bl.InverseGamma or bl.LogNormal."
            )
    return dict(chosen)


def joint(priors: Mapping[str, Prior], centring: Centring) -> JointPrior:
    centred = np.array([[prior.centred] for prior in priors.values()])
    return JointPrior(
        list(priors.values()), np.where(centred, centring.own_parts[0], centring.to_printed)
    )
