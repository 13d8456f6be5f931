/** Numbers and shapes as the panels say them. */
import type { Cast } from "../world/activity.js";
import type { Form } from "../world/form.js";

export function number(value: number): string {
    return String(Number(value.toFixed(4)));
}

export function numbers(values: Iterable<number>): string {
    return [...values].map(number).join(", ");
}

export function length(metres: number): string {
    const size = Math.abs(metres);
    if (size >= 1) return `${metres.toFixed(2)} m`;
    return size >= 0.01 ? `${(100 * metres).toFixed(1)} cm` : `${(1000 * metres).toFixed(1)} mm`;
}

export function count(howMany: number, one: string, many = `${one}s`): string {
    return `${howMany.toLocaleString("en")} ${howMany === 1 ? one : many}`;
}

export function describeForm({ shape, parts }: Form): string {
    const { sphere, box, ellipsoid, hull, mesh, heightfield, scaled, torus, nurbs, implicit } =
        shape;
    for (const kind of ["capsule", "cylinder", "cone"] as const) {
        const round = shape[kind];
        if (round)
            return `${kind}, radius ${number(round.radius)}, half height ${number(round.halfHeight)}`;
    }
    const solid = (mesh ?? nurbs)?.solid ? "solid " : "";
    if (sphere) return `sphere, radius ${number(sphere.radius)}`;
    if (box) return `box, half extents ${numbers(box.halfExtents)}`;
    if (ellipsoid) return `ellipsoid, radii ${numbers(ellipsoid.radii)}`;
    if (hull) return `hull of ${count(hull.points.length / 3, "point")}`;
    if (mesh) return `${solid}mesh of ${count(mesh.indices.length / 3, "triangle")}`;
    if (heightfield) return `heightfield, ${heightfield.columns} by ${heightfield.rows}`;
    if (scaled) return `${describeForm(parts[0])}, scaled by ${numbers(scaled.scale)}`;
    if (torus) return `torus, radii ${numbers([torus.majorRadius, torus.minorRadius])}`;
    if (nurbs) return `${solid}NURBS of ${count(nurbs.patches.length, "patch", "patches")}`;
    if (implicit) return `implicit surface of ${count(implicit.terms.length, "term")}`;
    return shape.compound ? `compound of ${count(parts.length, "part")}` : "of an unknown kind";
}

export function describeHits({ hits }: Cast): string {
    if (hits.length === 0) return "hit nothing";
    const [{ body, place }] = hits;
    const more = hits.length > 1 ? `, and ${hits.length - 1} more` : "";
    return `hit body ${body}${place ? ` at ${length(place.metres)}` : ""}${more}`;
}
