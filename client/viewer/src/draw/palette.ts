/** What each colour means. They go to the screen as they are, with no conversion. */
import { Color, ColorManagement } from "three";

ColorManagement.enabled = false;

export const PALETTE = {
    background: new Color("#12161d"),
    grid: new Color("#2c3545"),
    level: new Color("#8793a8"),
    sensor: new Color("#55e0c0"),
    chosen: new Color("#ffffff"),
    contact: new Color("#5df28b"),
    penetration: new Color("#ff4466"),
    path: new Color("#9cc8ff"),
    ray: new Color("#ffe45c"),
    hit: new Color("#ff7a2e"),
    rewound: new Color("#ffab3d"),
    miss: new Color("#ff3df0"),
    box: new Color("#4fd6ff"),
} as const;

/** None is near a colour that has a meaning above. They repeat, ever darker. */
const HUES = [
    "#5aa7f0",
    "#b07cf5",
    "#3fc9c0",
    "#f08cc8",
    "#a9c95a",
    "#7d86f7",
    "#d9b99a",
    "#7fd4f5",
];

export const LAYER_COLOURS: readonly Color[] = Array.from({ length: 64 }, (_, layer) =>
    new Color(HUES[layer % HUES.length]).multiplyScalar(1 - 0.06 * Math.floor(layer / HUES.length)),
);

/** Shades of each, so that bodies that touch can be told apart. */
export const BODY_COLOURS: readonly (readonly Color[])[] = LAYER_COLOURS.map((colour) =>
    [0, 1, -1, 0.5, -0.5].map((shift) => colour.clone().offsetHSL(0.025 * shift, 0, -0.04 * shift)),
);

export const STATIC_COLOURS: readonly Color[] = LAYER_COLOURS.map((colour, layer) =>
    PALETTE.level.clone().lerp(colour, layer === 0 ? 0 : 0.3),
);
