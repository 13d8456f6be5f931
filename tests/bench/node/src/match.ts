/** The shooter's workload and rules, as `driver/match.c` has them. */
import { readFileSync } from "node:fs";
import { join } from "node:path";

export const HZ = 128;
export const HISTORY_TICKS = 128;
export const PLAYERS = 64;
export const BONES = 15;
export const HITBOXES = PLAYERS * BONES;
export const SIGHTS = 256;
export const PROJECTILES = 18;
export const SHOTS = 8;
export const PLAYER_SHAPE = BONES;
export const PROJECTILE_SHAPE = BONES + 1;
export const CHARACTER = {
    stepHeight: 0.35,
    snapDistance: 0.2,
    skin: 0.01,
    maxSlope: (50 * Math.PI) / 180,
};
/** The numbers in a pose, and in a cast. */
export const ROW = 7;

const TOP_SPEED = 7;
const JUMP_SPEED = 5;
const GRAVITY = 20;

function bytesOf(folder: string, name: string): ArrayBuffer {
    return new Uint8Array(readFileSync(join(folder, `${name}.bin`))).buffer;
}

export class Match {
    readonly vertices: Float32Array;
    readonly triangles: Uint32Array;
    readonly sizes: Float32Array;
    readonly routes: Float32Array;
    readonly jumps: Uint32Array;
    readonly poses: Float32Array;
    readonly sights: Float32Array;
    readonly projectiles: Float32Array;
    readonly projectileOwners: Uint32Array;
    readonly shots: Float32Array;
    readonly shooters: Uint32Array;
    readonly shotMoments: Float32Array;
    readonly frames: number;

    constructor(folder: string) {
        const header = JSON.parse(readFileSync(join(folder, "header.json"), "utf8"));
        const level = join(folder, "..", header.level);
        this.vertices = new Float32Array(bytesOf(level, "vertices"));
        this.triangles = new Uint32Array(bytesOf(level, "triangles"));
        this.sizes = new Float32Array(bytesOf(folder, "shape_size"));
        this.routes = new Float32Array(bytesOf(folder, "routes"));
        this.jumps = new Uint32Array(bytesOf(folder, "jumps"));
        this.poses = new Float32Array(bytesOf(folder, "poses"));
        this.sights = new Float32Array(bytesOf(folder, "sights"));
        this.projectiles = new Float32Array(bytesOf(folder, "projectiles"));
        this.projectileOwners = new Uint32Array(bytesOf(folder, "projectile_owners"));
        this.shots = new Float32Array(bytesOf(folder, "shots"));
        this.shooters = new Uint32Array(bytesOf(folder, "shooters"));
        this.shotMoments = new Float32Array(bytesOf(folder, "shot_moments"));
        this.frames = this.jumps.length / PLAYERS;
    }

    radius(shape: number): number {
        return this.sizes[3 * shape];
    }

    halfHeight(shape: number): number {
        return this.sizes[3 * shape + 1];
    }
}

/** The players, who go on from wherever an engine left them. */
export class Squad {
    readonly positions: Float64Array;
    readonly grounded = new Uint8Array(PLAYERS);
    readonly displacements = new Float32Array(3 * PLAYERS);
    readonly #rising = new Float32Array(PLAYERS);

    constructor(private readonly match: Match) {
        this.positions = Float64Array.from(match.routes.subarray(0, 3 * PLAYERS));
    }

    steer(frame: number): void {
        for (let i = 0; i < PLAYERS; i++) {
            const row = frame * PLAYERS + i;
            const x = this.match.routes[3 * row] - this.positions[3 * i];
            const z = this.match.routes[3 * row + 2] - this.positions[3 * i + 2];
            const share = Math.min(1, TOP_SPEED / HZ / Math.max(Math.hypot(x, z), 1e-9));
            if (this.grounded[i] && this.#rising[i] <= 0) {
                this.#rising[i] = this.match.jumps[row] ? JUMP_SPEED : 0;
            }
            this.#rising[i] -= GRAVITY / HZ;
            this.displacements.set([share * x, this.#rising[i] / HZ, share * z], 3 * i);
        }
    }
}

/** A tick's answers, under the names that the runner compares. */
export interface Tally {
    sights_blocked: number;
    projectile_hits: number;
    shots_on_hitboxes: number;
    /** Of the shots that hit anything, and of their distances. */
    count: number;
    sum: number;
}

export interface Engine {
    /** Plays a frame, and leaves the moves' results in the squad. */
    tick(frame: number): Tally | Promise<Tally>;
    /** The CPU time so far of whatever works for it outside this process. */
    outsideSeconds(): number;
    stop(): void;
}
