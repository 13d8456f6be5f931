/** One small shader for all bodies, so that even a software renderer keeps up. */
import { BackSide, DoubleSide, FrontSide, ShaderMaterial, type Side, Vector3 } from "three";

export type Finish = "solid" | "level" | "glass" | "haze" | "line" | "wire";

/** The world's up, and the spacing of the lines on static bodies, in metres. */
export const SHARED_UNIFORMS = { up: { value: new Vector3(0, 1, 0) }, spacing: { value: 1 } };

const VERTEX_SHADER = /* glsl */ `
attribute vec4 row0, row1, row2;
attribute vec3 tint;
varying vec3 vPlace, vView, vNormal, vTint;

void main() {
    vec4 own = vec4(position, 1.0);
    vPlace = vec3(dot(row0, own), dot(row1, own), dot(row2, own));
    vView = (modelViewMatrix * vec4(vPlace, 1.0)).xyz;
    vTint = tint;
#ifdef SMOOTH
    mat3 cofactors = mat3(cross(row1.xyz, row2.xyz), cross(row2.xyz, row0.xyz), cross(row0.xyz, row1.xyz));
    vNormal = mat3(viewMatrix) * normalize(normal * cofactors);
#endif
    gl_Position = projectionMatrix * vec4(vView, 1.0);
}`;

const FRAGMENT_SHADER = /* glsl */ `
uniform vec3 up;
uniform float spacing, opacity;
varying vec3 vPlace, vView, vNormal, vTint;

void main() {
#ifdef UNLIT
    gl_FragColor = vec4(vTint * 0.25, opacity);
#else
#if !defined(SMOOTH)
    vec3 normal = normalize(cross(normalize(dFdx(vView)), normalize(dFdy(vView))));
#elif defined(FLIP_SIDED)
    vec3 normal = -normalize(vNormal);
#else
    vec3 normal = normalize(gl_FrontFacing ? vNormal : -vNormal);
#endif
    vec3 eye = normalize(-vView), above = mat3(viewMatrix) * up;
    vec3 sun = normalize(above + vec3(-0.65, 0.0, 0.6));
    float facing = abs(dot(normal, eye));
    vec3 sky = mix(vec3(0.27, 0.27, 0.32), vec3(0.40, 0.42, 0.46), 0.5 + 0.5 * dot(normal, above));
    vec3 colour = vTint * (sky + vec3(0.54, 0.50, 0.43) * max(dot(normal, sun), 0.0) + 0.22 * facing);
#ifdef RULED
    vec3 cells = vPlace / spacing, width = fwidth(cells) + 1e-6;
    vec3 lines = max(1.0 - abs(fract(cells + 0.5) - 0.5) / width, 0.0);
    // No lines where they would crowd, or along an axis that the surface faces.
    lines *= (1.0 - smoothstep(0.04, 0.2, width)) * step(abs(normal * mat3(viewMatrix)), vec3(0.9));
    colour *= 1.0 - 0.13 * max(lines.x, max(lines.y, lines.z));
#else
    colour += 0.22 * pow(max(dot(normal, normalize(sun + eye)), 0.0), 40.0);
#endif
#ifdef RIMMED
    gl_FragColor = vec4(vTint, opacity * (0.35 + 2.0 * pow(1.0 - facing, 2.0)));
#else
    gl_FragColor = vec4(colour, opacity);
#endif
#endif
}`;

const FINISHES: Record<Finish, { opacity: number; defines: Record<string, boolean> }> = {
    solid: { opacity: 1, defines: {} },
    level: { opacity: 1, defines: { RULED: true } },
    glass: { opacity: 0.3, defines: { RIMMED: true } },
    haze: { opacity: 0.1, defines: {} },
    line: { opacity: 0.55, defines: { UNLIT: true } },
    wire: { opacity: 0.6, defines: { UNLIT: true } },
};

const made = new Map<string, ShaderMaterial>();

export function mirrorSide(side: Side): Side {
    return side === DoubleSide ? side : side === FrontSide ? BackSide : FrontSide;
}

export function materialOf(finish: Finish, side: Side, smooth: boolean): ShaderMaterial {
    const key = `${finish} ${side} ${smooth}`;
    const { opacity, defines } = FINISHES[finish];
    const material =
        made.get(key) ??
        new ShaderMaterial({
            vertexShader: VERTEX_SHADER,
            fragmentShader: FRAGMENT_SHADER,
            uniforms: { ...SHARED_UNIFORMS, opacity: { value: opacity } },
            defines: { ...defines, SMOOTH: smooth && !defines.UNLIT },
            side,
            transparent: opacity < 1,
            depthWrite: opacity === 1,
            forceSinglePass: true,
            wireframe: finish === "wire",
            // So that lines on a surface are in front of it.
            polygonOffset: opacity === 1,
            polygonOffsetFactor: 1,
            polygonOffsetUnits: 1,
        });
    made.set(key, material);
    return material;
}
