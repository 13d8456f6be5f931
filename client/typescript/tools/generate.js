// Turns the protocol's descriptor set, on standard input, into types and field tables. The usual
// generators would give an array of boxed values for each column, and a bigint for each id.
import { mkdirSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";
import { buffer } from "node:stream/consumers";
import { ScalarType, createFileRegistry, fromBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";

/** @import { DescEnum, DescField, DescMessage } from "@bufbuild/protobuf" */

// These use all 64 bits. Every other 64-bit field is an id or a count, and so a number.
const BIGINT_FIELDS = new Set(["epoch", "claim", "ignore_layers"]);

/** @type {Record<string, string>} */
const COLUMNS = {
    double: "Float64Array",
    float: "Float32Array",
    fixed64: "Float64Array",
    fixed32: "Uint32Array",
    enum: "Int32Array",
};

/** @type {Record<string, string>} */
const SCALARS = { bool: "boolean", string: "string", bits64: "bigint" };

const registry = createFileRegistry(
    fromBinary(FileDescriptorSetSchema, await buffer(process.stdin)),
);
const [file] = registry.files;

/**
 * The messages that one reaches, each after those that it holds.
 * @param {DescMessage | undefined} message
 * @param {Set<DescMessage>} found
 * @returns {Set<DescMessage>}
 */
function reach(message, found = new Set()) {
    if (message !== undefined && !found.has(message)) {
        message.fields.forEach((field) => reach(field.message, found));
        found.add(message);
    }
    return found;
}

const sent = reach(file.messages.find(({ name }) => name === "Request"));
const received = reach(file.messages.find(({ name }) => name === "Response"));

/**
 * A result made only of columns, which reads as empty where it is absent.
 * @param {DescMessage | undefined} message
 * @returns {boolean}
 */
function isTable(message) {
    return (
        message !== undefined &&
        !sent.has(message) &&
        message.fields.some((field) => field.fieldKind === "list" && field.message === undefined) &&
        message.fields.every((field) => field.fieldKind === "list" || isTable(field.message))
    );
}

/** @type {(message: DescMessage, decoded: boolean) => string} */
function typeName(message, decoded) {
    const name = message.name === "Error" ? "ErrorInfo" : message.name;
    return decoded && sent.has(message) ? `Decoded${name}` : name;
}

/** @type {(field: DescField) => string} */
function scalarName(field) {
    if (field.scalar === undefined) {
        return "enum";
    }
    return BIGINT_FIELDS.has(field.name) ? "bits64" : ScalarType[field.scalar].toLowerCase();
}

/** @type {(field: DescField) => string} */
function presence(field) {
    if (field.fieldKind === "list" || field.fieldKind === "map") {
        return field.fieldKind;
    }
    const optional = field.oneof !== undefined || field.message !== undefined;
    if (!optional || isTable(field.message)) {
        return "plain";
    }
    return field.oneof?.name === "kind" ? "kind" : "optional";
}

/** @type {(field: DescField, decoded: boolean) => string} */
function fieldType(field, decoded) {
    const scalar = scalarName(field);
    const item = field.message
        ? typeName(field.message, decoded)
        : (field.enum?.name ?? SCALARS[scalar] ?? "number");
    if (field.fieldKind !== "list") {
        return field.fieldKind === "map" ? `Record<string, ${item}>` : item;
    }
    if (field.message !== undefined || scalar === "string") {
        return `readonly ${item}[]`;
    }
    return decoded ? COLUMNS[scalar] : "ArrayLike<number>";
}

/** @type {(path: number[], indent: string) => string} */
function comment(path, indent) {
    const found = file.proto.sourceCodeInfo?.location.find((at) => `${at.path}` === `${path}`);
    const text = `${found?.leadingComments ?? ""}${found?.trailingComments ?? ""}`.trim();
    return text === "" ? "" : `${indent}/** ${text.replaceAll("\n", `\n${indent} *`)} */\n`;
}

/** @type {(type: DescEnum, index: number) => string} */
function enumSource(type, index) {
    const members = type.values.map((value, at) => {
        const name = value.localName.toLowerCase().replace(/(?:^|_)(.)/g, (_, first) => {
            return first.toUpperCase();
        });
        return `${comment([5, index, 2, at], "    ")}    ${name} = ${value.number},\n`;
    });
    return `${comment([5, index], "")}export enum ${type.name} {\n${members.join("")}}\n`;
}

/** @type {(message: DescMessage, decoded: boolean) => string} */
function interfaceSource(message, decoded) {
    const path = [4, file.messages.indexOf(message)];
    const members = message.fields.map((field, at) => {
        const mark = decoded && !["optional", "kind"].includes(presence(field)) ? "" : "?";
        const member = `${field.localName}${mark}: ${fieldType(field, decoded)}`;
        return `${comment([...path, 2, at], "    ")}    ${member};\n`;
    });
    const name = typeName(message, decoded);
    return `${comment(path, "")}export interface ${name} {\n${members.join("")}}\n`;
}

/** @type {(message: DescMessage) => string} */
function schemaSource(message) {
    const rows = message.fields.map((field) => {
        const type = field.message ? `${field.message.name}Schema` : `"${scalarName(field)}"`;
        return `    [${field.number}, "${field.localName}", ${type}, "${presence(field)}"],\n`;
    });
    const { name } = message;
    const members = message.fields.map(({ localName }) => `${localName}: from.${localName}`);
    const copy = `(${members.length > 0 ? "from" : ""}) => ({ ${members.join(", ")} })`;
    return `/** @internal */\nexport const ${name}Schema = schema("${name}", [\n${rows.join("")}], ${copy});\n`;
}

const source = [
    `// Generated from ${file.name}.proto. Do not edit.\nimport { schema } from "../wire/schema.js";\n`,
    ...file.enums.map(enumSource),
    ...[...sent].map((message) => interfaceSource(message, false)),
    ...[...new Set([...sent, ...received])].flatMap((message) => [
        interfaceSource(message, true),
        schemaSource(message),
    ]),
];
mkdirSync(dirname(process.argv[2]), { recursive: true });
writeFileSync(process.argv[2], source.join("\n"));
