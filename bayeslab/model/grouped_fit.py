"""Maximum likelihood and REML for models with group effects."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial

import numpy as np

from bayeslab.arrays import Array
from bayeslab.distributions.families.base import Errors
from bayeslab.inference.modes import Mode
from bayeslab.model import maximum_likelihood
from bayeslab.model.estimate import Estimate, NoMaximum
from bayeslab.model.group_columns import GroupColumns
from bayeslab.model.grouped_estimate import FewGroups, GroupedEstimate, named_values
from bayeslab.model.grouped_posterior import without_groups
from bayeslab.model.linear_mixed import LinearMixed
from bayeslab.model.marginal import EXACTLY, NODES, ConditionalMode, Marginal
from bayeslab.model.marginal_search import NO_PEAK, approach, finish
from bayeslab.model.regression import Regression
from bayeslab.model.runaway import SUSPECT, refuse_empty_category, refuse_runaway

FIRST_SD = 0.7  # units of η
FIRST_SDS = (0.15, 0.4, 1, 2.5, 10)  # in units of σ, of which the best is the start
ZERO = 1e-3  # standard errors: an entry of θ so small is on its way to zero
BETTER = 1e-3  # a gain in log-likelihood that is more than the search's own error
ENDLESS = 1e300  # as good as a limit at infinity
WILDEST = 100  # a Pearson residual, as far as the allowance for few groups takes it at its word
WIDEST = 1e4  # times sigma: beside a larger sd, sigma is lost in rounding
NO_NOISE = (
    "Within its groups the model fits every row all but exactly, so sigma cannot be estimated. "
    "If the response was measured once for each group, keep one row of each and drop the term."
)


@np.errstate(all="ignore")
def solve(likelihood: Regression) -> GroupedEstimate:
    """By REML where the model is normal and linear, and otherwise by maximum likelihood."""
    pooled, columns = without_groups(likelihood), columns_of(likelihood)
    if pooled.fits_exactly:
        maximum_likelihood.solve(pooled)  # which refuses it
    y = pooled.family.as_normal(pooled.observed)
    if pooled.observed.se is not None and pooled.family.in_units_of_y:
        y = pooled.observed.y
    if y is not None and pooled.is_plain:
        return _linear(likelihood, pooled, columns, y)
    refuse_empty_category(pooled)
    estimate = _generalised(likelihood, pooled, columns)
    notes = maximum_likelihood.notes_on_limits(likelihood, estimate.point)
    return replace(estimate, notes=(*estimate.notes, *notes))


@np.errstate(all="ignore")
def log_likelihood(likelihood: Regression, point: Array) -> float:
    """At a point's named parameters, with the effects integrated out."""
    if not len(likelihood):
        return 0.0
    pooled, columns = without_groups(likelihood), columns_of(likelihood)
    values = likelihood.parameters.split(point[None])
    for each in pooled.parameters:
        if each.limit and (values[each.name] >= min(each.limit.value, ENDLESS)).all():
            pooled = pooled.holding(each.name, each.limit.value)
    own = pooled.parameters.join(values)[0]
    marginal = Marginal(pooled, columns, unit_of(pooled, own))
    position = np.append(pooled.parameters.unconstrain(own), columns.theta_of(values))
    marginal.nodes = marginal.enough_nodes(position)
    return marginal(position)[0]


def columns_of(likelihood: Regression) -> GroupColumns:
    groups, frequency = likelihood.predictors["eta"].groups, likelihood.observed.frequency
    return GroupColumns(groups, frequency, likelihood.X.shape[1])


def unit_of(pooled: Regression, point: Array) -> float:
    """A change in η that matters to a row."""
    if not pooled.family.in_units_of_y:
        return 1.0
    y = pooled.distribution(point[None])
    return float(np.median(y.quantile(0.7) - y.quantile(0.3)))


def _linear(
    likelihood: Regression, pooled: Regression, columns: GroupColumns, y: Array
) -> GroupedEstimate:
    observed = pooled.observed
    n, p = observed.count, pooled.X.shape[1]
    has_sigma = observed.se is None
    weights = observed.frequency / (1 if observed.se is None else observed.se**2)
    offset = pooled.predictors["eta"].offset
    model = LinearMixed(columns, pooled.X, y - offset, weights, n if has_sigma else None)
    spread = 1 if has_sigma else np.sqrt(max(model.pooled.rss, n) / weights.sum())
    starts = np.outer(FIRST_SDS, spread * columns.unit_theta)
    start = starts[np.nanargmax(model.height(starts, restricted=True))]
    reml = _snapped(model.peak(start, restricted=True))
    ml = model.peak(reml.position, restricted=False, root=reml.root)
    if has_sigma and np.abs(reml.position).max() > WIDEST:
        raise NoMaximum(NO_NOISE)
    if not (reml.converged and ml.converged):
        raise NoMaximum(NO_PEAK)

    # The errors: those of β; of θ, with σ following; and of σ alone.
    best, changes, by_log_sigma = model.around(reml)
    theta, by_theta = reml.position, reml.root
    if has_sigma:
        alone = (2 * (n - p)) ** -0.5
        changes = np.concatenate([changes, 2 * alone * best.covariance[None]])
        by_log_sigma = np.append(by_log_sigma, alone)
        by_theta = np.pad(by_theta, [(0, 0), (0, 1)]) + np.outer(theta, by_log_sigma)
    spreads = best.sigma * by_theta
    if has_sigma:
        spreads = np.vstack([by_log_sigma, spreads])
    root = np.zeros((p + len(spreads), p + len(spreads)))
    root[:p, :p], root[p:, p:] = best.root, spreads
    log_sigma = np.log([best.sigma] if has_sigma else [])
    position = np.concatenate([best.coefficients, log_sigma, best.sigma * theta])

    further = {each.name: np.ones((1, 1)) for each in pooled.family.parameters}
    perfect = pooled.family.log_density(observed, y[None], **further)[0] @ observed.frequency
    few = FewGroups(changes, 0 * best.covariance, n - p if has_sigma else np.inf)
    marginal = Marginal(pooled, columns, best.sigma * np.sqrt(n / weights.sum()))
    note = "Estimates are by REML; the log-likelihood and AIC are by maximum likelihood."
    peak = Mode(position, root, ml.height + perfect, True)
    allowance = partial(_known, few)
    estimate = _estimate(likelihood, marginal, peak, note, allowance, np.inf)  # one step does
    return replace(estimate, method="REML")


def _known(few: FewGroups, _: ConditionalMode) -> FewGroups:
    """Not a lambda, which would keep the fit from being pickled."""
    return few


def _generalised(
    likelihood: Regression, pooled: Regression, columns: GroupColumns
) -> GroupedEstimate:
    start = pooled.rough_point()
    try:
        first: Estimate | None = maximum_likelihood.solve(pooled)
    except NoMaximum as error:
        if error.direction is not None:  # what separates the rows does so with groups too
            raise
        first = None
    start = start if first is None else np.where(np.isfinite(first.point), first.point, start)
    unit = unit_of(pooled, start)

    # The best estimate may lie at a limit, such as θ = ∞, which no climb can reach.
    limits = []
    for each in pooled.parameters:
        if each.limit:
            with suppress(NoMaximum):
                simpler = _generalised(
                    likelihood, pooled.holding(each.name, each.limit.value), columns
                )
                limits.append(simpler)
            place = pooled.parameters.places[each.name]
            start[place] = pooled.rough_point()[place]
    limit = max(limits, key=lambda each: each.log_likelihood, default=None)

    marginal = Marginal(pooled, columns, unit)
    position = np.append(pooled.parameters.unconstrain(start), FIRST_SD * unit * columns.unit_theta)
    peak = approach(marginal, position)
    if limit and peak.height < limit.log_likelihood + BETTER:
        return limit
    peak = finish(marginal, peak)
    free, root = peak.position[: marginal.n_free], peak.root[: marginal.n_free]
    without = Estimate(pooled.parameters, pooled.parameters.constrain(free), root, peak.height)
    refuse_runaway(pooled, without, converged=True, unknown=SUSPECT)  # this climb stops sooner
    if not peak.converged:
        raise NoMaximum(NO_PEAK)
    peak = _snapped(peak, marginal.n_free)
    peak = replace(peak, height=marginal(peak.position)[0])
    how = f"adaptive quadrature with {marginal.nodes} nodes"
    how = "Laplace's approximation" if marginal.nodes == 1 else how
    note = f"The group effects are integrated out by {how}."
    if marginal.nodes == NODES[-1]:
        note += " Even so many may be too few here: compare with model.sample()."
    return _estimate(likelihood, marginal, peak, note, partial(_few_groups, marginal, peak))


def _snapped(peak: Mode, first: int = 0) -> Mode:
    """With θ, which starts at `first`, at exactly zero where that is its peak."""
    vanishing = np.abs(peak.position) < ZERO * np.linalg.norm(peak.root, axis=1)
    vanishing[:first] = False
    return replace(peak, position=np.where(vanishing, 0, peak.position))


def _estimate(
    likelihood: Regression,
    marginal: Marginal,
    peak: Mode,
    note: str,
    few_groups: Callable[[ConditionalMode], FewGroups],
    tolerance: float = EXACTLY,
) -> GroupedEstimate:
    position, mode = peak.position, marginal.conditional(peak.position, tolerance)
    if mode is None:
        raise NoMaximum(NO_PEAK)
    point = likelihood.parameters.join(named_values(marginal, position[None]))[0]
    point[-len(mode.u) :] = marginal.columns.effects(position[marginal.n_free :], mode.u)
    located = marginal.located()[0]
    others = np.delete(np.arange(len(position)), located)
    turn = np.linalg.qr(peak.root[others].T, mode="complete")[0][:, ::-1]
    return GroupedEstimate(
        likelihood.parameters,
        point,
        peak.root @ turn,
        float(peak.height),
        notes=(note,),
        marginal=marginal,
        position=position,
        mode=mode,
        located=located,
        few_groups=partial(few_groups, mode),
    )


def _few_groups(marginal: Marginal, peak: Mode, mode: ConditionalMode) -> FewGroups:
    """From the normal linear model that has the same weights and slopes at the estimate."""
    pooled, frequency = marginal.pooled, marginal.observed.frequency
    X, slope, weights = marginal.located()[1], mode.gradients["eta"][1], mode.weights / frequency
    if (weights < -ZERO * weights.mean()).any():
        weights = pooled.family.information(pooled.observed, mode.eta[None], **mode.further)[0]
    weights = np.fmax(np.fmax(weights, (slope / WILDEST) ** 2), np.finfo(float).eps * weights.max())
    y = mode.eta - pooled.predictors["eta"].offset + slope / weights
    model = LinearMixed(marginal.columns, X, y, weights * frequency, None)
    theta = slice(marginal.n_free, None)
    root = np.diag(np.linalg.norm(peak.root[theta], axis=1))
    ml = model.peak(peak.position[theta], restricted=False, root=root)
    reml = model.peak(ml.position, restricted=True, root=ml.root)
    best, changes, _ = model.around(reml)
    shortfall = best.covariance - model.solution(ml.position[None]).covariance[0]
    spare = pooled.observed.count - X.shape[1]
    return FewGroups(
        changes, shortfall, spare if pooled.family.errors is Errors.PEARSON else np.inf
    )
