import { type Content, Journal, type Kind, type Result } from "../calls.js";
import { Code, CollideError } from "../errors.js";
import type { Response } from "../gen/collide.js";
import type { Link, LinkListener } from "../link.js";

/** How far requests may run ahead of their responses. */
const WINDOW = 64;

/** Makes the client's own calls on a new link, before the game's. It never sees them. */
export class Errand implements LinkListener {
    readonly #journal = new Journal(Infinity);
    readonly #link: Link;
    readonly #timeoutMs: number;

    constructor(link: Link, timeoutMs: number) {
        this.#link = link;
        this.#timeoutMs = timeoutMs;
        link.listener = this;
    }

    async call<K extends Kind>(kind: K, content: Content<K>): Promise<Result<K>> {
        if (this.#link.loss !== undefined) {
            throw this.#link.loss;
        }
        const call = this.#journal.add(kind, content);
        // Those ahead of it may each take their time.
        call.startClock(this.#timeoutMs * this.#journal.size, () => {
            this.#link.close(new CollideError(Code.Disconnected, `no answer to ${kind}`));
        });
        this.#link.send(call.frame);
        return (await call.result) as Result<K>;
    }

    async callEach<K extends Kind>(kind: K, contents: Content<K>[]): Promise<void> {
        for (let start = 0; start < contents.length; start += WINDOW) {
            const batch = contents.slice(start, start + WINDOW);
            await Promise.all(batch.map((content) => this.call(kind, content)));
        }
    }

    receive(response: Response): void {
        if (response.id !== 0) {
            this.#journal.take(response).answer(response);
        }
    }

    lose(error: CollideError): void {
        this.#journal.failAll(error);
    }
}
