/** The tables that the encoder and the decoder walk. `tools/generate.js` writes their rows. */

/** The protocol's types, and `bits64` for a fixed64 that is a bigint here. */
export type Scalar =
    | "bool"
    | "enum"
    | "uint32"
    | "uint64"
    | "fixed32"
    | "fixed64"
    | "bits64"
    | "float"
    | "double"
    | "string";

/**
 * An absent field reads as undefined if it is `optional` or a `kind`, and else as zero or empty.
 * A message has at most one of its kinds.
 */
export type Presence = "plain" | "optional" | "kind" | "list" | "map";

export enum WireType {
    Varint = 0,
    Fixed64 = 1,
    Delimited = 2,
    Fixed32 = 5,
}

export interface Field {
    number: number;
    name: string;
    type: Scalar | Schema;
    presence: Presence;
    /** Of one value, even if the field is packed. */
    wireType: WireType;
}

export type Message = Record<string, unknown>;

export interface Schema {
    name: string;
    fields: Field[];
    byNumber: (Field | undefined)[];
    names: Set<string>;
    empty: Message;
    /** Each message has its own such function, as V8 is quick only where it meets one layout. */
    copy: (from: Message) => Message;
}

export const COLUMNS = {
    double: Float64Array,
    float: Float32Array,
    fixed64: Float64Array,
    fixed32: Uint32Array,
    enum: Int32Array,
};

export type ColumnType = keyof typeof COLUMNS;

export interface ColumnField extends Field {
    type: ColumnType;
}

export const TWO_TO_32 = 2 ** 32;

/** Up to this many numbers are copied one by one, which beats making a view to copy them from. */
export const SHORT_COLUMN = 16;

export function isColumn(field: Field): field is ColumnField {
    return field.presence === "list" && field.wireType !== WireType.Delimited;
}

function wireTypeOf(type: Scalar | Schema): WireType {
    if (typeof type !== "string" || type === "string") {
        return WireType.Delimited;
    }
    if (type === "double" || type === "fixed64" || type === "bits64") {
        return WireType.Fixed64;
    }
    return type === "float" || type === "fixed32" ? WireType.Fixed32 : WireType.Varint;
}

function emptyValue(field: Field): unknown {
    if (field.presence === "optional" || field.presence === "kind") {
        return undefined;
    }
    if (field.presence !== "plain") {
        const none = field.presence === "map" ? {} : [];
        return isColumn(field) ? new COLUMNS[field.type](0) : Object.freeze(none);
    }
    if (typeof field.type !== "string") {
        return Object.freeze({ ...field.type.empty });
    }
    const zeros: Partial<Record<Scalar, unknown>> = { bool: false, string: "", bits64: 0n };
    return zeros[field.type] ?? 0;
}

export function schema(
    name: string,
    rows: [number, string, Scalar | Schema, Presence][],
    copy: Schema["copy"],
): Schema {
    const fields = rows.map(([number, name, type, presence]) => {
        return { number, name, type, presence, wireType: wireTypeOf(type) };
    });
    const byNumber: Field[] = [];
    for (const field of fields) {
        byNumber[field.number] = field;
    }
    const names = new Set(fields.map((field) => field.name));
    const empty = Object.fromEntries(fields.map((field) => [field.name, emptyValue(field)]));
    return { name, fields, byNumber, names, empty, copy };
}

/** The same tables, but the decoder skips every field of that name, at any depth. */
export function without(whole: Schema, skipped: string): Schema {
    const kept = whole.fields.filter(({ name }) => name !== skipped);
    return schema(
        whole.name,
        kept.map(({ number, name, type, presence }) => {
            return [
                number,
                name,
                typeof type === "string" ? type : without(type, skipped),
                presence,
            ];
        }),
        whole.copy,
    );
}
