"""A regression as lines of LaTeX."""

import re

from bayeslab.specification.regression import RegressionStructure

GREEK = ("sigma", "theta", "phi", "nu")
LETTERS = (r"\beta", r"\gamma", r"\delta")  # for the coefficients of each formula
PLAIN = re.compile(r"[A-Za-z0-9_ .:()\[\]]{1,24}")  # a name that can stand in an equation
MOST_TERMS = 12  # past this, a sum is written with Σ
TERMS_A_LINE = 3
ROLES = {"trials": "N_i", "exposure": "E_i", "se": "s_i"}


def symbols(structure: RegressionStructure) -> dict[str, str]:
    """Each coefficient's letter and number."""
    return {
        label: f"{letter}_{{{j}}}"
        for letter, (name, beta) in zip(LETTERS, structure.betas.items(), strict=False)
        for j, label in enumerate(beta.labels, 1)
    }


def equations(structure: RegressionStructure) -> str:
    design, family = structure.design, structure.family
    further = {each.name: _symbol(each.name) for each in family.parameters}
    further |= {name: f"{further[name]}_i" for name in design.further}
    left, first = r"\eta_i", r"\eta_i"
    is_normal = family.as_normal(design.observed) is not None  # a lognormal is written with η
    if family.mean_is_inverse_link or not (family.has_categories or is_normal):
        first = "p_i" if family.takes_trials else r"\mu_i" if family.mean_is_inverse_link else "m_i"
        left = first if family.in_units_of_y else rf"{_roman(family.link.name)}({first})"
    sizes = [ROLES[role] for role in ("trials", "se") if role in design.roles]
    arguments = ", ".join([first, *sizes, *further.values()])
    y = f"{_roman(design.response, 'y')}_i"
    lines = [rf"{y} &\sim {_roman(family.name.replace('_', ' '))}({arguments})"]
    if family.has_categories:
        link = _roman(family.link.name)
        lines = [rf"{link}\, P({y} \le \text{{category }} k) &= \mathrm{{cut}}_k - \eta_i"]
    lines += _sum(left, _terms(structure, "eta", LETTERS[0]) + _group_terms(structure))
    parameters = {each.name: each for each in family.parameters}
    for letter, name in zip(LETTERS[1:], list(structure.betas)[1:], strict=False):
        link = "logit" if parameters[name].transform.high == 1 else "log"
        lines += _sum(f"{_roman(link)}({further[name]})", _terms(structure, name, letter))
    for k, grouping in enumerate(design.groupings, 1):
        spread = r"\Sigma" if len(grouping.matrix.names) > 1 else r"\mathrm{sd}"
        lines.append(rf"u_{{{k},g}} &\sim \mathrm{{normal}}(0, {spread}_{{{k}}})")
    return "$$\n\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}\n$$"


def _terms(structure: RegressionStructure, predictor: str, letter: str) -> list[str]:
    design = structure.design
    names = design.matrices[predictor].names
    terms = [
        f"{letter}_{{{j}}}"
        + ("" if name == "intercept" else rf"\, {{{_roman(name, f'x_{{{j}}}')}}}_i")
        for j, name in enumerate(names, 1)
    ]
    if len(terms) > MOST_TERMS:
        terms = [rf"\textstyle\sum_j {letter}_j\, x_{{ji}}"]
    offsets = [("offset", each) for each in design.formulas[predictor].offsets]
    for role, each in design.sizes.on("link") if predictor == "eta" else offsets:
        if role == "exposure":
            terms.append(rf"\log {_roman(each.name, 'E')}_i")
        elif role == "offset":
            terms.append(rf"{_roman(each.name, _roman('offset'))}_i")
    return terms


def _group_terms(structure: RegressionStructure) -> list[str]:
    terms = []
    for k, grouping in enumerate(structure.design.groupings, 1):
        effect = rf"u_{{{k},{_roman(grouping.name, 'g')}[i]}}"
        columns = [
            "1" if name == "intercept" else f"{_roman(name, 'z')}_i"
            for name in grouping.matrix.names
        ]
        terms.append(effect if columns == ["1"] else rf"({', '.join(columns)}) \cdot {effect}")
    return terms


def _sum(left: str, terms: list[str]) -> list[str]:
    first, *rest = [
        " + ".join(terms[i : i + TERMS_A_LINE]) for i in range(0, len(terms), TERMS_A_LINE)
    ] or ["0"]
    return [f"{left} &= {first}", *(rf"&\quad + {line}" for line in rest)]


def _symbol(name: str) -> str:
    return f"\\{name}" if name in GREEK else _roman(name)


def _roman(name: str, instead: str = "") -> str:
    """A user's name in upright letters, or `instead` if LaTeX would read it as something else."""
    if instead and not PLAIN.fullmatch(name):
        return instead
    return r"\mathrm{" + name.replace("_", r"\_").replace(" ", r"\ ").replace(":", "{:}") + "}"
