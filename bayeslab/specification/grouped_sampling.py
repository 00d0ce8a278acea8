"""The Bayesian half of a regression with group effects: its priors, and draws."""

from functools import cached_property, partial
from typing import Any

import numpy as np

from bayeslab.arrays import Array
from bayeslab.model import grouped_posterior
from bayeslab.model.group_prior import TermPrior
from bayeslab.model.likelihood import Likelihood
from bayeslab.model.posterior import Sampler
from bayeslab.model.regression import Regression
from bayeslab.specification.group_priors import GroupSpreads
from bayeslab.specification.regression import RegressionStructure
from bayeslab.specification.structure import Priors


class GroupedSampling(RegressionStructure):
    @cached_property
    def group_spreads(self) -> list[GroupSpreads]:
        named = {each.name: each for each in self.parameters}
        return [
            GroupSpreads.of(
                self.design, t, named[g.sds], named.get(g.correlations or ""), self.spread
            )
            for t, g in enumerate(self.likelihood.predictors["eta"].groups)
        ]

    @cached_property
    def default_priors(self) -> dict[str, Any]:
        return super().default_priors | self._group_defaults({})

    def defaults_beside(self, chosen: Priors) -> dict[str, Any]:
        return self.default_priors | self._group_defaults(chosen)

    def sampler(self, likelihood: Likelihood, priors: Priors) -> Sampler:
        assert isinstance(likelihood, Regression)
        prior, of_terms = self.joint_prior(priors), self._term_priors(priors)
        return partial(grouped_posterior.sample, likelihood, prior, of_terms)

    def sample_prior(self, priors: Priors, rng: np.random.Generator, count: int) -> Array:
        prior, of_terms = self.joint_prior(priors), self._term_priors(priors)
        return grouped_posterior.sample_prior(self.likelihood, prior, of_terms, rng, count)

    def _group_defaults(self, chosen: Priors) -> dict[str, Any]:
        return {k: v for each in self.group_spreads for k, v in each.defaults(chosen).items()}

    def _term_priors(self, priors: Priors) -> list[TermPrior]:
        return [each.term_prior(priors) for each in self.group_spreads]
