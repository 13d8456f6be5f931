/** The boxes that the engine builds inside a shape, one level at a time. */
import { Box3, type BufferGeometry, type Color, type Matrix4, Vector3 } from "three";
import { fetchBoxes } from "../net/engine.js";
import { modelOf, type Piece } from "../shapes/pieces.js";
import { type Form, matrixOf, type Placement } from "../world/form.js";
import type { Pen } from "./pens.js";

const NUMBERS_A_BOX = 7;
const MOST_BOXES = 20_000;

export class Hierarchy {
    /** The deepest level of the shapes drawn so far. */
    deepest = 0;
    private readonly fetched = new WeakMap<BufferGeometry, Float32Array>();
    private room = 0;

    constructor(private readonly onFetched: () => void) {}

    begin(): void {
        this.room = MOST_BOXES;
    }

    /** Level 0 is the box around the whole shape. */
    draw(pen: Pen, form: Form, at: Placement, level: number, colour: Color): void {
        const model = modelOf(form);
        const matrix = matrixOf(at);
        if (level === 0) this.drawBox(pen, model.box, matrix, colour);
        const box = new Box3();
        for (const piece of model.pieces) {
            const boxes = this.boxesOf(piece);
            const placed = matrix.clone().multiply(piece.matrix);
            for (let i = 0; i < boxes.length; i += NUMBERS_A_BOX) {
                this.deepest = Math.max(this.deepest, boxes[i]);
                if (boxes[i] !== level) continue;
                box.min.fromArray(boxes, i + 1);
                box.max.fromArray(boxes, i + 4);
                this.drawBox(pen, box, placed, colour);
            }
        }
    }

    /** Equal shapes share a geometry, and so are asked about once. */
    private boxesOf({ leaf, geometry }: Piece): Float32Array | never[] {
        const { mesh, heightfield, nurbs, torus, implicit } = leaf.shape;
        if (!this.fetched.has(geometry) && (mesh ?? heightfield ?? nurbs ?? torus ?? implicit)) {
            this.fetched.set(geometry, new Float32Array());
            void fetchBoxes(leaf).then((boxes) => {
                this.fetched.set(geometry, boxes);
                this.onFetched();
            });
        }
        return this.fetched.get(geometry) ?? [];
    }

    private drawBox(pen: Pen, { min, max }: Box3, matrix: Matrix4, colour: Color): void {
        if (this.room-- <= 0) return;
        const corners = Array.from({ length: 8 }, (_, i) =>
            new Vector3(
                (i & 1 ? max : min).x,
                (i & 2 ? max : min).y,
                (i & 4 ? max : min).z,
            ).applyMatrix4(matrix),
        );
        corners.forEach((corner, i) => {
            for (const bit of [1, 2, 4]) if (i & bit) pen.line(corners[i ^ bit], corner, colour);
        });
    }
}
