import { Code, CollideError } from "./errors.js";
import type { Body, Detail, Query, Tick } from "./gen/collide.js";

/** A column that grows, and keeps its memory when it is emptied. */
class Column<Values extends Float32Array | Float64Array> {
    length = 0;
    #values: Values;
    readonly #type: new (length: number) => Values;

    constructor(type: new (length: number) => Values) {
        this.#type = type;
        this.#values = new type(64);
    }

    #grow(): void {
        const old = this.#values;
        this.#values = new this.#type(2 * old.length);
        this.#values.set(old);
    }

    /** These two stay short and flat: V8 inlines only so much, and boxes the arguments of the rest. */
    push(value: number): void {
        if (this.length === this.#values.length) {
            this.#grow();
        }
        this.#values[this.length++] = value;
    }

    push3(x: number, y: number, z: number): void {
        const at = this.length;
        if (at + 3 > this.#values.length) {
            this.#grow();
        }
        const values = this.#values;
        values[at] = x;
        values[at + 1] = y;
        values[at + 2] = z;
        this.length = at + 3;
    }

    padTo(length: number): void {
        while (this.length < length) {
            this.push(0);
        }
    }

    take(): Values {
        const values = this.#values.subarray(0, this.length) as Values;
        this.length = 0;
        return values;
    }
}

function misuse(message: string): never {
    throw new CollideError(Code.InvalidArgument, message);
}

/**
 * Gathers a tick row by row. Keep one for the whole game: transforms and moves then allocate
 * nothing. Bodies and queries are read when the tick is sent, not when they are added.
 */
export class TickBuilder {
    /** Of the next tick that is sent. 0, to which it returns, takes the one after the last. */
    number = 0;
    #remove: number[] = [];
    #put: Body[] = [];
    #queries: Query[] = [];
    readonly #ids = new Column(Float64Array);
    readonly #positions = new Column(Float64Array);
    readonly #rotations = new Column(Float32Array);
    readonly #spins = new Column(Float32Array);
    readonly #teleports = new Column(Float64Array);
    readonly #movers = new Column(Float64Array);
    readonly #displacements = new Column(Float32Array);

    /** `detail` holds for every tick. */
    constructor(public detail?: Detail) {}

    /** Removals come first in a tick, whenever they were added. */
    remove(id: number): this {
        this.#remove.push(id);
        return this;
    }

    put(body: Body): this {
        this.#put.push(body);
        return this;
    }

    /** Sweeps a body to a position. It keeps its rotation, unless `rotation` follows. */
    transform(id: number, x: number, y: number, z: number): this {
        this.#ids.push(id);
        this.#positions.push3(x, y, z);
        return this;
    }

    /** As `transform`, but the body jumps there. */
    teleport(id: number, x: number, y: number, z: number): this {
        this.#teleports.push(id);
        return this.transform(id, x, y, z);
    }

    /** For the transform just added. Either all of a tick's transforms have one, or none. */
    rotation(x: number, y: number, z: number, w: number): this {
        if (this.#rotations.length !== 4 * (this.#ids.length - 1)) {
            misuse("a rotation must follow each of a tick's transforms once, or none of them");
        }
        this.#rotations.push3(x, y, z);
        this.#rotations.push(w);
        return this;
    }

    /** For the transform just added, if it turns half a circle or more: an axis times an angle. */
    spin(x: number, y: number, z: number): this {
        const start = 3 * (this.#ids.length - 1);
        if (this.#spins.length > start) {
            misuse("a spin must follow a transform that has none yet");
        }
        this.#spins.padTo(start);
        this.#spins.push3(x, y, z);
        return this;
    }

    /** Moves a character as far as it can go, and returns its row in the result's `moves`. */
    move(id: number, x: number, y: number, z: number): number {
        this.#displacements.push3(x, y, z);
        this.#movers.push(id);
        return this.#movers.length - 1;
    }

    /** Returns its index in the result's `answers`. */
    query(query: Query): number {
        return this.#queries.push(query) - 1;
    }

    /** Empties the builder. The tick's columns are good until the next row is added. */
    take(): Tick {
        this.#spins.padTo(this.#spins.length > 0 ? 3 * this.#ids.length : 0);
        const transforms = {
            ids: this.#ids.take(),
            positions: this.#positions.take(),
            rotations: this.#rotations.take(),
            spins: this.#spins.take(),
            teleports: this.#teleports.take(),
        };
        const moves = { ids: this.#movers.take(), displacements: this.#displacements.take() };
        const tick = {
            number: this.number,
            remove: this.#remove,
            put: this.#put,
            transforms: transforms.ids.length > 0 ? transforms : undefined,
            moves: moves.ids.length > 0 ? moves : undefined,
            queries: this.#queries,
            detail: this.detail,
        };
        this.number = 0;
        this.#remove = [];
        this.#put = [];
        this.#queries = [];
        return tick;
    }
}
