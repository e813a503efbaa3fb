# Constants. NumPy's numbers are Python floats, so they need no tensor.

numpy.pi:
  torch: math.pi
  constant: 3.141592653589793
  returns: {kind: float}
  examples: ["np.pi"]

numpy.e:
  torch: math.e
  constant: 2.718281828459045
  returns: {kind: float}
  examples: ["np.e"]

numpy.euler_gamma:
  torch: "0.5772156649015329"
  constant: 0.5772156649015329
  returns: {kind: float}
  examples: ["np.euler_gamma"]

numpy.inf:
  torch: math.inf
  constant: .inf
  returns: {kind: float}
  examples: ["-np.inf"]

numpy.nan:
  torch: math.nan
  returns: {kind: float}
  examples: ["np.nan"]

numpy.newaxis:
  torch: "None"
  returns: {kind: none}
  examples: ["v[:, np.newaxis]"]

numpy.True_:
  torch: torch.tensor(True)
  returns: {dtype: bool, rank: 0}
  examples: ["np.True_"]

numpy.False_:
  torch: torch.tensor(False)
  returns: {dtype: bool, rank: 0}
  examples: ["np.False_"]
