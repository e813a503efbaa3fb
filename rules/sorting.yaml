# Sorting, searching and sets. torch cannot order complex numbers, so the helpers do that.

numpy.sort:
  signature: "(a: array, axis: axis = -1, kind=None, *, stable=None)"
  torch:
    - when: real(a) and not given(axis)
      use: torch.sort(a).values
    - when: real(a) and is_int(axis)
      use: torch.sort(a, dim=axis).values
  helper: sort
  ignores: [kind, stable]
  returns:
    - {when: is_int(axis), dtype: a, rank: a}
    - {dtype: a, rank: "either(1, a)"}
  ordering: a
  examples: ["np.sort(x)", "np.sort(t, axis=1, kind='stable')", "np.sort(m, None)"]

ndarray.sort:
  signature: "(a: array, axis: int = -1, kind=None, *, stable=None)"
  helper: sort_in_place
  returns: {kind: none}
  writes: a
  ordering: a
  examples: ["x.sort(); x", "m.sort(axis=0); m"]

numpy.argsort:
  also: [ndarray.argsort]
  signature: "(a: array, axis: axis = -1, kind=None, *, stable=None)"
  torch:
    - when: real(a) and rank(a) >= 1 and not given(axis)
      use: torch.argsort(a, stable=True)
      method: a.argsort(stable=True)
    - when: real(a) and rank(a) >= 1 and is_int(axis)
      use: torch.argsort(a, dim=axis, stable=True)
      method: a.argsort(dim=axis, stable=True)
  helper: argsort
  ignores: [kind, stable]
  returns: &order
    - {when: is_int(axis), dtype: int64, rank: "at_least(1, a)"}
    - {dtype: int64}
  ordering: a
  differentiable: false
  examples:
    - np.argsort(x, kind='stable')
    - t.argsort(axis=1, stable=True)
    - np.argsort(m, None, 'mergesort')

numpy.sort_complex:
  signature: "(a: array)"
  helper: sort_complex
  returns: {dtype: "either(complex64, complex128)", rank: a}
  examples: ["np.sort_complex(v)"]

numpy.lexsort:
  signature: "(keys: arrays, axis: int = -1)"
  helper: lexsort
  returns: {dtype: int64, rank: item(keys)}
  differentiable: false
  examples: ["np.lexsort((v, w))", "np.lexsort(t, axis=0)", "np.lexsort((v, [1, 0, 1, 0, 0]))"]

numpy.partition:
  signature: "(a: array, kth, axis: axis = -1, kind='introselect')"
  helper: partition
  returns: {dtype: a, rank: "either(1, a)"}
  ordering: a
  examples: ["np.partition(v, 2)[2]", "np.partition(m, kth=[0, -1], axis=0)[::3]"]

ndarray.partition:
  signature: "(a: array, kth, axis: int = -1, kind='introselect')"
  helper: partition_in_place
  returns: {kind: none}
  writes: a
  ordering: a
  examples: ["r = v.copy(); r.partition(1); r[1]"]

numpy.argpartition:
  also: [ndarray.argpartition]
  signature: "(a: array, kth, axis: axis = -1, kind='introselect')"
  helper: argpartition
  returns: *order
  ordering: a
  differentiable: false
  examples: ["v[np.argpartition(v, 3)[3]]", "v[v.argpartition(-1, axis=0)[-1]]"]

numpy.searchsorted:
  also: [ndarray.searchsorted]
  signature: "(a: array, v: array, side='left', sorter=None)"
  helper: searchsorted
  returns: {dtype: int64, rank: v}
  ordering: a
  differentiable: false
  examples:
    - np.searchsorted(np.sort(v), x)
    - np.sort(v).searchsorted(v, side='right')
    - np.searchsorted(v, s, sorter=np.argsort(v))
    - np.searchsorted([0.0, 1.0, np.inf, np.nan, np.nan], [1.0, 2.0, np.inf, np.nan], 'right')

# `torch.unique` keeps every NaN, and cannot tell where a value first occurs.
numpy.unique:
  signature: >-
    (ar: array, return_index=False, return_inverse=False, return_counts=False, axis: axis = None,
    *, equal_nan=True, sorted=True)
  torch:
    - when: (is_integer(ar) or is_bool(ar)) and not given(axis)
      use: torch.unique(ar, return_inverse=return_inverse, return_counts=return_counts)
  helper: unique
  returns:
    - when: >-
        return_index == False and return_inverse == False and return_counts == False and
        is_none(axis)
      dtype: ar
      rank: 1
    - when: return_index == False and return_inverse == False and return_counts == False
      dtype: ar
    - when: return_index == True and return_inverse == True and return_counts == True
      kind: tuple
      items: [{dtype: ar}, {dtype: int64, rank: 1}, {dtype: int64}, {dtype: int64, rank: 1}]
    - when: >-
        return_index == True and return_inverse == False and return_counts == False
        or return_index == False and return_inverse == True and return_counts == False
        or return_index == False and return_inverse == False and return_counts == True
      kind: tuple
      items: [{dtype: ar}, {dtype: int64}]
    - when: return_index == True or return_inverse == True or return_counts == True
      kind: tuple
      item: {dtype: "either(ar, int64)"}
    - {kind: "either(tensor, tuple)", dtype: ar, item: {dtype: "either(ar, int64)"}}
  ordering: ar
  host: true
  examples:
    - np.unique(x)
    - np.unique(x, return_inverse=True, return_counts=True)
    - np.unique(x, True)
    - np.unique(np.tile(m, (2, 1)), True, True, True, axis=0)
    - np.unique([2.0, np.nan, 1.0, np.nan], return_counts=True)

numpy.unique_values:
  signature: "(x: array)"
  torch: unique(x, equal_nan=False)
  returns: {dtype: x, rank: 1}
  host: true
  examples: ["np.sort(np.unique_values(x))"]

numpy.unique_all:
  signature: "(x: array)"
  helper: unique_all
  returns: &named {kind: tuple, item: {dtype: "either(x, int64)"}}
  host: true
  examples: ["np.unique_all(x)"]

numpy.unique_counts:
  signature: "(x: array)"
  helper: unique_counts
  returns: *named
  host: true
  examples: ["np.unique_counts(x).counts"]

numpy.unique_inverse:
  signature: "(x: array)"
  helper: unique_inverse
  returns: *named
  host: true
  examples: ["np.unique_inverse(x)"]

numpy.isin:
  signature: >-
    (element: array, test_elements: array, assume_unique=False, invert=False, *, kind=None)
  torch:
    - when: >-
        is_tensor(element, test_elements) and always_same_dtype(element, test_elements) and
        real(element) and signed(element)
      use: torch.isin(element, test_elements, invert=invert)
  helper: isin
  ignores: [assume_unique, kind]
  returns: {dtype: bool, rank: element}
  differentiable: false
  examples:
    - np.isin(x, y)
    - np.isin(x, [1, 2], invert=True)
    - np.isin(element=v, test_elements=v[1:3])

numpy.union1d:
  signature: "(ar1: array, ar2: array)"
  helper: union1d
  returns: &merged {dtype: "promote(ar1, ar2)", rank: 1}
  host: true
  examples: ["np.union1d(x, y)"]

numpy.intersect1d:
  signature: "(ar1: array, ar2: array, assume_unique=False, return_indices=False)"
  helper: intersect1d
  returns:
    - {when: return_indices == False, dtype: "promote(ar1, ar2)", rank: 1}
    - when: return_indices == True
      kind: tuple
      items: [*merged, {dtype: int64, rank: 1}, {dtype: int64, rank: 1}]
    - {kind: unknown}
  host: true
  examples: ["np.intersect1d(x, y)", "np.intersect1d(v, np.append(w, v[1:3]), return_indices=True)"]

numpy.setdiff1d:
  signature: "(ar1: array, ar2: array, assume_unique=False)"
  helper: setdiff1d
  returns: {dtype: ar1, rank: 1}
  host: true
  examples: ["np.setdiff1d(x, y)", "np.setdiff1d([5, 3, 1], [3], assume_unique=True)"]

numpy.setxor1d:
  signature: "(ar1: array, ar2: array, assume_unique=False)"
  helper: setxor1d
  returns: *merged
  host: true
  examples: ["np.setxor1d(x, y)", "np.setxor1d(v, v[1:])"]
