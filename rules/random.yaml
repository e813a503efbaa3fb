# Random numbers. NumPy's generators stay, so that seeded results do not change, and their draws
# become tensors. The helpers serve `--random torch`. A single draw is a Python number.

numpy.random.*: {stays: draw, returns: {kind: unknown}}

numpy.random.seed:
  stays: keep
  signature: "(seed=None)"
  helper: random_seed
  returns: {kind: none}
  examples: ["np.random.seed(1); np.random.rand(2)"]

numpy.random.default_rng:
  also: [numpy.random.RandomState]
  stays: keep
  signature: "(seed=None)"
  helper: default_rng
  returns: {kind: random}
  examples: ["hasattr(np.random.default_rng(1), 'integers')", "hasattr(np.random.RandomState(), 'randn')"]

numpy.random.Generator: {stays: keep, returns: {kind: random}}

numpy.random.SeedSequence:
  also:
    - numpy.random.BitGenerator
    - numpy.random.MT19937
    - numpy.random.PCG64
    - numpy.random.PCG64DXSM
    - numpy.random.Philox
    - numpy.random.SFC64
    - numpy.random.get_state
    - numpy.random.set_state
    - numpy.random.get_bit_generator
    - numpy.random.set_bit_generator
    - numpy.random.mtrand.*
    - numpy.random.bit_generator.*
    - numpy.random.Generator.bit_generator
    - numpy.random.Generator.seed
    - numpy.random.Generator.get_state
    - numpy.random.Generator.set_state
    - numpy.random.Generator.spawn
  stays: keep

numpy.random.random:
  also: [numpy.random.random_sample, numpy.random.ranf, numpy.random.sample]
  stays: draw
  signature: "(size=None)"
  helper: random_sample
  returns:
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.random()", "np.random.seed(1); np.random.random((2, 3))"]

numpy.random.Generator.random:
  also: [numpy.random.Generator.random_sample]
  stays: draw
  signature: "(self, size=None, dtype: dtype = None)"
  returns:
    - {when: size != None, dtype: dtype or float64, rank: length(size)}
    - {when: "not given(size)", kind: float}
    - {kind: "either(tensor, float)", dtype: dtype or float64}
  examples: ["np.random.default_rng(1).random()", "np.random.default_rng(1).random((2, 3))"]

numpy.random.rand:
  stays: draw
  signature: "(*lengths)"
  helper: random_rand
  returns: &rand
    - {when: length(lengths) == 0, kind: float}
    - {when: length(lengths) >= 1, dtype: float64, rank: length(lengths)}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.rand()", "np.random.seed(1); np.random.rand(2, 3)"]

numpy.random.Generator.rand:
  stays: draw
  signature: "(self, *lengths)"
  returns: *rand
  examples: ["np.random.RandomState(1).rand()", "np.random.RandomState(1).rand(2, 3)"]

numpy.random.randn:
  stays: draw
  signature: "(*lengths)"
  helper: random_randn
  returns: &randn
    - {when: length(lengths) == 0, kind: float}
    - {when: length(lengths) >= 1, dtype: float64, rank: length(lengths)}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.randn()", "np.random.seed(1); np.random.randn(2, 3)"]

numpy.random.Generator.randn:
  stays: draw
  signature: "(self, *lengths)"
  returns: *randn
  examples: ["np.random.RandomState(1).randn()", "np.random.RandomState(1).randn(2, 3)"]

numpy.random.uniform:
  stays: draw
  signature: "(low=0.0, high=1.0, size=None)"
  helper: random_uniform
  returns: &uniform
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size) and is_number(low, high)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.uniform()", "np.random.seed(1); np.random.uniform(-1, s, 3)"]

numpy.random.Generator.uniform:
  stays: draw
  signature: "(self, low=0.0, high=1.0, size=None)"
  returns: *uniform
  examples: ["np.random.default_rng(1).uniform()", "np.random.default_rng(1).uniform(-1, s, 3)"]

numpy.random.normal:
  stays: draw
  signature: "(loc=0.0, scale=1.0, size=None)"
  helper: random_normal
  returns: &normal
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size) and is_number(loc, scale)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.normal()", "np.random.seed(1); np.random.normal(v.real, 2)", "np.random.seed(1); np.random.normal(size=x.shape)"]

numpy.random.Generator.normal:
  stays: draw
  signature: "(self, loc=0.0, scale=1.0, size=None)"
  returns: *normal
  examples: ["np.random.default_rng(1).normal()", "np.random.default_rng(1).normal(v.real, 2)", "np.random.default_rng(1).normal(size=x.shape)"]

numpy.random.standard_normal:
  stays: draw
  signature: "(size=None)"
  helper: random_standard_normal
  returns: &standard_normal
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.standard_normal(3)"]

numpy.random.Generator.standard_normal:
  stays: draw
  signature: "(self, size=None)"
  returns: *standard_normal
  examples: ["np.random.default_rng(1).standard_normal(3)"]

numpy.random.lognormal:
  stays: draw
  signature: "(mean=0.0, sigma=1.0, size=None)"
  helper: random_lognormal
  returns: &lognormal
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size) and is_number(mean, sigma)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.lognormal(size=3)"]

numpy.random.Generator.lognormal:
  stays: draw
  signature: "(self, mean=0.0, sigma=1.0, size=None)"
  returns: *lognormal
  examples: ["np.random.default_rng(1).lognormal(size=3)"]

numpy.random.exponential:
  stays: draw
  signature: "(scale=1.0, size=None)"
  helper: random_exponential
  returns: &exponential
    - {when: size != None, dtype: float64, rank: length(size)}
    - {when: "not given(size) and is_number(scale)", kind: float}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.exponential(2.0, 3)"]

numpy.random.Generator.exponential:
  stays: draw
  signature: "(self, scale=1.0, size=None)"
  returns: *exponential
  examples: ["np.random.default_rng(1).exponential(2.0, 3)"]

numpy.random.poisson:
  stays: draw
  signature: "(lam=1.0, size=None)"
  helper: random_poisson
  returns: &poisson
    - {when: size != None, dtype: int64, rank: length(size)}
    - {when: "not given(size) and is_number(lam)", kind: int}
    - {kind: "either(tensor, int)", dtype: int64}
  examples: ["np.random.seed(1); np.random.poisson()", "np.random.seed(1); np.random.poisson(idx)"]

numpy.random.Generator.poisson:
  stays: draw
  signature: "(self, lam=1.0, size=None)"
  returns: *poisson
  examples: ["np.random.default_rng(1).poisson()", "np.random.default_rng(1).poisson(idx)"]

numpy.random.binomial:
  stays: draw
  signature: "(n, p, size=None)"
  helper: random_binomial
  returns: &binomial
    - {when: size != None, dtype: int64, rank: length(size)}
    - {when: "not given(size) and is_number(n, p)", kind: int}
    - {kind: "either(tensor, int)", dtype: int64}
  examples: ["np.random.seed(1); np.random.binomial(5, 0.5, 3)"]

numpy.random.Generator.binomial:
  stays: draw
  signature: "(self, n, p, size=None)"
  returns: *binomial
  examples: ["np.random.default_rng(1).binomial(5, 0.5, 3)"]

numpy.random.randint:
  stays: draw
  signature: "(low, high=None, size=None, dtype: dtype = None)"
  helper: random_randint
  returns: &randint
    - {when: size != None, dtype: dtype or int64, rank: length(size)}
    - {when: "not given(size) and not given(dtype) and is_number(low) and (is_number(high) or is_none(high))", kind: int}
    - {kind: "either(tensor, int)", dtype: dtype or int64}
  examples: ["np.random.seed(1); np.random.randint(9)", "np.random.seed(1); np.random.randint(1, 9, size=3)"]

numpy.random.Generator.randint:
  stays: draw
  signature: "(self, low, high=None, size=None, dtype: dtype = None)"
  returns: *randint
  examples: ["np.random.RandomState(1).randint(9)", "np.random.RandomState(1).randint(1, 9, size=3)"]

numpy.random.Generator.integers:
  stays: draw
  signature: "(self, low, high=None, size=None, dtype: dtype = None, endpoint=False)"
  returns:
    - {when: size != None, dtype: dtype or int64, rank: length(size)}
    - {when: not given(size), dtype: dtype or int64, rank: "broadcast(low, high)"}
    - {dtype: dtype or int64}
  examples: ["np.random.default_rng(1).integers(9)", "np.random.default_rng(1).integers(1, 6, size=3, endpoint=True)"]

numpy.random.multivariate_normal:
  stays: draw
  signature: "(mean, cov, size=None, *others, **options)"
  helper: random_multivariate_normal
  returns: &multivariate_normal {dtype: float64, rank: length(size) + 1}
  examples: ["np.random.seed(1); np.random.multivariate_normal([0, 1], np.eye(2), 3)"]

numpy.random.Generator.multivariate_normal:
  stays: draw
  signature: "(self, mean, cov, size=None, *others, **options)"
  returns: *multivariate_normal
  examples: ["np.random.default_rng(1).multivariate_normal([0, 1], np.eye(2), 3)"]

numpy.random.choice:
  stays: draw
  signature: "(a, size=None, replace=True, p=None)"
  helper: random_choice
  returns: &choice
    - {when: is_int(a) and size != None, dtype: int64, rank: length(size)}
    - {when: is_int(a), kind: "either(tensor, int)", dtype: int64}
    - {when: is_tensor(a) and rank(a) >= 1, dtype: a}
    - {kind: unknown}
  examples: ["np.random.seed(1); np.random.choice(5)", "np.random.seed(1); np.random.choice(v, 3, replace=False)"]

numpy.random.Generator.choice:
  stays: draw
  signature: "(self, a, size=None, replace=True, p=None)"
  returns: *choice
  examples: ["np.random.default_rng(1).choice(5)", "np.random.default_rng(1).choice(v, 3, replace=False)"]

numpy.random.permutation:
  stays: draw
  signature: "(x)"
  helper: random_permutation
  returns: &permutation
    - {when: is_int(x), dtype: int64, rank: 1}
    - {when: is_tensor(x), dtype: "either(x, int64)", rank: "at_least(1, x)"}
    - {kind: unknown}
  examples: ["np.random.seed(1); np.random.permutation(5)", "np.random.seed(1); np.random.permutation(m)"]

numpy.random.Generator.permutation:
  stays: draw
  signature: "(self, x)"
  returns: *permutation
  examples: ["np.random.default_rng(1).permutation(5)", "np.random.default_rng(1).permutation(m)"]

numpy.random.shuffle:
  stays: draw
  signature: "(x)"
  helper: random_shuffle
  returns: &shuffle {kind: none}
  writes: x
  examples: ["np.random.seed(1); np.random.shuffle(v); v"]

numpy.random.Generator.shuffle:
  stays: draw
  signature: "(self, x, axis=0)"
  returns: *shuffle
  writes: x

# The other distributions have no torch form.
numpy.random.gamma: &floats
  also:
    [numpy.random.beta, numpy.random.chisquare, numpy.random.dirichlet, numpy.random.f,
     numpy.random.gumbel, numpy.random.laplace, numpy.random.logistic,
     numpy.random.noncentral_chisquare, numpy.random.noncentral_f, numpy.random.pareto,
     numpy.random.power, numpy.random.rayleigh, numpy.random.standard_cauchy,
     numpy.random.standard_t, numpy.random.triangular, numpy.random.vonmises, numpy.random.wald,
     numpy.random.weibull]
  stays: draw
  signature: "(*parameters, size=None, **others)"
  returns:
    - {when: size != None, dtype: float64}
    - {kind: "either(tensor, float)", dtype: float64}
  examples: ["np.random.seed(1); np.random.gamma(2.0, size=3)"]

numpy.random.Generator.gamma:
  <<: *floats
  also:
    [numpy.random.Generator.beta, numpy.random.Generator.chisquare,
     numpy.random.Generator.dirichlet, numpy.random.Generator.f, numpy.random.Generator.gumbel,
     numpy.random.Generator.laplace, numpy.random.Generator.logistic,
     numpy.random.Generator.noncentral_chisquare, numpy.random.Generator.noncentral_f,
     numpy.random.Generator.pareto, numpy.random.Generator.power, numpy.random.Generator.rayleigh,
     numpy.random.Generator.standard_cauchy, numpy.random.Generator.standard_t,
     numpy.random.Generator.triangular, numpy.random.Generator.vonmises,
     numpy.random.Generator.wald, numpy.random.Generator.weibull]
  examples: ["np.random.default_rng(1).gamma(2.0, size=3)"]

numpy.random.geometric: &counts
  also:
    [numpy.random.hypergeometric, numpy.random.logseries, numpy.random.multinomial,
     numpy.random.negative_binomial, numpy.random.zipf]
  stays: draw
  signature: "(*parameters, size=None, **others)"
  returns:
    - {when: size != None, dtype: int64}
    - {kind: "either(tensor, int)", dtype: int64}
  examples: ["np.random.seed(1); np.random.geometric(0.5)"]

numpy.random.Generator.geometric:
  <<: *counts
  also:
    [numpy.random.Generator.hypergeometric, numpy.random.Generator.logseries,
     numpy.random.Generator.multinomial, numpy.random.Generator.negative_binomial,
     numpy.random.Generator.zipf]
  examples: ["np.random.default_rng(1).geometric(0.5)"]
