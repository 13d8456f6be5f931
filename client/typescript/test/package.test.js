// The tarball, as a user gets it: installed in a project of its own, which runs the manual's code.
import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { promisify } from "node:util";
import { makeFolder, root, startDaemon } from "./harness.js";

// What an enclosing `npm test` exports would point npm back at the checkout.
const env = Object.fromEntries(Object.entries(process.env).filter(([key]) => !/^npm_/i.test(key)));
const run = async (cwd, program, ...words) => {
    const done = promisify(execFile)(program, words, { cwd, env, timeout: 200_000 });
    return (await done.catch((error) => assert.fail(`${error.message}${error.stdout}`))).stdout;
};

test("the manual's code compiles against the tarball, and prints what the manual says", async (t) => {
    const manual = readFileSync(join(root, "docs/typescript.md"), "utf8");
    const blocks = (language) =>
        [...manual.matchAll(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, "gms"))].map(
            (match) => match[1],
        );
    assert.ok(blocks("ts")[0].trim().split("\n").length <= 10);

    const project = makeFolder(t);
    // Node's own types are left out, as the package must not need them.
    const globals =
        "declare const process: { argv: string[] }, console: { log(...all: unknown[]): void };";
    const compilerOptions = {
        strict: true,
        module: "NodeNext",
        lib: ["ES2022"],
        types: [],
        skipDefaultLibCheck: true,
    };
    writeFileSync(join(project, "main.ts"), [globals, ...blocks("ts")].join("\n"));
    writeFileSync(join(project, "tsconfig.json"), JSON.stringify({ compilerOptions }));
    writeFileSync(join(project, "package.json"), JSON.stringify({ type: "module" }));

    const tarball = await run(
        root,
        "npm",
        "pack",
        "--silent",
        "--workspace",
        "collide-client",
        "--pack-destination",
        project,
    );
    await run(
        project,
        "npm",
        "install",
        "--offline",
        "--no-audit",
        "--no-update-notifier",
        `./${tarball.trim()}`,
    );
    await run(project, join(root, "node_modules/.bin/tsc"));
    const { address } = await startDaemon(t);
    assert.equal(await run(project, process.execPath, "main.js", address), blocks("text").join(""));
});
