/** The rules. Collide answers all that is geometry, in one round trip a tick. */
import {
    type Client,
    type Contact,
    Event,
    type Hits,
    Motion,
    type MoveResults,
    Pick,
    TickBuilder,
    type Vec3,
    eachContact,
    eachHit,
    hitAt,
    layers,
    shapes,
    vec3At,
} from "collide-client";
import {
    BLOCKS,
    EYE_HEIGHT,
    PICKUPS,
    PLAYER_HALF_HEIGHT,
    PLAYER_RADIUS,
    RELOAD_TICKS,
    SPAWNS,
    TICK_HZ,
} from "./level.js";
import { type Command, type News, Player, type Shot, State, toPoint, toVec3 } from "./state.js";
import { add, withLength } from "./vec.js";

/** Also the furthest back that a shooter can claim to be. */
export const HISTORY_TICKS = 32;

const RUN_SPEED = 6;
const JUMP_SPEED = 6;
const GRAVITY = 20;
const ROCKET_SPEED = 30;
const ROCKET_TICKS = 2 * TICK_HZ;
const MAX_ROCKETS = 3;
const BLAST_RADIUS = 2;
const RESTOCK_TICKS = 2 * TICK_HZ;
const HEALTH = 100;
const SHOT_DAMAGE = 4;
const BLAST_DAMAGE = 40;

enum Layer {
    Level,
    Player,
    Rocket,
    Pickup,
}

interface Fighter {
    shown: Player;
    command: Command;
    rising: number;
    reloadedAt: number;
    /** Where its eye was in each tick of the history. */
    eyes: Vec3[];
}

interface Rocket {
    owner: Fighter;
    at: Vec3;
    step: Vec3;
    endsAt: number;
}

function eyeOf({ shown }: Fighter): Vec3 {
    return add(toVec3(shown.at), [0, EYE_HEIGHT, 0]);
}

export class Game {
    readonly state = new State({ tick: 0 });
    readonly #tick = new TickBuilder();
    readonly #fighters = new Map<number, Fighter>();
    readonly #rockets = new Map<number, Rocket>();
    /** Each with the tick in which it is next put. */
    readonly #pickups = new Map<number, { at: Vec3; dueAt: number }>();
    /** What to do with the hits of each query of the coming tick. */
    #verdicts: ((hits: Hits) => void)[] = [];
    #news: News[] = [];
    #lastId = 0;
    #spawns = 0;

    constructor(
        private readonly collide: Client,
        private readonly rewinds: boolean,
    ) {
        for (const { centre, halfExtents } of BLOCKS) {
            const shape = shapes.box(...halfExtents);
            const pose = { position: centre };
            this.#tick.put({ id: ++this.#lastId, shape, pose, motion: Motion.Static });
        }
        PICKUPS.forEach((at) => this.#pickups.set(++this.#lastId, { at, dueAt: 0 }));
    }

    join(session: string): void {
        const shown = new Player({
            id: ++this.#lastId,
            at: toPoint(SPAWNS[0]),
            health: 0,
            rockets: 0,
            kills: 0,
            deaths: 0,
        });
        const command = { run: [0, 0, 0] as Vec3, jump: false };
        this.state.players.set(session, shown);
        this.#fighters.set(shown.id, { shown, command, rising: 0, reloadedAt: 0, eyes: [] });
    }

    leave(session: string): void {
        const fighter = this.#fighterOf(session);
        if (fighter !== undefined) {
            this.#tick.remove(fighter.shown.id);
            this.#fighters.delete(fighter.shown.id);
            this.state.players.delete(session);
        }
    }

    command(session: string, command: Command): void {
        const fighter = this.#fighterOf(session);
        if (fighter !== undefined) {
            // Two can come within one tick, and the first one's trigger pull still counts.
            const { shot = command.shot, rocket = command.rocket } = fighter.command;
            fighter.command = { ...command, shot, rocket };
        }
    }

    /** Plays one tick, and returns what happened in it. */
    async step(): Promise<News[]> {
        const fighters = [...this.#fighters.values()];
        this.#restock();
        for (const fighter of fighters) {
            this.#respawn(fighter);
            this.#run(fighter);
            this.#fire(fighter);
        }
        this.#flyRockets();
        const verdicts = this.#verdicts.splice(0);

        const result = await this.collide.tick(this.#tick);

        this.state.tick = result.number;
        fighters.forEach((fighter, row) => this.#followMove(fighter, result.moves, row));
        // A query that was refused, as for a tick that is too old, has no hits.
        verdicts.forEach((verdict, index) => verdict(result.answers[index].hits));
        // Rows come by pair, and only the first thing that a rocket met counts.
        const touches = [...eachContact(result.contacts, Event.Begin)];
        touches.sort((a, b) => a.time - b.time).forEach((touch) => this.#followTouch(touch));
        return this.#news.splice(0);
    }

    #fighterOf(session: string): Fighter | undefined {
        return this.#fighters.get(this.state.players.get(session)?.id ?? 0);
    }

    #restock(): void {
        for (const [id, { at, dueAt }] of this.#pickups) {
            if (dueAt === this.state.tick) {
                this.state.pickups.set(`${id}`, toPoint(at));
                this.#tick.put({
                    id,
                    shape: shapes.sphere(0.5),
                    pose: { position: at },
                    motion: Motion.Static,
                    layer: Layer.Pickup,
                    ignoreLayers: ~layers(Layer.Player),
                    sensor: true,
                });
            }
        }
    }

    /** A body that is put again jumps, so a rewind never finds it on the way to its spawn. */
    #respawn(fighter: Fighter): void {
        const { id, health } = fighter.shown;
        if (health <= 0) {
            const position = SPAWNS[this.#spawns++ % SPAWNS.length];
            fighter.shown.assign({ health: HEALTH, rockets: 0, at: toPoint(position) });
            fighter.rising = 0;
            this.#tick.put({
                id,
                shape: shapes.capsule(PLAYER_RADIUS, PLAYER_HALF_HEIGHT),
                pose: { position },
                layer: Layer.Player,
                group: id,
                character: { stepHeight: 0.35, snapDistance: 0.35 },
            });
        }
    }

    #run(fighter: Fighter): void {
        const { run } = fighter.command;
        const [x, , z] = withLength([run[0], 0, run[2]], RUN_SPEED / TICK_HZ);
        fighter.rising -= GRAVITY / TICK_HZ;
        this.#tick.move(fighter.shown.id, x, fighter.rising / TICK_HZ, z);
    }

    #followMove(fighter: Fighter, moves: MoveResults, row: number): void {
        const [x, y, z] = vec3At(moves.positions, row);
        fighter.shown.at.assign({ x, y, z });
        fighter.eyes[this.state.tick % HISTORY_TICKS] = eyeOf(fighter);
        if (moves.ground[row] !== 0 && fighter.rising <= 0) {
            fighter.rising = fighter.command.jump ? JUMP_SPEED : 0;
        }
    }

    #fire(fighter: Fighter): void {
        const { shown, command } = fighter;
        if (command.shot !== undefined && fighter.reloadedAt <= this.state.tick) {
            fighter.reloadedAt = this.state.tick + RELOAD_TICKS;
            this.#shoot(fighter, command.shot);
        }
        if (command.rocket !== undefined && shown.rockets > 0) {
            shown.rockets--;
            this.#launch(fighter, command.rocket);
        }
        command.shot = command.rocket = undefined;
    }

    #shoot(shooter: Fighter, { serial, aim, seen }: Shot): void {
        const { id } = shooter.shown;
        const eye = shooter.eyes[seen.toTick % HISTORY_TICKS] ?? eyeOf(shooter);
        const index = this.#tick.query({
            rays: { origins: eye, directions: aim },
            filter: { ignoreGroups: [id] },
            rewind: this.rewinds ? seen : undefined,
        });
        this.#verdicts[index] = (hits) => {
            const victim = this.#fighters.get(hitAt(hits, 0)?.body ?? 0);
            this.#news.push({ kind: "shot", player: id, serial, victim: victim?.shown.id ?? 0 });
            this.#hurt(victim, shooter, SHOT_DAMAGE);
        };
    }

    /** A transform in the same tick sweeps it from the muzzle. As a sensor it blocks nobody. */
    #launch(owner: Fighter, aim: Vec3): void {
        const id = ++this.#lastId;
        const at = eyeOf(owner);
        const step = withLength(aim, ROCKET_SPEED / TICK_HZ);
        this.#rockets.set(id, { owner, at, step, endsAt: this.state.tick + ROCKET_TICKS });
        this.#tick.put({
            id,
            shape: shapes.sphere(0.1),
            pose: { position: at },
            layer: Layer.Rocket,
            ignoreLayers: ~layers(Layer.Level, Layer.Player),
            group: owner.shown.id,
            sensor: true,
        });
    }

    #flyRockets(): void {
        for (const [id, rocket] of this.#rockets) {
            if (rocket.endsAt <= this.state.tick) {
                this.#explode(id, rocket, rocket.at);
            } else {
                rocket.at = add(rocket.at, rocket.step);
                this.#tick.transform(id, ...rocket.at);
                this.state.rockets.set(`${id}`, toPoint(rocket.at));
            }
        }
    }

    #explode(id: number, { owner }: Rocket, where: Vec3): void {
        this.#rockets.delete(id);
        this.state.rockets.delete(`${id}`);
        const index = this.#tick.remove(id).query({
            overlaps: { shape: shapes.sphere(BLAST_RADIUS), poses: { positions: where } },
            filter: { ignoreLayers: ~layers(Layer.Player), ignoreGroups: [owner.shown.id] },
            pick: Pick.All,
        });
        this.#verdicts[index] = (hits) => {
            for (const { body } of eachHit(hits)) {
                this.#news.push({ kind: "blast", player: owner.shown.id, victim: body });
                this.#hurt(this.#fighters.get(body), owner, BLAST_DAMAGE);
            }
        };
    }

    #followTouch({ a, b, point }: Contact): void {
        // `a` is the lower id, so it is the pickup if there is one, as those were numbered first.
        const pickup = this.#pickups.get(a);
        const taker = this.#fighters.get(b)?.shown;
        if (pickup !== undefined && taker !== undefined && pickup.dueAt < this.state.tick) {
            pickup.dueAt = this.state.tick + RESTOCK_TICKS;
            taker.rockets = MAX_ROCKETS;
            this.state.pickups.delete(`${a}`);
            this.#tick.remove(a);
            this.#news.push({ kind: "pickup", player: b });
        }
        for (const id of [a, b]) {
            const rocket = this.#rockets.get(id);
            if (rocket !== undefined) {
                this.#explode(id, rocket, point);
            }
        }
    }

    #hurt(victim: Fighter | undefined, by: Fighter, damage: number): void {
        if (victim !== undefined && victim.shown.health > 0) {
            victim.shown.health -= damage;
            if (victim.shown.health <= 0) {
                victim.shown.deaths++;
                by.shown.kills++;
                this.#news.push({ kind: "kill", player: by.shown.id, victim: victim.shown.id });
            }
        }
    }
}
