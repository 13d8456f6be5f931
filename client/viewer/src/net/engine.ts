/** The engine inside `collide view`. It measures shapes at poses, and holds no bodies. */
import { type Contacts, type DeepPartial, Request, Response, Shape } from "../gen/collide.js";
import type { Operand as WireOperand } from "../gen/collide.js";
import type { Form, Placement } from "../world/form.js";
import { request } from "./http.js";

export interface Operand extends Placement {
    readonly form: Form;
}

/** A level can have thousands, and a browser fails requests past a number in flight. */
const PARTS_AT_ONCE = 32;

const ids = new WeakMap<Form, Promise<bigint>>();
const registrations = new Map<bigint, Promise<unknown>>();

async function call(asked: Request): Promise<Response> {
    const reply = await request("engine", Request.encode(asked).finish());
    const response = Response.decode(new Uint8Array(await reply.arrayBuffer()));
    if (response.error) throw new Error(response.error.message);
    return response;
}

/** The form's own message, naming its parts by their ids in this engine. */
async function renamed({ shape, parts }: Form): Promise<Shape> {
    const named: bigint[] = [];
    while (named.length < parts.length) {
        const batch = parts.slice(named.length, named.length + PARTS_AT_ONCE);
        named.push(...(await Promise.all(batch.map(idOf))));
    }
    if (shape.scaled) return { scaled: { ...shape.scaled, shape: named[0] } };
    if (!shape.compound) return shape;
    return {
        compound: { parts: shape.compound.parts.map((part, i) => ({ ...part, shape: named[i] })) },
    };
}

/** An id follows from the content, so that all pages share the engine's shapes. */
async function register(form: Form): Promise<bigint> {
    const shape = await renamed(form);
    const digest = await crypto.subtle.digest("SHA-256", Shape.encode(shape).finish());
    const id = new DataView(digest).getBigUint64(0) | 1n;
    if (!registrations.has(id))
        registrations.set(id, call({ id: 1n, registerShape: { id, shape } }));
    await registrations.get(id);
    return id;
}

function idOf(form: Form): Promise<bigint> {
    const id = ids.get(form) ?? register(form);
    ids.set(form, id);
    return id;
}

async function operandOf({ form, position, rotation }: Operand): Promise<DeepPartial<WireOperand>> {
    const { sphere, box, capsule, cylinder, cone, ellipsoid } = form.shape;
    const isSmall = sphere ?? box ?? capsule ?? cylinder ?? cone ?? ellipsoid;
    return {
        shape: isSmall ? form.shape : { id: await idOf(form) },
        pose: { position: position.toArray(), rotation: rotation.toArray() },
    };
}

/** One row for each pair, or undefined for a pair that the engine refuses. */
export async function measurePairs(
    pairs: readonly (readonly [Operand, Operand])[],
    detail: { manifolds?: boolean; curves?: boolean },
): Promise<(Contacts | undefined)[]> {
    const queries = await Promise.all(
        pairs.map(async ([a, b]) => ({
            pair: { a: await operandOf(a), b: await operandOf(b), detail },
        })),
    );
    const { answers } = await call(Request.create({ id: 1n, ask: { queries } }));
    return pairs.map((_, index) => answers?.answers[index]?.contacts);
}

/** Seven numbers for each box of a shape's hierarchy: its depth from 1, and two corners. */
export async function fetchBoxes(form: Form): Promise<Float32Array> {
    const reply = await request("boxes", Shape.encode(form.shape).finish());
    return new Float32Array(await reply.arrayBuffer());
}
