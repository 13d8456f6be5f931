// By how much a shot missed, for each way of asking.
import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { scratch, start, startDaemon, startGame, startViewer, stopAll } from "./programs.js";
import { importPage } from "./source.js";

/** Walls whose near faces are at x = 3 and 5, and behind them a ball from x = 9 to 11. */
const wall = { shape: { box: { halfExtents: [0.5, 1, 1] } }, motion: "MOTION_STATIC" };
const put = [
    { id: 1, ...wall, pose: { position: [3.5, 0, 0] } },
    { id: 2, ...wall, pose: { position: [5.5, 0, 0] } },
    { id: 3, shape: { sphere: { radius: 1 } }, pose: { position: [10, 0, 0] } },
];
const rayAt = (y) => ({ origins: [0, y, 0], directions: [1, 0, 0] });
const sweeps = {
    shape: { sphere: { radius: 0.25 } },
    starts: { positions: [0, 2, 0] },
    ends: { positions: [20, 2, 0] },
};
const CASES = [
    ["over everything", { rays: rayAt(2) }, 1],
    ["stopped by a wall", { rays: rayAt(0) }, 6],
    ["a sphere over everything", { sweeps }, 0.75],
    ["through everything", { rays: rayAt(0), pick: "PICK_ALL" }, undefined],
    ["stopped by the second wall", { rays: rayAt(0), pick: "PICK_ALL", maxHits: 2 }, 4],
    ["a clear line of sight", { rays: rayAt(2), pick: "PICK_ANY" }, 1],
    ["a blocked line of sight", { rays: rayAt(0), pick: "PICK_ANY" }, undefined],
];

test("a miss is measured only as far as the shot is known to have got", async (t) => {
    t.after(stopAll);
    const path = join(scratch, "shots.collide");
    const { address } = await startDaemon();
    const game = await startGame(address, "range", { historyTicks: 2 });
    const recorder = start("collide", ["record", path, "-w", "range", "-s", address, "--ticks=1"]);
    await recorder.logs(/recording/);
    const queries = CASES.map(([, query]) => ({ ...query, rewind: { fromTick: 1 } }));
    await game.call({ tick: { put, queries } });
    assert.equal(await recorder.ended, 0);

    const { findMiss, readFeed, stateSeenBy, Timeline } = await importPage(await startViewer(path));
    const timeline = new Timeline();
    await readFeed({ onEntry: (...entry) => timeline.add(...entry), onTrouble() {} });
    for (const [index, [name, , metres]] of CASES.entries()) {
        const shot = timeline.head.activity.shots[index];
        const miss = await findMiss(shot, await stateSeenBy(shot, timeline));
        assert.equal(miss?.metres.toFixed(3), metres?.toFixed(3), name);
    }
});
