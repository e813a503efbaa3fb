"""What goes into the translation of one module, and what comes out."""

from dataclasses import dataclass, field
from typing import Literal

from np2torch.report.findings import Finding

Status = Literal["converted", "bridged", "left"]


@dataclass(frozen=True)
class Measurement:
    """What a profile showed of one function."""

    hot: bool = False  # compiling pays for its time
    slower: bool = False  # torch made it slower
    array_parameters: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Options:
    boundary: Literal["auto", "numpy", "tensor"] = "auto"
    compile: Literal["auto", "always", "never"] = "auto"
    random: Literal["numpy", "torch"] = "numpy"
    optimize: bool = True
    only_faster: bool = False
    rule_files: tuple[str, ...] = ()
    # Let an internal error propagate, rather than become a finding.
    traceback: bool = False


@dataclass(frozen=True)
class BlackSettings:
    line_length: int = 88
    string_normalization: bool = True
    magic_trailing_comma: bool = True
    preview: bool = False


@dataclass(frozen=True)
class Unit:
    """One module's text, and its place in the project."""

    path: str  # relative to the project's root, with forward slashes
    text: str  # decoded, with its own line ends
    module: str  # dotted name, as other modules import it
    is_package: bool = False  # an `__init__.py`
    package: str | None = None  # the top-level package that holds `_np2torch.py`
    installable: bool = False  # so it has callers that cannot be seen
    notebook: bool = False
    black: BlackSettings = BlackSettings()
    # By qualified name, such as `Filter.update`. None where no profile covers the module.
    profile: dict[str, Measurement] | None = None


@dataclass(frozen=True)
class FunctionOutcome:
    name: str  # qualified, such as `Filter.update`
    line: int
    status: Status
    compiled: bool = False


@dataclass
class Translation:
    text: str
    # The runtime helpers that the text imports from its package's `_np2torch.py`.
    helpers: frozenset[str] = frozenset()
    findings: list[Finding] = field(default_factory=list)
    functions: list[FunctionOutcome] = field(default_factory=list)
