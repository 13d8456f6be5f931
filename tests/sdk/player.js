// Plays the shared scenario through the TypeScript client. README.md gives the format.
import { once } from "node:events";
import { readFileSync } from "node:fs";
import {
    CollideError,
    OpenMode,
    TickBuilder,
    connect,
    eachContact,
    eachHit,
    shapes,
    vec3At,
} from "collide-client";

const [address, tlsCaFile, token, scenario] = process.argv.slice(2);

let words = [];
const word = () => words.shift();
const number = () => Number(word());
const flag = () => number() !== 0;
const numbers = (count) => Array.from({ length: count }, number);
const counted = (read) => Array.from({ length: number() }, read);
const vec = () => numbers(3);
const pose = () => ({ position: vec(), rotation: numbers(4) });
const columns = (poses) => ({
    positions: poses.flatMap((row) => row.position),
    rotations: poses.flatMap((row) => row.rotation),
});

const shapeReaders = {
    id: () => ({ id: number() }),
    sphere: () => shapes.sphere(number()),
    box: () => shapes.box(...vec()),
    ellipsoid: () => shapes.ellipsoid(...vec()),
    capsule: () => shapes.capsule(...numbers(2)),
    cylinder: () => shapes.cylinder(...numbers(2)),
    cone: () => shapes.cone(...numbers(2)),
    torus: () => shapes.torus(...numbers(2)),
    hull: () => shapes.hull(counted(vec).flat()),
    mesh: () => ({
        mesh: { solid: flag(), vertices: counted(vec).flat(), indices: counted(vec).flat() },
    }),
    heightfield() {
        const [columns, rows, spacingX, spacingZ] = numbers(4);
        return {
            heightfield: { columns, rows, spacingX, spacingZ, heights: numbers(columns * rows) },
        };
    },
    compound: () => ({
        compound: { parts: counted(() => ({ shape: number(), pose: pose(), material: number() })) },
    }),
    scaled: () => ({ scaled: { shape: number(), scale: vec() } }),
};
const shape = () => shapeReaders[word()]();

const queryReaders = {
    rays() {
        const rows = counted(() => [vec(), vec(), number()]);
        const [origins, directions, lengths] = [0, 1, 2].map((i) => rows.flatMap((row) => row[i]));
        return { origins, directions, lengths };
    },
    sweeps() {
        const swept = shape();
        const rows = counted(() => [pose(), pose()]);
        const [starts, ends] = [0, 1].map((i) => columns(rows.map((row) => row[i])));
        return { shape: swept, starts, ends };
    },
    overlaps: () => ({ shape: shape(), maxDistance: number(), poses: columns(counted(pose)) }),
    pair: () => ({ a: { body: number() }, b: { shape: shape(), pose: pose() }, separation: true }),
    touching: () => ({ bodies: counted(number) }),
};

function print(...values) {
    console.log(
        values
            .flat()
            .map((value) => (Object.is(value, -0) ? "-0" : value))
            .join(" "),
    );
}

const site = ({ feature, part, element, material, u, v }) => [
    feature,
    part,
    element,
    material,
    u,
    v,
];

function printContacts(contacts) {
    for (const { a, b, event, time, distance, normal, point, onA, onB } of eachContact(contacts)) {
        print("contact", a, b, event, time, distance, normal, point, site(onA), site(onB));
    }
    const { rows, points, normals, distances } = contacts.manifolds;
    rows.forEach((row, i) =>
        print("manifold", row, vec3At(points, i), vec3At(normals, i), distances[i]),
    );
    contacts.curves.forEach((curve) => print("curve", curve.row, +curve.closed, ...curve.points));
}

function printHits(hits) {
    for (const hit of eachHit(hits)) {
        print("hit", hit.row, hit.body, hit.distance, hit.point, hit.normal, site(hit.site));
    }
    hits.truncated.forEach((row) => print("truncated", row));
}

function printRejections(rejections) {
    rejections.forEach(({ field, row, error }) => print("rejection", field, row, error.code));
}

function printAnswers(answers) {
    for (const answer of answers) {
        print("answer", answer.error?.code ?? 0, vec3At(answer.separation, 0));
        printHits(answer.hits);
        printContacts(answer.contacts);
        printRejections(answer.rejections);
    }
}

const client = await connect(address, { tlsCaFile });
const tick = new TickBuilder();
const queries = [];
let world, watcher, updates;

const steps = {
    async open() {
        world = word();
        const opened = await client.open({ world, token, settings: { historyTicks: number() } });
        print("opened", opened.tick);
    },
    async register() {
        const { triangles, boundsMin, boundsMax, warnings } = await client.registerShape(
            number(),
            shape(),
        );
        print("shape_info", triangles, ...boundsMin, ...boundsMax, warnings.length);
    },
    async release() {
        await client.releaseShape(number());
        print("done");
    },
    remove: () => tick.remove(number()),
    put() {
        const [id, motion, layer] = numbers(3);
        const traits = { ignoreLayers: BigInt(word()), group: number(), sensor: flag() };
        const stepHeight = number();
        const character = stepHeight > 0 ? { stepHeight } : undefined;
        tick.put({ id, motion, layer, ...traits, character, pose: pose(), shape: shape() });
    },
    transform: () => tick.transform(...numbers(4)).rotation(...numbers(4)),
    teleport: () => tick.teleport(...numbers(4)).rotation(...numbers(4)),
    move: () => tick.move(...numbers(4)),
    query() {
        const [pick, maxHits] = numbers(2);
        const filter = { ignoreLayers: BigInt(word()), sensors: flag() };
        const [fromTick, toTick, blend] = numbers(3);
        const rewind = fromTick > 0 ? { fromTick, toTick, blend } : undefined;
        filter.ignoreBodies = counted(number);
        const kind = word();
        queries.push({ pick, maxHits, filter, rewind, [kind]: queryReaders[kind]() });
    },
    async tick() {
        const all = flag();
        tick.detail = { stay: all, sites: all, manifolds: all, curves: all };
        queries.splice(0).forEach((query) => tick.query(query));
        const result = await client.tick(tick);
        print("tick", result.number);
        printContacts(result.contacts);
        const { positions, ground, groundNormals, hits } = result.moves;
        ground.forEach((body, row) =>
            print("moved", vec3At(positions, row), body, vec3At(groundNormals, row)),
        );
        printHits(hits);
        printRejections(result.rejections);
        printAnswers(result.answers);
    },
    async ask() {
        const result = await client.ask(queries.splice(0));
        print("answers", result.tick);
        printAnswers(result.answers);
    },
    async watch() {
        watcher?.disconnect();
        watcher = await connect(address, { tlsCaFile });
        await watcher.open({ world, token, mode: OpenMode.Join });
        updates = await watcher.subscribe();
        print("done");
    },
    async update() {
        const { result } = (await updates.next()).value;
        print("update", result.number);
        printContacts(result.contacts);
    },
    async status() {
        for (const { name, tick, shapes, bodies, contacts } of (await client.getStatus({ token }))
            .worlds) {
            print("world", name, tick, shapes, bodies, contacts);
        }
    },
    async restart() {
        print("restart");
        await once(process.stdin.resume(), "data");
        process.stdin.pause();
    },
    rebuilds: () => print("rebuilds", client.reconnections.rebuilds),
};

for (const line of readFileSync(scenario, "utf8").split("\n")) {
    words = line.split(" ").filter((text) => text !== "");
    try {
        if (words.length > 0 && !line.startsWith("#")) {
            await steps[word()]();
        }
    } catch (error) {
        if (!(error instanceof CollideError)) {
            throw error;
        }
        print("error", error.code);
    }
}
watcher?.disconnect();
client.disconnect();
process.stdin.destroy();
