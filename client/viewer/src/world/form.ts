/** Shapes as the page holds them: with the shapes that they name, since ids are freed and reused. */
import { Matrix4, Quaternion, Vector3 } from "three";
import type { Pose, Shape } from "../gen/collide.js";

export interface Form {
    readonly shape: Shape;
    /** A compound's parts in their order, or the one shape that is scaled. */
    readonly parts: readonly Form[];
}

export interface Placement {
    readonly position: Vector3;
    readonly rotation: Quaternion;
}

/** Undefined if the shape names one that is not registered. */
export function resolveForm(
    shape: Shape | undefined,
    registered: ReadonlyMap<bigint, Form>,
): Form | undefined {
    if (shape?.id !== undefined) return registered.get(shape.id);
    const named = shape?.compound?.parts ?? (shape?.scaled ? [shape.scaled] : []);
    const parts = named.flatMap((part) => registered.get(part.shape) ?? []);
    return shape && parts.length === named.length ? { shape, parts } : undefined;
}

export function placementOf(pose: Pose | undefined): Placement {
    const position = new Vector3();
    const rotation = new Quaternion();
    if (pose?.position.length) position.fromArray(pose.position);
    if (pose?.rotation.length) rotation.fromArray(pose.rotation).normalize();
    return { position, rotation };
}

export function matrixOf({ position, rotation }: Placement): Matrix4 {
    return new Matrix4().makeRotationFromQuaternion(rotation).setPosition(position);
}
