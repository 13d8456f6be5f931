import type { Vec3 } from "collide-client";

/** a + b × scale */
export function add(a: Vec3, b: Vec3, scale = 1): Vec3 {
    return [a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale];
}

export function between(from: Vec3, to: Vec3): Vec3 {
    return add(to, from, -1);
}

/** Zero stays zero. */
export function withLength(v: Vec3, length: number): Vec3 {
    return add([0, 0, 0], v, length / Math.max(Math.hypot(...v), 1e-9));
}
