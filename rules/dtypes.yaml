# Dtypes, questions about them, and casts. C type names have their widths on 64-bit Linux and macOS.

numpy.bool:
  also: [numpy.bool_]
  torch: torch.bool
  returns: {kind: dtype, dtype: bool}
  examples: ["np.ones(2, np.bool)"]

numpy.uint8:
  also: [numpy.ubyte]
  torch: torch.uint8
  returns: {kind: dtype, dtype: uint8}
  examples: ["np.ones(2, np.uint8)"]

numpy.uint16:
  also: [numpy.ushort]
  torch: torch.uint16
  returns: {kind: dtype, dtype: uint16}
  examples: ["np.ones(2, np.uint16)"]

numpy.uint32:
  also: [numpy.uintc]
  torch: torch.uint32
  returns: {kind: dtype, dtype: uint32}
  examples: ["np.ones(2, np.uint32)"]

numpy.uint64:
  also: [numpy.uint, numpy.uintp, numpy.ulong, numpy.ulonglong]
  torch: torch.uint64
  returns: {kind: dtype, dtype: uint64}
  examples: ["np.ones(2, np.uint64)"]

numpy.int8:
  also: [numpy.byte]
  torch: torch.int8
  returns: {kind: dtype, dtype: int8}
  examples: ["np.ones(2, np.int8)"]

numpy.int16:
  also: [numpy.short]
  torch: torch.int16
  returns: {kind: dtype, dtype: int16}
  examples: ["np.ones(2, np.int16)"]

numpy.int32:
  also: [numpy.intc]
  torch: torch.int32
  returns: {kind: dtype, dtype: int32}
  examples: ["np.ones(2, np.int32)"]

numpy.int64:
  also: [numpy.int_, numpy.intp, numpy.long, numpy.longlong]
  torch: torch.int64
  returns: {kind: dtype, dtype: int64}
  examples: ["np.ones(2, np.int64)"]

numpy.float16:
  also: [numpy.half]
  torch: torch.float16
  returns: {kind: dtype, dtype: float16}
  examples: ["np.ones(2, np.float16)"]

numpy.float32:
  also: [numpy.single]
  torch: torch.float32
  returns: {kind: dtype, dtype: float32}
  examples: ["np.ones(2, np.float32)"]

numpy.float64:
  also: [numpy.double]
  torch: torch.float64
  returns: {kind: dtype, dtype: float64}
  examples: ["np.ones(2, np.float64)"]

numpy.complex64:
  also: [numpy.csingle]
  torch: torch.complex64
  returns: {kind: dtype, dtype: complex64}
  examples: ["np.ones(2, np.complex64)"]

numpy.complex128:
  also: [numpy.cdouble]
  torch: torch.complex128
  returns: {kind: dtype, dtype: complex128}
  examples: ["np.ones(2, np.complex128)"]

# An abstract type becomes the set of its dtypes.
numpy.generic:
  torch: ALL_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.generic)"]

numpy.number:
  torch: NUMBER_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.number)"]

numpy.integer:
  torch: INTEGER_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.integer)"]

numpy.signedinteger:
  torch: SIGNED_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.signedinteger)"]

numpy.unsignedinteger:
  torch: UNSIGNED_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.unsignedinteger)"]

numpy.inexact:
  torch: INEXACT_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.inexact)"]

numpy.floating:
  torch: FLOATING_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.floating)"]

numpy.complexfloating:
  torch: COMPLEX_DTYPES
  returns: {kind: object}
  examples: ["np.issubdtype(v.dtype, np.complexfloating)"]

numpy.dtype:
  signature: "(dtype: dtype)"
  torch:
    - {when: dtype != None, use: dtype}
    - use: dtype or torch.float64
  returns: {kind: dtype, dtype: dtype or float64}
  examples: ["x.astype(np.dtype('f4'))", "np.dtype(x.dtype) == y.dtype", "np.dtype(float).itemsize"]

ndarray.dtype: {torch: a.dtype, returns: {kind: dtype, dtype: a}, examples: ["y.astype(x.dtype)"]}
ndarray.itemsize: {torch: a.itemsize, returns: {kind: int}, examples: ["x.itemsize"]}
ndarray.nbytes: {torch: a.nbytes, returns: {kind: int}, examples: ["x.nbytes"]}
dtype.kind: {signature: &of_dtype "(a: dtype, /)", torch: dtype_kind(a), returns: {kind: str}, examples: ["x.dtype.kind"]}
dtype.name: {signature: *of_dtype, torch: dtype_name(a), returns: {kind: str}, examples: ["x.dtype.name"]}
dtype.char: {signature: *of_dtype, torch: dtype_char(a), returns: {kind: str}, examples: ["x.dtype.char"]}
dtype.type: {signature: *of_dtype, torch: a, returns: {kind: dtype, dtype: a}, examples: ["y.astype(x.dtype.type)"]}
dtype.itemsize: {signature: *of_dtype, torch: a.itemsize, returns: {kind: int}, examples: ["x.dtype.itemsize"]}

numpy.finfo:
  signature: "(dtype)"
  helper: finfo
  returns: {kind: object}
  examples:
    - "np.finfo(x.dtype).eps, np.finfo(np.float16).eps"
    - "x + np.finfo(float).tiny"
    - "f = np.finfo(x.dtype); (f.max, f.min, f.epsneg, f.resolution, np.finfo(float).smallest_subnormal)"
    - "f = np.finfo(x.dtype); (f.bits, f.nmant, f.nexp, f.minexp, f.maxexp, f.precision, f.negep)"

numpy.iinfo:
  signature: "(int_type)"
  helper: iinfo
  returns: {kind: object}
  examples: ["np.iinfo(x.dtype).max", "np.iinfo(np.int32).min", "np.iinfo(int).bits"]

numpy.issubdtype:
  signature: "(arg1, arg2)"
  helper: issubdtype
  returns: {kind: bool}
  examples:
    - "np.issubdtype(x.dtype, np.floating)"
    - "np.issubdtype(x.dtype, np.integer)"
    - "np.issubdtype(x.dtype, np.number)"
    - "np.issubdtype(x.dtype, float)"
    - "np.issubdtype(x.dtype, np.bool_)"
    - "np.issubdtype(np.signedinteger, np.number)"

numpy.isdtype:
  signature: "(dtype, kind)"
  helper: isdtype
  returns: {kind: bool}
  examples: ["np.isdtype(x.dtype, 'integral')", "np.isdtype(x.dtype, ('bool', np.float32))"]

numpy.result_type:
  signature: "(*arrays_and_dtypes)"
  helper: result_type
  returns: {kind: dtype}
  examples: ["np.result_type(x, y).name", "np.result_type(x.dtype, np.float32, 1j).name"]

numpy.promote_types:
  signature: "(type1: dtype, type2: dtype, /)"
  helper: result_type
  returns: {kind: dtype}
  examples: ["np.promote_types(x.dtype, y.dtype).name", "np.promote_types(x.dtype, 'f4').name"]

numpy.common_type:
  signature: "(*arrays)"
  helper: common_type
  returns: {kind: dtype}
  examples: ["np.zeros_like(x, np.common_type(x, y))"]

numpy.can_cast:
  signature: "(from_, to: dtype, casting='safe')"
  helper: can_cast
  returns: {kind: bool}
  examples: ["np.can_cast(x.dtype, y.dtype)", "np.can_cast(x, y.dtype, casting='same_kind')"]

numpy.min_scalar_type:
  signature: "(a: array, /)"
  helper: min_scalar_type
  returns: {kind: dtype}
  host: true
  examples: ["np.min_scalar_type(x).name", "np.min_scalar_type(-300).name"]

numpy.isscalar:
  signature: "(element)"
  helper: isscalar
  returns: {kind: bool}
  examples: ["np.isscalar(v)", "np.isscalar(v[0])", "np.isscalar(s)", "np.isscalar([s])"]

numpy.iterable:
  signature: "(y)"
  helper: is_iterable
  returns: {kind: bool}
  examples: ["np.iterable(x)", "np.iterable(s)", "np.iterable([s])"]

numpy.iscomplexobj:
  signature: "(x: array)"
  torch: [{when: is_tensor(x), use: torch.is_complex(x)}]
  helper: iscomplexobj
  returns: {kind: bool}
  examples: ["np.iscomplexobj(x)", "np.iscomplexobj([1, 2j])"]

numpy.isrealobj:
  signature: "(x: array)"
  torch:
    - {when: is_tensor(x), use: not torch.is_complex(x)}
    - use: not iscomplexobj(x)
  returns: {kind: bool}
  examples: ["np.isrealobj(x)", "np.isrealobj(s)"]

ndarray.astype:
  also: [numpy.astype]
  signature: "(a: array, dtype: dtype, order='K', casting='unsafe', subok=True, copy=True)"
  torch:
    - when: dtype != None and (copy == False or not given(copy) and unshared())
      use: a.to(dtype)
    - when: dtype != None and (is_inexact(dtype) and is_integer(a) or is_integer(dtype) and is_float(a) or signed(dtype) and is_bool(a))
      use: a.to(dtype)
    - when: dtype != None
      use: a.to(dtype, copy=copy)
  helper: astype
  returns:
    - {when: not given(copy) or copy == True, dtype: dtype or float64, rank: a}
    - {dtype: dtype or float64, rank: a, memory: a}
  finding: {code: fortran-order, when: order == 'F'}
  fuses: true
  examples:
    - "x.astype(float)"
    - "x.astype(np.float64, copy=False)"
    - "x.astype(bool)"
    - "np.abs(x).astype('i4')"
    - "x.astype(y.dtype, casting='same_kind')"
    - "np.astype(x, np.complex128)"
    - {code: "x.astype(np.int8, casting='same_value')", dtypes: [int64]}

ndarray.view:
  signature: "(a: array, dtype: dtype = None)"
  torch:
    - {when: not given(dtype), use: "a[...]"}
  helper: reinterpreted
  returns: {dtype: dtype or a, rank: a, memory: a}
  differentiable: false
  examples: ["v.view()", "v.view(np.uint8)", "m.view(np.int64)"]
