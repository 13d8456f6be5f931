/** Play, pause and step, and the timeline, which is drawn as a graph of each tick's time. */
import type { Player } from "../world/player.js";
import type { Timeline } from "../world/timeline.js";
import { find, setText } from "./dom.js";

const SHOT_MARK_PIXELS = 4;

export class Transport {
    private readonly slider = find<HTMLInputElement>("timeline");
    private readonly graph = find<HTMLCanvasElement>("graph");

    constructor(
        private readonly player: Player,
        private readonly timeline: Timeline,
    ) {
        const actions: Record<string, () => void> = {
            play: () => player.toggle(),
            back: () => player.pauseAt(player.serial - 1),
            forward: () => player.pauseAt(player.serial + 1),
            "previous-shot": () => player.goToShot(-1),
            "next-shot": () => player.goToShot(1),
            end: () => player.goToEnd(),
        };
        for (const [id, act] of Object.entries(actions)) find(id).addEventListener("click", act);
        this.slider.addEventListener("input", () => player.pauseAt(this.slider.valueAsNumber));
        const speed = find<HTMLSelectElement>("speed");
        speed.addEventListener("input", () => (player.speed = Number(speed.value)));
        setText("end", player.isLive ? "Live" : "End");
    }

    show(): void {
        const { player, timeline, slider } = this;
        [slider.min, slider.max] = [String(timeline.first), String(timeline.last)];
        slider.valueAsNumber = player.serial;
        const tick = timeline.at(player.serial);
        setText("play", player.mode === "paused" ? "Play" : "Pause");
        setText("tick-time", `${(tick.computeMicroseconds / 1000).toFixed(3)} ms`);
        find("end").classList.toggle("live", player.mode === "live");
        this.drawGraph();
    }

    /** A column of pixels shows the slowest of its ticks. */
    private drawGraph(): void {
        const { ticks } = this.timeline;
        const width = (this.graph.width = Math.ceil(this.graph.clientWidth * devicePixelRatio));
        const height = (this.graph.height = Math.ceil(this.graph.clientHeight * devicePixelRatio));
        const pen = this.graph.getContext("2d");
        if (!pen) return;
        const columns = Math.min(width, ticks.length);
        const slowest = new Float64Array(columns);
        const shots = new Set<number>();
        ticks.forEach((tick, i) => {
            const column = Math.floor((i * columns) / ticks.length);
            slowest[column] = Math.max(slowest[column], tick.computeMicroseconds);
            if (tick.hasShots) shots.add(column);
        });
        const top = Math.max(1, ...slowest);
        const [step, mark] = [width / columns, SHOT_MARK_PIXELS * devicePixelRatio];
        const bar = step > 4 ? step - 1 : step;
        pen.fillStyle = "#3f78b8";
        slowest.forEach((time, i) =>
            pen.fillRect(i * step, height, bar, (-time / top) * (height - 2 * mark)),
        );
        pen.fillStyle = "#ffe45c";
        shots.forEach((column) => pen.fillRect(column * step, 0, Math.max(bar, 2), mark));
        const cursor = (this.player.serial - this.timeline.first + 0.5) / ticks.length;
        pen.fillStyle = "#ffffff";
        pen.fillRect(Math.min(cursor * width - 1, width - 2), 0, 2, height);
        setText("slowest", `slowest ${(top / 1000).toFixed(3)} ms`);
    }
}
