/** How near a shot came to the bodies that it could have hit. */
import { Quaternion, Vector3 } from "three";
import { measurePairs, type Operand } from "../net/engine.js";
import { ballAt } from "../shapes/pieces.js";
import { type Cast, pointAlong } from "../world/activity.js";
import { canHit } from "../world/rewind.js";
import { isStatic, type Resident, type WorldState } from "../world/state.js";

const BATCH = 32;

export interface Miss {
    readonly body: Resident;
    readonly metres: number;
    readonly onPath: Vector3;
    readonly onBody: Vector3;
}

interface Candidate {
    readonly body: Resident;
    readonly leastMetres: number;
    /** The part of the path that lies beside the body, from the origin. */
    readonly from: number;
    readonly to: number;
}

function candidateOf(cast: Cast, radius: number, body: Resident, seen: WorldState): Candidate {
    const ball = ballAt(body.form, seen.placementOf(body));
    const onPath = (metres: number): number => Math.max(0, Math.min(cast.reach, metres));
    const abreast = ball.center.clone().sub(cast.origin).dot(cast.direction);
    return {
        body,
        leastMetres: ball.distanceToPoint(pointAlong(cast, onPath(abreast))) - radius,
        from: onPath(abreast - ball.radius),
        to: onPath(abreast + ball.radius),
    };
}

function stretchOf(cast: Cast, radius: number, { from, to }: Candidate): Operand {
    return {
        form: { shape: { capsule: { radius, halfHeight: (to - from) / 2 } }, parts: [] },
        position: pointAlong(cast, (from + to) / 2),
        rotation: new Quaternion().setFromUnitVectors(new Vector3(0, 1, 0), cast.direction),
    };
}

/**
 * The nearest body that is not static, as far as the cast got. Undefined if it hit one, if there is
 * none, if it swept anything but a sphere, or if its answer does not tell how far it got.
 */
export async function findMiss(cast: Cast, seen: WorldState): Promise<Miss | undefined> {
    if (cast.hits.some(({ place }) => !place)) return undefined;
    const radius = cast.swept ? cast.swept.form.shape.sphere?.radius : 0;
    const targets = [...seen.bodies.values()].filter((b) => !isStatic(b) && canHit(cast, b));
    const hit = new Set(cast.hits.map(({ body }) => body));
    if (radius === undefined || targets.some(({ id }) => hit.has(id))) return undefined;
    const queue = targets
        .map((body) => candidateOf(cast, radius, body, seen))
        .sort((a, b) => a.leastMetres - b.leastMetres);
    let best: Miss | undefined;
    while (queue.length > 0 && queue[0].leastMetres < (best?.metres ?? Infinity)) {
        const batch = queue.splice(0, BATCH);
        const rows = await measurePairs(
            batch.map((each) => [
                stretchOf(cast, radius, each),
                { form: each.body.form, ...seen.placementOf(each.body) },
            ]),
            {},
        );
        for (const [index, row] of rows.entries()) {
            if (!row || row.distances[0] >= (best?.metres ?? Infinity)) continue;
            const [metres] = row.distances;
            const onPath = new Vector3().fromArray(row.points);
            const onBody = new Vector3().fromArray(row.normals).multiplyScalar(metres).add(onPath);
            best = { body: batch[index].body, metres, onPath, onBody };
        }
    }
    return best;
}
