/** Reads the stream that client/cli/view/feed.h describes. */
import { Code, Response } from "../gen/collide.js";
import type { Entry } from "../world/timeline.js";
import { request } from "./http.js";

const HEAD_BYTES = 20;
const WORK_BETWEEN_BREAKS_MS = 30;
const FIRST_RETRY_MS = 1000;
const LONGEST_RETRY_MS = 16_000;

export interface Listener {
    onEntry(entry: Entry, response: Response): void;
    /** With "" once all is well again. */
    onTrouble(message: string): void;
}

function sleep(milliseconds: number): Promise<void> {
    return new Promise((resolve) => setTimeout(resolve, milliseconds));
}

/** Lets the page draw and take input. Unlike a timer, this is not slowed in a hidden tab. */
function takeBreak(): Promise<void> {
    const { port1, port2 } = new MessageChannel();
    port2.postMessage(null);
    return new Promise((resolve) => (port1.onmessage = () => resolve(port1.close())));
}

async function* readEntries(offset: number): AsyncGenerator<Entry> {
    const reader = (await request(`feed/${offset}`)).body?.getReader();
    let unread: Uint8Array = new Uint8Array();
    const fill = async (bytes: Uint8Array): Promise<boolean> => {
        for (let filled = 0; filled < bytes.length;) {
            if (unread.length === 0) unread = (await reader?.read())?.value ?? unread;
            if (unread.length === 0) return false;
            const piece = unread.subarray(0, bytes.length - filled);
            bytes.set(piece, filled);
            filled += piece.length;
            unread = unread.subarray(piece.length);
        }
        return true;
    };
    try {
        const head = new DataView(new ArrayBuffer(HEAD_BYTES));
        let breakAt = 0;
        while (await fill(new Uint8Array(head.buffer))) {
            const bytes = new Uint8Array(head.getUint32(0));
            if (!(await fill(bytes))) return;
            const milliseconds = Number(head.getBigUint64(4)) / 1000;
            yield { bytes, milliseconds, offset: Number(head.getBigUint64(12)) };
            if (performance.now() > breakAt) {
                await takeBreak();
                breakAt = performance.now() + WORK_BETWEEN_BREAKS_MS;
            }
        }
    } finally {
        await reader?.cancel();
    }
}

export async function reread(offset: number, count: number): Promise<Uint8Array[]> {
    const found: Uint8Array[] = [];
    for await (const entry of readEntries(offset)) {
        if (found.push(entry.bytes) === count) return found;
    }
    throw new Error("the recording has changed since it was opened");
}

/** Reads the feed once, and gives the code of the fault that ended it, if one did. */
export async function readFeed(listener: Listener): Promise<Code | undefined> {
    for await (const entry of readEntries(0)) {
        const response = Response.decode(entry.bytes);
        const fault = response.error ?? response.notice;
        if (fault) {
            const lagged = fault.code === Code.CODE_LAGGING;
            listener.onTrouble(lagged ? "this page fell behind, and skips ahead" : fault.message);
            return fault.code;
        }
        if (response.opened) listener.onTrouble("");
        listener.onEntry(entry, response);
    }
    return undefined;
}

/** Joins a live world again whenever it is lost, until `collide view` stops. */
export async function followFeed(listener: Listener): Promise<never> {
    for (let retryMs = FIRST_RETRY_MS; ;) {
        const lagged = (await readFeed(listener)) === Code.CODE_LAGGING;
        // Telling the world so far costs the server, so a page that keeps lagging asks ever less.
        retryMs = lagged ? Math.min(2 * retryMs, LONGEST_RETRY_MS) : FIRST_RETRY_MS;
        await sleep(retryMs);
    }
}
