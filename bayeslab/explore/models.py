"""Checking the arguments of the explorers that take a model."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from bayeslab.messages import look_up

if TYPE_CHECKING:
    from bayeslab import GLM


def as_glm(model: object) -> "GLM":
    from bayeslab import GLM, LinearModel  # here, so that other explorers need not wait for them

    glm = model.to_glm() if isinstance(model, LinearModel) else model
    if not isinstance(glm, GLM):
        hint = " For the model behind a fit or posterior, use its .model." * hasattr(glm, "model")
        raise TypeError(f"Give a GLM or a LinearModel, not a {type(glm).__name__}.{hint}")
    if not len(glm.design.y):
        raise ValueError("The model has no rows to draw. Give the model with all its data.")
    return glm


def chosen(model: "GLM", show: str | Sequence[str] | None) -> list[str]:
    """The parameters named in `show`, or else all."""
    if show is None:
        return model.parameters
    names = [show] if isinstance(show, str) else list(show)
    if not names:
        raise ValueError("show= needs the name of at least one parameter.")
    for name in names:
        look_up(dict.fromkeys(model.parameters), name, "parameter")
    return list(dict.fromkeys(names))
