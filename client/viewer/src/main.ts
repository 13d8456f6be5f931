import { Vector3 } from "three";
import { followFeed, type Listener, readFeed, reread } from "./net/feed.js";
import { fetchAbout } from "./net/http.js";
import { setText } from "./ui/dom.js";
import { listenForKeys } from "./ui/keys.js";
import { Viewer } from "./viewer.js";
import { Timeline } from "./world/timeline.js";

function showTrouble(cause: unknown): void {
    setText("trouble", cause instanceof Error ? cause.message : String(cause));
}

async function start(): Promise<void> {
    const about = await fetchAbout();
    document.title = `${about.name} – Collide`;
    document.body.dataset.kind = about.kind;
    setText("name", about.kind === "world" ? about.name : about.name.replace(/.*\//s, ""));
    const timeline = new Timeline(about.kind === "world" ? undefined : reread);
    let viewer: Viewer | undefined;
    const listener: Listener = {
        onEntry(entry, response) {
            timeline.add(entry, response);
            if (response.opened && !viewer) {
                const up = response.opened.settings?.up ?? [];
                viewer = new Viewer(
                    timeline,
                    about,
                    new Vector3(...(up.length > 0 ? up : [0, 1, 0])).normalize(),
                );
            }
            if (response.update?.result) viewer?.onTick();
        },
        onTrouble: showTrouble,
    };
    await (about.kind === "world" ? followFeed(listener) : readFeed(listener));
}

addEventListener("error", (event) => showTrouble(event.message));
addEventListener("unhandledrejection", (event) => showTrouble(event.reason));
listenForKeys();
start().catch(showTrouble);
