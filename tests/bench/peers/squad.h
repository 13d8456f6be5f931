// The rules that steer the shooter's players, as in Collide's driver.
#pragma once
#include <cmath>

#include "peers.h"

namespace peers {

struct Squad {
    static constexpr size_t PLAYERS = 64, SHAPE = 15, UNTIMED_FRAMES = 128;
    static constexpr float HZ = 128, TOP_SPEED = 7, JUMP_SPEED = 5, GRAVITY = 20;
    static constexpr float STEP_HEIGHT = 0.35f, SNAP_DISTANCE = 0.2f, SKIN = 0.01f;
    static constexpr float OFF_ROUTE = 0.05f;

    struct Player {
        V3 position, velocity;
        bool grounded;
    };
    std::vector<V3> routes;
    std::vector<uint32_t> jumps;
    std::vector<Player> players;

    explicit Squad(const Workload &w)
        : routes(w.array<V3>("routes")), jumps(w.array<uint32_t>("jumps")) {
        for (size_t i = 0; i < PLAYERS; i++) {
            players.push_back({routes[i], {}, false});
        }
    }

    void steer(size_t frame) {
        for (size_t i = 0; i < PLAYERS; i++) {
            auto &[at, velocity, grounded] = players[i];
            V3 goal = routes[frame * PLAYERS + i];
            float x = goal.x - at.x, z = goal.z - at.z;
            float rate = std::min(HZ, TOP_SPEED / std::max(std::hypot(x, z), 1e-9f));
            if (grounded && velocity.y <= 0) {
                velocity.y = jumps[frame * PLAYERS + i] ? JUMP_SPEED : 0;
            }
            velocity = {rate * x, velocity.y - GRAVITY / HZ, rate * z};
        }
    }

    // move(frame) gives every player its new position, and says whether it is grounded.
    template <class Move> Fields play(Fields &checksums, Move move) {
        const size_t frames = routes.size() / PLAYERS, timed = frames - 1 - UNTIMED_FRAMES;
        const double each = 1.0 / (PLAYERS * timed);
        double seconds = 0;
        std::ofstream trace;
        if (const char *path = getenv("PEERS_TRACE")) {
            trace.open(path, std::ios::binary);
        }
        for (size_t frame = 1; frame < frames; frame++) {
            steer(frame);
            const std::vector<Player> before = players;
            double start = now();
            move(frame);
            if (frame <= UNTIMED_FRAMES) {
                continue;
            }
            seconds += now() - start;
            for (size_t i = 0; i < PLAYERS; i++) {
                V3 at = players[i].position;
                trace.write(reinterpret_cast<const char *>(&at), sizeof at);
                auto across = [&](V3 to) { return std::hypot(to.x - at.x, to.z - at.z); };
                checksums["speed"] += each * HZ * across(before[i].position);
                checksums["height"] += each * at.y;
                checksums["grounded"] += each * players[i].grounded;
                checksums["held_back"] += each * (across(routes[frame * PLAYERS + i]) > OFF_ROUTE);
            }
        }
        return {{"median", seconds * 1e3 / timed}};
    }
};

} // namespace peers
