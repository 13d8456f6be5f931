/** A shape as geometries under matrices. Primitives share unit geometries, to be drawn together. */
import {
    Box3,
    BoxGeometry,
    type BufferGeometry,
    CylinderGeometry,
    Matrix4,
    Sphere,
    SphereGeometry,
    TorusGeometry,
} from "three";
import type { Shape } from "../gen/collide.js";
import { type Form, matrixOf, type Placement, placementOf } from "../world/form.js";
import { implicitGeometry, nurbsGeometry } from "./curved.js";
import { heightfieldGeometry, hullGeometry, meshGeometry } from "./faceted.js";

/** What has no thickness is drawn with this radius, in metres. */
const LEAST_SIZE = 0.002;
const MOST_SHARED = 4096;
const MOST_SHARED_HULL_POINTS = 256;

export interface Piece {
    readonly geometry: BufferGeometry;
    /** With fewer triangles, for crowds. */
    readonly coarse: BufferGeometry;
    readonly matrix: Matrix4;
    readonly mirrored: boolean;
    /** The shape that it shows, which names no other. */
    readonly leaf: Form;
    /** Its part of the outermost compound, and the material that parts give it. */
    readonly part?: number;
    readonly material?: number;
}

export interface Model {
    readonly pieces: readonly Piece[];
    readonly box: Box3;
    readonly ball: Sphere;
}

type Grades = { geometry: BufferGeometry; coarse: BufferGeometry };

function graded(make: (sides: number) => BufferGeometry): Grades {
    return { geometry: make(32), coarse: make(8) };
}

function ungraded(geometry: BufferGeometry): Grades {
    return { geometry, coarse: geometry };
}

const BALL = graded((sides) => new SphereGeometry(1, sides, sides / 2 + 2));
const DOME = graded(
    (sides) => new SphereGeometry(1, sides, sides / 4, 0, 2 * Math.PI, 0, Math.PI / 2),
);
const TUBE = graded((sides) => new CylinderGeometry(1, 1, 2, sides, 1, true));
const CYLINDER = graded((sides) => new CylinderGeometry(1, 1, 2, sides));
const CONE = graded((sides) => new CylinderGeometry(0, 1, 2, sides, sides / 8));
const CUBE = ungraded(new BoxGeometry(2, 2, 2));

const models = new WeakMap<Form, Model>();
const shared = new Map<string, Grades>();

/** Each body may bring its own copy of a small shape. */
function share(content: unknown, make: () => Grades): Grades {
    const key = JSON.stringify(content);
    if (shared.size >= MOST_SHARED) shared.clear();
    const grades = shared.get(key) ?? make();
    shared.set(key, grades);
    return grades;
}

function sized(...size: number[]): Matrix4 {
    const [x, y, z] = size.map((length) => Math.max(length, LEAST_SIZE));
    return new Matrix4().makeScale(x, y, z);
}

function ownGeometry({
    hull,
    mesh,
    heightfield,
    torus,
    nurbs,
    implicit,
}: Shape): Grades | undefined {
    if (mesh) return ungraded(meshGeometry(mesh));
    if (heightfield) return ungraded(heightfieldGeometry(heightfield));
    if (nurbs) return ungraded(nurbsGeometry(nurbs));
    if (implicit) return share(implicit, () => ungraded(implicitGeometry(implicit)));
    if (torus) {
        const ring = (sides: number): BufferGeometry =>
            new TorusGeometry(torus.majorRadius, torus.minorRadius, sides, 2 * sides).rotateX(
                Math.PI / 2,
            );
        return share(torus, () => graded(ring));
    }
    if (!hull) return undefined;
    const make = (): Grades => ungraded(hullGeometry(hull, LEAST_SIZE));
    return hull.points.length <= 3 * MOST_SHARED_HULL_POINTS ? share(hull, make) : make();
}

function partsOfLeaf(shape: Shape): [Grades, Matrix4][] {
    const { sphere, box, capsule, cylinder, cone, ellipsoid } = shape;
    if (sphere) return [[BALL, sized(sphere.radius, sphere.radius, sphere.radius)]];
    if (ellipsoid) return [[BALL, sized(...ellipsoid.radii)]];
    if (box) return [[CUBE, sized(...box.halfExtents)]];
    if (cylinder) return [[CYLINDER, sized(cylinder.radius, cylinder.halfHeight, cylinder.radius)]];
    if (cone) return [[CONE, sized(cone.radius, cone.halfHeight, cone.radius)]];
    if (capsule) {
        const { radius, halfHeight } = capsule;
        const top = sized(radius, radius, radius).setPosition(0, halfHeight, 0);
        return [
            [TUBE, sized(radius, halfHeight, radius)],
            [DOME, top],
            [DOME, new Matrix4().makeRotationX(Math.PI).multiply(top)],
        ];
    }
    const own = ownGeometry(shape);
    return own ? [[own, new Matrix4()]] : [];
}

/** All are made here, in one form, which keeps the loop that draws them fast. */
function pieceOf(
    { geometry, coarse }: Grades,
    matrix: Matrix4,
    leaf: Form,
    part?: number,
    material?: number,
): Piece {
    return { geometry, coarse, matrix, mirrored: matrix.determinant() < 0, leaf, part, material };
}

function moved(form: Form, by: Matrix4, part?: number, material?: number): Piece[] {
    return modelOf(form).pieces.map((piece) =>
        pieceOf(
            piece,
            by.clone().multiply(piece.matrix),
            piece.leaf,
            part ?? piece.part,
            piece.material || material,
        ),
    );
}

function piecesOf(form: Form): Piece[] {
    const { compound, scaled } = form.shape;
    if (scaled) {
        const [x, y, z] = scaled.scale;
        return moved(form.parts[0], new Matrix4().makeScale(x, y, z));
    }
    if (compound) {
        return compound.parts.flatMap(({ pose, material }, part) =>
            moved(form.parts[part], matrixOf(placementOf(pose)), part, material),
        );
    }
    return partsOfLeaf(form.shape).map(([grades, matrix]) => pieceOf(grades, matrix, form));
}

export function modelOf(form: Form): Model {
    let model = models.get(form);
    if (!model) {
        const pieces = piecesOf(form);
        const box = new Box3();
        for (const { geometry, matrix } of pieces) {
            if (!geometry.boundingBox) geometry.computeBoundingBox();
            box.union(new Box3().copy(geometry.boundingBox ?? box).applyMatrix4(matrix));
        }
        model = { pieces, box, ball: box.getBoundingSphere(new Sphere()) };
        models.set(form, model);
    }
    return model;
}

/** Whether it can be a sheet, with an inside and an outside to see. */
export function isSurface({ shape }: Form): boolean {
    return Boolean(shape.mesh ?? shape.heightfield ?? shape.nurbs);
}

export function ballAt(form: Form, { position, rotation }: Placement): Sphere {
    const ball = modelOf(form).ball.clone();
    ball.center.applyQuaternion(rotation).add(position);
    return ball;
}
