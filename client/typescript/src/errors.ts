import { type ErrorInfo, Code as Refusal } from "./gen/collide.js";

enum Mishap {
    /** The connection is still good, and the request still under way. */
    Timeout = 100,
    /** Could not connect. */
    Unreachable = 101,
    /** The connection is gone for good. The request may have taken effect. */
    Disconnected = 102,
    /** The server broke the protocol, so the connection was closed. */
    BadResponse = 103,
    /** The server's certificate failed its check. */
    Untrusted = 105,
}

/** The protocol's refusals, after which nothing has changed, and the client's own codes from 100. */
export const Code = { ...Refusal, ...Mishap };
export type Code = Refusal | Mishap;

/** What every call fails with. */
export class CollideError extends Error {
    override name = "CollideError";

    constructor(
        readonly code: Code,
        message: string,
        cause?: unknown,
    ) {
        super(message, cause === undefined ? undefined : { cause });
    }
}

/** A call took longer than `timeoutMs`. Its request is still under way. */
export class TimeoutError<Result = unknown> extends CollideError {
    constructor(
        message: string,
        /** Settles as the call would have, so that a slow tick's events need not be lost. */
        readonly late: Promise<Result>,
    ) {
        super(Code.Timeout, message);
        late.catch(() => undefined); // Nobody has to wait for it.
    }
}

export function errorFrom({ code, message }: ErrorInfo): CollideError {
    const known = code !== Refusal.Unspecified && code in Refusal;
    return new CollideError(known ? code : Code.Internal, message);
}

export function hasCode(error: unknown, ...codes: Code[]): error is CollideError {
    return error instanceof CollideError && codes.includes(error.code);
}
