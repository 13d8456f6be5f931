/** The switches over the picture. */
import { LAYER_COLOURS } from "../draw/palette.js";
import type { Filters } from "../draw/sight.js";
import type { Walls } from "../draw/solids.js";
import type { WorldState } from "../world/state.js";
import { find, make, setText } from "./dom.js";

export class FilterBar {
    private readonly hiddenLayers = new Set<number>();
    private readonly listedLayers = new Map<number, HTMLElement>();

    constructor(onChange: () => void) {
        find("filters").addEventListener("input", onChange);
    }

    read(): Filters {
        const isOn = (id: string): boolean => find<HTMLInputElement>(id).checked;
        return {
            contacts: isOn("contacts"),
            curves: isOn("curves"),
            paths: isOn("paths"),
            casts: isOn("casts"),
            sensors: isOn("sensors"),
            wireframe: isOn("wireframe"),
            boxes: isOn("boxes"),
            boxLevel: find<HTMLInputElement>("box-level").valueAsNumber,
            walls: find<HTMLSelectElement>("walls").value as Walls,
            hiddenLayers: this.hiddenLayers,
        };
    }

    /** A layer stays listed once it has been seen, so that the switches do not jump about. */
    show(state: WorldState, deepestLevel: number): void {
        const known = this.listedLayers.size;
        for (const { layer } of state.bodies.values()) {
            if (!this.listedLayers.has(layer)) this.listedLayers.set(layer, this.switchOf(layer));
        }
        if (this.listedLayers.size > known) {
            const sorted = [...this.listedLayers].sort(([a], [b]) => a - b);
            find("layers").replaceChildren(...sorted.map(([, label]) => label));
        }
        const slider = find<HTMLInputElement>("box-level");
        slider.max = String(Math.max(1, deepestLevel));
        setText("box-level-text", `level ${slider.value}`);
    }

    private switchOf(layer: number): HTMLElement {
        const box = Object.assign(make("input", ""), { type: "checkbox", checked: true });
        box.addEventListener("input", () => {
            if (box.checked) this.hiddenLayers.delete(layer);
            else this.hiddenLayers.add(layer);
        });
        const label = make("label", "chip", box, `Layer ${layer}`);
        label.style.setProperty("--key", `#${LAYER_COLOURS[layer].getHexString()}`);
        return label;
    }
}
