"""Finding codes about speed."""

from np2torch.report.findings import Explanation

CODES: dict[str, Explanation] = {}
