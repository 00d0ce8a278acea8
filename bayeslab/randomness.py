"""Random numbers that leave NumPy's global state alone."""

from typing import TypeAlias

import numpy as np

from bayeslab.limits import whole_number

Seed: TypeAlias = int | np.random.Generator | None


def generator(seed: Seed, purpose: str) -> np.random.Generator:
    """Each purpose has its own stream, so that using seed=1 everywhere ties nothing together."""
    if seed is None or isinstance(seed, np.random.Generator):
        return np.random.default_rng(seed)
    return np.random.default_rng([whole_number("seed", seed, least=0), *purpose.encode()])
