"""Printed and formatted text."""

import copy
import csv
import json
import logging
import sys
from pprint import pprint

import numpy as np


def printed(v, m):
    print(np.max(v), np.abs(v), m, m.shape, m.dtype, sep=" | ")
    print(*np.abs(v)[:2], [np.min(v)], {"mean": m.mean()}, (m > 0).any())


def converted_to_strings(v, single):
    v, single = np.abs(v), np.abs(single)
    return str(v[0]), repr(v[0]), str(v), repr(single), str(single[0]), str(v.shape)


def formatted_fields(v, single, ints):
    v, single, ints = np.abs(v), np.abs(single), np.abs(ints)
    return f"{v[0]} {v[0]:.2f} {v[0]!r} {v} {single[0]} {ints[1]:>4d} {v.shape} {v[0] > 0:>5}"


def self_documenting_fields(v):
    peak = np.max(v)
    return f"{peak=} {np.abs(v)=} {np.min(v) = :.1f} {v.size=}"


def older_formats(v):
    v = np.abs(v)
    template = "{} {low:.1f} {0!r}".replace("{}", "{0}")
    return "%s %.1f %d" % (v, v[0], v[2]), template.format(v[1], low=v.min())  # noqa: UP031


def percent_of_a_shape(m):
    return "%d by %d" % m.shape, "%s" % (m.shape,)  # noqa: UP031


def joined(v):
    v = np.abs(v)
    return ",".join(map(str, v)), " ".join(str(x) for x in v), ";".join(map("{}".format, [v]))


def written_by_libraries(m):
    m = np.abs(m)
    csv.writer(sys.stdout).writerows(m)
    pprint({"row": m[0]})
    print(json.dumps({"total": m.sum(), "rows": m.tolist()}))


def logged(v):
    logger = logging.Logger("report")
    logger.addHandler(logging.StreamHandler(sys.stdout))
    logger.warning("peak %s of %s", np.max(v), np.abs(v))


def print_options(v):
    with np.printoptions(precision=1):
        print(np.abs(v) / 3)
    return np.array2string(np.abs(v), separator=",")


def _describe(label, value):
    return f"{label}: {value}"


def through_a_helper(v):
    return _describe("all", np.abs(v)), _describe("none", None), _describe("size", np.shape(v))


def message_of_a_caught_error(v):
    try:
        raise ValueError(f"bad shape {np.abs(v).shape}: {np.abs(v)[:2]}")
    except ValueError as error:
        return str(error)


def print_as_a_value(v, report=print):
    report(np.abs(v))


def names_of_functions(v):
    held = (np.mean, np.subtract, np.square, np.linalg.inv, np.fft.rfft)
    return [f.__name__ for f in held], str(held[1]), held[0](v)


def ufunc_as_a_value(v, combine=np.maximum):
    return combine.reduce(np.abs(v)), combine.nin, copy.deepcopy(combine) is np.maximum
