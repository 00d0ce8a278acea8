"""The verbs for a model's groups."""

from typing import TYPE_CHECKING

import pandas as pd

from bayeslab.blocks import working
from bayeslab.effects import groups
from bayeslab.specification.fitted import Fitted

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Groups(Fitted):
    @working("Summarising")
    def groups(
        self, name: str | None = None, effect: str | None = None, *, level: float = 0.95
    ) -> pd.DataFrame:
        """How far each level of a group departs from the typical one, on the link scale.

        `unpooled` is what the level's own rows say, with no help from the other levels. Where
        several effects vary, the index starts with the effect, unless you name one.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x + (1 + x | rat)", bl.load("rats")).fit()
        >>> fit.groups("rat", "x").loc[2, ["mean", "unpooled"]].round(1).tolist()
        [0.8, 1.1]
        """
        return groups.departures(self, name, effect, level).table()

    @working("Plotting")
    def plot_groups(
        self,
        name: str | None = None,
        effect: str | None = None,
        *,
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """Each level's departure with its interval, beside its unpooled estimate.

        There is a panel for each effect that varies, and the first is returned.

        >>> import bayeslab as bl
        >>> model = bl.GLM("r ~ 1 + (1 | hospital)", bl.load("surgical"), "binomial", trials="n")
        >>> model.fit().plot_groups().get_ylabel()
        'hospital'
        """
        from bayeslab.plots.groups import caterpillar

        return caterpillar(self, groups.departures(self, name, effect, level), level, ax)

    @working("Summarising")
    def variance_shares(self, level: float = 0.95) -> pd.DataFrame:
        """The share of the unexplained variance that lies between each kind of group, and within.

        It is on the link scale. With one varying intercept, it is the intraclass correlation.

        >>> import bayeslab as bl
        >>> model = bl.GLM("log_radon ~ floor_measure + (1 | county_idx)", bl.load("radon"))
        >>> model.fit().variance_shares()["mean"].round(2).to_dict()
        {'county_idx': 0.16, 'residual': 0.84}
        """
        return groups.variance_shares(self, level)
