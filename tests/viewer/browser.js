// Headless Chromium, and what a page's canvas holds.
import assert from "node:assert/strict";
import { existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { chromium } from "playwright-core";
import { PerspectiveCamera, Vector3 } from "three";

const FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
    "--use-angle=swiftshader",
    "--enable-unsafe-swiftshader",
    "--disable-gpu-compositing",
    "--disable-gpu-rasterization",
];
const PATIENCE_MS = 60_000;

export function launch() {
    const onPath = process.env.PATH.split(delimiter).map((folder) => join(folder, "chromium"));
    const executablePath = process.env.CHROMIUM ?? onPath.find((path) => existsSync(path));
    assert.ok(executablePath, "there is no chromium on the PATH, and CHROMIUM names none");
    return chromium.launch({ executablePath, args: FLAGS });
}

export async function until(what, isSo) {
    for (const deadline = Date.now() + PATIENCE_MS; !(await isSo());) {
        assert.ok(Date.now() < deadline, `never saw ${what}`);
        await new Promise((resolve) => setTimeout(resolve, 100));
    }
}

/** Opens the page with its camera at `eye`, looking at `at`. */
export async function visit(page, address, eye, at) {
    const faults = [];
    page.removeAllListeners();
    page.setDefaultTimeout(PATIENCE_MS);
    page.on("pageerror", (error) => faults.push(error.message));
    page.on("console", (line) => line.type() === "error" && faults.push(line.text()));
    page.on("request", (asked) => asked.url().startsWith(address) || faults.push(asked.url()));
    await page.goto(`${address}#eye=${eye}&at=${at}`);
    const { width, height } = await page.locator("#scene").boundingBox();
    const camera = new PerspectiveCamera(45, width / height);
    camera.position.fromArray(eye);
    camera.lookAt(...at);
    camera.updateMatrixWorld();

    const pixelOf = (point) => {
        const { x, y } = new Vector3(...point).project(camera);
        return [((1 + x) / 2) * width, ((1 - y) / 2) * height];
    };
    const directionOf = (x, y) => {
        const point = new Vector3((2 * x) / width - 1, 1 - (2 * y) / height, 0).unproject(camera);
        return point.sub(camera.position).normalize().toArray();
    };
    /** Gives a function from a pixel to its red, green and blue. */
    const photograph = async (left = 0, top = 0, columns = width, rows = height) => {
        const packed = await page.evaluate(
            ([x, y, w, h]) => {
                const pen = new globalThis.OffscreenCanvas(w, h).getContext("2d", {
                    willReadFrequently: true,
                });
                pen.drawImage(globalThis.document.getElementById("scene"), -x, -y);
                return btoa(
                    Array.from(pen.getImageData(0, 0, w, h).data, (byte) =>
                        String.fromCharCode(byte),
                    ).join(""),
                );
            },
            [left, top, columns, rows],
        );
        const bytes = Buffer.from(packed, "base64");
        return (x, y) => bytes.subarray(4 * ((y - top) * columns + x - left)).subarray(0, 3);
    };
    /** Whether a pixel within two of the point has a colour of that kind. */
    const has = async (point, isColour) => {
        const [x, y] = pixelOf(point).map((k) => Math.floor(k) - 2);
        const colourAt = await photograph(x, y, 5, 5);
        return [...Array(25).keys()].some((i) =>
            isColour(...colourAt(x + (i % 5), y + Math.floor(i / 5))),
        );
    };
    const text = (selector) => page.locator(selector).innerText();
    return {
        faults,
        width,
        height,
        directionOf,
        photograph,
        text,
        click: (point) => page.mouse.click(...pixelOf(point)),
        press: (selector) => page.locator(selector).dispatchEvent("click"),
        key: (key) => page.keyboard.press(key),
        shows: (point, isColour) =>
            until(`${isColour.name} at ${point}`, () => has(point, isColour)),
        lacks: (point, isColour) =>
            until(`no ${isColour.name} at ${point}`, async () => !(await has(point, isColour))),
        says: (selector, pattern) =>
            until(`${pattern} in ${selector}`, async () => pattern.test(await text(selector))),
    };
}

// Kinds of colour, whatever the light on them.
export const blue = (r, g, b) => b > 1.6 * r && b > 1.05 * g && b > 90;
export const violet = (r, g, b) => r > 1.2 * g && b > 1.6 * g && b > 90;
export const green = (r, g, b) => g > 1.5 * r && g > 1.3 * b && g > 90;
export const red = (r, g, b) => r > 2.2 * g && r > 1.8 * b && r > 90;
export const amber = (r, g, b) => r > 1.3 * g && g > 2 * b && r > 90;
export const orange = (r, g, b) => r > 240 && g < 140 && b < 70;
export const yellow = (r, g, b) => r > 220 && g > 200 && b < 130;
export const magenta = (r, g, b) => r > 220 && g < 110 && b > 210;
export const cyan = (r, g, b) => r < 110 && g > 130 && b > 150;
export const lit = (r, g, b) => Math.max(r, g, b) > 72;
