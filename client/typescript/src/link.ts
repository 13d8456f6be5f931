import type { Socket } from "node:net";
import type { Address } from "./address.js";
import { dial } from "./dial.js";
import { Code, CollideError, errorFrom, hasCode } from "./errors.js";
import { type Response, ResponseSchema } from "./gen/collide.js";
import type { FullOptions } from "./options.js";
import { checkColumns } from "./wire/check.js";
import { decode } from "./wire/decode.js";
import { FRAME_HEADER_BYTES } from "./wire/encode.js";

export interface LinkListener {
    /** If this throws `Code.BadResponse`, the link closes. */
    receive(response: Response, size: number): void;
    /** Its `cause` is the server's notice, if one came last. */
    lose(error: CollideError): void;
}

/** One connection, which carries frames out and responses in. */
export class Link {
    listener?: LinkListener;
    /** Why it closed, once it has. */
    loss?: CollideError;
    readonly #options: FullOptions;
    readonly #signal: AbortSignal;
    #socket?: Socket;
    #notice?: CollideError;
    #probing = false;
    readonly #header = Buffer.alloc(FRAME_HEADER_BYTES);
    /** The header or body that is being gathered from several reads. */
    #partial = this.#header;
    #filled = 0;

    private constructor(options: FullOptions, signal: AbortSignal) {
        this.#options = options;
        this.#signal = signal;
    }

    /** `signal` ends the attempt, or later the link. */
    static async connect(
        address: Address,
        options: FullOptions,
        signal: AbortSignal,
        timeoutMs = options.timeoutMs,
    ): Promise<Link> {
        const link = new Link(options, signal);
        const socket = await dial(address, { ...options, timeoutMs }, signal, (bytes) =>
            link.#read(bytes),
        );
        link.#socket = socket;
        socket.on("error", (error) => link.#drop(`the connection failed: ${error.message}`));
        socket.on("close", () => link.#drop("the server closed the connection"));
        return link;
    }

    send(frame: Buffer): void {
        this.#socket?.write(frame);
    }

    close(reason: CollideError): void {
        if (this.loss === undefined) {
            this.loss = reason;
            this.#socket?.destroy();
            this.listener?.lose(reason);
        }
    }

    /**
     * Closes the link if its peer takes no new connection either. That tells a host that is gone
     * from a daemon that is slow, as Node cannot bound how long data may go unacknowledged.
     */
    probe(): void {
        const { remoteAddress: host, remotePort: port } = this.#socket ?? {};
        if (host !== undefined && port !== undefined && !this.#probing) {
            this.#probing = true;
            dial({ host, port, tls: false }, this.#options, this.#signal, () => undefined)
                .then((socket) => socket.destroy())
                .catch((error: Error) => this.#drop(`the server went silent: ${error.message}`))
                .finally(() => (this.#probing = false));
        }
    }

    #drop(reason: string): void {
        const message = this.#notice ? `${reason}: ${this.#notice.message}` : reason;
        this.close(new CollideError(Code.Disconnected, message, this.#notice));
    }

    #read(bytes: Buffer): void {
        try {
            for (let at = 0; at < bytes.length && this.loss === undefined;) {
                at = this.#gather(bytes, at);
            }
        } catch (error) {
            if (!hasCode(error, Code.BadResponse)) {
                throw error;
            }
            this.close(error);
        }
    }

    /** Takes bytes from `at` up to the end of a header or a body, and returns where it stopped. */
    #gather(bytes: Buffer, at: number): number {
        const partial = this.#partial;
        const copied = bytes.copy(partial, this.#filled, at);
        const next = at + copied;
        this.#filled += copied;
        if (this.#filled < partial.length) {
            return next;
        }
        this.#filled = 0;
        if (partial !== this.#header) {
            this.#partial = this.#header;
            this.#deliver(partial);
            return next;
        }
        const size = partial.readUInt32BE();
        const { maxBufferBytes } = this.#options;
        if (size > maxBufferBytes) {
            const message = `a response of ${size} bytes is over maxBufferBytes, ${maxBufferBytes}`;
            throw new CollideError(Code.BadResponse, message);
        }
        if (size > bytes.length - next) {
            this.#partial = Buffer.allocUnsafe(size);
            return next;
        }
        this.#deliver(bytes.subarray(next, next + size));
        return next + size;
    }

    #deliver(body: Buffer): void {
        const response = decode(ResponseSchema, body) as Response;
        checkColumns(response);
        this.#notice = response.notice && errorFrom(response.notice);
        this.listener?.receive(response, body.length);
    }
}
