// Worlds for the tests, as requests in JSON.
const floor = {
    vertices: [-9, 0, -9, -9, 0, 9, 9, 0, 9, 9, 0, -9],
    indices: [0, 1, 2, 0, 2, 3],
    materials: [7, 8],
};

/**
 * Ball 2, of radius 0.5, is at x = tick, 2 m up. Box 3 is 0.2 m into the floor. Ball 4 jumps from
 * x = -4 to -2 in tick 3, and is removed in tick 5. In tick 6, two shots along -z are rewound to
 * halfway between ticks 2 and 3: one is 0.75 m above the ball's centre, and one is through it.
 */
export function rangeTick(number) {
    const ball = { sphere: { radius: 0.5 } };
    const tick = { number, transforms: { ids: [2], positions: [number, 2, 0] } };
    if (number === 1) {
        tick.put = [
            { id: 1, shape: { mesh: floor }, motion: "MOTION_STATIC" },
            { id: 2, shape: ball, pose: { position: [1, 2, 0] } },
            {
                id: 3,
                shape: { box: { halfExtents: [0.5, 0.5, 0.5] } },
                pose: { position: [-2, 0.3, 0] },
                layer: 1,
            },
            { id: 4, shape: ball, pose: { position: [-4, 2, 0] } },
        ];
    } else if (number === 3) {
        tick.transforms = { ids: [2, 4], positions: [3, 2, 0, -2, 2, 0], teleports: [4] };
    } else if (number === 4) {
        // The second mention is rejected, and must move nothing.
        tick.transforms = { ids: [2, 2], positions: [4, 2, 0, 0, 2, 0] };
    } else if (number === 5) {
        tick.remove = [4];
    } else if (number === 6) {
        const rays = {
            origins: [2.5, 2.75, 6, 2.5, 2, 6],
            directions: [0, 0, -1, 0, 0, -1],
            lengths: [12, 12],
        };
        tick.queries = [{ rewind: { fromTick: 2, toTick: 3, blend: 0.5 }, rays }];
    }
    return { tick };
}

const corner = {
    vertices: [0, 0, 0, 1.4, 0, 0, 0, 1.2, 0, 0, 0, 1],
    indices: [0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3],
};
const half = Math.SQRT1_2;
const halfPipe = {
    degreeU: 2,
    degreeV: 1,
    countU: 5,
    countV: 2,
    knotsU: [0, 0, 0, 1, 1, 2, 2, 2],
    knotsV: [0, 0, 1, 1],
    points: [
        [1, 0],
        [1, 1],
        [0, 1],
        [-1, 1],
        [-1, 0],
    ].flatMap(([x, y]) => [x, y - 0.5, -0.6, x, y - 0.5, 0.6]),
    weights: [1, 1, half, half, 1, 1, half, half, 1, 1],
};
const terms = [
    { coefficient: 1, x: 2 },
    { coefficient: -1, y: 2 },
    { coefficient: 1, z: 2 },
    { coefficient: -0.1 },
];

/** One of every kind, each under the id of its place from 1. */
export const SHAPES = [
    { sphere: { radius: 0.9 } },
    { box: { halfExtents: [0.9, 0.4, 0.6] } },
    { capsule: { radius: 0.4, halfHeight: 0.6 } },
    { cylinder: { radius: 0.5, halfHeight: 0.9 } },
    { cone: { radius: 0.7, halfHeight: 0.9 } },
    { ellipsoid: { radii: [1, 0.4, 0.7] } },
    { hull: { points: [-1, -0.6, 0, 1, -0.6, 0.5, 0, 1, 0, 0, -0.5, -1, 0, 0, 0] } },
    { hull: { points: [-1, -1, 0, 1, -1, 0, 0, 1, 0] } },
    { mesh: corner },
    {
        heightfield: {
            columns: 3,
            rows: 3,
            spacingX: 0.7,
            spacingZ: 0.6,
            heights: [0.9, 0.8, 1, 0, 0.3, 0.1, -0.8, -0.5, -0.9],
            holes: [1],
        },
    },
    {
        compound: {
            parts: [
                { shape: 3, pose: { position: [-0.6, 0, 0] } },
                { shape: 5, pose: { position: [0.3, 0, 0], rotation: [0, 0, -half, half] } },
            ],
        },
    },
    { scaled: { shape: 9, scale: [-0.7, 1, 1.2] } },
    { torus: { majorRadius: 0.75, minorRadius: 0.25 } },
    { nurbs: { patches: [halfPipe] } },
    { implicit: { terms, halfExtents: [0.7, 0.9, 0.7] } },
];

/** The shapes in rows of five, around `centre`. */
export function gallery(centre) {
    const put = SHAPES.map((_, i) => {
        const offset = [2.8 * (i % 5) - 5.6, 2.8 - 2.8 * Math.floor(i / 5), 0];
        const position = offset.map((k, axis) => k + centre[axis]);
        return {
            id: i + 1,
            shape: { id: i + 1 },
            pose: { position, rotation: [0.3, 0.1, 0.15, 1] },
        };
    });
    return [
        ...SHAPES.map((shape, i) => ({ registerShape: { id: i + 1, shape } })),
        { tick: { put } },
    ];
}

/** Tick `number` of many small bodies that drift over a square. */
export function crowdTick(count, number) {
    const side = Math.ceil(Math.sqrt(count));
    const ids = Array.from({ length: count }, (_, i) => i + 1);
    const placeOf = (i) => [(i % side) + number / 10, 1 + (i % 3) / 4, Math.floor(i / side)];
    if (number > 1)
        return { tick: { transforms: { ids, positions: ids.flatMap((_, i) => placeOf(i)) } } };
    const shapeOf = (i) =>
        i % 2 ? { sphere: { radius: 0.3 } } : { box: { halfExtents: [0.3, 0.2, 0.2] } };
    return {
        tick: {
            put: ids.map((id, i) => ({ id, shape: shapeOf(i), pose: { position: placeOf(i) } })),
        },
    };
}
