"""A list whose items each hold a changed copy of the rows, and so may be too large to keep."""

from collections.abc import Callable, Iterable, Iterator
from typing import Generic, TypeVar

T = TypeVar("T")
U = TypeVar("U")


class Copies(Generic[T]):
    """`make` gives `count` items. Unless they are kept, each loop makes them again, one by one.

    >>> squares = Copies(lambda: range(3), 3, keep=False).each(lambda x: x**2)
    >>> list(squares), list(squares)
    ([0, 1, 4], [0, 1, 4])
    """

    def __init__(self, make: Callable[[], Iterable[T]], count: int, keep: bool) -> None:
        self.make, self.count = make, count
        self.kept = list(make()) if keep else None

    def __len__(self) -> int:
        return self.count

    def __iter__(self) -> Iterator[T]:
        return iter(self.make() if self.kept is None else self.kept)

    def each(self, change: Callable[[T], U]) -> "Copies[U]":
        return Copies(lambda: map(change, self), self.count, keep=self.kept is not None)
