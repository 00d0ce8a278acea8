"""Handing draws over to ArviZ."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.groups import Grouping
from bayeslab.effects.predictions import each_draw
from bayeslab.specification.fitted import Sampled
from bayeslab.specification.multilevel import MultilevelStructure

MOST_POINTWISE = 20_000_000  # draws × rows, past which the log-likelihood is left out


def to_arviz(posterior: Sampled) -> Any:
    try:
        import arviz
    except ImportError:
        raise ImportError("to_arviz() needs ArviZ: run `pip install arviz` first.") from None

    # ArviZ knows no frequencies, so each row is written out as often as it counts.
    model, shape = posterior.model, posterior.run.draws.shape[:2]
    rows = np.arange(len(model.design.y))
    has_room = len(posterior.centred_points) * model.design.observed.count <= MOST_POINTWISE
    if has_room:
        rows = np.repeat(rows, model.design.observed.frequency.astype(int))

    response = _allowed(model.design.response)
    draws = {_allowed(name): values.T.copy() for name, values in posterior.draws.items()}
    dims: dict[str, list[str]] = {}
    coords: dict[str, list[str]] = {}
    for grouping, effect, values in _effects(posterior):
        name, dim = _allowed(f"{effect}|{grouping.name}"), _allowed(grouping.name)
        if dim in draws:
            dim += "_level"
        draws[name] = values.reshape(*shape, -1).swapaxes(0, 1).copy()
        dims[name], coords[dim] = [dim], grouping.level_names
    if "row" not in {response, *draws, *coords} and response not in draws:
        dims[response] = ["row"]

    groups: dict[str, Any] = {"prior" if posterior.is_prior else "posterior": draws}
    groups["observed_data"] = {response: model.design.y[rows]}
    if has_room and not posterior.is_prior:
        pointwise = each_draw(
            model.likelihood[rows], posterior.centred_points, lambda part, at: part.pointwise(at)
        )
        groups["log_likelihood"] = {response: pointwise.reshape(*shape, -1).swapaxes(0, 1)}
    if arviz.__version__ < "1":
        return arviz.from_dict(**groups, dims=dims, coords=coords)
    return arviz.from_dict(groups, dims=dims, coords=coords)


def _allowed(name: str) -> str:
    return f"{name}_" if name in ("chain", "draw") else name.replace("/", "÷")


def _effects(posterior: Sampled) -> Iterator[tuple[Grouping, str, Array]]:
    """Each effect that varies, with its draws for every level."""
    structure = posterior.model.structure
    if isinstance(structure, MultilevelStructure):
        values = structure.parameters.split(posterior.centred_points)
        for grouping, group in zip(structure.design.groupings, structure.groups, strict=True):
            for k, effect in enumerate(grouping.matrix.names):
                yield grouping, effect, values[group.effects.name][..., k]
