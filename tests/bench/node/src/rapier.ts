/**
 * A Node server that runs Rapier in process, written to be as fast as we could make it. Rapier has
 * no history, and posing 960 colliders in each tick is dear, so the hitboxes stay out of its world:
 * the server culls them by bounding spheres, and Rapier tests only those that are left.
 */
import RAPIER from "@dimforge/rapier3d-compat";
import {
    BONES,
    CHARACTER,
    type Engine,
    HITBOXES,
    HZ,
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

const PELVIS = 2;
/** No part of a player is further from its pelvis. */
const PLAYER_REACH = 1.3;
const STILL = { x: 0, y: 0, z: 0 };

function read(into: RAPIER.Vector, values: ArrayLike<number>, at: number): RAPIER.Vector {
    into.x = values[at];
    into.y = values[at + 1];
    into.z = values[at + 2];
    return into;
}

export class RapierEngine implements Engine {
    readonly #world = new RAPIER.World(STILL);
    readonly #controller = this.#world.createCharacterController(CHARACTER.skin);
    readonly #level: RAPIER.Collider;
    readonly #players: RAPIER.Collider[];
    /** These are in no broadphase, and are posed for each test. */
    readonly #bones: RAPIER.Collider[];
    readonly #projectile: RAPIER.Collider;
    readonly #ray = new RAPIER.Ray({ ...STILL }, { ...STILL });
    readonly #vector = { ...STILL };

    private constructor(
        private readonly match: Match,
        private readonly squad: Squad,
    ) {
        const { ColliderDesc } = RAPIER;
        const world = this.#world;
        const capsule = (shape: number): RAPIER.ColliderDesc =>
            ColliderDesc.capsule(match.halfHeight(shape), match.radius(shape));
        world.timestep = 1 / HZ;
        this.#level = world.createCollider(ColliderDesc.trimesh(match.vertices, match.triangles));
        this.#players = Array.from({ length: PLAYERS }, (_, i) => {
            const [x, y, z] = squad.positions.subarray(3 * i);
            return world.createCollider(capsule(PLAYER_SHAPE).setTranslation(x, y, z));
        });
        this.#bones = Array.from({ length: BONES }, (_, bone) =>
            world.createCollider(capsule(bone).setEnabled(false)),
        );
        const ball = ColliderDesc.ball(match.radius(PROJECTILE_SHAPE));
        this.#projectile = world.createCollider(ball.setEnabled(false));
        this.#controller.enableAutostep(CHARACTER.stepHeight, 0.01, false);
        this.#controller.enableSnapToGround(CHARACTER.snapDistance);
        this.#controller.setMaxSlopeClimbAngle(CHARACTER.maxSlope);
        this.#controller.setMinSlopeSlideAngle(CHARACTER.maxSlope);
        // This saves over a quarter of the moves' time. Any more, and it makes the players faster.
        this.#controller.setNormalNudgeFactor(CHARACTER.skin / 2);
        world.step();
    }

    static async start(match: Match, squad: Squad): Promise<Engine> {
        await RAPIER.init();
        return new RapierEngine(match, squad);
    }

    tick(frame: number): Tally {
        const tally = {
            sights_blocked: 0,
            projectile_hits: 0,
            shots_on_hitboxes: 0,
            count: 0,
            sum: 0,
        };
        this.#players.forEach((player, i) => this.#move(player, i));
        // Only a step brings the broadphase up to date.
        this.#world.step();
        for (let row = frame * SIGHTS; row < (frame + 1) * SIGHTS; row++) {
            const length = this.#aim(this.match.sights, row);
            tally.sights_blocked += this.#level.intersectsRay(this.#ray, length) ? 1 : 0;
        }
        for (let row = frame * PROJECTILES; row < (frame + 1) * PROJECTILES; row++) {
            tally.projectile_hits += this.#fly(row, frame) < Infinity ? 1 : 0;
        }
        for (let row = frame * SHOTS; row < (frame + 1) * SHOTS; row++) {
            this.#shoot(row, tally);
        }
        return tally;
    }

    outsideSeconds(): number {
        return 0;
    }

    stop(): void {
        this.#world.free();
    }

    #move(player: RAPIER.Collider, i: number): void {
        const { positions, displacements, grounded } = this.squad;
        this.#controller.computeColliderMovement(player, read(this.#vector, displacements, 3 * i));
        const moved = this.#controller.computedMovement(this.#vector);
        positions[3 * i] += moved.x;
        positions[3 * i + 1] += moved.y;
        positions[3 * i + 2] += moved.z;
        grounded[i] = this.#controller.computedGrounded() ? 1 : 0;
        player.setTranslation(read(this.#vector, positions, 3 * i));
    }

    /** Sets the ray, and returns its length. */
    #aim(casts: Float32Array, row: number): number {
        read(this.#ray.origin, casts, ROW * row);
        read(this.#ray.dir, casts, ROW * row + 3);
        return casts[ROW * row + 6];
    }

    /** Returns how far it got before it hit something, or Infinity. */
    #fly(row: number, frame: number): number {
        const length = this.#aim(this.match.projectiles, row);
        this.#projectile.setTranslation(this.#ray.origin);
        const cast = (other: RAPIER.Collider): number =>
            this.#projectile.castCollider(this.#ray.dir, other, STILL, 0, length, true)
                ?.time_of_impact ?? Infinity;
        const radius = this.match.radius(PROJECTILE_SHAPE);
        const owner = this.match.projectileOwners[row];
        return Math.min(cast(this.#level), this.#nearestHitbox(frame, owner, length, radius, cast));
    }

    #shoot(row: number, tally: Tally): void {
        const length = this.#aim(this.match.shots, row);
        const cast = (other: RAPIER.Collider): number => {
            const distance = other.castRay(this.#ray, length, true);
            return distance < 0 ? Infinity : distance;
        };
        const { shotMoments, shooters } = this.match;
        const wall = cast(this.#level);
        const hitbox = this.#nearestHitbox(
            shotMoments[row],
            shooters[row],
            Math.min(wall, length),
            0,
            cast,
        );
        if (Math.min(wall, hitbox) < Infinity) {
            tally.shots_on_hitboxes += hitbox < wall ? 1 : 0;
            tally.count++;
            tally.sum += Math.min(wall, hitbox);
        }
    }

    /** Of the hitboxes at a fractional frame. The workload stands in for a history, at no cost. */
    #nearestHitbox(
        moment: number,
        owner: number,
        length: number,
        radius: number,
        cast: (hitbox: RAPIER.Collider) => number,
    ): number {
        const blend = moment % 1;
        let nearest = Infinity;
        for (let player = 0; player < PLAYERS; player++) {
            const first = ROW * (Math.floor(moment) * HITBOXES + player * BONES);
            if (
                player === owner ||
                !this.#isNear(first + ROW * PELVIS, blend, length, radius + PLAYER_REACH)
            ) {
                continue;
            }
            for (let bone = 0; bone < BONES; bone++) {
                const reach = radius + this.match.radius(bone) + this.match.halfHeight(bone);
                if (this.#isNear(first + ROW * bone, blend, length, reach)) {
                    nearest = Math.min(nearest, cast(this.#pose(bone, first + ROW * bone, blend)));
                }
            }
        }
        return nearest;
    }

    #blended(at: number, blend: number, sign = 1): number {
        const { poses } = this.match;
        return blend === 0
            ? poses[at]
            : poses[at] + blend * (sign * poses[at + ROW * HITBOXES] - poses[at]);
    }

    /** Whether the ray comes within `reach` of the position at `at`. */
    #isNear(at: number, blend: number, length: number, reach: number): boolean {
        const { origin, dir } = this.#ray;
        const x = this.#blended(at, blend) - origin.x;
        const y = this.#blended(at + 1, blend) - origin.y;
        const z = this.#blended(at + 2, blend) - origin.z;
        const along = Math.min(Math.max(x * dir.x + y * dir.y + z * dir.z, 0), length);
        return (
            (x - along * dir.x) ** 2 + (y - along * dir.y) ** 2 + (z - along * dir.z) ** 2 <=
            reach ** 2
        );
    }

    #pose(bone: number, at: number, blend: number): RAPIER.Collider {
        const { poses } = this.match;
        let agreement = 0;
        for (let k = 3; blend > 0 && k < ROW; k++) {
            agreement += poses[at + k] * poses[at + k + ROW * HITBOXES];
        }
        const sign = agreement < 0 ? -1 : 1;
        const [x, y, z, w] = [3, 4, 5, 6].map((k) => this.#blended(at + k, blend, sign));
        const size = Math.sqrt(x * x + y * y + z * z + w * w);
        const collider = this.#bones[bone];
        collider.setTranslation({
            x: this.#blended(at, blend),
            y: this.#blended(at + 1, blend),
            z: this.#blended(at + 2, blend),
        });
        collider.setRotation({ x: x / size, y: y / size, z: z / size, w: w / size });
        return collider;
    }
}
