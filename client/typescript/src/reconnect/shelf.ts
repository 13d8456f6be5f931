import type { DecodedShape, RegisterShape, Shape } from "../gen/collide.js";

/** A shape that holds on to those it is made of, as their ids may be released and used again. */
export interface KeptShape {
    content: DecodedShape;
    parts: KeptShape[];
    /** The order of registration. 0 for one that was given inline. */
    serial: number;
}

function partIds({ id, scaled, compound }: DecodedShape): number[] {
    const only = id ?? scaled?.shape;
    return only !== undefined ? [only] : (compound?.parts.map((part) => part.shape) ?? []);
}

function withPartIds(content: DecodedShape, ids: number[]): Shape {
    if (content.compound !== undefined) {
        const parts = content.compound.parts.map((part, i) => ({ ...part, shape: ids[i] }));
        return { compound: { parts } };
    }
    if (content.scaled !== undefined) {
        return { scaled: { ...content.scaled, shape: ids[0] } };
    }
    return content.id !== undefined ? { id: ids[0] } : content;
}

/** How to give a new world the same shapes. */
export interface ShelfPlan {
    /** Each after its parts. */
    register: RegisterShape[];
    /** Spare ids, under which released shapes are registered until the bodies are put. */
    release: number[];
    mention(shape: KeptShape): Shape;
}

/** A copy of a world's registered shapes. */
export class Shelf {
    readonly #byId = new Map<number, KeptShape>();
    #lastSerial = 0;

    /** False if it names a shape that is not here. */
    register(id: number, content: DecodedShape): boolean {
        const shape = this.#byId.get(id) ?? this.#copy(content, ++this.#lastSerial);
        if (shape !== undefined) {
            this.#byId.set(id, shape);
        }
        return shape !== undefined;
    }

    release(id: number): void {
        this.#byId.delete(id);
    }

    /** For a body. Undefined if it names a shape that is not here. */
    hold(content: DecodedShape): KeptShape | undefined {
        return content.id !== undefined ? this.#byId.get(content.id) : this.#copy(content, 0);
    }

    plan(held: KeptShape[]): ShelfPlan {
        const ids = new Map([...this.#byId].map(([id, shape]) => [shape, id]));
        const needed = new Set([...ids.keys(), ...held]);
        const release: number[] = [];
        let spareId = 0;
        // A set's iterator also visits what is added along the way.
        for (const shape of needed) {
            shape.parts.forEach((part) => needed.add(part));
            if (shape.serial !== 0 && !ids.has(shape)) {
                do {
                    spareId++;
                } while (this.#byId.has(spareId));
                ids.set(shape, spareId);
                release.push(spareId);
            }
        }
        const spell = ({ content, parts }: KeptShape): Shape =>
            withPartIds(
                content,
                parts.map((part) => ids.get(part) ?? 0),
            );
        return {
            register: [...ids]
                .sort(([a], [b]) => a.serial - b.serial)
                .map(([shape, id]) => ({ id, shape: spell(shape) })),
            release,
            mention: (shape) => (shape.serial !== 0 ? { id: ids.get(shape) } : spell(shape)),
        };
    }

    #copy(content: DecodedShape, serial: number): KeptShape | undefined {
        const parts = partIds(content).map((id) => this.#byId.get(id));
        return parts.every((part) => part !== undefined) ? { content, parts, serial } : undefined;
    }
}
