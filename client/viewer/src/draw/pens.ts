/** Lines and dots, gathered anew for each picture. What is behind a surface shows faintly. */
import {
    BufferGeometry,
    type Color,
    Float32BufferAttribute,
    GreaterDepth,
    Group,
    LineBasicMaterial,
    LineSegments,
    type Material,
    Points,
    PointsMaterial,
    type Vector3,
} from "three";
import { LineMaterial } from "three/addons/lines/LineMaterial.js";
import { LineSegments2 } from "three/addons/lines/LineSegments2.js";
import { LineSegmentsGeometry } from "three/addons/lines/LineSegmentsGeometry.js";

const ON_TOP = { vertexColors: true, transparent: true, depthWrite: false };

export abstract class Pen extends Group {
    protected places: number[] = [];
    protected colours: number[] = [];
    private geometry?: BufferGeometry;

    begin(origin: Vector3): void {
        this.position.copy(origin);
        this.places = [];
        this.colours = [];
    }

    /** A line takes two of these. */
    put(point: Vector3, colour: Color): void {
        const origin = this.position;
        this.places.push(point.x - origin.x, point.y - origin.y, point.z - origin.z);
        this.colours.push(colour.r, colour.g, colour.b);
    }

    line(from: Vector3, to: Vector3, colour: Color, fromColour = colour): void {
        this.put(from, fromColour);
        this.put(to, colour);
    }

    end(): void {
        this.geometry?.dispose();
        this.clear();
        if (this.places.length === 0) return;
        for (const drawn of this.build()) {
            this.geometry = drawn.geometry;
            this.add(Object.assign(drawn, { frustumCulled: false, renderOrder: 1 }));
        }
    }

    protected plainGeometry(): BufferGeometry {
        return new BufferGeometry()
            .setAttribute("position", new Float32BufferAttribute(this.places, 3))
            .setAttribute("color", new Float32BufferAttribute(this.colours, 3));
    }

    /** Objects that share one geometry. */
    protected abstract build(): (LineSegments | LineSegments2 | Points)[];
}

function withHidden<T extends Material>(make: () => T, hiddenOpacity: number): T[] {
    const hidden = Object.assign(make(), { depthFunc: GreaterDepth, opacity: hiddenOpacity });
    return hiddenOpacity > 0 ? [make(), hidden] : [make()];
}

export class ThinPen extends Pen {
    private readonly material = new LineBasicMaterial({ ...ON_TOP, opacity: 0.75 });

    protected build(): LineSegments[] {
        return [new LineSegments(this.plainGeometry(), this.material)];
    }
}

export class BoldPen extends Pen {
    private readonly materials: LineMaterial[];

    constructor(linewidth: number, hiddenOpacity: number) {
        super();
        this.materials = withHidden(
            () => new LineMaterial({ ...ON_TOP, linewidth }),
            hiddenOpacity,
        );
    }

    protected build(): LineSegments2[] {
        const geometry = new LineSegmentsGeometry()
            .setPositions(this.places)
            .setColors(this.colours);
        return this.materials.map((material) => new LineSegments2(geometry, material));
    }
}

export class DotPen extends Pen {
    private readonly materials: PointsMaterial[];

    constructor(size: number, hiddenOpacity: number) {
        super();
        this.materials = withHidden(() => {
            const material = new PointsMaterial({ ...ON_TOP, size, sizeAttenuation: false });
            material.onBeforeCompile = (shader) => {
                const round = "if (distance(gl_PointCoord, vec2(0.5)) > 0.5) discard;";
                shader.fragmentShader = shader.fragmentShader.replace(
                    "void main() {",
                    `$& ${round}`,
                );
            };
            return material;
        }, hiddenOpacity);
    }

    protected build(): Points[] {
        const geometry = this.plainGeometry();
        return this.materials.map((material) => new Points(geometry, material));
    }
}
