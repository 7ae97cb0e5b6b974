"""Draws the comparison as SVG: a row for each run, with two dots on a logarithmic axis."""
import math
from html import escape

WIDTH, LEFT, RIGHT, TOP, ROW = 760, 150, 90, 78, 30
OURS, THEIRS = "#1f6fd0", "#c8611a"


def draw(rows: list[tuple[str, float, float]]) -> str:
    """Each row is a label, the reference's seconds and ours."""
    times = [seconds for _, *pair in rows for seconds in pair]
    low, high = math.floor(math.log10(min(times)) - 0.3), math.ceil(math.log10(max(times)) + 0.2)
    bottom = TOP + ROW * len(rows)

    def x(seconds: float) -> float:
        return LEFT + (math.log10(seconds) - low) / (high - low) * (WIDTH - LEFT - RIGHT)

    def label(at: float, y: float, words: str, anchor: str = "start", weight: str = "normal") -> str:
        return f'<text x="{at:.1f}" y="{y + 4}" text-anchor="{anchor}" font-weight="{weight}">{escape(words)}</text>'

    def dot(at: float, y: float, colour: str) -> str:
        return f'<circle cx="{at:.1f}" cy="{y}" r="5" fill="{colour}"/>'

    shapes = [
        '<rect width="100%" height="100%" fill="white"/>',
        label(16, 22, "Seconds for the whole process, on a logarithmic scale", weight="bold"),
        dot(21, 48, OURS), label(32, 48, "Symmatch"), dot(125, 48, THEIRS), label(136, 48, "HTCondor's library"),
        label(WIDTH - 16, TOP - 12, "Ratio", "end", "bold"),
    ]
    for power in range(low, high + 1):
        shapes += [f'<path d="M{x(10 ** power):.1f} {TOP}V{bottom}" stroke="#e4e4e4"/>', label(x(10 ** power), bottom + 14, f"{10 ** power:g} s", "middle")]
    for i, (name, theirs, ours) in enumerate(rows):
        y, (least, most) = TOP + ROW * (i + 0.5), sorted((ours, theirs))
        shapes += [
            label(16, y, name), f'<path d="M{x(ours):.1f} {y}H{x(theirs):.1f}" stroke="#b0b0b0" stroke-width="2"/>',
            dot(x(ours), y, OURS), dot(x(theirs), y, THEIRS),
            label(x(least) - 10, y, f"{least:.2f}", "end"), label(x(most) + 10, y, f"{most:.1f}"),
            label(WIDTH - 16, y, f"{theirs / ours:.1f}x", "end"),
        ]
    return (f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 36}" font-family="sans-serif" font-size="13" fill="#222">\n'
            + "\n".join(shapes) + "\n</svg>\n")
