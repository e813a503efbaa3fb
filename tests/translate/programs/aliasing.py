"""Views, copies and writes that overlap what they read."""

import copy

import numpy as np


def shifted_difference(m):
    m[:, 1:] -= m[:, :-1]


def shifted_copy(m):
    m[:, 1:] = m[:, :-1]


def divided_by_its_first_column(m):
    m /= m[:, :1]


def running_pairs(v):
    v = np.asarray(v)
    v[1:] += v[:-1]
    return v


def plus_its_transpose(m):
    m += m.T


def row_by_its_pivot(m):
    m[0] /= m[0, 0]
    m[1] -= m[1, 0] * m[0]


def overlap_through_names(m):
    left, right = m[:, :-1], m[:, 1:]
    right += left


def _add_into(target, source):
    target += source


def overlap_through_a_call(m):
    _add_into(m[:, 1:], m[:, :-1])


def overlap_through_a_list(m):
    parts = [m[:, :-1], m[:, 1:]]
    parts[1] += parts[0]


def copies_are_copies(m, z):
    made = [m.flatten(), m.astype(float), m.copy(), np.array(m), +m, copy.copy(m), z.conj()]
    m *= 2
    z *= 2
    return made


def views_are_views(m):
    made = [m.ravel(), m.reshape(-1), m.T, np.asarray(m), m[1], m.astype(float, copy=False)]
    m *= 2
    return made


def grid_is_a_copy(v, w):
    across, down = np.meshgrid(v, w)
    across[0, 0] = down[1, 1] = 99
    return across, down


def diagonal_follows_writes_on_numpy(m):
    diagonal = np.diag(m)
    m += 1
    return diagonal * 1


def write_through_flip_on_numpy(v):
    np.flip(v)[0] = 99


def write_through_reversal_on_numpy(m):
    back = m[:, ::-1]
    back[0, 0] = 99


def write_under_reversal_on_numpy(m):
    back = m[:, ::-1]
    m[0, 0] = 99
    return back.sum(axis=0)


def _clear_first(values):
    values[0] = 0


def callee_writes_through_reversal_on_numpy(m):
    _clear_first(m[::-1, 0])


def reversed_in_place(m):
    m[:, :] = m[::-1, ::-1]
    m[::-1, 0] += np.arange(3)


def output_is_larger_than_the_result(m):
    return np.add(np.ones(3), 1, out=m) is m


def output_overlaps_an_input(v):
    v = np.array(v)
    np.multiply(v[:-1], 2, out=v[1:])
    return v


def methods_that_write(v, m):
    v.sort()
    m.fill(2)
    np.fill_diagonal(m, 7)
    m.flat[1] = 5


def rebinding_leaves_the_argument(v):
    v = np.abs(v)
    v += 1
    return v


def update_of_either_kind(v, n):
    total = 0
    for _ in range(n):
        total += np.asarray(v)
    return total


def loop_over_rows_writes(m):
    for row in m:
        row -= row.mean()


def loop_over_entries_does_not(v):
    v = np.asarray(v)
    for entry in v:
        entry += 1
    return v


def shape_is_assigned(v):
    grid = np.array(v)
    grid.shape = (2, 3)
    return grid


def shape_is_assigned_under_two_names_on_numpy(v):
    grid = np.array(v)
    other = grid
    grid.shape = (2, 3)
    return other


def real_part_is_written(z):
    z.real = 1
    z.imag[0] = 4
    z.imag *= 2


def swapped_buffers(v, n):
    old, new = np.array(v), np.zeros(6)
    for _ in range(n):
        new[1:] = old[:-1] + 1
        old, new = new, old
    return old, new
