# Polynomials as vectors of coefficients. The `poly1d` class stays on NumPy.

numpy.polyval:
  signature: "(p: array, x: array)"
  helper: polyval
  returns: {dtype: "promote(p, x)", rank: "broadcast(x, p - 1)"}
  fuses: true
  examples: ["np.polyval(v[:3], x)", "np.polyval([1, 0, -2], v)"]

numpy.polyfit:
  signature: "(x: array, y: array, deg: int, rcond=None, full=False, w=None, cov=False)"
  helper: polyfit
  returns:
    - {when: full == False and cov == False, dtype: "promote(float64, x, y)", rank: y}
    - {when: full == True or cov == True, kind: tuple, item: {}}
    - {kind: unknown}
  host: true
  examples:
    - np.polyfit([0, 1, 2, 4, 7], v, 2)
    - np.polyfit(np.arange(4), m, 1, w=[1, 2, 2, 1], cov=True)
    - np.polyfit(np.arange(5), v, deg=1, full=True)

numpy.roots:
  signature: "(p: array)"
  helper: roots
  returns: {rank: 1}
  host: true
  examples:
    - np.sort(abs(np.roots(v)))
    - np.roots([0, 1, -3, 2, 0])
    - np.roots([1, 0, 4])
    - np.roots([2])

numpy.poly:
  signature: "(seq_of_zeros: array)"
  helper: poly
  host: true
  examples: ["np.poly(v)", "np.poly([1j, -1j])", "np.poly([[2, 1], [0, 3]])"]

numpy.polyadd:
  signature: "(a1: array, a2: array)"
  helper: polyadd
  returns: &combined {dtype: "promote(a1, a2)", rank: 1}
  examples: ["np.polyadd(v, w[:2])"]

numpy.polysub:
  signature: "(a1: array, a2: array)"
  helper: polysub
  returns: *combined
  examples: ["np.polysub(v[:2], w)"]

numpy.polymul:
  signature: "(a1: array, a2: array)"
  helper: polymul
  returns: *combined
  host: true
  examples: ["np.polymul(v, w)", "np.polymul([0, 1, 2], v)"]

numpy.polydiv:
  signature: "(u: array, v: array)"
  helper: polydiv
  returns: {kind: tuple, items: [&part {dtype: "promote(inexact(u), inexact(v))", rank: 1}, *part]}
  host: true
  examples: ["np.polydiv(v, [2, 1])", "np.polydiv([1, 2], [1, 0, 1])"]

numpy.polyder:
  signature: "(p: array, m: int = 1)"
  helper: polyder
  returns: {rank: 1, memory: p}
  examples: ["np.polyder(v)", "np.polyder(v, m=2)"]

numpy.polyint:
  signature: "(p: array, m: int = 1, k=None)"
  helper: polyint
  returns: {rank: 1, memory: p}
  examples: ["np.polyint(v)", "np.polyint(v, 2, k=[1, 3])"]
