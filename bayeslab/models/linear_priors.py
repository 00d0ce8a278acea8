"""LinearModel's priors: dicts of hyperparameters."""

from collections.abc import Mapping
from math import sqrt
from typing import Any

from bayeslab.messages import listing
from bayeslab.priors import InverseGamma, Normal, Prior

Priors = dict[str, dict[str, float]]


def has_both(variables: Mapping[str, Any], what: str) -> None:
    if missing := [name for name in ("intercept", "variance") if name not in variables]:
        raise KeyError(f"{what} must have an entry for {listing(missing)}.")


def distributions(priors: Any) -> dict[str, Prior]:
    """The priors, checked, as a GLM takes them."""
    if not isinstance(priors, dict):
        raise TypeError("priors must be a dict, with a dict of hyperparameters for each variable.")
    if not priors:
        raise ValueError("priors is empty: it needs at least 'intercept' and 'variance'.")
    has_both(priors, "priors")
    result: dict[str, Prior] = {}
    for name, given in priors.items():
        keys = ["shape", "scale"] if name == "variance" else ["mean", "variance"]
        need = f"The prior for {name!r} must be a dict with the keys {listing(keys)}"
        if not isinstance(given, dict):
            raise TypeError(f"{need}, not {given!r}.")
        if not given:
            raise ValueError(f"{need}, but is empty.")
        if set(given) != set(keys):
            raise KeyError(f"{need}, not {listing(given)}.")
        try:
            if name == "variance":
                result[name] = InverseGamma(**given)
            else:
                Normal(given["mean"], given["variance"])  # checks both numbers
                result[name] = Normal(given["mean"], sqrt(given["variance"]))
        except (TypeError, ValueError) as error:
            raise type(error)(f"For {name!r}: {error}".replace(" sd ", " variance ")) from None
    return result
