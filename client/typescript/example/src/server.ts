/** The Colyseus side: each room is one world, on a connection of its own. */
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { type Client as Seat, Room, Server } from "@colyseus/core";
import { WebSocketTransport } from "@colyseus/ws-transport";
import { type Client, connect } from "collide-client";
import { Game, HISTORY_TICKS } from "./game.js";
import { TICK_HZ } from "./level.js";
import { type State, readCommand } from "./state.js";

export interface Rules {
    /** Of `collided`. */
    address: string;
    rewinds: boolean;
    /** If not 0, there is no clock: a tick comes once this many players have sent a command. */
    lockstepPlayers: number;
}

class Arena extends Room<State> {
    override maxClients = 16;
    #collide?: Client;
    #game!: Game;
    #stepping = false;

    override async onCreate({ address, rewinds, lockstepPlayers }: Rules): Promise<void> {
        this.#collide = await connect(address);
        const world = `arena-${this.roomId}`;
        await this.#collide.open({ world, settings: { historyTicks: HISTORY_TICKS } });
        this.#game = new Game(this.#collide, rewinds);
        this.state = this.#game.state;
        // Each tick sends its own patch, so that players can name the ticks that they saw.
        this.setPatchRate(null);
        const ready = new Set<Seat>();
        this.onMessage("command", (seat, message) => {
            this.#game.command(seat.sessionId, readCommand(message));
            if (lockstepPlayers > 0 && ready.add(seat).size === lockstepPlayers) {
                ready.clear();
                void this.#step();
            }
        });
        if (lockstepPlayers === 0) {
            this.setSimulationInterval(() => void this.#step(), 1000 / TICK_HZ);
        }
    }

    override onJoin(seat: Seat): void {
        this.#game.join(seat.sessionId);
    }

    override onLeave(seat: Seat): void {
        this.#game.leave(seat.sessionId);
    }

    override async onDispose(): Promise<void> {
        // If this fails, the world still ends once its grace period is over.
        await this.#collide?.close({ destroy: true }).catch(() => undefined);
        this.#collide?.disconnect();
    }

    /** The game stands still while a tick is late, as when the daemon restarts. */
    async #step(): Promise<void> {
        if (this.#stepping) {
            return;
        }
        this.#stepping = true;
        try {
            for (const news of await this.#game.step()) {
                this.broadcast("news", news);
            }
            this.broadcastPatch();
            this.#stepping = false;
        } catch (error) {
            console.error(`Closing room ${this.roomId}: ${error}`);
            await this.disconnect();
        }
    }
}

/** Listens on loopback, with one kind of room for each name. Port 0 is any that is free. */
export async function serve(
    port: number,
    rooms: Record<string, Rules>,
): Promise<{ url: string; stop: () => Promise<void> }> {
    const http = createServer();
    const transport = new WebSocketTransport({ server: http });
    const server = new Server({ transport, greet: false, gracefullyShutdown: false });
    for (const [name, rules] of Object.entries(rooms)) {
        // These override any options that a player sends, so every rule must be given.
        server.define(name, Arena, rules);
    }
    await server.listen(port, "127.0.0.1");
    return {
        url: `ws://127.0.0.1:${(http.address() as AddressInfo).port}`,
        stop: () => server.gracefullyShutdown(false),
    };
}
