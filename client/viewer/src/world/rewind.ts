/** The world that a rewound query saw, by the rules of the protocol's Rewind. */
import type { Cast } from "./activity.js";
import { Column, isStatic, type Resident, ROW, type WorldState } from "./state.js";
import type { Timeline } from "./timeline.js";

/** Undefined if the timeline does not go back that far. */
export async function stateSeenBy(cast: Cast, timeline: Timeline): Promise<WorldState | undefined> {
    const { fromTick = cast.tick, toTick = 0n, blend = 0 } = cast.rewind ?? {};
    const from = timeline.find(fromTick, cast.serial);
    const to = toTick === 0n ? from : timeline.find(toTick, cast.serial);
    if (from === undefined || to === undefined) return undefined;
    const later = await timeline.stateAt(from);
    const seen = later.clone();
    const end = await timeline.stateAt(to, later);
    for (const body of seen.bodies.values()) {
        const same = end.bodies.get(body.id);
        if (!same || isStatic(body) || end.rows[same.slot * ROW + Column.JUMPED] > from) continue;
        const [start, finish] = [seen.placementOf(body), end.placementOf(same)];
        start.position.lerp(finish.position, blend);
        start.rotation.slerp(finish.rotation, blend);
        seen.place(body, start);
    }
    return seen;
}

/** Whether the cast's filter lets it hit the body. */
export function canHit({ filter, group }: Cast, body: Resident): boolean {
    return (
        ((filter.ignoreLayers >> BigInt(body.layer)) & 1n) === 0n &&
        (group === 0 || group !== body.group) &&
        (filter.sensors || !body.sensor) &&
        !filter.ignoreBodies.includes(body.id)
    );
}
