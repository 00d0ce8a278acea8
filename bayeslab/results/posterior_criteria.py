"""The verbs that ask how well a posterior would predict new data."""

from bayeslab.blocks import working
from bayeslab.criteria import cross_validation, information
from bayeslab.criteria.criterion import Criterion
from bayeslab.criteria.cross_validation import FOLDS, REFITS
from bayeslab.randomness import Seed
from bayeslab.specification.fitted import Sampled


class PosteriorCriteria(Sampled):
    @working("DIC")
    def dic(self) -> Criterion:
        """The deviance information criterion. Smaller is better.

        >>> import bayeslab as bl
        >>> round(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).dic().n_parameters)
        3
        """
        self.needs_data("dic")
        return information.dic(self)

    @working("WAIC")
    def waic(self) -> Criterion:
        """The widely applicable information criterion. Smaller is better.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> round(model.sample(seed=1).waic().estimate)
        650
        """
        self.needs_data("waic")
        return information.waic(self).warned(self.model.formula)

    @working("LOO")
    def loo(self, by: str | None = None, *, refits: int = REFITS) -> Criterion:
        """Leave-one-out cross-validation by Pareto-smoothed importance sampling.

        by:     a column whose groups are left out whole, to see how a new group would be predicted.
        refits: where Pareto k is high, the model is refitted without that row or group: for so
                many at most, the worst first.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> loo = model.sample(seed=1).loo()
        >>> round(loo.estimate), bool(loo.pareto_k.max() < 0.7)
        (650, True)
        """
        self.needs_data("loo")
        return cross_validation.loo(self, by, refits).warned(self.model.formula)

    @working("K-fold")
    def kfold(self, k: int = FOLDS, by: str | None = None, *, seed: Seed = 0) -> Criterion:
        """Cross-validation by k refits, each without a random share of the rows or groups.

        The same seed deals the same folds, as a fair comparison of two models needs.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x", bl.load("survey"), family="poisson", exposure="A")
        >>> 645 < model.sample(seed=1).kfold().estimate < 660
        True
        """
        self.needs_data("kfold")
        return cross_validation.kfold(self, k, by, seed)
