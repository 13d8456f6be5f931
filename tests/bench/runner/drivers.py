"""Runs a driver, ours or a peer's, and reads its lines."""
import json
import os
import subprocess
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Line = dict[str, Any]

TIME_LIMIT_SECONDS = 1800


class DriverFailed(Exception):
    pass


@dataclass(frozen=True)
class Driver:
    name: str
    program: Path

    def run(
        self,
        folder: Path,
        only: str,
        runs: int = 1,
        ticks: int | None = None,
        trace: Path | None = None,
    ) -> list[Line]:
        """One line for each variant whose `job/variant/` contains `only`."""
        environment = {
            key: value for key, value in os.environ.items() if not key.startswith("PEERS_")
        }
        # No limit on the seconds, so that a slow driver gets as many warm runs as a fast one.
        environment |= {"PEERS_ONLY": only, "PEERS_RUNS": str(runs), "PEERS_SECONDS": "inf"}
        if ticks is not None:
            environment["PEERS_TICKS"] = str(ticks)
        if trace is not None:
            environment["PEERS_TRACE"] = str(trace)
        try:
            done = subprocess.run(
                [self.program, folder],
                env=environment,
                stdout=subprocess.PIPE,
                text=True,
                check=True,
                timeout=TIME_LIMIT_SECONDS,
            )
            return [json.loads(line) for line in done.stdout.splitlines()]
        except (OSError, subprocess.SubprocessError, json.JSONDecodeError) as why:
            raise DriverFailed(f"{self.name} failed on {folder.name} {only}: {why}") from why

    def run_one(self, folder: Path, only: str, runs: int = 1, ticks: int | None = None) -> Line:
        lines = self.run(folder, only, runs, ticks)
        if len(lines) != 1:
            raise DriverFailed(f"{self.name} gave {len(lines)} lines for {folder.name} {only}")
        return lines[0]
