# Ufuncs of one argument. The first form is for what inference can prove, the helper for the rest.

numpy.sqrt: &floating
  signature: "(x: floating, /)"
  ufunc: true
  torch: torch.sqrt(x)
  helper: sqrt
  returns: {dtype: floating(x), rank: x}
  fuses: true
  examples: ["np.sqrt(x)", "np.sqrt(s)", "np.sqrt([1, 4])", "np.sqrt(v, out=np.ones_like(v))", "list(map(np.sqrt, m))"]

numpy.exp:
  <<: *floating
  torch: torch.exp(x)
  helper: exp
  examples: ["np.exp(x)", "list(map(np.exp, v))"]

numpy.exp2:
  <<: *floating
  torch: torch.exp2(x)
  helper: exp2
  examples: ["np.exp2(x)", "list(map(np.exp2, v))"]

numpy.expm1:
  <<: *floating
  torch: torch.expm1(x)
  helper: expm1
  examples: ["np.expm1(x)", "list(map(np.expm1, v))"]

numpy.log:
  <<: *floating
  torch: torch.log(x)
  helper: log
  examples: ["np.log(x)", "list(map(np.log, v))"]

numpy.log2:
  <<: *floating
  torch: torch.log2(x)
  helper: log2
  examples: ["np.log2(x)", "list(map(np.log2, v))"]

numpy.log10:
  <<: *floating
  torch: torch.log10(x)
  helper: log10
  examples: ["np.log10(x)", "list(map(np.log10, v))"]

numpy.log1p:
  <<: *floating
  torch: torch.log1p(x)
  helper: log1p
  examples: ["np.log1p(x)", "list(map(np.log1p, v))"]

numpy.sin:
  <<: *floating
  torch: torch.sin(x)
  helper: sin
  examples: ["np.sin(x)", "list(map(np.sin, v))"]

numpy.cos:
  <<: *floating
  torch: torch.cos(x)
  helper: cos
  examples: ["np.cos(x)", "list(map(np.cos, v))"]

numpy.tan:
  <<: *floating
  torch: torch.tan(x)
  helper: tan
  examples: ["np.tan(x)", "list(map(np.tan, v))"]

numpy.arcsin:
  <<: *floating
  also: [numpy.asin]
  torch: torch.arcsin(x)
  helper: arcsin
  examples: ["np.arcsin(x)", "list(map(np.asin, v))"]

numpy.arccos:
  <<: *floating
  also: [numpy.acos]
  torch: torch.arccos(x)
  helper: arccos
  examples: ["np.arccos(x)", "list(map(np.acos, v))"]

numpy.arctan:
  <<: *floating
  also: [numpy.atan]
  torch: torch.arctan(x)
  helper: arctan
  examples: ["np.arctan(x)", "list(map(np.atan, v))"]

numpy.sinh:
  <<: *floating
  torch: torch.sinh(x)
  helper: sinh
  examples: ["np.sinh(x)", "list(map(np.sinh, v))"]

numpy.cosh:
  <<: *floating
  torch: torch.cosh(x)
  helper: cosh
  examples: ["np.cosh(x)", "list(map(np.cosh, v))"]

numpy.tanh:
  <<: *floating
  torch: torch.tanh(x)
  helper: tanh
  examples: ["np.tanh(x)", "list(map(np.tanh, v))"]

numpy.arcsinh:
  <<: *floating
  also: [numpy.asinh]
  torch: torch.arcsinh(x)
  helper: arcsinh
  examples: ["np.arcsinh(x)", "list(map(np.asinh, v))"]

numpy.arccosh:
  <<: *floating
  also: [numpy.acosh]
  torch: torch.arccosh(x)
  helper: arccosh
  examples: ["np.arccosh(x)", "list(map(np.acosh, v))"]

numpy.arctanh:
  <<: *floating
  also: [numpy.atanh]
  torch: torch.arctanh(x)
  helper: arctanh
  examples: ["np.arctanh(x)", "list(map(np.atanh, v))"]

numpy.deg2rad:
  <<: *floating
  also: [numpy.radians]
  torch: torch.deg2rad(x)
  helper: deg2rad
  examples: ["np.deg2rad(x)", "list(map(np.radians, v))"]

numpy.rad2deg:
  <<: *floating
  also: [numpy.degrees]
  torch: torch.rad2deg(x)
  helper: rad2deg
  examples: ["np.rad2deg(x)", "list(map(np.degrees, v))"]

numpy.fabs:
  <<: *floating
  torch: torch.abs(x)
  helper: fabs
  examples: ["np.fabs(x)", "list(map(np.fabs, v))"]

numpy.cbrt:
  signature: &any_array "(x: array, /)"
  ufunc: true
  helper: cbrt
  returns: &as_floating {dtype: floating(x), rank: x}
  fuses: true
  examples: ["np.cbrt(x)", "np.cbrt([-27, 0, 1000, np.inf])"]

numpy.rint:
  signature: "(x: floating, /)"
  ufunc: true
  torch: [{when: real(x), use: torch.round(x)}]
  helper: rint
  returns: *as_floating
  fuses: true
  examples: ["np.rint(x)", "np.rint([0.5, 1.5, -2.5])"]

numpy.spacing:
  signature: *any_array
  ufunc: true
  helper: spacing
  returns: *as_floating
  differentiable: false
  examples: ["np.spacing(x)", "np.spacing([1.0, -1.0]) * 2**52"]

numpy.negative: &same_dtype
  signature: *any_array
  ufunc: true
  torch: torch.neg(x)
  helper: negative
  returns: {dtype: x, rank: x}
  fuses: true
  examples: ["np.negative(x)", "list(map(np.negative, v))"]

numpy.positive:
  <<: *same_dtype
  torch: torch.clone(x)
  helper: array_copy
  examples: ["np.positive(x)"]

numpy.absolute:
  <<: *same_dtype
  also: [numpy.abs]
  torch: [{when: usually(signed(x)), use: torch.abs(x)}]
  helper: absolute
  returns: {dtype: real(x), rank: x}
  examples: ["np.abs(x)", "np.absolute(-s)", "np.abs(mask)"]

numpy.invert:
  <<: *same_dtype
  also: [numpy.bitwise_not, numpy.bitwise_invert]
  torch: [{when: usually(signed(x)) or is_bool(x), use: torch.bitwise_not(x)}]
  helper: invert
  examples: ["np.invert(x)", "np.bitwise_not(5)", "np.invert(np.array([13], np.uint16))"]

numpy.floor:
  <<: *same_dtype
  torch: [{when: signed(x), use: torch.floor(x)}]
  helper: floor
  examples: ["np.floor(x)", "np.floor(s)"]

numpy.ceil:
  <<: *same_dtype
  torch: [{when: signed(x), use: torch.ceil(x)}]
  helper: ceil
  examples: ["np.ceil(x)", "np.ceil(s)"]

numpy.trunc:
  <<: *same_dtype
  also: [numpy.fix]
  torch: [{when: signed(x), use: torch.trunc(x)}]
  helper: trunc
  examples: ["np.trunc(x)", "np.trunc(s)", "np.fix(x)"]

numpy.sign:
  <<: *same_dtype
  # torch gives 0 for NaN.
  torch: [{when: is_integer(x), use: torch.sign(x)}]
  helper: sign
  examples: ["np.sign(x)", "np.sign([np.nan, -0.5, 0])"]

numpy.square:
  <<: *same_dtype
  torch: [{when: signed(x), use: torch.square(x)}]
  helper: square
  returns: &bools_widen
    - {when: signed(x) or is_integer(x), dtype: x, rank: x}
    - {dtype: "either(x, promote(x, int8))", rank: x}
  examples: ["np.square(x)", "np.square(s)"]

numpy.reciprocal:
  <<: *same_dtype
  torch: [{when: is_inexact(x), use: torch.reciprocal(x)}]
  helper: reciprocal
  returns: *bools_widen
  examples: ["np.reciprocal(x[x != 0])", "np.reciprocal([1, 2, -1])"]

numpy.conjugate:
  <<: *same_dtype
  also: [numpy.conj]
  # torch.conj is a view, and conj_physical returns a real tensor itself.
  torch: [{when: is_complex(x) or signed(x) and unshared(), use: torch.conj_physical(x)}]
  helper: conjugate
  returns: *bools_widen
  examples: ["np.conj(x)", "np.conjugate(1j * x)"]

numpy.isnan: &test
  <<: *same_dtype
  torch: torch.isnan(x)
  helper: isnan
  returns: {dtype: bool, rank: x}
  examples: ["np.isnan(x)", "np.isnan([np.nan, s])"]

numpy.isinf:
  <<: *test
  torch: torch.isinf(x)
  helper: isinf
  examples: ["np.isinf(x)", "np.isinf([np.nan, -np.inf, 0])"]

numpy.isfinite:
  <<: *test
  torch: torch.isfinite(x)
  helper: isfinite
  examples: ["np.isfinite(x)", "np.isfinite([np.nan, -np.inf, 0])"]

numpy.logical_not:
  <<: *test
  torch: torch.logical_not(x)
  helper: logical_not
  examples: ["np.logical_not(x)", "np.logical_not([np.nan, -np.inf, 0])"]

numpy.signbit:
  signature: *any_array
  ufunc: true
  torch: torch.signbit(x)
  returns: {dtype: bool, rank: x}
  fuses: true
  examples: ["np.signbit(x)", "np.signbit(-0.0)"]

numpy.bitwise_count:
  signature: *any_array
  ufunc: true
  helper: bitwise_count
  returns: {dtype: uint8, rank: x}
  examples: ["np.bitwise_count(x)", "np.bitwise_count([-1, 2**62 + 1])"]

numpy.modf:
  signature: *any_array
  helper: modf
  returns: {kind: tuple, items: [*as_floating, *as_floating]}
  examples: ["np.modf(x)", "np.modf([np.inf, -2.0])"]

numpy.frexp:
  signature: *any_array
  helper: frexp
  returns: {kind: tuple, items: [*as_floating, {dtype: int32, rank: x}]}
  examples: ["np.frexp(x)"]

# These turn complex where the real function has no value.
numpy.emath.sqrt: &emath
  also: [numpy.lib.scimath.sqrt]
  signature: "(x)"
  torch: torch.sqrt(complex_if_outside(x, 0))
  returns: {rank: x}
  host: true
  examples: ["np.emath.sqrt(x)", "np.lib.scimath.sqrt(-s)"]

numpy.emath.log:
  <<: *emath
  also: [numpy.lib.scimath.log]
  torch: torch.log(complex_if_outside(x, 0))
  examples: ["np.emath.log(x)"]

numpy.emath.log2:
  <<: *emath
  also: [numpy.lib.scimath.log2]
  torch: torch.log2(complex_if_outside(x, 0))
  examples: ["np.emath.log2(x)"]

numpy.emath.log10:
  <<: *emath
  also: [numpy.lib.scimath.log10]
  torch: torch.log10(complex_if_outside(x, 0))
  examples: ["np.emath.log10(x)"]

numpy.emath.arcsin:
  <<: *emath
  also: [numpy.lib.scimath.arcsin]
  torch: torch.arcsin(complex_if_outside(x, -1, 1))
  differentiable: false
  examples: ["np.emath.arcsin(x)"]

numpy.emath.arccos:
  <<: *emath
  also: [numpy.lib.scimath.arccos]
  torch: torch.arccos(complex_if_outside(x, -1, 1))
  differentiable: false
  examples: ["np.emath.arccos(x)"]

numpy.emath.arctanh:
  <<: *emath
  also: [numpy.lib.scimath.arctanh]
  torch: torch.arctanh(complex_if_outside(x, -1, 1))
  examples: ["np.emath.arctanh(x)"]
