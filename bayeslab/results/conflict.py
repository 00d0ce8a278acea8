"""Whether a prior and the data disagree."""

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from scipy.special import ndtr, stdtr

from bayeslab.display import number
from bayeslab.inference.maximum_likelihood import NoMaximum

if TYPE_CHECKING:
    from bayeslab.results.posterior import Posterior

ALARM = 0.03  # the chance of an alarm when all is well, shared among the parameters
NODES = np.linspace(-5, 5, 81)


@dataclass(frozen=True)
class Conflict:
    message: str
    pulled: bool  # whether the prior has moved the posterior by over a standard error


def conflicts(posterior: "Posterior") -> list[Conflict]:
    """Estimates that lie far out in the distribution that the prior predicts for them."""
    model, prior, peak = posterior.model, posterior.model.joint_prior, posterior.model.peak
    p, settled = len(model.terms), prior.matrix @ posterior.point
    expected = prior.quantiles(*ndtr(NODES))
    if isinstance(peak, NoMaximum):  # only the posterior can speak for the data
        seen, pulled = settled, np.arange(len(settled)) < p
        z = np.where(seen > expected, np.inf, -np.inf)
    else:
        seen, se = peak.of(prior.matrix[:p, :p])
        z, pulled = (seen - expected[:, :p]) / se, np.abs(seen - settled[:p]) > se
        if model.family.extra and np.isfinite(extra := peak.point[p]):  # on the log scale
            se_log, middle = np.linalg.norm(peak.frame[p]), np.median(posterior.points[:, p])
            with np.errstate(divide="ignore"):
                z = np.column_stack([z, np.log(extra / expected[:, p]) / se_log])
            seen = np.append(seen, extra)
            pulled = np.append(pulled, abs(np.log(extra / middle)) > 2 * se_log)
    weights = np.exp(-(NODES**2) / 2)
    below = weights @ stdtr(getattr(peak, "df", np.inf), z) / weights.sum()
    tails = 2 * np.minimum(below, 1 - below)  # the chance, under the prior, of data so far out
    found: list[Conflict] = []
    for j in np.flatnonzero(tails < ALARM / len(tails)):
        # A vague prior on the extra parameter often misses it harmlessly, and a pull on a
        # coefficient inflates it: so it counts only when it is pulled, and alone.
        if j < p or (pulled[j] and not found):
            low, high = (number(end, 3) for end in prior.quantiles(0.025, 0.975)[:, j])
            message = (
                f"the prior for {model.parameters[j]!r} expects {low} to {high}, but the data "
                f"point to {number(seen[j], 3)} (posterior mean {number(settled[j], 3)})"
            )
            found.append(Conflict(message, bool(pulled[j])))
    return found


def warning(posterior: "Posterior") -> str | None:
    """Words for the conflicts that have changed the answer, if there are any."""
    model = posterior.model
    if not (model.chosen_priors or model.family.linear):
        # Defaults are wide, so the likelihood's peak is sought only if the posterior is far out.
        low, high = model.joint_prior.quantiles(0.05, 0.95)
        settled = model.joint_prior.matrix @ posterior.point
        if ((low < settled) & (settled < high)).all():
            return None
    pulled = [conflict.message for conflict in conflicts(posterior) if conflict.pulled]
    if not pulled:
        return None
    return (
        f"Prior and data conflict: {'; '.join(pulled[:3])}. The posterior is right for these "
        "priors; check their units and width (lesson 3)."
    )
