"""The verbs that answer "how much, on average, and how sure?" in the data's own units."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from bayeslab.blocks import working
from bayeslab.effects import claims, comparisons
from bayeslab.effects.answer import Answer
from bayeslab.effects.question import Question
from bayeslab.effects.r_squared import r_squared
from bayeslab.specification.fitted import Fitted, Sampled

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Answers(Fitted):
    @working("Averaging")
    def effect(
        self,
        name: str,
        values: Any = None,
        *,
        step: float | None = None,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        scale: str = "response",
        kind: str = "difference",
        groups: str = "own",
        level: float = 0.95,
    ) -> Answer:
        """How much the prediction changes with one column, averaged over the rows.

        Each level is compared with the baseline. A column of numbers gets its average slope.

        values: two or more to compare, each with the first.
        step:   instead, so much more than each row has.
        by:     answer apart for the rows that have each level of this column.
        at:     set other columns in every row, each to a value or to a list of them.
        scale:  "response"; "rate", per trial or unit of exposure; "link"; or for a model of
                log(y), "original".
        kind:   the "difference" of the averages, or their "ratio".
        groups: "own", "new", "typical" or "average", as in `predict`.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("switched ~ dist + arsenic + educ", bl.load("wells"), "binomial").fit()
        >>> fit.effect("dist", values=(0, 100))["mean"].round(3).to_dict()
        {'dist: 100 vs 0': -0.204}
        """
        question = Question(self, by, at, scale, groups)
        comparison = comparisons.Comparison.of(question, name, values, step, kind)
        return comparisons.effect(question, comparison, level)

    @working("Averaging")
    def means(
        self,
        name: str | None = None,
        values: Any = None,
        *,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        scale: str = "response",
        groups: str = "own",
        level: float = 0.95,
    ) -> Answer:
        """The average prediction, were every row at each level of a column, or at each value.

        A measurement is set to its quartiles unless you give `values`. The options are `effect`'s.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N").fit()
        >>> fit.means("f", scale="rate")["mean"].round(1).to_dict()
        {'C': 0.5, 'T': 0.8}
        """
        return comparisons.means(Question(self, by, at, scale, groups), name, values, level)

    def probability(self, claim: str) -> float:
        """The share of a posterior's draws in which a claim about the parameters is true.

        >>> import bayeslab as bl
        >>> model = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N")
        >>> model.sample(seed=1).probability("x > 0 and exp(f[T.T]) > 2")
        1.0
        """
        if not isinstance(self, Sampled):
            raise ValueError(
                "A fit gives its parameters no probabilities, and a p-value is not one. Use "
                "model.sample().probability(...)."
            )
        draws = self.model.printed(self.centred_points)
        return float(claims.holds(claim, draws, self.model.name_of).mean())

    @working("R²")
    def r_squared(self, level: float = 0.95, *, groups: str = "own") -> Answer:
        """The share of the response's variance that the predictions explain.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x", {"x": [1, 2, 3, 4], "y": [1, 3, 2, 4]}).fit()
        >>> fit.r_squared()["mean"].round(2).tolist()
        [0.64]
        """
        return r_squared(self, level, groups)

    @working("Plotting")
    def plot_effect(
        self,
        name: str,
        along: str | None = None,
        *,
        values: Any = None,
        step: float | None = None,
        by: str | Sequence[str] | None = None,
        at: Mapping[str, Any] | None = None,
        scale: str = "response",
        kind: str = "difference",
        groups: str = "own",
        level: float = 0.95,
        ax: "Axes | None" = None,
    ) -> "Axes":
        """The effect of one column, were every row at each value of another, with its band.

        The options are `effect`'s.

        >>> import bayeslab as bl
        >>> fit = bl.GLM("y ~ x + f", bl.load("seeds"), family="binomial", trials="N").fit()
        >>> fit.plot_effect("f", along="x").get_xlabel()
        'x'
        """
        from bayeslab.plots.effect import effect

        options = {"values": values, "step": step, "kind": kind, "level": level}
        return effect(self, name, along, by, at, options | {"scale": scale, "groups": groups}, ax)
