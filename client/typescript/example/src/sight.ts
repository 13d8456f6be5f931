/** A bot's own idea of what it can see. Like any player, it has no access to Collide. */
import type { Vec3 } from "collide-client";
import type { Block } from "./level.js";

/** So that a line that only just clears a corner does not count as clear. */
const MARGIN = 0.01;

function crosses(from: Vec3, to: Vec3, { centre, halfExtents }: Block): boolean {
    let [enter, exit] = [0, 1];
    for (let axis = 0; axis < 3; axis++) {
        const [low, high] = [-1, 1].map((side) => {
            const face = centre[axis] + side * (halfExtents[axis] + MARGIN);
            return (face - from[axis]) / (to[axis] - from[axis]);
        });
        enter = Math.max(enter, Math.min(low, high));
        exit = Math.min(exit, Math.max(low, high));
    }
    return enter <= exit;
}

export function isClear(from: Vec3, to: Vec3, obstacles: Block[]): boolean {
    return !obstacles.some((block) => crosses(from, to, block));
}
