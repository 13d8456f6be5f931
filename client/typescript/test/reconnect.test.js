import assert from "node:assert/strict";
import { test } from "node:test";
import { setTimeout as sleep } from "node:timers/promises";
import { Code, Event, Motion, OpenMode, eachContact, hitAt, shapes } from "collide-client";
import { connectFor, startDaemon, startRelay } from "./harness.js";

const ball = (id, x, y = 0) => ({ id, shape: shapes.sphere(1), pose: { position: [x, y, 0] } });
const place = (id, x, y = 0) => ({ transforms: { ids: [id], positions: [x, y, 0] } });
const told = ({ contacts }) =>
    [...eachContact(contacts)].map(({ a, b, event }) => `${a} ${b} ${Event[event]}`);
const down = (x) => ({ rays: { origins: [x, 9, 0], directions: [0, -1, 0] } });

async function start(t, world, { daemon, ...options } = {}) {
    const relay = await startRelay(t, daemon);
    const client = await connectFor(t, relay.address, options);
    await client.open({ world });
    await client.tick({ put: [ball(1, 0), ball(2, 5)] });
    return { relay, client };
}

test("a tick whose result was lost is applied once", async (t) => {
    const { relay, client } = await start(t, "w");
    relay.loseNextResponse();
    const result = await client.tick(place(2, 2));
    assert.deepEqual([result.number, told(result)], [2, ["1 2 Begin"]]);
    assert.deepEqual(client.reconnections, { connections: 1, rebuilds: 0 });
});

for (const [name, world, lose] of [
    ["two ticks in doubt", "w", (relay) => relay.loseNextResponse()],
    ["a private world", "", (relay) => relay.cut()],
    ["a killed daemon", "w", (relay) => relay.restart("SIGKILL")],
    ["a drained daemon", "w", (relay) => relay.restart("SIGTERM")],
]) {
    test(`every event is told once after ${name}`, async (t) => {
        const { relay, client } = await start(t, world);
        await lose(relay);
        const results = await Promise.all([client.tick(place(2, 2)), client.tick(place(2, 5))]);
        assert.deepEqual(results.map(told), [["1 2 Begin"], ["1 2 End"]]);
        assert.deepEqual(client.reconnections, { connections: 1, rebuilds: 1 });
    });
}

test("a rebuilt world has released shapes, moved characters, and no rejected rows", async (t) => {
    const { relay, client } = await start(t, "w");
    await client.registerShape(1, shapes.box(1, 1, 1));
    await client.registerShape(2, {
        compound: { parts: [{ shape: 1, pose: { position: [0, 1, 0] } }] },
    });
    const at = (x) => ({ position: [x, 0, 0] });
    const put = [
        { id: 3, shape: { id: 2 }, pose: at(10), motion: Motion.Static },
        { id: 4, shape: { scaled: { shape: 1, scale: [1, 3, 1] } }, pose: at(20) },
        { id: 5, shape: shapes.capsule(0.5, 1), pose: at(30), character: {} },
        { id: 1, shape: { id: 99 } },
    ];
    const moves = { ids: [5], displacements: [10, 0, 0] };
    const { rejections } = await client.tick({ remove: [2], put, ...place(4, NaN), moves });
    assert.equal(rejections.length, 2);
    await Promise.all([
        client.releaseShape(1),
        client.releaseShape(2),
        client.registerShape(1, shapes.sphere(4)),
    ]);
    await client.tick({ put: [{ id: 6, shape: { id: 1 }, pose: at(50) }] });
    const queries = [0, 5, 10, 20, 40, 50].map(down);
    const before = await client.ask(queries);
    const heights = before.answers.map(({ hits }) => hitAt(hits, 0)?.point[1].toFixed(2));
    assert.deepEqual(heights, ["1.00", undefined, "2.00", "3.00", "1.50", "4.00"]);
    for (const rebuilds of [1, 2]) {
        await relay.restart();
        assert.deepEqual(await client.ask(queries), before);
        assert.equal(client.reconnections.rebuilds, rebuilds);
    }
    await assert.rejects(client.releaseShape(2), { code: Code.NotFound });
});

test("a body that is put again is followed from there", async (t) => {
    const { relay, client } = await start(t, "w");
    await client.tick(place(2, 10));
    await client.tick({ put: [ball(2, 20)], ...place(2, 30) });
    await relay.restart();
    assert.deepEqual([...(await client.ask([down(30)])).answers[0].hits.bodies], [2]);
});

test("contacts at the margins are corrected, in order and with every column", async (t) => {
    const { relay, client } = await start(t, "w");
    await client.tick({
        put: [ball(2, 2), ball(3, 10), ball(4, 11.9), ball(5, 20), ball(6, 21.9)],
    });
    // Too far apart to begin, and too shallow to penetrate, but not enough so to stop.
    const transforms = { ids: [2, 6], positions: [2.008, 0, 0, 21.996, 0, 0] };
    assert.deepEqual(told(await client.tick({ transforms })), []);
    await relay.restart();
    const result = await client.tick({ detail: { stay: true, sites: true, manifolds: true } });
    assert.deepEqual(told(result), ["1 2 End", "3 4 Stay", "5 6 Emerge", "5 6 Stay"]);
    assert.deepEqual([...result.contacts.manifolds.rows], [1, 3]);
    assert.deepEqual([...result.contacts.onA.features], [0, 3, 0, 3]);
    assert.deepEqual(told(await client.tick({})), []);
});

test("bodies that do not fit one frame are rebuilt in several", async (t) => {
    const { relay, client } = await start(t, "w", {
        daemon: { flags: ["--frame-bytes", "16384"] },
    });
    for (let first = 10; first < 1010; first += 100) {
        await client.tick({
            put: Array.from({ length: 100 }, (_, i) => ball(first + i, 2 * (first + i))),
        });
    }
    await relay.restart();
    const result = await client.tick({ queries: [{ touching: {} }] });
    assert.deepEqual(
        [result.number, told(result), result.answers[0].contacts.a.length],
        [12, [], 999],
    );
});

test("a first tick that filled a frame can be rebuilt", async (t) => {
    const relay = await startRelay(t, { flags: ["--frame-bytes", "16384"] });
    const client = await connectFor(t, relay.address);
    await client.open({ world: "w" });
    await client.tick({ put: Array.from({ length: 340 }, (_, i) => ball(1 + i, 3 * i)) });
    await relay.restart();
    assert.deepEqual([...(await client.ask([down(30)])).answers[0].hits.bodies], [11]);
});

test("ticks of big bodies that each filled a frame can be rebuilt", async (t) => {
    const relay = await startRelay(t, { flags: ["--frame-bytes", "16384"] });
    const client = await connectFor(t, relay.address);
    const hull = (id, count) => {
        const points = Array.from({ length: 3 * count }, (_, i) => Math.sin(i * i));
        return { ...ball(id, 10 * id), shape: shapes.hull(points) };
    };
    await client.open({ world: "w" });
    await client.tick({ put: [hull(1, 600)] });
    await client.tick({ put: [hull(2, 1000)] });
    await relay.restart();
    assert.deepEqual([...(await client.ask([down(20)])).answers[0].hits.bodies], [2]);
});

test("a client that is disconnected as it starts to reconnect stays away", async (t) => {
    const { relay, client } = await start(t, "w");
    const updates = await client.subscribe();
    await updates.next();
    relay.cut();
    await assert.rejects(updates.next(), { code: Code.Lagging });
    let connections = 0;
    relay.server.on("connection", () => connections++);
    const failure = assert.rejects(client.tick({}), /disconnect was called/);
    client.disconnect();
    await failure;
    await (await connectFor(t, relay.address)).getStatus();
    assert.equal(connections, 1);
});

test("an open whose answer was lost is made again", async (t) => {
    const relay = await startRelay(t);
    const client = await connectFor(t, relay.address);
    relay.loseNextResponse();
    const [opened, result] = await Promise.all([client.open({ world: "w" }), client.tick({})]);
    assert.deepEqual([opened.tick, result.number], [0, 1]);
});

test("a guest waits for the owner's rebuild, and subscribes again", async (t) => {
    const { relay, client } = await start(t, "w");
    const guest = await connectFor(t, relay.address);
    await guest.open({ world: "w", mode: OpenMode.Join });
    const updates = await guest.subscribe();
    await updates.next();
    await relay.restart();
    await assert.rejects(updates.next(), { code: Code.Lagging });
    const [again] = await Promise.all([guest.subscribe(), client.ask([])]);
    await client.tick(place(2, 2));
    for await (const { result } of again) {
        if (result?.number === 2) {
            return assert.deepEqual(told(result), ["1 2 Begin"]);
        }
    }
    assert.fail("the updates ended");
});

test("a guest is not answered from a world that is half rebuilt", async (t) => {
    const { relay } = await start(t, "w", { noReconnect: true });
    const guest = await connectFor(t, relay.address);
    await guest.open({ world: "w", mode: OpenMode.Join });
    await relay.restart();
    const rebuilder = await connectFor(t, relay.address);
    await rebuilder.open({ world: "w" });
    const [answers] = await Promise.all([guest.ask([]), sleep(100).then(() => rebuilder.tick({}))]);
    assert.equal(answers.tick, 1);
});

test("an unanswered create spares a world that it did not make", async (t) => {
    const relay = await startRelay(t);
    const client = await connectFor(t, relay.address);
    const kept = { world: "w", settings: { keep: true } };
    await client.open(kept);
    await client.close({ destroy: false });
    relay.loseNextResponse();
    await assert.rejects(client.open(kept), { code: Code.AlreadyExists });
});

test("an owner never displaces its successor, who has no copy", async (t) => {
    const { relay, client } = await start(t, "w");
    relay.cut();
    const successor = await connectFor(t, relay.address);
    await successor.open({ world: "w", mode: OpenMode.Resume });
    const error = await client.tick({}).catch((error) => error);
    assert.deepEqual([error.code, error.cause.code], [Code.Disconnected, Code.Superseded]);
    assert.equal((await successor.tick({})).number, 2);
    await relay.restart();
    await assert.rejects(successor.tick({}), /is gone, and only the client that created it/);
});

test("a connection that the server closed on purpose stays closed", async (t) => {
    const { address } = await startDaemon(t);
    const [first, second] = [await connectFor(t, address), await connectFor(t, address)];
    await first.open({ world: "w" });
    const updates = await first.subscribe();
    await updates.next();
    await second.open({ world: "w", mode: OpenMode.Resume });
    await assert.rejects(updates.next(), (error) => error.cause.code === Code.Superseded);
    assert.equal(first.connected, false);
});

test("it gives up when told to, when time is over, and on a deadly request", async (t) => {
    const off = await start(t, "w", { noReconnect: true });
    off.relay.cut();
    await assert.rejects(off.client.tick({}), { code: Code.Disconnected });

    for (const [reconnectMs, message] of [
        [100, /reconnecting failed/],
        [Infinity, /disconnect was called/],
    ]) {
        const { relay, client } = await start(t, "w", { reconnectMs });
        // The relay now takes connections and drops them, as a proxy without a server does.
        relay.intercept(relay.cut);
        const failure = assert.rejects(client.tick({}), { code: Code.Disconnected, message });
        if (reconnectMs === Infinity) {
            setTimeout(() => client.disconnect(), 100);
        }
        await failure;
    }

    const { relay, client } = await start(t, "w");
    relay.intercept((bytes, socket) =>
        bytes.includes("frame_bytes") ? socket.write(bytes) : relay.cut(),
    );
    await assert.rejects(client.ask([]), /4 times in a row on the same request/);
});

test("a host that has gone silent counts as a loss", async (t) => {
    const relay = await startRelay(t);
    const client = await connectFor(t, relay.address, { timeoutMs: 300, reconnectMs: 1 });
    await client.open().catch((error) => error.late);
    relay.intercept(() => {});
    relay.server.close();
    await assert.rejects(
        client.tick({}).catch((error) => error.late),
        /the server went silent/,
    );
});
