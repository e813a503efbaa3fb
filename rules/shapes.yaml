# The attributes of an array, and views of it in another shape.

ndarray.shape:
  torch: a.shape
  returns: {kind: shape, rank: a}
  examples: ["x.shape == y.shape", "t.shape[1]", "len(x.shape)"]

ndarray.ndim:
  torch: a.ndim
  returns: {kind: int}
  examples: ["x.ndim"]

ndarray.size:
  torch: a.numel()
  returns: {kind: int}
  examples: ["x.size"]

# torch's `.T` agrees at every rank, but is deprecated for all except matrices.
ndarray.T:
  torch:
    # torch's `.T` is right at any rank, but warns unless it is given a matrix.
    - when: rank(a) in (0, 1)
      use: a.t()
    - when: rank(a) == 2 or not rank(a) >= 3 and (multiplied() or not is_tensor(a))
      use: a.T
    - when: rank(a) <= 2
      use: a.t()
    - use: transpose(a)
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["x.T", "t.T"]

ndarray.mT:
  torch: a.mT
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["t.mT"]

ndarray.flat:
  torch: flat(a)
  returns: {kind: iterator, item: {dtype: a, rank: 0}, memory: a}
  examples: ["list(x.flat)", "m.T.flat[1]", "m.flat[::5] = 0; m"]

ndarray.item:
  signature: "(a: array, *position)"
  torch:
    - when: not given(position)
      use: a.item()
  helper: item_at
  returns:
    - {when: is_float(a), kind: float}
    - {when: is_integer(a), kind: int}
    - {when: is_bool(a), kind: bool}
    - {kind: "either(bool, int, float, complex)"}
  host: true
  differentiable: false
  examples: ["v[:1].item()", "m.item(6)", "m.item(1, 2)", "m.item((1, -1))"]

ndarray.tolist:
  signature: "(a: array)"
  torch: a.tolist()
  returns:
    - {when: rank(a) == 1 and is_float(a), kind: list, item: {kind: float}}
    - {when: rank(a) == 1 and is_integer(a), kind: list, item: {kind: int}}
    - when: rank(a) >= 1
      kind: list
      item: &row {kind: &nested "either(list, bool, int, float, complex)"}
    - {kind: *nested, item: *row}
  host: true
  differentiable: false
  examples: ["x.tolist()"]

ndarray.fill:
  signature: "(a: array, value)"
  torch:
    - when: discarded() and (value in (0, 1) or is_number(value) and is_inexact(a))  # it returns `a`
      use: a.fill_(value)
  helper: fill
  returns: {kind: none}
  writes: a
  examples: ["x.fill(0); x", "x.fill(1) is None", "x.fill(2.5); x", "v.fill(v[2]); v"]

ndarray.resize:
  stays: function
  code: memory-layout

numpy.shape:
  signature: "(a)"
  torch:
    - when: is_tensor(a)
      use: a.shape
  helper: shape_of
  returns: {kind: shape, rank: a}
  examples: ["np.shape(x) == y.shape", "np.shape([[1, 2]])", "np.shape(s)", "np.shape(['a', 'b'])"]

numpy.ndim:
  signature: "(a)"
  torch:
    - when: is_tensor(a)
      use: a.ndim
  helper: ndim_of
  returns: {kind: int}
  examples: ["np.ndim(x)", "np.ndim([v, w])", "np.ndim(s)"]

numpy.size:
  signature: "(a, axis: axis = None)"
  torch:
    - when: is_tensor(a) and not given(axis)
      use: a.numel()
    - when: is_tensor(a) and is_int(axis)
      use: a.shape[axis]
  helper: size_of
  returns: {kind: int}
  examples: ["np.size(x)", "np.size(t, axis=1)", "np.size([[1, 2]], 1)", "np.size(s)"]

numpy.reshape:
  signature: "(a: array, /, shape: shape, order='C', *, copy=None)"
  torch:
    - when: order == 'C' and not given(copy) and (is_int(shape) or is_sequence(shape))
      use: a.reshape(shape)
  helper: reshape
  returns: {dtype: a, rank: length(shape), memory: a}
  finding: &fortran {code: fortran-order, when: "not order == 'C'"}
  fuses: true
  examples:
    - np.reshape(x, -1)
    - np.reshape(t, (6, 4))
    - np.reshape(t, (4, -1), order='F')
    - np.reshape(t.T, (4, 6), 'F')
    - {code: "np.reshape(m, np.array([2, 8]))", dtypes: [int64]}

ndarray.reshape:
  signature: "(a: array, *shape: shape, order='C', copy=None)"
  torch:
    - when: order == 'C' and not given(copy) and not is_tensor(shape)
      use: a.reshape(*shape)
  helper: reshaped
  returns: {dtype: a, rank: length(shape), memory: a}
  finding: *fortran
  fuses: true
  examples:
    - x.reshape(-1)
    - t.reshape(6, 4)
    - t.reshape((2, -1))
    - x.reshape(y.shape)
    - t.reshape(4, 6, order='F')
    - t.reshape(-1, copy=True)

numpy.ravel:
  also: [ndarray.ravel]
  signature: "(a: array, order='C')"
  torch:
    - when: order == 'C'
      use: a.ravel()
  helper: ravel
  returns: {dtype: a, rank: 1, memory: a}
  finding: *fortran
  fuses: true
  examples: ["np.ravel(x)", "m.T.ravel()", "t.ravel('F')", "m.T.ravel(order='K')", "m.T.ravel('A')"]

ndarray.flatten:
  signature: "(a: array, order='C')"
  torch:
    - when: order == 'C' and unshared()
      use: a.flatten()
    - when: order == 'C'
      use: a.flatten().clone()
  helper: flatten
  returns: {dtype: a, rank: 1}
  finding: *fortran
  fuses: true
  examples: ["r = x.flatten(); r[0] = 0; r", "t.flatten(order='F')"]

numpy.transpose:
  also: [numpy.permute_dims]
  signature: "(a: array, axes: axis = None)"
  torch:
    - when: is_none(axes) and rank(a) == 2
      use: a.T
    - when: is_sequence(axes)
      use: a.permute(axes)
  helper: transpose
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["np.transpose(x)", "np.transpose(t, axes=(1, 2, 0))", "np.permute_dims(t, [0, 2, 1])"]

ndarray.transpose:
  signature: "(a: array, *axes: axis)"
  torch:
    - when: not given(axes) and rank(a) == 2
      use: a.T
    - when: given(axes) and is_sequence(axes)
      use: a.permute(*axes)
  helper: transpose
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["x.transpose()", "m.transpose(0, 1)", "t.transpose(1, 2, 0)", "t.transpose((2, 0, 1))"]

numpy.matrix_transpose:
  also: [numpy.linalg.matrix_transpose]
  signature: "(x: array, /)"
  torch: x.mT
  returns: {dtype: x, rank: x, memory: x}
  fuses: true
  examples: ["np.matrix_transpose(t)", "np.linalg.matrix_transpose(m)"]

numpy.swapaxes:
  also: [ndarray.swapaxes]
  signature: "(a: array, axis1: int, axis2: int)"
  torch: a.swapaxes(axis1, axis2)
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["np.swapaxes(x, 0, -1)", "t.swapaxes(1, 2)"]

numpy.moveaxis:
  signature: "(a: array, source: axis, destination: axis)"
  torch:
    - when: >-
        is_int(source) and is_int(destination) or is_sequence(source) and
        is_sequence(destination)
      use: torch.moveaxis(a, source, destination)
  helper: moveaxis
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples:
    - np.moveaxis(t, 0, -1)
    - np.moveaxis(t, source=[0, 1], destination=[2, 0])
    - np.moveaxis(t, [0], 1)

numpy.rollaxis:
  signature: "(a: array, axis: int, start: int = 0)"
  helper: rollaxis
  returns: {dtype: a, rank: a, memory: a}
  fuses: true
  examples: ["np.rollaxis(t, 2)", "np.rollaxis(t, 0, 3)", "np.rollaxis(t, axis=0, start=-1)"]

# Given an axis that is longer than one, torch does nothing and NumPy raises.
numpy.squeeze:
  also: [ndarray.squeeze]
  signature: "(a: array, axis: axis = None)"
  torch:
    - when: is_none(axis)
      use: a.squeeze()
  helper: squeeze
  returns:
    - {when: is_int(axis) and rank(a) >= 1, dtype: a, rank: a - 1, memory: a}
    - {dtype: a, memory: a}
  fuses: true
  examples: ["np.squeeze(x)", "t[:1].squeeze(axis=0)", "np.squeeze(t[:1, :1], (0, 1))"]

numpy.expand_dims:
  signature: "(a: array, axis: axis)"
  torch:
    - when: is_int(axis)
      use: a.unsqueeze(axis)
  helper: expand_dims
  returns:
    - {when: is_int(axis), dtype: a, rank: a + 1, memory: a}
    - {dtype: a, memory: a}
  fuses: true
  examples: ["np.expand_dims(x, 0)", "np.expand_dims(x, axis=-1)", "np.expand_dims(m, (3, 0))"]

numpy.atleast_1d:
  signature: "(*arys: array)"
  torch: torch.atleast_1d(*arys)
  helper: atleast_1d
  returns:
    - {when: length(arys) == 1, dtype: arys, rank: "at_least(1, arys)", memory: arys}
    - {kind: tuple, length: length(arys), item: {memory: arys}}
  fuses: true
  examples: ["np.atleast_1d(x)", "np.atleast_1d(s)", "np.atleast_1d(x, [1, 2])"]

numpy.atleast_2d:
  signature: "(*arys: array)"
  torch: torch.atleast_2d(*arys)
  helper: atleast_2d
  returns:
    - {when: length(arys) == 1, dtype: arys, rank: "at_least(2, arys)", memory: arys}
    - {kind: tuple, length: length(arys), item: {memory: arys}}
  fuses: true
  examples: ["np.atleast_2d(x)", "np.atleast_2d(s)", "np.atleast_2d(x, [1, 2])"]

numpy.atleast_3d:
  signature: "(*arys: array)"
  torch: torch.atleast_3d(*arys)
  helper: atleast_3d
  returns:
    - {when: length(arys) == 1, dtype: arys, rank: "at_least(3, arys)", memory: arys}
    - {kind: tuple, length: length(arys), item: {memory: arys}}
  fuses: true
  examples: ["np.atleast_3d(x)", "np.atleast_3d(s)", "np.atleast_3d(x, [1, 2])"]

numpy.ascontiguousarray:
  signature: "(a: array, dtype: dtype = None)"
  torch:
    - when: rank(a) >= 1 and not given(dtype)
      use: a.contiguous()
  helper: ascontiguousarray
  returns: {dtype: dtype or a, rank: "at_least(1, a)", memory: a}
  fuses: true
  examples: ["np.ascontiguousarray(x)", "np.ascontiguousarray(m.T, dtype=np.complex128)"]

numpy.broadcast_to:
  signature: "(array: array, shape: shape, subok=False)"
  torch:
    - when: is_sequence(shape)
      use: torch.broadcast_to(array, shape)
  helper: broadcast_to
  ignores: [subok]
  returns: {dtype: array, rank: length(shape), memory: readonly(array)}
  fuses: true
  examples: ["np.broadcast_to(v, (2, 5))", "np.broadcast_to(s, shape=3)"]

numpy.broadcast_arrays:
  signature: "(*args: array, subok=False)"
  torch:
    - when: is_tensor(args)
      use: torch.broadcast_tensors(*args)
  helper: broadcast_arrays
  ignores: [subok]
  returns:
    - when: always_same_dtype(args)
      kind: tuple
      length: length(args)
      item: {dtype: args, rank: args, memory: args}
    - {kind: tuple, length: length(args), item: {rank: args, memory: args}}
  fuses: true
  examples: ["np.broadcast_arrays(v[:, None], w)", "np.broadcast_arrays(x, s, subok=True)"]

numpy.broadcast_shapes:
  signature: "(*args)"
  helper: broadcast_shapes
  returns: {kind: shape}
  examples: ["np.broadcast_shapes(t.shape, (3, 1), 4)"]

numpy.broadcast:
  signature: "(*arrays: array)"
  helper: Broadcast
  returns: {kind: object}
  examples:
    - np.broadcast(t, s).shape
    - np.broadcast(v, w[:, None]).size
    - list(np.broadcast(v, s))

numpy.lib.stride_tricks.sliding_window_view:
  signature: "(x: array, window_shape: shape, axis: axis = None, *, subok=False, writeable=False)"
  torch:
    - when: is_int(window_shape) and is_int(axis)
      use: x.unfold(axis, window_shape, 1)
    - when: is_int(window_shape) and is_none(axis) and rank(x) == 1
      use: x.unfold(0, window_shape, 1)
  helper: sliding_window_view
  returns:
    - {when: given(writeable), dtype: x, memory: x}
    - {when: is_int(window_shape), dtype: x, rank: x + 1, memory: readonly(x)}
    - {dtype: x, memory: readonly(x)}
  fuses: true
  examples:
    - np.lib.stride_tricks.sliding_window_view(v, 3)
    - np.lib.stride_tricks.sliding_window_view(m, (2, 3))
    - np.lib.stride_tricks.sliding_window_view(t, window_shape=2, axis=-2)
