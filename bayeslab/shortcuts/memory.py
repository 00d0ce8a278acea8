"""Fewer trips to the operating system for memory."""

from functools import cache

import numpy as np

JUST_UNDER_THE_CAP = 4_000_000  # numbers; glibc heeds a freed block of up to 32 MB


@cache
def keep_freed_memory() -> None:
    """Have freed arrays of a few megabytes reused, and not handed back and paged in afresh.

    glibc keeps blocks up to the size of the largest that has been freed. Elsewhere it does nothing.
    """
    np.empty(JUST_UNDER_THE_CAP)
