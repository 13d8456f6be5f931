/** The canvas and its camera. */
import {
    Box3,
    LinearSRGBColorSpace,
    MathUtils,
    PerspectiveCamera,
    Raycaster,
    Scene,
    Sphere,
    Vector2,
    Vector3,
    WebGLRenderer,
} from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";
import { Ground } from "./ground.js";
import { SHARED_UNIFORMS } from "./materials.js";
import { PALETTE } from "./palette.js";
import type { Framing } from "./picture.js";

const FIELD_DEGREES = 45;
const ORIGIN_STEP_METRES = 1000;
const FRAME_FILL = 0.84;
const ARROW_PIXELS = 26;
const Y_AXIS = new Vector3(0, 1, 0);

export class Stage implements Framing {
    readonly scene = new Scene();
    readonly camera = new PerspectiveCamera(FIELD_DEGREES);
    readonly origin = new Vector3();
    readonly controls: OrbitControls;
    private readonly renderer: WebGLRenderer;
    private readonly extent = new Sphere(new Vector3(), 1);
    private readonly ground = new Ground();

    constructor(
        private readonly canvas: HTMLCanvasElement,
        up: Vector3,
        onChange: () => void,
    ) {
        // The picture is kept, so that the browser can save it.
        this.renderer = new WebGLRenderer({ canvas, antialias: true, preserveDrawingBuffer: true });
        this.renderer.outputColorSpace = LinearSRGBColorSpace;
        this.scene.background = PALETTE.background;
        this.ground.quaternion.setFromUnitVectors(Y_AXIS, up);
        SHARED_UNIFORMS.up.value.copy(up);
        this.camera.up.copy(up);
        this.camera.position.set(0.55, 0.6, 0.8).applyQuaternion(this.ground.quaternion);
        this.controls = new OrbitControls(this.camera, canvas);
        this.controls.zoomToCursor = true;
        this.controls.addEventListener("change", onChange);
        canvas.addEventListener("webglcontextrestored", onChange);
        new ResizeObserver(onChange).observe(canvas);
    }

    get radiansAPixel(): number {
        return MathUtils.degToRad(FIELD_DEGREES) / this.canvas.clientHeight;
    }

    arrowAt(point: Vector3): number {
        return ARROW_PIXELS * this.radiansAPixel * point.distanceTo(this.camera.position);
    }

    look(eye: Vector3, at: Vector3): void {
        this.camera.position.copy(eye);
        this.controls.target.copy(at);
        this.controls.update();
    }

    /** Turns to the point from the same side, and from as far unless told. */
    centre(point: Vector3, metres = this.controls.getDistance()): void {
        const back = this.camera.position.clone().sub(this.controls.target);
        this.look(back.setLength(metres).add(point), point);
    }

    /** Fits the points into the picture, from the same side. */
    frame(points: readonly Vector3[]): void {
        const { quaternion } = this.camera;
        const inverse = quaternion.clone().invert();
        const turned = points.map((point) => point.clone().applyQuaternion(inverse));
        const slope = FRAME_FILL * Math.tan(MathUtils.degToRad(FIELD_DEGREES / 2));
        const aspect = this.canvas.clientWidth / this.canvas.clientHeight;
        // The eye is where the two planes that hold the points in from opposite sides meet.
        const [across, upward] = [slope * aspect, slope].map((spread, axis) => {
            const [low, high] = [-1, 1].map((side) =>
                turned.reduce(
                    (most, p) => Math.max(most, side * p.getComponent(axis) + spread * p.z),
                    -Infinity,
                ),
            );
            return { middle: (high - low) / 2, back: (high + low) / (2 * spread) };
        });
        const depth = new Box3().setFromPoints(turned).getCenter(new Vector3()).z;
        const target = new Vector3(across.middle, upward.middle, depth).applyQuaternion(quaternion);
        this.centre(target, Math.max(across.back - depth, upward.back - depth, 0.05));
    }

    /** Lays the ground under the points. */
    surround(points: Vector3[]): void {
        const { up } = this.camera;
        const { center, radius } = new Box3().setFromPoints(points).getBoundingSphere(this.extent);
        const spacing = 10 ** Math.round(Math.log10(Math.max(radius, 0.01) / 6));
        const lowest = points.reduce((least, point) => Math.min(least, point.dot(up)), Infinity);
        this.ground.position.copy(center).addScaledVector(up, lowest - center.dot(up));
        this.ground.resize(2 * radius, spacing);
        this.scene.add(this.ground);
        SHARED_UNIFORMS.spacing.value = Math.min(1, spacing);
    }

    casterAt({ offsetX, offsetY }: MouseEvent): Raycaster {
        const { clientWidth, clientHeight } = this.canvas;
        const caster = new Raycaster();
        const place = new Vector2(
            (2 * offsetX) / clientWidth - 1,
            1 - (2 * offsetY) / clientHeight,
        );
        caster.setFromCamera(place, this.camera);
        return caster;
    }

    /** Call it before composing a picture. */
    settleOrigin(): void {
        this.origin.copy(this.controls.target).divideScalar(ORIGIN_STEP_METRES).round();
        this.origin.multiplyScalar(ORIGIN_STEP_METRES);
    }

    render(): void {
        const { camera, renderer } = this;
        const size = new Vector2(this.canvas.clientWidth, this.canvas.clientHeight);
        if (
            !size.equals(renderer.getSize(new Vector2())) ||
            renderer.getPixelRatio() !== devicePixelRatio
        ) {
            renderer.setDrawingBufferSize(size.x, size.y, devicePixelRatio);
        }
        const distance = this.controls.getDistance();
        const farthest = this.extent.center.distanceTo(camera.position) + this.extent.radius;
        camera.aspect = size.x / size.y;
        camera.near = distance / 100;
        camera.far = Math.max(1000 * distance, 4 * farthest);
        camera.updateProjectionMatrix();
        renderer.render(this.scene, camera);
    }
}
