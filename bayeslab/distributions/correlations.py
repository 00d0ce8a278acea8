"""Correlation matrices, and a prior for them.

A matrix travels as its entries below the diagonal, row by row. It is built from partial
correlations, which can each take any value between −1 and 1, whatever the others are.
"""

from dataclasses import dataclass, field
from functools import cache

import numpy as np
from scipy import special

from bayeslab.arrays import Array
from bayeslab.distributions.base import Number
from bayeslab.distributions.bounded import Beta
from bayeslab.distributions.transforms import Transform


def dimension(correlations: Array) -> int:
    """The k of a k × k matrix, which has k(k − 1)/2 correlations."""
    return round((1 + np.sqrt(1 + 8 * correlations.shape[-1])) / 2)


@cache
def below_diagonal(k: int) -> tuple[Array, Array]:
    """The rows and columns of the correlations in a k × k matrix."""
    return np.tril_indices(k, -1)


def as_matrix(correlations: Array) -> Array:
    """The whole matrix.

    >>> as_matrix(np.array([0.5])).tolist()
    [[1.0, 0.5], [0.5, 1.0]]
    """
    k = dimension(correlations)
    rows, columns = below_diagonal(k)
    matrix = np.broadcast_to(np.eye(k), (*correlations.shape[:-1], k, k)).copy()
    matrix[..., rows, columns] = matrix[..., columns, rows] = correlations
    return matrix


def transformed(sds: Array, correlations: Array, matrix: Array) -> tuple[Array, Array]:
    """The sds and correlations of `matrix @ x`, from those of x.

    >>> transformed(np.array([3.0, 4.0]), np.zeros(1), np.array([[1, 1], [0, 1]]))
    (array([5., 4.]), array([0.8]))
    """
    scaled = matrix * sds[..., None, :]
    covariance = scaled @ as_matrix(correlations) @ scaled.swapaxes(-1, -2)
    sds = np.sqrt(np.diagonal(covariance, axis1=-2, axis2=-1))
    rows, columns = below_diagonal(len(matrix))
    return sds, covariance[..., rows, columns] / (sds[..., rows] * sds[..., columns])


def cholesky_from_partial(partial: Array) -> Array:
    """The lower triangular root of the matrix that these partial correlations make."""
    k = dimension(partial)
    root = np.broadcast_to(np.eye(k), (*partial.shape[:-1], k, k)).copy()
    for n, (i, j) in enumerate(zip(*below_diagonal(k), strict=True)):
        # Each row has length 1. Column j takes its share of what the diagonal has left.
        root[..., i, j] = root[..., i, i] * partial[..., n]
        root[..., i, i] *= np.sqrt(1 - partial[..., n] ** 2)
    return root


def from_partial(partial: Array) -> Array:
    """The correlations that these partial correlations make."""
    cholesky = cholesky_from_partial(partial)
    return (cholesky @ cholesky.swapaxes(-1, -2))[..., *below_diagonal(dimension(partial))]


@dataclass(frozen=True)
class Correlation(Transform):
    """Any numbers → the correlations of a valid matrix, through the tanh of each."""

    low, high = -1.0, 1.0

    def allows(self, value: Array) -> bool:
        return bool(np.isfinite(value).all() and np.linalg.eigvalsh(as_matrix(value))[0] > -1e-12)

    def constrain(self, free: Array) -> Array:
        return from_partial(np.tanh(free))

    def unconstrain(self, value: Array) -> Array:
        rows, columns = below_diagonal(dimension(value))
        cholesky = np.linalg.cholesky(as_matrix(value))
        unexplained = 1 - np.cumsum(cholesky**2, axis=-1) + cholesky**2
        return np.arctanh(cholesky[..., rows, columns] / np.sqrt(unexplained[..., rows, columns]))

    def log_jacobian(self, free: Array) -> Array:
        return self._log_one_less_square(free) @ self._powers(free)

    def pull_back(self, free: Array, gradient: Array) -> Array:
        nudges = 1e-6 * np.eye(free.shape[-1])
        up, down = (self.constrain(free[..., None, :] + sign * nudges) for sign in (1, -1))
        return np.einsum("...ij,...j->...i", (up - down) / 2e-6, gradient)

    def log_jacobian_gradient(self, free: Array) -> Array:
        return -2 * np.tanh(free) * self._powers(free)

    @staticmethod
    def _log_one_less_square(free: Array) -> Array:
        """log(1 − tanh²)"""
        return 2 * (np.log(2) - np.logaddexp(free, -free))

    @staticmethod
    def _powers(free: Array) -> Array:
        k = dimension(free)
        return (k - below_diagonal(k)[1]) / 2


@dataclass(frozen=True, repr=False)
class LKJ:
    """A prior for a group's correlations, with density ∝ det(matrix)^(eta − 1).

    With eta=1 all matrices are equally likely. Larger values favour weaker correlations. With
    `centred=True` they are the correlations with each slope's predictor at its mean.

    >>> LKJ(1).density(np.array([0.3])).round(3).item()
    0.5
    """

    eta: float
    centred: bool = field(default=False, kw_only=True)

    def __post_init__(self) -> None:
        if not (isinstance(self.eta, int | float | np.number) and 0 < self.eta < np.inf):
            raise ValueError(f"LKJ's eta must be a finite number above zero, not {self.eta!r}.")
        object.__setattr__(self, "eta", float(self.eta))

    @property
    def hyperparameters(self) -> dict[str, Number]:
        return {"eta": self.eta}

    def _shapes(self, k: int) -> Array:
        """Each partial correlation is an independent Beta(shape, shape), stretched to (−1, 1)."""
        return self.eta + (k - 2 - below_diagonal(k)[1]) / 2

    def log_density(self, correlations: Array) -> Array:
        shapes = self._shapes(dimension(correlations))
        constant = np.sum((2 * shapes - 1) * np.log(2) + special.betaln(shapes, shapes))
        eigenvalues = np.linalg.eigvalsh(as_matrix(correlations))
        with np.errstate(all="ignore"):
            kernel = (self.eta - 1) * np.log(eigenvalues).sum(axis=-1)
        return np.where(eigenvalues[..., 0] > 0, kernel - constant, -np.inf)

    def log_density_of_free(self, free: Array) -> Array:
        """Of the free numbers behind the correlations, up to a constant."""
        return -2 * np.logaddexp(free, -free) @ self._shapes(dimension(free))

    def density(self, correlations: Array) -> Array:
        return np.exp(self.log_density(correlations))

    def marginal(self, k: int) -> Beta:
        """The distribution of (r + 1)/2, for any one correlation r of a k × k matrix."""
        return Beta(self.eta + k / 2 - 1, self.eta + k / 2 - 1)

    def draw(self, rng: np.random.Generator, size: int, k: int = 2) -> Array:
        """The correlations of so many k × k matrices."""
        return from_partial(self.draw_partial(rng, size, k))

    def draw_partial(self, rng: np.random.Generator, size: int, k: int) -> Array:
        shapes = self._shapes(k)
        return 2 * rng.beta(shapes, shapes, (size, len(shapes))) - 1

    def __repr__(self) -> str:
        return f"LKJ(eta={self.eta:.4g}{', centred=True' * self.centred})"
