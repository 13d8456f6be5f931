"""A match of a 64-player shooter: where the players want to go, their hitboxes, and all that the
server asks about them."""
from pathlib import Path

import numpy as np
from scipy.spatial.transform import Rotation

from .common import CAPSULE, SPHERE, Array, Rng, columns, headings, seeded, unit, write
from .tile import Tile, UnfitLevel

HZ = HISTORY_TICKS = 128
PLAYERS, SIGHTS_EACH, PROJECTILES, SHOTS = 64, 4, 18, 8
RADIUS, HALF_HEIGHT, EYE_HEIGHT = 0.4, 0.5, 1.65
SPEEDS = 0, 2.5, 6, 6  # metres a second
JUMP_SPEED, GRAVITY, SECONDS_BETWEEN_JUMPS = 5, 20, 4
NEAREST_WALL = 0.3  # less than the radius, so that a player who follows a wall presses on it
RIVALS = 16  # a player looks and shoots at this many of the nearest others
PROJECTILE_RADIUS, PROJECTILE_SPEED = 0.1, 30
SHOT_RANGE, AIM_ERROR = 100, 0.15  # metres
LEAST_LAG = 4  # ticks

# A capsule's radius and half height, the side and height of the joint that it hangs from, how far
# under that its middle is, and how far it swings in a run.
_SPINE = [
    (0.11, 0.03, 0, 1.66, 0, 0),
    (0.19, 0.08, 0, 1.32, 0, 0),
    (0.17, 0.05, 0, 1.02, 0, 0),
]
_LIMBS = [
    (0.055, 0.1, 0.27, 1.45, 0.15, -0.6),
    (0.045, 0.1, 0.27, 1.45, 0.42, -0.6),
    (0.045, 0.03, 0.27, 1.45, 0.63, -0.6),
    (0.085, 0.14, 0.11, 0.92, 0.22, 0.5),
    (0.06, 0.14, 0.11, 0.92, 0.62, 0.5),
    (0.05, 0.02, 0.11, 0.92, 0.85, 0.5),
]
BONES = np.concatenate([_SPINE, _LIMBS, np.multiply(_LIMBS, (1, 1, -1, 1, 1, -1))])


def _spawn(rng: Rng, tile: Tile) -> Array:
    spots: list[Array] = []
    for spot in tile.spots(rng, 20 * PLAYERS, 2 * RADIUS):
        if all(np.linalg.norm(spot - other) > 3 * RADIUS for other in spots):
            spots.append(spot)
        if len(spots) == PLAYERS:
            return np.array(spots)
    raise UnfitLevel(f"the level's floor has no room for {PLAYERS} players")


def _run_about(rng: Rng, tile: Tile, frames: int) -> tuple[Array, Array]:
    """Where each player's feet are meant to be in each frame, and whether it jumps then."""
    position, velocity = _spawn(rng, tile), np.zeros((PLAYERS, 3))
    wanted, airborne = velocity.copy(), np.full(PLAYERS, np.inf)
    feet, jumps = np.empty((frames, PLAYERS, 3)), np.zeros((frames, PLAYERS), bool)
    for frame in range(frames):
        turns = rng.random(PLAYERS) < (1 / HZ if frame else 1)
        wanted[turns] = (headings(rng, PLAYERS, 0) * rng.choice(SPEEDS, (PLAYERS, 1)))[turns]
        velocity += (wanted - velocity) * 10 / HZ
        cells = tile.cells(position)
        into_wall = np.minimum((velocity * tile.away[cells]).sum(1), 0)
        velocity -= tile.away[cells] * (into_wall * (tile.room[cells] <= NEAREST_WALL))[:, None]
        ahead = position + velocity / HZ
        position = np.where((tile.room[tile.cells(ahead)] > 0)[:, None], ahead, position)
        position[:, 1] = tile.floor[tile.cells(position)]
        airborne += 1 / HZ
        jumps[frame] = (airborne > 1) & (rng.random(PLAYERS) < 1 / (SECONDS_BETWEEN_JUMPS * HZ))
        airborne[jumps[frame]] = 0
        feet[frame] = position
        feet[frame, :, 1] += np.maximum(airborne * (JUMP_SPEED - GRAVITY / 2 * airborne), 0)
    return feet, jumps


def _animate(rng: Rng, feet: Array) -> Array:
    """The hitboxes' poses, by frame, player and bone. Everyone looks around all the time."""
    frames = len(feet)
    pace = np.linalg.norm(np.diff(feet[..., ::2], axis=0, prepend=feet[:1, :, ::2]), axis=-1)
    stride = np.sin(2.5 * pace.cumsum(0)) * pace * HZ / max(SPEEDS)
    yaw = rng.uniform(0, 7, PLAYERS) + np.arange(frames)[:, None] * rng.normal(0, 2, PLAYERS) / HZ
    poses = np.empty((frames, PLAYERS, len(BONES), 7), np.float32)
    facing = Rotation.from_rotvec(np.outer(yaw, (0, 1, 0)))
    for bone, (_, _, side, height, drop, swing) in enumerate(BONES):
        turn = facing * Rotation.from_rotvec(np.outer(swing * stride, (1, 0, 0)))
        at = feet.reshape(-1, 3) + facing.apply((side, height, 0)) + turn.apply((0, -drop, 0))
        poses[:, :, bone] = columns(at, turn.as_quat()).reshape(frames, PLAYERS, 7)
    return poses


def _rivals(eyes: Array) -> Array:
    """By frame and player: the others, nearest first."""
    apart = np.linalg.norm(eyes[:, :, None] - eyes[:, None], axis=-1)
    return np.argsort(apart, axis=-1)[..., 1:][..., :RIVALS]


def _casts(start: Array, end: Array, length: float | None = None) -> Array:
    lengths = np.linalg.norm(end - start, axis=-1, keepdims=True)
    if length is not None:
        lengths[:] = length
    return np.concatenate([start, unit(end - start), lengths], -1)


def _sights(eyes: Array, rivals: Array) -> Array:
    """Each player takes its rivals in turn."""
    frame = np.arange(len(eyes))[:, None]
    player, turn = np.divmod(np.arange(PLAYERS * SIGHTS_EACH), SIGHTS_EACH)
    rival = rivals[frame, player, (frame * SIGHTS_EACH + turn) % RIVALS]
    return _casts(eyes[frame, player], eyes[frame, rival])


def _projectiles(rng: Rng, tile: Tile, eyes: Array, rivals: Array) -> tuple[Array, Array]:
    """Each flies at where a rival was, until it gets there or to a wall."""
    casts = np.empty((len(eyes), PROJECTILES, 7))
    owners = np.empty((len(eyes), PROJECTILES), int)
    for slot in range(PROJECTILES):
        steps_left = 0
        for frame in range(len(eyes)):
            if steps_left <= 0:
                owner = rng.integers(PLAYERS)
                at = eyes[frame, owner]
                way = eyes[frame, rng.choice(rivals[frame, owner, :4])] - (0, 0.5, 0) - at
                step = unit(way) * PROJECTILE_SPEED / HZ
                steps_left = int(np.linalg.norm(way) * HZ / PROJECTILE_SPEED) + 1
            casts[frame, slot], owners[frame, slot] = _casts(at, at + step), owner
            at = at + step
            steps_left = steps_left - 1 if tile.room[tile.cells(at)] > 0 else 0
    return casts, owners


def _shots(rng: Rng, eyes: Array, rivals: Array, poses: Array) -> tuple[Array, Array, Array]:
    """Each is aimed at a hitbox of a near rival, as that was up to a second ago."""
    size, frame = (len(eyes), SHOTS), np.arange(len(eyes))[:, None]
    shooters = rng.integers(PLAYERS, size=size)
    # In 256ths, which float32 holds exactly.
    lags = rng.integers(256 * LEAST_LAG, 256 * (HISTORY_TICKS - 1), size) / 256
    moments = np.maximum(frame - lags, 0)
    first, blend = moments.astype(int), (moments % 1)[..., None]
    rival = rivals[first, shooters, rng.integers(4, size=size)]
    bone = rng.integers(len(BONES), size=size)
    aim = (1 - blend) * poses[first, rival, bone, :3] + blend * poses[first + 1, rival, bone, :3]
    aim += rng.normal(0, AIM_ERROR, (*size, 3))
    return _casts(eyes[first, shooters], aim, SHOT_RANGE), shooters, moments


def shooter(folder: Path, tile: Tile, ticks: int) -> None:
    """`ticks` follow those that fill the history."""
    rng, frames = seeded(7), 1 + HISTORY_TICKS + ticks
    feet, jumps = _run_about(rng, tile, frames)
    poses = _animate(rng, feet)
    eyes = feet + (0, EYE_HEIGHT, 0)
    rivals = _rivals(eyes)
    sights = _sights(eyes, rivals)
    projectiles, owners = _projectiles(rng, tile, eyes, rivals)
    shots, shooters, moments = _shots(rng, eyes, rivals, poses)
    routes = feet + (0, RADIUS + HALF_HEIGHT + 0.05, 0)
    for placed in routes, poses, sights, projectiles, shots:
        placed[..., :3] += tile.offsets(1)[0]
    sizes = [*BONES[:, :2], (RADIUS, HALF_HEIGHT), (PROJECTILE_RADIUS, 0)]
    write(
        folder,
        "shooter",
        {
            "shape_kind": np.array([CAPSULE] * (len(BONES) + 1) + [SPHERE]),
            "shape_size": np.pad(sizes, ((0, 0), (0, 1))),
            "routes": routes,
            "jumps": jumps,
            "poses": poses.reshape(frames, -1, 7),
            "sights": sights,
            "projectiles": projectiles,
            "projectile_owners": owners,
            "shots": shots,
            "shooters": shooters,
            "shot_moments": moments,
        },
        level="level_1",
    )
