"""Sets of ranks, as bit masks. The top bit stands for that rank and every higher one."""

from functools import cache

TOP = 8
ANY = (1 << (TOP + 1)) - 1
SCALAR = 1
DIMENSIONED = ANY & ~SCALAR


def exactly(rank: int) -> int:
    return 1 << min(rank, TOP)


def at_least(rank: int) -> int:
    return ANY & ~(exactly(max(rank, 0)) - 1)


def members(ranks: int) -> list[int]:
    return [rank for rank in range(TOP + 1) if ranks >> rank & 1]


def single(ranks: int) -> int | None:
    """The rank, where there is only one."""
    return ranks.bit_length() - 1 if ranks.bit_count() == 1 and ranks < 1 << TOP else None


@cache
def shifted(ranks: int, by: int) -> int:
    """Each rank plus `by`, less those that would be negative."""
    moved = sum({exactly(rank + by) for rank in members(ranks) if rank + by >= 0})
    return moved | (at_least(TOP + by) if ranks >> TOP else 0)


@cache
def broadcast(first: int, second: int) -> int:
    return sum({exactly(max(a, b)) for a in members(first) for b in members(second)})
