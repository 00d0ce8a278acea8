"""R²: the variance of the predictions, as a share of that plus the variance of the errors."""

from dataclasses import replace

import numpy as np

from bayeslab.arrays import Array
from bayeslab.effects import wording
from bayeslab.effects.answer import Answer, Words, from_draws, interval_in_words
from bayeslab.effects.averages import Outcome
from bayeslab.effects.predictions import expected, tails, wald
from bayeslab.model.likelihood import Likelihood
from bayeslab.randomness import generator
from bayeslab.specification.fitted import Estimated, Fitted

ROUNDING = 1e-12  # a variance so small, beside the mean square, is that of a constant


@np.errstate(all="ignore")
def r_squared(fitted: Fitted, level: float, groups: str) -> Answer:
    """The errors' variance is taken from the data, so overdispersion cannot inflate R²."""
    fitted.needs_data("r_squared")
    outcome = Outcome(fitted.model, groups="average" if groups == "new" else groups)
    observed, ends, draws = outcome.design.observed, tails(level), None
    rows = fitted.model.likelihood if groups == "own" else outcome.rows({})
    errors = observed.y - expected(rows, fitted.point[None])[0]
    if not np.ptp(observed.y) > 0:
        raise ValueError("R² needs a response that varies between the rows.")
    squares = (errors - observed.average(errors)) ** 2
    # The errors are a sample too: this is the standard error of the log of their variance.
    doubt = np.sqrt(
        observed.average((squares / observed.average(squares) - 1) ** 2) / observed.count
    )
    doubt = np.nan_to_num(doubt)

    def ratio(points: Array) -> Array:
        explained, left = _variances(rows, observed.y, observed.frequency, points)
        return np.sqrt(explained / left)[:, None]

    if isinstance(fitted, Estimated):
        signal, root = fitted.estimate.delta_method(ratio)
        se = np.hypot(np.linalg.norm(root, axis=1), signal * doubt / 2)
        df = fitted.estimate.degrees_of_freedom(root)
        z = wald(np.arcsinh(signal), se / np.hypot(1, signal), df, ends)  # Fisher's z of R
        lower, upper = np.tanh(z.clip(0)).T ** 2
        mean, se = np.tanh(np.arcsinh(signal)) ** 2, 2 * signal * se / (1 + signal**2) ** 2
        if not signal[0] > 0:  # as when the groups' sd is zero: R² has no slope there
            plausible = np.tanh(np.arcsinh(ratio(fitted.centred_points))) ** 2
            upper, se = np.quantile(plausible, ends[1], axis=0), plausible.std(axis=0)
        table = {"mean": mean, "lower": lower, "upper": upper, "se": se}
    else:
        signal = ratio(fitted.centred_points)
        noise = np.exp(doubt * generator(0, "r_squared").standard_normal(signal.shape))
        draws = signal**2 / (signal**2 + noise)
        table = from_draws(draws, level)

    lines = [
        f"Over {wording.rows(outcome)} that the model learnt from: new rows tend to give less."
    ]
    if which := wording.groups(outcome):
        lines.append(f"Predictions are {which}.")
    sizes = wording.sizes(outcome, set(), varying=True)
    notes = [f"It counts what the {size} explains." for size in sizes]
    if outcome.categories:
        notes.append("The categories are scored as numbers, so it depends on their spacing.")
    title = f"R²: the share of the variance of {outcome.design.response} that the model explains"
    words = Words(title, lines, [*notes, interval_in_words(fitted, level)])
    return Answer(table, ["R²"]).saying(words, fitted.point, draws)


def _variances(rows: Likelihood, y: Array, frequency: Array, points: Array) -> tuple[Array, Array]:
    """Of the predictions, and of the errors, for each point."""
    weights = frequency / frequency.sum()
    centre, sums = weights @ y, np.zeros((4, len(points)))
    weighted = replace(rows, observed=replace(rows.observed, y=y - centre, frequency=weights))
    for part, some in weighted.in_blocks(len(points)):
        mean, w = expected(part, points[some]) - centre, part.observed.frequency
        error = part.observed.y - mean
        sums[:, some] += [mean @ w, mean**2 @ w, error @ w, error**2 @ w]
    explained = sums[1] - sums[0] ** 2
    return np.where(explained > ROUNDING * sums[1], explained, 0), sums[3] - sums[2] ** 2
