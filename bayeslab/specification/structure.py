"""What a kind of model must say about itself. All else is shared."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from functools import cached_property
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.design.base import Design
from bayeslab.design.rows import Rows
from bayeslab.distributions.base import Distribution
from bayeslab.distributions.parameter import Parameter
from bayeslab.distributions.positive import SquareRoot
from bayeslab.model import posterior
from bayeslab.model.estimate import Estimate
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.parameters import Parameters
from bayeslab.model.prior import JointPrior

Priors = Mapping[str, Any]  # by the name of a parameter: a Distribution, or LKJ


class Structure(ABC):
    """A model apart from the priors that were chosen for it, and from which rows it is shown.

    It is learnt from the whole table, and shared by `with_priors` and `with_rows`.
    """

    design: Design
    parameters: Parameters
    likelihood: Likelihood  # of the whole table
    has_deviance = False  # whether a fit's display gives one

    @abstractmethod
    def likelihood_of(self, rows: Rows) -> Likelihood: ...

    @property
    @abstractmethod
    def default_priors(self) -> dict[str, Any]: ...

    def defaults_beside(self, chosen: Priors) -> dict[str, Any]:
        """The default priors, with any changed that must suit the chosen ones."""
        return self.default_priors

    @abstractmethod
    def solve(self, likelihood: Likelihood) -> Estimate:
        """The maximum-likelihood estimate, or NoMaximum."""

    @property
    @abstractmethod
    def coefficients(self) -> list[str]:
        """The parameters that a fit's summary lists. They come first in a point."""

    def log_likelihood(self, likelihood: Likelihood, point: Array) -> float:
        return float(likelihood(point[None])[0])

    def dependence(self, likelihood: Likelihood) -> str | None:
        """Words for parameters that the data cannot tell apart, if there are any."""
        return None

    def named(self, key: str) -> list[str]:
        """The parameters that a prior's key stands for: none, if it is no known spelling."""
        return [key] if key in self.owners or key in self.squares.values() else []

    def facts(self) -> list[str]:
        """A few words each, for the first line of a display."""
        return []

    def remarks(self) -> list[str]:
        """Further lines for its head."""
        return []

    # A point may be worked out in other coordinates than those that are printed. These matrices
    # turn one into the other: printed = to_printed @ point.

    @cached_property
    def to_printed(self) -> Array:
        return np.eye(len(self.parameters.labels))

    @cached_property
    def from_printed(self) -> Array:
        return np.linalg.inv(self.to_printed)

    @cached_property
    def to_centred(self) -> Array:
        """Makes the subjects of priors that have `centred=True`."""
        return self.to_printed

    @cached_property
    def owners(self) -> dict[str, Parameter]:
        """The parameter to which each label belongs."""
        return {label: each for each in self.parameters for label in each.labels}

    @cached_property
    def squares(self) -> dict[str, str]:
        """The second names of parameters that have one: {"sigma": "variance"}."""
        return {each.labels[0]: each.square for each in self.parameters if each.square}

    def joint_prior(self, priors: Priors) -> JointPrior:
        """Over the first numbers of a point, as far as `to_printed` reaches."""
        each: list[Distribution] = []
        for label in self.parameters.labels[: len(self.to_printed)]:
            square = self.squares.get(label, "")
            each.append(SquareRoot(priors[square]) if square in priors else priors[label])
        to_subjects = self.to_printed
        centred = np.array([prior.centred for prior in each])
        if centred.any():
            to_subjects = np.where(centred[:, None], self.to_centred, self.to_printed)
        return JointPrior(self.parameters, each, to_subjects)

    def sampler(self, likelihood: Likelihood, priors: Priors) -> posterior.Sampler:
        return posterior.sampler(likelihood, self.joint_prior(priors))

    def sample_prior(self, priors: Priors, rng: np.random.Generator, count: int) -> Array:
        return self.joint_prior(priors).draw(rng, count)
