"""The words for what is averaged: its units, and which outcome counts as a success."""

import numpy as np
import pandas as pd

from bayeslab.design.design import FormulaDesign
from bayeslab.effects.averages import Outcome
from bayeslab.effects.variables import groups_of
from bayeslab.messages import counted


def is_yes_or_no(outcome: Outcome) -> bool:
    design = outcome.design
    if isinstance(design, FormulaDesign):
        return design.family.takes_trials and bool((design.trials == 1).all())
    return bool(design.success)


def quantity(outcome: Outcome) -> str:
    """Such as "the probability that cured = yes"."""
    design, y = outcome.design, outcome.design.response
    success = f"{y} = {design.success or 1}"
    if outcome.scale == "original" and outcome.logged:
        return f"the mean of {outcome.logged[0]}"
    if outcome.categories:
        return f"the probability of each {y}"
    if not isinstance(design, FormulaDesign):
        return f"the probability that {success}" if design.success else f"the mean of {y}"
    if outcome.scale == "link":
        of = success if is_yes_or_no(outcome) else y
        return f"the linear predictor of {of} ({design.family.link} link)"
    if is_yes_or_no(outcome):
        return f"the probability that {success}"
    if design.family.takes_trials:
        if outcome.scale == "rate":
            return f"the probability that a trial counts toward {y}"
        return f"the mean of {y}, the successes out of {design.roles['trials'].name}"
    if outcome.scale == "rate" and _has_size(design):
        return f"the rate of {y} per {design.unit_of_rate}"
    return f"the mean of {y}"


def units(outcome: Outcome) -> str:
    design = outcome.design
    if outcome.scale == "link":
        return "on the scale of the link"
    if outcome.categories or is_yes_or_no(outcome):
        return "as a probability (0.01 is one percentage point)"
    if outcome.scale == "rate" and isinstance(design, FormulaDesign) and _has_size(design):
        if design.family.takes_trials:
            return "as a probability (0.01 is one percentage point)"
        return f"in units of {design.response} per {design.unit_of_rate}"
    y = outcome.logged[0] if outcome.scale == "original" and outcome.logged else design.response
    return f"in units of {y}"


def sizes(outcome: Outcome, changed: set[str], varying: bool = False) -> list[str]:
    """The trials, exposure and offsets that the rows keep, such as "trials N (8)".

    With `varying`, any that is the same in every row is left out.
    """
    design, kept = outcome.design, []
    if not isinstance(design, FormulaDesign):
        return []
    scale = "response" if outcome.scale == "original" else outcome.scale
    for role, each in design.sizes.of_new_rows(scale):
        has_two_values = (len(pd.unique(design.values[name])) > 1 for name in each.columns)
        if changed & set(each.columns) or (varying and not any(has_two_values)):
            continue
        values = design.values[each.name] if each.is_column else None
        if isinstance(values, np.ndarray):
            low, high = values.min(), values.max()
            kept.append(f"{role} {each.name} ({low:g}{f' to {high:g}' if high > low else ''})")
        else:
            kept.append(f"{role} {each.name}")
    return kept


def groups(outcome: Outcome) -> str | None:
    """Whose group effects the rows have. None for a model without groups."""
    if outcome.groups == "new" and (names := groups_of(outcome.design)):
        return f"for one new {' and '.join(names)}"
    return outcome.design.whose(outcome.groups)


def rows(outcome: Outcome) -> str:
    observed = outcome.design.observed
    if observed.count == len(observed):
        return f"the {counted(len(observed), 'row')}"
    return f"the {counted(observed.count, 'case')} that {counted(len(observed), 'row')} stand for"


def notes(outcome: Outcome) -> list[str]:
    """For a model of a transformed response, how to get answers in the data's own units."""
    design = outcome.design
    if not isinstance(design, FormulaDesign) or outcome.scale == "original":
        return []
    if not design.outcome.calls("log", "log2", "log10", "log1p", "sqrt") or is_yes_or_no(outcome):
        return []
    y = design.outcome.columns[0]
    if outcome.can_unlog:
        return [f"For units of {y}, give scale='original', or model {y} with family='lognormal'."]
    return [f"For units of {y}, model {y} itself, with a family such as 'lognormal' or 'poisson'."]


def _has_size(design: FormulaDesign) -> bool:
    return len(design.sizes.on("response")) > len(design.sizes.on("rate"))
