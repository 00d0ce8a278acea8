"""The plot methods that only draws have. Each takes and returns matplotlib axes."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from bayeslab.blocks import working
from bayeslab.specification.fitted import Sampled

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Names = str | Sequence[str] | None  # by default, the first few parameters


def _plots() -> Any:
    from bayeslab.plots import draws  # matplotlib is slow to import

    return draws


class PosteriorPlots(Sampled):
    @working("Plotting")
    def plot_trace(self, names: Names = None, *, ax: Any = None) -> Any:
        """Each chain's draws in order, a panel a parameter. Healthy chains overlap like fur.

        >>> import bayeslab as bl
        >>> len(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).plot_trace())
        3
        """
        return _plots().trace(self, names, ax)

    @working("Plotting")
    def plot_density(self, names: Names = None, *, prior: bool = False, ax: Any = None) -> Any:
        """Each parameter's distribution, and with `prior` the prior's beside it.

        >>> import bayeslab as bl
        >>> bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).plot_density("x").get_xlabel()
        'x'
        """
        return _plots().density(self, names, prior, ax)

    @working("Plotting")
    def plot_autocorrelation(self, names: Names = None, *, lags: int = 30, ax: Any = None) -> Any:
        """How alike draws are, against how far apart they lie in their chain.

        >>> import bayeslab as bl
        >>> len(bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1).plot_autocorrelation())
        3
        """
        return _plots().autocorrelation(self, names, lags, ax)

    @working("Plotting")
    def plot_forest(
        self, names: Names = None, *, level: float = 0.95, ax: "Axes | None" = None
    ) -> "Axes":
        """Means with their 50% and wider HPD intervals. By default, of all the slopes.

        >>> import bayeslab as bl
        >>> len(bl.GLM("y ~ x + f", bl.load("seeds")).sample(seed=1).plot_forest().get_yticks())
        2
        """
        return _plots().forest(self, names, level, ax)

    @working("Plotting")
    def plot_pair(self, names: Names = None, *, ax: Any = None) -> Any:
        """The draws of each pair of parameters against each other.

        >>> import bayeslab as bl
        >>> posterior = bl.GLM("y ~ x", bl.load("flowers")).sample(seed=1)
        >>> posterior.plot_pair(["intercept", "x"]).get_ylabel()
        'x'
        """
        return _plots().pair(self, names, ax)
