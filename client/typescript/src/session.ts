import type { Address } from "./address.js";
import { type Call, type Content, Journal, type Kind } from "./calls.js";
import { Code, CollideError, errorFrom } from "./errors.js";
import type { Response } from "./gen/collide.js";
import { Link, type LinkListener } from "./link.js";
import type { FullOptions } from "./options.js";
import { Redialer } from "./reconnect/redial.js";
import { Subscription } from "./subscription.js";

/** Matches responses to calls, over as many links in turn as it takes. */
export class Session implements LinkListener {
    readonly redialer?: Redialer;
    /** Why no more calls can be made, once that is so. */
    end?: CollideError;
    readonly #options: FullOptions;
    readonly #journal: Journal;
    readonly #hangUp = new AbortController();
    #link?: Link;
    /** The loss of the last link, until a call needs another. */
    #unmended?: CollideError;
    #subscription?: Subscription;
    readonly #awaitedSubscriptions = new WeakMap<Call, Subscription>();

    private constructor(address: Address, options: FullOptions) {
        this.#options = options;
        this.#journal = new Journal(options.maxBufferBytes);
        if (!options.noReconnect) {
            this.redialer = new Redialer(address, options, this.#journal, this.#hangUp.signal);
        }
    }

    static async connect(address: Address, options: FullOptions): Promise<Session> {
        const session = new Session(address, options);
        session.#attach(await Link.connect(address, options, session.#hangUp.signal));
        return session;
    }

    call<K extends Kind>(kind: K, content: Content<K>): Call {
        if (this.end !== undefined) {
            throw new CollideError(Code.Disconnected, this.end.message, this.end.cause);
        }
        const call = this.#journal.add(kind, content);
        if (this.#link !== undefined) {
            this.#send(this.#link, call);
        } else {
            this.#mend();
        }
        return call;
    }

    /** Updates can follow the response within one read, so their queue must be there before it. */
    subscription(call: Call): Subscription {
        const subscription = new Subscription(this.#options.maxBufferBytes);
        this.#awaitedSubscriptions.set(call, subscription);
        return subscription;
    }

    disconnect(): void {
        this.#subscription?.end();
        this.#finish(new CollideError(Code.Disconnected, "disconnect was called"));
    }

    receive(response: Response, size: number): void {
        if (response.id === 0) {
            return this.#receivePush(response, size);
        }
        const call = this.#journal.take(response);
        this.redialer?.follow(call, response);
        if (response.done && (call.kind === "subscribe" || call.kind === "close")) {
            this.#subscription?.end();
            this.#subscription = this.#awaitedSubscriptions.get(call);
        }
        call.answer(response);
    }

    lose(error: CollideError): void {
        this.#link = undefined;
        if (this.end !== undefined || !this.redialer?.mayMend(error)) {
            return this.#finish(error);
        }
        for (const call of this.#journal) {
            call.stopClock();
        }
        this.#subscription?.end(
            new CollideError(Code.Lagging, `${error.message}: subscribe again`),
        );
        this.#unmended = error;
        if (this.#journal.size > 0) {
            this.#mend();
        }
    }

    #receivePush({ update, notice }: Response, size: number): void {
        if (update !== undefined) {
            this.#subscription?.push(update, size);
        } else if (notice?.code === Code.Lagging) {
            this.#subscription?.end(errorFrom(notice));
        }
    }

    #send(link: Link, call: Call): void {
        call.sent = true;
        call.startClock(this.#options.timeoutMs, () => this.redialer && link.probe());
        link.send(call.frame);
    }

    #attach(link: Link): void {
        if (link.loss !== undefined) {
            return this.lose(link.loss);
        }
        this.#link = link;
        link.listener = this;
        for (const call of this.#journal) {
            this.#send(link, call);
        }
    }

    #mend(): void {
        const loss = this.#unmended;
        this.#unmended = undefined;
        if (loss !== undefined) {
            this.redialer?.redial(loss).then(
                (link) => this.#attach(link),
                (error: CollideError) => this.#finish(error),
            );
        }
    }

    #finish(error: CollideError): void {
        this.end ??= error;
        this.#hangUp.abort();
        this.#journal.failAll(this.end);
        this.#subscription?.end(this.end);
    }
}
