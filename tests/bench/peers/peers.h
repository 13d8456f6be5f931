// Loading, timing and reporting shared by the peer drivers.
#pragma once
#include <malloc.h>
#include <time.h>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <functional>
#include <iterator>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace peers {

enum Kind : uint32_t { SPHERE, CAPSULE, BOX, HULL };
struct V3 {
    float x, y, z;
};
struct Tri {
    uint32_t a, b, c;
};
struct Pose {
    V3 p;
    float x, y, z, w;
};
struct Cast {
    V3 origin, direction;
    float length;
};
struct Mesh {
    std::vector<V3> vertices;
    std::vector<Tri> triangles;
};
struct ShapeData {
    Kind kind;
    V3 size;
    Mesh hull;
};
using Fields = std::map<std::string, double>;

inline double now() {
    timespec t;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &t);
    return t.tv_sec + 1e-9 * t.tv_nsec;
}

inline double setting(const char *name, double fallback) {
    const char *text = getenv(name);
    return text ? atof(text) : fallback;
}

inline double median(std::vector<double> v) {
    std::sort(v.begin(), v.end());
    return (v[v.size() / 2] + v[(v.size() - 1) / 2]) / 2;
}

inline double heap_bytes() {
    auto m = mallinfo2();
    return m.uordblks + m.hblkhd;
}

struct Workload {
    std::string dir;

    template <class T> std::vector<T> file(const std::string &name) const {
        std::ifstream in(dir + "/" + name, std::ios::binary | std::ios::ate);
        if (!in) {
            fprintf(stderr, "cannot read %s/%s\n", dir.c_str(), name.c_str());
            exit(1);
        }
        std::vector<T> data(in.tellg() / sizeof(T));
        in.seekg(0).read(reinterpret_cast<char *>(data.data()), data.size() * sizeof(T));
        return data;
    }
    template <class T> std::vector<T> array(const std::string &name) const {
        return file<T>(name + ".bin");
    }

    std::string text(const std::string &key) const { // a string field of the header
        auto bytes = file<char>("header.json");
        std::string json(bytes.begin(), bytes.end()), tag = '"' + key + "\": \"";
        size_t at = json.find(tag);
        if (at == json.npos) {
            return "";
        }
        at += tag.size();
        return json.substr(at, json.find('"', at) - at);
    }

    Mesh mesh(const std::string &prefix) const {
        return {array<V3>(prefix + "vertices"), array<Tri>(prefix + "triangles")};
    }
    Mesh level() const {
        return Workload{dir + "/../" + text("level")}.mesh("");
    }

    std::vector<ShapeData> shapes() const {
        auto kind = array<Kind>("shape_kind");
        auto size = array<V3>("shape_size");
        Mesh hulls = kind[0] == HULL ? mesh("hull_") : Mesh{};
        std::vector<ShapeData> table;
        for (size_t i = 0; i < kind.size(); i++) {
            table.push_back({kind[i], size[i], {}});
            if (kind[i] != HULL) {
                continue;
            }
            table[i].hull.vertices.assign(hulls.vertices.begin() + 32 * i,
                                          hulls.vertices.begin() + 32 * (i + 1));
            table[i].hull.triangles.assign(hulls.triangles.begin() + 60 * i,
                                           hulls.triangles.begin() + 60 * (i + 1));
        }
        return table;
    }
};

// One output line: a job of a workload, run by one variant of a peer.
struct Job {
    const Workload &workload;
    std::string job, peer, variant;

    bool wanted() const {
        const char *only = getenv("PEERS_ONLY");
        return !only || (job + "/" + variant + "/").find(only) != std::string::npos;
    }

    // Calls pass(run, checksums) PEERS_RUNS times, fewer once PEERS_SECONDS are spent. It returns
    // its times in `unit`: the whole as "median", and any phases. Times are medians over runs;
    // checksums are the first run's.
    void measure(const char *unit, const std::function<Fields(int, Fields &)> &pass) const {
        if (!wanted()) {
            return;
        }
        std::map<std::string, std::vector<double>> times;
        Fields fields, ignored;
        int runs = 0;
        double end = now() + setting("PEERS_SECONDS", 10);
        do {
            for (auto &[key, time] : pass(runs, runs ? ignored : fields)) {
                times[key].push_back(time);
            }
        } while (++runs < setting("PEERS_RUNS", 7) && now() < end);
        auto &whole = times["median"];
        printf(R"({"workload": "%s", "job": "%s", "peer": "%s", "variant": "%s", )"
               R"("unit": "%s", "runs": %d, "min": %.5g)",
               workload.text("name").c_str(), job.c_str(), peer.c_str(), variant.c_str(), unit,
               runs, *std::min_element(whole.begin(), whole.end()));
        for (auto &[key, values] : times) {
            printf(R"(, "%s": %.5g)", key.c_str(), median(values));
        }
        for (auto &[key, value] : fields) {
            if (std::isfinite(value)) {
                printf(R"(, "%s": %.9g)", key.c_str(), value);
            } else {
                printf(R"(, "%s": null)", key.c_str());
            }
        }
        puts("}");
        fflush(stdout);
    }

    // query(i) returns a distance, or a negative number for none. Checksums: their count and sum,
    // and any `facts`.
    template <class Query> void queries(size_t n, Query query, const Fields &facts = {}) const {
        measure("ns/query", [&](int, Fields &checksums) {
            double count = 0, sum = 0, start = now();
            for (size_t i = 0; i < n; i++) {
                if (double d = query(i); d >= 0) {
                    count++, sum += d;
                }
            }
            double seconds = now() - start;
            checksums = {{"count", count}, {"sum", sum}};
            checksums.insert(facts.begin(), facts.end());
            return Fields{{"median", seconds * 1e9 / n}};
        });
    }

    // make() returns an owner of all that queries of the mesh need; `used` counts the bytes
    // allocated so far.
    template <class Make>
    void build(const Mesh &mesh, Make make, double (*used)() = heap_bytes) const {
        measure("ms", [&](int, Fields &checksums) {
            double before = used(), start = now();
            auto built = make();
            double seconds = now() - start;
            checksums["bytes_per_triangle"] = (used() - before) / mesh.triangles.size();
            return Fields{{"median", seconds * 1e3}};
        });
    }
};

constexpr uint32_t LEVEL = ~0u;
struct Contact {
    uint32_t a, b; // b may be LEVEL
    V3 point, normal;
    float depth;
};
using Contacts = std::vector<Contact>;
template <class Vector> V3 v3(const Vector &v) {
    return {float(v[0]), float(v[1]), float(v[2])};
}

// Adds one tick's contacts to the checksums. Untimed.
struct Tally {
    std::string name;
    std::vector<std::pair<uint32_t, uint32_t>> last;

    void add(const Contacts &contacts, size_t tick, size_t ticks, Fields &checksums) {
        decltype(last) pairs, kept;
        double depth = 0;
        for (auto &c : contacts) {
            pairs.push_back(std::minmax(c.a, c.b)), depth += c.depth;
        }
        std::sort(pairs.begin(), pairs.end());
        std::set_intersection(pairs.begin(), pairs.end(), last.begin(), last.end(),
                              std::back_inserter(kept));
        checksums[name + "_pairs"] += double(pairs.size()) / ticks;
        checksums[name + "_depth"] += depth / ticks;
        if (tick > 1) {
            checksums[name + "_begins"] += double(pairs.size() - kept.size()) / (ticks - 1);
            checksums[name + "_ends"] += double(last.size() - kept.size()) / (ticks - 1);
        }
        last.swap(pairs);
    }
};

// The caller builds its world at poses[0]. Odd runs play backwards, so nothing ever jumps.
// A tick is broad(poses), then bodies(contacts) and level(contacts), with one contact per pair.
template <class Broad, class Bodies, class Level>
void play_arena(const Job &job, const std::vector<Pose> &poses, size_t n, Broad broad,
                Bodies bodies, Level level) {
    size_t ticks =
        std::min(poses.size() / n - 1, size_t(std::max(setting("PEERS_TICKS", 1e9), 1.0)));
    Contacts body_contacts, level_contacts;
    job.measure("ms/tick", [&](int run, Fields &checksums) {
        Fields times;
        Tally body_tally{"body"}, level_tally{"level"};
        auto phase = [&](const char *name, auto work) {
            double start = now();
            work();
            double ms = (now() - start) * 1e3 / ticks;
            times[name] += ms, times["median"] += ms;
        };
        for (size_t t = 1; t <= ticks; t++) {
            body_contacts.clear(), level_contacts.clear();
            phase("ms_broad", [&] { broad(&poses[n * (run % 2 ? ticks - t : t)]); });
            phase("ms_body", [&] { bodies(body_contacts); });
            phase("ms_level", [&] { level(level_contacts); });
            if (run) {
                continue;
            }
            body_tally.add(body_contacts, t, ticks, checksums);
            level_tally.add(level_contacts, t, ticks, checksums);
        }
        return times;
    });
}

// Runs each workload folder on the command line that the driver has a handler for.
inline int run(int argc, char **argv,
               const std::map<std::string, void (*)(const Workload &)> &handlers) {
    if (argc < 2) {
        return fprintf(stderr, "usage: %s WORKLOAD_DIR...\n", argv[0]), 2;
    }
    for (int i = 1; i < argc; i++) {
        Workload w{argv[i]};
        if (auto h = handlers.find(w.text("kind")); h != handlers.end()) {
            h->second(w);
        }
    }
    return 0;
}

} // namespace peers
