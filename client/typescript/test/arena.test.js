// Bots play the example through real sockets. The room waits for them, so load changes nothing.
import assert from "node:assert/strict";
import { test } from "node:test";
import { Client } from "colyseus.js";
import { Bot } from "../example/dist/bot.js";
import { serve } from "../example/dist/server.js";
import { startDaemon } from "./harness.js";

const [PLAYERS, LAG_MS, TICKS] = [4, 100, 1200];

function reachTick(room, tick) {
    return new Promise((resolve, reject) => {
        room.onStateChange((state) => state.tick === tick && resolve());
        room.onLeave(() => reject(new Error("the room closed")));
    });
}

async function play(url, roomName) {
    const bots = [];
    for (let seed = 1; seed <= PLAYERS; seed++) {
        bots.push(await Bot.join(url, roomName, LAG_MS, seed));
    }
    const [{ room }] = bots;
    const seen = { shot: 0, blast: 0, kill: 0, pickup: 0, onDais: 0, outside: 0 };
    room.onMessage("news", ({ kind }) => seen[kind]++);
    room.onStateChange(({ players }) => {
        players.forEach(({ at: { x, y, z } }) => {
            const fromMiddle = Math.max(Math.abs(x), Math.abs(z));
            seen.onDais += fromMiddle < 2 && Math.abs(y - 1.51) < 0.005;
            seen.outside += fromMiddle > 11.6 || y < (fromMiddle < 2 ? 1.5 : 0.9);
        });
    });
    await reachTick(room, TICKS);
    await Promise.all(bots.map((bot) => bot.room.leave()));
    const total = (key) => bots.reduce((sum, bot) => sum + bot[key], 0);
    return { ...seen, hits: total("hits"), shots: total("shots") };
}

test("the arena", { timeout: 300_000 }, async (t) => {
    const { address } = await startDaemon(t);
    const { url, stop } = await serve(0, {
        rewound: { address, rewinds: true, lockstepPlayers: PLAYERS },
        live: { address, rewinds: false, lockstepPlayers: PLAYERS },
        solo: { address, rewinds: true, lockstepPlayers: 1 },
    });
    try {
        await t.test("bots land their shots with rewind, and not without", async (t) => {
            const [rewound, live] = [await play(url, "rewound"), await play(url, "live")];
            for (const [how, game] of Object.entries({ with: rewound, without: live })) {
                const percent = ((100 * game.hits) / game.shots).toFixed(1);
                t.diagnostic(
                    `${LAG_MS} ms of lag, ${how} rewind: ${game.hits} of ${game.shots} shots land, ${percent}%`,
                );
                assert.ok(game.shots > 400 && game.outside === 0, JSON.stringify(game));
                assert.ok(
                    game.blast && game.kill && game.pickup && game.onDais,
                    JSON.stringify(game),
                );
            }
            assert.ok(rewound.hits >= 0.99 * rewound.shots);
            assert.ok(live.hits < 0.7 * live.shots);
        });

        await t.test("malformed commands do not end the match", async () => {
            const room = await new Client(url).joinOrCreate("solo");
            const seen = [
                { fromTick: -1, toTick: 1e300, blend: 7 },
                { fromTick: 1, toTick: 2 },
                "x",
            ];
            const shots = seen.flatMap((seen) => Array(9).fill({ shot: { aim: [0, NaN], seen } }));
            const commands = [null, 5, { run: [1e308, 0, 1e308], rocket: "up" }, ...shots];
            const done = reachTick(room, commands.length);
            room.onMessage("news", () => {});
            room.onStateChange(
                ({ tick }) => tick < commands.length && room.send("command", commands[tick]),
            );
            await done;
            assert.ok(Math.abs(room.state.players.get(room.sessionId).at.x) < 12);
            await room.leave();
        });
    } finally {
        await stop();
    }
});
