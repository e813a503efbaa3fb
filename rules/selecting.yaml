# Reading and writing the entries that positions or masks select.

numpy.take:
  also: [ndarray.take]
  signature: "(a: array, indices, axis: axis = None, out: out = None, mode='raise')"
  helper: take
  returns:
    - {when: is_none(axis), dtype: a, rank: indices}
    - {when: is_int(axis) and rank(indices) == 1 and rank(a) >= 1, dtype: a, rank: a}
    - {dtype: a}
  fuses: true
  examples:
    - np.take(v, idx)
    - np.take(x, -1)
    - t.take([[0, 2], [1, -1]], axis=1)
    - np.take(m, [17, -19], mode='wrap')
    - m.take([7, -9], 0, mode='clip')

numpy.take_along_axis:
  signature: "(arr: array, indices: array, axis: axis = -1)"
  helper: take_along_axis
  returns: {dtype: arr, rank: indices}
  fuses: true
  examples:
    - np.take_along_axis(v, idx, 0)
    - np.take_along_axis(m, np.array([[0, -1]]), axis=1)
    - np.take_along_axis(m, idx, None)

numpy.choose:
  also: [ndarray.choose]
  signature: "(a: array, choices, out: out = None, mode='raise')"
  helper: choose
  examples:
    - np.choose([0, 1, 1, 0, 1], [v, w])
    - np.choose(mask, (x, s))
    - idx.choose([1, 2], mode='clip')

numpy.compress:
  signature: "(condition: array, a: array, axis: axis = None, out: out = None)"
  helper: compress
  returns: &compressed
    - {when: is_none(axis), dtype: a, rank: 1}
    - {dtype: a}
  host: true
  examples: ["np.compress([0, 1, 1], v)", "np.compress([True, False, True], t, axis=1)"]

ndarray.compress:
  signature: "(a: array, condition, axis: axis = None, out: out = None)"
  torch: compress(condition, a, axis=axis)
  returns: *compressed
  host: true
  examples: ["m.compress([True, False, True], axis=0)"]

numpy.extract:
  signature: "(condition: array, arr: array)"
  torch: compress(condition.ravel(), arr)
  returns: {dtype: arr, rank: 1}
  host: true
  examples: ["np.extract(mask, x)"]

numpy.put:
  signature: "(a: array, ind, v, mode='raise')"
  helper: put
  returns: &nothing {kind: none}
  writes: a
  examples: ["np.put(v, [0, -1, 0], [1, 0]); v", "np.put(m.T, 19, 1, mode='clip'); m"]

ndarray.put:
  signature: "(a: array, indices, values, mode='raise')"
  torch: put(a, indices, values, mode)
  returns: *nothing
  writes: a
  examples: ["m.put(idx, 1); m"]

numpy.put_along_axis:
  signature: "(arr: array, indices: array, values, axis: axis)"
  helper: put_along_axis
  returns: *nothing
  writes: arr
  examples:
    - np.put_along_axis(m, np.array([[0], [1], [3], [1]]), 1, axis=1); m
    - np.put_along_axis(m, idx, 0, None); m

numpy.place:
  signature: "(arr: array, mask: array, vals)"
  helper: place
  returns: *nothing
  writes: arr
  host: true
  examples: ["np.place(x, mask, [1, 0]); x"]

numpy.putmask:
  signature: "(a: array, /, mask: array, values)"
  helper: putmask
  returns: *nothing
  writes: a
  fuses: true
  examples: ["np.putmask(x, mask, y); x", "np.putmask(x, mask, [1, 0]); x"]

numpy.copyto:
  signature: "(dst: array, src, casting='same_kind', where=True)"
  helper: copyto
  returns: *nothing
  writes: dst
  fuses: true
  examples:
    - np.copyto(x, y); x
    - np.copyto(x, 1, where=mask); x
    - np.copyto(v[1:], v[:-1]); v
    - np.copyto(v, s, casting='unsafe'); v

numpy.diag:
  signature: "(v: array, k: int = 0)"
  torch:
    - when: not given(k) and (rank(v) == 1 or unshared())
      use: torch.diag(v)
    - when: rank(v) == 1 or unshared()
      use: torch.diag(v, k)
    - when: rank(v) == 2
      use: torch.diagonal(v, k)
  helper: diag
  returns:
    - {when: rank(v) == 1, dtype: v, rank: 2}
    - {when: rank(v) == 2, dtype: v, rank: 1, memory: readonly(v)}
    - {dtype: v, rank: "either(1, 2)", memory: v}
  fuses: true
  examples: ["np.diag(v)", "np.diag([1, 2], k=-1)", "d = np.diag(m, 1); m[0, 1] = 0; d"]

numpy.diagflat:
  signature: "(v: array, k: int = 0)"
  torch: torch.diagflat(v, k)
  returns: {dtype: v, rank: 2}
  fuses: true
  examples: ["np.diagflat(x)", "np.diagflat(v, 1)"]

numpy.diagonal:
  also: [ndarray.diagonal]
  signature: "(a: array, offset: int = 0, axis1: int = 0, axis2: int = 1)"
  torch:
    - when: not given(offset) and not given(axis1) and not given(axis2)
      use: torch.diagonal(a)
      method: a.diagonal()
    - use: torch.diagonal(a, offset, axis1, axis2)
      method: a.diagonal(offset, axis1, axis2)
  returns: {dtype: a, rank: a - 1, memory: readonly(a)}
  fuses: true
  examples: ["np.diagonal(x)", "t.diagonal(offset=1, axis1=2, axis2=1)"]

numpy.linalg.diagonal:
  signature: "(x: array, /, *, offset: int = 0)"
  torch: torch.linalg.diagonal(x, offset=offset)
  returns: {dtype: x, rank: x - 1, memory: readonly(x)}
  fuses: true
  examples: ["np.linalg.diagonal(t, offset=1)"]

numpy.fill_diagonal:
  signature: "(a: array, val, wrap=False)"
  torch:
    - when: discarded() and (val in (0, 1) or is_number(val) and is_inexact(a))  # it returns `a`
      use: a.fill_diagonal_(val)
  helper: fill_diagonal
  returns: {kind: none}
  writes: a
  examples:
    - np.fill_diagonal(m, 0); m
    - np.fill_diagonal(m, 1) is None
    - np.fill_diagonal(m, v[:3]); m
    - np.fill_diagonal(m[:, :2], 1, wrap=True); m

numpy.triu:
  signature: "(m: array, k: int = 0)"
  torch:
    - when: rank(m) >= 2 and not given(k)
      use: torch.triu(m)
    - when: rank(m) >= 2
      use: torch.triu(m, k)
  helper: triu
  returns: {dtype: m, rank: "at_least(2, m)"}
  fuses: true
  examples: ["np.triu(x)", "np.triu(t, k=-1)"]

numpy.tril:
  signature: "(m: array, k: int = 0)"
  torch:
    - when: rank(m) >= 2 and not given(k)
      use: torch.tril(m)
    - when: rank(m) >= 2
      use: torch.tril(m, k)
  helper: tril
  returns: {dtype: m, rank: "at_least(2, m)"}
  fuses: true
  examples: ["np.tril(x)", "np.tril(t, k=-1)"]
