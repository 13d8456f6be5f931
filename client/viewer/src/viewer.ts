/** Ties the timeline to the picture and the panels. It draws only when something has changed. */
import type { Vector3 } from "three";
import { pickBody, pickCast } from "./draw/pick.js";
import { Picture } from "./draw/picture.js";
import { type BodyChoice, type CastChoice, isShown, type Sight } from "./draw/sight.js";
import { Stage } from "./draw/stage.js";
import { ContactMeter } from "./measure/contacts.js";
import { findMiss } from "./measure/miss.js";
import type { About } from "./net/http.js";
import { samplePoints } from "./shapes/sample.js";
import { readBookmark, writeBookmark } from "./ui/bookmark.js";
import { find, setText } from "./ui/dom.js";
import { FilterBar } from "./ui/filters.js";
import { Inspector } from "./ui/inspector.js";
import { Log, type LogItem } from "./ui/log.js";
import { Transport } from "./ui/transport.js";
import { count } from "./ui/words.js";
import { type Cast, pointAlong } from "./world/activity.js";
import { Player } from "./world/player.js";
import { stateSeenBy } from "./world/rewind.js";
import { Column, isStatic } from "./world/state.js";
import type { Timeline } from "./world/timeline.js";

const PANEL_INTERVAL_MS = 150;
const CLICK_PIXELS = 5;
const SHOT_VIEW_METRES = 5;

export class Viewer {
    private readonly redraw = (): void => {
        this.frame ??= requestAnimationFrame((nowMs) => {
            try {
                this.draw(nowMs);
            } finally {
                // Only now, so that a camera that moves in drawing asks for no further frame.
                this.frame = undefined;
            }
            if (this.player.mode === "playing") this.redraw();
        });
    };
    private readonly canvas = find<HTMLCanvasElement>("scene");
    private readonly follow = find<HTMLInputElement>("follow");
    private readonly bookmark = readBookmark();
    private readonly filterBar = new FilterBar(this.redraw);
    private readonly meter = new ContactMeter(this.redraw);
    private readonly log = new Log((item) => this.chooseItem(item), this.redraw);
    private readonly player: Player;
    private readonly stage: Stage;
    private readonly picture: Picture;
    private readonly inspector: Inspector;
    private readonly transport: Transport;
    private choice: { body?: BodyChoice; shot?: CastChoice } = {};
    private frame?: number;
    private panelTimer?: number;
    private hasFramed = false;
    private hasHadBodies = false;

    constructor(
        private readonly timeline: Timeline,
        about: About,
        up: Vector3,
    ) {
        this.player = new Player(timeline, about.kind === "world", this.redraw);
        this.stage = new Stage(this.canvas, up, this.redraw);
        this.picture = new Picture(this.stage, this.redraw);
        this.stage.scene.add(this.picture);
        this.inspector = new Inspector(about.materials);
        this.transport = new Transport(this.player, timeline);
        this.listen();
    }

    /** The timeline has one more. */
    onTick(): void {
        const { player, timeline } = this;
        // A recording opens at its first tick with anything to see, or at the bookmark.
        if (!player.isLive && (!this.hasHadBodies || timeline.head.tick === this.bookmark.tick)) {
            player.pauseAt(timeline.last);
        }
        this.hasHadBodies ||= timeline.head.bodies.size > 0;
        if (player.mode === "live") this.redraw();
        else this.showPanelsSoon();
    }

    private get sight(): Sight | undefined {
        const { state } = this.player;
        return state && { state, filters: this.filterBar.read(), ...this.choice };
    }

    private listen(): void {
        let pressed: PointerEvent | undefined;
        this.canvas.addEventListener("pointerdown", (event) => (pressed = event));
        this.canvas.addEventListener("click", (event) => {
            const dragged = pressed && Math.hypot(event.x - pressed.x, event.y - pressed.y);
            if (!dragged || dragged < CLICK_PIXELS) this.chooseAt(event);
        });
        this.canvas.addEventListener("dblclick", () => {
            const { body, shot } = this.choice;
            if (shot) this.frameChoice();
            else if (body?.spot)
                this.stage.centre(body.spot.point, this.stage.controls.getDistance() / 2);
        });
        this.follow.addEventListener("input", this.redraw);
        find("frame").addEventListener("click", () => this.frameChoice());
        find("clear").addEventListener("click", () => this.choose({}));
        // A chosen shot hides all others.
        for (const id of ["previous-shot", "next-shot"]) {
            find(id).addEventListener("click", () => this.choose({ body: this.choice.body }));
        }
    }

    private choose(choice: { body?: BodyChoice; shot?: CastChoice }): void {
        this.choice = choice;
        this.redraw();
    }

    private chooseAt(event: MouseEvent): void {
        const { sight, stage } = this;
        if (!sight) return;
        const caster = stage.casterAt(event);
        const body = pickBody(
            { ...sight, state: sight.shot?.findings?.seen ?? sight.state },
            caster,
        );
        const metres = body?.spot?.point.distanceTo(stage.camera.position) ?? Infinity;
        const cast = pickCast(sight, caster, CLICK_PIXELS * stage.radiansAPixel, metres);
        if (!cast) this.choose({ body });
        else if (cast !== sight.shot?.cast) void this.chooseCast(cast);
    }

    private chooseItem(item: LogItem): void {
        if ("hits" in item) return void this.chooseCast(item).then(() => this.frameChoice());
        const bodies = this.player.state?.bodies;
        this.player.pauseAt(item.serial);
        if ("message" in item) return;
        const first = bodies?.get(item.a);
        this.choose({ body: { id: first && !isStatic(first) ? item.a : item.b } });
    }

    private async chooseCast(cast: Cast): Promise<void> {
        const shot: CastChoice = { cast };
        this.player.pauseAt(cast.serial);
        this.choose({ shot });
        const seen = await stateSeenBy(cast, this.timeline);
        shot.findings = { seen, miss: seen && (await findMiss(cast, seen)) };
        this.redraw();
    }

    private frameChoice(): void {
        const { sight, stage } = this;
        if (!sight) return;
        const body = sight.body && sight.state.bodies.get(sight.body.id);
        if (sight.shot) {
            const { cast, findings } = sight.shot;
            const end = pointAlong(cast, Number.isFinite(cast.reach) ? cast.reach : 0);
            const point = findings?.miss?.onPath ?? cast.hits[0]?.place?.point ?? end;
            stage.centre(point, SHOT_VIEW_METRES + 3 * (findings?.miss?.metres ?? 0));
        } else if (body) {
            stage.frame(samplePoints(sight.state, [body]));
        } else {
            this.frameAll(sight);
        }
    }

    /** False if there is nothing to see. */
    private frameAll({ state, filters }: Sight): boolean {
        const shown = [...state.bodies.values()].filter((body) => isShown(body, filters));
        const points = samplePoints(state, shown);
        if (points.length === 0) return false;
        this.stage.surround(points);
        this.stage.frame(points);
        return true;
    }

    private aim(sight: Sight): void {
        if (!this.hasFramed && (this.hasFramed = this.frameAll(sight))) {
            const { eye, at } = this.bookmark;
            if (eye && at) this.stage.look(eye, at);
        }
        const followed = this.follow.checked && sight.body && sight.state.bodies.get(sight.body.id);
        if (followed) this.stage.centre(sight.state.vectorOf(followed, Column.POSITION));
        this.stage.settleOrigin();
    }

    private draw(nowMs: number): void {
        const { player, stage } = this;
        if (player.mode === "playing") player.advance(nowMs);
        if (player.mode !== "paused") this.choice.shot = undefined;
        const { sight } = this;
        if (sight) {
            this.aim(sight);
            this.picture.compose(sight, this.meter.rows(sight.state));
            stage.render();
            this.meter.want(sight.state, stage.controls.target, sight.body?.id);
            setText("tick", `Tick ${sight.state.tick}`);
        }
        this.showPanelsSoon();
    }

    private showPanelsSoon(): void {
        this.panelTimer ??= setTimeout(() => {
            this.panelTimer = undefined;
            this.showPanels();
        }, PANEL_INTERVAL_MS);
    }

    private showPanels(): void {
        const { sight, player, stage } = this;
        if (!sight) return;
        const { state } = sight;
        const isMoving = player.mode !== "paused";
        setText(
            "census",
            `${count(state.bodies.size, "body", "bodies")}, ${count(state.pairs.size, "contact")}`,
        );
        this.transport.show();
        this.filterBar.show(state, this.picture.hierarchy.deepest);
        this.inspector.show(sight, this.meter.rows(state));
        this.log.show(state.activity, isMoving);
        if (this.hasFramed && !(isMoving && this.follow.checked)) {
            const tick = isMoving || player.isLive ? undefined : state.tick;
            writeBookmark({ eye: stage.camera.position, at: stage.controls.target, tick });
        }
    }
}
