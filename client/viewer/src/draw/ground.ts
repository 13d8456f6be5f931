/** A grid under the scene, which fades toward its rim. */
import { Mesh, PlaneGeometry, ShaderMaterial } from "three";
import { PALETTE } from "./palette.js";

const VERTEX_SHADER = /* glsl */ `
varying vec2 vPlace;

void main() {
    vPlace = position.xz;
    gl_Position = projectionMatrix * modelViewMatrix * vec4(position, 1.0);
}`;

const FRAGMENT_SHADER = /* glsl */ `
uniform vec3 background, ink;
uniform float cellsToRim;
varying vec2 vPlace;

void main() {
    vec2 cells = vPlace * cellsToRim, width = fwidth(cells) + 1e-6;
    vec2 lines = max(1.0 - abs(fract(cells + 0.5) - 0.5) / width, 0.0);
    lines *= 1.0 - smoothstep(0.1, 0.5, width);
    float fade = 1.0 - smoothstep(0.3, 1.0, length(vPlace));
    gl_FragColor = vec4(mix(background, ink, fade * (0.2 + 0.8 * max(lines.x, lines.y))), 1.0);
}`;

export class Ground extends Mesh<PlaneGeometry, ShaderMaterial> {
    constructor() {
        super(
            new PlaneGeometry(2, 2, 8, 8).rotateX(-Math.PI / 2),
            new ShaderMaterial({
                vertexShader: VERTEX_SHADER,
                fragmentShader: FRAGMENT_SHADER,
                uniforms: {
                    background: { value: PALETTE.background },
                    ink: { value: PALETTE.grid },
                    cellsToRim: { value: 1 },
                },
                depthWrite: false,
            }),
        );
        // First, so that it hides nothing that falls below it.
        this.renderOrder = -1;
    }

    resize(radius: number, spacing: number): void {
        this.scale.setScalar(radius);
        this.material.uniforms.cellsToRim.value = radius / spacing;
    }
}
