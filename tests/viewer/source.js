// The page's modules that need no browser, run in Node.
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";
import { scratch } from "./programs.js";

const MODULES = ["measure/miss", "net/feed", "world/rewind", "world/timeline"];

/** From then on, `fetch` asks that viewer. */
export function importPage(viewer) {
    const outfile = join(scratch, "page.mjs");
    const resolveDir = fileURLToPath(new URL("../../client/viewer/src", import.meta.url));
    const contents = MODULES.map((name) => `export * from "./${name}.js";`).join("");
    buildSync({ stdin: { contents, resolveDir }, bundle: true, format: "esm", outfile });
    const absoluteFetch = fetch;
    globalThis.fetch = (path, options) => absoluteFetch(viewer.address + path, options);
    return import(outfile);
}
