/** Which tick is shown: the newest, one that is paused, or one that plays at its recorded pace. */
import type { WorldState } from "./state.js";
import type { Timeline } from "./timeline.js";

/** A pause in a match is cut to this. */
const LONGEST_PAUSE_MS = 1000;

export type Mode = "live" | "paused" | "playing";

export class Player {
    mode: Mode;
    speed = 1;
    private own?: WorldState;
    private wanted = 0;
    private seeking = false;
    /** Of the match's time, played since the wanted tick. */
    private creditMs = 0;
    private lastMs?: number;

    constructor(
        private readonly timeline: Timeline,
        readonly isLive: boolean,
        private readonly onChange: () => void,
    ) {
        this.mode = isLive ? "live" : "paused";
    }

    /** Undefined until there is a tick. */
    get state(): WorldState | undefined {
        const { head } = this.timeline;
        return this.mode === "live" && head.serial >= head.firstSerial ? head : this.own;
    }

    get serial(): number {
        return this.mode === "live" ? this.timeline.last : this.timeline.clamp(this.wanted);
    }

    pauseAt(serial: number): void {
        if (this.timeline.ticks.length === 0) return;
        if (this.mode === "live") this.own = this.state?.clone();
        this.mode = "paused";
        void this.seek(serial);
    }

    goToEnd(): void {
        if (!this.isLive) return this.pauseAt(this.timeline.last);
        this.mode = "live";
        this.own = undefined;
        this.onChange();
    }

    toggle(): void {
        if (this.mode !== "paused") return this.pauseAt(this.serial);
        if (this.timeline.ticks.length === 0) return;
        const restarts = !this.isLive && this.serial === this.timeline.last;
        this.mode = "playing";
        this.creditMs = 0;
        this.lastMs = undefined;
        void this.seek(restarts ? this.timeline.first : this.serial);
    }

    /** To the nearest tick with a shot, in the direction 1 or -1. */
    goToShot(direction: number): void {
        const { timeline } = this;
        for (let at = this.serial + direction; at === timeline.clamp(at); at += direction) {
            if (timeline.at(at).hasShots) return this.pauseAt(at);
        }
    }

    /** Call it for each frame while playing. */
    advance(nowMs: number): void {
        this.creditMs += this.speed * Math.min(nowMs - (this.lastMs ?? nowMs), LONGEST_PAUSE_MS);
        this.lastMs = nowMs;
        let serial = this.serial;
        for (; serial < this.timeline.last; serial++) {
            const [from, to] = [this.timeline.at(serial), this.timeline.at(serial + 1)];
            const gapMs = Math.min(to.milliseconds - from.milliseconds, LONGEST_PAUSE_MS);
            if (gapMs > this.creditMs) break;
            this.creditMs -= Math.max(0, gapMs);
        }
        if (serial === this.timeline.last) this.goToEnd();
        else if (serial !== this.wanted) void this.seek(serial);
    }

    private async seek(serial: number): Promise<void> {
        this.wanted = this.timeline.clamp(serial);
        if (this.seeking) return;
        this.seeking = true;
        try {
            for (let reached = -1; reached !== this.wanted;) {
                reached = this.wanted;
                if (this.own?.serial === reached) continue;
                this.own = await this.timeline.stateAt(reached, this.own);
            }
        } finally {
            this.seeking = false;
            this.onChange();
        }
    }
}
