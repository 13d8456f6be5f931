"""Builds the drivers of the peers that can be had."""
import shutil
import subprocess
import sys
from pathlib import Path

from .drivers import Driver

SOURCE = Path(__file__).resolve().parent.parent / "peers"
CONDA_PACKAGES = "jolt-physics=5.5", "libcoal=3.0", "embree=4", "eigen"
FROM_CONDA = "jolt", "coal", "embree4"
FROM_DEBIAN = {"bullet": "libbullet-dev", "fcl": "libfcl-dev", "embree3": "libembree-dev"}
NAMES = [*FROM_CONDA, *FROM_DEBIAN]


def _succeeds(*command: str | Path) -> bool:
    """Quiet unless it fails."""
    done = subprocess.run(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True)
    if done.returncode != 0:
        sys.stderr.write(done.stdout)
    return done.returncode == 0


def _install_conda_peers(prefix: Path) -> str:
    """Returns what to say of a peer that is then still missing."""
    stamp = prefix / "complete"
    if not stamp.exists():
        if shutil.which("micromamba") is None:
            return "it comes from conda-forge, and micromamba is not installed"
        print(f"Installing {' '.join(CONDA_PACKAGES)} from conda-forge", file=sys.stderr)
        shutil.rmtree(prefix, ignore_errors=True)
        if not _succeeds(
            "micromamba",
            "create",
            "-qy",
            "-p",
            prefix,
            "--override-channels",
            "-c",
            "conda-forge",
            *CONDA_PACKAGES,
        ):
            return "micromamba could not install it"
        stamp.touch()
    return f"it was not found in {prefix}"


def build_peers(cache: Path, wanted: list[str]) -> tuple[list[Driver], dict[str, str]]:
    """The drivers, and why each of the others is skipped."""
    if not wanted:
        return [], {}
    prefix, build = cache / "conda", cache / "peers"
    why_missing = {name: f"{package} is not installed" for name, package in FROM_DEBIAN.items()}
    if set(wanted) & set(FROM_CONDA):
        why_missing |= dict.fromkeys(FROM_CONDA, _install_conda_peers(prefix))
    if not _succeeds("cmake", "-S", SOURCE, "-B", build, f"-DPEERS_ENV={prefix}"):
        return [], dict.fromkeys(wanted, "the peers' build could not be configured")
    found = (build / "found.txt").read_text().split(";")
    drivers, skipped = [], {}
    for name in wanted:
        target = f"peer_{name}"
        if target not in found:
            skipped[name] = why_missing[name]
            continue
        if not (build / target).exists():
            print(f"Building the driver for {name}", file=sys.stderr)
        if _succeeds("cmake", "--build", build, "--target", target):
            drivers.append(Driver(name, build / target))
        else:
            skipped[name] = "its driver did not compile"
    return drivers, skipped
