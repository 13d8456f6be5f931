"""The results as an SVG chart. It paints its own background, so it reads on any page."""
import math
from html import escape

from .results import Race, Results, duration
from .table import heading

WIDTH, MARGIN, ROW = 820, 20, 22
PLOT_LEFT, PLOT_RIGHT = 200, 560
SPACE_HEIGHT = 180
SERIES = "met", "second", "missed"
STYLE = """
text { font: 12px system-ui, sans-serif; fill: #1f2328 }
.title { font-size: 15px; font-weight: 600 }
.quiet { fill: #59636e }
.end { text-anchor: end }
.middle { text-anchor: middle }
.page { fill: #ffffff }
.grid { stroke: #d8dee4 }
.mark { stroke: #1f2328; stroke-width: 2 }
.met { fill: #2f7fd1; stroke: #2f7fd1 }
.missed { fill: #d9730d; stroke: #d9730d }
.second { fill: #8b949e; stroke: #8b949e }
polyline.met, polyline.missed, polyline.second { fill: none; stroke-width: 2 }
@media (prefers-color-scheme: dark) {
  text { fill: #e6edf3 }
  .quiet { fill: #9198a1 }
  .page { fill: #0d1117 }
  .grid { stroke: #30363d }
  .mark { stroke: #e6edf3 }
}
"""


class LogAxis:
    """From the power of two below all the values to the one above them."""

    def __init__(self, values: list[float], start: float, end: float) -> None:
        self._low = math.floor(math.log2(min(values)))
        self._high = max(math.ceil(math.log2(max(values))), self._low + 1)
        self._start, self._end = start, end
        self.ticks = [2.0**power for power in range(self._low, self._high + 1)]

    def __call__(self, value: float) -> float:
        share = (math.log2(value) - self._low) / (self._high - self._low)
        return self._start + share * (self._end - self._start)


def _text(x: float, y: float, words: str, style: str = "") -> str:
    return f'<text x="{x:.1f}" y="{y + 4:.1f}" class="{style}">{escape(words)}</text>'


def _line(x1: float, y1: float, x2: float, y2: float, style: str) -> str:
    return f'<line x1="{x1:.1f}" y1="{y1:.1f}" x2="{x2:.1f}" y2="{y2:.1f}" class="{style}"/>'


def _bar(x1: float, x2: float, y: float, style: str) -> str:
    return (
        f'<rect x="{min(x1, x2):.1f}" y="{y - 6:.1f}" width="{abs(x2 - x1):.1f}" height="12" '
        f'class="{style}"/>'
    )


def _race_row(race: Race, axis: LogAxis, y: float) -> list[str]:
    assert race.ratio is not None and race.theirs is not None and race.peer is not None
    target = axis(race.target.bound)
    times = (
        f"{duration(race.ours, race.unit)}; {race.peer.split()[0]} "
        f"{duration(race.theirs, race.unit)}"
    ).replace(" us", " µs")
    return [
        _text(PLOT_LEFT - 12, y, race.name.replace("/", " "), "end"),
        _bar(axis(1), axis(race.ratio), y, "met" if race.met and race.agrees else "missed"),
        _line(target, y - 9, target, y + 9, "mark"),
        _text(PLOT_RIGHT + 56, y, f"{race.ratio:.1f}×", "end"),
        _text(PLOT_RIGHT + 70, y, times if race.agrees else "answers differ", "quiet"),
    ]


def _races(races: list[Race], top: float) -> tuple[list[str], float]:
    values = [value for race in races for value in (1, race.ratio or 1, race.target.bound)]
    axis, first, key = LogAxis(values, PLOT_LEFT, PLOT_RIGHT), top + 2.5 * ROW, top + 1.2 * ROW
    bottom = first + (len(races) - 0.5) * ROW
    parts = [
        _text(MARGIN, top, "How many times as fast as the peer, on one thread", "title"),
        _bar(PLOT_LEFT, PLOT_LEFT + 12, key, "met"),
        _text(PLOT_LEFT + 18, key, "target met"),
        _bar(PLOT_LEFT + 110, PLOT_LEFT + 122, key, "missed"),
        _text(PLOT_LEFT + 128, key, "missed"),
        _line(PLOT_LEFT + 204, key - 8, PLOT_LEFT + 204, key + 8, "mark"),
        _text(PLOT_LEFT + 212, key, "target"),
    ]
    for tick in axis.ticks:
        parts += [
            _line(axis(tick), first - ROW / 2, axis(tick), bottom, "grid"),
            _text(axis(tick), bottom + 12, f"{tick:.3g}×", "quiet middle"),
        ]
    for i, race in enumerate(races):
        parts += _race_row(race, axis, first + i * ROW)
    return parts, bottom + 2.5 * ROW


def _space(series: dict[str, dict[int, float]], top: float) -> tuple[list[str], float]:
    sizes, bottom = list(next(iter(series.values()))), top + 1.5 * ROW + SPACE_HEIGHT
    across = LogAxis([*sizes], PLOT_LEFT, PLOT_RIGHT)
    up = LogAxis(
        [ms for times in series.values() for ms in times.values()], bottom, top + 1.5 * ROW
    )
    parts = [_text(MARGIN, top, "A tick in the demo's space, by its number of triangles", "title")]
    for tick in up.ticks:
        parts += [
            _line(PLOT_LEFT, up(tick), PLOT_RIGHT, up(tick), "grid"),
            _text(PLOT_LEFT - 12, up(tick), f"{tick:.3g} ms", "quiet end"),
        ]
    parts += [_text(across(n), bottom + 14, f"{n:,}", "quiet middle") for n in sizes]
    for i, (style, (mode, times)) in enumerate(zip(SERIES, series.items())):
        points = [(across(n), up(ms)) for n, ms in times.items()]
        path = " ".join(f"{x:.1f},{y:.1f}" for x, y in points)
        key = top + (1.5 + len(series) - 1 - i) * ROW
        parts += [
            f'<polyline points="{path}" class="{style}"/>',
            *(f'<circle cx="{x:.1f}" cy="{y:.1f}" r="3" class="{style}"/>' for x, y in points),
            _bar(PLOT_RIGHT + 30, PLOT_RIGHT + 42, key, style),
            _text(PLOT_RIGHT + 48, key, mode),
        ]
    return parts, bottom + 2.5 * ROW


def render(results: Results) -> str:
    parts: list[str] = []
    y: float = MARGIN + 6
    if races := [race for race in results.races if race.ratio is not None]:
        panel, y = _races(races, y)
        parts += panel
    if results.space:
        panel, y = _space(results.space, y)
        parts += panel
    height = round(y + MARGIN)
    return "\n".join(
        [
            f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" '
            f'viewBox="0 0 {WIDTH} {height}" role="img">',
            "<title>Collide's benchmark</title>",
            f"<style>{STYLE}</style>",
            f'<rect width="{WIDTH}" height="{height}" rx="6" class="page"/>',
            *parts,
            _text(MARGIN, y - 6, heading(results), "quiet"),
            "</svg>\n",
        ]
    )
