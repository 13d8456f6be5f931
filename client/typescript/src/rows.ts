/** Gathers rows of results into objects, for where convenience matters more than garbage. */
import { type Contacts, Event, type Feature, type Hits, type Sites } from "./gen/collide.js";

export type Vec3 = [x: number, y: number, z: number];

/** Where on a shape. All zeros, unless sites were sent. */
export interface Site {
    feature: Feature;
    part: number;
    element: number;
    material: number;
    u: number;
    v: number;
}

export interface Contact {
    /** The lower id. */
    a: number;
    b: number;
    event: Event;
    /** 0 is the last tick, and 1 is this one. */
    time: number;
    /** The gap, or minus the depth. */
    distance: number;
    /** From a to b. */
    normal: Vec3;
    /** On a. */
    point: Vec3;
    onA: Site;
    onB: Site;
}

/** With `Pick.Any`, all but `row` and `body` are zeros. */
export interface Hit {
    /** Which of the query's rays or poses, or which of the tick's moves. */
    row: number;
    body: number;
    /** Rays: metres along the ray. Sweeps: the fraction of the way. Overlaps: gap, or minus depth. */
    distance: number;
    point: Vec3;
    normal: Vec3;
    site: Site;
}

/** One row of a column that has 3 numbers a row. */
export function vec3At(column: ArrayLike<number>, row: number): Vec3 {
    return [column[3 * row] ?? 0, column[3 * row + 1] ?? 0, column[3 * row + 2] ?? 0];
}

function siteAt(sites: Sites, row: number): Site {
    return {
        feature: sites.features[row] ?? 0,
        part: sites.parts[row] ?? 0,
        element: sites.elements[row] ?? 0,
        material: sites.materials[row] ?? 0,
        u: sites.uv[2 * row] ?? 0,
        v: sites.uv[2 * row + 1] ?? 0,
    };
}

/** Undefined past the end. */
export function contactAt(contacts: Contacts, row: number): Contact | undefined {
    if (contacts.a[row] === undefined) {
        return undefined;
    }
    return {
        a: contacts.a[row],
        b: contacts.b[row],
        event: contacts.events[row],
        time: contacts.times[row] ?? 0,
        distance: contacts.distances[row] ?? 0,
        normal: vec3At(contacts.normals, row),
        point: vec3At(contacts.points, row),
        onA: siteAt(contacts.onA, row),
        onB: siteAt(contacts.onB, row),
    };
}

/** Undefined past the end, so `hitAt(hits, 0)` is a single ray's hit if it has one. */
export function hitAt(hits: Hits, index: number): Hit | undefined {
    if (hits.rows[index] === undefined) {
        return undefined;
    }
    return {
        row: hits.rows[index],
        body: hits.bodies[index],
        distance: hits.distances[index] ?? 0,
        point: vec3At(hits.points, index),
        normal: vec3At(hits.normals, index),
        site: siteAt(hits.sites, index),
    };
}

/** The rows with one of these events, or with any that this client knows. */
export function* eachContact(contacts: Contacts, ...events: Event[]): Generator<Contact, void> {
    for (let row = 0; row < contacts.a.length; row++) {
        const event = contacts.events[row];
        if (events.length > 0 ? events.includes(event) : event in Event) {
            yield contactAt(contacts, row) as Contact;
        }
    }
}

export function* eachHit(hits: Hits): Generator<Hit, void> {
    for (let index = 0; index < hits.rows.length; index++) {
        yield hitAt(hits, index) as Hit;
    }
}
