"""Handing draws over to ArviZ."""

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bayeslab.results.posterior import Posterior

MOST_POINTWISE = 20_000_000  # draws × rows, past which the log-likelihood is left out


def to_arviz(posterior: "Posterior") -> Any:
    try:
        import arviz
    except ImportError:
        raise ImportError("to_arviz() needs ArviZ: run `pip install arviz` first.") from None

    def allowed(name: str) -> str:
        return name.replace("/", "÷") + "_" * (name in ("chain", "draw"))

    model, response = posterior.model, allowed(posterior.model.design.response)
    draws = {allowed(name): values.T.copy() for name, values in posterior.draws.items()}
    groups: dict[str, Any] = {"prior" if posterior.is_prior else "posterior": draws}
    groups["observed_data"] = {response: model.design.y.copy()}
    if not posterior.is_prior and len(posterior.points) * len(model.design.y) <= MOST_POINTWISE:
        pointwise = model.likelihood.pointwise(posterior.centred_points)
        groups["log_likelihood"] = {response: pointwise.reshape(-1, *posterior.chains.shape[:2]).T}
    return arviz.from_dict(**groups) if arviz.__version__ < "1" else arviz.from_dict(groups)
