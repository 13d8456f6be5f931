/** Shapes with flat faces. They have no normals, so each face is lit by its own. */
import { BufferAttribute, BufferGeometry, Plane, Vector3 } from "three";
import { ConvexGeometry } from "three/addons/geometries/ConvexGeometry.js";
import type { Heightfield, Hull, Mesh } from "../gen/collide.js";

function geometryOf(positions: ArrayLike<number>, indices: ArrayLike<number>): BufferGeometry {
    return new BufferGeometry()
        .setAttribute("position", new BufferAttribute(Float32Array.from(positions), 3))
        .setIndex(new BufferAttribute(Uint32Array.from(indices), 1));
}

export function meshGeometry({ vertices, indices }: Mesh): BufferGeometry {
    return geometryOf(vertices, indices);
}

/** Cell `i` is triangles `2i` and `2i + 1`. Those of a hole have no area. */
export function heightfieldGeometry(field: Heightfield): BufferGeometry {
    const { columns, rows } = field;
    const positions = new Float32Array(3 * columns * rows);
    field.heights.forEach((height, sample) => {
        const [column, row] = [sample % columns, Math.floor(sample / columns)];
        positions.set([column * field.spacingX, height, row * field.spacingZ], 3 * sample);
    });
    const indices = new Uint32Array(6 * (columns - 1) * (rows - 1));
    for (let cell = 0; 6 * cell < indices.length; cell++) {
        const a = cell + Math.floor(cell / (columns - 1));
        const [b, c, d] = [a + columns, a + columns + 1, a + 1];
        indices.set(field.flipDiagonals ? [a, b, d, d, b, c] : [a, b, c, a, c, d], 6 * cell);
    }
    field.holes.forEach((cell) => indices.fill(0, 6 * cell, 6 * cell + 6));
    return geometryOf(positions, indices);
}

function farthest(points: Vector3[], measure: (point: Vector3) => number): Vector3 {
    return points.reduce((best, point) => (measure(point) > measure(best) ? point : best));
}

/** A flat hull, a line or a point is thickened to `leastSize`. */
export function hullGeometry(hull: Hull, leastSize: number): BufferGeometry {
    let points = Array.from({ length: hull.points.length / 3 }, (_, row) =>
        new Vector3().fromArray(hull.points, 3 * row),
    );
    const [a] = points;
    const b = farthest(points, (point) => point.distanceToSquared(a));
    const along = b.clone().sub(a);
    const c = farthest(points, (point) => point.clone().sub(a).cross(along).lengthSq());
    const plane = new Plane().setFromCoplanarPoints(a, b, c);
    if (points.every((point) => Math.abs(plane.distanceToPoint(point)) < leastSize)) {
        const axes = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
        const steps = axes.flatMap((axis) => [axis, axis.clone().negate()]);
        points = points.flatMap((p) => steps.map((s) => p.clone().addScaledVector(s, leastSize)));
    }
    return new ConvexGeometry(points).deleteAttribute("normal");
}
