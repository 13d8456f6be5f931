/** A world after one tick, kept up by applying a subscription's updates. */
import { Quaternion, Vector3 } from "three";
import { Event, Motion, Tick } from "../gen/collide.js";
import type { Body, Contacts, Moves, TickResult, Transforms, Update } from "../gen/collide.js";
import { type Activity, addActivity, NO_ACTIVITY } from "./activity.js";
import { type Form, type Placement, placementOf, resolveForm } from "./form.js";

/** A body as it was put. Its present pose is in its row of `WorldState.rows`. */
export interface Resident extends Readonly<Omit<Body, "shape" | "pose">> {
    readonly form: Form;
    readonly slot: number;
}

export interface Pairing {
    readonly a: bigint;
    readonly b: bigint;
    readonly penetrating: boolean;
}

/** The columns of a body's row. MOVED and JUMPED are serials; FROM is where it last moved from. */
export const Column = { POSITION: 0, ROTATION: 3, FROM: 7, MOVED: 10, JUMPED: 11 } as const;
export const ROW = 12;

export function pairKey(a: bigint, b: bigint): bigint {
    return a < b ? (a << 64n) | b : (b << 64n) | a;
}

export function isStatic(body: Resident): boolean {
    return body.motion === Motion.MOTION_STATIC;
}

export class WorldState {
    tick = 0n;
    bodies = new Map<bigint, Resident>();
    rows = new Float64Array(64 * ROW);
    pairs = new Map<bigint, Pairing>();
    /** The rows that this tick reported. */
    reported?: Contacts;
    activity: Activity = NO_ACTIVITY;
    private shapes = new Map<bigint, Form>();
    private freeSlots: number[] = [];
    /** The serial of its first tick. Earlier ones may be of another world. */
    readonly firstSerial: number;

    /** `serial` is that of the tick before its first. */
    constructor(public serial: number) {
        this.firstSerial = serial + 1;
    }

    clone(): WorldState {
        return Object.assign(new WorldState(0), this, {
            bodies: new Map(this.bodies),
            rows: this.rows.slice(),
            pairs: new Map(this.pairs),
            shapes: new Map(this.shapes),
            freeSlots: [...this.freeSlots],
        });
    }

    /** Roughly what a clone takes. */
    get bytes(): number {
        const entries = this.bodies.size + this.pairs.size + this.shapes.size;
        return this.rows.byteLength + 40 * entries + 100 * (this.reported?.a.length ?? 0);
    }

    vectorOf(body: Resident, column: number): Vector3 {
        return new Vector3().fromArray(this.rows, body.slot * ROW + column);
    }

    placementOf(body: Resident): Placement {
        const rotation = new Quaternion().fromArray(this.rows, body.slot * ROW + Column.ROTATION);
        return { position: this.vectorOf(body, Column.POSITION), rotation: rotation.normalize() };
    }

    place(body: Resident, { position, rotation }: Placement): void {
        position.toArray(this.rows, body.slot * ROW + Column.POSITION);
        rotation.toArray(this.rows, body.slot * ROW + Column.ROTATION);
    }

    apply({ registerShape, releaseShape, tick, result }: Update): void {
        if (registerShape && !this.shapes.has(registerShape.id)) {
            const form = resolveForm(registerShape.shape, this.shapes);
            if (form) this.shapes.set(registerShape.id, form);
        }
        if (releaseShape) this.shapes.delete(releaseShape.id);
        if (result) this.applyTick(tick ?? Tick.create(), result);
    }

    private applyTick(tick: Tick, result: TickResult): void {
        const rejected = (field: string): Set<number> =>
            new Set(result.rejections.flatMap((each) => (each.field === field ? each.row : [])));
        this.serial++;
        this.tick = result.number;
        tick.remove.forEach((id) => this.remove(id));
        const notPut = rejected("put");
        tick.put.forEach((body, row) => notPut.has(row) || this.put(body));
        if (tick.transforms) this.transform(tick.transforms, rejected("transforms"));
        if (tick.moves && result.moves) {
            this.walk(tick.moves, result.moves.positions, rejected("moves"));
        }
        this.reported = result.contacts;
        if (result.contacts) this.followPairs(result.contacts);
        const moment = { serial: this.serial, tick: this.tick };
        this.activity = addActivity(this.activity, tick, result, moment, this.shapes);
    }

    private remove(id: bigint): void {
        const body = this.bodies.get(id);
        if (!body) return;
        this.freeSlots.push(body.slot);
        this.bodies.delete(id);
    }

    private put(body: Body): void {
        const form = resolveForm(body.shape, this.shapes);
        if (!form) return;
        const slot = this.bodies.get(body.id)?.slot ?? this.freeSlots.pop() ?? this.bodies.size;
        if (slot * ROW === this.rows.length) {
            const larger = new Float64Array(2 * this.rows.length);
            larger.set(this.rows);
            this.rows = larger;
        }
        // Spread would give each object a hidden class of its own, and make every loop over them slow.
        const { id, motion, layer, ignoreLayers, group, sensor, character } = body;
        const resident = { id, motion, layer, ignoreLayers, group, sensor, character, form, slot };
        this.bodies.set(body.id, resident);
        this.place(resident, placementOf(body.pose));
        this.rows[slot * ROW + Column.MOVED] = -1;
        this.rows[slot * ROW + Column.JUMPED] = this.serial;
    }

    private move(body: Resident, positions: number[], row: number): void {
        const at = body.slot * ROW;
        for (let axis = 0; axis < 3; axis++) {
            this.rows[at + Column.FROM + axis] = this.rows[at + Column.POSITION + axis];
            this.rows[at + Column.POSITION + axis] = positions[3 * row + axis];
        }
        this.rows[at + Column.MOVED] = this.serial;
    }

    private transform(moved: Transforms, rejected: Set<number>): void {
        const teleports = new Set(moved.teleports);
        for (let row = 0; row < moved.ids.length; row++) {
            const body = this.bodies.get(moved.ids[row]);
            if (!body || rejected.has(row)) continue;
            const at = body.slot * ROW;
            this.move(body, moved.positions, row);
            for (let k = 0; k < 4 && moved.rotations.length > 0; k++) {
                this.rows[at + Column.ROTATION + k] = moved.rotations[4 * row + k];
            }
            if (isStatic(body) || (teleports.size > 0 && teleports.has(body.id))) {
                this.rows[at + Column.MOVED] = -1;
                this.rows[at + Column.JUMPED] = this.serial;
            }
        }
    }

    private walk(moves: Moves, positions: number[], rejected: Set<number>): void {
        moves.ids.forEach((id, row) => {
            const body = this.bodies.get(id);
            if (body && !rejected.has(row)) this.move(body, positions, row);
        });
    }

    private followPairs({ a, b, events }: Contacts): void {
        events.forEach((event, row) => {
            if (event === Event.EVENT_STAY || event === Event.EVENT_IMPACT) return;
            const key = pairKey(a[row], b[row]);
            if (event === Event.EVENT_END || event === Event.EVENT_LOST) {
                this.pairs.delete(key);
            } else {
                const penetrating = event === Event.EVENT_PENETRATE;
                this.pairs.set(key, { a: a[row], b: b[row], penetrating });
            }
        });
    }
}
