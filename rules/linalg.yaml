# Norms, decompositions and linear systems. NumPy works on integers in float64.
# The sign of an eigenvector or singular vector is open, so examples look at magnitudes.

numpy.linalg.norm:
  signature: "(x: inexact, ord=None, axis: axis = None, keepdims=False)"
  torch:
    - when: is_none(ord)
      use: torch.linalg.vector_norm(x, dim=axis, keepdim=keepdims)
    - when: ord in (1, 2) and (is_int(axis) or rank(x) == 1)
      use: torch.linalg.vector_norm(x, ord=ord, dim=axis, keepdim=keepdims)
    - when: literal(ord) or is_number(ord)
      use: torch.linalg.norm(x, ord=ord, dim=axis, keepdim=keepdims)
  helper: norm
  returns: &norms {dtype: real(inexact(x)), rank: "reduced(x, axis, keepdims)"}
  fuses: true
  examples:
    - np.linalg.norm(x)
    - np.linalg.norm(t, axis=2)
    - np.linalg.norm(t, axis=(0, 2), keepdims=True)
    - np.linalg.norm(x, 1)
    - np.linalg.norm(x, ord=np.inf)
    - np.linalg.norm(m, 2)
    - np.linalg.norm(m, ord='fro')
    - np.linalg.norm(t, 3, -1)
    - np.linalg.norm([3, 4])

numpy.linalg.vector_norm:
  signature: "(x: inexact, /, *, axis: axis = None, keepdims=False, ord=2)"
  torch:
    - when: (is_none(axis) or is_int(axis)) and not given(ord)
      use: torch.linalg.vector_norm(x, dim=axis, keepdim=keepdims)
    - when: is_none(axis) or is_int(axis)
      use: torch.linalg.vector_norm(x, ord=ord, dim=axis, keepdim=keepdims)
  helper: vector_norm
  returns: *norms
  fuses: true
  examples:
    - np.linalg.vector_norm(x)
    - np.linalg.vector_norm(t, axis=(0, 2), ord=1, keepdims=True)

numpy.linalg.matrix_norm:
  signature: "(x: inexact, /, *, keepdims=False, ord='fro')"
  torch: torch.linalg.matrix_norm(x, ord=ord, keepdim=keepdims)
  returns: {dtype: real(inexact(x))}
  examples: ["np.linalg.matrix_norm(t)", "np.linalg.matrix_norm(m, ord='nuc', keepdims=True)"]

numpy.linalg.inv:
  signature: "(a: inexact)"
  torch: torch.linalg.inv(a)
  returns: &matrix {dtype: inexact(a), rank: a}
  examples: ["np.linalg.inv(m)", "np.linalg.inv([[2, 1], [1, 3]])"]

numpy.linalg.pinv:
  signature: "(a: inexact, rcond=None, hermitian=False, *, rtol=1e-15)"
  torch:
    - when: not given(rcond)
      use: torch.linalg.pinv(a, rtol=rtol, hermitian=hermitian)
    - when: is_number(rcond)
      use: torch.linalg.pinv(a, rtol=rcond, hermitian=hermitian)
  helper: pinv
  returns: *matrix
  examples:
    - np.linalg.pinv(m[:3])
    - np.linalg.pinv(m, rcond=1e-6)
    - np.linalg.pinv(spd, hermitian=True)

numpy.linalg.det:
  signature: "(a: inexact)"
  torch: torch.linalg.det(a)
  returns: {dtype: inexact(a), rank: a - 2}
  examples: ["np.linalg.det(m)", "np.linalg.det(np.stack([m, n]))"]

numpy.linalg.slogdet:
  signature: "(a: inexact)"
  torch: torch.linalg.slogdet(a)
  returns:
    kind: tuple
    items: [{dtype: inexact(a), rank: a - 2}, {dtype: real(inexact(a)), rank: a - 2}]
  examples: ["np.linalg.slogdet(m)", "np.linalg.slogdet(m).logabsdet"]

# Where `b` has one axis fewer than a stack of matrices, torch may read it as a stack of vectors.
numpy.linalg.solve:
  signature: "(a: inexact, b: inexact)"
  torch:
    - when: is_tensor(a, b) and same_dtype(a, b) and (rank(a) == 2 or rank(b) == 1)
      use: torch.linalg.solve(a, b)
  helper: solve
  returns:
    - {when: rank(a) == 2, dtype: "promote(inexact(a), inexact(b))", rank: b}
    - {dtype: "promote(inexact(a), inexact(b))"}
  examples:
    - np.linalg.solve(m, n)
    - np.linalg.solve(m, v[:4])
    - np.linalg.solve(np.stack([m, n, m, n]), n)
    - np.linalg.solve(m, [1, 0, 0, 2])

numpy.linalg.lstsq:
  signature: "(a: inexact, b: inexact, rcond=None)"
  helper: lstsq
  returns:
    kind: tuple
    items:
      - {dtype: "promote(inexact(a), inexact(b))", rank: b}
      - &magnitudes {dtype: "real(promote(inexact(a), inexact(b)))", rank: 1}
      - {dtype: int32, rank: 0}
      - *magnitudes
  host: true
  examples:
    - np.linalg.lstsq(m[:, :2], v[:4], rcond=None)
    - np.linalg.lstsq(m[:2], n[:2], rcond=-1)

numpy.linalg.tensorsolve:
  signature: "(a: inexact, b: inexact, axes: axis = None)"
  helper: tensorsolve
  returns: {dtype: "promote(inexact(a), inexact(b))"}
  examples: ["np.linalg.tensorsolve(m.reshape(4, 2, 2), v[:4])"]

numpy.linalg.tensorinv:
  signature: "(a: inexact, ind: int = 2)"
  torch: torch.linalg.tensorinv(a, ind)
  returns: *matrix
  examples: ["np.linalg.tensorinv(m.reshape(2, 2, 4))"]

numpy.linalg.cholesky:
  signature: "(a: inexact, /, *, upper=False)"
  torch: torch.linalg.cholesky(a, upper=upper)
  returns: *matrix
  examples: ["np.linalg.cholesky(spd)", "np.linalg.cholesky(spd, upper=True)"]

numpy.linalg.qr:
  signature: "(a: inexact, mode='reduced')"
  torch:
    - when: not given(mode)
      use: torch.linalg.qr(a)
    - when: mode in ('reduced', 'complete')
      use: torch.linalg.qr(a, mode=mode)
  helper: qr
  returns:
    - {when: mode == 'r', dtype: inexact(a), rank: a}
    - {when: "mode in ('reduced', 'complete')", kind: tuple, items: [*matrix, *matrix]}
    - {kind: unknown}
  examples:
    - np.linalg.qr(m[:, :3])
    - {code: "np.linalg.qr(m[:, :2], mode='complete').R", dtypes: [int64, complex128]}
    - np.linalg.qr(m, 'r')
    - {code: "np.linalg.qr(m, 'raw')", dtypes: [int64, complex128]}

numpy.linalg.svd:
  signature: "(a: inexact, full_matrices=True, compute_uv=True, hermitian=False)"
  torch:
    - when: compute_uv == True and not given(full_matrices)
      use: torch.linalg.svd(a)
    - when: compute_uv == True and full_matrices in (True, False) and not is_int(full_matrices)
      use: torch.linalg.svd(a, full_matrices=full_matrices)
    - when: compute_uv == False and literal(full_matrices)
      use: torch.linalg.svdvals(a)
  helper: svd
  returns:
    - when: compute_uv == True
      kind: tuple
      items: [*matrix, &spectrum {dtype: real(inexact(a)), rank: a - 1}, *matrix]
    - {when: compute_uv == False, dtype: real(inexact(a)), rank: a - 1}
    - {kind: unknown}
  examples:
    - np.linalg.svd(m).S
    - u, d, vh = np.linalg.svd(m[:3], full_matrices=False); (u * d) @ vh
    - np.linalg.svd(m[:3], 0)[2].shape[0]
    - np.linalg.svd(t, compute_uv=False)
    - np.linalg.svd(spd, hermitian=True)[1]

numpy.linalg.svdvals:
  signature: "(a: inexact, /)"
  torch: torch.linalg.svdvals(a)
  returns: *spectrum
  examples: ["np.linalg.svdvals(m)"]

numpy.linalg.eig:
  signature: "(a: inexact)"
  helper: eig
  returns:
    kind: tuple
    items:
      - &eigenvalues {dtype: "either(inexact(a), complex(inexact(a)))", rank: a - 1}
      - {dtype: "either(inexact(a), complex(inexact(a)))", rank: a}
  host: true
  examples: ["np.sort(abs(np.linalg.eig(m)[0]))", "np.linalg.eig(np.triu(m)).eigenvalues"]

numpy.linalg.eigvals:
  signature: "(a: inexact)"
  helper: eigvals
  returns: *eigenvalues
  host: true
  examples: ["np.sort(abs(np.linalg.eigvals(m)))", "np.linalg.eigvals([[0, -1], [1, 0]])"]

numpy.linalg.eigh:
  signature: "(a: inexact, UPLO='L')"
  torch:
    - when: not given(UPLO)
      use: torch.linalg.eigh(a)
    - use: torch.linalg.eigh(a, UPLO=UPLO)
  returns: {kind: tuple, items: [*spectrum, *matrix]}
  examples:
    - np.linalg.eigh(spd).eigenvalues
    - d, u = np.linalg.eigh(spd, UPLO='U'); (u * d) @ u.conj().T

numpy.linalg.eigvalsh:
  signature: "(a: inexact, UPLO='L')"
  torch:
    - when: not given(UPLO)
      use: torch.linalg.eigvalsh(a)
    - use: torch.linalg.eigvalsh(a, UPLO=UPLO)
  returns: *spectrum
  examples: ["np.linalg.eigvalsh(spd)", "np.linalg.eigvalsh(spd, 'U')"]

numpy.linalg.matrix_rank:
  signature: "(A: inexact, tol=None, hermitian=False, *, rtol=None)"
  torch:
    - when: rank(A) >= 2 and (is_none(tol) or positive(tol))
      use: torch.linalg.matrix_rank(A, atol=tol, hermitian=hermitian)
  helper: matrix_rank
  returns: {dtype: int64}
  differentiable: false
  examples:
    - np.linalg.matrix_rank(m)
    - np.linalg.matrix_rank(t, tol=0.3)
    - int(np.linalg.matrix_rank(v))

numpy.linalg.cond:
  signature: "(x: inexact, p=None)"
  helper: condition_number
  returns: {dtype: real(inexact(x)), rank: x - 2}
  examples: ["np.linalg.cond(m)", "np.linalg.cond(m, 1)", "np.linalg.cond([[0, 0], [0, 0]])"]
