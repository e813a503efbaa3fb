"""Writes docs/findings.md: `python -m np2torch.report.reference > docs/findings.md`."""

from np2torch.report.codes import project, speed, translation

_INTRODUCTION = """\
# Findings

Each finding has a stable code. An **error** means that a file or function was not converted. A
**warning** means that code stays on NumPy, behind a bridge that keeps the program running with the
same results. A **note** needs no action. `np2torch explain CODE` prints an entry of this page, and
`# np2torch: ignore[CODE]` silences one.
"""
_SECTIONS = {
    "Translation": translation.CODES,
    "Speed": speed.CODES,
    "Files and the project": project.CODES,
}


def findings_page() -> str:
    lines = [_INTRODUCTION]
    for title, codes in _SECTIONS.items():
        lines += [f"## {title}\n", "| Code | Why | What to do |", "|---|---|---|"]
        lines += [f"| `{code}` | {entry.why} | {entry.advice} |" for code, entry in codes.items()]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    print(findings_page(), end="")
