import { Client, type Room } from "colyseus.js";
import type { Vec3 } from "collide-client";
import {
    BLOCKS,
    EYE_HEIGHT,
    PICKUPS,
    PLAYER_HALF_HEIGHT,
    PLAYER_RADIUS,
    RELOAD_TICKS,
    TICK_HZ,
} from "./level.js";
import { isClear } from "./sight.js";
import { type Command, type News, type State, toVec3 } from "./state.js";
import { add, between, withLength } from "./vec.js";

const PLAYER_EXTENTS: Vec3 = [PLAYER_RADIUS, PLAYER_RADIUS + PLAYER_HALF_HEIGHT, PLAYER_RADIUS];
/** A shot is aimed this far to one side of the centre, so a rewind that is a tick off can miss. */
const AIM_OFFSET = 0.9 * PLAYER_RADIUS;

interface Sighting {
    id: number;
    at: Vec3;
    alive: boolean;
}

interface Snapshot {
    tick: number;
    players: Map<string, Sighting>;
}

/** Plays through Colyseus, behind a lag that is counted in ticks, and aims at what it sees. */
export class Bot {
    /** Of the shots that were judged, and of those, the ones that hit whom they were aimed at. */
    shots = 0;
    hits = 0;
    /** Ticks each way. */
    readonly #delay: number;
    readonly #snapshots: Snapshot[] = [];
    readonly #outbox: Command[] = [];
    readonly #targets = new Map<number, number>();
    #goal = PICKUPS[0];
    #nextShotAt = 0;

    private constructor(
        readonly room: Room<State>,
        lagMs: number,
        private seed: number,
    ) {
        this.#delay = Math.round((lagMs / 2000) * TICK_HZ);
        room.onStateChange((state) => this.#hear(state));
        room.onMessage("news", (news: News) => {
            if (
                news.kind === "shot" &&
                news.player === room.state.players.get(room.sessionId)?.id
            ) {
                this.shots++;
                this.hits += news.victim === this.#targets.get(news.serial) ? 1 : 0;
                this.#targets.delete(news.serial);
            }
        });
    }

    /** `lagMs` is the round trip. */
    static async join(url: string, roomName: string, lagMs: number, seed: number): Promise<Bot> {
        return new Bot(await new Client(url).joinOrCreate<State>(roomName), lagMs, seed);
    }

    #random(): number {
        this.seed = (this.seed * 48271) % 2147483647;
        return this.seed / 2147483647;
    }

    #hear({ tick, players }: State): void {
        if (tick === this.#snapshots.at(-1)?.tick) {
            return;
        }
        const snapshot: Snapshot = { tick, players: new Map() };
        players.forEach(({ id, at, health }, session) => {
            snapshot.players.set(session, { id, at: toVec3(at), alive: health > 0 });
        });
        this.#snapshots.push(snapshot);
        if (this.#snapshots.length === this.#delay + 2) {
            this.#outbox.push(this.#decide(this.#snapshots[0], this.#snapshots[1]));
            this.#snapshots.shift();
        }
        this.room.send("command", this.#outbox.length > this.#delay ? this.#outbox.shift() : {});
    }

    #decide(older: Snapshot, newer: Snapshot): Command {
        const self = newer.players.get(this.room.sessionId) as Sighting;
        if (Math.hypot(...between(self.at, this.#goal)) < 1 || this.#random() < 1 / TICK_HZ) {
            this.#goal = PICKUPS[Math.floor(this.#random() * PICKUPS.length)];
        }
        const command = { run: between(self.at, this.#goal), jump: this.#random() < 0.01 };
        const reloaded = newer.tick >= this.#nextShotAt && older.tick > 0;
        return reloaded ? { ...command, ...this.#attack(self, older, newer) } : command;
    }

    /** Others are drawn somewhere between two snapshots, unless they respawn in between. */
    #draw(older: Snapshot, newer: Snapshot, blend: number): Sighting[] {
        return [...older.players]
            .filter(([session]) => session !== this.room.sessionId)
            .map(([session, was]) => {
                const now = was.alive ? (newer.players.get(session) ?? was) : was;
                return { ...was, at: add(was.at, between(was.at, now.at), blend) };
            });
    }

    #attack(self: Sighting, older: Snapshot, newer: Snapshot): Partial<Command> {
        const seen = { fromTick: older.tick, toTick: newer.tick, blend: this.#random() };
        const others = this.#draw(older, newer, seen.blend);
        const target = others[Math.floor(this.#random() * others.length)];
        if (!target?.alive) {
            return {};
        }
        const eye = add(self.at, [0, EYE_HEIGHT, 0]);
        const [x, , z] = between(eye, target.at);
        const spot = add(target.at, withLength([z, 0, -x], AIM_OFFSET), 2 * this.#random() - 1);
        const bystanders = others
            .filter((other) => other !== target)
            .map(({ at }) => ({ centre: at, halfExtents: PLAYER_EXTENTS }));
        if (!isClear(eye, spot, [...BLOCKS, ...bystanders])) {
            return {};
        }
        const aim = between(eye, spot);
        this.#nextShotAt = newer.tick + RELOAD_TICKS;
        this.#targets.set(newer.tick, target.id);
        return { shot: { serial: newer.tick, aim, seen }, rocket: aim };
    }
}
