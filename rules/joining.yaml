# Joining arrays and splitting them. Lists go to the helpers, which put them on the right device.

numpy.concatenate:
  also: [numpy.concat]
  signature: >-
    (arrays: arrays, /, axis: axis = 0, out: out = None, *, dtype: dtype = None,
    casting='same_kind')
  torch:
    - when: is_tensor(arrays) and promotes(arrays) and not given(axis)
      use: torch.cat(arrays)
    - when: is_tensor(arrays) and promotes(arrays) and is_int(axis)
      use: torch.cat(arrays, dim=axis)
  helper: concatenate
  returns:
    - {when: is_int(axis), dtype: promote(arrays), rank: item(arrays)}
    - {}
  fuses: true
  examples:
    - np.concatenate([x, y])
    - np.concatenate((m, n), axis=1)
    - np.concatenate([v, [1, 2]])
    - np.concatenate((m, v), axis=None)
    - np.concatenate(t)
    - np.concat([v, w], dtype=np.complex128)
    - np.concatenate([v[:2], v[:3]], out=w)

numpy.stack:
  signature: >-
    (arrays: arrays, axis: int = 0, out: out = None, *, dtype: dtype = None, casting='same_kind')
  torch:
    - when: is_tensor(arrays) and promotes(arrays) and not given(axis)
      use: torch.stack(arrays)
    - when: is_tensor(arrays) and promotes(arrays)
      use: torch.stack(arrays, dim=axis)
  helper: stack
  returns: {dtype: promote(arrays), rank: item(arrays) + 1}
  fuses: true
  examples:
    - np.stack([x, y])
    - np.stack((x, y), axis=-1)
    - np.stack([v[0], s])
    - np.stack(t, 1)

numpy.hstack:
  signature: "(tup: arrays, *, dtype: dtype = None, casting='same_kind')"
  torch:
    - when: is_tensor(tup) and promotes(tup)
      use: torch.hstack(tup)
  helper: hstack
  returns: {dtype: promote(tup), rank: "at_least(1, item(tup))"}
  fuses: true
  examples: ["np.hstack([x, y])", "np.hstack((s, v, [1, 2]))", "np.hstack(t)"]

numpy.vstack:
  also: [numpy.row_stack]
  signature: "(tup: arrays, *, dtype: dtype = None, casting='same_kind')"
  torch:
    - when: is_tensor(tup) and promotes(tup)
      use: torch.vstack(tup)
  helper: vstack
  returns: {dtype: promote(tup), rank: "at_least(2, item(tup))"}
  fuses: true
  examples:
    - np.vstack([x, y])
    - np.vstack((m, [0, 0, 0, 1]))
    - np.vstack([v, w], dtype=complex)

numpy.dstack:
  signature: "(tup: arrays)"
  torch:
    - when: is_tensor(tup) and promotes(tup)
      use: torch.dstack(tup)
  helper: dstack
  returns: {dtype: promote(tup), rank: "at_least(3, item(tup))"}
  fuses: true
  examples: ["np.dstack([x, y])"]

numpy.column_stack:
  signature: "(tup: arrays)"
  torch:
    - when: is_tensor(tup) and promotes(tup)
      use: torch.column_stack(tup)
  helper: column_stack
  returns: {dtype: promote(tup), rank: "at_least(2, item(tup))"}
  fuses: true
  examples: ["np.column_stack([x, y])", "np.column_stack((m, v[:4]))"]

numpy.block:
  signature: "(arrays: arrays)"
  helper: block
  returns: {dtype: promote(arrays)}
  fuses: true
  examples:
    - np.block([[m, n], [n, m]])
    - np.block([v, s])
    - np.block([[v], [w]])
    - np.block(x)

numpy.r_:
  helper: r_
  indexable: true
  returns: {rank: "at_least(1, any)"}
  examples:
    - np.r_[v, 0, w]
    - np.r_[1:4, s]
    - np.r_[0:1:5j]
    - np.r_['0,2', v, w]
    - np.r_['1,2,0', v, w]

numpy.c_:
  helper: c_
  indexable: true
  returns: {rank: "at_least(1, any)"}
  examples: ["np.c_[v, w]", "np.c_[m, 0:4]", "np.c_[v[None], 0, 1]"]

numpy.append:
  signature: "(arr: array, values: array, axis: axis = None)"
  torch:
    - when: is_tensor(arr, values) and promotes(arr, values) and is_int(axis)
      use: torch.cat((arr, values), dim=axis)
    - when: >-
        is_tensor(arr, values) and promotes(arr, values) and is_none(axis)
        and rank(arr) == 1 and rank(values) == 1
      use: torch.cat((arr, values))
  helper: append
  returns:
    - {when: is_none(axis), dtype: "promote(arr, values)", rank: 1}
    - {when: is_int(axis), dtype: "promote(arr, values)", rank: arr}
    - {dtype: "promote(arr, values)"}
  fuses: true
  examples: ["np.append(x, y)", "np.append(v, s)", "np.append(m, n, axis=1)", "np.append([], v)"]

numpy.insert:
  signature: "(arr: array, obj, values, axis: axis = None)"
  helper: insert
  returns: &along
    - {when: is_none(axis), dtype: arr, rank: 1}
    - {when: is_int(axis), dtype: arr, rank: arr}
    - {dtype: arr}
  host: true
  examples:
    - np.insert(x, 0, 1)
    - np.insert(v, -2, w)
    - np.insert(m, 1, n[0], axis=1)
    - np.insert(m, [1], n[:, :2], axis=1)
    - np.insert(v, [3, 0, 3, 5, -1], w)
    - np.insert(t, slice(0, 3, 2), values=0, axis=1)

numpy.delete:
  signature: "(arr: array, obj, axis: axis = None)"
  helper: delete
  returns: *along
  host: true
  examples:
    - np.delete(x, -1)
    - np.delete(t, 1, axis=2)
    - np.delete(v, idx)
    - np.delete(m, slice(None, None, -2), 0)
    - np.delete(v, [True, False, False, True, False])
    - np.delete(v, [])

# `torch.split` takes the size of the parts, and `tensor_split` allows uneven ones.
numpy.split:
  signature: "(ary: array, indices_or_sections: shape, axis: int = 0)"
  torch:
    - when: is_sequence(indices_or_sections)
      use: list(torch.tensor_split(ary, indices_or_sections, dim=axis))
  helper: split
  returns: &parts {kind: list, item: {dtype: ary, rank: ary, memory: ary}}
  fuses: true
  examples:
    - np.split(m, 2)
    - np.split(t.T, [1, 3], axis=2)
    - {code: "np.split(v, idx)", dtypes: [int64]}

numpy.array_split:
  signature: "(ary: array, indices_or_sections: shape, axis: int = 0)"
  torch:
    - when: is_int(indices_or_sections) or is_sequence(indices_or_sections)
      use: list(torch.tensor_split(ary, indices_or_sections, dim=axis))
  helper: array_split
  returns: *parts
  fuses: true
  examples:
    - np.array_split(v, 3)
    - np.array_split(t.T, [1, -1], axis=1)
    - np.array_split(v, 2.0)

numpy.hsplit:
  signature: "(ary: array, indices_or_sections: shape)"
  helper: hsplit
  returns: *parts
  fuses: true
  examples: ["np.hsplit(m, 2)", "np.hsplit(v, [2])"]

numpy.vsplit:
  signature: "(ary: array, indices_or_sections: shape)"
  helper: vsplit
  returns: *parts
  fuses: true
  examples: ["np.vsplit(m, 2)"]

numpy.dsplit:
  signature: "(ary: array, indices_or_sections: shape)"
  torch: split(ary, indices_or_sections, 2)
  returns: *parts
  fuses: true
  examples: ["np.dsplit(t, 2)"]

numpy.unstack:
  signature: "(x: array, /, *, axis: int = 0)"
  helper: unstack
  returns: {kind: tuple, item: {dtype: x, rank: x - 1, memory: x}}
  fuses: true
  examples: ["np.unstack(x)", "np.unstack(t, axis=-1)"]
