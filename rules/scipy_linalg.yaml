# The parts of `scipy.linalg` that torch has. The check for finite input reads it on the host.
# The `overwrite_*` options permit a write and promise none. Options left out here are bridged.

scipy.linalg.inv:
  signature: "(a: array, overwrite_a=False, check_finite=True)"
  torch: torch.linalg.inv(lapack_input(a, check_finite))
  ignores: [overwrite_a]
  returns: &matrix {dtype: &lapack "promote(float32, a)", rank: a}
  host: true
  examples: ["scipy.linalg.inv(m)"]

scipy.linalg.pinv:
  signature: "(a: array, *, rtol=None, check_finite=True)"
  torch: torch.linalg.pinv(lapack_input(a, check_finite), rtol=rtol)
  returns: *matrix
  host: true
  examples: ["scipy.linalg.pinv(m[:3])", "scipy.linalg.pinv(m, rtol=1e-5)"]

scipy.linalg.det:
  signature: "(a: array, overwrite_a=False, check_finite=True)"
  torch: scipy_det(a, check_finite)
  ignores: [overwrite_a]
  returns: {dtype: "promote(float64, a)", rank: a - 2}
  host: true
  examples: [{code: "scipy.linalg.det(m)", dtypes: [int64, float64, complex128]}]

scipy.linalg.expm:
  signature: "(A: inexact)"
  helper: expm
  returns: {dtype: inexact(A), rank: A}
  host: true
  examples:
    - {code: "scipy.linalg.expm(m / 10)", dtypes: [int64, float64, complex128]}
    - {code: "scipy.linalg.expm(m)", dtypes: [float64]}

scipy.linalg.norm:
  signature: "(a: array, ord=None, axis: axis = None, keepdims=False, check_finite=True)"
  helper: scipy_norm
  returns: {dtype: real(inexact(a)), rank: "reduced(a, axis, keepdims)"}
  host: true
  examples: ["float(scipy.linalg.norm(v))", "scipy.linalg.norm(t, 1, axis=1)"]

scipy.linalg.block_diag:
  signature: "(*arrs: array)"
  helper: block_diag
  returns: {rank: 2}
  examples: ["scipy.linalg.block_diag(m, v, 2)"]

scipy.linalg.solve:
  signature: >-
    (a: array, b: array, lower=False, overwrite_a=False, overwrite_b=False, check_finite=True,
    assume_a=None, transposed=False)
  torch: >-
    scipy_solve(a, b, lower=lower, check_finite=check_finite, assume_a=assume_a,
    transposed=transposed)
  ignores: [overwrite_a, overwrite_b]
  returns: {dtype: "promote(float32, inexact(promote(a, b)))"}
  host: true
  examples:
    - scipy.linalg.solve(m, v[:4])
    - scipy.linalg.solve(spd, n, assume_a='pos')
    - scipy.linalg.solve(m, n, assume_a='sym', lower=True)

scipy.linalg.solve_triangular:
  signature: >-
    (a: array, b: array, trans=0, lower=False, unit_diagonal=False, overwrite_b=False,
    check_finite=True)
  torch: >-
    solve_triangular(a, b, trans=trans, lower=lower, unit_diagonal=unit_diagonal,
    check_finite=check_finite)
  ignores: [overwrite_b]
  returns: {dtype: "promote(float32, a, b)"}
  host: true
  examples:
    - scipy.linalg.solve_triangular(m, v[:4])
    - scipy.linalg.solve_triangular(m, n, trans='T', lower=True)

scipy.linalg.cholesky:
  signature: "(a: array, lower=False, overwrite_a=False, check_finite=True)"
  torch: scipy_cholesky(a, lower=lower, check_finite=check_finite)
  ignores: [overwrite_a]
  returns: {dtype: *lapack, rank: "at_least(2, a)"}
  host: true
  examples: ["scipy.linalg.cholesky(spd)", "scipy.linalg.cholesky(spd, lower=True)"]

scipy.linalg.cho_factor:
  signature: "(a: array, lower=False, overwrite_a=False, check_finite=True)"
  torch: cho_factor(a, lower=lower, check_finite=check_finite)
  ignores: [overwrite_a]
  returns: {kind: tuple, items: [{dtype: *lapack, rank: "at_least(2, a)"}, {kind: lower}]}
  host: true
  examples: ["scipy.linalg.cho_factor(spd)[0]"]

scipy.linalg.cho_solve:
  signature: "(c_and_lower, b: array, overwrite_b=False, check_finite=True)"
  torch: cho_solve(c_and_lower, b, check_finite=check_finite)
  ignores: [overwrite_b]
  host: true
  examples: ["scipy.linalg.cho_solve(scipy.linalg.cho_factor(spd, lower=True), v[:4])"]

scipy.linalg.lu:
  signature: "(a: array, permute_l=False, overwrite_a=False, check_finite=True)"
  torch: scipy_lu(a, permute_l=permute_l, check_finite=check_finite)
  ignores: [overwrite_a]
  returns: &factors
    kind: tuple
    item: {dtype: "either(promote(float32, a), real(promote(float32, a)))", rank: a}
  host: true
  examples: ["scipy.linalg.lu(m[:3])", "scipy.linalg.lu(m, permute_l=True)"]

scipy.linalg.lu_factor:
  signature: "(a: array, overwrite_a=False, check_finite=True)"
  torch: lu_factor(a, check_finite=check_finite)
  ignores: [overwrite_a]
  returns: {kind: tuple, items: [*matrix, {dtype: int32, rank: a - 1}]}
  host: true
  examples: ["scipy.linalg.lu_factor(m)"]

scipy.linalg.lu_solve:
  signature: "(lu_and_piv, b: array, trans=0, overwrite_b=False, check_finite=True)"
  torch: lu_solve(lu_and_piv, b, trans=trans, check_finite=check_finite)
  ignores: [overwrite_b]
  host: true
  examples: ["scipy.linalg.lu_solve(scipy.linalg.lu_factor(m), v[:4], trans=1)"]

scipy.linalg.qr:
  signature: "(a: array, overwrite_a=False, lwork=None, mode='full', *, check_finite=True)"
  torch:
    - when: mode in ('full', 'r', 'economic')
      use: scipy_qr(a, mode=mode, check_finite=check_finite)
  ignores: [overwrite_a, lwork]
  returns: *factors
  host: true
  examples:
    - scipy.linalg.qr(m[:, :3], mode='economic')
    - {code: "scipy.linalg.qr(m[:, :3], mode='r')", dtypes: [int64, complex128]}

scipy.linalg.svd:
  signature: >-
    (a: array, full_matrices=True, compute_uv=True, overwrite_a=False, check_finite=True,
    lapack_driver='gesdd')
  torch: scipy_svd(a, full_matrices=full_matrices, compute_uv=compute_uv, check_finite=check_finite)
  ignores: [overwrite_a, lapack_driver]
  returns:
    - when: compute_uv == True
      kind: tuple
      items: [*matrix, &spectrum {dtype: &real "real(promote(float32, a))", rank: a - 1}, *matrix]
    - {when: compute_uv == False, dtype: *real, rank: a - 1}
    - {kind: unknown}
  host: true
  examples:
    - scipy.linalg.svd(m[:3], full_matrices=False)[1]
    - scipy.linalg.svd(m, compute_uv=False)

scipy.linalg.svdvals:
  signature: "(a: array, overwrite_a=False, check_finite=True)"
  torch: torch.linalg.svdvals(lapack_input(a, check_finite))
  ignores: [overwrite_a]
  returns: *spectrum
  host: true
  examples: ["scipy.linalg.svdvals(m)"]

scipy.linalg.eig:
  signature: "(a: array, *, overwrite_a=False, check_finite=True)"
  torch: scipy_eig(a, check_finite=check_finite)
  ignores: [overwrite_a]
  returns:
    kind: tuple
    items:
      - &eigenvalues {dtype: "complex(promote(float32, a))", rank: a - 1}
      - {rank: a}
  host: true
  examples: ["scipy.linalg.eig(np.triu(m))[0]"]

scipy.linalg.eigvals:
  signature: "(a: array, *, overwrite_a=False, check_finite=True)"
  torch: torch.linalg.eigvals(lapack_input(a, check_finite))
  ignores: [overwrite_a]
  returns: *eigenvalues
  host: true
  examples: ["scipy.linalg.eigvals(np.triu(m))"]

scipy.linalg.eigh:
  signature: >-
    (a: array, b=None, *, lower=True, eigvals_only=False, overwrite_a=False, overwrite_b=False,
    check_finite=True, driver=None)
  torch: scipy_eigh(a, b=b, lower=lower, eigvals_only=eigvals_only, check_finite=check_finite)
  ignores: [overwrite_a, overwrite_b, driver]
  returns:
    - when: eigvals_only == False
      kind: tuple
      items:
        - &levels {dtype: "real(promote(float32, a, b))", rank: a - 1}
        - {dtype: "promote(float32, a, b)", rank: a}
    - {when: eigvals_only == True, rank: a - 1}
    - {kind: unknown}
  host: true
  examples: ["scipy.linalg.eigh(spd)[0]", "d, u = scipy.linalg.eigh(spd + 1, spd); u @ u.conj().T"]

scipy.linalg.eigvalsh:
  signature: >-
    (a: array, b=None, *, lower=True, overwrite_a=False, overwrite_b=False, check_finite=True,
    driver=None)
  torch: scipy_eigh(a, b=b, lower=lower, eigvals_only=True, check_finite=check_finite)
  ignores: [overwrite_a, overwrite_b, driver]
  returns: *levels
  host: true
  examples: ["scipy.linalg.eigvalsh(spd)"]
