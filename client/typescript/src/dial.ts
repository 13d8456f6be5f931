import { readFileSync } from "node:fs";
import net from "node:net";
import tls from "node:tls";
import type { Address } from "./address.js";
import { Code, CollideError } from "./errors.js";
import type { FullOptions } from "./options.js";
import { startTimer } from "./timer.js";

const READ_BYTES = 1 << 16;
const KEEPALIVE_MS = 60_000;

function trustOptions(host: string, options: FullOptions): tls.ConnectionOptions {
    const name = options.tlsServerName || host;
    let ca: Buffer | undefined;
    try {
        ca = options.tlsCaFile === "" ? undefined : readFileSync(options.tlsCaFile);
    } catch (error) {
        const message = `cannot read tlsCaFile: ${(error as Error).message}`;
        throw new CollideError(Code.InvalidArgument, message, error);
    }
    return {
        ca,
        // TLS allows no IP address as the name that a client announces.
        servername: net.isIP(name) === 0 ? name : undefined,
        checkServerIdentity: (_, certificate) => tls.checkServerIdentity(name, certificate),
        rejectUnauthorized: !options.tlsSkipVerify,
    };
}

function startSocket(address: Address, options: FullOptions, onread: net.OnReadOpts): net.Socket {
    if ("path" in address) {
        return net.connect({ path: address.path, onread });
    }
    const target = { host: address.host, port: address.port, onread };
    const socket = address.tls
        ? tls.connect({ ...target, ...trustOptions(address.host, options) })
        : net.connect(target);
    return socket.setNoDelay(true).setKeepAlive(true, KEEPALIVE_MS);
}

/** Connects a socket. The bytes given to `read` are good only during that call. */
export function dial(
    address: Address,
    options: FullOptions,
    signal: AbortSignal,
    read: (bytes: Buffer) => void,
): Promise<net.Socket> {
    return new Promise((resolve, reject) => {
        signal.throwIfAborted();
        const buffer = Buffer.allocUnsafeSlow(READ_BYTES);
        const callback = (size: number): boolean => {
            read(buffer.subarray(0, size));
            return true;
        };
        const socket = startSocket(address, options, { buffer, callback });
        const secure = socket instanceof tls.TLSSocket;
        const stopTimer = startTimer(options.timeoutMs, () => {
            socket.destroy(new Error(`no answer in ${Math.round(options.timeoutMs)} ms`));
        });
        const abort = (): void => void socket.destroy(new Error("disconnect was called"));
        signal.addEventListener("abort", abort);
        socket.once("close", () => signal.removeEventListener("abort", abort));
        socket.once(secure ? "secureConnect" : "connect", () => {
            stopTimer();
            resolve(socket);
        });
        socket.on("error", (error: NodeJS.ErrnoException) => {
            stopTimer();
            const code = secure && socket.authorizationError ? Code.Untrusted : Code.Unreachable;
            const place = "path" in address ? address.path : `${address.host}:${address.port}`;
            const reason = error.message.trim() || error.code;
            reject(new CollideError(code, `cannot connect to ${place}: ${reason}`, error));
        });
    });
}
