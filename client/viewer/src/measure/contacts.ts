/**
 * The points and curves of pairs in contact. A tick reports only what changed, and only in the
 * detail that the game asked for, so the rest is measured here.
 */
import type { Vector3 } from "three";
import type { Contacts } from "../gen/collide.js";
import { measurePairs, type Operand } from "../net/engine.js";
import { ballAt } from "../shapes/pieces.js";
import type { WorldState } from "../world/state.js";

const MOST_PAIRS = 200;
const REST_MS = 150;
const SAME_METRES = 1e-3;
const SAME_RADIANS = 1e-3;

interface Measurement {
    readonly operands: readonly [Operand, Operand];
    readonly row?: Contacts;
}

function operandsOf(state: WorldState, key: bigint): [Operand, Operand] | undefined {
    const pair = state.pairs.get(key);
    const [a, b] = pair ? [state.bodies.get(pair.a), state.bodies.get(pair.b)] : [];
    return (
        a &&
        b && [
            { form: a.form, ...state.placementOf(a) },
            { form: b.form, ...state.placementOf(b) },
        ]
    );
}

function isSame(a: Operand, b: Operand): boolean {
    return (
        a.form === b.form &&
        a.position.distanceTo(b.position) < SAME_METRES &&
        a.rotation.angleTo(b.rotation) < SAME_RADIANS
    );
}

export class ContactMeter {
    private measured = new Map<bigint, Measurement>();
    private busy = false;
    private wanted?: () => Promise<void>;

    constructor(private readonly onMeasured: () => void) {}

    /** Undefined unless the pair was measured as it now stands. */
    rowOf(state: WorldState, key: bigint): Contacts | undefined {
        return this.current(state, key)?.row;
    }

    rows(state: WorldState): Map<bigint, Contacts> {
        const found = new Map<bigint, Contacts>();
        for (const key of this.measured.keys()) {
            const row = this.rowOf(state, key);
            if (row) found.set(key, row);
        }
        return found;
    }

    /** Measures the pairs of the chosen body, and those nearest to `focus`, some time soon. */
    want(state: WorldState, focus: Vector3, chosen: bigint | undefined): void {
        this.wanted = () => this.measure(state, focus, chosen);
        if (!this.busy) void this.work();
    }

    private current(state: WorldState, key: bigint): Measurement | undefined {
        const known = this.measured.get(key);
        const now = known && operandsOf(state, key);
        return now?.every((operand, i) => known && isSame(operand, known.operands[i]))
            ? known
            : undefined;
    }

    private async work(): Promise<void> {
        this.busy = true;
        try {
            for (let job; (job = this.wanted);) {
                this.wanted = undefined;
                await job();
                await new Promise((resolve) => setTimeout(resolve, REST_MS));
            }
        } finally {
            this.busy = false;
        }
    }

    private async measure(state: WorldState, focus: Vector3, chosen?: bigint): Promise<void> {
        const ranked = [...state.pairs].flatMap(([key, { a, b }]) => {
            const operands = operandsOf(state, key);
            if (!operands) return [];
            const gaps = operands.map((each) => ballAt(each.form, each).distanceToPoint(focus));
            return {
                key,
                operands,
                rank: a === chosen || b === chosen ? -Infinity : Math.max(...gaps),
            };
        });
        const nearest = ranked.sort((a, b) => a.rank - b.rank).slice(0, MOST_PAIRS);
        const kept = new Map<bigint, Measurement>();
        const stale = nearest.filter(({ key }) => {
            const known = this.current(state, key);
            if (known) kept.set(key, known);
            return !known;
        });
        if (stale.length === 0) return;
        const pairs = stale.map(({ operands }) => operands);
        const rows = await measurePairs(pairs, { manifolds: true, curves: true });
        stale.forEach(({ key, operands }, index) => kept.set(key, { operands, row: rows[index] }));
        this.measured = kept;
        this.onMeasured();
    }
}
