import { Code, CollideError } from "./errors.js";

export interface Options {
    /** For connecting, and for each call. Default 10,000; `Infinity` is none. */
    timeoutMs?: number;
    /** How long to try to reconnect. Default 10,000; `Infinity` is no limit. */
    reconnectMs?: number;
    /** Fail when the connection is lost, and keep no copy of the world. */
    noReconnect?: boolean;
    /** Bounds unanswered requests, one response and unread updates, each. Default 256 MiB. */
    maxBufferBytes?: number;
    /** A file of PEM certificates to trust, in place of Node's. */
    tlsCaFile?: string;
    /** The name that the certificate must bear. Default: the address's host. */
    tlsServerName?: string;
    /** Trust any certificate. */
    tlsSkipVerify?: boolean;
}

export type FullOptions = Required<Options>;

const DEFAULTS: FullOptions = {
    timeoutMs: 10_000,
    reconnectMs: 10_000,
    noReconnect: false,
    maxBufferBytes: 256 << 20,
    tlsCaFile: "",
    tlsServerName: "",
    tlsSkipVerify: false,
};

export function withDefaults(options: Options): FullOptions {
    const given = Object.entries(options).filter(([, value]) => value !== undefined);
    for (const [name, value] of given) {
        const type = typeof DEFAULTS[name as keyof Options];
        if (type === "undefined") {
            const names = Object.keys(DEFAULTS).join(", ");
            throw new CollideError(Code.InvalidArgument, `"${name}" is not among: ${names}`);
        }
        if (typeof value !== type || (type === "number" && !(value > 0))) {
            const wanted = type === "number" ? "number above 0" : type;
            throw new CollideError(Code.InvalidArgument, `${name} is ${value}, not a ${wanted}`);
        }
    }
    return { ...DEFAULTS, ...Object.fromEntries(given) };
}
