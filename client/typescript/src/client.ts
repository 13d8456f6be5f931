import { randomBytes } from "node:crypto";
import { parseAddress } from "./address.js";
import type { Content, Kind, Result } from "./calls.js";
import { Code, CollideError, TimeoutError } from "./errors.js";
import {
    type Answers,
    type Close,
    type GetStatus,
    type Open,
    OpenMode,
    type Opened,
    type Query,
    type Shape,
    type ShapeInfo,
    type Status,
    type Subscribe,
    type Tick,
    type TickResult,
    type Update,
} from "./gen/collide.js";
import { type Options, withDefaults } from "./options.js";
import { Session } from "./session.js";
import { TickBuilder } from "./tick-builder.js";

export const DEFAULT_ADDRESS = "127.0.0.1:7420";

/** The client makes its own claim. */
export type OpenOptions = Omit<Open, "claim" | "onlyIfClaimed">;

export interface Reconnections {
    connections: number;
    /** After one, the history for rewinding starts anew. */
    rebuilds: number;
}

/**
 * A connection to `collided`, which works on one world at a time. Calls take effect in the order
 * that they are made, so they need not be awaited one by one. Each copies its input before it
 * returns, and its result is the caller's to keep.
 */
export class Client {
    readonly #session: Session;

    private constructor(session: Session) {
        this.#session = session;
    }

    /** @internal */
    static over(session: Session): Client {
        return new Client(session);
    }

    /** False once calls can only fail. It stays true while the client may reconnect. */
    get connected(): boolean {
        return this.#session.end === undefined;
    }

    get reconnections(): Reconnections {
        return { connections: 0, rebuilds: 0, ...this.#session.redialer?.count };
    }

    /** Creates a world unless `mode` says otherwise. Without a name, it is private. */
    open(options: OpenOptions = {}): Promise<Opened> {
        const mode = options.mode ?? OpenMode.Create;
        const claim = randomBytes(8).readBigUInt64LE() | 1n;
        return this.#call("open", { ...options, mode, claim });
    }

    /** Leaves the world, and keeps the connection. */
    async close(options: Close = {}): Promise<void> {
        await this.#call("close", options);
    }

    getStatus(options: GetStatus = {}): Promise<Status> {
        return this.#call("getStatus", options);
    }

    registerShape(id: number, shape: Shape): Promise<ShapeInfo> {
        return this.#call("registerShape", { id, shape });
    }

    async releaseShape(id: number): Promise<void> {
        await this.#call("releaseShape", { id });
    }

    /** A builder is emptied, and can be filled for the next tick at once. */
    tick(tick: Tick | TickBuilder): Promise<TickResult> {
        return this.#call("tick", tick instanceof TickBuilder ? tick.take() : tick);
    }

    /** Queries the world as the last tick left it. */
    ask(queries: readonly Query[]): Promise<Answers> {
        return this.#call("ask", { queries });
    }

    /**
     * Updates tell the world so far, and then follow it until `close`, `disconnect` or the next
     * `subscribe`. If any were missed, the iterator throws `Code.Lagging`: subscribe again.
     */
    async subscribe(options: Subscribe = {}): Promise<AsyncIterableIterator<Update>> {
        const call = this.#session.call("subscribe", options);
        const updates = this.#session.subscription(call);
        await call.result.catch((error) => {
            throw error instanceof TimeoutError
                ? new TimeoutError(
                      error.message,
                      error.late.then(() => updates),
                  )
                : error;
        });
        return updates;
    }

    /** Ends the connection at once, so that Node can exit. Unanswered calls fail. */
    disconnect(): void {
        this.#session.disconnect();
    }

    async #call<K extends Kind>(kind: K, content: Content<K>): Promise<Result<K>> {
        return (await this.#session.call(kind, content).result) as Result<K>;
    }
}

/** Connects to `HOST:PORT`, `[IPV6]:PORT`, `tls:HOST:PORT` or `unix:PATH`, in one try. */
export async function connect(address = DEFAULT_ADDRESS, options: Options = {}): Promise<Client> {
    const parsed = typeof address === "string" ? parseAddress(address) : undefined;
    if (parsed === undefined) {
        const forms = "HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH";
        throw new CollideError(Code.InvalidArgument, `the address "${address}" is not ${forms}`);
    }
    return Client.over(await Session.connect(parsed, withDefaults(options)));
}
