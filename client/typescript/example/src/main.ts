/** Serves the arena, and lets four bots loose in it. */
import { parseArgs } from "node:util";
import { DEFAULT_ADDRESS } from "collide-client";
import { Bot } from "./bot.js";
import { serve } from "./server.js";
import type { News } from "./state.js";

const LAG_MS = 100;

const { values } = parseArgs({
    options: {
        address: { type: "string", default: DEFAULT_ADDRESS },
        port: { type: "string", default: "2567" },
        "no-rewind": { type: "boolean", default: false },
    },
});

try {
    const rules = { address: values.address, rewinds: !values["no-rewind"], lockstepPlayers: 0 };
    const { url } = await serve(Number(values.port), { arena: rules });
    const bots: Bot[] = [];
    for (const seed of [1, 2, 3, 4]) {
        bots.push(await Bot.join(url, "arena", LAG_MS, seed));
    }
    const [{ room }] = bots;
    console.log(`The room "arena" is at ${url}, and its world is arena-${room.roomId}`);
    room.onLeave(() => process.exit(1));
    room.onMessage("news", (news: News) => {
        if (news.kind === "kill") {
            const landed = bots.map(({ hits, shots }) => `${hits}/${shots}`).join(" ");
            console.log(`${news.player} kills ${news.victim}; shots landed: ${landed}`);
        }
    });
} catch (error) {
    console.error(`arena: ${(error as Error).message}`);
    process.exit(1);
}
