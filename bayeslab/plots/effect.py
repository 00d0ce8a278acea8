"""An effect against another predictor, with its band."""

from collections.abc import Mapping
from textwrap import fill
from typing import Any

import numpy as np
import pandas as pd
from matplotlib import colormaps
from matplotlib.axes import Axes

from bayeslab.design.design import FormulaDesign
from bayeslab.effects import comparisons, wording
from bayeslab.effects.comparisons import NO_EFFECT, Comparison
from bayeslab.effects.question import Question
from bayeslab.effects.variables import Variable, groups_of
from bayeslab.plots import splitting, style
from bayeslab.plots.layout import colour_of
from bayeslab.specification.fitted import Fitted, Sampled

POINTS = 31  # along a curve
ENOUGH_DRAWS = 1000  # for a band, where all of them would take long
QUICK_WORK = 1e6  # draws × rows
MOST_CURVES = 12
MOST_INSIDE = 3  # entries of a legend that lies within the axes


def effect(
    fitted: Fitted,
    name: str,
    along: str | None,
    by: Any,
    at: Mapping[str, Any] | None,
    options: Mapping[str, Any],
    ax: Axes | None,
) -> Axes:
    scale, groups, level = options["scale"], options["groups"], options["level"]
    question = Question(fitted, None, at, scale, groups)
    comparison = Comparison.of(question, name, options["values"], options["step"], options["kind"])
    across, by = _across(question, comparison, along, by)
    question = Question(fitted, by, at, scale, groups)
    if across:
        _spread_along(question, across)
        if comparison.values and across.name == name:
            raise ValueError(
                f"Values of {name!r} are being compared: draw it along another column."
            )
    count = len(fitted.centred_points) if isinstance(fitted, Sampled) else 0
    thin = max(count // ENOUGH_DRAWS, 1) if count * len(question.design.y) > QUICK_WORK else 1
    answer = comparisons.effect(question, comparison, level, thin)

    labels = answer.index.to_frame(index=False)
    x_name = across.name if across else "effect"
    if not across and (question.by or question.outcome.categories):
        x_name = labels.columns[len(question.listed) + 1]
    rest = [column for column in labels if column != x_name and labels[column].nunique() > 1]
    names = [
        ", ".join(str(row[c]) if c == "effect" else f"{c} = {row[c]}" for c in rest)
        for row in labels.to_dict("records")
    ]
    curves = list(dict.fromkeys(names))
    if len(curves) > MOST_CURVES:
        raise ValueError(f"That would draw {len(curves)} curves. Pick a few with values= or at=.")

    ax, ticks = style.axes(ax), labels[x_name].drop_duplicates().tolist()
    is_curve = across is not None and not across.levels
    # Under a wide prior a few huge draws make the mean, so the median is drawn instead.
    middle = answer.draws.median().to_numpy() if fitted.is_prior else answer["mean"].to_numpy()
    for i, curve in enumerate(curves):
        some = np.array(names) == curve
        lower, upper = answer[["lower", "upper"]].to_numpy()[some].T
        colour = _colour(question, i, len(curves))
        look = {"color": colour, "label": style.plain(curve)}
        if across and is_curve:
            x = question.at[across]
            ax.fill_between(x, lower, upper, color=colour, alpha=0.2, lw=0)
            is_reused = i >= len(style.GROUPS) and colour in style.GROUPS
            ax.plot(x, middle[some], lw=2, ls="--" if is_reused else "-", **look)
        else:
            x = pd.Index(ticks).get_indexer(labels[x_name][some])
            x = x + (i - (len(curves) - 1) / 2) * 0.6 / len(curves)
            ax.vlines(x, lower, upper, color=colour, lw=2.5)
            ax.plot(x, middle[some], style.MARKERS[i % len(style.MARKERS)], ms=7, **look)
    ax.axhline(NO_EFFECT[comparison.kind], color=style.GUIDE, lw=1, ls=":", zorder=0)
    if across and is_curve:
        _rug(ax, across)
    else:
        splitting.name_ticks(ax, np.arange(len(ticks)), ticks)
        ax.set_xlim(-0.6, len(ticks) - 0.4)
    if len(curves) > MOST_INSIDE:
        ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")
    elif len(curves) > 1:
        ax.legend(edgecolor="none", framealpha=0.7, fontsize="small")
    ax.set_xlabel("" if x_name == "effect" else style.plain(x_name))
    _name(ax, question, comparison, f"{100 * level:g}% {'band' if is_curve else 'interval'}")
    return ax


def _across(
    question: Question, comparison: Comparison, along: str | None, by: Any
) -> tuple[Variable | None, Any]:
    """The column to set along the axis, if any, and those that split the rows."""
    design, variable = question.design, comparison.variable
    if along is not None:
        return Variable.of(design, along, question.settable, "along="), by
    if by is not None:
        if not isinstance(by, str):
            return None, by
        split = Variable.of(design, by, [*design.predictors, *groups_of(design)], "by=")
        return (None, by) if split.levels else (split, None)
    if question.listed:
        return question.listed[0], None
    taken = {variable.name, *(each.name for each in question.at)}
    others = [Variable(design, name) for name in design.predictors if name not in taken]
    formulas = design.formulas.values() if isinstance(design, FormulaDesign) else ()
    terms = [term for formula in formulas for term in formula.terms]
    held = [{name for factor in term for name in factor.columns} for term in terms]
    partners = {name for names in held if variable.name in names for name in names}
    others.sort(key=lambda each: (each.name not in partners, bool(each.levels)))
    is_free = not comparison.values and all(each.name != variable.name for each in question.at)
    return next(iter(others), variable if is_free else None), None


def _spread_along(question: Question, across: Variable) -> None:
    """Add the values along the axis to the question, unless `at` has them."""
    given = next((each for each in question.at if each.name == across.name), None)
    if given:
        values = question.at.pop(given)
        values = values if across.levels else sorted(values)
    else:
        values = across.levels or np.linspace(across.data.min(), across.data.max(), POINTS).tolist()
    question.at[across] = values
    question.listed = [*(each for each in question.listed if each is not given), across]


def _colour(question: Question, i: int, count: int) -> Any:
    if count == 1:
        return colour_of(question.fitted)
    if count == len(question.outcome.categories):  # they have an order, so their colours do
        return colormaps["viridis"](0.9 * i / (count - 1))
    return style.GROUPS[i % len(style.GROUPS)]


def _rug(ax: Axes, across: Variable) -> None:
    """Where the data lie."""
    marks = across.quantiles(np.linspace(0, 1, 200))
    look = {"color": style.DATA, "alpha": 0.4, "lw": 0.7, "transform": ax.get_xaxis_transform()}
    ax.vlines(marks, 0, 0.025, **look)  # type: ignore[arg-type]
    if across.column.kind == "dates":
        ax.xaxis_date()  # matplotlib counts days since 1970 too
        ax.tick_params(axis="x", labelrotation=30)


def _name(ax: Axes, question: Question, comparison: Comparison, interval: str) -> None:
    variable, labels = comparison.variable, comparison.labels
    quantity = wording.quantity(question.outcome)
    what = f"ratio of {quantity}" if comparison.kind == "ratio" else f"change in {quantity}"
    per = f"\nper {variable.unit} of {variable.name}" if comparison.is_slope else ""
    ax.set_ylabel(style.plain(fill(what.replace(" = ", "\xa0=\xa0"), 40) + per))
    held = [
        f"{each.name} = {each.shown(values[0])}"
        for each, values in question.at.items()
        if each not in question.listed
    ]
    parts = [
        f"Effect of {labels[0] if len(labels) == 1 and not comparison.is_slope else variable.name}",
        f"at {', '.join(held)}" if held else "",
        wording.groups(question.outcome),
        f"with its prior {interval}" if question.fitted.is_prior else f"with its {interval}",
    ]
    title = fill(", ".join(filter(None, parts)), 60)
    ax.set_title(style.plain(title), loc="left", fontsize="medium")
