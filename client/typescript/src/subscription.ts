import { Code, CollideError } from "./errors.js";
import type { Update } from "./gen/collide.js";

/** Holds updates until the game reads them. */
export class Subscription implements AsyncIterableIterator<Update> {
    readonly #maxBytes: number;
    readonly #unread: { update: Update; size: number }[] = [];
    #bytes = 0;
    #wakers: (() => void)[] = [];
    #ended = false;
    #error?: CollideError;

    constructor(maxBytes: number) {
        this.#maxBytes = maxBytes;
    }

    push(update: Update, size: number): void {
        if (this.#bytes + size > this.#maxBytes) {
            const message = `unread updates passed maxBufferBytes, ${this.#maxBytes}`;
            this.end(new CollideError(Code.Lagging, `${message}: subscribe again`));
        } else if (!this.#ended) {
            this.#bytes += size;
            this.#unread.push({ update, size });
            this.#wake();
        }
    }

    /** The reader gets what came before, and then `error` if there is one. */
    end(error?: CollideError): void {
        if (!this.#ended) {
            this.#ended = true;
            this.#error = error;
            this.#wake();
        }
    }

    async next(): Promise<IteratorResult<Update, undefined>> {
        while (this.#unread.length === 0 && !this.#ended) {
            await new Promise<void>((wake) => this.#wakers.push(wake));
        }
        const first = this.#unread.shift();
        if (first !== undefined) {
            this.#bytes -= first.size;
            return { value: first.update };
        }
        if (this.#error !== undefined) {
            throw this.#error;
        }
        return { done: true, value: undefined };
    }

    async return(): Promise<IteratorResult<Update, undefined>> {
        this.end();
        this.#unread.length = 0;
        return { done: true, value: undefined };
    }

    [Symbol.asyncIterator](): this {
        return this;
    }

    #wake(): void {
        this.#wakers.splice(0).forEach((wake) => wake());
    }
}
