/** Builds a world again from its copy. */
import { Code, CollideError } from "../errors.js";
import type { Body, Contacts } from "../gen/collide.js";
import { encodeRequest } from "../wire/encode.js";
import type { Errand } from "./errand.js";
import type { KeptWorld } from "./keeper.js";
import type { Replica } from "./replica.js";

/** The most by which a request grows when the server unpacks it. */
const UNPACKED_PER_BYTE = 32;
/** The most that a request takes besides its bodies. */
const TICK_ENVELOPE_BYTES = 32;

/** Splits the bodies into ticks that the server takes, or into `maxTicks` if it must be fewer. */
function share(bodies: Body[], limits: Record<string, number>, maxTicks: number): Body[][] {
    const { frame_bytes: frameBytes = Infinity, request_bytes: requestBytes = Infinity } = limits;
    const mostBytes = frameBytes - TICK_ENVELOPE_BYTES;
    const usualBytes = Math.min(mostBytes, requestBytes / UNPACKED_PER_BYTE);
    const emptyBytes = encodeRequest({ tick: {} }).length;
    const sizes = bodies.map(
        (body) => encodeRequest({ tick: { put: [body] } }).length - emptyBytes,
    );
    const ticks: Body[][] = [[]];
    let unshared = sizes.reduce((sum, size) => sum + size, 0);
    let filled = 0;
    bodies.forEach((body, i) => {
        const ticksLeft = maxTicks - ticks.length + 1;
        const room = filled < unshared / ticksLeft ? mostBytes : usualBytes;
        if (filled + sizes[i] > room && filled > 0 && ticksLeft > 1) {
            ticks.push([]);
            unshared -= filled;
            filled = 0;
        }
        ticks[ticks.length - 1].push(body);
        filled += sizes[i];
    });
    return ticks;
}

/** The last goes under `lastNumber`, so that the game's next tick follows. */
async function putBodies(server: Errand, ticks: Body[][], lastNumber: number): Promise<Contacts[]> {
    const contacts: Contacts[] = [];
    for (const [index, put] of ticks.entries()) {
        const number = index === ticks.length - 1 ? lastNumber : index + 1;
        const result = await server.call("tick", { number, put });
        if (result.rejections.length > 0) {
            const { code = Code.Internal, message } = result.rejections[0].error ?? {};
            throw new CollideError(code, `a body was rejected: ${message}`);
        }
        contacts.push(result.contacts);
    }
    return contacts;
}

export async function rebuild(server: Errand, world: KeptWorld, copy: Replica): Promise<void> {
    const { register, put, release } = copy.plan();
    // From here on, no world that exists is fit to resume until this one is whole.
    world.epoch = 0n;
    const { epoch, limits } = await server.call("open", world.open);
    await server.callEach("registerShape", register);
    if (world.tick > 0) {
        const contacts = await putBodies(server, share(put, limits, world.tick), world.tick);
        world.corrections = world.contacts.corrections(contacts);
    }
    await server.callEach(
        "releaseShape",
        release.map((id) => ({ id })),
    );
    world.epoch = epoch;
}
