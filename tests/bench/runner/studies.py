"""Collide against itself."""
from collections.abc import Callable
from dataclasses import replace

from .drivers import Line
from .results import Figure, Target
from .session import Entry, Session, typical

SPACE_TRIANGLES = 500, 1000, 5000, 50_000
SPACE_MODES = {
    "as shipped": ("tick", "default"),
    "pair caches off": ("switched", "no-caches"),
    "hierarchy off": ("switched", "no-hierarchy"),
}
WALK_WORKLOADS = [
    ("arena_1000", "tick"),
    ("track_32", "distance"),
    ("track_2048", "distance"),
    ("concave_1000", "distance"),
]


def vertices(session: Session) -> None:
    many, few = session.interleave(
        [Entry(session.collide, f"track_{n}", "distance", runs=7) for n in (2048, 32)]
    )
    session.add_ratio("track: 2,048 vertices / 32", many, few, Target(2, at_most=True))


def space(session: Session) -> None:
    shipped: dict[int, list[Line]] = {}
    for mode, (job, variant) in SPACE_MODES.items():
        entries = [
            Entry(session.collide, f"space_{n}", job, variant, runs=3) for n in SPACE_TRIANGLES
        ]
        rounds = dict(zip(SPACE_TRIANGLES, session.interleave(entries)))
        shipped = shipped or rounds
        for n in SPACE_TRIANGLES:
            session.agree(shipped[n][0], rounds[n][0], counts_only=True)
        session.results.space[mode] = {n: typical(rounds[n]) for n in SPACE_TRIANGLES}
        session.add_ratio(
            f"space, {mode}: 5,000 triangles / 500",
            rounds[5000],
            rounds[500],
            Target(1.25, at_most=True) if rounds is shipped else None,
        )


def swept(session: Session) -> None:
    paths, poses = session.interleave(
        [Entry(session.collide, "arena_10000", job) for job in ("swept", "tick")]
    )
    session.agree(poses[0], paths[0])
    session.add_ratio("arena_10000: swept / discrete", paths, poses, Target(1.5, at_most=True))


def sparse(session: Session) -> None:
    entry = Entry(session.collide, "arena_100000", "tick")
    # Three runs, as the first still pays for settling all the new bodies, moving or not.
    few, full = session.interleave([replace(entry, job="sparse", runs=3), entry])
    session.add_ratio(
        "arena_100000: 1% moving, no STAY / full", few, full, Target(0.05, at_most=True)
    )


def workers(session: Session) -> None:
    for workload in "arena_100000", "worlds_100":
        entry = Entry(session.collide, workload, "workers", "one")
        one, two = session.interleave([entry, replace(entry, variant="two")])
        session.agree(one[0], two[0])
        session.add_ratio(f"{workload}: one worker / two, wall time", one, two, Target(1.7))


def daemon(session: Session) -> None:
    [whole] = session.interleave([Entry(session.collide, "arena_10000", "daemon")])
    session.agree(session.run(Entry(session.collide, "arena_10000", "tick")), whole[0])
    compute = [line | {"median": line["ms_compute"]} for line in whole]
    session.add_ratio(
        "arena_10000: whole daemon / compute", whole, compute, Target(1.2, at_most=True)
    )


def allocations(session: Session) -> None:
    line = session.run(Entry(session.collide, "arena_10000", "steady"))
    session.results.figures.append(
        Figure(
            "arena_10000: allocations in steady ticks", line["allocations"], Target(0, at_most=True)
        )
    )


def walk(session: Session) -> None:
    for workload, job in WALK_WORKLOADS:
        line = session.run(Entry(session.collide, workload, job))
        if line["walks_apart"] > 0:
            session.results.figures.append(
                Figure(
                    f"{workload}: % settled by the walk alone",
                    100 * line["walk_share"],
                    detail=f"of {line['walks_apart']:,.0f} pairs; {line['gave_up']:,.0f} gave up",
                )
            )


STUDIES: dict[str, Callable[[Session], None]] = {
    f"self/{study.__name__}": study
    for study in (vertices, space, swept, sparse, workers, daemon, allocations, walk)
}
