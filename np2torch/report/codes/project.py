"""Finding codes about project."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {}
