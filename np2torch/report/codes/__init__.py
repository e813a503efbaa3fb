"""Every finding code, with its explanation."""

from np2torch.report.codes import project, speed, translation

CODES = translation.CODES | speed.CODES | project.CODES
