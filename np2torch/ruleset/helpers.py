"""The names that the runtime offers to templates."""

import re
from functools import cache
from pathlib import Path


@cache
def helper_names() -> frozenset[str]:
    sources = (Path(__file__).parent.parent / "runtime").glob("*.py")
    defined = re.compile(r"^(?:def |class )?([A-Za-z]\w*)(?:\(|:| =)", re.MULTILINE)
    return frozenset(name for path in sources for name in defined.findall(path.read_text("utf-8")))
