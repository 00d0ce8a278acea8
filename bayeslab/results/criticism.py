"""The verbs that ask whether a model fits."""

from typing import TYPE_CHECKING, Any

import pandas as pd

from bayeslab.blocks import working
from bayeslab.checks import report, residuals
from bayeslab.randomness import Seed
from bayeslab.specification.fitted import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Criticism(Fitted):
    def residuals(self, kind: str = "deviance", *, seed: Seed = 0) -> pd.Series:
        """How far each row lies from the model: "deviance", "pearson", "response" or "quantile".

        Quantile residuals are standard normal if the model is right, whatever its family. Those
        of counts are partly random, by `seed`. A posterior's are taken at the posterior means.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ 1", {"y": [1, 2, 6]}).fit().residuals().round(6).tolist()
        [-2.0, -1.0, 3.0]
        """
        return residuals.of(self, kind, seed)

    @working("Checking")
    def check(self) -> report.Report:
        """Look for the common ways in which a model misfits, and name the remedy for each.

        They are the wrong spread, zeros or shape, a missed curve or grouping, separation, prior
        conflict and influential rows.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("r ~ block", bl.load("cane"), family="binomial", trials="n").fit()
        >>> "overdispersion" in fit.check().problems
        True
        """
        self.needs_data("check")
        return report.check(self)

    @working("Plotting")
    def plot_residuals(
        self,
        x: str | None = None,
        *,
        kind: str | None = None,
        seed: Seed = 0,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Residuals against the fitted mean, or against any column. A pattern means a misfit.

        By default they are quantile residuals for counts and outcomes, and otherwise deviance
        residuals.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).fit().plot_residuals().get_ylabel()
        'deviance residual'
        """
        from bayeslab.plots.residuals import against

        return against(self, x, kind, seed, ax)

    @working("Plotting")
    def plot_qq(self, *, seed: Seed = 0, ax: "Axes | None" = None) -> "Axes":
        """Quantile residuals in order, against a normal's. They should follow the line.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).fit().plot_qq().get_ylabel()
        'quantile residual'
        """
        from bayeslab.plots.residuals import qq

        return qq(self, seed, ax)

    @working("Plotting")
    def plot_calibration(self, *, bins: int | None = None, ax: "Axes | None" = None) -> "Axes":
        """Do things given a 70% chance happen 70% of the time? For outcomes and ratings.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("switched ~ dist", bl.load("wells"), family="binomial").fit()
        >>> fit.plot_calibration().get_ylabel()
        'observed share'
        """
        from bayeslab.plots.calibration import calibration

        return calibration(self, bins, ax)

    @working("Plotting")
    def plot_predictive(
        self, statistic: Any = None, *, by: str | None = None, seed: Seed = 0, ax: Any = None
    ) -> Any:
        """A predictive check: the data beside data sets simulated from the model.

        Given a `statistic` of the responses, such as np.std, it compares that instead. With `by`,
        it does so within each level of that column, or each quarter of its range of numbers.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).plot_predictive(min).get_xlabel()
        'min of y'
        """
        from bayeslab.plots.predictive import predictive

        return predictive(self, statistic, by, seed, ax)

    @working("Plotting")
    def plot_rootogram(self, *, seed: Seed = 0, ax: "Axes | None" = None) -> "Axes":
        """How often each count was seen, hung from how often the model expects it.

        A bar that ends below the band is a count that is too common, and above it too rare.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ 1", bl.load("cloth"), family="poisson", exposure="x").fit()
        >>> fit.plot_rootogram().get_xlabel()
        'y'
        """
        from bayeslab.plots.rootogram import rootogram

        return rootogram(self, seed, ax)
