# New arrays. torch's own default is float32, so every form names its dtype.

numpy.array:
  signature: "(object, dtype: dtype = None, *, copy=True, order='K', subok=False, ndmin=0)"
  torch:
    - {when: literal(object) and signed(dtype) and dtype != None and real(object), use: "torch.tensor(object, dtype=dtype)"}
    - {when: literal(object) and is_float(object), use: "torch.tensor(object, dtype=torch.float64)"}
    - {when: literal(object) and (is_integer(object) or is_bool(object)), use: torch.tensor(object)}
    - {when: is_sequence(object) or is_number(object), use: "as_tensor(object, dtype=dtype)"}
    - {when: is_tensor(object), use: object.clone()}
    - {when: is_tensor(object) and dtype != None, use: "object.to(dtype, copy=True)"}
  helper: new_array
  returns:
    - {when: not given(ndmin) and (not given(copy) or copy == True), dtype: &own_dtype dtype or object, rank: object}
    - {when: not given(ndmin), dtype: *own_dtype, rank: object, memory: object}
    - {dtype: *own_dtype, memory: object}
  finding: &fortran {code: fortran-order, when: order == 'F'}
  examples:
    - "np.array(x)"
    - "np.array([0.1, 2.0])"
    - "np.array([[1, 2], [3, 4]], dtype=np.float32)"
    - "np.array([x, y])"
    - "np.array([v[0], s, 1])"
    - "np.array([])"
    - "np.array(x, dtype=complex, ndmin=2)"
    - "np.array(v, copy=None)"
    - "np.array(m, order='F')"

numpy.asarray:
  also: [numpy.asanyarray]
  signature: "(a, dtype: dtype = None, order=None, *, copy=None)"
  torch:
    - {when: is_tensor(a), use: a}
    - {when: is_tensor(a) and dtype != None, use: a.to(dtype)}
    - use: as_tensor(a, dtype=dtype)
  helper: asarray
  returns: &as_it_is {dtype: dtype or a, rank: a, memory: a}
  finding: *fortran
  examples: ["np.asarray(x)", "np.asarray(x, dtype=complex)", "np.asarray([s, 1])", "np.asanyarray(m.T, order='C')", "np.asarray(x, copy=True)"]

numpy.asarray_chkfinite:
  signature: "(a: array, dtype: dtype = None, order=None)"
  helper: asarray_chkfinite
  returns: *as_it_is
  finding: *fortran
  host: true
  examples: ["np.asarray_chkfinite(x)"]

numpy.copy:
  signature: "(a: array, order='K', subok=False)"
  torch: torch.clone(a)
  helper: array_copy
  returns: &a_copy {dtype: a, rank: a}
  finding: *fortran
  fuses: true
  examples: ["np.copy(x)", "np.copy([1, 2])", "np.copy(m, order='F')"]

# The method's copy is in C order, so a later reshape of it is a view.
ndarray.copy:
  signature: "(a: array, order='C')"
  torch:
    - {when: "not given(order) and (rank(a) in (0, 1) or unshared())", use: a.clone()}
    - {when: not given(order) or order == 'C', use: a.clone(memory_format=torch.contiguous_format)}
    - use: array_copy(a, order)
  returns: *a_copy
  finding: *fortran
  fuses: true
  examples: ["x.copy()", "c = m.T.copy(); c.ravel()[1] = 1; c", "m.copy('F')"]

numpy.zeros: &filled
  signature: "(shape: shape, dtype: dtype = None, order='C')"
  torch:
    - when: &default_dtype not given(dtype) and (is_int(shape) or is_sequence(shape))
      use: torch.zeros(shape, dtype=torch.float64)
    - when: &known_dtype dtype != None and (is_int(shape) or is_sequence(shape))
      use: torch.zeros(shape, dtype=dtype)
  helper: zeros
  returns: {dtype: dtype or float64, rank: length(shape)}
  finding: *fortran
  fuses: true
  examples: ["np.zeros(3), np.zeros(x.shape, x.dtype)", "np.zeros((2, 3), dtype=int, order='F')", "np.zeros(np.array([2, 3]))"]

numpy.ones:
  <<: *filled
  torch:
    - {when: *default_dtype, use: "torch.ones(shape, dtype=torch.float64)"}
    - {when: *known_dtype, use: "torch.ones(shape, dtype=dtype)"}
  helper: ones
  examples: ["np.ones(3)", "np.ones(shape=[2, 0], dtype=bool)", "np.ones(())"]

numpy.empty:
  <<: *filled
  torch: &empty
    - {when: *default_dtype, use: "torch.empty(shape, dtype=torch.float64)"}
    - {when: *known_dtype, use: "torch.empty(shape, dtype=dtype)"}
  helper: empty
  examples: ["e = np.empty(x.shape, dtype=x.dtype); e[...] = x; e, np.empty((0, 3))"]

numpy.ndarray:
  <<: *filled
  signature: "(shape: shape, dtype: dtype = None, *, order='C')"
  torch: *empty
  helper: empty
  examples: ["e = np.ndarray((2, 3), dtype=np.float32); e[:] = 1; e"]

numpy.full:
  signature: "(shape: shape, fill_value: operand, dtype: dtype = None, order='C')"
  torch:
    - when: is_sequence(shape) and is_number(fill_value) and is_float(fill_value)
      use: torch.full(shape, fill_value, dtype=torch.float64)
    - when: is_int(shape) and is_number(fill_value) and is_float(fill_value)
      use: torch.full((shape,), fill_value, dtype=torch.float64)
    - when: is_sequence(shape) and is_int(fill_value)
      use: torch.full(shape, fill_value, dtype=dtype)
    - when: is_sequence(shape) and is_number(fill_value) and is_inexact(dtype) and dtype != None
      use: torch.full(shape, fill_value, dtype=dtype)
  helper: full
  returns: {dtype: dtype or fill_value, rank: length(shape)}
  finding: *fortran
  fuses: true
  examples: ["np.full((2, 3), s)", "np.full(3, 7)", "np.full(2, np.nan)", "np.full((2, 5), v)", "np.full((2,), 1.5, dtype=int)"]

numpy.zeros_like: &like
  signature: "(a: array, dtype: dtype = None, order='K', subok=True, shape: shape = None)"
  torch: torch.zeros_like(a, dtype=dtype)
  helper: zeros_like
  returns: &alike
    - {when: not given(shape), dtype: dtype or a, rank: a}
    - {dtype: dtype or a, rank: "either(a, length(shape))"}
  finding: *fortran
  fuses: true
  examples: ["np.zeros_like(x)", "np.zeros_like([1, 2], dtype=float)", "np.zeros_like(x, shape=3)"]

numpy.ones_like:
  <<: *like
  torch: torch.ones_like(a, dtype=dtype)
  helper: ones_like
  examples: ["np.ones_like(x)", "np.ones_like(x, bool, shape=(2, 2))"]

numpy.empty_like:
  <<: *like
  signature: "(a: array, /, dtype: dtype = None, order='K', subok=True, shape: shape = None)"
  torch: torch.empty_like(a, dtype=dtype)
  helper: empty_like
  examples: ["e = np.empty_like(x); e[...] = x; e", "np.empty_like(x, shape=(0, 2))"]

numpy.full_like:
  <<: *like
  signature: "(a: array, fill_value: operand, dtype: dtype = None, order='K', subok=True, shape: shape = None)"
  torch: [{when: is_number(fill_value) and is_float(a), use: "torch.full_like(a, fill_value)"}]
  helper: full_like
  examples: ["np.full_like(x, 2.5)", "np.full_like(m, m[0])", "np.full_like(x, np.nan, dtype=float)"]

numpy.eye:
  signature: "(N, M=None, k=0, dtype: dtype = None, order='C')"
  torch:
    - {when: not given(M), use: "torch.eye(N, dtype=torch.float64)"}
    - {when: is_int(M), use: "torch.eye(N, M, dtype=torch.float64)"}
    - {when: signed(dtype) and dtype != None, use: "torch.eye(N, dtype=dtype)"}
  helper: eye
  returns: &matrix {dtype: dtype or float64, rank: 2}
  finding: *fortran
  examples: ["np.eye(3)", "np.eye(2, 3), np.eye(3, k=-1, dtype=x.dtype)", "np.eye(2, dtype=int)"]

numpy.identity:
  signature: "(n, dtype: dtype = None)"
  torch:
    - use: torch.eye(n, dtype=torch.float64)
    - {when: signed(dtype) and dtype != None, use: "torch.eye(n, dtype=dtype)"}
    - use: eye(n, dtype=dtype)
  returns: *matrix
  examples: ["np.identity(3), np.identity(2, x.dtype)"]

numpy.tri:
  signature: "(N, M=None, k=0, dtype: dtype = None)"
  helper: tri
  returns: *matrix
  examples: ["np.tri(3), np.tri(2, 4, 1, dtype=x.dtype)"]

numpy.vander:
  signature: "(x: array, N=None, increasing=False)"
  helper: vander
  returns: {dtype: "promote(x, int64)", rank: 2}
  examples: ["np.vander(v)", "np.vander(v, 3, increasing=True)"]

numpy.fromiter:
  signature: "(iter, dtype: dtype, count=-1)"
  helper: fromiter
  returns: {dtype: dtype, rank: 1}
  examples: ["np.fromiter((i * i for i in range(4)), float)", "np.fromiter(v, dtype=complex, count=2)"]
