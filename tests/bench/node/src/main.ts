/** Plays the shooter's match on the engines that PEERS_ONLY picks, and prints a line for each. */
import { CollideEngine } from "./collide.js";
import { type Engine, HISTORY_TICKS, HZ, Match, PLAYERS, Squad } from "./match.js";
import { RapierEngine } from "./rapier.js";

const ENGINES = { collide: CollideEngine, rapier: RapierEngine };

function cpuSeconds(engine: Engine): { node: number; outside: number } {
    const { user, system } = process.cpuUsage();
    return { node: 1e-6 * (user + system), outside: engine.outsideSeconds() };
}

async function play(match: Match, squad: Squad, engine: Engine): Promise<Record<string, number>> {
    for (let frame = 1; frame <= HISTORY_TICKS; frame++) {
        squad.steer(frame);
        await engine.tick(frame);
    }
    const ticks = match.frames - HISTORY_TICKS - 1;
    const sums: Record<string, number> = { speed: 0, grounded: 0 };
    const times = new Float64Array(ticks);
    const before = cpuSeconds(engine);
    for (let i = 0; i < ticks; i++) {
        const was = squad.positions.slice();
        squad.steer(HISTORY_TICKS + 1 + i);
        const start = performance.now();
        const tally = await engine.tick(HISTORY_TICKS + 1 + i);
        times[i] = performance.now() - start;
        Object.entries(tally).forEach(([key, value]) => (sums[key] = (sums[key] ?? 0) + value));
        squad.grounded.forEach((grounded, player) => {
            const gone = (k: number): number =>
                squad.positions[3 * player + k] - was[3 * player + k];
            sums.speed += (HZ * Math.hypot(gone(0), gone(2))) / PLAYERS / ticks;
            sums.grounded += grounded / PLAYERS / ticks;
        });
    }
    const after = cpuSeconds(engine);
    times.sort();
    return {
        median: times[ticks >> 1],
        p99: times[Math.floor(0.99 * ticks)],
        ms_cpu_node: (1e3 * (after.node - before.node)) / ticks,
        ms_cpu_daemon: (1e3 * (after.outside - before.outside)) / ticks,
        ...sums,
    };
}

const match = new Match(process.argv[2]);
for (const [peer, kind] of Object.entries(ENGINES)) {
    if (`node/${peer}/`.includes(process.env.PEERS_ONLY ?? "")) {
        const squad = new Squad(match);
        const engine = await kind.start(match, squad);
        const names = { workload: "shooter", job: "node", peer, variant: peer, unit: "ms/tick" };
        console.log(JSON.stringify({ ...names, ...(await play(match, squad, engine)) }));
        engine.stop();
    }
}
