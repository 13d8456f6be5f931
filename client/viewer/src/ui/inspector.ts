/** The panel that tells about the chosen body or cast. */
import type { BodyChoice, CastChoice, Sight } from "../draw/sight.js";
import { type Contacts, Motion } from "../gen/collide.js";
import { Column, type Resident, type WorldState } from "../world/state.js";
import { find, make } from "./dom.js";
import { count, describeForm, describeHits, length, number, numbers } from "./words.js";

const MOST_CONTACTS = 12;

/** A fact without a value is left out. */
type Fact = [name: string, value: string | false | undefined];

interface Sheet {
    title: string;
    verdict?: string;
    facts: Fact[];
}

function layersOf(bits: bigint): string | false {
    const layers = [...Array(64).keys()].filter((layer) => (bits >> BigInt(layer)) & 1n);
    return layers.length === 64 ? "all" : layers.length > 0 && layers.join(", ");
}

function spotFacts({ spot }: BodyChoice, materialNames: readonly string[]): Fact[] {
    if (!spot) return [];
    const { point, piece, triangle } = spot;
    const { mesh, heightfield, nurbs } = piece.leaf.shape;
    const cell = triangle >> 1;
    const patchEnds = piece.geometry.userData.patchEnds as number[];
    const material = mesh?.materials[triangle] ?? heightfield?.materials[cell] ?? piece.material;
    const name = material ? materialNames[material - 1] : undefined;
    return [
        ["Clicked at", numbers(point)],
        ["Part", piece.part?.toString()],
        ["Triangle", mesh && String(triangle)],
        ["Cell", heightfield && String(cell)],
        ["Patch", nurbs && String(patchEnds.findIndex((end) => triangle < end))],
        [
            "Material",
            !!material && (name === undefined ? String(material) : `${name} (${material})`),
        ],
    ];
}

function contactFacts(
    state: WorldState,
    id: bigint,
    measured: ReadonlyMap<bigint, Contacts>,
): Fact[] {
    const pairs = [...state.pairs].filter(([, { a, b }]) => a === id || b === id);
    const facts = pairs.slice(0, MOST_CONTACTS).map(([key, { a, b, penetrating }]): Fact => {
        const metres = measured.get(key)?.distances[0];
        const depth = metres !== undefined && metres < 0 ? `, ${length(-metres)} deep` : "";
        return [penetrating ? "Penetrates" : "Touches", `body ${a === id ? b : a}${depth}`];
    });
    const more = pairs.length - facts.length;
    return [...facts, ["And", more > 0 && count(more, "more contact")]];
}

function bodyFacts(state: WorldState, body: Resident): Fact[] {
    const { position, rotation } = state.placementOf(body);
    const motion = Motion[body.motion].replace("MOTION_", "").toLowerCase();
    const roles = [motion, body.character && "character", body.sensor && "sensor"];
    return [
        ["Shape", describeForm(body.form)],
        ["Motion", roles.filter(Boolean).join(", ")],
        ["Position", numbers(position)],
        ["Rotation", numbers(rotation)],
        ["Layer", String(body.layer)],
        ["Ignores layers", layersOf(body.ignoreLayers)],
        ["Group", body.group !== 0 && String(body.group)],
    ];
}

function verdictOf({ cast, findings }: CastChoice): string {
    if (!findings) return "Measuring…";
    if (!findings.seen) return "The timeline does not go back to the tick that it saw";
    const { miss } = findings;
    return miss
        ? `Missed body ${miss.body.id} by ${length(miss.metres)}`
        : `It ${describeHits(cast)}`;
}

function castSheet(state: WorldState, choice: CastChoice): Sheet {
    const { cast, findings: { seen, miss } = {} } = choice;
    const { rewind, filter } = cast;
    const blend = rewind?.toTick ? ` to ${rewind.toTick}, at ${number(rewind.blend)}` : "";
    const now = miss && state.bodies.get(miss.body.id);
    const then = miss && seen?.vectorOf(miss.body, Column.POSITION);
    const drift = now && then?.distanceTo(state.vectorOf(now, Column.POSITION));
    return {
        title: `${rewind ? "Shot" : cast.swept ? "Sweep" : "Ray"} in tick ${cast.tick}`,
        verdict: verdictOf(choice),
        facts: [
            ["Result", describeHits(cast)],
            ["Rewound", rewind && `tick ${rewind.fromTick}${blend}`],
            ["Target moved", !!drift && `${length(drift)} since then`],
            ["Shape", cast.swept && describeForm(cast.swept.form)],
            ["Origin", numbers(cast.origin)],
            ["Direction", numbers(cast.direction)],
            ["Length", cast.length < Infinity && length(cast.length)],
            ["Ignores layers", layersOf(filter.ignoreLayers)],
            ["Ignores group", cast.group !== 0 && String(cast.group)],
            ["Ignores bodies", filter.ignoreBodies.join(", ")],
        ],
    };
}

export class Inspector {
    private shown = "";

    constructor(private readonly materialNames: readonly string[]) {}

    show(sight: Sight, measured: ReadonlyMap<bigint, Contacts>): void {
        const sheet = this.sheetOf(sight, measured);
        // Left alone while it is the same, so that its text can be selected.
        if (this.shown === (this.shown = JSON.stringify(sheet))) return;
        const rows = sheet.facts.flatMap(([name, value]) =>
            value ? [make("dt", "", name), make("dd", "", value)] : [],
        );
        find("inspector").replaceChildren(
            make("h2", "", sheet.title),
            make("p", "verdict", sheet.verdict ?? ""),
            make("dl", "", ...rows),
        );
    }

    private sheetOf(
        { state, body: choice, shot }: Sight,
        measured: ReadonlyMap<bigint, Contacts>,
    ): Sheet {
        if (shot) return castSheet(state, shot);
        if (!choice) {
            const facts: Fact[] = [
                ["Inspect", "click a body or a ray"],
                ["Orbit", "drag"],
                ["Pan", "right-drag"],
                ["Go there", "double-click"],
            ];
            return { title: "Nothing chosen", facts };
        }
        const title = `Body ${choice.id}`;
        const body = state.bodies.get(choice.id);
        if (!body) return { title, verdict: "Not in the world at this tick", facts: [] };
        const facts = [
            ...bodyFacts(state, body),
            ...spotFacts(choice, this.materialNames),
            ...contactFacts(state, body.id, measured),
        ];
        return { title, facts };
    }
}
