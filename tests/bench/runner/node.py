"""A Node server that uses Collide over loopback, against one that runs Rapier in process."""
import os
from pathlib import Path
from statistics import median

from .drivers import Driver
from .results import Figure, Target, duration
from .session import Entry, Session, ratios, typical

DRIVER = Driver("node", Path(__file__).resolve().parents[1] / "node" / "run")


def race_rapier(session: Session) -> None:
    os.environ["COLLIDE_BIN"] = str(session.collide.program.parent)
    ours, theirs = session.interleave(
        [Entry(DRIVER, "shooter", "node", engine) for engine in ("collide", "rapier")]
    )
    session.agree(ours[0], theirs[0])
    session.add_ratio("shooter in Node: Rapier's time / ours", theirs, ours, Target(3))
    node, daemon, rapier = (
        duration(typical(rounds, key), "ms")
        for rounds, key in ((ours, "ms_cpu_node"), (ours, "ms_cpu_daemon"), (theirs, "ms_cpu_node"))
    )
    cpu_ratios = ratios(
        *(
            [{"median": line["ms_cpu_node"] + line["ms_cpu_daemon"]} for line in rounds]
            for rounds in (theirs, ours)
        )
    )
    session.results.figures.append(
        Figure(
            "shooter in Node: Rapier's CPU time / ours",
            median(cpu_ratios),
            detail=f"{rapier} / ({node} in Node + {daemon} in the daemon)",
        )
    )
