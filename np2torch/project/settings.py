"""Settings from `pyproject.toml`, with the caller's on top."""

import os
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, Literal, TypedDict

from np2torch.model import BlackSettings, Options
from np2torch.project.errors import ProjectError, suggestion

CHOICES = {
    "boundary": ("auto", "numpy", "tensor"),
    "compile": ("auto", "always", "never"),
    "random": ("numpy", "torch"),
}


class Overrides(TypedDict, total=False):
    """Settings given for one run. Lists add to those of `pyproject.toml`; the rest replace them."""

    boundary: Literal["auto", "numpy", "tensor"]
    compile: Literal["auto", "always", "never"]
    random: Literal["numpy", "torch"]
    optimize: bool
    profile: str | os.PathLike[str]
    only_faster: bool
    rules: Sequence[str | os.PathLike[str]]
    exclude: Sequence[str]
    ignore: Sequence[str]
    strict: bool
    jobs: int
    cache: bool
    traceback: bool


@dataclass(frozen=True)
class Settings:
    boundary: Literal["auto", "numpy", "tensor"] = "auto"
    compile: Literal["auto", "always", "never"] = "auto"
    random: Literal["numpy", "torch"] = "numpy"
    optimize: bool = True
    profile: str = ""
    only_faster: bool = False
    rules: tuple[str, ...] = ()
    exclude: tuple[str, ...] = ()
    ignore: tuple[str, ...] = ()
    strict: bool = False
    jobs: int = 0  # 0: one for each core
    cache: bool = True
    traceback: bool = False

    @property
    def options(self) -> Options:
        return Options(
            boundary=self.boundary,
            compile=self.compile,
            random=self.random,
            optimize=self.optimize,
            only_faster=self.only_faster,
            rule_files=self.rules,
            traceback=self.traceback,
        )


DEFAULTS = {field.name.replace("_", "-"): field.default for field in fields(Settings)}


def load_settings(root: Path, overrides: Mapping[str, Any]) -> Settings:
    values = project_settings(root)
    given = {name.replace("_", "-"): value for name, value in overrides.items()}
    for name, value in _checked(given, Path.cwd(), "options").items():
        values[name] = values.get(name, ()) + value if isinstance(value, tuple) else value
    return Settings(**values)


def project_settings(folder: Path) -> dict[str, Any]:
    """The checked `[tool.np2torch]` table of the folder's `pyproject.toml`, by field name."""
    where = f"{folder / 'pyproject.toml'}, [tool.np2torch]"
    return _checked(tool_table(folder, "np2torch"), folder, where)


def black_settings(folder: Path) -> BlackSettings:
    """How the project is formatted: black's settings, or failing those ruff's."""
    table = {key.replace("_", "-"): value for key, value in tool_table(folder, "black").items()}
    if not table:
        ruff = tool_table(folder, "ruff")
        style = ruff.get("format", {})
        table = {
            "line-length": ruff.get("line-length", BlackSettings.line_length),
            "skip-string-normalization": style.get("quote-style", "double") != "double",
            "skip-magic-trailing-comma": style.get("skip-magic-trailing-comma"),
        }
    length = str(table.get("line-length", BlackSettings.line_length))
    if not length.isdecimal():
        raise ProjectError(f"{folder / 'pyproject.toml'}: `line-length` must be a whole number.")
    return BlackSettings(
        line_length=int(length),
        string_normalization=not table.get("skip-string-normalization"),
        magic_trailing_comma=not table.get("skip-magic-trailing-comma"),
        preview=bool(table.get("preview")),
    )


def read_pyproject(folder: Path) -> dict[str, Any]:
    path = folder / "pyproject.toml"
    try:
        return tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except (FileNotFoundError, NotADirectoryError):
        return {}
    except (OSError, ValueError) as error:
        raise ProjectError(f"{path} cannot be read: {error}") from error


def tool_table(folder: Path, tool: str) -> dict[str, Any]:
    tools = read_pyproject(folder).get("tool", {})
    table = tools.get(tool, {}) if isinstance(tools, dict) else None
    if not isinstance(table, dict):
        raise ProjectError(f"{folder / 'pyproject.toml'}: `tool.{tool}` must be a table.")
    return table


def _checked(table: Mapping[str, Any], base: Path, where: str) -> dict[str, Any]:
    values = {}
    for key, value in table.items():
        if key not in DEFAULTS:
            hint = suggestion(key, DEFAULTS) or f" The settings are {', '.join(DEFAULTS)}."
            raise ProjectError(f"{where}: unknown setting `{key}`.{hint}")
        if expected := _unmet_expectation(key, value):
            raise ProjectError(f"{where}: `{key}` must be {expected}, not {value!r}.")
        if key == "rules":
            value = [str((base / path).resolve()) for path in value]
        elif key == "profile":
            value = value and str((base / value).resolve())
        elif key == "ignore":
            _check_codes(value, where)
        values[key.replace("-", "_")] = tuple(value) if isinstance(value, list) else value
    return values


def _unmet_expectation(key: str, value: object) -> str | None:
    default = DEFAULTS[key]
    if key in CHOICES:
        return None if value in CHOICES[key] else f"one of {', '.join(CHOICES[key])}"
    if key == "profile":
        return None if isinstance(value, str | os.PathLike) else "a path"
    if isinstance(default, bool):
        return None if isinstance(value, bool) else "true or false"
    if isinstance(default, int):
        return None if type(value) is int and value >= 0 else "a whole number, 0 or more"
    kinds = (str, os.PathLike) if key == "rules" else (str,)
    is_list = isinstance(value, list | tuple) and all(isinstance(item, kinds) for item in value)
    return None if is_list else "a list of strings"


def _check_codes(codes: Sequence[str], where: str) -> None:
    from np2torch.report.codes import CODES

    for code in codes:
        if code not in CODES:
            raise ProjectError(f"{where}: `{code}` is not a finding code.{suggestion(code, CODES)}")
