# Elementwise functions that are not ufuncs.

numpy.where:
  signature: "(condition: array, x: operand = None, y: operand = None, /)"
  torch:
    - {when: not given(x), use: torch.where(condition)}
    - when: is_bool(condition) and ((is_tensor(x) or is_tensor(y)) and promotes(x, y) or is_int(x) and is_int(y))
      use: torch.where(condition, x, y)
  helper: where
  returns:
    - {when: not given(x) and rank(condition) == 1, kind: tuple, items: [&positions {dtype: int64, rank: 1}]}
    - {when: not given(x), kind: tuple, item: *positions}
    - {dtype: "promote(x, y)", rank: "broadcast(condition, x, y)"}
  host: not given(x)
  fuses: true
  examples:
    - "np.where(mask, x, y)"
    - "np.where(x, 0.1, -0.1)"
    - "np.where(mask, x, 0.5)"
    - "np.where(mask, 1, 0)"
    - "np.where(mask, x, -1)"
    - "np.where(m)"

numpy.select:
  signature: "(condlist, choicelist, default: operand = 0)"
  helper: select
  returns: {dtype: any}
  fuses: true
  examples: ["np.select([mask, x != 0], [x, y])", "np.select([mask, ~mask], [1, x], default=s)"]

numpy.piecewise:
  signature: "(x: array, condlist, funclist, *args, **kw)"
  helper: piecewise
  returns: {dtype: x, rank: x}
  host: true
  examples: ["np.piecewise(x, [mask], [lambda z: z * z, 1])", "np.piecewise(x, mask, [3])"]

numpy.clip:
  signature: "(a: array, a_min: operand = None, a_max: operand = None, out: out = None, *, min: operand = None, max: operand = None)"
  torch:
    - when: is_number(a_min) and is_number(a_max) and usually(is_float(a))
      use: torch.clamp(a, a_min, a_max)
    - when: is_number(a_min) and is_none(a_max) and usually(is_float(a))
      use: torch.clamp(a, min=a_min)
    - when: is_none(a_min) and is_number(a_max) and usually(is_float(a))
      use: torch.clamp(a, max=a_max)
    - when: is_tensor(a_min) and is_tensor(a_max) and same_dtype(a, a_min) and same_dtype(a, a_max) and usually(signed(a))
      use: torch.clamp(a, a_min, a_max)
  helper: clip
  returns:
    - {when: given(min) or given(max), dtype: any}
    - {when: is_none(a_max), dtype: "promote(a, a_min)", rank: "broadcast(a, a_min)"}
    - {when: is_none(a_min), dtype: "promote(a, a_max)", rank: "broadcast(a, a_max)"}
    - {dtype: "promote(a, a_min, a_max)", rank: "broadcast(a, a_min, a_max)"}
  ordering: a
  fuses: true
  examples:
    - "np.clip(x, 0, 1)"
    - "np.clip(x, 1.1, 2.3)"
    - "np.clip(x, -1, 300)"
    - "np.clip(x, None, y)"
    - "np.clip(x, y, s)"
    - "np.clip(x, min=1)"
    - "np.clip(v, 0, 1, out=w)"

ndarray.clip:
  signature: "(a: array, min: operand = None, max: operand = None, out: out = None)"
  torch:
    - when: usually(is_float(a)) and (is_number(min) and (is_number(max) or is_none(max)) or is_none(min) and is_number(max))
      use: a.clamp(min=min, max=max)
    - use: clip(a, min=min, max=max)
  returns:
    - {when: is_none(max), dtype: "promote(a, min)", rank: "broadcast(a, min)"}
    - {when: is_none(min), dtype: "promote(a, max)", rank: "broadcast(a, max)"}
    - {dtype: "promote(a, min, max)", rank: "broadcast(a, min, max)"}
  ordering: a
  fuses: true
  examples: ["x.clip(0, 1)", "x.clip(0.5)", "x.clip(max=y)"]

numpy.round:
  also: [numpy.around, ndarray.round]
  signature: "(a: array, decimals: int = None, out: out = None)"
  torch:
    - when: is_float(a)
      use: torch.round(a, decimals=decimals)
      method: a.round(decimals=decimals)
  helper: array_round
  returns:
    - {when: signed(a) or is_integer(a), dtype: a, rank: a}
    - {dtype: "either(a, floating(a))", rank: a}
  fuses: true
  examples: ["np.round(x)", "x.round(1)", "np.around(x * 9, decimals=-1)", "np.round(2.675, 2)"]

# The tolerances have the same defaults in torch.
numpy.isclose:
  signature: &closeness "(a: operand, b: operand, rtol=None, atol=None, equal_nan=False)"
  torch:
    - when: &comparable >-
        is_tensor(a) and is_tensor(b) and same_dtype(a, b) and usually(is_inexact(a))
        and (is_number(rtol) or not given(rtol)) and (is_number(atol) or not given(atol))
      use: torch.isclose(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan)
  helper: isclose
  returns: {dtype: bool, rank: "broadcast(a, b)"}
  fuses: true
  examples: ["np.isclose(x, y)", "np.isclose(x, 1, atol=0.5)", "np.isclose(v, w, 0, np.abs(w))"]

numpy.allclose:
  signature: *closeness
  torch:
    - {when: *comparable, use: "torch.allclose(a, b, rtol=rtol, atol=atol, equal_nan=equal_nan)"}
  helper: allclose
  returns: {kind: bool}
  host: true
  examples: ["np.allclose(x, y)", "np.allclose(x, x + 1e-9)", "np.allclose([np.nan], np.nan, equal_nan=True)"]

numpy.array_equal:
  signature: "(a1: operand, a2: operand, equal_nan=False)"
  torch:
    - {when: "is_tensor(a1) and is_tensor(a2) and same_dtype(a1, a2)", use: "torch.equal(a1, a2)"}
  helper: array_equal
  returns: {kind: bool}
  host: true
  examples: ["np.array_equal(x, y)", "np.array_equal(x, x * 1.0)", "np.array_equal([np.nan], [np.nan], True)"]

numpy.array_equiv:
  signature: "(a1: array, a2: array)"
  helper: array_equiv
  returns: {kind: bool}
  host: true
  examples: ["np.array_equiv(x, [x, x])", "np.array_equiv(v, m)"]

numpy.nan_to_num:
  signature: "(x: array, copy=True, nan=None, posinf=None, neginf=None)"
  torch:
    - when: (is_number(nan) or not given(nan)) and not given(posinf) and not given(neginf)
      use: torch.nan_to_num(x, nan=nan)
  helper: nan_to_num
  returns:
    - {when: not given(copy), dtype: x, rank: x}
    - {dtype: x, rank: x, memory: x}
  fuses: true
  examples: ["np.nan_to_num(x)", "np.nan_to_num(v.real + [np.nan, np.inf, -np.inf, 0, 0], posinf=9, nan=1)", "z = v + np.inf; np.nan_to_num(z, copy=False); z"]

numpy.real:
  signature: "(val: operand)"
  torch: [{when: is_tensor(val), use: torch.real(val)}]
  helper: real_part
  returns: &part
    - {when: is_tensor(val) or is_sequence(val), dtype: real(val), rank: val, memory: val}
    - {kind: "either(tensor, int, float)", dtype: real(val), rank: val, memory: val}
  fuses: true
  examples: ["np.real(x)", "np.real(s * 1j)", "np.real([1j, 2])"]

numpy.imag:
  signature: "(val: operand)"
  torch: [{when: is_tensor(val) and is_complex(val), use: torch.imag(val)}]
  helper: imag_part
  returns: *part
  fuses: true
  examples: ["np.imag(x)", "np.imag(s * 1j)"]

ndarray.real:
  torch: a.real
  returns: &own_part {dtype: real(a), rank: a, memory: a}
  fuses: true
  examples: ["x.real"]

ndarray.imag:
  torch:
    - {when: is_complex(a), use: a.imag}
    - use: imag_part(a)
  returns: *own_part
  fuses: true
  examples: ["x.imag", "(1j * x).imag"]

# Both libraries return a real array itself.
ndarray.conj:
  also: [ndarray.conjugate]
  signature: "(a: array)"
  torch: a.conj_physical()
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["v.conj()", "m.conjugate().T"]

numpy.angle:
  signature: "(z: array, deg=False)"
  torch: [{when: is_complex(z), use: torch.angle(z)}]
  helper: phase_angle
  returns: {dtype: "either(real(floating(z)), real(inexact(z)))", rank: z}
  fuses: true
  examples: ["np.angle(x)", "np.angle(1j * x, deg=True)", "np.angle(-0.0)"]

numpy.real_if_close:
  signature: "(a: array, tol=100)"
  helper: real_if_close
  returns: {dtype: "either(a, real(a))", rank: a, memory: a}
  host: true
  examples: ["np.real_if_close(x)", "np.real_if_close(x + 1e-20j)"]

numpy.isreal: &test
  signature: "(x: array)"
  torch: torch.isreal(x)
  returns: {dtype: bool, rank: x}
  fuses: true
  examples: ["np.isreal(x)"]

numpy.iscomplex: {<<: *test, torch: ~torch.isreal(x), examples: ["np.iscomplex(x)"]}
numpy.isposinf: {<<: *test, torch: torch.isposinf(x), examples: ["np.isposinf(v / 0)"]}
numpy.isneginf: {<<: *test, torch: torch.isneginf(x), examples: ["np.isneginf(v / 0)"]}

numpy.sinc: &inexact
  signature: "(x: inexact)"
  torch: torch.sinc(x)
  returns: {dtype: inexact(x), rank: x}
  fuses: true
  examples: ["np.sinc(x)"]

numpy.i0: {<<: *inexact, torch: torch.i0(x), examples: ["np.i0(x)"]}

numpy.vectorize:
  signature: "(pyfunc: callable, otypes=None, doc=None, excluded=None, cache=False)"
  helper: vectorize
  returns: {kind: callable}
  host: true
  examples:
    - "np.vectorize(lambda p, q: p if np.abs(p) > 1 else q)(v, 0.5)"
    - "np.vectorize(lambda p: (p * 2, p != 0))(m)"
    - "np.vectorize(lambda p, q: np.abs(p) * len(q), otypes=[float], excluded={1})(x, 'ab')"

numpy.apply_along_axis:
  signature: "(func1d: callable, axis: int, arr: array, *args, **kwargs)"
  helper: apply_along_axis
  returns: {dtype: any}
  examples:
    - "np.apply_along_axis(np.sum, 1, t)"
    - "np.apply_along_axis(lambda row, k: row[:k, None] * row, 1, t, k=2)"

numpy.apply_over_axes:
  signature: "(func: callable, a: array, axes)"
  helper: apply_over_axes
  returns: {rank: a}
  examples: ["np.apply_over_axes(np.sum, t, [0, -1])"]
