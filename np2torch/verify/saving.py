"""Writes the profile that `convert --profile` reads."""

import json
from pathlib import Path
from typing import Any

from np2torch.project.history import History
from np2torch.project.transaction import write_durably
from np2torch.verify.functions import MODULE
from np2torch.verify.outcome import Outcome
from np2torch.verify.profiles import DEFAULT_PROFILE, FORMAT, FORMAT_VERSION, TOTALS


def save_profile(outcome: Outcome, file: Path | None) -> Path:
    modules: dict[str, Any] = {
        path: {"original": original, "converted": converted, "functions": []}
        for path, (original, converted) in outcome.digests.items()
    }
    for row in outcome.rows:
        if row.function.name != MODULE and row.before["calls"]:
            modules[row.function.path]["functions"].append(
                {
                    "name": row.function.name,
                    "before": {name: round(row.before[name], 6) for name in TOTALS},
                    "after": {name: round(row.after[name], 6) for name in TOTALS},
                    "array_parameters": sorted(row.array_parameters),
                }
            )
    profile = {"format": FORMAT, "version": FORMAT_VERSION, "modules": modules}
    data = json.dumps(profile, indent=1).encode() + b"\n"
    if file is not None:
        file.write_bytes(data)
        return file
    with History(outcome.root).locked():  # which also makes git ignore the folder
        write_durably(outcome.root / DEFAULT_PROFILE, data)
    return outcome.root / DEFAULT_PROFILE
