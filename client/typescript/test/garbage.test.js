import assert from "node:assert/strict";
import { Session } from "node:inspector";
import { test } from "node:test";
import { TickBuilder, shapes } from "collide-client";
import { connectFor, startDaemon } from "./harness.js";

const [BODIES, TICKS] = [4000, 20];

/** On the JavaScript heap, whether collected since or not. */
async function bytesAllocated(work) {
    const session = new Session();
    const post = (method, options) =>
        new Promise((resolve) => session.post(method, options, (_, reply) => resolve(reply)));
    const total = (node) => node.children.reduce((sum, child) => sum + total(child), node.selfSize);
    session.connect();
    await post("HeapProfiler.startSampling", {
        samplingInterval: 8192,
        includeObjectsCollectedByMajorGC: true,
        includeObjectsCollectedByMinorGC: true,
    });
    await work();
    const { profile } = await post("HeapProfiler.stopSampling");
    session.disconnect();
    return total(profile.head);
}

test("a steady tick makes no object for each body", async (t) => {
    const client = await connectFor(t, (await startDaemon(t)).address);
    const tick = new TickBuilder({ stay: true });
    await client.open();
    for (let id = 1; id <= BODIES; id++) {
        tick.put({ id, shape: shapes.sphere(0.6), pose: { position: [id, 0, 0] } });
    }
    const pose = (height) => {
        for (let id = 1; id <= BODIES; id++) {
            tick.transform(id, id + 0.5, height, 0.5).rotation(0, 0.6, 0, 0.8);
        }
        return tick;
    };
    const play = async () => {
        for (let i = 0; i < TICKS; i++) {
            assert.equal((await client.tick(pose(i / 1000))).contacts.a.length >= BODIES - 1, true);
        }
    };
    // Numbers are boxed until the optimiser has run, which it does in its own time. The smallest
    // object has 16 bytes.
    let bytesPerBody = Infinity;
    for (let round = 0; round < 30 && bytesPerBody >= 8; round++) {
        bytesPerBody = (await bytesAllocated(play)) / BODIES / TICKS;
    }
    t.diagnostic(`${bytesPerBody.toFixed(1)} bytes of garbage for each body in a tick`);
    assert.ok(bytesPerBody < 8);
});
