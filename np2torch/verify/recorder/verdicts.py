"""Notes how each of pytest's tests ends."""

import contextlib
import json
import os
import sys
from builtins import open  # noqa: UP029 (the real one, while a test has mocked it)
from collections.abc import Iterator
from typing import Any

TESTS_FILE = "tests.jsonl"
PASSED, ASSERTED, RAISED = "passed", "asserted", "raised"


@contextlib.contextmanager
def noting_tests(folder: str) -> Iterator[None]:
    """Runs round the import of pytest."""
    yield
    reports = sys.modules["pytest"].TestReport
    make = reports.from_item_and_call

    def noted(item: Any, call: Any) -> Any:
        report = make(item, call)
        if report.failed or call.when == "call":
            is_assertion = report.failed and issubclass(call.excinfo.type, AssertionError)
            ending = ASSERTED if is_assertion else RAISED if report.failed else PASSED
            path = os.path.join(folder, TESTS_FILE)
            with contextlib.suppress(OSError), open(path, "ab", buffering=0) as file:
                file.write(json.dumps([f"{item.nodeid} ({call.when})", ending]).encode() + b"\n")
        return report

    reports.from_item_and_call = staticmethod(noted)
