"""Values that travel through branches, loops, containers and calls, with no annotations."""

import functools
import itertools
import operator

import numpy as np
from scipy import integrate, ndimage, optimize

OFFSETS = np.arange(6)
TABLE = {"scale": np.array([1, 2, 3])}


def module_constants(v):
    return OFFSETS / 7 + v, TABLE["scale"] * 0.1, OFFSETS[np.argmax(v)], OFFSETS.std()


def dtype_differs_by_branch(n):
    values = np.arange(3) if n > 2 else np.ones(3)
    return values / 7


def dtype_changes_in_a_loop(n):
    values, seen = np.ones(2), []
    for _ in range(n):
        seen.append(values / 7)
        values = np.arange(2)
    return seen


def dtype_changes_in_a_handler(n):
    values = np.ones(2)
    try:
        values = np.arange(2)
        values = np.ones([][n])
    except IndexError:
        return values / 7


def dtype_changes_in_a_closure(n):
    values = np.ones(n)

    def reset():
        nonlocal values
        values = np.arange(n)

    reset()
    return values / 7


def container_filled_through_another_name(n):
    parts = [np.ones(n)]
    same = parts
    same.append(np.arange(n))
    return parts[-1] / 7


def _collect(parts, n):
    parts.append(np.arange(n))


def container_filled_by_a_callee(n):
    parts = []
    _collect(parts, n)
    return parts[0] / 7, parts[0].size


def _windows(values, width):
    for start in range(len(values) - width):
        yield values[start : start + width] / 7


def generator(ints, n):
    return [window.std() for window in _windows(np.asarray(ints), n)]


def _total(*parts, **named):
    return sum(part.size for part in parts), named["extra"] / 7


def starred_arguments(v, ints):
    return _total(*[np.abs(v), np.abs(v)], extra=np.abs(ints)), np.add(*(v, ints))


def _halved(values, depth):
    return values if depth == 0 else _halved(values / 2, depth - 1)


def recursion(ints, n):
    return _halved(np.asarray(ints), n)


def functions_as_values(m):
    steps = {"spread": np.std, "peak": np.max, "half": lambda x: x.size / 2}
    by_rows = functools.partial(np.sum, axis=1)
    return [step(m) for step in steps.values()], by_rows(m), list(map(np.median, m))


def operators_as_functions(ints):
    ints = np.asarray(ints)
    return functools.reduce(operator.truediv, [ints, 7]), operator.mul(ints, 0.1)


def itertools_on_arrays(ints):
    ints = np.asarray(ints)
    ratios = [a / b for a, b in itertools.pairwise(ints)]
    return ratios, [key / 7 for key, _ in itertools.groupby(ints)]


def assignment_expression(ints):
    if (total := np.sum(ints)) > 0:
        return total / 7


def optional_array(v, weights=None):
    if weights is None:
        weights = np.arange(len(v))
    return weights / 7 * v


def number_or_array(s, v):
    def doubled(x):
        return np.full(2, x) if np.isscalar(x) else np.asarray(x) * 2

    return doubled(s), doubled(v), doubled(np.max(v))


def list_stays_a_list(v):
    longer = v + v
    return np.mean(longer), len(longer)


def list_is_repeated(v, n):
    return np.sum(v * n), len(v * n)


def lists_and_strings_beside_arrays(v):
    names = ["b", "a"]
    spare = names.copy()
    spare.sort()
    return spare[::-1], "abc"[::-1], names * 2, np.abs(v).tolist()[::-1] + [1]


def scipy_gets_ndarrays(m):
    smooth = ndimage.uniform_filter(np.abs(m), 2)
    labels, count = ndimage.label(smooth > 2)
    return smooth.std(), labels / 7, count


def scipy_calls_back(v):
    def misfit(guess):
        return np.sum((guess[0] - np.asarray(v)) ** 2)

    best = optimize.minimize(misfit, np.zeros(1))
    area, _ = integrate.quad(lambda t: np.exp(-t) * np.max(v), 0, 1)
    return np.round(best.x, 4), area


def _decay(t, y, rate):
    return -rate * y.copy()


def scipy_calls_a_private_function(w):
    path = integrate.solve_ivp(_decay, (0, 1), w, args=(np.mean(w),))
    return path.y[:, -1].std()


def _timed(function):
    @functools.wraps(function)
    def wrapper(*args, **kwargs):
        return function(*args, **kwargs)

    return wrapper


@_timed
def decorated(ints):
    return np.abs(ints) / 7


def names_of_helpers_and_torch(ints):
    torch, as_tensor, divide, floating = 1, 2, 3, 4
    return np.sqrt(np.abs(ints)) * torch / as_tensor, np.arange(3) / np.arange(divide, floating)
