/** What the server and its players both know: the pace, the sizes and the map. */
import type { Vec3 } from "collide-client";

export const TICK_HZ = 60;
export const PLAYER_RADIUS = 0.4;
export const PLAYER_HALF_HEIGHT = 0.5;
/** Above a player's centre. */
export const EYE_HEIGHT = 0.6;
export const RELOAD_TICKS = 8;

export interface Block {
    centre: Vec3;
    halfExtents: Vec3;
}

export const BLOCKS: Block[] = [
    { centre: [0, -0.5, 0], halfExtents: [13, 0.5, 13] },
    // The walls.
    { centre: [-12.5, 3, 0], halfExtents: [0.5, 3, 13] },
    { centre: [12.5, 3, 0], halfExtents: [0.5, 3, 13] },
    { centre: [0, 3, -12.5], halfExtents: [13, 3, 0.5] },
    { centre: [0, 3, 12.5], halfExtents: [13, 3, 0.5] },
    // A dais of two steps, and two pillars to hide behind.
    { centre: [0, 0.15, 0], halfExtents: [3, 0.15, 3] },
    { centre: [0, 0.45, 0], halfExtents: [2, 0.15, 2] },
    { centre: [-6, 2, 3], halfExtents: [0.8, 2, 0.8] },
    { centre: [6, 2, -3], halfExtents: [0.8, 2, 0.8] },
];

export const PICKUPS: Vec3[] = [
    [0, 1.2, 0],
    [-9, 0.6, -4],
    [9, 0.6, 4],
    [-3, 0.6, 9],
    [3, 0.6, -9],
];

/** In the air, so that whoever stands there is not in the way. */
export const SPAWNS: Vec3[] = [
    [-10, 4, -10],
    [10, 4, 10],
    [-10, 4, 10],
    [10, 4, -10],
];
