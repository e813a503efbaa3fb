# Products of vectors, matrices and tensors. torch wants one dtype on both sides, and not bool.

numpy.dot:
  also: [ndarray.dot]
  signature: "(a: array, b: array, out: out = None)"
  torch:
    - when: >-
        is_tensor(a, b) and same_dtype(a, b) and usually(signed(a)) and rank(a) >= 1 and rank(b)
        in (1, 2)
      use: a @ b
  helper: dot
  returns:
    - {when: rank(a) >= 1 and rank(b) == 1, dtype: "promote(a, b)", rank: a - 1}
    - {when: rank(a) >= 1 and rank(b) == 2, dtype: "promote(a, b)", rank: a}
    - {when: rank(a) == 1 and rank(b) >= 1, dtype: "promote(a, b)", rank: b - 1}
    - {when: rank(a) == 2 and rank(b) >= 1, dtype: "promote(a, b)", rank: b}
    - {dtype: "promote(a, b)"}
  examples:
    - np.dot(v, w)
    - m.dot(n)
    - np.dot(t, m[0])
    - np.dot(x, y)
    - np.dot(t, t.swapaxes(1, 2))
    - np.dot(v, s)
    - np.dot(m, [1, 0, 0, 1])
    - np.dot(m, m, out=n)

numpy.matmul:
  also: [numpy.linalg.matmul]
  signature: "(x1: array, x2: array, /, out: out = None, *, dtype: dtype = None)"
  torch:
    - when: is_tensor(x1, x2) and same_dtype(x1, x2) and usually(signed(x1))
      use: x1 @ x2
  helper: matrix_product
  returns:
    - {when: rank(x1) >= 2 and rank(x2) >= 2, dtype: "promote(x1, x2)", rank: "broadcast(x1, x2)"}
    - {when: rank(x2) == 1, dtype: "promote(x1, x2)", rank: x1 - 1}
    - {when: rank(x1) == 1, dtype: "promote(x1, x2)", rank: x2 - 1}
    - {dtype: "promote(x1, x2)"}
  examples:
    - np.matmul(m, n)
    - np.matmul(t, m[0])
    - np.linalg.matmul(v, w)
    - np.matmul(m, m, out=m.copy())

numpy.inner:
  signature: "(a: array, b: array, /)"
  torch:
    - when: is_tensor(a, b) and same_dtype(a, b) and usually(is_inexact(a))
      use: torch.inner(a, b)
  helper: inner
  returns:
    - {when: rank(a) >= 1 and rank(b) == 1, dtype: "promote(a, b)", rank: a - 1}
    - {dtype: "promote(a, b)"}
  examples: ["np.inner(x, y)", "np.inner(t, m)", "np.inner(v, s)"]

numpy.outer:
  signature: "(a: array, b: array, out: out = None)"
  torch:
    - when: is_tensor(a, b) and promotes(a, b) and rank(a) == 1 and rank(b) == 1
      use: torch.outer(a, b)
  helper: outer
  returns: {dtype: "promote(a, b)", rank: 2}
  fuses: true
  examples: ["np.outer(x, y)", "np.outer(v, [1, 2])"]

numpy.linalg.outer:
  signature: "(x1: array, x2: array, /)"
  torch: torch.outer(*promoted(x1, x2))
  returns: {dtype: "promote(x1, x2)", rank: 2}
  fuses: true
  examples: ["np.linalg.outer(v, w)"]

numpy.vdot:
  signature: "(a: array, b: array, /)"
  torch:
    - when: >-
        is_tensor(a, b) and same_dtype(a, b) and usually(is_inexact(a)) and rank(a) == 1 and
        rank(b) == 1
      use: torch.vdot(a, b)
  helper: vdot
  returns: {dtype: "promote(a, b)", rank: 0}
  examples: ["np.vdot(x, y)"]

numpy.vecdot:
  also: [numpy.linalg.vecdot]
  signature: "(x1: array, x2: array, /, out: out = None, *, axis: int = -1)"
  helper: vecdot
  returns: {dtype: "promote(x1, x2)", rank: "broadcast(x1, x2) - 1"}
  fuses: true
  examples: ["np.vecdot(x, y)", "np.linalg.vecdot(t, m[0, :2], axis=0)"]

numpy.matvec:
  signature: "(x1: array, x2: array, /)"
  helper: matvec
  returns: {dtype: "promote(x1, x2)"}
  examples: ["np.matvec(t, m[0])", "np.matvec(m, n)"]

numpy.vecmat:
  signature: "(x1: array, x2: array, /)"
  helper: vecmat
  returns: {dtype: "promote(x1, x2)"}
  examples: ["np.vecmat(t, m)"]

numpy.tensordot:
  also: [numpy.linalg.tensordot]
  signature: "(a: array, b: array, axes=2)"
  torch:
    - when: is_tensor(a, b) and same_dtype(a, b) and usually(is_inexact(a)) and is_int(axes)
      use: torch.tensordot(a, b, dims=axes)
  helper: tensordot
  returns: {dtype: "promote(a, b)"}
  examples:
    - np.tensordot(m, n)
    - np.tensordot(x, y, axes=0)
    - np.tensordot(t, m, (2, 1))
    - np.linalg.tensordot(t, t, axes=([0, 2], [0, -1]))

numpy.einsum:
  signature: >-
    (subscripts, /, *operands: array, out: out = None, dtype: dtype = None, order='K',
    casting='safe', optimize=False)
  torch:
    - when: >-
        literal(subscripts) and is_tensor(operands) and same_dtype(operands) and
        usually(is_inexact(operands))
      use: torch.einsum(subscripts, *operands)
  helper: einsum
  ignores: [optimize]
  returns:
    - when: literal(subscripts) and length(operands) == 1
      dtype: promote(operands)
      memory: operands
    - {when: literal(subscripts), dtype: promote(operands)}
    - {when: length(operands) <= 2, memory: subscripts}
    - {}
  examples:
    - np.einsum('ij,jk->ik', m, n)
    - np.einsum('...i,...i', x, y, optimize=True)
    - np.einsum('ii', m)
    - {code: "np.einsum('ii->i', m)", dtypes: [int16, float64]}
    - np.einsum('abi,ij,j->ba', t, m, n[0])
    - np.einsum(m, [0, 1], n, [1, 2], [2, 0])

numpy.kron:
  signature: "(a: array, b: array)"
  helper: kron
  returns: {dtype: "promote(a, b)", rank: "broadcast(a, b)"}
  fuses: true
  examples: ["np.kron(x, y)", "np.kron(m.T, n)", "np.kron(v, m)"]

numpy.cross:
  signature: >-
    (a: array, b: array, axisa: int = -1, axisb: int = -1, axisc: int = -1, axis: axis = None)
  helper: cross
  returns: {dtype: "promote(a, b)", rank: "either(broadcast(a, b), broadcast(a, b) - 1)"}
  fuses: true
  examples:
    - np.cross(v[:3], w[:3])
    - np.cross(m[:3, :3], n[:3, :3])
    - np.cross(m[:, :3], [0, 0, 1])
    - np.cross(t, t[:1], axis=1)

numpy.linalg.cross:
  signature: "(x1: array, x2: array, /, *, axis: int = -1)"
  torch:
    - when: >-
        is_tensor(x1, x2) and same_dtype(x1, x2)
        and (rank(x1) == 1 and rank(x2) == 1 or rank(x1) == 2 and rank(x2) == 2)
      use: torch.linalg.cross(x1, x2, dim=axis)
    - use: cross(x1, x2, axis=axis)
  returns: {dtype: "promote(x1, x2)", rank: "broadcast(x1, x2)"}
  fuses: true
  examples: ["np.linalg.cross(v[:3], w[:3])", "np.linalg.cross(m[:, :3], v[:3])"]

numpy.trace:
  also: [ndarray.trace]
  signature: "(a: array, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: dtype = None)"
  torch:
    - when: rank(a) == 2 and signed(a)
      use: torch.trace(a)
      method: a.trace()
    - when: usually(signed(a))
      use: a.diagonal().sum(-1)
  helper: trace
  returns: {dtype: summed(a), rank: a - 2}
  fuses: true
  examples:
    - np.trace(x)
    - m.trace(1)
    - np.trace(t, axis1=1, axis2=2)
    - np.trace(m, dtype=complex)

numpy.linalg.trace:
  signature: "(x: array, /, *, offset: int = 0, dtype: dtype = None)"
  torch: trace(x, offset, -2, -1, dtype=dtype)
  returns: {dtype: summed(x), rank: x - 2}
  fuses: true
  examples: ["np.linalg.trace(t, offset=1)"]

numpy.linalg.multi_dot:
  signature: "(arrays: arrays)"
  torch:
    - when: is_tensor(arrays) and always_same_dtype(arrays) and is_inexact(arrays)
      use: torch.linalg.multi_dot(arrays)
  helper: multi_dot
  returns: {dtype: promote(arrays)}
  examples: ["np.linalg.multi_dot([m, n, m])", "np.linalg.multi_dot((m[0], n, m[1]))"]

numpy.linalg.matrix_power:
  signature: "(a: array, n: int)"
  torch:
    - when: is_inexact(a)
      use: torch.linalg.matrix_power(a, n)
  helper: matrix_power
  returns: {dtype: "either(a, inexact(a))", rank: a, memory: a}
  examples:
    - np.linalg.matrix_power(m, 3)
    - np.linalg.matrix_power(m, 0)
    - np.linalg.matrix_power(m, -1)
