"""Subscripts that torch reads otherwise, or refuses."""

import numpy as np


def list_apart_from_an_integer(cube):
    return cube[0, :, [0, 1]], cube[[0, 1], :, [1, 2]], cube[:, 1, [0, 3]], cube[1, ..., [2]]


def narrow_indices(v, order, shorts):
    v = np.asarray(v)
    return v[order], v[order[0]], v[shorts]


def narrow_indices_made_here(v):
    order = np.argsort(v).astype(np.uint8)
    return np.abs(v)[order], np.abs(v)[order[1]]


def nested_list_gathers_rows(m):
    return np.asarray(m)[[[0, 1], [2, 0]]]


def nested_list_in_a_variable(m, rows=([0, 1], [2, 0])):
    return np.asarray(m)[list(rows)], np.asarray(m)[rows]


def negative_steps(v, m):
    v = np.asarray(v)
    return v[::-2], v[::-1], v[4:1:-1], v[-2::-3], m[::-1, 1:], m[..., ::-1], v[1:4:-1]


def step_in_a_variable(v, n):
    return np.abs(v)[:: 1 - n], np.abs(v)[::n], np.abs(v)[slice(None, None, -1)]


def reversed_stable_order(w):
    return np.argsort(w, kind="stable")[::-1], np.sort(w)[0], list(reversed(np.sort(w)))


def lists_are_stored(v, m):
    v[:2] = [1, 2]
    m[0, :] = (7, 8, 9)
    m[1:, 1:] = [[0.1, 0.2], [0.3, 0.4]]
    m[:, 0] = range(3)


def other_dtypes_are_stored(v, mask):
    counts = np.zeros(6, dtype=int)
    counts[mask] = np.asarray(v)[mask]
    counts[[0, 3]] = np.array([2.9, -2.9])
    counts[5] = 7.9
    return counts


def repeated_indices(v, shorts):
    totals, last = np.zeros(6), np.zeros(6)
    totals[shorts] += v
    last[shorts] = v
    return totals, last


def masks(m):
    m[m < 0] = 0
    m[m > 3] *= 2
    return m[m > 1], m[m.sum(axis=1) > 6], m[:, [True, False, True]]


def positions(m):
    rows, columns = np.nonzero(m > 1)
    return m[rows, columns], np.nonzero(m > 1)[0], m[np.where(m < 0)], m[np.triu_indices(3, 1)]


def new_axes(v):
    return v[:, np.newaxis] - v[None], v[..., None].shape, v[()], v[[]]


def built_keys(cube, n):
    key = [slice(None)] * cube.ndim
    key[-1] = slice(n, None, -1)
    return cube[tuple(key)], cube[np.ix_([0], [1, 2])], cube[np.s_[0, 1:]]


def position_of_the_peak(m):
    peak = np.unravel_index(np.argmax(m), m.shape)
    return m[peak], m[: peak[0], peak[1] :], m.max(1)[0]


def lists_indexed_by_elements(v):
    names = ["a", "b", "c", "d", "e", "f"]
    return names[np.argmax(v)], [names[i] for i in np.argsort(v)[:2]], names[: np.argmin(v)]


def update_with_an_effect_in_the_key(ints):
    pending = [0, 1]
    ints = np.array(ints)
    ints[pending.pop()] //= ints[2]
    return ints, pending


def effect_in_a_slice_runs_once(ints):
    pending = [4, 1]
    ints = np.array(ints)
    ints[pending.pop() :] //= ints[2]
    return ints, pending


def methods_with_other_meanings(v, m):
    return v.repeat(2), m.repeat(2, 1), m.transpose(0, 1), m.std(), m.sum(axis=()), m.dot(m[0])


def shapes_are_tuples(m):
    return m.shape + (1,), (2,) + m.shape, m.shape[::-1], m.shape == (3, 3), np.array(m.shape) / 7
