# scipy.special. SciPy computes in float32 or float64, and takes complex numbers where torch may not.

scipy.special.expit: &special
  signature: "(x: array, /)"
  torch:
    - {when: is_float(x), use: torch.sigmoid(x)}
    - use: in_scipy_precision(torch.sigmoid, x)
  returns: {dtype: "either(inexact(x), promote(inexact(x), float64))", rank: x}
  fuses: true
  examples: ["scipy.special.expit(x)"]

scipy.special.logit:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.logit(x)}
    - use: in_scipy_precision(torch.logit, x)
  examples: ["scipy.special.logit(np.abs(x) / 9)"]

scipy.special.log_expit:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.nn.functional.logsigmoid(x)}
    - use: in_scipy_precision(torch.nn.functional.logsigmoid, x)
  examples: ["scipy.special.log_expit(x)"]

scipy.special.gammaln:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.lgamma(x)}
    - use: in_scipy_precision(torch.lgamma, x)
  examples: ["scipy.special.gammaln(x)"]

scipy.special.entr:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.entr(x)}
    - use: torch.special.entr(promoted(x, torch.ones((), dtype=torch.float32))[0])
  returns: {dtype: "promote(x, float32)", rank: x}
  examples: ["scipy.special.entr(x)"]

scipy.special.erfinv:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.erfinv(x)}
    - use: in_scipy_precision(torch.erfinv, x)
  examples: ["scipy.special.erfinv(np.abs(x) / 9)"]

scipy.special.ndtri:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.ndtri(x)}
    - use: in_scipy_precision(torch.special.ndtri, x)
  examples: ["scipy.special.ndtri(np.abs(x) / 9)"]

scipy.special.i0:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.i0(x)}
    - use: in_scipy_precision(torch.i0, x)
  examples: ["scipy.special.i0(x)"]

scipy.special.i0e:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.i0e(x)}
    - use: in_scipy_precision(torch.special.i0e, x)
  examples: ["scipy.special.i0e(x)"]

scipy.special.i1:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.i1(x)}
    - use: in_scipy_precision(torch.special.i1, x)
  examples: ["scipy.special.i1(x)"]

scipy.special.i1e:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.i1e(x)}
    - use: in_scipy_precision(torch.special.i1e, x)
  examples: ["scipy.special.i1e(x)"]

scipy.special.k0:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.modified_bessel_k0(x)}
    - use: in_scipy_precision(torch.special.modified_bessel_k0, x)
  differentiable: false
  examples: ["scipy.special.k0(np.abs(x) + 1)"]

scipy.special.k1:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.modified_bessel_k1(x)}
    - use: in_scipy_precision(torch.special.modified_bessel_k1, x)
  differentiable: false
  examples: ["scipy.special.k1(np.abs(x) + 1)"]

scipy.special.k0e:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.scaled_modified_bessel_k0(x)}
    - use: in_scipy_precision(torch.special.scaled_modified_bessel_k0, x)
  differentiable: false
  examples: ["scipy.special.k0e(np.abs(x) + 1)"]

scipy.special.k1e:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.scaled_modified_bessel_k1(x)}
    - use: in_scipy_precision(torch.special.scaled_modified_bessel_k1, x)
  differentiable: false
  examples: ["scipy.special.k1e(np.abs(x) + 1)"]

scipy.special.exp2:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.exp2(x)}
    - use: in_scipy_precision(torch.exp2, x)
  examples: ["scipy.special.exp2(x)"]

# These stay on SciPy where the argument may be complex in a call with float64 arrays.
scipy.special.erf:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.erf(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.erf, x)"}
  examples: ["scipy.special.erf(x.real)"]

scipy.special.erfc:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.erfc(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.erfc, x)"}
  examples: ["scipy.special.erfc(x.real)"]

scipy.special.erfcx:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.erfcx(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.special.erfcx, x)"}
  examples: ["scipy.special.erfcx(x.real)"]

scipy.special.log_ndtr:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.special.log_ndtr(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.special.log_ndtr, x)"}
  examples: ["scipy.special.log_ndtr(x.real)"]

scipy.special.digamma:
  <<: *special
  also: [scipy.special.psi]
  torch:
    - {when: is_float(x), use: torch.digamma(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.digamma, x)"}
  examples: ["scipy.special.digamma(x.real)"]

scipy.special.expm1:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.expm1(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.expm1, x)"}
  examples: ["scipy.special.expm1(x.real)"]

scipy.special.log1p:
  <<: *special
  torch:
    - {when: is_float(x), use: torch.log1p(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(torch.log1p, x)"}
  examples: ["scipy.special.log1p(x.real)"]

scipy.special.gamma:
  <<: *special
  torch:
    - {when: is_float(x), use: gamma_function(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(gamma_function, x)"}
  examples: ["scipy.special.gamma(x.real)"]

scipy.special.ndtr:
  <<: *special
  torch:
    - {when: is_float(x), use: normal_cdf(x)}
    - {when: usually(real(x)), use: "in_scipy_precision(normal_cdf, x)"}
  examples: ["scipy.special.ndtr(x.real)"]

scipy.special.xlogy: &pair
  signature: "(x1: operand, x2: operand, /)"
  torch: [{when: "usually(real(x1, x2))", use: "in_scipy_precision(torch.xlogy, x1, x2)"}]
  returns: {dtype: "either(inexact(promote(x1, x2)), promote(x1, x2, float64))", rank: "broadcast(x1, x2)"}
  examples: ["scipy.special.xlogy(np.abs(x) + 1, np.abs(y) + 0.5)"]

scipy.special.xlog1py:
  <<: *pair
  torch: [{when: "usually(real(x1, x2))", use: "in_scipy_precision(torch.special.xlog1py, x1, x2)"}]
  examples: ["scipy.special.xlog1py(np.abs(x) + 1, np.abs(y) + 0.5)"]

scipy.special.logsumexp:
  signature: "(a: inexact, axis: axis = None, b: array = None, keepdims=False)"
  torch:
    - {when: length(axis) >= 1, use: "torch.logsumexp(a, dim=axis, keepdim=keepdims)"}
  helper: logsumexp
  returns:
    - {when: not given(b) and not given(keepdims), dtype: inexact(a), rank: "reduced(a, axis)"}
    - {when: not given(b), dtype: inexact(a)}
    - {dtype: any}
  fuses: true
  examples: ["scipy.special.logsumexp(x.real)", "scipy.special.logsumexp(m.real, 1, keepdims=True)", "scipy.special.logsumexp(v.real, b=np.abs(w))"]

scipy.special.softmax: &softmax
  signature: "(x: inexact, axis: axis = None)"
  torch: [{when: is_int(axis) and is_float(x), use: "torch.softmax(x, dim=axis)"}]
  helper: softmax
  returns: {dtype: floating(x), rank: x}
  fuses: true
  examples: ["scipy.special.softmax(m.real)", "scipy.special.softmax(t.real, axis=1)"]

scipy.special.log_softmax:
  <<: *softmax
  torch: [{when: is_int(axis) and is_float(x), use: "torch.log_softmax(x, dim=axis)"}]
  helper: log_softmax
  examples: ["scipy.special.log_softmax(m.real * 1.0)", "scipy.special.log_softmax(t.real * 1.0, axis=1)"]
