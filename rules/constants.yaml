# Constants. NumPy's are Python floats, so they need no tensor.

numpy.pi: {torch: math.pi, constant: 3.141592653589793, returns: {kind: float}}
numpy.e: {torch: math.e, constant: 2.718281828459045, returns: {kind: float}}
numpy.euler_gamma: {torch: "0.5772156649015329", constant: 0.5772156649015329, returns: {kind: float}}
numpy.inf: {torch: math.inf, constant: .inf, returns: {kind: float}}
numpy.nan: {torch: math.nan, returns: {kind: float}}
numpy.newaxis: {torch: "None", returns: {kind: none}}
numpy.True_: {torch: torch.tensor(True), returns: {dtype: bool, rank: 0}}
numpy.False_: {torch: torch.tensor(False), returns: {dtype: bool, rank: 0}}
