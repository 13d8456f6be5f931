// What the shared scenario leaves out: failures, limits, and the builder's rules.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { test } from "node:test";
import { setImmediate as yieldOnce } from "node:timers/promises";
import {
    Code,
    OpenMode,
    TickBuilder,
    TimeoutError,
    connect,
    hitAt,
    layers,
    shapes,
} from "collide-client";
import { connectFor, listen, makeFolder, startDaemon, startRelay } from "./harness.js";

const ray = { rays: { origins: [0, 5, 0], directions: [0, -1, 0] } };

test("bad addresses and options are named", async (t) => {
    const nowhere = `unix:${join(makeFolder(t), "none.sock")}`;
    for (const address of [
        "nowhere",
        "host:0",
        "host:70000",
        "unix:",
        "ws://host:1",
        "embedded:",
    ]) {
        await assert.rejects(connect(address), { code: Code.InvalidArgument });
    }
    await assert.rejects(connect(nowhere, { timeout: 5 }), /"timeout" is not among: timeoutMs/);
    await assert.rejects(connect(nowhere, { timeoutMs: NaN }), /timeoutMs is NaN/);
    await assert.rejects(connect(nowhere), { code: Code.Unreachable, message: /none\.sock/ });
    assert.throws(() => layers(64), /layer 64/);
});

test("TLS checks the chain and the name, and the daemon the token", async (t) => {
    const folder = makeFolder(t);
    const [tlsCaFile, key] = ["certificate.pem", "key.pem"].map((name) => join(folder, name));
    const request =
        "req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=DNS:a.test";
    execFileSync("openssl", [...request.split(" "), "-out", tlsCaFile, "-keyout", key], {
        stdio: "ignore",
    });
    const token = "0123456789abcdef";
    const { address } = await startDaemon(t, {
        listen: "tls:127.0.0.1:0",
        flags: ["--tls-certificate", tlsCaFile, "--tls-key", key],
        env: { COLLIDED_TOKEN: token },
    });
    await assert.rejects(connect(address, { tlsServerName: "a.test" }), { code: Code.Untrusted });
    await assert.rejects(connect(address, { tlsCaFile }), { code: Code.Untrusted });
    await assert.rejects(connect(address, { tlsCaFile: folder }), /cannot read tlsCaFile/);
    const careful = await connectFor(t, address, { tlsCaFile, tlsServerName: "a.test" });
    assert.equal((await careful.open({ token })).tick, 0);
    const careless = await connectFor(t, address, { tlsSkipVerify: true });
    await assert.rejects(careless.open({ token: "wrong" }), { code: Code.Unauthenticated });
});

test("calls are pipelined, and their input and results are not shared", async (t) => {
    const daemon = await startDaemon(t, { listen: `unix:${join(makeFolder(t), "collide.sock")}` });
    const client = await connectFor(t, daemon.address);
    const tick = new TickBuilder({ stay: true });
    const count = 3000;
    for (let id = 1; id <= count; id++) {
        tick.put({ id, shape: shapes.sphere(0.6), pose: { position: [id - 1, 0, 0] } });
    }
    const calls = [client.open(), client.tick(tick)];
    for (const height of [1, 2, 3]) {
        for (let id = 1; id <= count; id++) {
            tick.transform(id, id - 1, height, 0).rotation(0, 0, 0, 1);
        }
        tick.query(ray);
        calls.push(client.tick(tick));
    }
    const results = (await Promise.all(calls)).slice(2);
    const distances = results.map(({ answers }) => hitAt(answers[0].hits, 0).distance.toFixed(3));
    assert.deepEqual(distances, ["3.400", "2.400", "1.400"]);
    assert.deepEqual(
        results[0].contacts.b,
        Float64Array.from({ length: count - 1 }, (_, i) => i + 2),
    );
    assert.equal(hitAt(results[0].answers[0].hits, 1), undefined);
});

test("the builder keeps its columns in step", () => {
    const tick = new TickBuilder();
    assert.throws(() => tick.spin(0, 4, 0), /must follow a transform/);
    tick.transform(1, 0, 0, 0).transform(2, 0, 0, 0).spin(0, 4, 0).teleport(3, 0, 0, 0);
    assert.throws(() => tick.rotation(0, 0, 0, 1), /each of a tick's transforms/);
    assert.deepEqual([tick.move(7, 1, 0, 0), tick.move(8, 1, 0, 0), tick.query(ray)], [0, 1, 0]);
    const { transforms } = tick.take();
    assert.deepEqual([...transforms.spins], [0, 0, 0, 0, 4, 0, 0, 0, 0]);
    assert.deepEqual([...transforms.teleports], [3]);
    assert.equal(tick.take().transforms, undefined);
});

test("a call that times out still gives its result, even a byte at a time", async (t) => {
    const relay = await startRelay(t);
    const client = await connectFor(t, relay.address, { timeoutMs: 300 });
    await client.open().catch((error) => error.late);
    const held = new Promise((resolve) => relay.intercept((...passed) => resolve(passed)));
    const error = await client.tick({ number: 9 }).catch((error) => error);
    assert.ok(error instanceof TimeoutError && error.code === Code.Timeout);
    const [bytes, socket] = await held;
    for (const byte of bytes) {
        socket.write(Buffer.of(byte));
        await yieldOnce();
    }
    assert.equal((await error.late).number, 9);
    assert.equal(client.reconnections.connections, 0);
});

test("a server that breaks the protocol is left", async (t) => {
    const cases = [
        ["0000000408014200", /wrong kind/],
        ["0000000408074200", /request 7, which is not under way/],
        ["0000000408011a05", /cut short/],
        ["48545450", /over maxBufferBytes/],
    ];
    for (const [hex, message] of cases) {
        const mock = await listen(t, (socket) => socket.on("data", () => socket.write(hex, "hex")));
        const client = await connectFor(t, mock.address);
        await assert.rejects(client.open(), { code: Code.BadResponse, message });
        await assert.rejects(client.open(), { code: Code.Disconnected, message });
        assert.equal(client.connected, false);
    }
});

test("buffers are bounded, and a subscriber that falls behind starts over", async (t) => {
    const { address } = await startDaemon(t);
    const owner = await connectFor(t, address);
    await owner.open({ world: "w" });
    const guest = await connectFor(t, address, { maxBufferBytes: 500 });
    await guest.open({ world: "w", mode: OpenMode.Join });
    await assert.rejects(guest.ask(Array(20).fill(ray)), { code: Code.LimitExceeded });
    const updates = await guest.subscribe();
    await Promise.all(Array.from({ length: 200 }, () => owner.tick({})));
    await guest.ask([]);
    const numbers = [];
    await assert.rejects(
        async () => {
            for await (const { result } of updates) {
                numbers.push(result?.number ?? 0);
            }
        },
        { code: Code.Lagging },
    );
    assert.ok(numbers.length > 10 && numbers.every((number, i) => number === i));
    const again = await guest.subscribe();
    assert.equal((await again.next()).value.result.number, 200);
    await guest.close();
    assert.equal((await again.next()).done, true);
});
