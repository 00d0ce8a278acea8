"""Whether a prior and the data disagree, and whether a default prior has swayed the answer."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtr, stdtr

from bayeslab.arrays import Array
from bayeslab.display import number
from bayeslab.model.estimate import Estimate
from bayeslab.model.log_posterior import ONE_SD
from bayeslab.model.prior import JointPrior
from bayeslab.shortcuts.arithmetic import quantiles
from bayeslab.specification.fitted import Sampled

ALARM = 0.03  # the chance of an alarm when all is well, shared among the parameters
NODES = np.linspace(-5, 5, 81)  # normal scores, at whose quantiles a prior is summed over
# In standard errors. A vague prior on sigma or theta often misses the estimate harmlessly, and
# their posteriors are skewed, so there it takes a longer pull to count.
PULL, PULL_ON_SPREAD = 1, 2
SLIGHT_PULL = 0.4  # in sds, as roughly judged from the draws alone
NARROWED = 0.7  # a posterior's sd, beside its prior's, below which the data have the larger say
CLEAR = 3  # sds between a posterior's mean and an end of its prior that leaves it alone
FEWEST_DRAWS, ENOUGH_DRAWS = 100, 1000  # to judge that from
REACH = (0.001, 0.999)  # quantiles of a prior
MOST_NAMED = 4  # parameters, in warnings of one kind
LARGEST = np.finfo(float).max  # stands in for an infinite θ


@dataclass(frozen=True)
class Conflict:
    """`surprising`: the prior all but ruled the estimate out. `pulled`: it has moved the answer."""

    message: str
    surprising: bool
    pulled: bool
    is_default: bool


def warnings(posterior: Sampled) -> list[str]:
    """Words for each prior that has changed the answer, where that may not be what was meant."""
    if _plainly_harmless(posterior):  # which saves finding the likelihood's peak
        return []
    pulled = [each for each in conflicts(posterior) if each.pulled]
    messages = [
        f"Prior and data conflict: {each.message}. The posterior is right for these priors; check "
        "their units and width (lesson 3)."
        for each in pulled
        if not each.is_default
    ][:MOST_NAMED]
    if swayed := [each.message for each in pulled if each.is_default]:
        more = f"; and likewise {len(swayed) - MOST_NAMED} more" if len(swayed) > MOST_NAMED else ""
        messages.append(
            f"A default prior sways this answer: {'; '.join(swayed[:MOST_NAMED])}{more}. If you "
            "know what sizes are plausible, say so with priors=, and compare (lesson 9)."
        )
    return messages


@np.errstate(all="ignore")
def conflicts(posterior: Sampled) -> list[Conflict]:
    """Estimates far out in what their priors predict, and those that a default has moved."""
    model, prior, peak = posterior.model, posterior.model.joint_prior, posterior.model.peak
    names = model.parameters[: len(prior.priors)]
    is_default = np.array([name not in model.chosen for name in names])
    is_spread = np.arange(len(names)) >= len(model.terms)
    settled = quantiles(prior.subjects(posterior.centred_points), np.array([0.5]))[:, 0]
    if isinstance(peak, Estimate):
        seen = prior.subjects(peak.point.clip(max=LARGEST))
        chance, pull = _against_estimate(posterior, peak, settled)
    else:  # only the posterior can speak for the data
        below = np.array([each.cdf(x) for each, x in zip(prior.priors, settled, strict=True)])
        seen, chance = settled, 2 * np.minimum(below, 1 - below)
        pull = np.where(is_spread, 0, np.inf)

    pulled = pull > np.where(is_spread, PULL_ON_SPREAD, PULL)
    surprising = chance < ALARM / len(names)
    # With few rows a spread's posterior lies far from its estimate under any prior.
    swayed = is_default & pulled & ~is_spread & isinstance(peak, Estimate)
    if swayed.any():  # the priors that were given, or a skewed likelihood, may be what moved it
        swayed &= _defaults_pull_most(posterior, is_default, np.sign(settled - seen))

    found: list[Conflict] = []
    for j in np.flatnonzero(surprising | swayed).tolist():
        if is_spread[j] and (not pulled[j] or (found and not _holds(prior, j, settled, seen))):
            continue  # a pull on a coefficient inflates the spread, whatever the spread's prior
        power = 2 if names[j] in model.structure.squares.values() else 1
        figures = [*prior.quantiles(0.025, 0.975)[:, j], seen[j], settled[j]]
        low, high, estimate, answer = (number(each**power, 3) for each in figures)
        name = f"{names[j]!r} (centred)" if prior.priors[j].centred else repr(names[j])
        message = (
            f"the prior for {name} expects {low} to {high}, but the data point to {estimate} "
            f"(posterior median {answer})"
        )
        if is_default[j] and swayed[j]:
            message = (
                f"the data alone point to {estimate} for {name}, but with the default priors its "
                f"posterior median is {answer}, over a standard error away"
            )
        found.append(Conflict(message, bool(surprising[j]), bool(pulled[j]), bool(is_default[j])))
    return found


def _holds(prior: JointPrior, j: int, settled: Array, seen: Array) -> bool:
    """Whether the posterior lies within a prior's reach, and the estimate beyond it."""
    low, high = prior.quantiles(*REACH)[:, j]
    return bool(low <= settled[j] <= high and not low <= seen[j] <= high)


def _against_estimate(posterior: Sampled, peak: Estimate, settled: Array) -> tuple[Array, Array]:
    """The chance, under each prior, of an estimate so far out; and the pull in standard errors."""
    model, prior = posterior.model, posterior.model.joint_prior
    owners = list(model.structure.owners.values())[: len(settled)]
    is_positive = np.array([owner.transform.low == 0 for owner in owners])

    def scaled(subjects: Array) -> Array:  # a positive parameter is compared by its log
        return np.where(is_positive, np.log(subjects), subjects)

    seen, root = peak.delta_method(lambda points: scaled(prior.subjects(points.clip(max=LARGEST))))
    se = np.linalg.norm(root, axis=1)
    z = (seen - scaled(prior.quantiles(*ndtr(NODES)))) / se
    below = np.average(
        stdtr(peak.degrees_of_freedom(root), z), axis=0, weights=np.exp(-(NODES**2) / 2)
    )
    known = se > 0  # an estimate at its limit says nothing here
    return (
        np.where(known, 2 * np.minimum(below, 1 - below), 1),
        np.where(known, np.abs(seen - scaled(settled)) / se, 0),
    )


@np.errstate(all="ignore")
def _rough_pulls(posterior: Sampled) -> tuple[Array, Array, Array]:
    """About how many sds each prior (column) has moved each subject (row); its mean; its sd.

    To first order, a prior moves the posterior by its covariance times the prior's own slope.
    """
    prior = posterior.model.joint_prior
    subjects = prior.subjects(posterior.centred_points[:ENOUGH_DRAWS])
    covariance = np.atleast_2d(np.cov(subjects.T))
    mean, sd = subjects.mean(axis=0), np.sqrt(np.diag(covariance))
    return covariance * prior.score(mean[None]) / sd[:, None], mean, sd


@np.errstate(all="ignore")
def _plainly_harmless(posterior: Sampled) -> bool:
    if len(posterior.centred_points) < FEWEST_DRAWS:
        return False
    model, prior = posterior.model, posterior.model.joint_prior
    pulls, mean, sd = _rough_pulls(posterior)
    is_spread = np.arange(len(sd)) >= len(model.terms)
    slight = np.abs(pulls.sum(axis=1)) < SLIGHT_PULL * np.where(is_spread, PULL_ON_SPREAD, PULL)
    low, high = prior.quantiles(*ONE_SD)
    least, most = np.transpose([each.support for each in prior.priors])
    from_zero = is_spread & (least == 0)
    # A spread's sd grows with its size, so one above its prior is judged in proportion.
    width = (high - low) / 2 * np.where(from_zero, np.fmax(mean / high, 1), 1)
    # A prior's end pulls without any slope. A spread's own end at zero is not the prior's doing.
    room = np.minimum(most - mean, np.where(from_zero, np.inf, mean - least))
    return bool((slight & (sd < NARROWED * width) & (room > CLEAR * sd)).all())


def _defaults_pull_most(posterior: Sampled, is_default: Array, way: Array) -> Array:
    if len(posterior.centred_points) < FEWEST_DRAWS:
        return np.zeros_like(is_default)
    pulls, *_ = _rough_pulls(posterior)
    by_defaults, by_given = (way * pulls[:, js].sum(axis=1) for js in (is_default, ~is_default))
    return (by_defaults > SLIGHT_PULL) & (by_defaults > by_given)
