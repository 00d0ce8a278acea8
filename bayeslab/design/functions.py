"""The functions that a formula may use.

Each works row by row, or remembers what it learnt from the model's data. So a new row's
prediction never depends on the other new rows.
"""

from typing import Any

import numpy as np
from formulaic.transforms import TRANSFORMS, stateful_transform

from bayeslab.design.columns import levels_of, used_levels, with_levels


@stateful_transform
def C(values: Any, contrasts: Any = None, *, levels: Any = None, _state: Any = None) -> Any:
    """formulaic's C, but an unknown level is refused and an unused one dropped."""
    values = levels_of(values)
    if "levels" not in _state:
        _state["levels"] = used_levels(values if levels is None else with_levels(values, levels))
    values = with_levels(values, _state["levels"])
    return TRANSFORMS["C"](values, contrasts, levels=_state["levels"])


@stateful_transform
def relevel(values: Any, ref: Any, _state: Any = None) -> Any:
    return C(values, TRANSFORMS["Treatment"](ref), _state=_state)


CATEGORICAL = {"C": C, "factor": C, "relevel": relevel}
WIDE = ("poly", "bs", "cr", "cs", "cc")  # these make several columns
CONTRASTS = ("Treatment", "Sum", "Helmert", "Diff", "Poly", "contr")
NUMPY = {
    name: function
    for name, function in vars(np).items()
    if (isinstance(function, np.ufunc) and not function.signature)
    or name in ("where", "clip", "round")
}
FUNCTIONS = {
    **NUMPY,
    **CATEGORICAL,
    **{name: TRANSFORMS[name] for name in ("I", "center", "scale", *WIDE, *CONTRASTS)},
    "offset": TRANSFORMS["I"],
    "ifelse": np.where,
    "pmin": np.minimum,
    "pmax": np.maximum,
    "c": lambda *values: list(values),
}
CONSTANTS = {"TRUE": True, "FALSE": False, "pi": np.pi, "np": np, "numpy": np}
SUMMARIES = ("mean", "median", "sd", "std", "var", "min", "max", "sum", "len", "quantile")
