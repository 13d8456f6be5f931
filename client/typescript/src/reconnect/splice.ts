import type { Contacts, Sites } from "../gen/collide.js";
import type { Correction } from "./roster.js";

type Column = Float32Array | Float64Array | Int32Array | Uint32Array;

/** Returns the contacts with the corrections too, each ahead of its pair's own rows. */
export function splice(own: Contacts, corrections: Correction[], withSites: boolean): Contacts {
    const pairs = [...corrections, ...Array.from(own.a, (a, row) => ({ a, b: own.b[row] }))];
    const order = [...pairs.keys()].sort(
        (i, j) => pairs[i].a - pairs[j].a || pairs[i].b - pairs[j].b,
    );
    const places = new Uint32Array(order.length);
    order.forEach((index, place) => (places[index] = place));
    const ownPlaces = places.subarray(corrections.length);

    function widen<T extends Column>(
        column: T,
        width: number,
        extra?: (row: Correction) => number[] | undefined,
    ): T {
        const wide = new (column.constructor as new (length: number) => T)(width * order.length);
        ownPlaces.forEach((place, row) => {
            wide.set(column.subarray(width * row, width * (row + 1)), width * place);
        });
        corrections.forEach((row, i) => wide.set(extra?.(row) ?? [], width * places[i]));
        return wide;
    }

    const widenSites = (sites: Sites): Sites => ({
        features: widen(sites.features, 1),
        parts: widen(sites.parts, 1),
        elements: widen(sites.elements, 1),
        materials: widen(sites.materials, 1),
        uv: widen(sites.uv, 2),
    });

    return {
        a: widen(own.a, 1, (row) => [row.a]),
        b: widen(own.b, 1, (row) => [row.b]),
        events: widen(own.events, 1, (row) => [row.event]),
        times: widen(own.times, 1),
        distances: widen(own.distances, 1, (row) => [row.distance ?? 0]),
        normals: widen(own.normals, 3, (row) => row.normal),
        points: widen(own.points, 3, (row) => row.point),
        onA: withSites ? widenSites(own.onA) : own.onA,
        onB: withSites ? widenSites(own.onB) : own.onB,
        manifolds: { ...own.manifolds, rows: own.manifolds.rows.map((row) => ownPlaces[row]) },
        curves: own.curves.map((curve) => ({ ...curve, row: ownPlaces[curve.row] })),
    };
}
