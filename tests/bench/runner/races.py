"""Collide against the fastest peer of each job."""
from dataclasses import dataclass, replace
from statistics import median

from .drivers import Line
from .results import Figure, Race, Target
from .session import Entry, Session, ratios, typical
from .shooter import compare_moves

# A peer's variant goes on from the heat to the timed rounds if it is this near the fastest.
FINAL_MARGIN, MOST_FINALISTS = 1.4, 3
MOST_BYTES_PER_TRIANGLE = 40
MOST_OF_A_TESSELLATIONS_MEMORY = 0.1


@dataclass(frozen=True)
class Contest:
    workload: str
    job: str
    target: float
    runs: int  # in each round, for every driver alike
    heat_ticks: int | None = None
    rival: str | None = None  # the peer that the target is set against, if not the fastest

    @property
    def name(self) -> str:
        return f"{self.workload}/{self.job}"


CONTESTS = [
    Contest("arena_1000", "tick", 5, runs=3, heat_ticks=30),
    Contest("arena_10000", "tick", 5, runs=1, heat_ticks=6),
    Contest("arena_100000", "tick", 6, runs=1, heat_ticks=2),
    *(Contest(f"track_{n}", "distance", 6, runs=7) for n in (8, 32, 128, 512, 2048)),
    *(Contest(f"concave_{n}", "boolean", 5, runs=5) for n in (500, 1000, 5000, 50_000)),
    *(Contest(f"concave_{n}", "distance", 8, runs=1) for n in (500, 1000, 5000, 50_000)),
    *(Contest(f"curved_{mover}", "distance", 5, runs=1) for mover in ("sphere", "box", "cup")),
    Contest("sweeps_capsule", "sweep", 3, runs=3),
    Contest("sweeps_sphere", "sweep", 2.5, runs=3),
    Contest("shooter", "moves", 3, runs=3),
    Contest("rays", "closest", 1, runs=3),
    Contest("rays", "any", 1, runs=3),
    # Embree takes four times Jolt's memory, which is far over the limit on ours.
    Contest("level_25", "build", 1.5, runs=3, rival="jolt"),
]


def _heat(session: Session, contest: Contest) -> tuple[list[Entry], bool]:
    """Runs every variant of every peer once. Returns the finalists, and whether all agreed."""
    folder = session.library.folder(contest.workload)
    ours = session.run(
        Entry(session.collide, contest.workload, contest.job, ticks=contest.heat_ticks)
    )
    ours["heat"] = True
    field = [
        (peer, line)
        for peer in session.peers
        for line in peer.run(folder, f"{contest.job}/", ticks=contest.heat_ticks)
    ]
    session.results.lines += [{**line, "heat": True} for _, line in field]
    agreed = all([session.agree(ours, line) for _, line in field])
    field = [(peer, line) for peer, line in field if contest.rival in (None, peer.name)]
    field.sort(key=lambda each: float(each[1]["median"]))
    return [
        Entry(peer, contest.workload, contest.job, line["variant"], contest.runs)
        for peer, line in field[:MOST_FINALISTS]
        if line["median"] <= FINAL_MARGIN * field[0][1]["median"]
    ], agreed


def _add_build_figures(session: Session, contest: Contest, ours: list[Line]) -> None:
    size = typical(ours, "bytes_per_triangle")
    figures = [
        Figure("level: bytes a triangle", size, Target(MOST_BYTES_PER_TRIANGLE, at_most=True))
    ]
    for jolt in (peer for peer in session.peers if peer.name == "jolt"):
        # Its fastest build is not of the tree that it uses in the other jobs.
        entry = Entry(session.collide, contest.workload, contest.job, runs=contest.runs)
        mine, theirs = session.interleave([entry, replace(entry, driver=jolt, variant="leaf4")])
        figures.append(Figure("level: Jolt's leaf4 build / ours", median(ratios(theirs, mine))))
    session.results.figures += figures


def _add_curved_figure(session: Session, ours: Line, theirs: Line) -> None:
    detail = (
        f"{ours['bytes'] / 1e6:.3g} MB / {theirs['bytes'] / 1e6:.3g} MB for "
        f"{theirs['triangles']:,} triangles; {session.library.tea_set_name}"
    )
    session.results.figures.append(
        Figure(
            f"{ours['workload']}: our memory / {theirs['peer']}'s",
            ours["bytes"] / theirs["bytes"],
            Target(MOST_OF_A_TESSELLATIONS_MEMORY, at_most=True),
            detail,
        )
    )


def run_contest(session: Session, contest: Contest) -> None:
    finalists, agreed = _heat(session, contest)
    ours, *theirs = session.interleave(
        [Entry(session.collide, contest.workload, contest.job, runs=contest.runs), *finalists]
    )
    race = Race(contest.name, ours[0]["unit"], Target(contest.target), typical(ours))
    race.agrees = all([agreed, *(session.agree(ours[0], rounds[0]) for rounds in theirs)])
    if theirs:
        fastest = min(theirs, key=typical)
        race.peer, race.theirs = f"{fastest[0]['peer']} {fastest[0]['variant']}", typical(fastest)
        race.round_ratios = ratios(fastest, ours)
        race.ratio = median(race.round_ratios)
        if contest.workload.startswith("curved_"):
            _add_curved_figure(session, ours[0], fastest[0])
        if contest.job == "moves":
            race.agrees &= compare_moves(session, finalists[theirs.index(fastest)])
    session.results.races.append(race)
    if contest.job == "build":
        _add_build_figures(session, contest, ours)
