/** Triangles for the eye. The server answers for the true surface. */
import { BufferGeometry, Float32BufferAttribute, Vector3, Vector4 } from "three";
import { calcSurfacePoint } from "three/addons/curves/NURBSUtils.js";
import type { Implicit, Nurbs, NurbsPatch } from "../gen/collide.js";

const NURBS_QUADS = 40_000;
const MOST_STEPS_A_SPAN = 16;
const IMPLICIT_CELLS = 48;

interface Surface {
    positions: number[];
    normals: number[];
    indices: number[];
}

function geometryOf({ positions, normals, indices }: Surface): BufferGeometry {
    return new BufferGeometry()
        .setAttribute("position", new Float32BufferAttribute(positions, 3))
        .setAttribute("normal", new Float32BufferAttribute(normals, 3))
        .setIndex(indices);
}

function spansOf(knots: number[], degree: number, count: number): number[][] {
    const spans = knots.slice(degree, count).map((knot, i) => [knot, knots[degree + i + 1]]);
    return spans.filter(([low, high]) => high > low);
}

/** Each span has vertices of its own, so that a crease between two stays sharp. */
function addPatch(patch: NurbsPatch, steps: number, out: Surface): void {
    const { degreeU, degreeV, countU, countV, knotsU, knotsV, points, weights } = patch;
    const net = Array.from({ length: countU }, (_, u) =>
        Array.from({ length: countV }, (_, v) => {
            const at = u * countV + v;
            return new Vector4().fromArray(points, 3 * at).setW(weights[at] ?? 1);
        }),
    );
    const inside = (t: number): number => 1e-9 + t * (1 - 2e-9);
    for (const [u0, u1] of spansOf(knotsU, degreeU, countU)) {
        for (const [v0, v1] of spansOf(knotsV, degreeV, countV)) {
            const at = (s: number, t: number): Vector3 => {
                const [u, v] = [u0 + (u1 - u0) * inside(s), v0 + (v1 - v0) * inside(t)];
                const point = new Vector3();
                calcSurfacePoint(degreeU, degreeV, knotsU, knotsV, net, u, v, point);
                return point;
            };
            addGrid(at, steps, out);
        }
    }
}

function addGrid(at: (s: number, t: number) => Vector3, steps: number, out: Surface): void {
    const nudge = 1e-3;
    for (let i = 0; i <= steps; i++) {
        for (let j = 0; j <= steps; j++) {
            const vertex = out.positions.length / 3;
            // A little inward, because a pole has no tangent.
            const [s, t] = [i, j].map((k) => nudge + (k / steps) * (1 - 3 * nudge));
            const near = at(s, t);
            const normal = at(s + nudge, t)
                .sub(near)
                .cross(at(s, t + nudge).sub(near));
            out.positions.push(...at(i / steps, j / steps));
            out.normals.push(...normal.normalize());
            if (i < steps && j < steps) {
                const next = vertex + steps + 1;
                out.indices.push(vertex, next, next + 1, vertex, next + 1, vertex + 1);
            }
        }
    }
}

/** `userData.patchEnds` has the number of triangles up to the end of each patch. */
export function nurbsGeometry({ patches }: Nurbs): BufferGeometry {
    const spans = patches.reduce(
        (sum, patch) => sum + (patch.countU - patch.degreeU) * (patch.countV - patch.degreeV),
        0,
    );
    const steps = Math.min(MOST_STEPS_A_SPAN, Math.ceil(Math.sqrt(NURBS_QUADS / spans)));
    const surface: Surface = { positions: [], normals: [], indices: [] };
    const patchEnds = patches.map((patch) => {
        addPatch(patch, steps, surface);
        return surface.indices.length / 3;
    });
    return Object.assign(geometryOf(surface), { userData: { patchEnds } });
}

/**
 * Surface nets: a vertex in each cell that the surface crosses, and a quad across each crossed edge.
 * A ring of outside samples on the box's own faces closes the solid there.
 */
export function implicitGeometry({ terms, halfExtents }: Implicit): BufferGeometry {
    const side = IMPLICIT_CELLS + 3;
    const strides = [1, side, side * side];
    const half = new Vector3().fromArray(halfExtents);
    const cellOf = (sample: number): number[] =>
        strides.map((by) => Math.floor(sample / by) % side);
    const pointOf = (sample: number): Vector3 =>
        new Vector3(...cellOf(sample))
            .subScalar(1)
            .multiplyScalar(2 / IMPLICIT_CELLS)
            .subScalar(1)
            .clampScalar(-1, 1)
            .multiply(half);
    const valueAt = ({ x, y, z }: Vector3): number =>
        terms.reduce((sum, t) => sum + t.coefficient * x ** t.x * y ** t.y * z ** t.z, 0);
    const values = Float64Array.from({ length: side ** 3 }, (_, sample) =>
        cellOf(sample).some((k) => k === 0 || k === side - 1) ? 1 : valueAt(pointOf(sample)),
    );

    const vertices = new Map<number, { index: number; sum: Vector3; count: number }>();
    const indices: number[] = [];
    values.forEach((value, sample) => {
        strides.forEach((along, axis) => {
            const other = values[sample + along] ?? 1;
            if (value <= 0 === other <= 0) return;
            const point = pointOf(sample).lerp(pointOf(sample + along), value / (value - other));
            const [u, v] = [strides[(axis + 1) % 3], strides[(axis + 2) % 3]];
            const quad = [sample - u - v, sample - v, sample, sample - u].map((cell) => {
                const fresh = { index: vertices.size, sum: new Vector3(), count: 0 };
                const vertex = vertices.get(cell) ?? fresh;
                vertices.set(cell, vertex);
                vertex.sum.add(point);
                vertex.count++;
                return vertex.index;
            });
            const [a, b, c, d] = value <= 0 ? quad : quad.reverse();
            indices.push(a, b, c, a, c, d);
        });
    });
    const positions = [...vertices.values()].flatMap(({ sum, count }) => [
        ...sum.divideScalar(count),
    ]);
    const geometry = geometryOf({ positions, normals: positions, indices });
    geometry.computeVertexNormals();
    return geometry;
}
