"""Elements, which are values in NumPy and 0-d views in torch."""

import json
import math
import numbers
import statistics
from collections import Counter, defaultdict
from fractions import Fraction
from functools import lru_cache

import numpy as np


def element_outlives_a_write(v):
    first = v[0]
    v[:] = np.flip(v) * 2
    return first


def swap(v):
    v[0], v[1] = v[1], v[0]
    return np.cumsum(v)


def swap_rows_is_no_swap(m):
    m[0, :], m[1, :] = m[1, :], m[0, :]
    return m.sum()


def update_of_an_element_rebinds(v):
    first = np.asarray(v)[0]
    first += 5
    return first


def two_names_for_a_mean(v):
    low = high = v.mean()
    low -= 1
    return low, high


def history_of_a_running_total(v):
    total, seen = np.sum(v), []
    for step in range(3):
        total += step
        seen.append(total)
    return seen


def _bumped(value):
    value += 1
    return value


def callee_updates_its_parameter(v):
    peak = np.max(v)
    return _bumped(peak), peak, _bumped(v[0])


def entries_of_a_loop_outlive_writes(v):
    v = np.array(v)
    kept = [entry for entry in v]
    listed, ordered, best = list(v), sorted(v), max(v)
    v *= 0
    return kept, listed, ordered, best


def unpacked_entries_outlive_writes(m):
    a, b, c = m[0, :]
    m[0, :] = c, a, b
    return a, b, c


def element_in_a_closure(v):
    v = np.array(v)
    first = v[0]

    def read():
        return first

    v[0] = 100
    return read()


def _first(values):
    return values[0]


def element_returned_by_a_callee(v):
    v = np.array(v)
    first = _first(v)
    v.fill(0)
    return first


def update_of_a_listed_scalar(v):
    peak = np.max(v)
    totals, named = [peak, peak], {"a": peak}
    totals[0] += 1
    named["a"] *= 2
    return totals, named, peak


def elements_as_keys(ints):
    ints = np.asarray(ints)
    seen, groups = set(), defaultdict(list)
    for position, entry in enumerate(ints):
        seen.add(entry)
        groups[entry].append(position)
    return len(seen), groups[2], len(set(ints)), Counter(ints)[2], {2: "two"}[ints[3]]


def rows_as_keys(points):
    cells = np.floor(points / 10).astype(int)
    seen = {tuple(row) for row in cells}
    return len(seen), (0, 0) in seen, len(set(map(tuple, cells))), len(set(zip(*cells.T)))


def keys_of_zipped_arrays(ints):
    labels, counts = np.unique(ints, return_counts=True)
    table = dict(zip(labels, counts))
    table.update(zip(labels, counts * 2))
    return len(table), table[2], table.get(labels[0]), labels[1] in table


@lru_cache
def _slow_square(number):
    return number * number


def element_as_a_cache_key(ints):
    _slow_square.cache_clear()
    squares = [_slow_square(entry) for entry in np.abs(ints)]
    return len(squares), _slow_square.cache_info().hits


def types_of_elements(v, ints):
    real, whole = np.abs(v)[0], np.abs(ints)[0]
    return (
        (isinstance(real, float), isinstance(whole, int), isinstance(whole, np.integer)),
        (isinstance(real, np.ndarray), np.isscalar(real), isinstance(whole, numbers.Integral)),
    )


def elements_keep_numpy_arithmetic(v, octets, single):
    v, octets = np.asarray(v), np.asarray(octets)
    return v[4] ** (1 / 3), octets[2] + octets[1], v[0] / (v[1] * 0), np.abs(single) * v[0]


def python_functions_of_elements(v):
    entry = np.abs(v)[2]
    return round(entry), round(entry, 1), math.trunc(entry), math.floor(entry), json.dumps(entry)


def standard_library_on_elements_on_numpy(w):
    w = np.asarray(w)
    return statistics.median(w), float(Fraction(w[1])), w[2].is_integer(), math.fsum(w)


def elements_as_counts(shorts):
    count = np.max(shorts)
    return list(range(count)), count * [9], "ab" * count, "abcdefg"[count], np.zeros((count, 2))


def size_is_a_number(v):
    return v[:1].size == 1, v.size // 2, v.ndim, v.nbytes, v.itemsize, len(v)


def truth_of_elements(v):
    found = np.any(np.asarray(v) > 2)
    return "yes" if found else "no", not found, found and 3, int(found), found + found


def membership(m, ints):
    return 3.0 in np.asarray(m), np.max(ints) in [1, 16777217], 16777216.0 in np.asarray(ints)


def sorting_by_elements(v):
    scores = np.abs(v)
    return sorted(range(6), key=lambda i: scores[i]), min(zip(scores, "abcdef"))


def math_gives_python_floats(v, single):
    root = math.sqrt(np.max(v))
    return np.abs(single) * root, np.abs(single) * float(np.max(v))


def shuffles(v, w):
    import random

    v, w = np.array(v), np.array(w)
    np.random.shuffle(v)
    random.shuffle(w)
    return v, w


def seeded_draws(v, n):
    rng = np.random.default_rng(n)
    return rng.normal(v), rng.integers(0, 9, n) / 7, np.random.rand(n), rng.choice(v, 2)


def match_on_an_element(ints):
    match np.argmax(ints):
        case 0:
            return "first"
        case _:
            return "later"
