"""What NumPy refuses, and handlers that must still catch it."""

import contextlib

import numpy as np


def refuses_a_number_out_of_range(octets):
    return np.asarray(octets, dtype=np.uint8) + 300


def refuses_to_store_a_negative_octet():
    levels = np.zeros(2, np.uint8)
    levels[0] = -1


def refuses_a_negative_integer_power(ints):
    return np.asarray(ints) ** -1


def refuses_to_squeeze_a_long_axis(m):
    return m.squeeze(0)


def refuses_an_uneven_split(v):
    return np.split(v, 4)


def refuses_to_write_to_a_broadcast_on_numpy(v):
    np.broadcast_to(v, (2, 6))[0, 0] = 1


def refuses_a_fraction_in_integers(ints):
    ints = np.asarray(ints)
    ints *= 0.1


def refuses_the_truth_of_many(v):
    return bool(np.abs(v))


def refuses_a_float_index(v):
    return v[np.mean(v)]


def raising_error_state_on_numpy(v):
    try:
        with np.errstate(all="raise"):
            return np.log(np.abs(v) * 0)
    except FloatingPointError:
        return "caught"


def ignoring_error_state(v):
    with np.errstate(divide="ignore", invalid="ignore"):
        return np.log(v) / 0


def bad_broadcast(v, m):
    try:
        return np.abs(v) + m
    except ValueError:
        return "caught"


def bad_reshape(v):
    try:
        return np.reshape(v, (4, 4))
    except (KeyError, ValueError):
        return "caught"


def empty_maximum(v):
    with contextlib.suppress(ValueError):
        return np.max(v[:0])
    return "caught"


def bad_cast(ints):
    ints = np.array(ints)
    try:
        ints *= 0.1
    except TypeError:
        return "caught"


def singular_matrix(m):
    try:
        return np.linalg.inv(np.zeros_like(m))
    except np.linalg.LinAlgError:
        return "caught"


def first_matching_handler(v, m):
    try:
        return np.abs(v) @ m
    except RuntimeError:
        return "runtime"
    except TypeError:
        return "type"
    except ValueError:
        return "value"


def _fail(values):
    raise RuntimeError("ours")


def refuses_with_its_own_runtime_error(v):
    try:
        return _fail(np.abs(v))
    except ValueError:
        return "caught"


def raises_numpys_own_class(m):
    try:
        if np.trace(m) > 0:
            raise np.linalg.LinAlgError("not stable")
    except np.linalg.LinAlgError:
        return "caught"


def index_out_of_range(v):
    try:
        return np.abs(v)[np.array([9])]
    except IndexError:
        return "caught"


def length_of_an_element(v):
    try:
        return len(np.max(v))
    except TypeError:
        return "caught"


EXPECTED = (ValueError, KeyError)


def classes_in_a_constant(v):
    try:
        return np.reshape(v, (4, 4))
    except EXPECTED:
        return "caught"


def builtin_maximum_of_nothing(v):
    try:
        return int(np.log(-np.abs(v))[0])
    except ValueError:
        return "caught"
