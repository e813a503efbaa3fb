"""Unified diffs of bytes, in the form that `git apply` and `patch -p1` read."""

import difflib
import io
import os
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from np2torch.project.plan import Change

_CONTEXT = 3
_NEEDS_QUOTING = re.compile(rb'[\x00-\x1f"\\\x7f]')


def patch(changes: Sequence[Change], base: Path) -> bytes:
    # With no `diff --git` line, git takes the paths from the current folder, not from its top.
    return b"".join(line for change in changes for line in _file_diff(change, base))


def _file_diff(change: Change, base: Path) -> Iterator[bytes]:
    name = os.fsencode(change.path.relative_to(base).as_posix())
    yield b"--- %s\n" % (b"/dev/null" if change.before is None else _quoted(b"a/" + name))
    yield b"+++ %s\n" % _quoted(b"b/" + name)
    old, new = (io.BytesIO(data or b"").readlines() for data in (change.before, change.after))
    for group in _AnchoredMatcher(old, new).get_grouped_opcodes(_CONTEXT):
        first, last = group[0], group[-1]
        yield b"@@ -%s +%s @@\n" % (_range(first[1], last[2]), _range(first[3], last[4]))
        for tag, old_start, old_end, new_start, new_end in group:
            yield from _marked(b" " if tag == "equal" else b"-", old[old_start:old_end])
            if tag != "equal":
                yield from _marked(b"+", new[new_start:new_end])


def _quoted(name: bytes) -> bytes:
    if _NEEDS_QUOTING.search(name):
        return b'"%s"' % _NEEDS_QUOTING.sub(lambda match: b"\\%03o" % match[0][0], name)
    return name + b"\t" if b" " in name else name


def _range(start: int, end: int) -> bytes:
    return b"%d,%d" % (start + 1 if end > start else start, end - start)


def _marked(mark: bytes, lines: list[bytes]) -> Iterator[bytes]:
    for line in lines:
        yield mark + line + (b"" if line.endswith(b"\n") else b"\n\\ No newline at end of file\n")


class _AnchoredMatcher(difflib.SequenceMatcher):
    """Matches only between lines that occur once on each side: difflib alone is quadratic."""

    def __init__(self, old: list[bytes], new: list[bytes]) -> None:
        super().__init__()
        self._old, self._new = old, new

    def get_matching_blocks(self) -> list[difflib.Match]:
        old, new = self._old, self._new
        blocks: list[difflib.Match] = []

        def add(i: int, j: int, size: int) -> None:
            if blocks and (blocks[-1].a + blocks[-1].size, blocks[-1].b + blocks[-1].size) == (
                i,
                j,
            ):
                i, j, size = blocks[-1].a, blocks[-1].b, blocks.pop().size + size
            blocks.append(difflib.Match(i, j, size))

        i = j = 0
        for next_i, next_j in [*_anchors(old, new), (len(old), len(new))]:
            if next_i > i and next_j > j:
                gap = difflib.SequenceMatcher(None, old[i:next_i], new[j:next_j])
                for block in gap.get_matching_blocks()[:-1]:
                    add(i + block.a, j + block.b, block.size)
            if next_i < len(old):
                add(next_i, next_j, 1)
            i, j = next_i + 1, next_j + 1
        return [*blocks, difflib.Match(len(old), len(new), 0)]


def _anchors(old: list[bytes], new: list[bytes]) -> list[tuple[int, int]]:
    """The longest run of unique lines that both sides have in the same order."""
    old_counts, new_counts = Counter(old), Counter(new)
    places = {line: j for j, line in enumerate(new) if new_counts[line] == old_counts[line] == 1}
    ends: list[int] = []  # the least last place of a run of each length
    ranked = []
    for i, line in enumerate(old):
        if (j := places.get(line)) is not None:
            length = bisect_left(ends, j)
            ends[length : length + 1] = [j]
            ranked.append((length, i, j))
    run: list[tuple[int, int]] = []
    for length, i, j in reversed(ranked):
        if length == len(ends) - len(run) - 1:
            run.append((i, j))
    return run[::-1]
