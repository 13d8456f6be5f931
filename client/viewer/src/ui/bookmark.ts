/** The camera and the tick, kept in the address so that a view survives a reload. */
import { Vector3 } from "three";
import { numbers } from "./words.js";

export interface Bookmark {
    readonly eye?: Vector3;
    readonly at?: Vector3;
    readonly tick?: bigint;
}

function parseVector(text: string | null): Vector3 | undefined {
    const values = text?.split(",").map(Number) ?? [];
    return values.length === 3 && values.every(Number.isFinite)
        ? new Vector3(...values)
        : undefined;
}

export function readBookmark(): Bookmark {
    const fields = new URLSearchParams(location.hash.slice(1));
    const tick = fields.get("tick") ?? "";
    return {
        eye: parseVector(fields.get("eye")),
        at: parseVector(fields.get("at")),
        tick: /^\d+$/.test(tick) ? BigInt(tick) : undefined,
    };
}

export function writeBookmark({ eye, at, tick }: Bookmark): void {
    const fields = [
        eye && `eye=${numbers(eye)}`,
        at && `at=${numbers(at)}`,
        tick && `tick=${tick}`,
    ];
    const hash = `#${fields.filter(Boolean).join("&").replaceAll(" ", "")}`;
    if (hash !== location.hash) history.replaceState(null, "", hash);
}
