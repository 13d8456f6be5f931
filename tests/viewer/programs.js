// Runs the programs of a build. Each child is ended by its own id.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const BIN = process.env.COLLIDE_BIN ?? fileURLToPath(new URL("../../build/bin", import.meta.url));
export const scratch = mkdtempSync(join(tmpdir(), "collide-viewer-"));

const children = new Set();
process.on("exit", () => {
    stopAll();
    rmSync(scratch, { recursive: true });
});

export function start(program, words) {
    const child = spawn(join(BIN, program), words);
    const ended = once(child, "exit").then(([code]) => code);
    const linesOf = (stream) => createInterface({ input: stream })[Symbol.asyncIterator]();
    const [out, err] = [linesOf(child.stdout), linesOf(child.stderr)];
    const next = async (lines, pattern) => {
        for (let line; (line = await lines.next()).value !== undefined;) {
            if (pattern.test(line.value)) return line.value;
        }
        assert.fail(`${program} ended before ${pattern}: ${(await err.next()).value}`);
    };
    children.add(child);
    return {
        child,
        ended,
        prints: (pattern = /./) => next(out, pattern),
        logs: (pattern) => next(err, pattern),
        stop: () => (child.kill(), ended),
    };
}

export async function startDaemon(...words) {
    const address = `unix:${join(mkdtempSync(join(scratch, "d")), "socket")}`;
    const daemon = start("collided", ["--listen", address, "--workers", "1", ...words]);
    await daemon.logs(/listening/);
    return { ...daemon, address };
}

/** A game: the owner of a new world. `call` takes a Request as JSON. */
export async function startGame(address, world, settings = {}) {
    const game = start("collide", ["send", "--server", address]);
    const call = async (request) => {
        game.child.stdin.write(`${JSON.stringify(request)}\n`);
        const response = JSON.parse(await game.prints());
        assert.equal(response.error, undefined, response.error?.message);
        return response;
    };
    await call({ open: { world, mode: "OPEN_MODE_CREATE", settings } });
    return { ...game, call };
}

export async function startViewer(...words) {
    const viewer = start("collide", ["view", "--no-browser", ...words]);
    return { ...viewer, address: await viewer.prints() };
}

/** Or else they would keep the tests from ending. */
export function stopAll() {
    children.forEach((child) => child.kill("SIGKILL"));
}
