import re
from pathlib import Path

import pytest

from np2torch.report.codes import CODES
from np2torch.report.reference import findings_page

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CLI.md", *sorted((ROOT / "docs").glob("*.md"))]


def test_findings_page_is_current():
    assert (ROOT / "docs/findings.md").read_text() == findings_page()


def test_every_code_that_the_translator_raises_is_explained():
    raised = set()
    for file in (ROOT / "np2torch").rglob("*.py"):
        pattern = r'(?:\.stay|\.report|\.note|Obstacle)\(\s*[\w.]+,\s*"([a-z-]+)"'
        raised |= set(re.findall(pattern, file.read_text()))
    assert len(raised) > 15
    assert raised <= CODES.keys()


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    text = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.S)
    targets = re.findall(r"\]\((?!https?:|#)([^)#]+)", text)
    assert [target for target in targets if not (page.parent / target).exists()] == []
