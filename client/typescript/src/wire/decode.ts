/** Reads messages. What it returns shares no memory with the bytes, so it may be kept for good. */
import { Code, CollideError } from "../errors.js";
import {
    COLUMNS,
    type ColumnType,
    type Field,
    type Message,
    type Schema,
    SHORT_COLUMN,
    TWO_TO_32,
    WireType,
    isColumn,
} from "./schema.js";

type Column = InstanceType<(typeof COLUMNS)[ColumnType]>;

function malformed(reason: string): never {
    throw new CollideError(Code.BadResponse, `the server's response ${reason}`);
}

function exact(value: number): number {
    return value <= Number.MAX_SAFE_INTEGER
        ? value
        : malformed("has an id or a tick above 2^53 - 1, which a number cannot hold");
}

class Reader {
    readonly #bytes: Buffer;
    readonly #view: DataView;
    #at = 0;
    /** Of the message or column that is being read. */
    #end: number;

    constructor(bytes: Buffer) {
        this.#bytes = bytes;
        this.#view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
        this.#end = bytes.length;
    }

    message(type: Schema): Message {
        const message = type.copy(type.empty);
        while (this.#at < this.#end) {
            const tag = this.#varint();
            const field = type.byNumber[Math.floor(tag / 8)];
            if (field === undefined) {
                this.#skip(tag & 7);
            } else {
                message[field.name] = this.#field(field, tag & 7, message[field.name]);
            }
        }
        return message;
    }

    #field(field: Field, wireType: WireType, former: unknown): unknown {
        const delimited = field.presence === "map" || isColumn(field);
        if (wireType !== (delimited ? WireType.Delimited : field.wireType)) {
            malformed(`has the wrong wire type for ${field.name}`);
        }
        if (isColumn(field)) {
            return (former as Column).length === 0
                ? this.#column(field.type)
                : malformed(`has ${field.name} twice`);
        }
        if (field.presence === "map") {
            return { ...(former as Message), ...this.#limit() };
        }
        const value = this.#value(field);
        if (field.presence !== "list") {
            return value;
        }
        const list = former as unknown[];
        if (list.length === 0) {
            return [value];
        }
        list.push(value);
        return list;
    }

    #value({ type }: Field): unknown {
        switch (type) {
            case "bool":
                return this.#varint() !== 0;
            case "enum":
            case "uint32":
            case "uint64":
                return exact(this.#varint());
            case "fixed32":
                return this.#view.getUint32(this.#take(4), true);
            case "float":
                return this.#view.getFloat32(this.#take(4), true);
            case "fixed64":
                return this.#id(this.#take(8));
            case "bits64":
                return this.#view.getBigUint64(this.#take(8), true);
            case "double":
                return this.#view.getFloat64(this.#take(8), true);
            case "string":
                return this.#string();
        }
        const outer = this.#enter();
        const message = this.message(type);
        this.#end = outer;
        return message;
    }

    /** An entry of the protocol's one map. A limit that is too big to be exact is still a limit. */
    #limit(): Record<string, number> {
        const outer = this.#enter();
        let name = "";
        let value = 0;
        while (this.#at < this.#end) {
            const tag = this.#varint();
            if (tag === 8 * 1 + WireType.Delimited) {
                name = this.#string();
            } else if (tag === 8 * 2 + WireType.Varint) {
                value = this.#varint();
            } else {
                this.#skip(tag & 7);
            }
        }
        this.#end = outer;
        return { [name]: value };
    }

    #column(type: ColumnType): Column {
        if (type === "enum") {
            return this.#enums();
        }
        const size = this.#varint();
        const start = this.#take(size);
        const count = size / COLUMNS[type].BYTES_PER_ELEMENT;
        if (!Number.isInteger(count)) {
            malformed("has a column that ends within a number");
        }
        const column = new COLUMNS[type](count);
        if (count > SHORT_COLUMN && type !== "fixed64") {
            this.#bytes.copy(new Uint8Array(column.buffer), 0, start, start + size);
            return column;
        }
        for (let i = 0; i < count; i++) {
            if (type === "fixed64") {
                column[i] = this.#id(start + 8 * i);
            } else if (type === "double") {
                column[i] = this.#view.getFloat64(start + 8 * i, true);
            } else if (type === "float") {
                column[i] = this.#view.getFloat32(start + 4 * i, true);
            } else {
                column[i] = this.#view.getUint32(start + 4 * i, true);
            }
        }
        return column;
    }

    #enums(): Column {
        const outer = this.#enter();
        const column = new Int32Array(this.#end - this.#at);
        let count = 0;
        while (this.#at < this.#end) {
            column[count++] = this.#varint();
        }
        this.#end = outer;
        return count === column.length ? column : column.slice(0, count);
    }

    #id(at: number): number {
        const high = this.#view.getUint32(at + 4, true);
        return exact(high * TWO_TO_32 + this.#view.getUint32(at, true));
    }

    #string(): string {
        const start = this.#take(this.#varint());
        return this.#bytes.toString("utf8", start, this.#at);
    }

    #varint(): number {
        let value = 0;
        for (let scale = 1; scale < 2 ** 64; scale *= 128) {
            const byte = this.#bytes[this.#take(1)];
            value += (byte & 127) * scale;
            if (byte < 128) {
                return value;
            }
        }
        return malformed("has a number of over 64 bits");
    }

    #skip(wireType: WireType): void {
        if (wireType === WireType.Varint) {
            this.#varint();
        } else if (wireType === WireType.Delimited) {
            this.#take(this.#varint());
        } else if (wireType === WireType.Fixed32 || wireType === WireType.Fixed64) {
            this.#take(wireType === WireType.Fixed32 ? 4 : 8);
        } else {
            malformed(`has the unknown wire type ${wireType}`);
        }
    }

    /** Narrows reading to the delimited value that comes next, and returns the former end. */
    #enter(): number {
        const outer = this.#end;
        const start = this.#take(this.#varint());
        this.#end = this.#at;
        this.#at = start;
        return outer;
    }

    /** Moves past that many bytes, and returns where they start. */
    #take(size: number): number {
        const start = this.#at;
        if (size > this.#end - start) {
            malformed("is cut short");
        }
        this.#at += size;
        return start;
    }
}

export function decode(type: Schema, bytes: Buffer): unknown {
    return new Reader(bytes).message(type);
}
