"""Draw each kernel's speed relative to NumPy as an SVG bar chart, from kernels.py's --json."""

import argparse
import json
import math
from pathlib import Path
from xml.sax.saxutils import escape

LABELS = {"dynamo": "torch.compile on NumPy", "numba": "Numba", "cupy": "CuPy"}
COLOURS = ("#d9480f", "#74a9d8", "#adb5bd", "#69b578")
WIDTH, LEFT, RIGHT, TOP = 900, 220, 60, 64
BAR, GAP = 9, 7


def read_rows(path: Path) -> list[dict]:
    """The last line for each kernel."""
    rows = (json.loads(line) for line in path.read_text("utf-8").splitlines() if line.strip())
    return list({row["kernel"]: row for row in rows}.values())


def ratio(row: dict, contender: str) -> float | None:
    result = row.get(contender, {})
    return row["numpy"]["steady"] / result["steady"] if result.get("state") == "ok" else None


def text(x: float, y: float, content: str, size: int = 12, anchor: str = "start") -> str:
    place = f'x="{x:.1f}" y="{y:.1f}" font-size="{size}" text-anchor="{anchor}"'
    return f"<text {place}>{escape(content)}</text>"


def box(x: float, y: float, width: float, height: float, colour: str) -> str:
    return f'<rect x="{x:.1f}" y="{y:.1f}" width="{width:.1f}" height="{height}" fill="{colour}"/>'


def draw(rows: list[dict]) -> str:
    contenders = list({name: 0 for row in rows for name in row if name not in ("kernel", "numpy")})
    rows = sorted(rows, key=lambda row: -(ratio(row, contenders[0]) or 0))
    powers = [math.log2(ratio(row, name) or 1) for row in rows for name in contenders]
    low, high = math.floor(min(*powers, -1)), math.ceil(max(*powers, 1))
    pitch = BAR * len(contenders) + GAP
    height = TOP + pitch * len(rows) + GAP

    def x_of(speed: float) -> float:
        return LEFT + (math.log2(speed) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    parts = [box(0, 0, WIDTH, height, "white"), text(12, 22, "Speed relative to NumPy", 15)]
    for position, (name, colour) in enumerate(zip(contenders, COLOURS)):
        x = LEFT + 170 * position
        parts += [box(x, 12, 10, 10, colour), text(x + 14, 22, LABELS.get(name, name))]
    for power in range(low, high + 1):
        x, label = x_of(2.0**power), f"{2**power}×" if power >= 0 else f"1/{2**-power}"
        parts.append(box(x, TOP - GAP, 1, height - TOP, "#e9ecef" if power else "#495057"))
        parts.append(text(x, TOP - 12, label, 11, "middle"))
    for line, row in enumerate(rows):
        top = TOP + pitch * line
        parts.append(text(LEFT - 40, top + (pitch - GAP) / 2 + 4, row["kernel"], anchor="end"))
        for position, (name, colour) in enumerate(zip(contenders, COLOURS)):
            y, speed = top + BAR * position, ratio(row, name)
            start, end = sorted((x_of(1), x_of(speed or 1)))
            label = f"{speed:.2f}" if speed else row.get(name, {}).get("state", "not run")
            parts += [box(start, y, end - start, BAR - 1, colour), text(end + 4, y + 7, label, 9)]
    size = f'width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}"'
    opening = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif">'
    return "\n".join([opening, *parts, "</svg>\n"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path, help="JSON lines")
    parser.add_argument("output", type=Path, help="the SVG file to write")
    options = parser.parse_args()
    if not (rows := read_rows(options.results)):
        parser.error(f"{options.results} holds no results")
    options.output.write_text(draw(rows), "utf-8")


if __name__ == "__main__":
    main()
