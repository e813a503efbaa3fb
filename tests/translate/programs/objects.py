"""Classes that hold arrays, and classes that only look like them."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

import numpy as np


class _Tally:
    steps = np.arange(3)

    def __init__(self, size):
        self.counts = np.zeros(size, dtype=int)
        self.best = np.float64(0)
        self.history = []

    def add(self, values):
        self.counts[np.argmax(values)] += 1
        self.best += np.max(values)
        self.history.append(self.best)

    @property
    def shares(self):
        return self.counts / 7

    @cached_property
    def scaled_steps(self):
        return self.steps * 0.1

    @staticmethod
    def spread(values):
        return values.std()

    @classmethod
    def like(cls, values):
        return cls(values.size)


def attributes(v, w):
    tally = _Tally.like(v)
    tally.add(v)
    tally.add(w)
    return tally.shares, tally.history, tally.counts.size, tally.scaled_steps, _Tally.spread(v)


@dataclass
class _Body:
    position: np.ndarray
    velocity: np.ndarray = field(default_factory=lambda: np.arange(6))

    def moved(self, step):
        return _Body(self.position + self.velocity * step, self.velocity)


def dataclass_fields(v):
    body = _Body(np.asarray(v)).moved(0.1)
    return body.position.copy(), body.velocity / 7


def dataclass_text(v):
    print(_Body(np.asarray(v)))


class _Range(NamedTuple):
    low: float
    high: float


def named_tuple(ints):
    limits = _Range(np.min(ints), np.max(ints))
    return limits.high / 7, limits[0] * 0.1, str(limits)


class _Ledger:
    size = 2
    T = "temperature"

    def copy(self):
        return "copied"

    def mean(self):
        return 1.5

    def __getitem__(self, key):
        return repr(key)

    def __truediv__(self, other):
        return "divided"


def _inspect(thing):
    return thing.size, thing.copy(), thing.mean()


def lookalike(v):
    ledger = _Ledger()
    return ledger.T, ledger[::-1], ledger / np.abs(v), _inspect(ledger), _inspect(np.abs(v))


class _Vector:
    def __init__(self, parts):
        self.parts = np.asarray(parts)

    def __add__(self, other):
        return _Vector(self.parts + other.parts)

    def __mul__(self, factor):
        return _Vector(self.parts * factor)

    def __eq__(self, other):
        return np.array_equal(self.parts, other.parts)

    def __len__(self):
        return self.parts.size

    def __getitem__(self, key):
        return self.parts[key]

    def __array__(self, dtype=None, copy=None):
        return self.parts

    def __repr__(self):
        return f"Vector({self.parts})"


def special_methods(ints):
    vector = _Vector(ints)
    longer = (vector + vector) * 0.1
    return repr(longer), len(longer), vector == longer, vector[1] / 7, vector[::-1]


def array_protocol(ints):
    return np.asarray(_Vector(ints)) / 7, np.sum(_Vector(ints))


class _Shape:
    def area(self):
        return self.sides().prod() / 7


class _Box(_Shape):
    def sides(self):
        return np.array([2, 5])


def base_class_uses_an_override():
    return _Box().area()


class _Counter:
    def __init__(self):
        self.state = np.zeros(2)

    def advance(self, step):
        self.state += step
        return self.state


def entries_of_a_changing_result(v):
    counter = _Counter()
    return np.array([counter.advance(step)[0] for step in v])


def entry_across_an_unknown_method(v):
    counters = {"only": _Counter()}
    first = counters["only"].advance(np.sum(v))[0]
    counters["only"].advance(1.0)
    return first + 0
