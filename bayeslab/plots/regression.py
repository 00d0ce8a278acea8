"""A fit or a posterior drawn over its data."""

from collections.abc import Sequence
from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from bayeslab.arrays import Array
from bayeslab.design.base import GROUPS
from bayeslab.effects import predictions
from bayeslab.messages import look_up
from bayeslab.model.regression import Regression
from bayeslab.plots import categories, levels_of_groups, style
from bayeslab.plots.layout import WIDTH, band_words, colour_of, draw_band, scatter
from bayeslab.plots.view import View
from bayeslab.specification.fitted import Fitted

ABSURD, IN_SIGHT = 1000, 10  # times the largest response


def regression(
    result: Fitted,
    x: str | None,
    by: str | None,
    kind: str | None,
    levels: Sequence[float],
    groups: str,
    ax: Axes | None,
) -> Axes:
    look_up(GROUPS, groups, "choice of groups")
    model, shown = result.model, "typical" if groups == "own" else groups
    rated = isinstance(model.likelihood, Regression) and model.likelihood.family.has_categories
    kinds = {"probability": None} | predictions.KINDS if rated else predictions.KINDS
    if by is None and levels_of_groups.factor_called(model, x) is not None:
        x, by = None, x
    factor = levels_of_groups.factor_called(model, by)
    kind = kind or ("probability" if rated and factor is None else "mean")
    look_up(kinds, kind, "kind")
    probabilities = np.append([predictions.tails(level) for level in levels], 0.5)
    if factor is not None:
        if groups != "own" or kind == "probability":
            raise ValueError(
                f"by={by!r} shows each level's own mean or observations. Leave out by=, or the "
                f"{'groups' if groups != 'own' else 'kind'}= that you gave."
            )
        view = View(model, x, points=30, split=False)
        return levels_of_groups.in_panels(result, view, factor, kind, levels, probabilities, ax)
    view = View(model, x, by, groups=shown)
    which_mean = style.plain(model.design.whose(shown, all_unseen=True) or "")
    if kind == "probability":
        return categories.probabilities(result, view, levels, which_mean, ax)

    ax = style.axes(ax)
    _curves(result, view, kind, probabilities, ax)
    title = band_words(result, view, kind, levels)
    notes = [which_mean, view.note]
    if groups == "own" and not result.is_prior:
        notes.append(levels_of_groups.as_lines(result, view, ax))
    view.label(ax)
    categories.label_ratings(view, ax)
    if view.by:
        keys = [Line2D([], [], color=group.colour, marker=group.marker) for group in view.groups]
        labels = [group.label for group in view.groups]
        ax.legend(keys, labels, ncols=1 + len(keys) // 7, edgecolor="none", framealpha=0.7)
    below = fill(", ".join(filter(None, notes)), WIDTH)
    ax.set_title("\n".join(filter(None, [title, below])), loc="left", fontsize="medium")
    return ax


def _curves(result: Fitted, view: View, kind: str, probabilities: Array, ax: Axes) -> None:
    for group in view.groups:
        band = predictions.band(result, group.rows, probabilities, kind) / view.per
        scatter(view, group.members, ax, group.colour or style.DATA, group.marker)
        draw_band(result, view, group.x, band, group.colour or colour_of(result), ax)
    if result.is_prior:
        _keep_data_in_sight(view, ax)
    if result.is_prior and kind == "mean" and view.ticks is None:
        _some_curves(result, view, ax)


def _keep_data_in_sight(view: View, ax: Axes) -> None:
    """Through a log link, a prior's band can be so tall that all else would lie on one line."""
    (bottom, top), largest = ax.get_ylim(), np.abs(view.data_y).max()
    if top > ABSURD * largest > 0 and bottom > -top / 2:
        ax.set_ylim(-IN_SIGHT * largest / 30, IN_SIGHT * largest)


@np.errstate(over="ignore")
def _some_curves(result: Fitted, view: View, ax: Axes) -> None:
    """A band alone hides the shapes that a prior allows."""
    ax.set_ylim(ax.get_ylim())
    points = result.centred_points[: 30 // len(view.groups)]
    for group in view.groups:
        curves = predictions.expected(group.rows, points) / view.per
        ax.plot(group.x, curves.T, color=group.colour or style.PRIOR, lw=0.7, alpha=0.6)
