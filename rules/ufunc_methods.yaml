# `reduce`, `accumulate`, `reduceat` and `at`. Each use is reported; one without an entry stays on NumPy.

numpy.add.reduce: &total
  signature: "(array: array, axis: axis = 0, dtype: dtype = None, out: out = None, keepdims=False, initial=None)"
  torch:
    - when: &one_axis is_int(axis) and not given(dtype) and usually(signed(array))
      use: torch.sum(array, dim=axis, keepdim=keepdims)
    - use: array_sum(array, axis, dtype=dtype, keepdims=keepdims, initial=initial)
  returns: {dtype: dtype or summed(array)}
  finding: &method {code: ufunc-method}
  fuses: true
  examples: ["np.add.reduce(x)", "np.add.reduce(t, (0, 2), keepdims=True)", "np.add.reduce([x, y])"]

numpy.multiply.reduce:
  <<: *total
  torch:
    - {when: *one_axis, use: "torch.prod(array, dim=axis, keepdim=keepdims)"}
    - use: array_prod(array, axis, dtype=dtype, keepdims=keepdims, initial=initial)
  examples: ["np.multiply.reduce(x)", "np.multiply.reduce(m, axis=None, initial=2)"]

numpy.maximum.reduce: &extreme
  signature: "(array: array, axis: axis = 0, *, out: out = None, keepdims=False, initial=None)"
  torch:
    - {when: is_int(axis), use: "torch.amax(array, dim=axis, keepdim=keepdims)"}
    - use: array_max(array, axis, keepdims=keepdims, initial=initial)
  returns: {dtype: array}
  finding: *method
  ordering: array
  examples: ["np.maximum.reduce(x)", "np.maximum.reduce([x, y], initial=1)"]

numpy.minimum.reduce:
  <<: *extreme
  torch:
    - {when: is_int(axis), use: "torch.amin(array, dim=axis, keepdim=keepdims)"}
    - use: array_min(array, axis, keepdims=keepdims, initial=initial)
  examples: ["np.minimum.reduce(x)", "np.minimum.reduce(m, axis=None)"]

numpy.logical_and.reduce: &reduce
  signature: "(array: array, axis: axis = 0, *, out: out = None, keepdims=False)"
  torch: array_all(array, axis, keepdims=keepdims)
  returns: {dtype: bool}
  finding: *method
  examples: ["np.logical_and.reduce(x)", "np.logical_and.reduce([v > 0, w > 0, v < 2])"]

numpy.logical_or.reduce:
  <<: *reduce
  torch: array_any(array, axis, keepdims=keepdims)
  examples: ["np.logical_or.reduce(m, axis=1)"]

numpy.logical_xor.reduce:
  <<: *reduce
  torch: reduce_pairwise(logical_xor, array, axis, keepdims=keepdims, identity=False)
  examples: ["np.logical_xor.reduce(v)", "np.logical_xor.reduce(t, axis=1)"]

numpy.bitwise_and.reduce:
  <<: *reduce
  torch: reduce_pairwise(bitwise_and, array, axis, keepdims=keepdims, identity=-1)
  returns: {dtype: array}
  examples: ["np.bitwise_and.reduce(v)", "np.bitwise_and.reduce(t, axis=1)"]

numpy.bitwise_or.reduce:
  <<: *reduce
  torch: reduce_pairwise(bitwise_or, array, axis, keepdims=keepdims, identity=0)
  returns: {dtype: array}
  examples: ["np.bitwise_or.reduce(v)", "np.bitwise_or.reduce(t, axis=1)"]

numpy.bitwise_xor.reduce:
  <<: *reduce
  torch: reduce_pairwise(bitwise_xor, array, axis, keepdims=keepdims, identity=0)
  returns: {dtype: array}
  examples: ["np.bitwise_xor.reduce(v)", "np.bitwise_xor.reduce(t, axis=1)"]

numpy.gcd.reduce:
  <<: *reduce
  torch: reduce_pairwise(gcd, array, axis, keepdims=keepdims, identity=0)
  returns: {dtype: array}
  examples: ["np.gcd.reduce(v)", "np.gcd.reduce(t, axis=1)"]

numpy.lcm.reduce:
  <<: *reduce
  torch: reduce_pairwise(lcm, array, axis, keepdims=keepdims)
  returns: {dtype: array}
  examples: ["np.lcm.reduce(v)", "np.lcm.reduce(t, axis=1)"]

numpy.fmax.reduce:
  <<: *reduce
  torch: reduce_pairwise(fmax, array, axis, keepdims=keepdims)
  returns: {dtype: array}
  ordering: array
  examples: ["np.fmax.reduce(v)", "np.fmax.reduce(t, axis=1)"]

numpy.fmin.reduce:
  <<: *reduce
  torch: reduce_pairwise(fmin, array, axis, keepdims=keepdims)
  returns: {dtype: array}
  ordering: array
  examples: ["np.fmin.reduce(v)", "np.fmin.reduce(t, axis=1)"]

numpy.hypot.reduce:
  <<: *reduce
  torch: reduce_pairwise(hypot, array, axis, keepdims=keepdims, identity=0)
  returns: {dtype: floating(array)}
  examples: ["np.hypot.reduce(v)", "np.hypot.reduce(t, axis=1)"]

numpy.logaddexp.reduce:
  <<: *reduce
  torch: reduce_pairwise(logaddexp, array, axis, keepdims=keepdims, identity=-math.inf)
  returns: {dtype: floating(array)}
  examples: ["np.logaddexp.reduce(v)", "np.logaddexp.reduce(t, axis=1)"]

numpy.subtract.reduce:
  <<: *reduce
  torch: reduce_in_order(subtract, array, axis, keepdims=keepdims)
  returns: {dtype: array}
  examples: ["np.subtract.reduce(x)", "np.subtract.reduce(m, axis=1)"]

numpy.divide.reduce:
  <<: *reduce
  torch: reduce_in_order(divide, array, axis, keepdims=keepdims)
  returns: {dtype: inexact(array)}
  examples: ["np.divide.reduce(x)", "np.divide.reduce(m, axis=1)"]

numpy.add.accumulate: &running_total
  signature: "(array: array, axis: int = 0, dtype: dtype = None, out: out = None)"
  torch:
    - when: &own_dtype not given(dtype) and usually(signed(array))
      use: torch.cumsum(array, dim=axis)
    - use: cumsum(array, axis, dtype=dtype)
  returns: {dtype: dtype or summed(array), rank: array}
  finding: *method
  examples: ["np.add.accumulate(x)", "np.add.accumulate(m, 1, dtype=complex)"]

numpy.multiply.accumulate:
  <<: *running_total
  torch:
    - {when: *own_dtype, use: "torch.cumprod(array, dim=axis)"}
    - use: cumprod(array, axis, dtype=dtype)
  examples: ["np.multiply.accumulate(x)"]

numpy.subtract.accumulate: &accumulate
  signature: "(array: array, axis: int = 0, *, out: out = None)"
  torch: accumulate_in_order(subtract, array, axis)
  returns: {dtype: array, rank: array}
  finding: *method
  examples: ["np.subtract.accumulate(x)", "np.subtract.accumulate(m, axis=1)"]

numpy.maximum.accumulate:
  <<: *accumulate
  torch: torch.cummax(array, dim=axis).values
  ordering: array
  examples: ["np.maximum.accumulate(x)", "np.maximum.accumulate([1, np.nan, 2, 0])"]

numpy.minimum.accumulate:
  <<: *accumulate
  torch: torch.cummin(array, dim=axis).values
  ordering: array
  examples: ["np.minimum.accumulate(x)", "np.minimum.accumulate([1, np.nan, 2, 0])"]

numpy.fmax.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(fmax, array, axis)
  ordering: array
  examples: ["np.fmax.accumulate(v)", "np.fmax.accumulate(t, axis=1)"]

numpy.fmin.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(fmin, array, axis)
  ordering: array
  examples: ["np.fmin.accumulate(v)", "np.fmin.accumulate(t, axis=1)"]

numpy.logical_and.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(logical_and, array, axis)
  returns: {dtype: bool, rank: array}
  examples: ["np.logical_and.accumulate(v)", "np.logical_and.accumulate(t, axis=1)"]

numpy.logical_or.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(logical_or, array, axis)
  returns: {dtype: bool, rank: array}
  examples: ["np.logical_or.accumulate(v)", "np.logical_or.accumulate(t, axis=1)"]

numpy.logical_xor.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(logical_xor, array, axis)
  returns: {dtype: bool, rank: array}
  examples: ["np.logical_xor.accumulate(v)", "np.logical_xor.accumulate(t, axis=1)"]

numpy.bitwise_or.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(bitwise_or, array, axis)
  examples: ["np.bitwise_or.accumulate(v)", "np.bitwise_or.accumulate(t, axis=1)"]

numpy.bitwise_xor.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(bitwise_xor, array, axis)
  examples: ["np.bitwise_xor.accumulate(v)", "np.bitwise_xor.accumulate(t, axis=1)"]

numpy.logaddexp.accumulate:
  <<: *accumulate
  torch: accumulate_doubling(logaddexp, array, axis)
  returns: {dtype: floating(array), rank: array}
  examples: ["np.logaddexp.accumulate(v)", "np.logaddexp.accumulate(t, axis=1)"]

numpy.add.reduceat: &reduceat
  signature: "(array: array, indices: array, axis: int = 0, dtype: dtype = None, out: out = None)"
  torch: reduce_segments("sum", array, indices, axis, dtype=dtype)
  returns: {dtype: dtype or summed(array), rank: array}
  finding: *method
  host: true
  examples: ["np.add.reduceat(v, [0, 2, 2, 4, 1])", "np.add.reduceat(t, [0, 3], axis=2, dtype=complex)"]

numpy.maximum.reduceat:
  <<: *reduceat
  torch: reduce_segments("amax", array, indices, axis, dtype=dtype)
  returns: {dtype: dtype or array, rank: array}
  ordering: array
  examples: ["np.maximum.reduceat(m, [0, 3, 1], axis=1)"]

numpy.minimum.reduceat:
  <<: *reduceat
  torch: reduce_segments("amin", array, indices, axis, dtype=dtype)
  returns: {dtype: dtype or array, rank: array}
  ordering: array
  examples: ["np.minimum.reduceat(m, [0, 3, 1], axis=1)"]

numpy.add.at: &at
  signature: "(a: array, indices, b, /)"
  torch: update_at(add, a, indices, b, "sum")
  returns: {kind: none}
  writes: a
  finding: *method
  examples:
    - "np.add.at(v, [0, 2, 0, -1, 0], w); v"
    - "np.add.at(m, ([0, 0, 1], [1, 1, 2]), 1); m"
    - "np.add.at(m, [1, 1], m[0].copy()); m"

numpy.subtract.at:
  <<: *at
  torch: update_at(subtract, a, indices, b)
  host: true
  examples: ["np.subtract.at(v, [0, 2, 0, -1, 0], w); v"]

numpy.multiply.at:
  <<: *at
  torch: update_at(multiply, a, indices, b)
  host: true
  examples: ["np.multiply.at(v, [0, 2, 0, -1, 0], w); v"]

numpy.maximum.at:
  <<: *at
  torch: update_at(maximum, a, indices, b, "amax")
  ordering: a
  examples: ["np.maximum.at(v, [0, 2, 0, -1, 0], w); v"]

numpy.minimum.at:
  <<: *at
  torch: update_at(minimum, a, indices, b, "amin")
  ordering: a
  examples: ["np.minimum.at(v, [0, 2, 0, -1, 0], w); v"]

numpy.logical_or.at:
  <<: *at
  torch: update_at(logical_or, a, indices, b)
  host: true
  examples: ["np.logical_or.at(v, [0, 2, 0, -1, 0], w); v"]

numpy.bitwise_or.at:
  <<: *at
  torch: update_at(bitwise_or, a, indices, b)
  host: true
  examples: ["np.bitwise_or.at(v, [0, 2, 0, -1, 0], w); v"]
