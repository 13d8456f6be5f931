// The page's timeline past its memory budget, run in Node on a real feed.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, start, startDaemon, startGame, startViewer, stopAll } from "./programs.js";
import { crowdTick } from "./scenes.js";
import { importPage } from "./source.js";

const [BODIES, TICKS, BUDGET_BYTES] = [1000, 120, 1_500_000];

async function record() {
    const path = join(scratch, "crowd.collide");
    const daemon = await startDaemon();
    const game = await startGame(daemon.address, "crowd");
    await game.call(crowdTick(BODIES, 1));
    const recorder = start("collide", [
        "record",
        path,
        "-w",
        "crowd",
        "-s",
        daemon.address,
        "--ticks",
        `${TICKS - 1}`,
    ]);
    await recorder.logs(/recording/);
    for (let number = 2; number <= TICKS; number++) await game.call(crowdTick(BODIES, number));
    assert.equal(await recorder.ended, 0);
    return path;
}

test("past its budget, a timeline reads a recording again, or forgets a live world's start", async (t) => {
    t.after(stopAll);
    const { readFeed, reread, Timeline } = await importPage(await startViewer(await record()));

    let rereads = 0;
    const recorded = new Timeline((...range) => (rereads++, reread(...range)), BUDGET_BYTES);
    const live = new Timeline(undefined, BUDGET_BYTES);
    const onEntry = (...entry) => [recorded, live].forEach((timeline) => timeline.add(...entry));
    assert.equal(await readFeed({ onEntry, onTrouble() {} }), undefined);

    const check = (state, serial) => {
        assert.equal(state.tick, BigInt(serial + 1));
        assert.equal(state.placementOf(state.bodies.get(1n)).position.x, (serial + 1) / 10);
    };
    let state;
    const forward = [...Array(TICKS).keys()];
    for (const serial of [...forward, 5, 100, 40, 39, 0, TICKS - 1]) {
        check((state = await recorded.stateAt(serial, state)), serial);
    }
    assert.ok(rereads >= 3, `${rereads} chapters were read again`);

    assert.ok(live.first > 0 && live.last === TICKS - 1);
    assert.equal(live.find(1n), undefined);
    check(await live.stateAt(0), live.first);
    check(await live.stateAt(TICKS - 2), TICKS - 2);
});
