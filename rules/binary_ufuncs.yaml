# Ufuncs of two arguments. Plain torch needs a tensor operand, and dtypes that it promotes as NumPy does.

numpy.add: &arithmetic
  signature: &pair "(x1: operand, x2: operand, /)"
  ufunc: true
  torch:
    - when: &agree (is_tensor(x1) or is_tensor(x2)) and promotes(x1, x2) and usually(signed(x1) and signed(x2))
      use: x1 + x2
  helper: array_add
  returns: {dtype: "promote(x1, x2)", rank: &broadcast "broadcast(x1, x2)"}
  fuses: true
  examples: ["np.add(x, y)", "np.add(s, x)", "np.add(1, 2)", "np.add([1], [2])", "np.add(v, 1, out=w)"]

numpy.subtract:
  <<: *arithmetic
  torch:
    - when: *agree
      use: x1 - x2
  helper: array_subtract
  examples: ["np.subtract(x, y)", "np.subtract(1, x)"]

numpy.multiply:
  <<: *arithmetic
  torch:
    - when: *agree
      use: x1 * x2
  helper: array_multiply
  examples: ["np.multiply(x, y)", "np.multiply(s, x)", "np.multiply(idx[0], [1, 2])", "np.multiply((1, 2), idx[0])", "np.multiply(x, y, dtype=complex)"]

numpy.divide:
  <<: *arithmetic
  also: [numpy.true_divide]
  torch:
    - when: &inexact (is_tensor(x1) or is_tensor(x2)) and promotes(x1, x2) and usually(is_inexact(x1) or is_inexact(x2))
      use: x1 / x2
  helper: array_divide
  returns: {dtype: "inexact(promote(x1, x2))", rank: *broadcast}
  examples: ["np.divide(x, y)", "np.divide(1, 0)", "np.divide(v, w, out=np.zeros(5), where=w != 0)"]

numpy.floor_divide:
  <<: *arithmetic
  torch:
    - when: *inexact
      use: x1 // x2
  helper: array_floor_divide
  differentiable: false
  returns: &bools_widen
    - {when: signed(x1) or signed(x2), dtype: "promote(x1, x2)", rank: *broadcast}
    - {dtype: "either(promote(x1, x2), promote(x1, x2, int8))", rank: *broadcast}
  examples: ["np.floor_divide(x, y)", "np.floor_divide(x, 2)"]

numpy.remainder:
  <<: *arithmetic
  also: [numpy.mod]
  torch:
    - when: *inexact
      use: x1 % x2
  helper: array_remainder
  returns: *bools_widen
  examples: ["np.remainder(x, y)", "np.remainder(x, -1.5)"]

numpy.power:
  <<: *arithmetic
  also: [numpy.pow]
  torch:
    # The square of a mask is int8 by the operator, and int64 by the function.
    - when: >-
        (is_tensor(x1) or is_tensor(x2)) and promotes(x1, x2) and usually(is_inexact(x1))
        and (signed(x1) or x2 != 2 or is_tensor(x2))
      use: x1**x2
    - when: is_tensor(x1) and promotes(x1, x2) and usually(is_inexact(x1))
      use: torch.pow(x1, x2)
  helper: array_power
  returns: *bools_widen
  examples: ["np.power(x, y)", "np.power(x, 2)", "np.power(10, s)", "np.power(s, x)"]

numpy.fmod:
  signature: *pair
  ufunc: true
  torch:
    - when: is_tensor(x1) and is_float(x1) and is_number(x2)
      use: torch.fmod(x1, x2)
  helper: fmod
  returns: *bools_widen
  fuses: true
  examples: ["np.fmod(x, y)", "np.fmod(x, 2)"]

numpy.float_power:
  signature: *pair
  ufunc: true
  helper: float_power
  returns: {dtype: "promote(promote(x1, x2), float64)", rank: *broadcast}
  fuses: true
  examples: ["np.float_power(x, y)", "np.float_power(2, x)"]

numpy.divmod:
  signature: *pair
  helper: array_divmod
  differentiable: false
  returns: {kind: tuple, items: [{rank: *broadcast}, {rank: *broadcast}]}
  examples: ["np.divmod(x, y)", "np.divmod(7, 2)"]

numpy.gcd:
  signature: *pair
  ufunc: true
  helper: gcd
  returns: &promoted {dtype: "promote(x1, x2)", rank: *broadcast}
  fuses: true
  examples: ["np.gcd(x, y)", "np.gcd(12, 18)"]

numpy.lcm:
  signature: *pair
  ufunc: true
  helper: lcm
  returns: *promoted
  fuses: true
  examples: ["np.lcm(x, y)", "np.lcm(idx, 6)"]

numpy.bitwise_and:
  <<: *arithmetic
  torch:
    - when: &plain is_tensor(x1) and promotes(x1, x2)
      use: x1 & x2
  helper: array_and
  examples: ["np.bitwise_and(x, y)", "np.bitwise_and(6, x)"]

numpy.bitwise_or:
  <<: *arithmetic
  torch:
    - when: *plain
      use: x1 | x2
  helper: array_or
  examples: ["np.bitwise_or(x, y)", "np.bitwise_or(6, x)"]

numpy.bitwise_xor:
  <<: *arithmetic
  torch:
    - when: *plain
      use: x1 ^ x2
  helper: array_xor
  examples: ["np.bitwise_xor(x, y)", "np.bitwise_xor(6, x)"]

numpy.left_shift:
  signature: *pair
  ufunc: true
  also: [numpy.bitwise_left_shift]
  helper: array_left_shift
  returns: *bools_widen
  fuses: true
  examples: ["np.left_shift(x, 2)", "np.left_shift(64, idx)"]

numpy.right_shift:
  signature: *pair
  ufunc: true
  also: [numpy.bitwise_right_shift]
  helper: array_right_shift
  returns: *bools_widen
  fuses: true
  examples: ["np.right_shift(x, 2)", "np.right_shift(64, idx)"]

numpy.equal:
  <<: *arithmetic
  torch:
    - when: &agree_real is_tensor(x1) and promotes(x1, x2) and usually(is_float(x1) and real(x2))
      use: x1 == x2
  helper: array_eq
  returns: &truths {dtype: bool, rank: *broadcast}
  examples: ["np.equal(x, y)", "np.equal(x, 300)", "np.equal(s, 1)"]

numpy.not_equal:
  <<: *arithmetic
  torch:
    - when: *agree_real
      use: x1 != x2
  helper: array_ne
  returns: *truths
  examples: ["np.not_equal(x, y)", "np.not_equal(x, 300)", "np.not_equal(s, 1)"]

numpy.less:
  <<: *arithmetic
  torch:
    - when: *agree_real
      use: x1 < x2
  helper: array_lt
  returns: *truths
  examples: ["np.less(x, y)", "np.less(x, 300)", "np.less(s, 1)"]

numpy.less_equal:
  <<: *arithmetic
  torch:
    - when: *agree_real
      use: x1 <= x2
  helper: array_le
  returns: *truths
  examples: ["np.less_equal(x, y)", "np.less_equal(x, 300)", "np.less_equal(s, 1)"]

numpy.greater:
  <<: *arithmetic
  torch:
    - when: *agree_real
      use: x1 > x2
  helper: array_gt
  returns: *truths
  examples: ["np.greater(x, y)", "np.greater(x, 300)", "np.greater(s, 1)"]

numpy.greater_equal:
  <<: *arithmetic
  torch:
    - when: *agree_real
      use: x1 >= x2
  helper: array_ge
  returns: *truths
  examples: ["np.greater_equal(x, y)", "np.greater_equal(x, 300)", "np.greater_equal(s, 1)"]

numpy.logical_and: &logical
  signature: "(x1: array, x2: array, /)"
  ufunc: true
  torch: torch.logical_and(x1, x2)
  helper: logical_and
  returns: *truths
  fuses: true
  examples: ["np.logical_and(x, y)", "np.logical_and(mask, s > 0)"]

numpy.logical_or:
  <<: *logical
  torch: torch.logical_or(x1, x2)
  helper: logical_or
  examples: ["np.logical_or(x, y)", "np.logical_or(False, [0, 2])"]

numpy.logical_xor:
  <<: *logical
  torch: torch.logical_xor(x1, x2)
  helper: logical_xor
  examples: ["np.logical_xor(x, y)", "np.logical_xor(False, [0, 2])"]

numpy.maximum:
  <<: *arithmetic
  torch:
    - when: &tensors is_tensor(x1) and is_tensor(x2) and promotes(x1, x2)
      use: torch.maximum(x1, x2)
    - when: &number_second is_tensor(x1) and is_number(x2) and usually(is_float(x1))
      use: torch.clamp(x1, min=x2)
    - when: &number_first is_number(x1) and is_tensor(x2) and usually(is_float(x2))
      use: torch.clamp(x2, min=x1)
  helper: maximum
  examples: ["np.maximum(x, y)", "np.maximum(x, 0)", "np.maximum(0.5, x)", "np.maximum(s, 1)", "np.maximum(x, np.nan)"]
  ordering: x1

numpy.minimum:
  <<: *arithmetic
  torch:
    - when: *tensors
      use: torch.minimum(x1, x2)
    - when: *number_second
      use: torch.clamp(x1, max=x2)
    - when: *number_first
      use: torch.clamp(x2, max=x1)
  helper: minimum
  examples: ["np.minimum(x, y)", "np.minimum(x, 0)", "np.minimum(0.5, x)", "np.minimum(s, 1)", "np.minimum(x, np.nan)"]
  ordering: x1

numpy.fmax:
  <<: *arithmetic
  torch:
    - when: *tensors
      use: torch.fmax(x1, x2)
  helper: fmax
  examples: ["np.fmax(x, y)", "np.fmax(x, np.nan)"]
  ordering: x1

numpy.fmin:
  <<: *arithmetic
  torch:
    - when: *tensors
      use: torch.fmin(x1, x2)
  helper: fmin
  examples: ["np.fmin(x, y)", "np.fmin(x, np.nan)"]
  ordering: x1

numpy.arctan2:
  signature: *pair
  ufunc: true
  also: [numpy.atan2]
  torch:
    - when: &float_tensors is_tensor(x1) and is_tensor(x2) and promotes(x1, x2) and usually(is_float(x1) and is_float(x2))
      use: torch.arctan2(x1, x2)
  helper: arctan2
  returns: &as_floating {dtype: "floating(promote(x1, x2))", rank: *broadcast}
  fuses: true
  examples: ["np.arctan2(x, y)", "np.arctan2(x, 1)", "np.arctan2(s, x)", "np.arctan2(1, 2)"]

numpy.hypot:
  signature: *pair
  ufunc: true
  torch:
    - when: *float_tensors
      use: torch.hypot(x1, x2)
  helper: hypot
  returns: *as_floating
  fuses: true
  examples: ["np.hypot(x, y)", "np.hypot(3, x)"]

numpy.copysign:
  signature: *pair
  ufunc: true
  torch:
    - when: &same_floats is_tensor(x1) and is_tensor(x2) and is_float(x1) and always_same_dtype(x1, x2)
      use: torch.copysign(x1, x2)
  helper: copysign
  returns: *as_floating
  fuses: true
  examples: ["np.copysign(x, y)", "np.copysign(s, x)"]

numpy.logaddexp:
  signature: *pair
  ufunc: true
  torch:
    - when: *same_floats
      use: torch.logaddexp(x1, x2)
  helper: logaddexp
  returns: *as_floating
  fuses: true
  examples: ["np.logaddexp(x, y)", "np.logaddexp(s, x)"]

numpy.logaddexp2:
  signature: *pair
  ufunc: true
  torch:
    - when: *same_floats
      use: torch.logaddexp2(x1, x2)
  helper: logaddexp2
  returns: *as_floating
  fuses: true
  examples: ["np.logaddexp2(x, y)", "np.logaddexp2(s, x)"]

numpy.nextafter:
  signature: *pair
  ufunc: true
  torch:
    - when: *same_floats
      use: torch.nextafter(x1, x2)
  helper: nextafter
  returns: *as_floating
  fuses: true
  examples: ["np.nextafter(x, y)", "np.nextafter(s, x)"]

numpy.heaviside:
  signature: *pair
  ufunc: true
  helper: heaviside
  returns: *as_floating
  fuses: true
  examples: ["np.heaviside(x, y)", "np.heaviside([np.nan, 0, -1, 2], 0.5)"]

numpy.ldexp:
  signature: *pair
  ufunc: true
  helper: ldexp
  returns:
    - {when: is_tensor(x1) or is_inexact(x1), dtype: floating(x1), rank: *broadcast}
    - {dtype: "either(floating(x1), float16)", rank: *broadcast}
  fuses: true
  examples: ["np.ldexp(x, 3)", "np.ldexp(5, idx)", "np.ldexp(5, 2)", "np.ldexp(m, idx)", "np.ldexp(1e-300, 1100)"]
