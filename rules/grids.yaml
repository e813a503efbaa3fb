# Ranges, grids and windows. torch's linspace and float arange differ in the last digit, so they are not used.

numpy.arange:
  signature: "(start=0, stop=None, step=None, dtype: dtype = None)"
  torch:
    # torch raises where the stop is below the start.
    - when: not_negative(start) and given(start) and is_int(start) and (not given(dtype) or signed(dtype) and real(dtype))
      use: torch.arange(start, dtype=dtype)
    - when: given(start) and is_int(start) and (not given(dtype) or signed(dtype) and real(dtype))
      use: torch.arange(max(start, 0), dtype=dtype)
    - when: is_int(start) and (start == 0 or start == 1) and is_int(stop) and positive(stop)
      use: torch.arange(start, stop)
  helper: arange
  returns:
    - {when: not given(stop), dtype: "dtype or promote(start, int64)", rank: 1}
    - {when: not given(step), dtype: "dtype or promote(start, stop, int64)", rank: 1}
    - {dtype: "dtype or promote(start, stop, step, int64)", rank: 1}
  examples:
    - "np.arange(4), np.arange(len(v), dtype=float)"
    - "np.arange(5, 0), np.arange(-2), np.arange(len(v) - 7)"
    - "np.arange(5, -2, -2)"
    - "np.arange(1, 2, 0.01) * 2**53 % 8"
    - "np.arange(0.5, 5, 1.5, dtype=int)"
    - "np.arange(np.sum([1, 2]), 9)"

numpy.linspace:
  signature: "(start: operand, stop: operand, num=50, endpoint=True, retstep=False, dtype: dtype = None, axis=0)"
  helper: linspace
  returns:
    - {when: not given(retstep), dtype: &spaced "dtype or inexact(promote(start, stop))", rank: &one_more "broadcast(start, stop) + 1"}
    - {when: retstep == True, kind: tuple, items: [{dtype: *spaced, rank: *one_more}, {dtype: "inexact(promote(start, stop))"}]}
    - {kind: unknown}
  examples:
    - "np.linspace(-1, 1, 11) * 2**53 % 8"
    - "np.linspace(x, y, 3, axis=-1)"
    - "np.linspace(0, s, 4, endpoint=False, retstep=True)"
    - "np.linspace(-3, 3, 5, dtype=int)"
    - "np.linspace(2, 3, 1)"
    - "np.linspace(2, 3, 0)"

numpy.logspace:
  signature: "(start: operand, stop: operand, num=50, endpoint=True, base: operand = 10.0, dtype: dtype = None, axis=0)"
  helper: logspace
  returns:
    - {when: is_number(base), dtype: *spaced, rank: *one_more}
    - {dtype: any}
  examples: ["np.logspace(0, 15, 16, dtype=int)", "np.logspace(v, w, 3, base=2, axis=1)"]

numpy.geomspace:
  signature: "(start: operand, stop: operand, num=50, endpoint=True, dtype: dtype = None, axis=0)"
  helper: geomspace
  returns: {dtype: "dtype or promote(start, stop, float64)", rank: *one_more}
  host: true
  examples: ["np.geomspace(1, 1000, 4)", "np.geomspace(-8, [-1, -2], 3, endpoint=False)", "np.geomspace(1j, 8j, 4)"]

numpy.meshgrid:
  signature: "(x: array, y: array = None, z: array = None, /, *more: array, copy=True, sparse=False, indexing='xy')"
  helper: meshgrid
  returns:
    - {when: not given(y), kind: tuple, items: [{dtype: x, rank: 1}]}
    - {when: not given(z), kind: tuple, items: [{dtype: x, rank: 2}, {dtype: y, rank: 2}]}
    - {when: not given(more), kind: tuple, items: [{dtype: x, rank: 3}, {dtype: y, rank: 3}, {dtype: z, rank: 3}]}
    - {kind: tuple, item: {dtype: any}}
  examples: ["np.meshgrid(v, idx[:2])", "np.meshgrid(v, w, [1, 2], indexing='ij', sparse=True)", "np.meshgrid(v)"]

numpy.mgrid:
  indexable: true
  helper: mgrid
  returns: {dtype: "either(int64, float64)"}
  examples: ["np.mgrid[:2, 1:4]", "np.mgrid[-1:1:5j]", "np.mgrid[0:1:0.3, 0:2:3j]", "np.mgrid[0:1:0.1]"]

numpy.ogrid:
  indexable: true
  helper: ogrid
  returns: {kind: "either(tensor, tuple)", dtype: &points "either(int64, float64)", rank: 1, item: {dtype: *points}}
  examples: ["np.ogrid[:2, -1:2]", "np.ogrid[1:4]", "np.ogrid[0:1:3j]", "np.ogrid[0:2, 0:1:3j]"]

numpy.indices:
  signature: "(dimensions: shape, dtype: dtype = int, sparse=False)"
  helper: grid_indices
  returns:
    - {when: not given(sparse), dtype: dtype or float64, rank: length(dimensions) + 1}
    - {when: sparse == True, kind: tuple, item: {dtype: dtype or float64, rank: length(dimensions)}}
    - {kind: unknown}
  examples: ["np.indices(x.shape), np.indices((2, 3), dtype=float, sparse=True)"]

numpy.fromfunction:
  signature: "(function: callable, shape: shape, *, dtype: dtype = None, **kwargs)"
  helper: fromfunction
  returns: {dtype: any}
  examples: ["np.fromfunction(lambda i, j: i * j / 3, (2, 3))", "np.fromfunction(lambda i: i % 2, (4,), dtype=int)"]

numpy.hanning: &window
  signature: "(M)"
  helper: hanning
  returns: {dtype: float64, rank: 1}
  examples: ["np.hanning(6)", "np.hanning(1)", "np.hanning(0)"]

numpy.hamming: {<<: *window, helper: hamming, examples: ["np.hamming(5)"]}
numpy.blackman: {<<: *window, helper: blackman, examples: ["np.blackman(6)"]}
numpy.bartlett: {<<: *window, helper: bartlett, examples: ["np.bartlett(5)"]}
numpy.kaiser: {<<: *window, signature: "(M, beta)", helper: kaiser, examples: ["np.kaiser(6, 8.5)"]}
