// Daemons, relays and mock servers on loopback, each of which ends with the test that started it.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import net from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";
import { connect } from "collide-client";

export const root = fileURLToPath(new URL("../../..", import.meta.url));
const collided = join(process.env.COLLIDE_BIN ?? join(root, "build/bin"), "collided");

export function makeFolder(t) {
    const folder = mkdtempSync(join(tmpdir(), "collide-"));
    t.after(() => rmSync(folder, { recursive: true, force: true }));
    return folder;
}

export async function startDaemon(t, { listen = "127.0.0.1:0", flags = [], env = {} } = {}) {
    const child = spawn(collided, ["--listen", listen, "--workers", "1", ...flags], {
        env,
        stdio: ["ignore", "ignore", "pipe"],
    });
    const exited = once(child, "exit");
    const stop = (signal = "SIGKILL") => (child.kill(signal), exited);
    t.after(() => stop());
    const log = [];
    for await (const line of createInterface(child.stderr)) {
        const address = /listening on (\S+)/.exec(line)?.[1];
        if (address !== undefined) {
            child.stderr.resume();
            return { address, stop };
        }
        log.push(line);
    }
    throw new Error(`collided did not start: ${log.join("\n")}`);
}

export async function connectFor(t, address, options) {
    const client = await connect(address, options);
    t.after(() => client.disconnect());
    return client;
}

export async function listen(t, serve) {
    const sockets = new Set();
    const server = net.createServer({ noDelay: true }, (socket) => {
        sockets.add(socket.on("error", () => {}));
        serve(socket);
    });
    await once(server.listen(0, "127.0.0.1"), "listening");
    const cut = () => sockets.forEach((socket) => socket.destroy());
    t.after(() => (server.close(), cut()));
    return { address: `127.0.0.1:${server.address().port}`, server, cut };
}

/** A daemon behind an address that stays, with a connection that can be broken at will. */
export async function startRelay(t, options) {
    let daemon = await startDaemon(t, options);
    let intercept;
    const front = await listen(t, (near) => {
        const far = net.connect({
            port: daemon.address.split(":")[1],
            host: "127.0.0.1",
            noDelay: true,
        });
        near.pipe(far);
        far.on("data", (bytes) => (intercept ? intercept(bytes, near) : near.write(bytes)));
        far.on("error", () => {}).on("close", () => near.end());
        near.on("close", () => far.destroy());
    });
    return {
        ...front,
        /** `handle` gets the daemon's bytes, and the client's socket, in place of the client. */
        intercept: (handle) => (intercept = handle),
        /** The next request takes effect, and the connection ends before it is answered. */
        loseNextResponse() {
            intercept = () => ((intercept = undefined), front.cut());
        },
        async restart(signal) {
            const old = daemon;
            daemon = await startDaemon(t, options);
            await old.stop(signal);
        },
    };
}
