/** What happened in a tick, as small records that outlive its message. */
import { Quaternion, Vector3 } from "three";
import { Event, Filter, Pick } from "../gen/collide.js";
import type { Answer, Query, Rewind, Tick, TickResult } from "../gen/collide.js";
import { type Form, resolveForm } from "./form.js";

const KEPT = 200;
const MOST_CASTS_A_TICK = 1000;

/** Tick numbers can skip, and begin again in a new world, so ticks are also counted as they come. */
export interface Moment {
    readonly serial: number;
    readonly tick: bigint;
}

export interface ContactEvent extends Moment {
    readonly event: Event;
    readonly a: bigint;
    readonly b: bigint;
}

export interface Refusal extends Moment {
    readonly message: string;
}

export interface Hit {
    readonly body: bigint;
    /** Undefined with PICK_ANY, which tells only the body. */
    readonly place?: { metres: number; point: Vector3; normal: Vector3 };
}

/** One ray or sweep. With a rewind, it is a shot. */
export interface Cast extends Moment {
    readonly origin: Vector3;
    readonly direction: Vector3;
    readonly length: number;
    /** How far it got. Both can be infinite. */
    readonly reach: number;
    readonly swept?: { form: Form; from: Quaternion; to: Quaternion };
    readonly hits: readonly Hit[];
    readonly filter: Filter;
    readonly group: number;
    readonly rewind?: Rewind;
}

/** Each list has the newest first, and is never changed. */
export interface Activity {
    readonly events: readonly (ContactEvent | Refusal)[];
    readonly casts: readonly Cast[];
    readonly shots: readonly Cast[];
}

export const NO_ACTIVITY: Activity = { events: [], casts: [], shots: [] };

export function pointAlong(cast: Cast, metres: number): Vector3 {
    return cast.origin.clone().addScaledVector(cast.direction, metres);
}

function prepend<T>(fresh: T[], earlier: readonly T[]): readonly T[] {
    if (fresh.length === 0) return earlier;
    return fresh.concat(earlier.slice(0, Math.max(0, KEPT - fresh.length)));
}

function eventsOf(result: TickResult, moment: Moment): (ContactEvent | Refusal)[] {
    const faults = [
        result.overflow,
        ...result.answers.map((answer) => answer.error),
        ...[result, ...result.answers].flatMap((each) => each.rejections.map((row) => row.error)),
    ];
    const found: (ContactEvent | Refusal)[] = faults
        .flatMap((fault) => (fault ? { ...moment, message: fault.message } : []))
        .slice(0, KEPT);
    const { a = [], b = [], events = [] } = result.contacts ?? {};
    for (let row = 0; row < events.length && found.length < KEPT; row++) {
        if (events[row] !== Event.EVENT_STAY) {
            found.push({ ...moment, event: events[row], a: a[row], b: b[row] });
        }
    }
    return found;
}

type Path = { origin: Vector3; direction: Vector3; length: number; swept?: Cast["swept"] };

function pathOf({ rays, sweeps }: Query, row: number, form: Form | undefined): Path | undefined {
    const vector = (column: number[]): Vector3 => new Vector3().fromArray(column, 3 * row);
    const rotation = (column: number[]): Quaternion | undefined =>
        column.length > 0 ? new Quaternion().fromArray(column, 4 * row).normalize() : undefined;
    if (rays) {
        const direction = vector(rays.directions).normalize();
        return { origin: vector(rays.origins), direction, length: rays.lengths[row] ?? Infinity };
    }
    if (!sweeps?.starts || !sweeps.ends || !form) return undefined;
    const origin = vector(sweeps.starts.positions);
    const travel = vector(sweeps.ends.positions).sub(origin);
    const from = rotation(sweeps.starts.rotations) ?? new Quaternion();
    const swept = { form, from, to: rotation(sweeps.ends.rotations) ?? from };
    return { origin, length: travel.length(), direction: travel.normalize(), swept };
}

function addCasts(
    query: Query,
    answer: Answer,
    moment: Moment,
    shapes: ReadonlyMap<bigint, Form>,
    found: Cast[],
): void {
    const told = answer.hits;
    const rows = (query.rays?.origins ?? query.sweeps?.starts?.positions ?? []).length / 3;
    const form = resolveForm(query.sweeps?.shape, shapes);
    const filter = query.filter ?? Filter.create();
    const rejected = new Set(answer.rejections.map((rejection) => rejection.row));
    const truncated = new Set(told?.truncated);
    for (let row = 0, next = 0; told && row < rows && found.length < MOST_CASTS_A_TICK; row++) {
        const path = rejected.has(row) ? undefined : pathOf(query, row, form);
        if (!path) continue;
        const hits: Hit[] = [];
        for (; told.rows[next] === row; next++) {
            const place = {
                metres: told.distances[next] * (path.swept ? path.length : 1),
                point: new Vector3().fromArray(told.points, 3 * next),
                normal: new Vector3().fromArray(told.normals, 3 * next),
            };
            const body = told.bodies[next];
            hits.push(query.pick === Pick.PICK_ANY ? { body } : { body, place });
        }
        const stops = query.pick === Pick.PICK_CLOSEST || truncated.has(row);
        const stop = stops ? hits.at(-1)?.place?.metres : undefined;
        const [reach, group] = [stop ?? path.length, filter.ignoreGroups[row] ?? 0];
        found.push({ ...moment, ...path, reach, hits, filter, group, rewind: query.rewind });
    }
}

export function addActivity(
    earlier: Activity,
    tick: Tick,
    result: TickResult,
    moment: Moment,
    shapes: ReadonlyMap<bigint, Form>,
): Activity {
    const casts: Cast[] = [];
    const shots: Cast[] = [];
    result.answers.forEach((answer, index) => {
        const query = tick.queries[index];
        addCasts(query, answer, moment, shapes, query.rewind ? shots : casts);
    });
    return {
        events: prepend(eventsOf(result, moment), earlier.events),
        casts: prepend(casts, earlier.casts),
        shots: prepend(shots, earlier.shots),
    };
}
