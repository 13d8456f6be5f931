// The page in a browser: what it says, and the colours that it draws at known points.
import assert from "node:assert/strict";
import { statSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import {
    amber,
    blue,
    cyan,
    green,
    launch,
    lit,
    magenta,
    orange,
    red,
    until,
    violet,
    visit,
    yellow,
} from "./browser.js";
import { scratch, start, startDaemon, startGame, startViewer, stopAll } from "./programs.js";
import { crowdTick, gallery, rangeTick, SHAPES } from "./scenes.js";

const MARKUP = '<img src=x onerror="alert(1)">&amp;';
const RANGE_CAMERA = [
    [5, 5, 9],
    [1.5, 1.2, 0],
];
const recording = join(scratch, "range.collide");

/** Off the centre, which rays and paths go through. */
const ballAt = (x) => [x, 1.75, 0.2];

async function liveWorld(page, daemon) {
    const game = await startGame(daemon.address, MARKUP, { historyTicks: 8 });
    const recorder = start("collide", [
        "record",
        recording,
        "-w",
        MARKUP,
        "-s",
        daemon.address,
        "--ticks",
        "7",
    ]);
    await recorder.logs(/recording/);
    await game.call(rangeTick(1));
    const viewer = await startViewer("--world", MARKUP, "--server", daemon.address);
    const view = await visit(page, viewer.address, ...RANGE_CAMERA);
    await view.says("#census", /^4 bodies, 1 contact$/);
    assert.equal(await view.text("#name"), MARKUP);
    assert.match(await view.text("#log"), /penetrate\s+1 and 3/);
    await view.shows(ballAt(1), blue);

    // The game asked for no detail, and yet the box's curve in the floor is there.
    await view.shows([-2, 0, 0.5], red);
    await view.press("#curves");
    await view.lacks([-2, 0, 0.5], red);

    await game.call(rangeTick(2));
    await view.shows(ballAt(2), blue);
    await view.lacks(ballAt(1), blue);

    await view.key("Space");
    await view.says("#play", /Play/);
    for (const number of [3, 4, 5, 6, 7]) await game.call(rangeTick(number));
    await until("the ticks", async () => (await page.getAttribute("#timeline", "max")) === "6");
    assert.equal(await view.text("#tick"), "Tick 2");
    await view.key("ArrowRight");
    await view.shows(ballAt(3), blue);
    await view.key("ArrowRight");
    await view.says("#log", /refused/);
    await view.shows(ballAt(4), blue);

    await view.click(ballAt(4));
    await view.says("#inspector", /Body 2.*sphere, radius 0.5.*Position\s+4, 2, 0\n/s);
    await view.click([-2, 0.5, 0.5]);
    await view.says("#inspector", /Body 3.*Layer\s+1.*Penetrates\s+body 1, 20.0 cm deep/s);
    await view.click([3, 0, 1]);
    await view.says("#inspector", /Body 1.*Triangle\s+1\s+Material\s+8/s);
    await view.key("Escape");

    await view.shows([-2, 0.5, 0.5], violet);
    await view.press("#layers label:nth-child(2) input");
    await view.lacks([-2, 0.5, 0.5], violet);

    await view.click(ballAt(4));
    await view.key("g");
    await view.key("End");
    await view.says("#tick", /^Tick 7$/);
    await view.key("Space");
    await until("the camera to follow", () => page.url().endsWith("at=7,2,0"));

    await game.call({ close: { destroy: true } });
    await view.says("#trouble", /world/);
    assert.equal(await recorder.ended, 0);
    return { viewer, view };
}

async function recordedShot(page) {
    truncateSync(recording, statSync(recording).size - 5);
    const viewer = await startViewer(recording);
    const view = await visit(page, viewer.address, ...RANGE_CAMERA);
    await view.says("#trouble", /cut short/);
    await view.says("#tick", /^Tick 1$/);
    await view.key("Space");
    await view.says("#tick", /^Tick 6$/);
    await view.key("ArrowLeft");
    await view.shows(ballAt(5), blue);
    await view.lacks([2.5, 2.75, 3], yellow);
    await page.locator("#timeline").fill("2");
    await view.shows(ballAt(2), blue);
    await view.key("]");
    await view.shows([2.5, 2.75, 3], yellow);
    await view.shows([2.5, 2, 0.5], orange);

    await view.click([2.5, 2.75, 3]);
    await view.says("#inspector", /Missed body 2 by 25.0 cm.*Target moved\s+3.50 m/s);
    await view.shows([2.5, 2.62, 0], magenta);
    for (const x of [2.15, 2.85]) await view.shows([x, 1.9, 0], amber);
    for (const x of [1.75, 3.25]) await view.lacks([x, 1.9, 0], amber);
    // A body that jumped is not blended, and one that has since been removed is there.
    await view.shows(ballAt(-4), amber);
    await view.lacks(ballAt(-3), amber);

    // Going to a shot's tick shows all of them again.
    await view.press("#next-shot");
    await view.says("#inspector", /^Nothing chosen/);

    await view.press("#tab-shots");
    await page.getByText("hit body 2 at 5.50 m").dispatchEvent("click");
    await view.says(".verdict", /^It hit body 2 at 5.50 m$/);
    await until("the camera at the hit", () => page.url().includes("at=2.5,2,0.5&tick=6"));
    return { viewer, view };
}

/** The server's own rays through the pixels say where each shape must be, and must not. */
async function everyShape(page, daemon) {
    const centre = [100_000, 0, -50_000];
    const game = await startGame(daemon.address, "gallery");
    for (const request of gallery(centre)) await game.call(request);
    const viewer = await startViewer("--world", "gallery", "--server", daemon.address);
    const eye = [centre[0], centre[1], centre[2] + 15];
    const view = await visit(page, viewer.address, eye, centre);
    await view.says("#census", /^15 bodies/);

    const pixels = [];
    for (let y = 0; y < view.height; y += 4)
        for (let x = 0; x < view.width; x += 4) pixels.push([x, y]);
    const around = [
        [0, 0],
        [-1.5, -1.5],
        [-1.5, 1.5],
        [1.5, -1.5],
        [1.5, 1.5],
    ];
    const queries = around.map(([dx, dy]) => ({
        rays: {
            origins: pixels.flatMap(() => eye),
            directions: pixels.flatMap(([x, y]) => view.directionOf(x + 0.5 + dx, y + 0.5 + dy)),
        },
    }));
    const { answers } = (await game.call({ ask: { queries } })).answers;
    const seen = answers.map(
        ({ hits }) => new Map(hits.rows.map((row, i) => [row, hits.bodies[i]])),
    );
    const colourAt = await view.photograph();
    const checked = new Set();
    pixels.forEach(([x, y], row) => {
        const body = seen[0].get(row);
        if (seen.some((bodies) => bodies.get(row) !== body)) return;
        assert.equal(lit(...colourAt(x, y)), body !== undefined, `body ${body} at ${x}, ${y}`);
        checked.add(body);
    });
    assert.equal(checked.size, SHAPES.length + 1);
    return { viewer, view };
}

async function contactsAndPaths(page, daemon) {
    const game = await startGame(daemon.address, "drop");
    await game.call(rangeTick(1));
    const viewer = await startViewer("--world", "drop", "--server", daemon.address);
    const view = await visit(page, viewer.address, [1, 1, 9], [1, 0, 0]);
    await view.says("#tick", /^Tick 1$/);
    const sweeps = {
        shape: { sphere: { radius: 0.3 } },
        starts: { positions: [3, 2, 0] },
        ends: { positions: [3, -2, 0] },
    };
    await game.call({
        tick: { transforms: { ids: [2], positions: [1, -2, 0] }, queries: [{ sweeps }] },
    });
    // The ball went through the floor within the tick.
    await view.shows([1, 0, 0], green);
    await view.shows([1, 0.25, 0], green);
    await view.shows([1, 1.3, 0], lit);
    await view.shows([3, 1.2, 0], yellow);
    await view.shows([3, 0, 0], orange);
    await view.press("#paths");
    await view.lacks([1, 1.3, 0], lit);
    return { viewer, view };
}

async function modelFile(page) {
    const path = join(scratch, "<b>é.obj");
    writeFileSync(path, `v 0 0 0\nv 0 0 4\nv 4 0 0\nusemtl ${MARKUP}\nf 1 2 3\n`);
    const viewer = await startViewer(path, "--scale", "0.5");
    const view = await visit(page, viewer.address, [1, 4, 2], [1, 0, 1]);
    await view.shows([0.5, 0, 0.5], lit);
    await view.lacks([1.5, 0, 1.5], lit);
    await view.lacks([2, 0, 1.5], cyan);
    await view.key("b");
    await view.shows([2, 0, 1.5], cyan);
    await view.click([0.5, 0, 0.5]);
    await view.says("#inspector", /Material/);
    assert.ok((await view.text("#inspector")).includes(`${MARKUP} (1)`));
    assert.equal(await view.text("#name"), "<b>é.obj");
    return { viewer, view };
}

async function crowd(page, daemon) {
    const game = await startGame(daemon.address, "crowd");
    await game.call(crowdTick(10_000, 1));
    const viewer = await startViewer("--world", "crowd", "--server", daemon.address);
    const view = await visit(page, viewer.address, [99, 6, 101], [99, 1, 99]);
    await view.says("#census", /^10,000 bodies/);
    await view.shows([99.1, 1, 99], blue);
    await view.click([99.1, 1, 99]);
    await view.says("#inspector", /^Body 10000\n/);
    return { viewer, view };
}

test("the page", async (t) => {
    const [browser, daemon] = await Promise.all([launch(), startDaemon()]);
    const page = await browser.newPage({ viewport: { width: 700, height: 400 } });
    for (const [name, check] of Object.entries({
        "follows a live world, pauses, steps and inspects": liveWorld,
        "plays a recording, and shows by how much a rewound shot missed": recordedShot,
        "draws every kind of shape where the server has it, 100 km out": everyShape,
        "draws contacts, paths and sweeps": contactsAndPaths,
        "shows a model with its boxes, and its names as text": modelFile,
        "draws and picks among 10,000 bodies": crowd,
    })) {
        await t.test(name, async () => {
            const { viewer, view } = await check(page, daemon);
            assert.deepEqual(view.faults, []);
            await page.goto("about:blank");
            assert.equal(await viewer.stop(), 0);
        });
    }
    await Promise.all([browser.close(), stopAll()]);
});
