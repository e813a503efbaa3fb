# Order statistics, moments and histograms.

numpy.median: &median
  signature: "(a: array, axis: axis = None, out: out = None, overwrite_input=False, keepdims=False)"
  helper: array_median
  returns: {dtype: inexact(a), rank: &reduced "reduced(a, axis, keepdims)"}
  ordering: a
  examples: ["np.median(x)", "np.median(t, axis=(0, 2), keepdims=True)", "np.median([1, np.nan, 2])", "np.median([])"]

numpy.nanmedian:
  <<: *median
  helper: nanmedian
  examples: ["np.nanmedian(x)", "np.nanmedian(np.where(m != m[0], m, np.nan), axis=1)"]

numpy.quantile: &quantile
  signature: "(a: array, q: operand, axis: axis = None, out: out = None, overwrite_input=False, method='linear', keepdims=False)"
  helper: quantile
  returns:
    - {when: is_number(q), dtype: "either(a, inexact(a))", rank: *reduced}
    - {dtype: "either(a, inexact(a), float64)"}
  ordering: a
  examples:
    - "np.quantile(x, 0.3)"
    - "np.quantile(t, [0, 0.5, 1], axis=1)"
    - "np.quantile(v, [0, 1])"
    - "np.quantile([1, np.nan, 2], 0.1)"
    - "[np.quantile(m, [0, 0.1, 0.5, 0.625, 1], 0, method=k) for k in ('lower', 'higher', 'nearest', 'midpoint')]"
    - "[np.quantile(m, [0, 0.1, 0.5, 0.625, 1], 0, method=k) for k in ('inverted_cdf', 'averaged_inverted_cdf', 'closest_observation')]"
    - "[np.quantile(v, 0.3, method=k) for k in ('interpolated_inverted_cdf', 'hazen', 'weibull', 'median_unbiased', 'normal_unbiased')]"

numpy.percentile:
  <<: *quantile
  helper: percentile
  examples: ["np.percentile(x, 40)", "np.percentile(m, [25, 75], axis=1, keepdims=True)", "np.percentile(v, 40, method='nearest')"]

numpy.nanquantile:
  <<: *quantile
  helper: nanquantile
  examples: ["np.nanquantile(x, 0.3)", "np.nanquantile(np.where(m != m[0], m, np.nan), 0.4, axis=1)"]

numpy.nanpercentile:
  <<: *quantile
  helper: nanpercentile
  examples: ["np.nanpercentile(np.where(m != m[0], m, np.nan), [10, 90], axis=0)"]

numpy.average:
  signature: "(a: inexact, axis: axis = None, weights: array = None, returned=False, *, keepdims=False)"
  torch:
    - {when: not given(axis), use: torch.mean(a)}
    - {when: is_int(axis), use: "torch.mean(a, dim=axis, keepdim=keepdims)"}
  helper: average
  returns:
    - {when: not given(returned) and not given(weights), dtype: inexact(a), rank: *reduced}
    - {when: not given(returned), dtype: "either(inexact(a), promote(inexact(a), weights))", rank: *reduced}
    - {when: returned == True, kind: tuple, items: [{rank: *reduced}, {rank: *reduced}]}
    - {kind: unknown}
  examples: ["np.average(x)", "np.average(v, weights=w)", "np.average(m, 1, [1, 2, 3, 4], returned=True)"]

numpy.cov:
  signature: "(m: array, y: array = None, rowvar=True, bias=False, ddof=None, fweights: array = None, aweights: array = None, *, dtype: dtype = None)"
  helper: covariance
  returns:
    - {when: not given(y), dtype: "dtype or promote(m, float64)", rank: &square "either(0, 2)"}
    - {dtype: "dtype or promote(m, y, float64)", rank: *square}
  examples:
    - "np.cov(v)"
    - "np.cov(v, w, bias=True)"
    - "np.cov(m, rowvar=False, ddof=0)"
    - "np.cov(m, fweights=[1, 2, 1, 3], aweights=[0.5, 1, 2, 1])"

numpy.corrcoef:
  signature: "(x: array, y: array = None, rowvar=True, *, dtype: dtype = None)"
  helper: corrcoef
  returns:
    - {when: not given(y), dtype: "dtype or promote(x, float64)", rank: *square}
    - {dtype: "dtype or promote(x, y, float64)", rank: *square}
  examples: ["np.corrcoef(v, w)", "np.corrcoef(m, rowvar=False)", "np.corrcoef(v)"]

numpy.bincount:
  signature: "(x: array, /, weights: array = None, minlength: int = None)"
  torch: [{when: is_integer(x), use: "torch.bincount(x, minlength=minlength)"}]
  helper: bincount
  returns:
    - {when: not given(weights), dtype: int64, rank: 1}
    - {dtype: "either(float64, int64)", rank: 1}
  host: true
  examples: ["np.bincount(idx)", "np.bincount([0, 3, 3, 1, 0], weights=v, minlength=6)", "np.bincount(v != 0)"]

numpy.digitize:
  signature: "(x: array, bins: array, right=False)"
  helper: digitize
  returns: {dtype: int64, rank: x}
  host: true
  examples: ["np.digitize(x, [0, 1, 2.5])", "np.digitize(x, [3, 1, 0], right=True)", "np.digitize(np.nan, [0, 1])"]

numpy.histogram:
  signature: "(a: array, bins=10, range=None, density=None, weights: array = None)"
  helper: histogram
  returns:
    - {when: not given(density) and not given(weights), kind: tuple, items: [{dtype: int64, rank: 1}, &vector {rank: 1}]}
    - {kind: tuple, items: [*vector, *vector]}
  ordering: a
  host: true
  examples:
    - "np.histogram(x)"
    - "np.histogram(t, bins=3, range=(0, 2), density=True)"
    - "np.histogram(v, [0, 1, 3], weights=w)"
    - "np.histogram([np.nan, 0.3, 1, 2, -np.inf], 10, (0, 1))"
    - "np.histogram([])"

numpy.histogram_bin_edges:
  signature: "(a: array, bins=10, range=None, weights: array = None)"
  helper: histogram_bin_edges
  returns: *vector
  ordering: a
  host: true
  examples: ["[np.histogram_bin_edges(t, k) for k in (4, 'auto', 'fd', 'doane', 'scott', 'rice', 'sturges', 'sqrt')]"]

numpy.histogram2d:
  signature: "(x: array, y: array, bins=10, range=None, density=None, weights: array = None)"
  helper: histogram2d
  returns: {kind: tuple, items: [{dtype: float64, rank: 2}, *vector, *vector]}
  ordering: x
  host: true
  examples: ["np.histogram2d(v, w, bins=3)", "np.histogram2d(v, w, [2, [0, 1, 9]], weights=v)", "np.histogram2d(v, w, range=[[0, 2], [-1, 3]])"]

numpy.histogramdd:
  signature: "(sample, bins=10, range=None, density=None, weights: array = None)"
  helper: histogramdd
  returns: {kind: tuple, items: [{dtype: float64}, {kind: list, item: *vector}]}
  ordering: sample
  host: true
  examples: ["np.histogramdd(m.real, bins=2, density=True)", "np.histogramdd((v, w), bins=(2, 3))"]
