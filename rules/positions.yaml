# Making indices, and converting between flat positions and coordinates.

numpy.nonzero:
  also: [ndarray.nonzero]
  signature: "(a: array)"
  torch:
    - use: torch.nonzero(a, as_tuple=True)
      method: a.nonzero(as_tuple=True)
  helper: nonzero
  returns: {kind: tuple, length: a, item: &vector {dtype: int64, rank: 1}}
  host: true
  differentiable: false
  examples: ["np.nonzero(x)", "m.nonzero()[-1]"]

numpy.flatnonzero:
  signature: "(a: array)"
  torch:
    - when: rank(a) == 1
      use: torch.nonzero(a).ravel()
    - use: torch.nonzero(a.ravel()).ravel()
  returns: {dtype: int64, rank: 1}
  host: true
  differentiable: false
  examples: ["np.flatnonzero(x)"]

numpy.argwhere:
  signature: "(a: array)"
  torch: torch.argwhere(a)
  returns: {dtype: int64, rank: 2}
  host: true
  differentiable: false
  examples: ["np.argwhere(x)"]

numpy.ix_:
  signature: "(*args: array)"
  helper: ix_
  returns: {kind: tuple, length: length(args), item: {rank: length(args), memory: args}}
  examples:
    - np.ix_(idx, [0, 1])
    - {code: "m[np.ix_([True, False, True, True], range(2))]", dtypes: [int64]}
    - np.ix_([], idx)

numpy.s_:
  helper: s_
  indexable: true
  returns: {kind: unknown}
  examples: ["t[np.s_[1:, ::2]]"]

numpy.index_exp:
  helper: index_exp
  indexable: true
  returns: {kind: tuple}
  examples: ["t[np.index_exp[1:]]"]

numpy.ndindex:
  signature: "(*shape: shape)"
  helper: ndindex
  returns: {kind: iterator, item: {kind: shape, rank: length(shape)}}
  examples: ["list(np.ndindex(x.shape))", "list(np.ndindex(2, 3))"]

numpy.ndenumerate:
  signature: "(arr: array)"
  helper: ndenumerate
  returns:
    kind: iterator
    item: {kind: tuple, items: [{kind: shape, rank: arr}, {dtype: arr, rank: 0}]}
  examples: ["list(np.ndenumerate(x))"]

numpy.unravel_index:
  signature: "(indices: array, shape: shape, order='C')"
  helper: unravel_index
  returns: {kind: tuple, length: length(shape), item: {dtype: int64, rank: indices}}
  finding: &fortran {code: fortran-order, when: "not order == 'C'"}
  host: true
  differentiable: false
  examples:
    - np.unravel_index(17, t.shape)
    - np.unravel_index([3, 22], shape=(2, 3, 4), order='F')

numpy.ravel_multi_index:
  signature: "(multi_index, dims: shape, mode='raise', order='C')"
  helper: ravel_multi_index
  returns: {dtype: int64}
  finding: *fortran
  host: true
  differentiable: false
  examples:
    - np.ravel_multi_index((1, 2), (3, 4))
    - np.ravel_multi_index((idx, idx), (2, 3), ('clip', 'wrap'), order='F')

numpy.diag_indices:
  signature: "(n: int, ndim: int = 2)"
  torch: (torch.arange(n),) * ndim
  returns: {kind: tuple, item: *vector}
  examples: ["np.diag_indices(3)", "np.diag_indices(2, ndim=3)"]

numpy.diag_indices_from:
  signature: "(arr: array)"
  helper: diag_indices_from
  returns: {kind: tuple, length: arr, item: *vector}
  differentiable: false
  examples: ["np.diag_indices_from(m)"]

numpy.mask_indices:
  signature: "(n: int, mask_func: callable, k=0)"
  helper: mask_indices
  returns: &pair {kind: tuple, length: 2, item: *vector}
  host: true
  examples: ["np.mask_indices(3, np.triu, 1)"]

numpy.triu_indices:
  signature: "(n: int, k: int = 0, m: int = None)"
  torch:
    - when: not given(m)
      use: tuple(torch.triu_indices(n, n, k))
  helper: triu_indices
  returns: *pair
  examples: ["np.triu_indices(3)", "np.triu_indices(4, k=1)", "np.triu_indices(4, -1, 2)"]

numpy.triu_indices_from:
  signature: "(arr: array, k: int = 0)"
  helper: triu_indices_from
  returns: *pair
  differentiable: false
  examples: ["np.triu_indices_from(t[0], k=1)"]

numpy.tril_indices:
  signature: "(n: int, k: int = 0, m: int = None)"
  torch:
    - when: not given(m)
      use: tuple(torch.tril_indices(n, n, k))
  helper: tril_indices
  returns: *pair
  examples: ["np.tril_indices(3)", "np.tril_indices(4, k=1)", "np.tril_indices(4, -1, 2)"]

numpy.tril_indices_from:
  signature: "(arr: array, k: int = 0)"
  helper: tril_indices_from
  returns: *pair
  differentiable: false
  examples: ["np.tril_indices_from(t[0], k=1)"]
