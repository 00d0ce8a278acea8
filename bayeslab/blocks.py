"""Work in pieces that fit the processor's cache, with a progress bar if it takes long."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, Protocol, TypeVar

T = TypeVar("T", covariant=True)

BLOCK = 16_000  # numbers in one piece
PATIENCE = 2.0  # seconds before a bar shows
REDRAW = 0.2  # seconds between its pictures
OF_A_LOOP, OF_A_CALL = "{l_bar}{bar}| {elapsed}", "{desc}: {elapsed}"


class Counted(Protocol[T]):
    def __len__(self) -> int: ...
    def __iter__(self) -> Iterator[T]: ...


class OutOfTime(Exception):
    """Work has overrun what `allowance` gave it."""


class _Bar:
    """One for a whole call. It follows the outermost loop, and between loops shows the time."""

    def __init__(self, label: str) -> None:
        self.label, self.began = label, time.monotonic()
        self.due = self.began + PATIENCE
        self.loop: tuple[str, float] | None = None  # its label, and the share that is done
        self._line: Any = None

    def tick(self) -> None:
        if (now := time.monotonic()) < self.due or _deadline.get() is not None:
            return
        from tqdm import tqdm

        self.due, elapsed = now + REDRAW, tqdm.format_interval(now - self.began)
        label, share = self.loop or (self.label, 0.0)
        layout = (OF_A_LOOP if self.loop else OF_A_CALL).replace("{elapsed}", elapsed)
        if self._line is None:
            self._line = tqdm(desc=label, total=1, initial=share, leave=False, bar_format=layout)
        else:
            self._line.desc, self._line.n, self._line.bar_format = label, share, layout
            self._line.refresh()

    def close(self) -> None:
        self.due = float("inf")
        if self._line is not None:
            self._line.close()


_bar: ContextVar[_Bar | None] = ContextVar("bar", default=None)
_deadline: ContextVar[float | None] = ContextVar("deadline", default=None)


def blocks(count: int, width: int, size: int = BLOCK) -> list[slice]:
    """Slices that cover `count` items of `width` numbers each. Any bar is kept moving too.

    >>> blocks(5, 10, size=30)
    [slice(0, 3, None), slice(3, 6, None)]
    """
    tick()
    step = max(1, size // max(width, 1))
    return [slice(start, start + step) for start in range(0, count, step)]


def tick() -> None:
    """A sign of life, from work that cannot tell how much of it is left."""
    if bar := _bar.get():
        bar.tick()


@contextmanager
def working(label: str) -> Iterator[None]:
    """Around a call, or as its decorator: its loops share one bar, timed from the call's start."""
    if _bar.get():  # it is part of a larger call
        yield
        return
    bar = _Bar(label)
    token = _bar.set(bar)
    try:
        yield
    finally:
        _bar.reset(token)
        bar.close()


def progress(items: Counted[T], label: str) -> Iterator[T]:
    """The items, with a bar once the call has taken two seconds."""
    call, deadline = _bar.get(), _deadline.get()
    bar = call or _Bar(label)
    is_outermost = bar.loop is None
    try:
        for done, item in enumerate(items):
            if deadline is not None and time.thread_time() > deadline:
                raise OutOfTime
            if is_outermost:
                bar.loop = label, done / len(items)
            bar.tick()
            yield item
    finally:
        if is_outermost:
            bar.loop = None
        if not call:
            bar.close()


@contextmanager
def allowance(seconds: float) -> Iterator[None]:
    """Loops under `progress` show no bar, and raise OutOfTime after so much of this thread's time.

    >>> with allowance(-1):
    ...     list(progress([1, 2], "Counting"))
    Traceback (most recent call last):
    bayeslab.blocks.OutOfTime
    """
    token = _deadline.set(time.thread_time() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)
