"""What the shooter's match shows, beside the race of its moves."""
import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from statistics import median

import numpy as np
from generator.common import Array
from generator.shooter import HZ

from .drivers import Line
from .results import Figure, Target, duration
from .session import Entry, Session, typical

SAME_PLACE = 0.01  # metres
LEAST_PERCENT_ALIKE = 80
PHASES = "transforms", "moves", "contacts", "queries"


def _entry(session: Session, job: str, variant: str = "default", runs: int = 1) -> Entry:
    return Entry(session.collide, "shooter", job, variant, runs)


def _ms(rounds: list[Line], key: str = "median") -> str:
    return duration(typical(rounds, key), "ms")


def _trace(session: Session, entry: Entry) -> Array:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "trace.bin"
        only = f"{entry.job}/{entry.variant}/"
        entry.driver.run(session.library.folder(entry.workload), only, trace=path)
        return np.fromfile(path, "<f4").reshape(-1, 3)


def compare_moves(session: Session, rival: Entry) -> bool:
    """Move by move, though each side goes on from its own results."""
    ours, theirs = (_trace(session, each) for each in (_entry(session, "moves"), rival))
    percent = 100 * float(np.mean(np.linalg.norm(ours - theirs, axis=1) <= SAME_PLACE))
    name = f"shooter: % of moves that end within {100 * SAME_PLACE:g} cm of {rival.driver.name}'s"
    session.results.figures.append(Figure(name, percent, detail=f"of {len(ours):,}"))
    if percent < LEAST_PERCENT_ALIKE:
        session.results.disagreements.append(f"{name} is {percent:.3g}")
    return percent >= LEAST_PERCENT_ALIKE


def tick(session: Session) -> None:
    [whole] = session.interleave([_entry(session, "tick", runs=3)])
    detail = ", ".join(f"{phase} {_ms(whole, f'ms_{phase}')}" for phase in PHASES)
    session.results.figures.append(
        Figure("shooter: ms a tick, in process", typical(whole), detail=detail)
    )


def rewind(session: Session) -> None:
    for job, rays in ("shots", "a shot"), ("volleys", "256 rays a query"):
        entry = _entry(session, job, "live", runs=3)
        live, rewound = session.interleave([entry, replace(entry, variant="rewound")])
        session.agree(live[0], rewound[0])
        name = f"shooter: rewound / live, {rays}"
        session.add_ratio(name, rewound, live, Target(2, at_most=True))


def paced(session: Session) -> None:
    daemon, echo = session.interleave([_entry(session, "paced", to) for to in ("daemon", "echo")])
    session.agree(session.run(_entry(session, "tick")), daemon[0])
    sizes = "; {request_bytes:,.0f} bytes out, {reply_bytes:,.0f} back".format(**echo[0])
    for key, target, more in ("median", Target(0.5, at_most=True), sizes), ("p99", None, ""):
        session.results.figures.append(
            Figure(
                f"shooter: ms over a bare echo at {HZ} Hz, {key}",
                median(ours[key] - bare[key] for ours, bare in zip(daemon, echo)),
                target,
                f"{_ms(daemon, key)} - {_ms(echo, key)}{more}",
            )
        )


def matches(session: Session) -> None:
    [crowded] = session.interleave([_entry(session, "crowded")])
    session.agree(session.run(_entry(session, "tick")), crowded[0])
    session.results.figures.append(
        Figure(
            f"shooter: matches a core at {HZ} Hz",
            1e3 / HZ / typical(crowded),
            detail=f"{_ms(crowded)} of the daemon's CPU time a tick",
        )
    )


JOBS: dict[str, Callable[[Session], None]] = {
    f"shooter/{job.__name__}": job for job in (tick, rewind, paced, matches)
}
