/** Turns a sight into the objects of the scene. */
import { type Color, Group, Vector3 } from "three";
import { type Contacts, Event, Motion } from "../gen/collide.js";
import { type Cast, pointAlong } from "../world/activity.js";
import { canHit } from "../world/rewind.js";
import { Column, isStatic, pairKey, type Resident, ROW, type WorldState } from "../world/state.js";
import { Hierarchy } from "./hierarchy.js";
import { BODY_COLOURS, PALETTE, STATIC_COLOURS } from "./palette.js";
import { BoldPen, DotPen, ThinPen } from "./pens.js";
import {
    CAST_TICKS,
    type CastChoice,
    ENDLESS_METRES,
    isShown,
    recentCasts,
    type Sight,
} from "./sight.js";
import { type Look, Solids } from "./solids.js";

const CROWD_BODIES = 1000;
const MOST_REPORTED_ROWS = 2000;

export interface Framing {
    /** Near the camera. Everything is stored relative to it. */
    readonly origin: Vector3;
    /** How long a normal at that point is drawn, in metres. */
    arrowAt(point: Vector3): number;
}

function colourOf(body: Resident, chosen: boolean): Color {
    const shades = BODY_COLOURS[body.layer];
    const solid = isStatic(body) ? STATIC_COLOURS[body.layer] : shades[body.slot % shades.length];
    const own = body.sensor ? PALETTE.sensor : solid;
    return chosen ? own.clone().lerp(PALETTE.chosen, isStatic(body) ? 0.25 : 0.7) : own;
}

function lookOf(body: Resident): Look {
    return body.sensor ? "glass" : isStatic(body) ? "level" : "solid";
}

export class Picture extends Group {
    readonly hierarchy: Hierarchy;
    private readonly solids = new Solids();
    private readonly thin = new ThinPen();
    private readonly marks = new BoldPen(1.8, 0.3);
    private readonly bold = new BoldPen(3, 0.5);
    private readonly dots = new DotPen(7, 0.4);
    private readonly pens = [this.thin, this.marks, this.bold, this.dots];

    constructor(
        private readonly framing: Framing,
        onChange: () => void,
    ) {
        super();
        this.hierarchy = new Hierarchy(onChange);
        this.add(this.solids, ...this.pens);
    }

    /** `measured` has a row for some of the pairs in contact, by their keys. */
    compose(sight: Sight, measured: ReadonlyMap<bigint, Contacts>): void {
        const { state, filters, shot } = sight;
        this.solids.begin(this.framing.origin, {
            ...filters,
            coarse: state.bodies.size > CROWD_BODIES,
        });
        this.pens.forEach((pen) => pen.begin(this.framing.origin));
        if (shot?.cast.rewind && shot.findings?.seen)
            this.drawRewound(sight, shot.cast, shot.findings.seen);
        else this.drawBodies(sight);
        if (filters.boxes) this.drawBoxes(sight);
        if (shot) {
            this.drawShot(sight, shot);
        } else {
            if (filters.paths) this.drawPaths(sight);
            this.drawContacts(sight, measured);
            for (const cast of recentCasts(sight)) this.drawCast(cast, state.serial - cast.serial);
        }
        this.solids.end();
        this.pens.forEach((pen) => pen.end());
    }

    private drawBodies({ state, filters, body: chosen }: Sight): void {
        for (const body of state.bodies.values()) {
            if (!isShown(body, filters)) continue;
            const colour = colourOf(body, body.id === chosen?.id);
            this.solids.put(body.form, state.placementOf(body), lookOf(body), colour);
        }
    }

    /** What the shot could hit is solid where the shooter saw it, and glass where it is now. */
    private drawRewound({ state, filters }: Sight, cast: Cast, seen: WorldState): void {
        for (const body of seen.bodies.values()) {
            if (!isShown(body, filters)) continue;
            const then = seen.placementOf(body);
            if (isStatic(body)) {
                this.solids.put(body.form, then, lookOf(body), colourOf(body, false));
            } else if (canHit(cast, body)) {
                const wasHit = cast.hits.some((hit) => hit.body === body.id);
                this.solids.put(
                    body.form,
                    then,
                    "solid",
                    wasHit ? PALETTE.penetration : PALETTE.rewound,
                );
                const same = state.bodies.get(body.id);
                const now = same && state.placementOf(same);
                if (now && !now.position.equals(then.position)) {
                    this.solids.put(same.form, now, "glass", colourOf(same, false));
                }
            }
        }
    }

    private drawBoxes({ state, filters, body: chosen }: Sight): void {
        this.hierarchy.begin();
        for (const body of state.bodies.values()) {
            if (!isShown(body, filters) || (chosen && chosen.id !== body.id)) continue;
            const at = state.placementOf(body);
            this.hierarchy.draw(this.thin, body.form, at, filters.boxLevel, PALETTE.box);
        }
    }

    private drawPaths({ state, filters }: Sight): void {
        const faint = PALETTE.path.clone().lerp(PALETTE.background, 0.6);
        for (const body of state.bodies.values()) {
            const moved = state.rows[body.slot * ROW + Column.MOVED] === state.serial;
            const isSwept = body.motion === Motion.MOTION_SWEPT || body.character;
            if (!moved || !isSwept || !isShown(body, filters)) continue;
            const from = state.vectorOf(body, Column.FROM);
            this.thin.line(from, state.vectorOf(body, Column.POSITION), PALETTE.path, faint);
        }
    }

    private drawContacts({ state, filters }: Sight, measured: ReadonlyMap<bigint, Contacts>): void {
        const shows = (a: bigint, b: bigint): boolean =>
            isShown(state.bodies.get(a), filters) && isShown(state.bodies.get(b), filters);
        const colour = (key: bigint): Color =>
            state.pairs.get(key)?.penetrating ? PALETTE.penetration : PALETTE.contact;
        for (const [key, row] of measured) {
            const pair = state.pairs.get(key);
            if (!pair || !shows(pair.a, pair.b)) continue;
            const spots = row.manifolds?.points.length ? row.manifolds : row;
            for (let i = 0; filters.contacts && 3 * i < spots.points.length; i++) {
                this.drawSpot(spots, i, colour(key));
            }
            if (filters.curves) row.curves.forEach((curve) => this.drawCurve(curve));
        }
        const told = state.reported;
        told?.events.slice(0, filters.contacts ? MOST_REPORTED_ROWS : 0).forEach((event, row) => {
            const key = pairKey(told.a[row], told.b[row]);
            const isOver = event === Event.EVENT_END || event === Event.EVENT_LOST;
            const isDrawn = measured.has(key) && told.times[row] === 1;
            if (isOver || isDrawn || !shows(told.a[row], told.b[row])) return;
            this.drawSpot(told, row, colour(key));
        });
        for (const curve of filters.curves && told ? told.curves : []) {
            const [a, b] = [told?.a[curve.row] ?? 0n, told?.b[curve.row] ?? 0n];
            if (shows(a, b) && !measured.has(pairKey(a, b))) this.drawCurve(curve);
        }
    }

    private drawSpot(
        rows: { points: number[]; normals: number[] },
        row: number,
        colour: Color,
    ): void {
        const point = new Vector3().fromArray(rows.points, 3 * row);
        this.drawNormal(point, new Vector3().fromArray(rows.normals, 3 * row), colour);
    }

    private drawNormal(point: Vector3, normal: Vector3, colour: Color): void {
        const tip = point.clone().addScaledVector(normal, this.framing.arrowAt(point));
        this.marks.line(point, tip, colour);
        this.dots.put(point, colour);
    }

    private drawCurve({ points, closed }: { points: number[]; closed: boolean }): void {
        const count = points.length / 3;
        const at = (i: number): Vector3 => new Vector3().fromArray(points, 3 * (i % count));
        for (let i = closed ? count : count - 1; i > 0; i--) {
            this.bold.line(at(i - 1), at(i), PALETTE.penetration);
        }
    }

    /** With no `age` in ticks, it is the chosen one. */
    private drawCast(cast: Cast, age?: number): void {
        const fade = (colour: Color): Color =>
            colour.clone().lerp(PALETTE.level, (age ?? 0) / CAST_TICKS);
        const end = pointAlong(cast, Math.min(cast.reach, ENDLESS_METRES));
        const pen =
            age === undefined ? this.bold : cast.rewind || age === 0 ? this.marks : this.thin;
        pen.line(cast.origin, end, fade(PALETTE.ray));
        if (cast.swept && !age) {
            const { form, from, to } = cast.swept;
            const rotation = from.clone().slerp(to, cast.reach / cast.length || 0);
            this.solids.put(form, { position: cast.origin, rotation: from }, "glass", PALETTE.ray);
            this.solids.put(form, { position: end, rotation }, "glass", PALETTE.ray);
        }
        for (const { place } of cast.hits) {
            if (place) this.drawNormal(place.point, place.normal, fade(PALETTE.hit));
        }
    }

    private drawShot({ state }: Sight, { cast, findings }: CastChoice): void {
        this.drawCast(cast);
        this.dots.put(cast.origin, PALETTE.ray);
        if (!findings?.miss || !findings.seen) return;
        const { body, onPath, onBody } = findings.miss;
        this.bold.line(onPath, onBody, PALETTE.miss);
        this.dots.put(onPath, PALETTE.miss);
        this.dots.put(onBody, PALETTE.miss);
        const now = state.bodies.get(body.id);
        const then = findings.seen.vectorOf(body, Column.POSITION);
        if (now) this.marks.line(then, state.vectorOf(now, Column.POSITION), PALETTE.path);
    }
}
