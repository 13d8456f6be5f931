// `collide view` without a browser: whom it answers, and what it says when it cannot.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, mkdirSync, writeFileSync } from "node:fs";
import { request } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { test } from "node:test";
import {
    BIN,
    collide,
    scratch,
    start,
    startDaemon,
    startGame,
    startViewer,
    stopAll,
} from "./programs.js";
import { crowdTick } from "./scenes.js";

const model = join(scratch, "triangle.obj");
writeFileSync(model, "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");

async function ask(address, { body, ...options } = {}) {
    const [reply] = await once(request(address, options).end(body), "response");
    return reply;
}

async function codeOf(address, options) {
    return (await ask(address, options)).resume().statusCode;
}

test("answers only its own page, at its secret address", async (t) => {
    t.after(stopAll);
    const [viewer, second] = await Promise.all([startViewer(model), startViewer(model)]);
    const { origin, port, pathname } = new URL(viewer.address);
    assert.match(viewer.address, /^http:\/\/127\.0\.0\.1:\d+\/[0-9a-f]{32}\/$/);
    for (const path of ["", "viewer.js", "about", "feed/0"]) {
        const address = viewer.address + path;
        for (const [headers, code] of [
            [{}, 200],
            [{ Origin: origin }, 200],
            [{ Host: "localhost:8080" }, 200],
            [{ Host: `other.example:${port}` }, 403],
            [{ Host: "localhost.other.example" }, 403],
            [{ Origin: "http://other.example" }, 403],
            [{ Origin: new URL(second.address).origin }, 403],
            [{ Origin: "null" }, 403],
        ]) {
            assert.equal(
                await codeOf(address, { headers }),
                code,
                `${path} ${JSON.stringify(headers)}`,
            );
        }
        assert.equal(await codeOf(`${origin}/${path}`), 404);
        assert.equal(await codeOf(origin + new URL(second.address).pathname + path), 404);
    }
    assert.equal(await codeOf(origin, { path: `${pathname}../viewer.js` }), 404);
    const { headers } = (await ask(viewer.address)).resume();
    assert.match(headers["content-security-policy"], /^default-src 'none'; script-src 'self';/);
    assert.equal(headers["cross-origin-resource-policy"], "same-origin");
    assert.equal(headers["access-control-allow-origin"], undefined);
});

test("refuses bad requests, and goes on", async (t) => {
    t.after(stopAll);
    const viewer = await startViewer(model);
    const close = Buffer.from([0x08, 1, 0x4a, 0]);
    const emptyMesh = Buffer.from([0x4a, 0]);
    for (const body of ["", "\xff\xff\xff", close, emptyMesh]) {
        assert.equal(await codeOf(`${viewer.address}engine`, { method: "POST", body }), 400);
        assert.equal(await codeOf(`${viewer.address}boxes`, { method: "POST", body }), 400);
    }
    assert.equal(await codeOf(viewer.address, { method: "DELETE" }), 501);
    const socket = connect(new URL(viewer.address).port, "127.0.0.1").end("hello\r\n\r\n");
    assert.match(String(await once(socket, "data")), /^HTTP\/1.1 400/);
    assert.equal(await codeOf(viewer.address), 200);
    assert.equal(await viewer.stop(), 0);
});

test("a page that reads nothing holds up no tick, and is dropped", async (t) => {
    t.after(stopAll);
    const daemon = await startDaemon("--unread-bytes", "1MiB");
    const game = await startGame(daemon.address, "crowd");
    const viewer = await startViewer("--world", "crowd", "--server", daemon.address);
    const feed = await ask(`${viewer.address}feed/0`);
    await once(feed, "readable");
    await game.call(crowdTick(100, 1));
    // 16 MB of ticks, which is more than the sockets between can hold.
    const positions = Array(3 * 20_000).fill(0);
    const queries = [{ overlaps: { shape: { sphere: {} }, poses: { positions } } }];
    for (let tick = 0; tick < 34; tick++) await game.call({ tick: { queries } });
    let tail = "";
    for await (const bytes of feed) {
        tail = tail.slice(-100) + bytes.toString("latin1");
        if (tail.includes("subscribe again")) break;
    }
    assert.match(tail, /subscribe again/);
    assert.equal(await viewer.stop(), 0);
});

test("opens the browser that BROWSER names", async (t) => {
    t.after(stopAll);
    const viewer = start("collide", ["view", model, "--json"], { BROWSER: "echo" });
    assert.equal(await viewer.logs(/^http/), JSON.parse(await viewer.prints()).address);
});

test("says why it has nothing to show", async (t) => {
    t.after(stopAll);
    const daemon = await startDaemon();
    const { port } = new URL((await startViewer(model)).address);
    const stub = join(scratch, "stub.collide");
    writeFileSync(stub, Buffer.from("\x89COLLIDE\r\n\x1a\n\0\0\0\x01", "latin1"));
    for (const [words, code, cause] of [
        [[], 2, /either a FILE or --world/],
        [[model, "--world", "arena"], 2, /either a FILE or --world/],
        [["--world", "arena", "--server", daemon.address], 5, /no world 'arena'/],
        [[join(scratch, "absent.obj")], 3, /No such file/],
        [[stub], 3, /ends before it has told the world/],
        [[stub, "--scale", "2"], 2, /--scale is only for shapes from files/],
        [[model, "--as", "solid"], 1, /closed/],
        [[model, "--port", port], 1, /cannot listen on 127.0.0.1:\d+: Address already in use/],
    ]) {
        const { status, stderr } = collide("view", "--no-browser", ...words);
        assert.match(stderr, cause);
        assert.equal(status, code, stderr);
    }
});

test("says how to get its page, if it was built without Node", () => {
    mkdirSync(join(scratch, "bin"));
    copyFileSync(join(BIN, "collide"), join(scratch, "bin/collide"));
    const { status, stderr } = spawnSync(join(scratch, "bin/collide"), ["view", model], {
        encoding: "utf8",
        timeout: 60_000,
    });
    assert.match(stderr, /page is missing.*Node.*\.\/dev viewer/);
    assert.equal(status, 1);
});
