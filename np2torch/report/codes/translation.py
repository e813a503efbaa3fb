"""Finding codes about translation."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {}
