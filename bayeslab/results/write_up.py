"""`report`: the data, the model, the estimates and the checks, as Markdown of computed facts."""

from abc import abstractmethod
from typing import Any

import numpy as np
import pandas as pd

from bayeslab.blocks import working
from bayeslab.design import columns
from bayeslab.design.base import Design
from bayeslab.design.design import FormulaDesign
from bayeslab.design.table import column_of
from bayeslab.display import number
from bayeslab.effects import wording
from bayeslab.effects.answer import Answer, p_value
from bayeslab.effects.averages import Outcome
from bayeslab.effects.variables import Variable, groups_of
from bayeslab.messages import counted, listing
from bayeslab.results import equations
from bayeslab.results.criticism import Criticism
from bayeslab.results.markdown import Markdown, bullets, code, table, text
from bayeslab.specification.fitted import Estimated, Fitted, Sampled
from bayeslab.specification.regression import RegressionStructure

MOST_LISTED = 10  # row labels
ROLES = {
    "trials": "Each count is out of the trials in {}",
    "exposure": "The exposure is {}, so the coefficients describe a rate per unit of it",
    "offset": "The offset is {}, added to the linear predictor as it is",
    "se": "Each response has the known standard error {}",
    "frequency": "Each row stands for {} identical cases",
}


class WriteUp(Criticism):
    @abstractmethod
    def summary(self, level: float = 0.95) -> pd.DataFrame: ...

    @working("Writing up")
    def report(self, *answers: Answer, level: float = 0.95) -> Markdown:
        """Markdown for a write-up: rows used and dropped, the model, priors, estimates and checks.

        Any answers from `effect`, `means` or `r_squared` are set out too. A notebook typesets the
        report, and `print` shows the text to paste.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A").fit()
        >>> "All 100 rows of the table were used." in fit.report(fit.effect("x"))
        True
        """
        for answer in answers:
            if not isinstance(answer, Answer):
                raise TypeError(
                    "report() takes answers just as effect(), means() or r_squared() gave them, "
                    f"not a {type(answer).__name__}."
                )
            if not np.array_equal(np.asarray(answer.source), self.point):
                raise ValueError(
                    f"The answer {answer.words.title!r} came from another fit or posterior than "
                    "this report's. Ask this one for it again."
                )
        sections = {
            "Data": [bullets(_data(self))],
            "Model": _model(self),
            "Priors": _priors(self),
            "Estimates": _estimates(self, self.summary(level), level),
            "Answers": [part for answer in answers for part in _answer(answer)],
            "Checks": [] if self.is_prior else self._checks(),
        }
        written = [[f"### {title}", *parts] for title, parts in sections.items() if parts]
        return Markdown("\n\n".join(part for section in written for part in section) + "\n")

    def _checks(self) -> list[str]:
        report = self.check()
        rows = [
            [text(name), "fine" if finding.ok else "**problem**", text(finding.message)]
            for name, finding in report.findings.items()
        ]
        parts = [table(["check", "result", "finding"], rows, left=3)] if rows else []
        return [*parts, *map(text, report.notes)]


def _data(result: Fitted) -> list[str]:
    design, whole = result.model.design, result.model.structure.design
    used, total = len(design.kept), len(design.source)
    lines = [f"All {counted(total, 'row')} of the table were used."]
    if used < total:
        lines = [f"{used:,} of the table's {counted(total, 'row')} were used."]
    if whole.dropped:
        lines.append(text(_dropped(whole)))
    if used != len(whole.kept):
        left_out = len(np.setdiff1d(whole.kept, design.kept))
        lines.append(f"with_rows() left out {counted(left_out, 'complete row')}.")
    labels = design.source.index
    if labels.dtype.kind in "iu" and labels.name is None and labels.is_unique:
        absent = int(labels.max()) - int(labels.min()) + 1 - total
        if absent > 0:
            lines.append(
                f"The table's row labels run from {labels.min()} to {labels.max()} with "
                f"{absent:,} absent, as when rows were removed before the model saw them."
            )
    if not used:
        return lines
    outcome = Outcome(result.model)
    if wording.is_yes_or_no(outcome):
        successes = int(design.y @ design.observed.frequency)
        success = code(f"{design.response} = {design.success or 1}")
        lines.append(f"A success is {success}: {successes:,} of {design.observed.count:,} cases.")
    elif outcome.categories:
        order = ", ".join(map(code, outcome.categories))
        lines.append(f"The response is {code(design.response)}, from lowest to highest: {order}.")
    elif np.isfinite(design.y).all():
        mean, ends = number(design.observed.average(design.y)), _range(design.y)
        lines.append(f"The response is {code(design.response)}, with mean {mean} ({ends}).")
    for role, each in design.sizes.all if isinstance(design, FormulaDesign) else ():
        values = design.values[each.name] if each.is_column else None
        ends = f" ({_range(values)})" if isinstance(values, np.ndarray) else ""
        lines.append(f"{ROLES[role].format(code(each.name) + ends)}.")
    for name in design.predictors:
        variable = Variable(design, name)
        if (levels := variable.baseline_first) and isinstance(design, FormulaDesign):
            cases = (variable.rows_with(each) @ design.observed.frequency for each in levels)
            counts = [
                f"{code(variable.shown(each))} ({count:,.0f})"
                for each, count in zip(levels[:MOST_LISTED], cases, strict=False)
            ]
            more = f" and {len(levels) - MOST_LISTED} more" if len(levels) > MOST_LISTED else ""
            lines.append(f"Cases at each level of {code(name)}: {', '.join(counts)}{more}.")
    remarks = Design.remarks(design)  # any success comes first, and has been told above
    lines += map(text, remarks[1:] if design.success else remarks)
    if not groups_of(design):
        return [*lines, "The model treats the rows as independent, given their predictors."]
    assert isinstance(design, FormulaDesign)
    levels_of = {each.name: each.n_levels for each in design.groupings}
    which = " or ".join(f"{code(name)} ({counted(n, 'level')})" for name, n in levels_of.items())
    return [*lines, f"The model treats rows as related if they share their {which}."]


def _dropped(design: Design) -> str:
    gone = np.setdiff1d(np.arange(len(design.source)), design.kept)
    kinds = {name: column.kind for name, column in design.columns.items()}
    read = {
        n: columns.read(column_of(design.source, n), k == "levels")[1] for n, k in kinds.items()
    }
    gaps = {name: pd.isna(values)[gone] for name, values in read.items()}
    for name in groups_of(design):
        gaps[name] = pd.isna(columns.labels_of(column_of(design.source, name)))[gone]
    causes = [f"{gap.sum():,} with no {name}" for name, gap in gaps.items() if gap.any()]
    if empty := np.sum(~np.any(list(gaps.values()), axis=0)):
        causes.append(f"{empty:,} with no trials or a frequency of zero")
    labels = listing(design.source.index[gone].tolist(), MOST_LISTED)
    return f"Dropped: {counted(len(gone), 'row')} ({', '.join(causes)}), labelled {labels}."


def _range(values: Any) -> str:
    low, high = values.min(), values.max()
    return f"{low:,.6g} to {high:,.6g}" if high > low else f"always {low:,.6g}"


def _model(result: Fitted) -> list[str]:
    model, structure = result.model, result.model.structure
    if not isinstance(structure, RegressionStructure):
        parameters = ", ".join(map(code, model.parameters))
        return [f"The function {code(model.formula)}, with the parameters {parameters}."]
    design = structure.design
    further = [f"{name} ~ {design.formulas[name].right_side}" for name in design.further]
    formulas = " and ".join(map(code, [model.formula, *further]))
    heading = f"The formula is {formulas}, with the {code(structure.family.name)} family and the "
    heading += f"{structure.family.link} link. For row $i$:"
    return [heading, equations.equations(structure), *map(text, structure.remarks())]


def _priors(result: Fitted) -> list[str]:
    if isinstance(result, Estimated):
        return []
    priors = result.model.priors
    rows = [
        [code(name), code(repr(prior)), "given" if name in result.model.chosen else "default"]
        for name, prior in priors.items()
    ]
    parts = [table(["parameter", "prior", "source"], rows, left=3)]
    if any(prior.centred for prior in priors.values()):
        parts.append("A centred prior applies with the other predictors at their means.")
    return parts


def _estimates(result: Fitted, summary: pd.DataFrame, level: float) -> list[str]:
    model, share = result.model, f"{100 * level:g}%"
    summary = summary.loc[[name for name in model.parameters if name in summary.index]]
    shown = summary.map(number)
    if isinstance(result, Sampled):
        shown["ess"] = [f"{ess:,.0f}" for ess in summary["ess"]]
        iterations, chains, _ = result.run.draws.shape
        notes = [
            f"Draws from the {'prior' if result.is_prior else 'posterior'}: "
            f"{counted(chains, 'chain')} of {iterations:,} ({result.run.method}). These intervals "
            f"are the shortest that hold {share}."
        ]
    else:
        assert isinstance(result, Estimated)
        shown["p_value"] = list(map(p_value, summary["p_value"]))
        values = model.printed(result.point)
        for name in (name for name in model.parameters if name not in shown.index):
            shown.loc[name] = [number(float(values[name])), *[""] * (shown.shape[1] - 1)]
        notes = [
            f"Estimates from the likelihood, with {share} confidence intervals; priors play no "
            f"part. The log-likelihood is {result.estimate.log_likelihood:.2f}.",
            *result.estimate.notes,
        ]
    structure = model.structure
    symbols = equations.symbols(structure) if isinstance(structure, RegressionStructure) else {}
    rows = [
        [f"${symbols[name]}$ {code(name)}" if name in symbols else code(name), *cells]
        for name, *cells in shown.itertuples(name=None)
    ]
    head = [name.replace("p_value", "p-value").replace("r_hat", "R-hat") for name in shown]
    return [table(["parameter", *head], rows), *map(text, notes)]


def _answer(answer: Answer) -> list[str]:
    names = [text(name or "") for name in answer.index.names]
    rows = [
        [*map(text, labels if isinstance(labels, tuple) else [labels]), *cells]
        for labels, *cells in answer.cells().itertuples(name=None)
    ]
    words = answer.words
    return [
        f"**{text(words.title)}**",
        text(" ".join(words.lines)),
        table([*names, *map(text, answer.columns)], rows, left=len(names)),
        bullets(map(text, words.notes)),
    ]
