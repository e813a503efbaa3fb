"""One module's way from NumPy source to torch source."""

from dataclasses import replace

from np2torch.analysis.definitions import skips_file
from np2torch.analysis.facts import Facts
from np2torch.analysis.inference import Inference
from np2torch.analysis.surroundings import Surroundings
from np2torch.model import Options, Translation, Unit
from np2torch.report.findings import Finding
from np2torch.reshape.driver import Reshaped, reshape
from np2torch.rewrite.helper_block import without_block
from np2torch.rewrite.module import FunctionFault, ModuleRewriter
from np2torch.ruleset.loader import load_rules
from np2torch.syntax.editor import Editor
from np2torch.syntax.limits import with_deep_stack
from np2torch.syntax.parser import Parsed, parse_again, parses
from np2torch.syntax.shelf import SHELF


def translate(unit: Unit, surroundings: Surroundings, options: Options) -> Translation:
    parsed = SHELF.take(unit.text)
    if skips_file(parsed):
        return Translation(unit.text)
    # After an internal error, the function stays on NumPy and the rest is planned round it.
    faults: dict[str, str] = {}
    while True:
        try:
            return _Attempt(unit, surroundings, options, faults).run(parsed)
        except FunctionFault as fault:
            name, cause = fault.function.qualname, fault.__cause__
            if name in faults:
                raise cause or fault from None
            faults[name] = f"{type(cause).__name__}: {cause}"


class _Attempt:
    def __init__(
        self, unit: Unit, surroundings: Surroundings, options: Options, faults: dict[str, str]
    ) -> None:
        self._unit, self._surroundings, self._options = unit, surroundings, options
        self._rules, self._faults = load_rules(options.rule_files), faults

    def _infer(self, parsed: Parsed) -> Facts:
        run = Inference(parsed, self._unit, self._surroundings, self._rules, self._options)
        return run.run(self._faults)

    def run(self, parsed: Parsed) -> Translation:
        unit, facts = self._unit, self._infer(parsed)
        editor, origins = Editor(parsed), None
        reshaped = self._reshape(parsed, facts, editor)
        while editor.changed(parsed.tree):
            rendered = editor.render(None)
            new = parse_again(parsed, rendered.text, rendered.origins)
            new_facts = self._infer(new)
            if not _undo_where_stuck(facts, new_facts):
                parsed, facts, origins = new, new_facts, rendered.origins
                editor = Editor(parsed, frozenset(rendered.changed_lines))
                break
            editor = Editor(parsed)
            reshaped = self._reshape(parsed, facts, editor)
        rewriter = ModuleRewriter(facts, editor, unit, self._surroundings, self._options)
        helpers = rewriter.run()
        text = editor.render(unit.black).text if editor.changed(parsed.tree) else parsed.text
        if text != unit.text and not (parses(without_block(text)) or parses(text)):
            raise RuntimeError("the converted code does not parse")
        findings, functions = rewriter.port.findings, rewriter.outcomes(reshaped.compiled)
        if origins:
            findings = [replace(found, line=origins[found.line - 1]) for found in findings]
            functions = [replace(found, line=origins[found.line - 1]) for found in functions]
        return Translation(text, helpers, _distinct(findings + reshaped.findings), functions)

    def _reshape(self, parsed: Parsed, facts: Facts, editor: Editor) -> Reshaped:
        try:
            return reshape(parsed, facts, editor, self._unit, self._options)
        except Exception as error:
            if self._options.traceback:
                raise
            editor.rollback(parsed.tree)
            message = f"loops are not reshaped in this file: {type(error).__name__}: {error}"
            return Reshaped([Finding(self._unit.path, 1, 1, "internal-error", "error", message)])


def _undo_where_stuck(before: Facts, after: Facts) -> bool:
    """Rule out reshaping where it would keep a function on NumPy. Says whether it would."""
    stuck = {function.qualname for function in after.functions.values() if function.stays}
    stuck -= {function.qualname for function in before.functions.values() if function.stays}
    open_functions = [function for function in before.functions.values() if function.may_reshape]
    blamed = [function for function in open_functions if function.qualname in stuck]
    for function in blamed or (open_functions if stuck else []):
        function.may_reshape = False
    return bool(stuck and open_functions)


def _distinct(findings: list[Finding]) -> list[Finding]:
    """One finding for each code on a line."""
    first: dict[tuple[int, str, str], Finding] = {}
    for finding in sorted(findings):
        first.setdefault((finding.line, finding.code, finding.severity), finding)
    return list(first.values())


def translate_text(
    text: str, options: Options | None = None, module: str = "subject"
) -> Translation:
    """Convert a lone module, with its helpers inlined."""
    unit = Unit(f"{module}.py", text, module)
    return with_deep_stack(translate, unit, Surroundings(), options or Options(traceback=True))
