import type { Call } from "../calls.js";
import {
    type DecodedOpen,
    type DecodedTick,
    OpenMode,
    RequestSchema,
    type Response,
    type TickResult,
} from "../gen/collide.js";
import { without } from "../wire/schema.js";
import { Replica } from "./replica.js";
import { type Correction, Roster } from "./roster.js";
import { splice } from "./splice.js";

/** Queries change nothing, and are most of the work of reading a tick. */
const CHANGES = without(RequestSchema, "queries");

export interface KeptWorld {
    /** The request that opened it. */
    open: DecodedOpen;
    epoch: bigint;
    /** The last that was answered. */
    tick: number;
    /** Only if it was created here, and the copy has kept up. */
    copy?: Replica;
    /** The contacts that the game has been told of. */
    contacts: Roster;
    /** What the next tick's result must tell it besides, after a rebuild. */
    corrections: Correction[];
}

/** False if the copy could not keep up. Adds the corrections to `result`. */
function followTick(world: KeptWorld, tick: DecodedTick, result: TickResult): boolean {
    if (world.corrections.length > 0) {
        result.contacts = splice(result.contacts, world.corrections, tick.detail?.sites ?? false);
        world.corrections = [];
    }
    world.contacts.follow(result.contacts);
    return world.copy?.follow(tick, result) ?? false;
}

/** Follows the answered requests, and keeps what it would take to carry on over another link. */
export class Keeper {
    world?: KeptWorld;
    /** The id of the last `close` that was answered. Requests before it were for another world. */
    closedBy = 0;

    follow(call: Call, response: Response): void {
        if (response.error !== undefined || call.id < this.closedBy) {
            return;
        }
        if (call.kind === "close") {
            this.world = undefined;
            this.closedBy = call.id;
        } else if (response.opened !== undefined) {
            const open = call.request().open as DecodedOpen;
            const { epoch, tick } = response.opened;
            const copy = open.mode === OpenMode.Create ? new Replica() : undefined;
            this.world = { open, epoch, tick, copy, contacts: new Roster(), corrections: [] };
        } else if (this.world !== undefined) {
            this.#change(this.world, call, response);
        }
    }

    #change(world: KeptWorld, call: Call, { tickResult }: Response): void {
        // A tick that was sent again only repeats its result.
        if (tickResult !== undefined && tickResult.number <= world.tick) {
            return;
        }
        world.tick = tickResult?.number ?? world.tick;
        if (world.copy === undefined || call.kind === "ask") {
            return;
        }
        const { tick, registerShape, releaseShape } = call.request(CHANGES);
        let keptUp = true;
        if (tick !== undefined && tickResult !== undefined) {
            keptUp = followTick(world, tick, tickResult);
        } else if (registerShape?.shape !== undefined) {
            keptUp = world.copy.shapes.register(registerShape.id, registerShape.shape);
        } else if (releaseShape !== undefined) {
            world.copy.shapes.release(releaseShape.id);
        }
        world.copy = keptUp ? world.copy : undefined;
    }
}
