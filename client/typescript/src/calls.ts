/** The requests that have no response yet. They are kept as sent, so that they can be sent again. */
import { Code, CollideError, TimeoutError, errorFrom } from "./errors.js";
import {
    type DecodedRequest,
    type Request,
    RequestSchema,
    type Response,
    type Tick,
} from "./gen/collide.js";
import { startTimer } from "./timer.js";
import { checkLength } from "./wire/check.js";
import { decode } from "./wire/decode.js";
import { FRAME_HEADER_BYTES, encodeRequest } from "./wire/encode.js";

const RESPONSE_TO = {
    open: "opened",
    registerShape: "shapeInfo",
    releaseShape: "done",
    tick: "tickResult",
    ask: "answers",
    subscribe: "done",
    getStatus: "status",
    close: "done",
} as const;

export type Kind = keyof typeof RESPONSE_TO;
export type Content<K extends Kind> = NonNullable<Request[K]>;
export type Result<K extends Kind> = NonNullable<Response[(typeof RESPONSE_TO)[K]]>;

export class Call {
    /** Whether a server may have seen it. */
    sent = false;
    frame: Buffer;
    /** Of the frame as it was first made. */
    readonly size: number;
    readonly result: Promise<unknown>;
    readonly #queryCount: number;
    readonly #moveCount: number;
    #resolve!: (result: unknown) => void;
    #reject!: (error: CollideError) => void;
    #stopTimer?: () => void;
    #timedOut = false;

    constructor(
        readonly id: number,
        readonly kind: Kind,
        content: unknown,
    ) {
        this.frame = encodeRequest({ id, [kind]: content ?? null });
        this.size = this.frame.length;
        const { queries, moves } = content as Tick;
        this.#queryCount = queries?.length ?? 0;
        this.#moveCount = moves?.ids?.length ?? 0;
        this.result = this.#promise();
    }

    request(schema = RequestSchema): DecodedRequest {
        return decode(schema, this.frame.subarray(FRAME_HEADER_BYTES)) as DecodedRequest;
    }

    /** Throws unless `response` could answer this call. */
    check(response: Response): void {
        if (response.error === undefined && response[RESPONSE_TO[this.kind]] === undefined) {
            const message = `the server answered ${this.kind} with the wrong kind of message`;
            throw new CollideError(Code.BadResponse, message);
        }
        const { tickResult, answers } = response;
        const answered = tickResult ?? answers;
        if (answered !== undefined) {
            checkLength("answers", answered.answers, this.#queryCount);
        }
        if (tickResult !== undefined) {
            checkLength("moves.ground", tickResult.moves.ground, this.#moveCount);
        }
    }

    answer(response: Response): void {
        if (response.error !== undefined) {
            return this.fail(errorFrom(response.error));
        }
        this.stopClock();
        this.#resolve(response[RESPONSE_TO[this.kind]]);
    }

    fail(error: CollideError): void {
        this.stopClock();
        this.#reject(error);
    }

    startClock(timeoutMs: number, onTimeout: () => void): void {
        this.#stopTimer = startTimer(timeoutMs, () => {
            if (!this.#timedOut) {
                this.#timedOut = true;
                const reject = this.#reject;
                const late = this.#promise();
                reject(new TimeoutError(`no answer to ${this.kind} in ${timeoutMs} ms`, late));
            }
            onTimeout();
        });
    }

    stopClock(): void {
        this.#stopTimer?.();
    }

    #promise(): Promise<unknown> {
        return new Promise((resolve, reject) => {
            this.#resolve = resolve;
            this.#reject = reject;
        });
    }
}

/** Oldest first. */
export class Journal implements Iterable<Call> {
    readonly #calls = new Map<number, Call>();
    readonly #maxBytes: number;
    #bytes = 0;
    #lastId = 0;

    constructor(maxBytes: number) {
        this.#maxBytes = maxBytes;
    }

    get size(): number {
        return this.#calls.size;
    }

    [Symbol.iterator](): Iterator<Call> {
        return this.#calls.values();
    }

    add<K extends Kind>(kind: K, content: Content<K>): Call {
        const call = new Call(++this.#lastId, kind, content);
        if (this.#bytes + call.size > this.#maxBytes) {
            const total = `${this.#bytes + call.size} bytes of unanswered requests`;
            const message = `${total} would be over maxBufferBytes, ${this.#maxBytes}`;
            throw new CollideError(Code.LimitExceeded, message);
        }
        this.#bytes += call.size;
        this.#calls.set(call.id, call);
        return call;
    }

    /** Removes the call that `response` answers, and throws if there is none. */
    take(response: Response): Call {
        const call = this.#calls.get(response.id);
        if (call === undefined) {
            const message = `the server answered request ${response.id}, which is not under way`;
            throw new CollideError(Code.BadResponse, message);
        }
        call.check(response);
        this.#remove(call);
        return call;
    }

    fail(call: Call, error: CollideError): void {
        this.#remove(call);
        call.fail(error);
    }

    failAll(error: CollideError): void {
        this.#calls.forEach((call) => this.fail(call, error));
    }

    #remove(call: Call): void {
        this.#bytes -= call.size;
        this.#calls.delete(call.id);
    }
}
