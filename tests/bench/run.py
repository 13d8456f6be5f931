"""Races Collide against other collision libraries, and against itself, on the same work.

Prints a table, and writes it with a JSON file and a chart. Fails if any answers differ."""
import argparse
import json
import math
import os
import platform
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from generator.library import Library
from generator.tile import UnfitLevel
from runner import chart, node, peers, shooter, table
from runner.drivers import Driver, DriverFailed
from runner.races import CONTESTS, run_contest
from runner.results import Results
from runner.session import Session
from runner.studies import STUDIES

JOBS: dict[str, Callable[[Session], None]] = {
    **{contest.name: partial(run_contest, contest=contest) for contest in CONTESTS},
    **shooter.JOBS,
    "shooter/node": node.race_rapier,
    **STUDIES,
}


def picks(word: str, job: str) -> bool:
    """`arena` picks all arenas, and `arena_1000` does not pick arena_10000."""
    workload, _, kind = job.partition("/")
    return word in (job, workload, kind, workload.partition("_")[0])


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="./dev bench", description=__doc__, epilog="Jobs: " + ", ".join(JOBS)
    )
    parser.add_argument(
        "level",
        nargs="?",
        type=Path,
        metavar="LEVEL",
        help="a mesh file in metres with Y up (default: a generated dungeon)",
    )
    for piece in "teapot", "teacup":
        parser.add_argument(
            f"--{piece}",
            type=Path,
            metavar="FILE",
            help="bicubic patches for the curved jobs (default: a generated one)",
        )
    parser.add_argument(
        "--only",
        nargs="+",
        metavar="JOB",
        help="jobs, by name or by a part such as arena, arena_1000, boolean or self",
    )
    parser.add_argument(
        "--rounds", type=int, default=3, metavar="N", help="of each job (default: 3)"
    )
    parser.add_argument(
        "--scale",
        type=float,
        default=1,
        metavar="X",
        help="multiplies the number of ticks, steps, rays and sweeps (default: 1)",
    )
    parser.add_argument(
        "--peers",
        nargs="*",
        choices=peers.NAMES,
        default=peers.NAMES,
        metavar="PEER",
        help=f"none or some of {', '.join(peers.NAMES)} (default: all)",
    )
    parser.add_argument("--strict", action="store_true", help="also fail if a target is missed")
    parser.add_argument(
        "--out",
        type=Path,
        metavar="DIR",
        help="for the table, the JSON and the chart (default: BUILD/bench)",
    )
    parser.add_argument(
        "--build",
        type=Path,
        default=Path(__file__).resolve().parents[2] / "build",
        help="the build directory, which also keeps the workloads and the peers",
    )
    arguments = parser.parse_args()
    if arguments.rounds < 1 or not 0 < arguments.scale < math.inf:
        parser.error("--rounds and --scale must be more than 0")
    for word in arguments.only or []:
        if not any(picks(word, job) for job in JOBS):
            parser.error(f"--only {word} picks no job; --help lists them")
    return arguments


def cpu_name() -> str:
    for line in Path("/proc/cpuinfo").read_text().splitlines():
        if line.startswith("model name"):
            return line.partition(":")[2].strip()
    return platform.machine()


def running_tasks() -> float:
    """Other than this one, over half a second. The load average would still show the build."""
    counts = []
    for _ in range(10):
        counts.append(int(Path("/proc/loadavg").read_text().split()[3].partition("/")[0]) - 1)
        time.sleep(0.05)
    return sum(counts) / len(counts)


def measure(arguments: argparse.Namespace) -> Results:
    build, load = arguments.build.resolve(), running_tasks()
    jobs = [
        job
        for job in JOBS
        if not arguments.only or any(picks(word, job) for word in arguments.only)
    ]
    library = Library(
        build / "bench" / "workloads",
        build / "bin" / "collide-bench-mesh",
        arguments.level,
        arguments.scale,
        (arguments.teapot, arguments.teacup),
    )
    needs_peers = any(contest.name in jobs for contest in CONTESTS)
    drivers, skipped = peers.build_peers(build / "bench", arguments.peers if needs_peers else [])
    for peer, why in skipped.items():
        print(f"Skipping {peer}: {why}", file=sys.stderr)
    setup = {
        "level": library.level_name,
        "triangles": library.level_triangles,
        "tea_set": library.tea_set_name,
        "scale": arguments.scale,
        "rounds": arguments.rounds,
        "cpu": cpu_name(),
        "load": load,
        "cores": len(os.sched_getaffinity(0)),
    }
    session = Session(
        library,
        Driver("collide", build / "bin" / "collide-bench"),
        drivers,
        arguments.rounds,
        Results(setup, skipped),
    )
    start = time.monotonic()
    for number, job in enumerate(jobs, 1):
        print(f"[{number}/{len(jobs)}, {time.monotonic() - start:.0f} s] {job}", file=sys.stderr)
        JOBS[job](session)
    return session.results


def report(results: Results, folder: Path) -> None:
    text = table.render(results)
    print(text)
    folder.mkdir(parents=True, exist_ok=True)
    stem = folder / Path(results.setup["level"]).stem
    Path(f"{stem}.md").write_text(text)
    Path(f"{stem}.json").write_text(json.dumps(results.as_json(), indent=1) + "\n")
    Path(f"{stem}.svg").write_text(chart.render(results), encoding="utf-8")
    print(f"Wrote {stem}.md, .json and .svg", file=sys.stderr)


def main() -> int:
    arguments = parse_arguments()
    try:
        results = measure(arguments)
        report(results, arguments.out or arguments.build / "bench")
    except subprocess.CalledProcessError:
        return 1  # collide-bench-mesh has said why
    except (DriverFailed, UnfitLevel, OSError) as why:
        print(f"bench: {why}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
    return 1 if results.disagreements or (arguments.strict and results.missed()) else 0


if __name__ == "__main__":
    sys.exit(main())
