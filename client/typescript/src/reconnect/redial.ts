import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../address.js";
import type { Call, Journal } from "../calls.js";
import { Code, CollideError, hasCode } from "../errors.js";
import { OpenMode, type Response } from "../gen/collide.js";
import { Link } from "../link.js";
import type { FullOptions } from "../options.js";
import { Errand } from "./errand.js";
import { Keeper } from "./keeper.js";
import { restore } from "./restore.js";

const FIRST_PAUSE_MS = 20;
const MAX_DOUBLINGS = 4;
/** A request that kills the server must not go on to kill the whole fleet. */
const MAX_RESTORES_WITHOUT_ANSWER = 3;

/** Decides whether, when and for how long to dial again. */
export class Redialer {
    readonly count = { connections: 0, rebuilds: 0 };
    readonly #keeper = new Keeper();
    #tries = 0;
    #restores = 0;
    #giveUpAt = 0;

    constructor(
        private readonly address: Address,
        private readonly options: FullOptions,
        private readonly journal: Journal,
        private readonly signal: AbortSignal,
    ) {}

    /** Call this on each response, before the game sees it. */
    follow(call: Call, response: Response): void {
        this.#keeper.follow(call, response);
        this.#tries = this.#restores = 0;
    }

    /** After any other notice, the server closed the connection on purpose. */
    mayMend({ code, cause: notice }: CollideError): boolean {
        // Without a world, a limit is that on connections or on the time to open one.
        const passing =
            notice === undefined ||
            hasCode(notice, Code.Draining, Code.Lagging, Code.InvalidArgument) ||
            (hasCode(notice, Code.LimitExceeded) && this.#keeper.world === undefined);
        return code === Code.Disconnected && passing;
    }

    /** Gives a link on which the journal can be sent again, or fails with `Code.Disconnected`. */
    async redial(loss: CollideError): Promise<Link> {
        if (this.#restores === MAX_RESTORES_WITHOUT_ANSWER) {
            const times = `${this.#restores + 1} times in a row on the same request`;
            throw new CollideError(Code.Disconnected, `${loss.message}, ${times}`);
        }
        if (this.#tries === 0) {
            this.#giveUpAt = performance.now() + this.options.reconnectMs;
        }
        let cause: Error = loss;
        while (this.#isPassing(cause) && (this.#tries === 0 || this.#leftMs() > 0)) {
            try {
                await this.#pause();
                this.#tries++;
                return await this.#tryOnce();
            } catch (error) {
                cause = error as Error;
            }
        }
        const message = `${loss.message}, and reconnecting failed: ${cause.message}`;
        throw new CollideError(Code.Disconnected, message, cause);
    }

    #leftMs(): number {
        return this.#giveUpAt - performance.now();
    }

    /** Of uneven length, so that the clients of a daemon that died do not all come back at once. */
    async #pause(): Promise<void> {
        if (this.#tries > 0) {
            const leastMs = FIRST_PAUSE_MS << Math.min(this.#tries - 1, MAX_DOUBLINGS);
            const ms = Math.min(leastMs * (1 + Math.random()), Math.max(this.#leftMs(), 1));
            await sleep(ms, undefined, { signal: this.signal });
        }
    }

    #isPassing(error: unknown): boolean {
        // A guest may come back before the owner has rebuilt the world.
        const isGuest = this.#keeper.world?.open.mode === OpenMode.Join;
        return (
            (isGuest && hasCode(error, Code.NotFound)) ||
            hasCode(error, Code.Unreachable, Code.Disconnected, Code.Timeout) ||
            hasCode(error, Code.Draining, Code.LimitExceeded)
        );
    }

    /** A big shape's response can be outrun by that of a `close`, and it must not join the next world. */
    #dropStaleCalls(): void {
        for (const call of this.journal) {
            if (call.id < this.#keeper.closedBy) {
                const message = "the connection was lost after this request's world was closed";
                this.journal.fail(call, new CollideError(Code.FailedPrecondition, message));
            }
        }
    }

    async #tryOnce(): Promise<Link> {
        const { world } = this.#keeper;
        const timeoutMs = Math.min(this.options.timeoutMs, Math.max(this.#leftMs(), 1));
        const link = await Link.connect(this.address, this.options, this.signal, timeoutMs);
        this.#dropStaleCalls();
        const doubtful = [...this.journal].filter((call) => call.sent);
        try {
            const rebuilt = await restore(
                new Errand(link, this.options.timeoutMs),
                world,
                doubtful,
            );
            this.count.rebuilds += rebuilt ? 1 : 0;
        } catch (error) {
            link.close(error as CollideError);
            throw error;
        }
        this.count.connections++;
        // Without a world nothing has been heard yet: a proxy accepts even when it has no server.
        if (world !== undefined) {
            this.#tries = 0;
            this.#restores += doubtful.length > 0 ? 1 : 0;
        }
        return link;
    }
}
