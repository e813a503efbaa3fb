# Repeating, padding, shifting and mirroring the entries of an array.

numpy.tile:
  signature: "(A: array, reps: shape)"
  torch:
    - when: is_sequence(reps)
      use: torch.tile(A, reps)
    - when: is_int(reps)
      use: A.tile(reps)
  helper: tile
  returns:
    - {when: is_int(reps), dtype: A, rank: "at_least(1, A)"}
    - {dtype: A, rank: "broadcast(A, length(reps))"}
  fuses: true
  examples:
    - np.tile(x, 2)
    - np.tile(x, (2, 1))
    - np.tile(s, 3)
    - {code: "np.tile(v, np.array([2, 2]))", dtypes: [int64]}

# `Tensor.repeat` tiles.
numpy.repeat:
  also: [ndarray.repeat]
  signature: "(a: array, repeats, axis: axis = None)"
  torch:
    - when: is_int(repeats) and (is_none(axis) or rank(a) >= 1)
      use: torch.repeat_interleave(a, repeats, dim=axis)
      method: a.repeat_interleave(repeats, dim=axis)
  helper: repeat
  returns:
    - {when: is_none(axis), dtype: a, rank: 1}
    - {when: is_int(axis), dtype: a, rank: "at_least(1, a)"}
    - {dtype: a}
  examples:
    - np.repeat(x, 2)
    - m.repeat(2, 1)
    - np.repeat(m, repeats=[2, 0, 1, 1], axis=0)
    - np.repeat(s, 3)

numpy.pad:
  signature: >-
    (array: array, pad_width, mode='constant', *, constant_values=0, end_values=0,
    reflect_type='even', stat_length=None)
  torch:
    - when: mode == 'constant' and rank(array) == 1 and is_int(pad_width) and positive(pad_width)
      use: torch.nn.functional.pad(array, (pad_width, pad_width))
    - when: mode == 'constant' and rank(array) == 2 and is_int(pad_width) and positive(pad_width)
      use: torch.nn.functional.pad(array, (pad_width,) * 4)
  helper: pad
  returns: {dtype: array, rank: array}
  fuses: true
  examples:
    - np.pad(x, 1)
    - np.pad(m, pad_width=((1, 0), (0, 2)), constant_values=(1, 2))
    - np.pad(x, (2, 1), mode='edge')
    - np.pad(m, 7, mode='reflect')
    - np.pad(m, 9, mode='symmetric')
    - np.pad(v, (11, 2), 'wrap')
    - {code: "np.pad(v, 9, 'reflect', reflect_type='odd')", dtypes: [int64, float64]}
    - {code: "np.pad(m, 2, 'linear_ramp', end_values=(5, 1))", dtypes: [int64, float64]}
    - {code: "np.pad(m, 2, 'mean', stat_length=2)", dtypes: [int64, float64]}
    - {code: "np.pad(m, 1, 'maximum')", dtypes: [uint8, float64]}

numpy.roll:
  signature: "(a: array, shift: shape, axis: axis = None)"
  torch:
    - when: is_int(shift) and is_none(axis)
      use: torch.roll(a, shift)
    - when: is_int(shift) and is_int(axis)
      use: torch.roll(a, shift, dims=axis)
  helper: roll
  returns: {dtype: a, rank: a}
  fuses: true
  examples:
    - np.roll(x, 1)
    - np.roll(t, -2, axis=1)
    - np.roll(m, shift=(1, 2), axis=(0, 1))
    - np.roll(m, 1, (0, 1))

numpy.resize:
  signature: "(a: array, new_shape: shape)"
  helper: resize
  returns: {dtype: a, rank: length(new_shape)}
  fuses: true
  examples: ["np.resize(x, (3, 4))", "np.resize(v[:0], 2)"]

numpy.trim_zeros:
  signature: "(filt, trim='fb', axis: axis = None)"
  helper: trim_zeros
  returns:
    - {when: is_tensor(filt), dtype: filt, rank: filt, memory: filt}
    - {kind: "either(tensor, list, tuple)", dtype: filt, rank: filt, memory: filt}
  host: true
  examples:
    - np.trim_zeros(np.pad(v, 2))
    - np.trim_zeros(np.pad(m, 1), 'b')
    - np.trim_zeros([0, 1, 0], 'f')

# The mirrors are views with negative strides in NumPy, and copies in torch.
numpy.flip:
  signature: "(m: array, axis: axis = None)"
  torch:
    - when: is_int(axis)
      use: m.flip(axis)
    - when: is_none(axis) and rank(m) == 1
      use: m.flip(0)
    - when: is_sequence(axis)
      use: torch.flip(m, axis)
  helper: flip
  returns: &mirrored {dtype: m, rank: m, memory: stale(m)}
  finding: &negative {code: negative-stride}
  fuses: true
  examples: ["np.flip(x)", "np.flip(t, axis=1)", "np.flip(t, (0, 2))"]

numpy.fliplr:
  signature: "(m: array)"
  torch: torch.fliplr(m)
  returns: *mirrored
  finding: *negative
  fuses: true
  examples: ["np.fliplr(x)"]

numpy.flipud:
  signature: "(m: array)"
  torch: torch.flipud(m)
  returns: *mirrored
  finding: *negative
  fuses: true
  examples: ["np.flipud(x)"]

numpy.rot90:
  signature: "(m: array, k: int = 1, axes: axis = (0, 1))"
  torch:
    - when: not given(axes)
      use: torch.rot90(m, k)
    - use: torch.rot90(m, k, dims=axes)
  returns: *mirrored
  finding: *negative
  fuses: true
  examples: ["np.rot90(x)", "np.rot90(m, -1)", "np.rot90(t, k=2, axes=(2, 1))"]

numpy.packbits:
  signature: "(a: array, /, axis: axis = None, bitorder='big')"
  helper: packbits
  returns: {dtype: uint8}
  differentiable: false
  examples: ["np.packbits(x)", "np.packbits(t != 0, axis=1, bitorder='little')"]

numpy.unpackbits:
  signature: "(a: array, /, axis: axis = None, count: int = None, bitorder='big')"
  helper: unpackbits
  returns: {dtype: uint8}
  differentiable: false
  examples:
    - np.unpackbits(x)
    - np.unpackbits(m, axis=0, count=-3)
    - np.unpackbits(v, count=43, bitorder='little')
