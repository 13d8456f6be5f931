/** Short ways to write shapes and layer masks. */
import { Code, CollideError } from "./errors.js";
import type { Shape } from "./gen/collide.js";

/** The common shapes. Any other is written as in the protocol, such as `{ heightfield: { … } }`. */
export const shapes = {
    sphere: (radius: number): Shape => ({ sphere: { radius } }),
    box: (halfX: number, halfY: number, halfZ: number): Shape => ({
        box: { halfExtents: [halfX, halfY, halfZ] },
    }),
    capsule: (radius: number, halfHeight: number): Shape => ({ capsule: { radius, halfHeight } }),
    cylinder: (radius: number, halfHeight: number): Shape => ({ cylinder: { radius, halfHeight } }),
    cone: (radius: number, halfHeight: number): Shape => ({ cone: { radius, halfHeight } }),
    ellipsoid: (x: number, y: number, z: number): Shape => ({ ellipsoid: { radii: [x, y, z] } }),
    torus: (majorRadius: number, minorRadius: number): Shape => ({
        torus: { majorRadius, minorRadius },
    }),
    hull: (points: ArrayLike<number>): Shape => ({ hull: { points } }),
    mesh: (vertices: ArrayLike<number>, indices: ArrayLike<number>): Shape => ({
        mesh: { vertices, indices },
    }),
};

/** A mask for `ignoreLayers`. `~layers(2)` is every layer but that one, and `~layers()` is all. */
export function layers(...numbers: number[]): bigint {
    let mask = 0n;
    for (const layer of numbers) {
        if (!Number.isInteger(layer) || layer < 0 || layer > 63) {
            throw new CollideError(Code.InvalidArgument, `layer ${layer} is not from 0 to 63`);
        }
        mask |= 1n << BigInt(layer);
    }
    return mask;
}
