/** Refuses a response whose columns do not fit together, so that one may be indexed by another. */
import { Code, CollideError } from "../errors.js";
import type {
    Answer,
    Contacts,
    DecodedTick,
    Hits,
    Response,
    Sites,
    TickResult,
} from "../gen/collide.js";

export function checkLength(name: string, { length }: ArrayLike<unknown>, due: number): void {
    if (length !== due) {
        const message = `the server sent ${length} values for ${name}, not ${due}`;
        throw new CollideError(Code.BadResponse, message);
    }
}

function checkOptional(name: string, column: ArrayLike<number>, due: number): void {
    checkLength(name, column, column.length === 0 ? 0 : due);
}

function checkRow(name: string, row: number, count: number): void {
    if (row >= count) {
        const message = `the server sent row ${row} in ${name}, but there are only ${count}`;
        throw new CollideError(Code.BadResponse, message);
    }
}

function checkSites(sites: Sites, rows: number): void {
    const count = sites.features.length === 0 ? 0 : rows;
    checkLength("sites.features", sites.features, count);
    checkLength("sites.parts", sites.parts, count);
    checkLength("sites.elements", sites.elements, count);
    checkLength("sites.materials", sites.materials, count);
    checkLength("sites.uv", sites.uv, 2 * count);
}

function checkContacts(contacts: Contacts): void {
    const count = contacts.a.length;
    checkLength("contacts.b", contacts.b, count);
    checkLength("contacts.events", contacts.events, count);
    checkLength("contacts.times", contacts.times, count);
    checkLength("contacts.distances", contacts.distances, count);
    checkLength("contacts.normals", contacts.normals, 3 * count);
    checkLength("contacts.points", contacts.points, 3 * count);
    checkSites(contacts.onA, count);
    checkSites(contacts.onB, count);

    const { rows, points, normals, distances } = contacts.manifolds;
    checkLength("manifolds.points", points, 3 * rows.length);
    checkLength("manifolds.normals", normals, 3 * rows.length);
    checkLength("manifolds.distances", distances, rows.length);
    rows.forEach((row) => checkRow("manifolds.rows", row, count));
    for (const { row, points } of contacts.curves) {
        checkLength("curves.points", points, 3 * Math.floor(points.length / 3));
        checkRow("curves.row", row, count);
    }
}

function checkHits(hits: Hits): void {
    const count = hits.rows.length;
    const measured = hits.distances.length === 0 ? 0 : count;
    checkLength("hits.bodies", hits.bodies, count);
    checkLength("hits.distances", hits.distances, measured);
    checkLength("hits.points", hits.points, 3 * measured);
    checkLength("hits.normals", hits.normals, 3 * measured);
    checkSites(hits.sites, count);
}

function checkAnswer({ hits, contacts, separation }: Answer): void {
    checkHits(hits);
    checkContacts(contacts);
    checkOptional("separation", separation, 3);
}

function checkTickResult({ contacts, moves, answers }: TickResult): void {
    const count = moves.ground.length;
    checkContacts(contacts);
    checkLength("moves.positions", moves.positions, 3 * count);
    checkLength("moves.groundNormals", moves.groundNormals, 3 * count);
    checkHits(moves.hits);
    moves.hits.rows.forEach((row) => checkRow("moves.hits.rows", row, count));
    answers.forEach(checkAnswer);
}

/** Columns of unequal length refuse a whole tick, so no update may have them. */
function checkTick({ transforms, moves }: DecodedTick): void {
    if (transforms !== undefined) {
        const count = transforms.ids.length;
        checkLength("transforms.positions", transforms.positions, 3 * count);
        checkOptional("transforms.rotations", transforms.rotations, 4 * count);
        checkOptional("transforms.spins", transforms.spins, 3 * count);
    }
    if (moves !== undefined) {
        checkLength("moves.displacements", moves.displacements, 3 * moves.ids.length);
    }
}

export function checkColumns({ tickResult, answers, shapeInfo, update }: Response): void {
    if (tickResult !== undefined) {
        checkTickResult(tickResult);
    }
    answers?.answers.forEach(checkAnswer);
    if (shapeInfo !== undefined) {
        checkLength("boundsMin", shapeInfo.boundsMin, 3);
        checkLength("boundsMax", shapeInfo.boundsMax, 3);
    }
    if (update?.result !== undefined) {
        checkTickResult(update.result);
    }
    if (update?.tick !== undefined) {
        checkTick(update.tick);
    }
}
