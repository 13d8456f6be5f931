// The codec against protobuf-es, on random messages that use every field of the protocol.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { ScalarType, create, createFileRegistry, fromBinary, toBinary } from "@bufbuild/protobuf";
import { FileDescriptorSetSchema } from "@bufbuild/protobuf/wkt";
import { Code } from "collide-client";
import { ResponseSchema } from "../dist/gen/collide.js";
import { decode } from "../dist/wire/decode.js";
import { encodeRequest } from "../dist/wire/encode.js";
import { connectFor, listen, root } from "./harness.js";

const image = execFileSync(join(root, "node_modules/.bin/buf"), [
    "build",
    join(root, "proto"),
    "-o",
    "-",
]);
const registry = createFileRegistry(fromBinary(FileDescriptorSetSchema, image));
const [Request, Response] = ["Request", "Response"].map((name) =>
    registry.getMessage(`collide.v1.${name}`),
);

let seed = 1;
const below = (limit) => (seed = (seed * 48271) % 2147483647) % limit;
const bits = (count) => (BigInt(below(2 ** 31)) ** 3n + 1n) % 2n ** BigInt(below(count + 1));

// Each of these gives one value twice: as this client spells it, and as protobuf-es does.
function randomValue(field) {
    if (field.message) {
        return randomMessage(field.message);
    }
    if (field.scalar === ScalarType.UINT64 || field.scalar === ScalarType.FIXED64) {
        const full = ["epoch", "claim", "ignore_layers"].includes(field.name);
        const value = bits(full ? 64 : 53);
        return [full ? value : Number(value), value];
    }
    const value = {
        [undefined]: () => below(300),
        [ScalarType.BOOL]: () => below(2) === 1,
        [ScalarType.STRING]: () => "añ😀".repeat(below(40)),
        [ScalarType.FLOAT]: () => Math.fround(below(2000) / 7 - 100),
        [ScalarType.DOUBLE]: () => below(2000) / 7 - 100,
        [ScalarType.UINT32]: () => Number(bits(32)),
        [ScalarType.FIXED32]: () => Number(bits(32)),
    }[field.scalar]();
    return [value, value];
}

function randomField(field) {
    if (field.fieldKind !== "list" && field.fieldKind !== "map") {
        return randomValue(field);
    }
    const length = field.message ? below(4) : [1, 3, 40, 600][below(4)];
    const items = Array.from({ length }, () => randomValue(field));
    return [0, 1].map((side) => {
        const values = items.map((item) => item[side]);
        const typed = { [ScalarType.FLOAT]: Float32Array, [ScalarType.DOUBLE]: Float64Array }[
            field.scalar
        ];
        if (field.fieldKind === "map") {
            return { ...values };
        }
        return side === 0 && typed && below(2) ? typed.from([0, ...values]).subarray(1) : values;
    });
}

function randomMessage(type) {
    const [ours, theirs] = [{}, {}];
    for (const member of type.members.filter(() => below(5) > 0)) {
        const field = member.kind === "oneof" ? member.fields[below(member.fields.length)] : member;
        const [mine, value] = randomField(field);
        ours[field.localName] = mine;
        theirs[member.localName] = field.oneof ? { case: field.localName, value } : value;
    }
    return [ours, theirs];
}

/** Without what is zero or empty, which the wire does not tell from what is absent. */
function essence(value) {
    if (typeof value !== "object") {
        return value || undefined;
    }
    const entries = Object.entries(value).map(([key, member]) => [key, essence(member)]);
    const kept = entries.filter(([, member]) => member !== undefined);
    return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}

test("requests have the bytes that protobuf-es gives them", () => {
    for (let i = 0; i < 400; i++) {
        const [ours, theirs] = randomMessage(Request);
        const frame = encodeRequest(ours);
        assert.equal(frame.readUInt32BE(), frame.length - 4);
        assert.deepEqual(
            frame.subarray(4),
            Buffer.from(toBinary(Request, create(Request, theirs))),
        );
    }
});

test("responses read back, and damaged ones fail only as bad responses", () => {
    const unknownFields = Buffer.from("f80105" + "fa01026869" + "fd0101020304", "hex");
    let refused = 0;
    for (let i = 0; i < 150; i++) {
        const [ours, theirs] = randomMessage(Response);
        const bytes = Buffer.concat([unknownFields, toBinary(Response, create(Response, theirs))]);
        assert.deepEqual(essence(decode(ResponseSchema, bytes)), essence(ours));
        for (let j = 0; j < 8; j++) {
            bytes[below(Math.min(bytes.length, 60))] = below(256);
            try {
                decode(ResponseSchema, bytes);
            } catch (error) {
                assert.equal(error.code, Code.BadResponse, error.stack);
                refused++;
            }
        }
    }
    assert.ok(refused > 100);
});

test("an id that a number cannot hold is not rounded", () => {
    const kind = { case: "tickResult", value: { contacts: { a: [2n ** 53n + 1n] } } };
    const bytes = Buffer.from(toBinary(Response, create(Response, { kind })));
    assert.throws(() => decode(ResponseSchema, bytes), /above 2\^53/);
});

test("a result that does not fit together, or fit its request, is a bad response", async (t) => {
    const xyz = [0, 0, 0];
    const measures = { distances: [0], normals: xyz, points: xyz };
    const sites = { features: [3], parts: [0], elements: [0], materials: [0], uv: [0, 0] };
    const hits = { rows: [0], bodies: [1n], ...measures, sites };
    const contacts = {
        ...{ a: [1n], b: [2n], events: [1], times: [0], ...measures, onA: sites, onB: sites },
        manifolds: { rows: [0], ...measures },
        curves: [{ row: 0, points: xyz }],
    };
    const answers = [
        { kind: { case: "hits", value: hits } },
        { kind: { case: "contacts", value: contacts }, separation: xyz },
    ];
    const moves = { positions: xyz, ground: [0n], groundNormals: xyz, hits };
    const good = { contacts, moves, answers };

    /** Copies of `value`, in each of which one array is an item too long. */
    function* spoil(value) {
        if (Array.isArray(value) && value !== contacts.curves) {
            yield [...value, value[0]];
        }
        for (const key of typeof value === "object" ? Object.keys(value) : []) {
            for (const member of spoil(value[key])) {
                yield Object.assign(structuredClone(value), { [key]: member });
            }
        }
    }

    let result;
    const mock = await listen(t, (socket) =>
        socket.on("data", () => {
            const kind = { case: "tickResult", value: result };
            const body = toBinary(Response, create(Response, { id: 1n, kind }));
            socket.write(Buffer.of(0, 0, body.length >> 8, body.length, ...body));
        }),
    );
    const tick = async (reply) => {
        result = reply;
        const client = await connectFor(t, mock.address);
        return client.tick({ moves: { ids: [1], displacements: xyz }, queries: [{}, {}] });
    };
    assert.equal((await tick(good)).contacts.b[0], 2);
    const bad = [
        ...spoil(good),
        { ...good, moves: {} },
        { ...good, moves: { ...moves, hits: { ...hits, rows: [1] } } },
        { ...good, contacts: { ...contacts, curves: [{ row: 1 }] } },
        { ...good, contacts: { ...contacts, manifolds: { rows: [1], ...measures } } },
    ];
    assert.equal(bad.length, 73);
    for (const reply of bad) {
        await assert.rejects(tick(reply), { code: Code.BadResponse, message: /^the server sent/ });
    }
});

test("a value that the wire cannot carry is refused, by its path", () => {
    const cases = [
        [{ put: [{}, { id: 1.5 }] }, /^tick\.put\[1\]\.id is 1\.5, not a whole number/],
        [{ remove: [1, 2 ** 53] }, /^tick\.remove\[1\] is 9007199254740992, not a whole/],
        [{ put: [{ layer: -1 }] }, /^tick\.put\[0\]\.layer is -1/],
        [{ put: [{ ignoreLayers: 4 }] }, /ignoreLayers is 4, not a bigint/],
        [
            { put: [{ position: [0, 0, 0] }] },
            /^tick\.put\[0\] has "position", but may have only: id,/,
        ],
        [{ put: [{ pose: { position: { x: 1 } } }] }, /position is { x: 1 }, not an array/],
        [
            { moves: { displacements: [[1, 2, 3]] } },
            /displacements\[0\] is \[ 1, 2, 3 \], not a number/,
        ],
        [{ put: [{ shape: { id: 1, sphere: {} } }] }, /shape has both "id" and "sphere"/],
        [{ queries: [{ filter: {}, rays: {}, pair: {} }] }, /\[0\] has both "rays" and "pair"/],
        [{ put: [null] }, /^tick\.put\[0\] is null, not an object/],
    ];
    for (const [tick, message] of cases) {
        assert.throws(() => encodeRequest({ tick }), { code: Code.InvalidArgument, message });
    }
});
