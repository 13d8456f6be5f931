"""Compares the checksums of two drivers that did the same work."""
from .drivers import Line

# Shapes that barely touch may fall either way, and Bullet's distances run 0.1% long on big hulls.
COUNT_TOLERANCE, COUNT_SLACK, SUM_TOLERANCE = 1e-3, 2, 2e-3
# The peers take a body's depth in the deepest triangle, inner edges and all.
DEPTH_TOLERANCE = 0.02
# Of each distance, for each curved surface that a peer has as triangles.
TESSELLATION_ERROR = 1e-4
# FCL's solver finds a depth that is not the least, by up to a quarter.
INEXACT_DEPTHS = {"fcl"}

# Each count, the sum over what it counts, and that sum's tolerance.
CHECKSUMS = [
    ("count", "sum", SUM_TOLERANCE),
    ("body_pairs", "body_depth", DEPTH_TOLERANCE),
    ("level_pairs", "level_depth", DEPTH_TOLERANCE),
]
# Jolt's characters climb ledges that are higher than their steps, so a few go other ways.
MOVE_TOLERANCES = {"speed": 0.1, "grounded": 0.03}
SHOOTER_COUNTS = "sights_blocked", "projectile_hits", "shots_on_hitboxes"


def differences(ours: Line, theirs: Line, counts_only: bool = False) -> list[str]:
    """A message for each checksum that is further off than rounding and known habits explain."""
    allowed = {}
    for count, total, tolerance in CHECKSUMS:
        if count not in ours:
            continue
        allowed[count] = COUNT_TOLERANCE * ours[count] + COUNT_SLACK
        if not counts_only and (total == "sum" or theirs["peer"] not in INEXACT_DEPTHS):
            # What only one side counted is in only one sum, which matters in a short workload.
            unshared = abs(ours[count] - theirs[count]) / max(ours[count], 1)
            allowed[total] = abs(ours[total]) * (tolerance + 5 * unshared) + 1e-6
    for count in SHOOTER_COUNTS:
        if count in ours:
            allowed[count] = COUNT_TOLERANCE * ours[count] + COUNT_SLACK
    if "grounded" in ours:
        allowed |= MOVE_TOLERANCES
    if ours["workload"].startswith("curved_"):
        tessellations = 2 if ours["workload"] == "curved_cup" else 1
        allowed |= {"count": 0, "sum": tessellations * TESSELLATION_ERROR * ours["count"]}
    return [
        f"{ours['workload']} {ours['job']}: {key} is {ours[key]:.7g}, but "
        f"{theirs[key]:.7g} for {theirs['peer']} {theirs['job']}/{theirs['variant']}"
        for key, most in allowed.items()
        if theirs[key] is not None and not abs(ours[key] - theirs[key]) <= most
    ]


def not_finite(theirs: Line) -> list[str]:
    """A message for each of a peer's checksums that is infinite or NaN, and so was not compared."""
    return [
        f"{theirs['workload']} {theirs['job']}: {key} of {theirs['peer']} {theirs['variant']}"
        for key, value in theirs.items()
        if value is None
    ]
