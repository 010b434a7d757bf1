"""Draws docs/llama.svg from the table that the llama benchmark printed into the docs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"
ROW = re.compile(r"\| (\w+ \w+) +\| (prompt|decode) +\| 2 +\|.*?\| ([\d.]+)× \(([\d.]+)–([\d.]+)\)")
COLORS = {"prompt": "#3584e4", "decode": "#26a269"}
LEFT, TOP, PITCH, UNIT = 170, 40, 20, 130


def main() -> None:
    rows = sorted(ROW.findall((DOCS / "performance.md").read_text()), key=lambda row: row[1])
    width = LEFT + UNIT * max(float(row[4]) for row in rows) + 60
    bottom = TOP + PITCH * len(rows)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{bottom + 28}" '
        'font-family="sans-serif" font-size="12">',
        '<rect width="100%" height="100%" fill="white"/>',
        '<text x="12" y="22" font-weight="bold">Speed over llama.cpp, 2 threads</text>',
    ]
    for i, (model, case, *ratios) in enumerate(rows):
        y = TOP + PITCH * i
        median, low, high = (UNIT * float(ratio) for ratio in ratios)
        parts += [
            f'<text x="{LEFT - 8}" y="{y + 12}" text-anchor="end">{model} {case}</text>',
            f'<rect x="{LEFT}" y="{y}" width="{median:.0f}" height="15" fill="{COLORS[case]}"/>',
            f'<path d="M{LEFT + low:.0f} {y + 7.5}H{LEFT + high:.0f}" stroke="black"/>',
            f'<text x="{LEFT + high + 6:.0f}" y="{y + 12}">{ratios[0]}×</text>',
        ]
    parts += [
        f'<path d="M{LEFT + UNIT} {TOP - 4}V{bottom + 2}" stroke="black" stroke-dasharray="3"/>',
        f'<text x="{LEFT + UNIT}" y="{bottom + 16}" text-anchor="middle">llama.cpp</text>',
        "</svg>\n",
    ]
    (DOCS / "llama.svg").write_text("\n".join(parts))


if __name__ == "__main__":
    main()
