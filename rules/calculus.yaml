# Differences, integrals, interpolation and convolution of sampled functions.

numpy.diff:
  signature: "(a: array, n: int = 1, axis: int = -1, prepend=None, append=None)"
  torch:
    - when: not given(n) and not given(axis)
      use: torch.diff(a)
    - when: not given(n)
      use: torch.diff(a, dim=axis)
    - when: positive(n)
      use: torch.diff(a, n=n, dim=axis)
  helper: diff
  returns:
    - {when: given(prepend) or given(append), rank: a, memory: a}
    - {when: positive(n), dtype: a, rank: a}
    - {when: is_tensor(a), dtype: a, rank: a, memory: a}
    - {kind: "either(tensor, a)", dtype: a, rank: a, memory: a}
  fuses: true
  examples:
    - np.diff(x)
    - np.diff(t, axis=1)
    - np.diff(v, n=2)
    - np.diff(m, prepend=0, append=n)
    - np.diff(x, 0)

numpy.ediff1d:
  signature: "(ary: array, to_end=None, to_begin=None)"
  helper: ediff1d
  returns: {dtype: ary, rank: 1}
  fuses: true
  examples: ["np.ediff1d(x)", "np.ediff1d(v, to_begin=w[0], to_end=w)"]

numpy.gradient:
  signature: "(f: inexact, *varargs, axis: axis = None, edge_order: int = 1)"
  helper: gradient
  returns:
    - {when: rank(f) == 1 or is_int(axis), dtype: inexact(f), rank: f}
    - when: rank(f) >= 2 and is_none(axis)
      kind: tuple
      item: &slopes {dtype: inexact(f), rank: f}
    - {kind: "either(tensor, tuple)", dtype: inexact(f), rank: f, item: *slopes}
  fuses: true
  examples:
    - np.gradient(v)
    - np.gradient(m, 0.5, 2)
    - np.gradient(t, 0.1, axis=1, edge_order=2)
    - np.gradient(v, [0, 1, 3, 4, 8], edge_order=2)

numpy.trapezoid:
  also: [numpy.trapz, scipy.integrate.trapezoid]
  signature: "(y: array, x=None, dx=1.0, axis: int = -1)"
  torch:
    - when: is_inexact(y) and not given(x) and is_number(dx)
      use: torch.trapezoid(y, dx=dx, dim=axis)
    - when: is_inexact(y) and is_tensor(x) and always_same_dtype(y, x) and rank(x) == 1
      use: torch.trapezoid(y, x, dim=axis)
  helper: trapezoid
  returns:
    - {when: is_none(x), dtype: "inexact(promote(y, dx))", rank: "broadcast(y, dx) - 1"}
    - {dtype: "inexact(either(promote(y, x), promote(y, dx)))", rank: "broadcast(y, x, dx) - 1"}
  fuses: true
  examples:
    - np.trapezoid(x)
    - np.trapezoid(v, w)
    - np.trapezoid(t, dx=0.1, axis=1)
    - np.trapezoid(m, [0, 1, 3, 7], axis=0)

numpy.interp:
  signature: "(x: array, xp: array, fp: array, left=None, right=None, period=None)"
  helper: interp
  returns: {dtype: "promote(float64, fp)", rank: x}
  examples:
    - np.interp(x, [-1, 0, 1, 2.5, 4], v)
    - np.interp(s, [0, 10], [1, 3])
    - np.interp([-1, 0.5, 4, 9], np.arange(5), v, left=0, right=np.nan)
    - np.interp([-7.5, 0.25, 11], [4, 0, 1, 8, 3], v, period=6)

numpy.unwrap:
  signature: "(p: array, discont=None, axis: int = -1, *, period=6.283185307179586)"
  helper: unwrap
  returns:
    - {when: not given(period), dtype: inexact(p), rank: p}
    - {rank: p}
  examples:
    - {code: "np.unwrap(3 * x)", dtypes: [int64, float32, float64]}
    - {code: "np.unwrap(5 * m, axis=0, period=4)", dtypes: [int64, float64]}

numpy.convolve:
  signature: "(a: array, v: array, mode='full')"
  helper: convolve
  returns: &sums {dtype: "promote(a, v)", rank: 1}
  examples:
    - np.convolve(v, w)
    - np.convolve(v, w[:2], 'same')
    - np.convolve([1, 0, -2], v, mode='valid')

numpy.correlate:
  signature: "(a: array, v: array, mode='valid')"
  helper: correlate
  returns: *sums
  examples:
    - np.correlate(v, w[:3])
    - np.correlate(v[:2], w, 'same')
    - np.correlate(v, w, mode='full')
