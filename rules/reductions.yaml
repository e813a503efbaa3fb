# Reductions and running totals.
# An axis that may be a tuple goes to the helper: torch reduces everything for an empty one.

numpy.sum: &total
  also: [ndarray.sum]
  signature: &totalling "(a: array, axis: axis = None, dtype: dtype = None, out: out = None, keepdims=False, initial=None, where=True)"
  torch:
    - when: &everything not given(axis) and (usually(signed(a)) or is_bool(a))
      use: torch.sum(a)
      method: a.sum()
    - when: length(axis) >= 1 and (usually(signed(a)) or is_bool(a))
      use: torch.sum(a, dim=axis, keepdim=keepdims)
      method: a.sum(dim=axis, keepdim=keepdims)
  helper: array_sum
  returns: &summed {dtype: dtype or summed(a), rank: &reduced "reduced(a, axis, keepdims)"}
  fuses: true
  examples:
    - "np.sum(x)"
    - "x.sum(0)"
    - "np.sum(t, axis=(0, 2), keepdims=True)"
    - "x.sum(axis=())"
    - "x.sum(keepdims=True)"
    - "np.sum(x != 0, dtype=np.uint8)"
    - "np.sum(x, where=mask, initial=2)"
    - "np.sum([x, y], axis=0)"
    - "v[:0].sum()"

numpy.prod:
  <<: *total
  also: [ndarray.prod]
  torch:
    - {when: *everything, use: torch.prod(a), method: a.prod()}
    - when: &one_axis is_int(axis) and (usually(signed(a)) or is_bool(a))
      use: torch.prod(a, dim=axis, keepdim=keepdims)
      method: a.prod(dim=axis, keepdim=keepdims)
  helper: array_prod
  examples: ["np.prod(x)", "x.prod(-1)", "t.prod(axis=(0, 2))", "np.prod((2, 3))", "np.prod(x, where=mask)"]

numpy.mean:
  also: [ndarray.mean]
  signature: "(a: inexact, axis: axis = None, dtype: dtype = None, out: out = None, keepdims=False, *, where=True)"
  torch:
    - {when: not given(axis), use: torch.mean(a), method: a.mean()}
    - when: &some_axes length(axis) >= 1
      use: torch.mean(a, dim=axis, keepdim=keepdims)
      method: a.mean(dim=axis, keepdim=keepdims)
  helper: array_mean
  returns: &averaged {dtype: dtype or inexact(a), rank: *reduced}
  fuses: true
  examples: ["np.mean(x)", "x.mean(0)", "t.mean((0, 1), keepdims=True)", "np.mean(x, where=mask)", "v[:0].mean()", "np.mean(np.abs(x), dtype=np.float32)"]

numpy.var: &spread
  also: [ndarray.var]
  signature: &spreading "(a: inexact, axis: axis = None, dtype: dtype = None, out: out = None, ddof: number = 0, keepdims=False, *, where=True, mean=None, correction=None)"
  torch:
    - when: &no_or_some_axes not given(axis) or length(axis) >= 1
      use: torch.var(a, dim=axis, correction=ddof, keepdim=keepdims)
      method: a.var(dim=axis, correction=ddof, keepdim=keepdims)
  helper: array_var
  returns: &deviation {dtype: dtype or real(inexact(a)), rank: *reduced}
  fuses: true
  examples: ["np.var(x)", "m.var(1, ddof=1)", "np.var(x, where=mask)", "np.var(m, correction=1)", "x.var(axis=())"]

numpy.std:
  <<: *spread
  also: [ndarray.std]
  torch:
    - when: *no_or_some_axes
      use: torch.std(a, dim=axis, correction=ddof, keepdim=keepdims)
      method: a.std(dim=axis, correction=ddof, keepdim=keepdims)
  helper: array_std
  examples: ["np.std(x)", "m.std(0, ddof=1)", "np.std(v, ddof=7), m.std(0, ddof=4)", "np.std(t, (0, 2), keepdims=True)", "np.std(m, 1, mean=m.mean(1, keepdims=True))"]

numpy.max: &extreme
  also: [numpy.amax, ndarray.max]
  signature: &ordering "(a: array, axis: axis = None, out: out = None, keepdims=False, initial=None, where=True)"
  torch:
    - {when: not given(axis), use: torch.max(a), method: a.max()}
    - when: *some_axes
      use: torch.amax(a, dim=axis, keepdim=keepdims)
      method: a.amax(dim=axis, keepdim=keepdims)
  helper: array_max
  returns: &an_entry {dtype: a, rank: *reduced}
  ordering: a
  fuses: true
  examples: ["np.max(x)", "np.max((v[0], 1, s))", "x.max(-1)", "np.amax(t, (0, 2), keepdims=True)", "np.max(v[:0], initial=1)", "x.max(where=mask, initial=0)"]

numpy.min:
  <<: *extreme
  also: [numpy.amin, ndarray.min]
  torch:
    - {when: not given(axis), use: torch.min(a), method: a.min()}
    - when: *some_axes
      use: torch.amin(a, dim=axis, keepdim=keepdims)
      method: a.amin(dim=axis, keepdim=keepdims)
  helper: array_min
  examples: ["np.min(x)", "x.min(0)", "np.min([1, np.nan])", "np.amin(m, axis=1, initial=1)"]

numpy.ptp:
  signature: "(a: array, axis: axis = None, out: out = None, keepdims=False)"
  helper: ptp
  returns: *an_entry
  ordering: a
  fuses: true
  examples: ["np.ptp(x)", "np.ptp(m, axis=1, keepdims=True)"]

numpy.argmax: &position
  also: [ndarray.argmax]
  signature: &locating "(a: array, axis: axis = None, out: out = None, *, keepdims=False)"
  torch:
    - when: &not_bool usually(signed(a))
      use: torch.argmax(a, dim=axis, keepdim=keepdims)
      method: a.argmax(dim=axis, keepdim=keepdims)
  helper: argmax
  returns: &counted {dtype: int64, rank: *reduced}
  ordering: a
  fuses: true
  examples: ["np.argmax(x)", "m.argmax(1)", "np.argmax(mask)", "np.argmax(t, keepdims=True)"]

numpy.argmin:
  <<: *position
  also: [ndarray.argmin]
  torch:
    - when: *not_bool
      use: torch.argmin(a, dim=axis, keepdim=keepdims)
      method: a.argmin(dim=axis, keepdim=keepdims)
  helper: argmin
  examples: ["np.argmin(x)", "m.argmin(axis=0, keepdims=True)", "np.argmin([1, np.nan, 0])"]

numpy.any: &truth
  also: [ndarray.any]
  signature: "(a: array, axis: axis = None, out: out = None, keepdims=False, *, where=True)"
  torch:
    - {when: *everything, use: torch.any(a), method: a.any()}
    - when: *one_axis
      use: torch.any(a, dim=axis, keepdim=keepdims)
      method: a.any(dim=axis, keepdim=keepdims)
  helper: array_any
  returns: {dtype: bool, rank: *reduced}
  fuses: true
  examples: ["np.any(x)", "m.any(1)", "np.any(t, axis=(0, 1))", "np.any(x, where=mask)", "np.any(s > 0)"]

numpy.all:
  <<: *truth
  also: [ndarray.all]
  torch:
    - {when: *everything, use: torch.all(a), method: a.all()}
    - when: *one_axis
      use: torch.all(a, dim=axis, keepdim=keepdims)
      method: a.all(dim=axis, keepdim=keepdims)
  helper: array_all
  examples: ["np.all(x)", "m.all(axis=0, keepdims=True)", "np.all(x, where=mask)", "np.all([])"]

numpy.count_nonzero:
  signature: "(a: array, axis: axis = None, *, keepdims=False)"
  torch: [{when: *no_or_some_axes, use: "torch.count_nonzero(a, dim=axis)"}]
  helper: count_nonzero
  returns: *counted
  fuses: true
  examples: ["np.count_nonzero(x)", "np.count_nonzero(m, axis=0)", "np.count_nonzero(m, 1, keepdims=True)"]

numpy.cumsum: &running
  also: [ndarray.cumsum]
  signature: &accumulating "(a: array, axis: axis = None, dtype: dtype = None, out: out = None)"
  torch:
    - when: &vector not given(axis) and rank(a) == 1 and (usually(signed(a)) or is_bool(a))
      use: torch.cumsum(a, dim=0)
      method: a.cumsum(dim=0)
    - {when: *everything, use: "torch.cumsum(a.flatten(), dim=0)", method: a.flatten().cumsum(dim=0)}
    - {when: *one_axis, use: "torch.cumsum(a, dim=axis)", method: a.cumsum(dim=axis)}
  helper: cumsum
  returns: &accumulated
    - {when: not given(axis) or is_none(axis), dtype: dtype or summed(a), rank: 1}
    - {when: is_int(axis), dtype: dtype or summed(a), rank: "at_least(1, a)"}
    - {dtype: dtype or summed(a), rank: "either(1, a)"}
  examples: ["np.cumsum(x)", "m.cumsum(1)", "np.cumsum(v != 0, dtype=np.int16)"]

numpy.cumprod:
  <<: *running
  also: [ndarray.cumprod]
  torch:
    - {when: *vector, use: "torch.cumprod(a, dim=0)", method: a.cumprod(dim=0)}
    - {when: *everything, use: "torch.cumprod(a.flatten(), dim=0)", method: a.flatten().cumprod(dim=0)}
    - {when: *one_axis, use: "torch.cumprod(a, dim=axis)", method: a.cumprod(dim=axis)}
  helper: cumprod
  examples: ["x.cumprod()", "np.cumprod(m, axis=-1)"]

numpy.cumulative_sum: &cumulative
  signature: "(a: array, /, *, axis: axis = None, dtype: dtype = None, out: out = None, include_initial=False)"
  helper: cumsum
  returns: *accumulated
  examples: ["np.cumulative_sum(v)", "np.cumulative_sum(m, axis=0, include_initial=True)"]

numpy.cumulative_prod:
  <<: *cumulative
  helper: cumprod
  examples: ["np.cumulative_prod(m, axis=1, include_initial=True)"]

# The same, skipping NaNs.

numpy.nansum:
  signature: *totalling
  torch:
    - {when: is_float(a) and not given(axis), use: torch.nansum(a)}
    - {when: is_float(a) and is_int(axis), use: "torch.nansum(a, dim=axis, keepdim=keepdims)"}
  helper: nansum
  returns: *summed
  fuses: true
  examples: ["np.nansum(x)", "np.nansum(np.where(m != m[0], m, np.nan), axis=1)"]

numpy.nanprod:
  signature: *totalling
  helper: nanprod
  returns: *summed
  examples: ["np.nanprod(x)", "np.nanprod(np.where(mask, x, np.nan))"]

numpy.nanmean:
  signature: "(a: array, axis: axis = None, dtype: dtype = None, out: out = None, keepdims=False, *, where=True)"
  torch:
    - when: is_float(a) and (not given(axis) or is_int(axis))
      use: torch.nanmean(a, dim=axis, keepdim=keepdims)
  helper: nanmean
  returns: *averaged
  fuses: true
  examples: ["np.nanmean(x)", "np.nanmean(np.where(m != m[0], m, np.nan), axis=1)"]

numpy.nanvar:
  signature: *spreading
  helper: nanvar
  returns: *deviation
  examples: ["np.nanvar(x)", "np.nanvar(np.where(m != m[0], m, np.nan), axis=1, ddof=1)"]

numpy.nanstd:
  signature: *spreading
  helper: nanstd
  returns: *deviation
  examples: ["np.nanstd(np.where(mask, x, np.nan))", "np.nanstd(t, (0, 1), keepdims=True)"]

numpy.nanmax: &nan_extreme
  signature: *ordering
  helper: nanmax
  returns: *an_entry
  ordering: a
  examples: ["np.nanmax(x)", "np.nanmax(np.where(m != m[0], m, np.nan), axis=1)"]

numpy.nanmin:
  <<: *nan_extreme
  helper: nanmin
  examples: ["np.nanmin(np.where(mask, x, np.nan))", "np.nanmin(m, 0, keepdims=True)"]

numpy.nanargmax: &nan_position
  signature: *locating
  helper: nanargmax
  returns: *counted
  ordering: a
  host: true
  examples: ["np.nanargmax(np.where(mask, x, np.nan))"]

numpy.nanargmin:
  <<: *nan_position
  helper: nanargmin
  examples: ["np.nanargmin(np.where(m != m[0], m, np.nan), axis=0)"]

numpy.nancumsum:
  signature: *accumulating
  helper: nancumsum
  returns: *accumulated
  examples: ["np.nancumsum(np.where(mask, x, np.nan))"]

numpy.nancumprod:
  signature: *accumulating
  helper: nancumprod
  returns: *accumulated
  examples: ["np.nancumprod(np.where(m != m[0], m, np.nan), axis=0)"]
