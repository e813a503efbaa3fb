# Helpers that reshaped code calls in place of masks and scaled matrix products.

np2torch.keep_where:
  signature: "(x: array, mask: array, other=1)"
  helper: keep_where
  returns: {dtype: x, rank: x}
  fuses: true

np2torch.assign_where:
  signature: "(x: array, mask: array, value: array)"
  helper: assign_where
  returns: {kind: none}
  writes: x
  fuses: true

np2torch.mean_where:
  signature: "(x: array, mask: array)"
  helper: mean_where
  returns: {dtype: inexact(x), rank: 0}
  fuses: true

np2torch.is_elementwise:
  signature: "(arrays, scalars=())"
  helper: is_elementwise
  returns: {kind: bool}

np2torch.scaled_matmul:
  signature: "(a: operand, b: operand, right: array)"
  helper: scaled_matmul
  returns: {dtype: "promote(a, b, right)"}
