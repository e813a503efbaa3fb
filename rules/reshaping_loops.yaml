# Helpers that vectorised loops call.

np2torch.are_arrays:
  signature: "(*values)"
  helper: are_arrays
  returns: {kind: bool}

np2torch.are_integers:
  signature: "(*values)"
  helper: are_integers
  returns: {kind: bool}

np2torch.vectorisable:
  signature: >-
    (writes=(), reads=(), *, updates=(), sums=(), floats=(), wide=(), indices=(), finite=(),
    pointers=())
  helper: vectorisable
  returns: {kind: bool}

np2torch.split_range:
  signature: "(start, stop, item_size)"
  helper: split_range
  returns: {kind: list, item: {kind: tuple, items: [{kind: int}, {kind: int}]}}

np2torch.unfold_windows:
  signature: "(x: array, dim: int, size: int, step: int)"
  torch: x.unfold(dim, size, step)
  helper: unfold_windows
  returns: {dtype: x, rank: x + 1, memory: x}
  fuses: true

np2torch.scatter_add:
  signature: "(x: array, key, values)"
  helper: scatter_add
  returns: {kind: none}
  writes: x

np2torch.repeat_by_segment:
  signature: "(x: array, pointers: array, dim)"
  helper: repeat_by_segment
  returns: {dtype: x, rank: x}
  host: true

np2torch.sum_by_segment:
  signature: "(values: array, pointers: array)"
  helper: sum_by_segment
  returns: {dtype: summed(values), rank: values}

np2torch.sum_by_interval:
  signature: "(values: array, keys: array, lows: array, highs: array, closed, mean=False)"
  helper: sum_by_interval
  returns:
    - {when: given(mean), dtype: inexact(values), rank: values}
    - {dtype: summed(values), rank: values}
  host: true

np2torch.linear_recurrence:
  signature: "(first: operand, factors: operand, terms: array, dim=0, reverse=False)"
  helper: linear_recurrence
  returns: {dtype: "promote(first, factors, terms)", rank: terms}
  host: true

np2torch.solve_by_substitution:
  signature: "(matrix: array, right: array, upper, unit_diagonal=False)"
  helper: solve_by_substitution
  returns: {dtype: "inexact(promote(matrix, right))", rank: 1}

np2torch.checked_math:
  signature: "(name, x: operand)"
  helper: checked_math
  returns: {dtype: floating(x), rank: x}
  host: true

np2torch.checked_divisor:
  signature: "(divisor: operand, *operands)"
  helper: checked_divisor
  returns: {dtype: divisor, rank: divisor}
  host: true
