/** A Node server that uses Collide over TCP on loopback, with the client's defaults. */
import { type ChildProcess, spawn } from "node:child_process";
import { readFileSync, readdirSync } from "node:fs";
import { createInterface } from "node:readline";
import {
    type Client,
    Motion,
    Pick,
    type Query,
    type Shape,
    TickBuilder,
    connect,
    layers,
    shapes,
} from "collide-client";
import {
    BONES,
    CHARACTER,
    type Engine,
    HISTORY_TICKS,
    HITBOXES,
    type Match,
    PLAYERS,
    PLAYER_SHAPE,
    PROJECTILES,
    PROJECTILE_SHAPE,
    ROW,
    SHOTS,
    SIGHTS,
    type Squad,
    type Tally,
} from "./match.js";

const FIRST_PLAYER = 1;
const FIRST_HITBOX = FIRST_PLAYER + PLAYERS;
const LEVEL = FIRST_HITBOX + HITBOXES;

enum Layer {
    Level,
    Player,
    Hitbox,
}

const SIGHTS_IGNORE = ~layers(Layer.Level);
const SHOTS_IGNORE = layers(Layer.Player);

async function addressOf(log: NodeJS.ReadableStream): Promise<string> {
    for await (const line of createInterface(log)) {
        if (line.includes("listening on")) {
            return line.slice(line.lastIndexOf(" ") + 1);
        }
    }
    throw new Error("collided did not start");
}

/** Casts as the protocol's columns. */
class Casts {
    readonly origins: Float64Array;
    readonly ends: Float64Array;
    readonly directions: Float32Array;
    readonly lengths: Float32Array;

    constructor(count: number) {
        this.origins = new Float64Array(3 * count);
        this.ends = new Float64Array(3 * count);
        this.directions = new Float32Array(3 * count);
        this.lengths = new Float32Array(count);
    }

    /** Takes the `index`th run of as many rows as it holds. */
    fill(rows: Float32Array, index: number): this {
        const count = this.lengths.length;
        for (let i = 0, at = ROW * count * index; i < count; i++, at += ROW) {
            this.lengths[i] = rows[at + 6];
            for (let k = 0; k < 3; k++) {
                this.origins[3 * i + k] = rows[at + k];
                this.directions[3 * i + k] = rows[at + 3 + k];
                this.ends[3 * i + k] = rows[at + k] + rows[at + 3 + k] * rows[at + 6];
            }
        }
        return this;
    }

    rays(): Query["rays"] {
        return { origins: this.origins, directions: this.directions, lengths: this.lengths };
    }
}

export class CollideEngine implements Engine {
    readonly #tick = new TickBuilder();
    readonly #sights = new Casts(SIGHTS);
    readonly #projectiles = new Casts(PROJECTILES);
    readonly #shots = Array.from({ length: SHOTS }, () => new Casts(1));

    private constructor(
        private readonly daemon: ChildProcess,
        private readonly client: Client,
        private readonly match: Match,
        private readonly squad: Squad,
    ) {}

    static async start(match: Match, squad: Squad): Promise<Engine> {
        const program = `${process.env.COLLIDE_BIN ?? "build/bin"}/collided`;
        const daemon = spawn(program, ["--listen", "127.0.0.1:0", "--workers", "1"], { env: {} });
        process.on("exit", () => daemon.kill());
        const client = await connect(await addressOf(daemon.stderr));
        const engine = new CollideEngine(daemon, client, match, squad);
        await engine.#populate();
        return engine;
    }

    async tick(frame: number): Promise<Tally> {
        const { poses } = this.match;
        const { displacements: steps, positions, grounded } = this.squad;
        for (let i = 0, at = ROW * HITBOXES * frame; i < HITBOXES; i++, at += ROW) {
            this.#tick
                .transform(FIRST_HITBOX + i, poses[at], poses[at + 1], poses[at + 2])
                .rotation(poses[at + 3], poses[at + 4], poses[at + 5], poses[at + 6]);
        }
        for (let i = 0; i < PLAYERS; i++) {
            this.#tick.move(FIRST_PLAYER + i, steps[3 * i], steps[3 * i + 1], steps[3 * i + 2]);
        }
        this.#addQueries(frame);

        const { moves, answers } = await this.client.tick(this.#tick);

        positions.set(moves.positions);
        moves.ground.forEach((body, i) => (grounded[i] = body === 0 ? 0 : 1));
        const shots = answers.slice(2).filter(({ hits }) => hits.rows.length > 0);
        return {
            sights_blocked: answers[0].hits.rows.length,
            projectile_hits: answers[1].hits.rows.length,
            shots_on_hitboxes: shots.filter(({ hits }) => hits.bodies[0] !== LEVEL).length,
            count: shots.length,
            sum: shots.reduce((sum, { hits }) => sum + hits.distances[0], 0),
        };
    }

    outsideSeconds(): number {
        const tasks = `/proc/${this.daemon.pid}/task`;
        const spent = readdirSync(tasks).map((task) => readFileSync(`${tasks}/${task}/schedstat`));
        return 1e-9 * spent.reduce((sum, text) => sum + parseInt(`${text}`), 0);
    }

    stop(): void {
        this.client.disconnect();
        this.daemon.kill();
    }

    #capsule(shape: number): Shape {
        return shapes.capsule(this.match.radius(shape), this.match.halfHeight(shape));
    }

    async #populate(): Promise<void> {
        const { vertices, triangles, poses } = this.match;
        await this.client.open({ world: "match", settings: { historyTicks: HISTORY_TICKS } });
        await this.client.registerShape(1, shapes.mesh(vertices, triangles));
        this.#tick.put({ id: LEVEL, shape: { id: 1 }, motion: Motion.Static });
        for (let i = 0; i < PLAYERS; i++) {
            this.#tick.put({
                id: FIRST_PLAYER + i,
                shape: this.#capsule(PLAYER_SHAPE),
                pose: { position: this.squad.positions.subarray(3 * i, 3 * i + 3) },
                layer: Layer.Player,
                group: i + 1,
                character: CHARACTER,
            });
        }
        for (let i = 0; i < HITBOXES; i++) {
            const pose = poses.subarray(ROW * i, ROW * (i + 1));
            this.#tick.put({
                id: FIRST_HITBOX + i,
                shape: this.#capsule(i % BONES),
                pose: { position: pose.subarray(0, 3), rotation: pose.subarray(3) },
                motion: Motion.Discrete,
                layer: Layer.Hitbox,
                ignoreLayers: ~layers(),
                group: Math.floor(i / BONES) + 1,
            });
        }
        await this.client.tick(this.#tick);
    }

    #addQueries(frame: number): void {
        const { match } = this;
        const rays = this.#sights.fill(match.sights, frame).rays();
        this.#tick.query({ rays, pick: Pick.Any, filter: { ignoreLayers: SIGHTS_IGNORE } });

        const { origins, ends } = this.#projectiles.fill(match.projectiles, frame);
        const owners = match.projectileOwners.subarray(
            frame * PROJECTILES,
            (frame + 1) * PROJECTILES,
        );
        const shape = shapes.sphere(match.radius(PROJECTILE_SHAPE));
        this.#tick.query({
            sweeps: { shape, starts: { positions: origins }, ends: { positions: ends } },
            filter: { ignoreLayers: SHOTS_IGNORE, ignoreGroups: owners.map((owner) => owner + 1) },
        });

        this.#shots.forEach((shot, i) => {
            const row = frame * SHOTS + i;
            // Frame 0 was tick 1.
            const fromTick = Math.floor(match.shotMoments[row]) + 1;
            this.#tick.query({
                rays: shot.fill(match.shots, row).rays(),
                filter: { ignoreLayers: SHOTS_IGNORE, ignoreGroups: [match.shooters[row] + 1] },
                rewind: { fromTick, toTick: fromTick + 1, blend: match.shotMoments[row] % 1 },
            });
        });
    }
}
