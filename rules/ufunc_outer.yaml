# `ufunc.outer`. Each use is reported; a ufunc without an entry here stays on NumPy.

numpy.add.outer: &outer
  signature: "(A: array, B: array, /)"
  torch:
    - when: &vectors rank(A) == 1 and rank(B) == 1 and promotes(A, B) and usually(signed(A, B))
      use: A[:, None] + B
    - use: ufunc_outer(add, A, B)
  returns: {dtype: "promote(A, B)"}
  finding: &method {code: ufunc-method}
  fuses: true
  examples: ["np.add.outer(x, y)", "np.add.outer(v, w)", "np.add.outer([1, 2], s)"]

numpy.subtract.outer:
  <<: *outer
  torch:
    - {when: *vectors, use: "A[:, None] - B"}
    - use: ufunc_outer(subtract, A, B)
  examples: ["np.subtract.outer(v, w)"]

numpy.multiply.outer:
  <<: *outer
  torch:
    - {when: *vectors, use: "A[:, None] * B"}
    - use: ufunc_outer(multiply, A, B)
  examples: ["np.multiply.outer(v, w)"]

numpy.divide.outer:
  <<: *outer
  torch: ufunc_outer(divide, A, B)
  returns: {dtype: "inexact(promote(A, B))"}
  examples: ["np.divide.outer(v, w)"]

numpy.power.outer:
  <<: *outer
  torch: ufunc_outer(array_power, A, B)
  returns: {dtype: any}
  examples: ["np.power.outer(v, w)"]

numpy.remainder.outer:
  <<: *outer
  also: [numpy.mod.outer]
  torch: ufunc_outer(remainder, A, B)
  returns: {dtype: any}
  examples: ["np.remainder.outer(v, w)"]

numpy.floor_divide.outer:
  <<: *outer
  torch: ufunc_outer(floor_divide, A, B)
  differentiable: false
  returns: {dtype: any}
  examples: ["np.floor_divide.outer(v, w)"]

numpy.maximum.outer:
  <<: *outer
  torch: ufunc_outer(maximum, A, B)
  ordering: A
  examples: ["np.maximum.outer(v, w)"]

numpy.minimum.outer:
  <<: *outer
  torch: ufunc_outer(minimum, A, B)
  ordering: A
  examples: ["np.minimum.outer(v, w)"]

numpy.hypot.outer:
  <<: *outer
  torch: ufunc_outer(hypot, A, B)
  returns: {dtype: any}
  examples: ["np.hypot.outer(v, w)"]

numpy.arctan2.outer:
  <<: *outer
  torch: ufunc_outer(arctan2, A, B)
  returns: {dtype: any}
  examples: ["np.arctan2.outer(v, w)"]

numpy.gcd.outer:
  <<: *outer
  torch: ufunc_outer(gcd, A, B)
  examples: ["np.gcd.outer(v, w)"]

numpy.bitwise_and.outer:
  <<: *outer
  torch: ufunc_outer(bitwise_and, A, B)
  examples: ["np.bitwise_and.outer(v, w)"]

numpy.bitwise_or.outer:
  <<: *outer
  torch: ufunc_outer(bitwise_or, A, B)
  examples: ["np.bitwise_or.outer(v, w)"]

numpy.bitwise_xor.outer:
  <<: *outer
  torch: ufunc_outer(bitwise_xor, A, B)
  examples: ["np.bitwise_xor.outer(v, w)"]

numpy.equal.outer:
  <<: *outer
  torch: ufunc_outer(equal, A, B)
  returns: {dtype: bool}
  examples: ["np.equal.outer(v, w)"]

numpy.not_equal.outer:
  <<: *outer
  torch: ufunc_outer(not_equal, A, B)
  returns: {dtype: bool}
  examples: ["np.not_equal.outer(v, w)"]

numpy.less.outer:
  <<: *outer
  torch: ufunc_outer(less, A, B)
  returns: {dtype: bool}
  examples: ["np.less.outer(v, w)"]

numpy.less_equal.outer:
  <<: *outer
  torch: ufunc_outer(less_equal, A, B)
  returns: {dtype: bool}
  examples: ["np.less_equal.outer(v, w)"]

numpy.greater.outer:
  <<: *outer
  torch: ufunc_outer(greater, A, B)
  returns: {dtype: bool}
  examples: ["np.greater.outer(v, w)"]

numpy.greater_equal.outer:
  <<: *outer
  torch: ufunc_outer(greater_equal, A, B)
  returns: {dtype: bool}
  examples: ["np.greater_equal.outer(v, w)"]

numpy.logical_and.outer:
  <<: *outer
  torch: ufunc_outer(logical_and, A, B)
  returns: {dtype: bool}
  examples: ["np.logical_and.outer(v, w)"]

numpy.logical_or.outer:
  <<: *outer
  torch: ufunc_outer(logical_or, A, B)
  returns: {dtype: bool}
  examples: ["np.logical_or.outer(v, w)"]

numpy.logical_xor.outer:
  <<: *outer
  torch: ufunc_outer(logical_xor, A, B)
  returns: {dtype: bool}
  examples: ["np.logical_xor.outer(v, w)"]
