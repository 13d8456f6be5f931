"""What every part of a benchmark works with."""
from dataclasses import dataclass
from statistics import median

from generator.library import Library

from .answers import differences, not_finite
from .drivers import Driver, Line
from .results import Figure, Results, Target, duration


@dataclass(frozen=True)
class Entry:
    """One variant of one job, as one driver does it."""

    driver: Driver
    workload: str
    job: str
    variant: str = "default"
    runs: int = 1
    ticks: int | None = None


@dataclass
class Session:
    library: Library
    collide: Driver
    peers: list[Driver]
    rounds: int
    results: Results

    def run(self, entry: Entry) -> Line:
        line = entry.driver.run_one(
            self.library.folder(entry.workload),
            f"{entry.job}/{entry.variant}/",
            entry.runs,
            entry.ticks,
        )
        self.results.lines.append(line)
        return line

    def interleave(self, entries: list[Entry]) -> list[list[Line]]:
        """Each entry's line of each round. Every other round goes backwards, so that a machine that
        speeds up or slows down favours none of them."""
        lines: list[list[Line]] = [[] for _ in entries]
        order = list(range(len(entries)))
        for _ in range(self.rounds):
            for i in order:
                lines[i].append(self.run(entries[i]))
            order.reverse()
        return lines

    def agree(self, ours: Line, theirs: Line, counts_only: bool = False) -> bool:
        found = differences(ours, theirs, counts_only)
        self.results.disagreements += [
            each for each in found if each not in self.results.disagreements
        ]
        self.results.not_finite += [
            each for each in not_finite(theirs) if each not in self.results.not_finite
        ]
        return not found

    def add_ratio(
        self, name: str, above: list[Line], below: list[Line], target: Target | None
    ) -> None:
        detail = " / ".join(duration(typical(each), each[0]["unit"]) for each in (above, below))
        self.results.figures.append(Figure(name, median(ratios(above, below)), target, detail))


def typical(rounds: list[Line], key: str = "median") -> float:
    return float(median(line[key] for line in rounds))


def ratios(above: list[Line], below: list[Line]) -> list[float]:
    """Round by round, since the machine's speed drifts more between rounds than within one."""
    return [a["median"] / b["median"] for a, b in zip(above, below)]
