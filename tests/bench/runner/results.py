"""What a benchmark found, as the table, the chart and the JSON file show it."""
from dataclasses import asdict, dataclass, field
from typing import Any

from .drivers import Line


@dataclass(frozen=True)
class Target:
    bound: float
    at_most: bool = False

    def __str__(self) -> str:
        return f"{'<=' if self.at_most else '>='} {self.bound:g}"

    def met_by(self, value: float) -> bool:
        return value <= self.bound if self.at_most else value >= self.bound


@dataclass
class Race:
    """A job against its fastest peer. Times are medians over the rounds, in `unit`."""

    name: str
    unit: str
    target: Target
    ours: float
    peer: str | None = None
    theirs: float | None = None
    ratio: float | None = None
    round_ratios: list[float] = field(default_factory=list)
    agrees: bool = True

    @property
    def met(self) -> bool | None:
        return None if self.ratio is None else self.target.met_by(self.ratio)


@dataclass
class Figure:
    """Collide against itself, or a count."""

    name: str
    value: float
    target: Target | None = None
    detail: str = ""

    @property
    def met(self) -> bool | None:
        return None if self.target is None else self.target.met_by(self.value)


@dataclass
class Results:
    setup: dict[str, Any]
    skipped_peers: dict[str, str]
    races: list[Race] = field(default_factory=list)
    figures: list[Figure] = field(default_factory=list)
    # Milliseconds a tick in the demo's space, by what is switched off and then by triangles.
    space: dict[str, dict[int, float]] = field(default_factory=dict)
    disagreements: list[str] = field(default_factory=list)
    not_finite: list[str] = field(default_factory=list)  # of the peers' checksums
    lines: list[Line] = field(default_factory=list)  # all that the drivers printed

    def missed(self) -> list[str]:
        rows: list[Race | Figure] = [*self.races, *self.figures]
        return [row.name for row in rows if row.met is False]

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"missed": self.missed()}


def duration(value: float, unit: str) -> str:
    """A time in a driver's unit, such as ns/query, in the unit that suits it."""
    nanoseconds = value * (1e6 if unit.startswith("ms") else 1)
    for name, size in ("ns", 1), ("us", 1e3), ("ms", 1e6):
        if nanoseconds < 999.5 * size:
            return f"{nanoseconds / size:.3g} {name}"
    return f"{nanoseconds / 1e9:.3g} s"
