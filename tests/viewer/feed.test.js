// The page's feed from a live world. tests/cli/view.c has the rest of `collide view` itself.
import assert from "node:assert/strict";
import { once } from "node:events";
import { get } from "node:http";
import { test } from "node:test";
import { startDaemon, startGame, startViewer, stopAll } from "./programs.js";
import { crowdTick } from "./scenes.js";

test("a page that reads nothing holds up no tick, and is dropped", async (t) => {
    t.after(stopAll);
    const daemon = await startDaemon("--unread-bytes", "1MiB");
    const game = await startGame(daemon.address, "crowd");
    const viewer = await startViewer("--world", "crowd", "--server", daemon.address);
    const [feed] = await once(get(`${viewer.address}feed/0`), "response");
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
