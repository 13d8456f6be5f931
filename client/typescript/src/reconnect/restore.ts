/** Brings a new link to where the unanswered requests can be sent again. */
import type { Call } from "../calls.js";
import { Code, CollideError, hasCode } from "../errors.js";
import { type DecodedOpen, OpenMode, type Opened } from "../gen/collide.js";
import { encodeRequest } from "../wire/encode.js";
import type { Errand } from "./errand.js";
import type { KeptWorld } from "./keeper.js";
import { rebuild } from "./rebuild.js";

/** Takes the world back, unless another owner has had it since. Undefined if it is gone. */
async function reclaim(server: Errand, open: DecodedOpen): Promise<Opened | undefined> {
    const { world, token, claim } = open;
    try {
        const resume = { world, token, claim, mode: OpenMode.Resume, onlyIfClaimed: true };
        // A private world ends with its connection.
        return world === "" ? undefined : await server.call("open", resume);
    } catch (error) {
        if (hasCode(error, Code.NotFound)) {
            return undefined;
        }
        throw error;
    }
}

/**
 * An unanswered open may have taken effect, and so may the requests behind it. A world that it
 * created is cleared away for it to create again; one that it resumed cannot be put back.
 */
async function undoOpen(server: Errand, open: DecodedOpen, isLast: boolean): Promise<void> {
    if (open.mode === OpenMode.Resume && !isLast) {
        const message = "requests were sent behind an open that was not answered";
        throw new CollideError(Code.FailedPrecondition, message);
    }
    // A refusal will be the game's to hear, when its own request is sent again. A lost link fails
    // whatever uses it next.
    if (open.mode === OpenMode.Create && (await reclaim(server, open).catch(() => undefined))) {
        await server.call("close", { destroy: true });
    }
}

/**
 * Whether sending `doubtful` again gives what it would have given, in a world whose last tick is
 * `applied`. The server can repeat one result, and undo nothing.
 */
function prepareResume(doubtful: Call[], answered: number, applied: number): boolean {
    if (doubtful.some(({ kind }) => kind === "releaseShape")) {
        return false;
    }
    if (applied === answered) {
        return true;
    }
    const [first, ...later] = doubtful.filter(({ kind }) => kind === "tick" || kind === "ask");
    const tick = first?.request().tick;
    if (
        tick === undefined ||
        later.some(({ kind }) => kind === "tick") ||
        applied !== (tick.number || answered + 1)
    ) {
        return false;
    }
    first.frame = encodeRequest({ id: first.id, tick: { ...tick, number: applied } });
    return true;
}

/** Returns whether the world had to be rebuilt. */
async function ownAgain(server: Errand, world: KeptWorld, doubtful: Call[]): Promise<boolean> {
    const found = await reclaim(server, world.open);
    if (found?.epoch === world.epoch && prepareResume(doubtful, world.tick, found.tick)) {
        return false;
    }
    if (world.copy === undefined) {
        const state = found ? "cannot be resumed without losing a result" : "is gone";
        throw new CollideError(
            Code.FailedPrecondition,
            `world "${world.open.world}" ${state}, and only the client that created it has a copy`,
        );
    }
    if (found !== undefined) {
        await server.call("close", { destroy: true });
    }
    await rebuild(server, world, world.copy);
    return true;
}

/** A new world without a tick is still being rebuilt, and would answer as if it were empty. */
async function joinAgain(server: Errand, world: KeptWorld): Promise<void> {
    const { epoch, tick } = await server.call("open", world.open);
    if (epoch !== world.epoch && tick === 0) {
        const message = `world "${world.open.world}" has had no tick since it was created again`;
        throw new CollideError(Code.NotFound, message);
    }
}

/** `doubtful` were sent and not answered. Returns whether the world had to be rebuilt. */
export async function restore(
    server: Errand,
    world: KeptWorld | undefined,
    doubtful: Call[],
): Promise<boolean> {
    for (const call of doubtful.filter(({ kind }) => kind === "open")) {
        await undoOpen(server, call.request().open as DecodedOpen, call === doubtful.at(-1));
    }
    if (world?.open.mode === OpenMode.Join) {
        await joinAgain(server, world);
        return false;
    }
    return world !== undefined && ownAgain(server, world, doubtful);
}
