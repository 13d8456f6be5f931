/** A sample of the points of bodies, for a camera to be fitted to. */
import { Vector3 } from "three";
import { matrixOf } from "../world/form.js";
import type { Resident, WorldState } from "../world/state.js";
import { modelOf } from "./pieces.js";

const POINTS = 40_000;
const LEAST_POINTS_A_PIECE = 8;

export function samplePoints(state: WorldState, bodies: readonly Resident[]): Vector3[] {
    const points: Vector3[] = [];
    for (const body of bodies) {
        const { pieces } = modelOf(body.form);
        const wanted = Math.max(LEAST_POINTS_A_PIECE, POINTS / bodies.length / pieces.length);
        for (const { coarse, matrix } of pieces) {
            const placed = matrixOf(state.placementOf(body)).multiply(matrix);
            const vertices = coarse.getAttribute("position");
            // A level has far more than its share, and it is what must fit.
            const step = Math.ceil(vertices.count / Math.max(wanted, Math.sqrt(vertices.count)));
            for (let i = 0; i < vertices.count; i += step) {
                points.push(new Vector3().fromBufferAttribute(vertices, i).applyMatrix4(placed));
            }
        }
    }
    return points;
}
