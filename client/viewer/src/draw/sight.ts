/** All that decides what is in the picture. */
import type { Vector3 } from "three";
import type { Miss } from "../measure/miss.js";
import type { Piece } from "../shapes/pieces.js";
import type { Cast } from "../world/activity.js";
import type { Resident, WorldState } from "../world/state.js";
import type { Walls } from "./solids.js";

/** A cast stays in the picture for this many ticks, as it fades. */
export const CAST_TICKS = 30;
/** How far an endless ray is drawn. */
export const ENDLESS_METRES = 1000;

export interface Filters {
    contacts: boolean;
    curves: boolean;
    paths: boolean;
    casts: boolean;
    sensors: boolean;
    wireframe: boolean;
    boxes: boolean;
    boxLevel: number;
    walls: Walls;
    readonly hiddenLayers: Set<number>;
}

export interface BodyChoice {
    readonly id: bigint;
    /** Where it was clicked. */
    readonly spot?: { point: Vector3; piece: Piece; triangle: number };
}

export interface CastChoice {
    readonly cast: Cast;
    /** Unset while it is being worked out. Without `seen`, the timeline does not go back so far. */
    findings?: { seen?: WorldState; miss?: Miss };
}

export interface Sight {
    readonly state: WorldState;
    readonly filters: Filters;
    readonly body?: BodyChoice;
    readonly shot?: CastChoice;
}

export function isShown(body: Resident | undefined, filters: Filters): boolean {
    return !!body && !filters.hiddenLayers.has(body.layer) && (filters.sensors || !body.sensor);
}

export function recentCasts({ state, filters }: Sight): Cast[] {
    const { shots, casts } = state.activity;
    const recent = (cast: Cast): boolean => state.serial - cast.serial < CAST_TICKS;
    return filters.casts ? [...shots, ...casts].filter(recent) : [];
}
