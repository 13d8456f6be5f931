/** What lies under the pointer. */
import {
    BackSide,
    DoubleSide,
    FrontSide,
    Mesh,
    MeshBasicMaterial,
    type Raycaster,
    Vector3,
} from "three";
import { ballAt, modelOf } from "../shapes/pieces.js";
import { type Cast, pointAlong } from "../world/activity.js";
import { matrixOf } from "../world/form.js";
import { isStatic } from "../world/state.js";
import { type BodyChoice, ENDLESS_METRES, isShown, recentCasts, type Sight } from "./sight.js";

const SIDES = { front: FrontSide, back: BackSide, both: DoubleSide };

/** A wall that is cut away lets the pointer through, and so does a sensor with something in it. */
export function pickBody({ state, filters }: Sight, caster: Raycaster): BodyChoice | undefined {
    const probe = new Mesh(undefined, new MeshBasicMaterial());
    let best: BodyChoice | undefined;
    let least = Infinity;
    for (const body of state.bodies.values()) {
        const at = state.placementOf(body);
        if (!isShown(body, filters) || !caster.ray.intersectsSphere(ballAt(body.form, at)))
            continue;
        for (const piece of modelOf(body.form).pieces) {
            const isWall = isStatic(body) && !body.sensor && piece.leaf.shape.mesh;
            probe.material.side = isWall ? SIDES[filters.walls] : DoubleSide;
            probe.geometry = piece.geometry;
            probe.matrixWorld.multiplyMatrices(matrixOf(at), piece.matrix);
            const [hit] = caster.intersectObject(probe);
            const rank =
                hit && hit.distance + (body.sensor ? 2 * modelOf(body.form).ball.radius : 0);
            if (!(rank < least)) continue;
            least = rank;
            best = { id: body.id, spot: { point: hit.point, piece, triangle: hit.faceIndex ?? 0 } };
        }
    }
    return best;
}

/** The drawn cast that passes within the angle of the pointer, and no further than `metres`. */
export function pickCast(
    sight: Sight,
    caster: Raycaster,
    radians: number,
    metres: number,
): Cast | undefined {
    const [onRay, onCast] = [new Vector3(), new Vector3()];
    let best: Cast | undefined;
    for (const cast of sight.shot ? [sight.shot.cast] : recentCasts(sight)) {
        const end = pointAlong(cast, Math.min(cast.reach, ENDLESS_METRES));
        caster.ray.distanceSqToSegment(cast.origin, end, onRay, onCast);
        const depth = onRay.distanceTo(caster.ray.origin);
        const angle = onRay.distanceTo(onCast) / depth;
        if (angle < radians && depth <= metres) [best, radians] = [cast, angle];
    }
    return best;
}
