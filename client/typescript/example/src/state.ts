/** What Colyseus carries: the state that it keeps in step, and the messages each way. */
import { type SchemaType, schema } from "@colyseus/schema";
import type { Rewind, Vec3 } from "collide-client";

export const Point = schema({ x: "float32", y: "float32", z: "float32" });
export type Point = SchemaType<typeof Point>;

export const Player = schema({
    /** Of its body. */
    id: "uint32",
    at: Point,
    health: "int16",
    rockets: "uint8",
    kills: "uint16",
    deaths: "uint16",
});
export type Player = SchemaType<typeof Player>;

export const State = schema({
    tick: "uint32",
    /** By session. */
    players: { map: Player },
    rockets: { map: Point },
    pickups: { map: Point },
});
export type State = SchemaType<typeof State>;

export function toPoint([x, y, z]: Vec3): Point {
    return new Point({ x, y, z });
}

export function toVec3({ x, y, z }: Point): Vec3 {
    return [x, y, z];
}

export interface Shot {
    serial: number;
    aim: Vec3;
    /** The two ticks that the shooter was drawing between. */
    seen: Required<Rewind>;
}

/** A player sends one for each tick that it hears of. */
export interface Command {
    run: Vec3;
    jump: boolean;
    shot?: Shot;
    /** The direction to fire one in. */
    rocket?: Vec3;
}

export type News =
    /** `victim` is 0 for a miss. */
    | { kind: "shot"; player: number; serial: number; victim: number }
    | { kind: "blast" | "kill"; player: number; victim: number }
    | { kind: "pickup"; player: number };

/** Players are not trusted: this gives a well-formed command whatever they sent. */
export function readCommand(message: Partial<Command> | undefined): Command {
    const real = (value: unknown): number => (Number.isFinite(value) ? (value as number) : 0);
    const vec3 = (value?: Vec3): Vec3 => [real(value?.[0]), real(value?.[1]), real(value?.[2])];
    const { run, jump, shot, rocket } = message ?? {};
    const { fromTick, toTick, blend } = shot?.seen ?? {};
    const seen = { fromTick: real(fromTick) >>> 0, toTick: real(toTick) >>> 0, blend: real(blend) };
    return {
        run: vec3(run),
        jump: jump === true,
        shot: shot ? { serial: real(shot.serial), aim: vec3(shot.aim), seen } : undefined,
        rocket: rocket ? vec3(rocket) : undefined,
    };
}
