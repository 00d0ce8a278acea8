"""The curves y ≈ exp(η) that fit best by least squares: the peaks of a Gaussian with a log link.

Such a curve can follow either arm of a U, or one huge response at the edge of the data. So many
are set going at once, and each is improved by the method of Levenberg and Marquardt.
"""

from functools import cached_property

import numpy as np

from bayeslab.arrays import Array
from bayeslab.blocks import blocks
from bayeslab.inference.modes import FAR_BELOW
from bayeslab.model.least_squares import DEPENDENT
from bayeslab.model.regression import Regression

LARGEST_ROWS = 2  # responses, towards each of which some curves are started
STEEPNESS = np.array([2, 5, 12, 30])  # of those: the sd of the change in η
OWN = 0.9  # the share of a row's pull that shows it to keep within one level
TURNS, OVERSHOOT = 10, 1.5  # each turn goes this far, where 1 would bring two rows level
LOWEST_START = 0.01  # a start's highest mean, beside a typical response
WILD = 1000  # a start that misfits so many times as badly as a mean of zero is given up
MOST_STEPS = 20
DAMPING, LEAST_DAMPING = 1e-5, 1e-11  # at first; each step then cuts or raises it tenfold
SETTLED = 0.01  # a gain, in one row's share of the misfit, that is not worth another step
STEPS_TO_CATCH_UP = 10  # at its present pace, or a curve is given up
MOST_RIVALS = 4  # curves that are handed on
NUMBERS_AT_ONCE = 200_000


class Curves:
    """Least squares in its simplest form: y has length 1, and η = Qγ + offset with QᵀQ = nI."""

    def __init__(self, likelihood: Regression) -> None:
        observed, R = likelihood.observed, likelihood.least_squares["eta"].R
        self.n, self.frequency, self._X = observed.count, observed.frequency, likelihood.X
        weights = likelihood.family.curve_weights(observed)
        assert weights is not None
        scale = np.sqrt(weights * observed.frequency)
        scale /= np.linalg.norm(scale * observed.y) or 1
        self.y = scale * observed.y
        self.offset = likelihood.predictors["eta"].offset + np.log(scale)
        # The log-likelihood is −n/2 log misfit, so this many times the best misfit is no rival.
        self._outclassed = np.exp(2 * FAR_BELOW / len(self.y))

        lengths = np.linalg.norm(R, axis=0)
        lengths[lengths == 0] = 1
        _, singular, axes = np.linalg.svd(R / lengths)
        sds = singular[singular > DEPENDENT * singular[0], None] / np.sqrt(self.n)
        self._to_gamma = axes[: len(sds)] * sds * lengths
        self._to_beta = axes[: len(sds)] / sds / lengths
        self.Qt = self._to_beta @ self._X.T

    def starts(self, beta: Array) -> Array:
        """These coefficients, and the first of them bent up towards the largest responses."""
        gamma = beta @ self._to_gamma.T
        largest = np.argsort(-self.y / np.sqrt(self.frequency))[:LARGEST_ROWS]
        bent = [gamma[0] + self._bends(gamma[0], row) for row in largest]
        return self._levelled(np.vstack([gamma, *bent])) @ self._to_beta

    def best(self, beta: Array) -> Array:
        """The coefficients to which these lead: the best first, and then any rivals."""
        gamma = beta @ self._to_gamma.T
        means, misfits = self._improve(gamma)
        kept: list[int] = []
        left = np.argsort(misfits)
        left = left[misfits[left] <= self._outclassed * misfits[left[0]]]
        while len(left) and len(kept) < MOST_RIVALS:
            first, left = left[0], left[1:]
            kept.append(first)
            left = left[self._apart(means[left], means[first], misfits[first])]
        return gamma[kept] @ self._to_beta

    def _bends(self, gamma: Array, row: int) -> Array:
        """Changes, of each steepness, that take a curve through one row and sink it elsewhere."""
        pull = self.Qt[:, row] @ self.Qt  # how each η moves with that row's: the hat matrix
        # In y ~ x * f the row pulls only on its own level, so the others are left as they are.
        same_level = (self._levels == self._levels[row]).all(axis=1)
        shares = pull**2 * self.frequency
        reached = same_level | (shares @ same_level < OWN * shares.sum())
        lift = np.log(max(self.y[row], LOWEST_START / np.sqrt(self.n)))
        lift -= gamma @ self.Qt[:, row] + self.offset[row]
        slope = self._uphill_to(row) @ self.Qt
        change = reached * (lift + np.outer(STEEPNESS, slope - slope[row]))
        return (change * self.frequency) @ self.Qt.T / self.n

    def _uphill_to(self, row: int) -> Array:
        """A unit direction towards a row, turned if it can be so that no other row lies further."""
        direction = own = self.Qt[:, row]
        for _ in range(TURNS):
            gap = own - self.Qt[:, (direction @ self.Qt).argmax()]
            if gap @ direction >= 0:
                return direction / (np.linalg.norm(direction) or 1)
            direction = direction - OVERSHOOT * gap * (gap @ direction) / (gap @ gap)
        return own / np.linalg.norm(own)

    @cached_property
    def _levels(self) -> Array:
        """The columns that have only two values."""
        X = self._X
        return X[:, ((X.min(axis=0) == X) | (X.max(axis=0) == X)).all(axis=0)]

    def _levelled(self, gamma: Array) -> Array:
        """Each curve times the number that makes it fit best, if there is an intercept to do so."""
        intercept = self.Qt @ self.frequency / self.n
        if not np.isclose(intercept @ intercept, 1):
            return gamma
        eta = gamma @ self.Qt + self.offset
        top = eta.max(axis=1)
        shape = np.exp(eta - top[:, None])
        height = np.maximum(shape @ self.y / _square(shape), LOWEST_START / np.sqrt(self.n))
        return gamma + np.outer(np.log(height) - top, intercept)

    def _improve(self, gamma: Array) -> tuple[Array, Array]:
        """Move each row of γ downhill, in place. Gives the curves' means and misfits."""
        means, misfits = self._fit(gamma)
        damping = np.full(len(gamma), DAMPING)
        who = np.flatnonzero(misfits < WILD)
        for _ in range(MOST_STEPS):
            if not who.size:
                break
            steps, promised = self._steps(means[who], damping[who])
            new_means, new_misfits = self._fit(gamma[who] + steps)
            better = new_misfits < misfits[who]
            moved = who[better]
            gamma[moved] += steps[better]
            means[moved], misfits[moved] = new_means[better], new_misfits[better]
            damping[who] = np.maximum(damping[who] * np.where(better, 0.1, 10), LEAST_DAMPING)

            best = misfits.argmin()
            is_own = (who == best) | self._apart(means[who], means[best], misfits[best])
            could_reach = misfits[who] - STEPS_TO_CATCH_UP * promised
            has_hope = could_reach < self._outclassed * misfits[best]
            who = who[is_own & has_hope & (promised > SETTLED * misfits[who] / self.n)]
        return means, misfits

    def _steps(self, means: Array, damping: Array) -> tuple[Array, Array]:
        """Solve (JᵀJ + damping) step = Jᵀ(y − mean), and say how much each step should gain."""
        size = len(self.Qt)
        curvature = np.empty((len(means), size, size))
        for some in blocks(len(means), self.Qt.size, NUMBERS_AT_ONCE):
            Jt = means[some, None] * self.Qt  # exp is its own slope
            curvature[some] = Jt @ Jt.swapaxes(1, 2)
        largest = curvature.max(axis=(1, 2), initial=1)
        curvature += (damping * largest)[:, None, None] * np.eye(size)
        slope = ((self.y - means) * means) @ self.Qt.T
        steps = np.linalg.solve(curvature, slope[..., None])[..., 0]
        return steps, (steps * slope).sum(axis=1)

    def _fit(self, gamma: Array) -> tuple[Array, Array]:
        means = np.exp(gamma @ self.Qt + self.offset)
        return means, np.fmin(_square(self.y - means), np.inf)  # fmin turns NaN to infinity

    def _apart(self, means: Array, other: Array, its_misfit: float) -> Array:
        """Which curves are over a standard error from the other."""
        return _square(means - other) > its_misfit / self.n


def _square(rows: Array) -> Array:
    return np.einsum("ij,ij->i", rows, rows)
