/** Writes requests as frames, and refuses what the wire would silently turn into something else. */
import { inspect } from "node:util";
import { Code, CollideError } from "../errors.js";
import { type Request, RequestSchema } from "../gen/collide.js";
import {
    type ColumnField,
    type ColumnType,
    type Field,
    type Message,
    type Schema,
    SHORT_COLUMN,
    TWO_TO_32,
    WireType,
    isColumn,
} from "./schema.js";

export const FRAME_HEADER_BYTES = 4;

const FIRST_SCRATCH_BYTES = 1 << 16;
const KEPT_SCRATCH_BYTES = 32 << 20;
const MAX_VARINT_BYTES = 10;

// Encoding never yields, so all clients share this.
let bytes = Buffer.alloc(0);
let view = new DataView(bytes.buffer);
let end = 0;

function resize(size: number): void {
    const old = bytes;
    bytes = Buffer.allocUnsafeSlow(size);
    view = new DataView(bytes.buffer);
    old.copy(bytes, 0, 0, end);
}

function reserve(size: number): void {
    if (end + size > bytes.length) {
        resize(Math.max(end + size, 2 * bytes.length, FIRST_SCRATCH_BYTES));
    }
}

/** Gathers the path to a bad value as it unwinds, so that good values pay nothing for it. */
class BadValue extends Error {
    path = "";
}

function refuse(value: unknown, wanted: string): never {
    throw new BadValue(`is ${inspect(value, { depth: 0, maxArrayLength: 4 })}, not ${wanted}`);
}

function within(step: string, error: unknown): unknown {
    if (error instanceof BadValue) {
        error.path = step + error.path;
    }
    return error;
}

function whole32(value: unknown): number {
    const fits = typeof value === "number" && value >>> 0 === value;
    return fits ? value : refuse(value, "a whole number from 0 to 2^32 - 1");
}

function whole53(value: unknown): number {
    const fits = typeof value === "number" && Number.isSafeInteger(value) && value >= 0;
    return fits ? value : refuse(value, "a whole number from 0 to 2^53 - 1");
}

function real(value: unknown): number {
    return typeof value === "number" ? value : refuse(value, "a number");
}

/** A negative one stands for its two's complement, so that `~mask` works. */
function bits64(value: unknown): bigint {
    const fits = typeof value === "bigint" && value >= -(2n ** 64n) && value < 2n ** 64n;
    return fits ? BigInt.asUintN(64, value) : refuse(value, "a bigint of 64 bits");
}

function writeVarint(value: number): void {
    for (; value > 127; value = Math.floor(value / 128)) {
        bytes[end++] = (value & 127) | 128;
    }
    bytes[end++] = value;
}

function writeId(value: number, at: number): void {
    view.setUint32(at, value >>> 0, true);
    view.setUint32(at + 4, value / TWO_TO_32, true);
}

function writeString(value: unknown): void {
    const text = typeof value === "string" ? value : refuse(value, "a string");
    const size = Buffer.byteLength(text);
    writeVarint(size);
    reserve(size);
    end += bytes.write(text, end);
}

/** Most messages are short, so one byte is left for the length and the rest moved up if need be. */
function writeNested(type: Schema, value: unknown): void {
    const start = ++end;
    writeMessage(type, value);
    const size = end - start;
    const extra = size < 128 ? 0 : Math.floor((31 - Math.clz32(size)) / 7);
    if (extra > 0) {
        reserve(extra);
        bytes.copyWithin(start + extra, start, end);
    }
    end = start - 1;
    writeVarint(size);
    end += size;
}

function writeValue({ number, type, wireType }: Field, value: unknown): void {
    reserve(2 * MAX_VARINT_BYTES);
    writeVarint(8 * number + wireType);
    switch (type) {
        case "bool":
            return writeVarint(typeof value === "boolean" ? +value : refuse(value, "a boolean"));
        case "enum":
        case "uint32":
            return writeVarint(whole32(value));
        case "uint64":
            return writeVarint(whole53(value));
        case "string":
            return writeString(value);
        case "fixed32":
            view.setUint32(end, whole32(value), true);
            break;
        case "float":
            view.setFloat32(end, real(value), true);
            break;
        case "fixed64":
            writeId(whole53(value), end);
            break;
        case "bits64":
            view.setBigUint64(end, bits64(value), true);
            break;
        case "double":
            view.setFloat64(end, real(value), true);
            break;
        default:
            return writeNested(type, value);
    }
    end += wireType === WireType.Fixed32 ? 4 : 8;
}

function hasWireLayout(type: ColumnType, values: unknown): values is ArrayBufferView {
    return (
        (type === "double" && values instanceof Float64Array) ||
        (type === "float" && values instanceof Float32Array) ||
        (type === "fixed32" && values instanceof Uint32Array)
    );
}

function writeNumbers(type: ColumnType, values: ArrayLike<unknown>): void {
    let i = 0;
    try {
        for (; i < values.length; i++) {
            if (type === "fixed64") {
                writeId(whole53(values[i]), end + 8 * i);
            } else if (type === "double") {
                view.setFloat64(end + 8 * i, real(values[i]), true);
            } else if (type === "float") {
                view.setFloat32(end + 4 * i, real(values[i]), true);
            } else {
                view.setUint32(end + 4 * i, whole32(values[i]), true);
            }
        }
    } catch (error) {
        throw within(`[${i}]`, error);
    }
}

function writeColumn(field: ColumnField, value: unknown): void {
    const values = value as ArrayLike<unknown>;
    if (typeof values !== "object" || typeof values?.length !== "number") {
        refuse(value, "an array of numbers");
    }
    const count = values.length;
    if (count === 0) {
        return;
    }
    const size = count * (field.wireType === WireType.Fixed32 ? 4 : 8);
    reserve(2 * MAX_VARINT_BYTES + size);
    writeVarint(8 * field.number + WireType.Delimited);
    writeVarint(size);
    if (count > SHORT_COLUMN && hasWireLayout(field.type, value)) {
        bytes.set(new Uint8Array(value.buffer, value.byteOffset, size), end);
    } else {
        writeNumbers(field.type, values);
    }
    end += size;
}

function writeList(field: Field, value: unknown): void {
    const items: unknown[] = Array.isArray(value) ? value : refuse(value, "an array");
    for (let i = 0; i < items.length; i++) {
        try {
            writeValue(field, items[i]);
        } catch (error) {
            throw within(`[${i}]`, error);
        }
    }
}

function isZero(value: unknown): boolean {
    return Object.is(value, 0) || value === false || value === "" || value === 0n;
}

function writeField(field: Field, value: unknown): void {
    try {
        if (isColumn(field)) {
            writeColumn(field, value);
        } else if (field.presence === "list") {
            writeList(field, value);
        } else if (field.presence !== "plain" || !isZero(value)) {
            writeValue(field, value);
        }
    } catch (error) {
        throw within(`.${field.name}`, error);
    }
}

function writeMessage(type: Schema, value: unknown): void {
    if (typeof value !== "object" || value === null) {
        refuse(value, "an object");
    }
    for (const name in value) {
        if (!type.names.has(name)) {
            throw new BadValue(`has "${name}", but may have only: ${[...type.names].join(", ")}`);
        }
    }
    let kind: string | undefined;
    for (const field of type.fields) {
        const member = (value as Message)[field.name];
        if (member === undefined) {
            continue;
        }
        if (field.presence === "kind") {
            if (kind !== undefined) {
                throw new BadValue(`has both "${kind}" and "${field.name}", but may have only one`);
            }
            kind = field.name;
        }
        writeField(field, member);
    }
}

/** The frame is a copy: the caller may change its arrays as soon as this returns. */
export function encodeRequest(request: Request): Buffer {
    try {
        end = FRAME_HEADER_BYTES;
        writeMessage(RequestSchema, request);
        view.setUint32(0, end - FRAME_HEADER_BYTES);
        const frame = Buffer.allocUnsafe(end);
        bytes.copy(frame, 0, 0, end);
        return frame;
    } catch (error) {
        throw error instanceof BadValue
            ? new CollideError(Code.InvalidArgument, `${error.path.slice(1)} ${error.message}`)
            : error;
    } finally {
        end = 0;
        if (bytes.length > KEPT_SCRATCH_BYTES) {
            resize(FIRST_SCRATCH_BYTES);
        }
    }
}
