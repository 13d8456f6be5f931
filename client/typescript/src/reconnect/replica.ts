import type { Body, DecodedBody, DecodedTick, Pose, TickResult } from "../gen/collide.js";
import { type KeptShape, Shelf, type ShelfPlan } from "./shelf.js";

const IDENTITY = Float64Array.of(0, 0, 0, 0, 0, 0, 1);

interface KeptBody {
    traits: DecodedBody;
    shape: KeptShape;
    /** The position, then the rotation. */
    pose: Float64Array;
    /** The id that it has while it is in the world, and then NaN, which equals no id. */
    id: number;
}

/** No body has the id 0, so those rows then find nothing to change. */
function blankRejectedRows(tick: DecodedTick, result: TickResult): void {
    for (const { field, row } of result.rejections) {
        if (field === "put" && row < tick.put.length) {
            tick.put[row].id = 0;
        } else if (field === "remove") {
            tick.remove[row] = 0;
        } else if (field === "transforms" || field === "moves") {
            tick[field]?.ids.fill(0, row, row + 1);
        }
    }
}

/** Without what goes without saying, so that a body takes no more room than when it was put. */
function briefPose(pose: Float64Array): Pose | undefined {
    const part = (start: number, end: number): Float64Array | undefined => {
        const values = pose.slice(start, end);
        return values.every((value, i) => value === IDENTITY[start + i]) ? undefined : values;
    };
    const [position, rotation] = [part(0, 3), part(3, 7)];
    return (position ?? rotation) && { position, rotation };
}

/** A copy of a world's shapes and bodies, as the answered requests left them. */
export class Replica {
    readonly shapes = new Shelf();
    readonly #bodies = new Map<number, KeptBody>();
    /** Who was in each row last time. Games mostly keep their order, which saves a lookup. */
    readonly #transformed: (KeptBody | undefined)[] = [];
    readonly #moved: (KeptBody | undefined)[] = [];

    /** Spoils `tick`. False if a body has a shape that the copy lacks. */
    follow(tick: DecodedTick, result: TickResult): boolean {
        blankRejectedRows(tick, result);
        tick.remove.forEach((id) => this.#remove(id));
        if (!tick.put.every((body) => body.id === 0 || this.#put(body))) {
            return false;
        }
        if (tick.transforms !== undefined) {
            const { ids, positions, rotations } = tick.transforms;
            this.#place(this.#transformed, ids, positions, rotations);
        }
        if (tick.moves !== undefined) {
            this.#place(this.#moved, tick.moves.ids, result.moves.positions);
        }
        return true;
    }

    plan(): ShelfPlan & { put: Body[] } {
        const bodies = [...this.#bodies.values()];
        const plan = this.shapes.plan(bodies.map((body) => body.shape));
        const put = bodies.map(({ traits, shape, pose }) => ({
            ...traits,
            shape: plan.mention(shape),
            pose: briefPose(pose),
        }));
        return { ...plan, put };
    }

    #remove(id: number): void {
        const body = this.#bodies.get(id);
        if (body !== undefined) {
            body.id = NaN;
            this.#bodies.delete(id);
        }
    }

    #put(traits: DecodedBody): boolean {
        const shape = traits.shape && this.shapes.hold(traits.shape);
        if (shape === undefined) {
            return false;
        }
        const pose = IDENTITY.slice();
        pose.set(traits.pose?.position ?? [], 0);
        pose.set(traits.pose?.rotation ?? [], 3);
        this.#remove(traits.id);
        this.#bodies.set(traits.id, { traits, shape, pose, id: traits.id });
        return true;
    }

    #place(
        rows: (KeptBody | undefined)[],
        ids: Float64Array,
        positions: Float64Array,
        rotations?: Float32Array,
    ): void {
        const turns = rotations !== undefined && rotations.length > 0;
        for (let row = 0; row < ids.length; row++) {
            if (rows[row]?.id !== ids[row]) {
                rows[row] = this.#bodies.get(ids[row]);
            }
            const pose = rows[row]?.pose;
            if (pose === undefined) {
                continue;
            }
            for (let i = 0; i < 3; i++) {
                pose[i] = positions[3 * row + i];
            }
            for (let i = 0; turns && i < 4; i++) {
                pose[3 + i] = rotations[4 * row + i];
            }
        }
    }
}
