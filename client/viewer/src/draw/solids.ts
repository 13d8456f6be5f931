/** Draws shapes, with one call for all the pieces that share a geometry and a look. */
import {
    BackSide,
    BufferAttribute,
    type BufferGeometry,
    type Color,
    DoubleSide,
    DynamicDrawUsage,
    EdgesGeometry,
    FrontSide,
    Group,
    InstancedBufferGeometry,
    InstancedInterleavedBuffer,
    InterleavedBufferAttribute,
    LineSegments,
    Matrix4,
    Mesh,
    type Side,
    Vector3,
} from "three";
import { isSurface, modelOf, type Piece } from "../shapes/pieces.js";
import type { Form, Placement } from "../world/form.js";
import { type Finish, materialOf, mirrorSide } from "./materials.js";

/** Three rows of a matrix, and a colour. */
const STRIDE = 15;
const CREASE_DEGREES = 35;
const MOST_OUTLINED_TRIANGLES = 100_000;

export type Look = "solid" | "level" | "glass";

/** Which faces of static meshes are opaque. */
export type Walls = "front" | "back" | "both";

export interface SolidStyle {
    readonly walls: Walls;
    readonly wireframe: boolean;
    readonly coarse: boolean;
}

const outlines = new WeakMap<BufferGeometry, BufferGeometry>();

function outlineOf(geometry: BufferGeometry): BufferGeometry {
    const outline = outlines.get(geometry) ?? new EdgesGeometry(geometry, CREASE_DEGREES);
    outlines.set(geometry, outline);
    return outline;
}

function passesOf(piece: Piece, look: Look, style: SolidStyle): [Finish, Side][] {
    const { mesh } = piece.leaf.shape;
    const passes: [Finish, Side][] = [];
    if (look === "level" && mesh && style.walls !== "both") {
        const side = style.walls === "front" ? FrontSide : BackSide;
        passes.push([look, side], ["haze", mirrorSide(side)]);
    } else {
        passes.push([look, isSurface(piece.leaf) ? DoubleSide : FrontSide]);
    }
    if (look !== "glass" && style.wireframe) passes.push(["wire", DoubleSide]);
    else if (look === "level" && mesh && mesh.indices.length <= 3 * MOST_OUTLINED_TRIANGLES) {
        passes.push(["line", DoubleSide]);
    }
    return passes;
}

class Batch extends Group {
    used = 0;
    numbers = new Float32Array(STRIDE);
    private buffer?: InstancedInterleavedBuffer;
    private copies: InstancedBufferGeometry[] = [];

    constructor(
        private readonly source: BufferGeometry,
        private readonly passes: [Finish, Side][],
    ) {
        super();
    }

    /** Where in `numbers` to write one more. */
    next(): number {
        if (this.used * STRIDE === this.numbers.length) {
            const larger = new Float32Array(2 * this.numbers.length);
            larger.set(this.numbers);
            this.numbers = larger;
        }
        return this.used++ * STRIDE;
    }

    upload(): void {
        if (this.buffer?.array !== this.numbers) {
            this.release();
            this.buffer = new InstancedInterleavedBuffer(this.numbers, STRIDE);
            this.buffer.setUsage(DynamicDrawUsage);
            for (const [finish, side] of this.passes) this.addPass(this.buffer, finish, side);
        }
        this.buffer.needsUpdate = true;
        this.copies.forEach((copy) => (copy.instanceCount = this.used));
    }

    release(): void {
        this.copies.splice(0).forEach((copy) => copy.dispose());
        this.clear();
    }

    /** Its attributes are its own, since disposing of a geometry frees theirs. */
    private addPass(buffer: InstancedInterleavedBuffer, finish: Finish, side: Side): void {
        const source = finish === "line" ? outlineOf(this.source) : this.source;
        const copy = new InstancedBufferGeometry();
        copy.setIndex(source.index && new BufferAttribute(source.index.array, 1));
        for (const name of ["position", "normal"].filter((each) => source.hasAttribute(each))) {
            copy.setAttribute(name, new BufferAttribute(source.getAttribute(name).array, 3));
        }
        ["row0", "row1", "row2", "tint"].forEach((name, i) =>
            copy.setAttribute(name, new InterleavedBufferAttribute(buffer, i < 3 ? 4 : 3, 4 * i)),
        );
        const material = materialOf(finish, side, source.hasAttribute("normal"));
        const drawn = new (finish === "line" ? LineSegments : Mesh)(copy, material);
        drawn.frustumCulled = false;
        this.copies.push(copy);
        this.add(drawn);
    }
}

const LOOKS: readonly Look[] = ["solid", "level", "glass"];
const [placed, product, offset] = [new Matrix4(), new Matrix4(), new Vector3()];

export class Solids extends Group {
    private readonly batches = new Map<number, Batch>();
    private style: SolidStyle = { walls: "front", wireframe: false, coarse: false };

    /** Instances are floats, so they are stored relative to an `origin` near the camera. */
    begin(origin: Vector3, style: SolidStyle): void {
        const restyled =
            style.walls !== this.style.walls || style.wireframe !== this.style.wireframe;
        this.position.copy(origin);
        this.style = style;
        this.batches.forEach((batch) => (batch.used = 0));
        if (restyled) this.end();
    }

    put(form: Form, { position, rotation }: Placement, look: Look, colour: Color): void {
        placed.makeRotationFromQuaternion(rotation);
        placed.setPosition(offset.subVectors(position, this.position));
        for (const piece of modelOf(form).pieces) {
            const batch = this.batchOf(piece, look);
            const at = batch.next();
            const { elements } = product.multiplyMatrices(placed, piece.matrix);
            for (let i = 0; i < 12; i++) batch.numbers[at + i] = elements[4 * (i & 3) + (i >> 2)];
            colour.toArray(batch.numbers, at + 12);
        }
    }

    end(): void {
        for (const [key, batch] of this.batches) {
            if (batch.used > 0) {
                batch.upload();
            } else {
                batch.release();
                this.remove(batch);
                this.batches.delete(key);
            }
        }
    }

    private batchOf(piece: Piece, look: Look): Batch {
        const geometry = this.style.coarse ? piece.coarse : piece.geometry;
        const key = 2 * (geometry.id * LOOKS.length + LOOKS.indexOf(look)) + Number(piece.mirrored);
        let batch = this.batches.get(key);
        if (!batch) {
            const passes = passesOf(piece, look, this.style);
            if (piece.mirrored) passes.forEach((pass) => (pass[1] = mirrorSide(pass[1])));
            batch = new Batch(geometry, passes);
            this.batches.set(key, batch);
            this.add(batch);
        }
        return batch;
    }
}
