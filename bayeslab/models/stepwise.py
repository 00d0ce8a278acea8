"""Stepwise selection by AIC, as R's stepAIC does it."""

import re
from dataclasses import dataclass
from typing import Any

import pandas as pd

from bayeslab.blocks import progress, working
from bayeslab.design.formula import Term, parse, spelling
from bayeslab.display import Card, Displayed
from bayeslab.messages import listing, look_up, warn
from bayeslab.models.glm import GLM
from bayeslab.results.fit import Fit

LEAST_GAIN = 1e-7  # in AIC: a smaller one is rounding error


@dataclass(frozen=True, repr=False, eq=False)
class Selection(Displayed):
    """The chosen `fit`, and the `steps` that led to it."""

    fit: Fit
    steps: pd.DataFrame

    def _card(self) -> Card:
        table = self.steps.set_index("step").assign(aic=[f"{a:.2f}" for a in self.steps["aic"]])
        note = "Intervals and p-values of a model chosen from the data are too sure (lesson 5)."
        return Card(f"Stepwise selection: {self.fit.model.formula}", [], table, [note])


@working("Selecting")
def stepwise(
    model: GLM | Fit, upper: str | None = None, lower: str | None = None, direction: str = "both"
) -> Selection:
    """Add or drop one term at a time, for as long as that lowers the AIC.

    upper:     the terms that may enter, such as "x * f". A dot stands for the model's own.
    lower:     the terms that must stay.
    direction: "both", "forward" or "backward".

    An interaction enters only after its parts, and leaves before them. Every model is fitted
    to the same rows, and keeps the group terms.

    >>> import bayeslab as bl
    >>> model = bl.GLM("y ~ 1", bl.load("seeds"), family="binomial", trials="N")
    >>> bl.stepwise(model, upper="x * f").fit.model.formula
    'y ~ x + f'
    """
    look_up(dict.fromkeys(["both", "forward", "backward"]), direction, "direction")
    start = model.model if isinstance(model, Fit) else model
    if not isinstance(start, GLM):
        raise TypeError("stepwise takes a GLM, or its fit.")
    formula, data = start.design.formula, start.data

    terms = [term for term in formula.terms if term]  # the intercept is the empty term

    def scope(text: str | None) -> list[Term]:
        """The terms that upper= or lower= spells."""
        if not isinstance(text, str | None):
            raise TypeError("Give upper= and lower= as text, such as 'x * f'.")
        right_side = re.sub(r"^[^(]*~", "", text or "1")  # R's "~ x" and "y ~ x" will do too
        whole = f"{formula.response.source} ~ {right_side}"
        now = " + ".join(map(spelling, terms)) or "1"
        parsed = parse(whole, tuple(data.columns), dot=now)
        if new := {each.source for each in parsed.groups} - {g.source for g in formula.groups}:
            raise ValueError(
                f"stepwise keeps the model's group terms, so it cannot add {min(new)}. Put that in "
                "the model, or compare() fits with and without it."
            )
        return [term for term in parsed.terms if term]

    def build(terms: list[Term]) -> GLM:
        text, family = formula.with_terms(sorted(terms, key=len)), start.family
        options: dict[str, Any] = {
            "link": family.link.name,
            "formulas": start.design.further,
            **start.design.given,
        }
        return GLM(text, data, family.name, **options)

    kept = scope(lower)
    if absent := [spelling(term) for term in kept if not _among(term, terms)]:
        raise ValueError(f"The model must start with the terms of lower=: add {listing(absent)}.")
    allowed = terms + [term for term in scope(upper) if not _among(term, terms)]
    if not allowed or (direction == "forward" and upper is None):
        raise ValueError("Name the terms that may enter, as in upper='x * f'.")
    if allowed != terms:
        data = build(allowed).data  # drops the rows that are incomplete for any of the models

    fit, failed = build(terms).fit(), {}
    seen = [set(terms)]  # none of these can beat the best so far
    steps = [("start", fit.model.formula, fit.aic)]
    while True:
        tried = []
        moves = list(_moves(terms, kept, allowed, direction).items())
        for step, candidate in progress(moves, f"Step {len(steps)}"):
            if set(candidate) in seen:
                continue
            seen.append(set(candidate))
            try:
                tried.append((build(candidate).fit(), step, candidate))
            except ValueError as error:
                failed[step] = error
        better = [each for each in tried if each[0].aic <= fit.aic - LEAST_GAIN]
        if not better:
            break
        fit, step, terms = min(better, key=lambda each: each[0].aic)
        steps.append((step, fit.model.formula, fit.aic))
    if failed:
        warn(f"Steps {listing(failed)} were passed over. {next(iter(failed.values()))}")
    priors = {n: prior for n, prior in start.chosen_priors.items() if fit.model.structure.named(n)}
    assert isinstance(fit.model, GLM)
    fit = Fit(fit.model.with_priors(priors), fit.estimate)
    return Selection(fit, pd.DataFrame(steps, columns=["step", "formula", "aic"]))


def _among(term: Term, terms: list[Term]) -> bool:
    return any(set(term) == set(other) for other in terms)


def _moves(
    terms: list[Term], kept: list[Term], allowed: list[Term], direction: str
) -> dict[str, list[Term]]:
    """The models one step away, in which no interaction is without its parts."""
    moves = {}
    outside = [term for term in allowed if term not in terms]
    may_leave = [] if direction == "forward" else terms
    may_enter = [] if direction == "backward" else outside
    for term in may_leave:
        if not _among(term, kept) and not any(set(term) < set(other) for other in terms):
            moves[f"- {spelling(term)}"] = [other for other in terms if other != term]
    for term in may_enter:
        if not any(set(other) < set(term) for other in outside):
            moves[f"+ {spelling(term)}"] = [*terms, term]
    return moves
