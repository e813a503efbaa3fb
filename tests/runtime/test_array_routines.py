"""The array routines at their edges: each call gives what NumPy gives, or both refuse it."""

import importlib
import warnings

import numpy as np
import pytest
import torch

from np2torch.runtime.ufuncs import cbrt

TOPICS = (
    *("bit_packing", "calculus", "concatenators", "convolution", "diagonals", "fourier"),
    *("joining", "linalg", "padding", "polynomials", "positions", "products"),
    *("rearranging", "selecting", "sets", "shapes", "sorting"),
)
HELPERS = {
    name: value
    for topic in TOPICS
    for name, value in vars(importlib.import_module(f"np2torch.runtime.{topic}")).items()
}
ORIGINALS = {
    **{name: getattr(np.linalg, name) for name in np.linalg.__all__},
    **{name: getattr(np, name) for name in np.__all__},
    **{name: getattr(np.fft, name) for name in np.fft.__all__},
    "sliding_window_view": np.lib.stride_tricks.sliding_window_view,
    "condition_number": np.linalg.cond,
    "matrix_product": np.matmul,
    "shape_of": np.shape,
    "size_of": np.size,
}
ALL = ("bool", "uint8", "int16", "int64", "float32", "float64", "complex128")
NUMBERS, REAL, WIDE = ALL[1:], ALL[:-1], ("int64", "float64")

# z is 0-d and e is empty; g has gaps (NaNs) where its dtype allows.
CALLS = {
    ALL: """
        shape_of([v, w]); shape_of([v, m]); size_of(t, (0, 2)); size_of(t, 3)
        reshape(t, (4, 6), 'F'); reshape(transpose(t), -1, 'A'); reshape(t, 5); reshape(z, ())
        reshape(transpose(t), -1, copy=False); ravel(transpose(t, (1, 2, 0)), 'K'); ravel(m, 'X')
        squeeze(m, 0); squeeze(z, 0); squeeze(m[:1], ()); expand_dims(v, (0, 0)); transpose(z)
        rollaxis(t, 1, 4); rollaxis(t, -1, -3); broadcast_to(v, (2, 4)); sliding_window_view(m, 2)
        sliding_window_view(v, (2, 2), (0, 0)); sliding_window_view(v, 6); concatenate([])
        concatenate([e, m]); concatenate([z, z]); concatenate((v, 1.5), None)
        concatenate([v, w], dtype='int64'); stack([v, e]); hstack([v, 1.5]); vstack([e, e])
        block([[m, m[:, :1]], [v]]); block([[z], [z]]); block([v, [v]]); block([t, t]); block([])
        r_[v, 1]; r_[v, 0.5]; r_[z, 0:3]; r_['-1', m, m]; r_['0,3,1', v, w]; r_['0,3,-2', v]; c_[z]
        append(e, z); append(m, v, 0); insert(v, 6, 1); insert(v, [], []); insert(e, 0, v)
        insert(m, 4, m[:2], 1); insert(m, [0, 4], 1, 0); insert(v, [0, 6], 1); insert(v, 1, [])
        insert(t, 1, m[0, :2], 2); insert(v, v == w, 0); delete(v, 5); delete(v, [5])
        delete(v, [True]); delete(m, [[0], [-1]], 1); delete(e, []); split(v, 2)
        split(v, [4, 1, 9]); array_split(v, 7); array_split(v, 0); vsplit(v, 1); tile(z, ())
        tile(v, 0); tile(e, (2, 2)); repeat(z, 2, 0); repeat(v, [2]); repeat(v, -1); repeat(e, 2)
        repeat(v, [1, 2]); roll(e, 1); roll(z, 1); roll(m, (1, 2)); roll(m, 1.9, 0)
        roll(m, (1, 2), 0); roll(m, 1, 2); resize(v, 0); resize(v, ()); flip(z); flip(m, ())
        trim_zeros(v * 0); trim_zeros(v * 0, 'b'); trim_zeros(pad(m, 1), axis=1); trim_zeros(e)
        pad(z, 1); pad(e, 2); pad(e, 1, 'edge'); pad(v, -1); pad(m, [[1], [2]]); pad(m, [1])
        pad(m, {-1: (1, 2)}); pad(m, 1, constant_values=((0, 1), (1, 0))); pad(v[:1], 3, 'reflect')
        pad(v, 1, 'edge', constant_values=1); pad(t, (13, 9), 'symmetric'); pad(v, 0, 'wrap')
        take(v, 5); take(e, []); take(v, []); take(z, 0); take(m, [[-4]], 1); take(v, [True])
        take_along_axis(v, argsort(v) + 1, 0); choose([2], [v, w])
        choose([-1], [v, w], mode='wrap'); compress([0] * 5 + [1], v); compress([1] + [0] * 7, v)
        nonzero(z); nonzero(e); ix_(m); diag(z); diag(t); diag(e); diag(m, 7); diag(m[:2], -1)
        triu(v, 1); tril(v); triu(z); put(v, [], []), v; put(v, [1], []), v; put(v, 5, 1), v
        put(v, [[0, 1]], w), v; place(v, [1, 0, 1, 1, 0], w[:2]), v
        putmask(v, [1, 0, 1, 1, 0], w[:2]), v; put(z, 0, 1), z; copyto(v, m), v; copyto(v, 1.5), v
        copyto(v, w[None]), v; copyto(v, w, where=v == w), v; fill_diagonal(t, 1), t
        fill_diagonal(t[:, :2, :2], w), t; fill_diagonal(m[:2], w), m
        fill_diagonal(m[:, :1], w, True), m; packbits(e); packbits(z); unpackbits(z); unpackbits(e)
        sort(z); sort(e); sort(g); argsort(z); argsort(g, kind='stable'); lexsort((g, g))
        sort(m, 2); partition(v, 5); searchsorted(sort(g), g); searchsorted(sort(g), g, 'right')
        searchsorted(e, v); searchsorted(sort(v), e); searchsorted(sort(v), 2.5); searchsorted(m, 1)
        searchsorted(sort(tile(g, 900)), g); searchsorted(sort(tile(v, 900)), g, 'right')
        unique(e, True, True, True); unique(z, True, True, True); unique(g, True, True, True)
        unique(g, equal_nan=False); unique(t, True, True, True, 2); unique(m[:0], axis=0)
        unique(g, axis=0); unique(m[:, :0], return_counts=True, axis=0); unique_all(g); isin(g, g)
        isin(e, v); isin(m, []); isin(z, z); union1d(g, e); intersect1d(g, g); setdiff1d(g, v)
        setxor1d(v, e); intersect1d(m, v, return_indices=True); dot(v, m); dot(e, e); dot(z, 2)
        dot(t, t); dot(m[0], transpose(t, (0, 2, 1))); inner(v, m); dot(t[:, :, :1], t)
        matrix_product(z, v); outer(z, e); vdot(m, m); vdot(v, m); vecdot(t, m[0])
        tensordot(v, v[:1], 1); tensordot(z, z, 0); einsum('ij->', m); einsum('i,i', v, w)
        einsum(t, [..., 0], m, [0, 1]); einsum(m, [0, 0], [0]); kron(z, m); kron(t, v); kron(e, m)
        trace(v); trace(t, -1, 2, 0); trace(m[:0]); multi_dot([m, m, m[0]]); matrix_power(m, 2)
        norm(e); norm(e, inf); norm(z); norm(z, 1); norm(t, 2); norm(v, 0); norm(v, 'fro'); norm(g)
        norm(m, -inf); norm(t, 'nuc', (2, 0), True); norm(m, keepdims=True); vector_norm(m, axis=())
        solve(m, v); solve(m * 0, m); solve(stack([m, m]), m[0]); matrix_rank(m * 0)
        lstsq(m[:, :2], m); lstsq(m * 0, m[0]); lstsq(m[:0], e); lstsq(m, v); eigvals(m * nan)
        qr(m[:, :2], 'r'); condition_number(m * 0, 1); condition_number(m, 'fro'); diff(z); diff(e)
        diff(v, 9); diff(v, -1); diff(v, 2, append=0.5); ediff1d(e, v); trapezoid(e)
        trapezoid(v[:1]); trapezoid(t, m[0]); trapezoid(m, dx=2, axis=0); convolve(e, v)
        convolve(z, v); convolve(v, g); convolve(g, g, 'same'); convolve(m, v)
        correlate(v[:4], w, 'same'); correlate(v[:3], w, 'full'); correlate(w, v[:4], 'same')
        convolve(tile(v, 300), tile(w, 60), 'same'); correlate(v, w, 2); convolve(v, w, 'other')
        polyval(e, v); polyval(v, 2); polyval(m, m[0]); polyadd(z, v); polymul(v * 0, w); polyder(e)
        polyder(v, 7); polyint(v, 0); polyint(v, 3, [1, 2]); roots(v * 0); roots(m); poly(e); fft(e)
        fft(v, 3); fft(z); ifft(v); irfft(v, 7); hfft(v); fft2(t, axes=None)
        fftn(t, (2, -1), (0, 2))
    """,
    NUMBERS: """
        cross(v[:2], w[:2]); cross(v[:2], m[:, :3]); cross(v, w); cross(m[:3], m[:, :3], 0, 1, 0)
        gradient(v[:1]); gradient(v[:2]); gradient(v[:2], edge_order=2); gradient(m, 1, 2, 3)
        gradient(v, [0, 1]); gradient(m, 2, [0, 1, 3, 7], edge_order=2); gradient(t, axis=(0, 2))
        gradient(g); polydiv(v, [3]); polydiv(z, [1, 2]); polysub(v, z); polyfit(v, w, -1)
    """,
    REAL: """
        interp(g, [0, 2, 5], [1, 3, 2]); interp(v, [2], [7], left=1); interp(v, [], [])
        interp(e, v, w); interp(v, [0, 2, 2, 5], [0, 1, 4, 2]); interp(v, [0, 2, 5], [inf, inf, 1j])
        interp(v, [0, 2, 5], [1, nan, 2]); interp(v, [0, 2, 5], [-inf, 1, inf]); interp(g, [2], [7])
    """,
    WIDE: """
        matrix_rank(diag([1, 1e-20]), tol=0); eigvals(m); eigvals(m @ m - 3 * m)
        convolve(tile(v, 300), w[:4], 'same'); correlate(tile(g, 300), w); convolve(g, tile(v, 300))
        pad(m, (9, 11), 'reflect', reflect_type='odd')
        pad(v, (12, 17), 'symmetric', reflect_type='odd'); pad(m, (3, 0), 'linear_ramp')
        pad(m, 3, 'median', stat_length=(2, 3)); pad(m, 1, 'minimum'); unwrap(v * 2, period=4)
        unwrap(v * 3, period=5); unwrap(m * 2, 5.0, 0); unwrap(g * 2); unwrap(e)
        unravel_index(24, t.shape); unravel_index(-1, 3); unravel_index(0, ()); list(ndindex())
        ravel_multi_index(([3], [0]), (3, 4)); list(ndindex((2, 0)))
        polyfit([1, 2], v[:2], 1, cov=True); polyfit([0, 1, 2, 5, 6], v, 2, cov='unscaled')
        fftfreq(7, z); rfftfreq(8, 0.3); fftfreq(1)
    """,
}


def arrays(dtype):
    random = np.random.default_rng(7)

    def drawn(*shape):
        values = random.integers(0, 6, shape) + (dtype[0] in "fc") * random.integers(2) / 2
        turned = values + 1j * random.integers(-2, 3, shape) if dtype[0] == "c" else values
        return np.array(turned > 1 if dtype == "bool" else turned, dtype)

    named = {"v": drawn(5), "w": drawn(5), "m": drawn(4, 4), "t": drawn(2, 3, 4), "g": drawn(5)}
    named["m"] = np.triu(named["m"]) | np.eye(4, dtype=bool) if dtype == "bool" else named["m"]
    if dtype[0] in "fc":
        named["g"][[1, 3]] = np.nan
    return named | {"z": np.array(1, dtype), "e": drawn(0)}


def outcome(code, names):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return eval(code, names | {"inf": np.inf, "nan": np.nan})
        except (ArithmeticError, IndexError, RuntimeError, TypeError, ValueError) as error:
            return error


def assert_same(found, expected):
    if isinstance(expected, Exception) or isinstance(found, Exception):
        assert isinstance(found, Exception) and isinstance(expected, Exception), (found, expected)
    elif isinstance(expected, (tuple, list)):
        assert isinstance(found, list if isinstance(expected, list) else tuple)
        for pair in zip(found, expected, strict=True):
            assert_same(*pair)
    elif isinstance(expected, (np.ndarray, np.generic)):
        tolerance = 1e-4 if expected.dtype in (np.float32, np.complex64) else 1e-10
        np.testing.assert_allclose(found.numpy(), expected, tolerance, tolerance, strict=True)
    else:
        assert found == expected


def cases():
    for dtypes, lines in CALLS.items():
        for line in lines.strip().splitlines():
            yield from (pytest.param(code, dtypes, id=code) for code in line.strip().split("; "))


@pytest.mark.parametrize(("code", "dtypes"), list(cases()))
def test_agrees_with_numpy(code, dtypes):
    for dtype in dtypes:
        tensors = {name: torch.from_numpy(array) for name, array in arrays(dtype).items()}
        assert_same(outcome(code, HELPERS | tensors), outcome(code, ORIGINALS | arrays(dtype)))


def test_roots_of_perfect_cubes_are_exact():
    assert cbrt([-27, 0, 1000, np.inf]).tolist() == [-3, 0, 10, np.inf]
