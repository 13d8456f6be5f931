// Embree 3 or 4: level, rays.
#if EMBREE == 4
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif
#include <pmmintrin.h>

#include <cstring>

#include "peers.h"

using namespace peers;

static const char *PEER = EMBREE == 4 ? "embree4" : "embree3";

static const struct Variant {
    const char *name;
    RTCBuildQuality quality;
    RTCSceneFlags flags;
} VARIANTS[] = {{"low", RTC_BUILD_QUALITY_LOW, RTC_SCENE_FLAG_NONE},
                {"medium", RTC_BUILD_QUALITY_MEDIUM, RTC_SCENE_FLAG_NONE},
                {"high", RTC_BUILD_QUALITY_HIGH, RTC_SCENE_FLAG_NONE},
                {"robust", RTC_BUILD_QUALITY_MEDIUM, RTC_SCENE_FLAG_ROBUST},
                {"compact", RTC_BUILD_QUALITY_MEDIUM, RTC_SCENE_FLAG_COMPACT}};
static RTCDevice device;
static double bytes; // Embree maps its own pages, which the heap's statistics miss

static std::shared_ptr<RTCSceneTy> build(const Mesh &m, const Variant &v) {
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, v.quality);
    rtcSetSceneFlags(scene, v.flags);
    RTCGeometry g = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_TRIANGLE);
    rtcSetGeometryBuildQuality(g, v.quality);
    memcpy(rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3, sizeof(V3),
                                   m.vertices.size()),
           m.vertices.data(), m.vertices.size() * sizeof(V3));
    memcpy(rtcSetNewGeometryBuffer(g, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3, sizeof(Tri),
                                   m.triangles.size()),
           m.triangles.data(), m.triangles.size() * sizeof(Tri));
    rtcCommitGeometry(g);
    rtcAttachGeometry(scene, g);
    rtcReleaseGeometry(g);
    rtcCommitScene(scene);
    return {scene, rtcReleaseScene};
}

static void level(const Workload &w) {
    Mesh mesh = w.mesh("");
    for (auto &v : VARIANTS) {
        Job{w, "build", PEER, v.name}.build(
            mesh, [&] { return build(mesh, v); }, [] { return bytes; });
    }
}

// One ray at a time: these are incoherent, and packets of 8 gain little.
static void rays(const Workload &w) {
    auto casts = w.array<Cast>("casts");
    Mesh mesh = w.level();
    for (auto &v : VARIANTS) {
        if (!Job{w, "closest", PEER, v.name}.wanted() && !Job{w, "any", PEER, v.name}.wanted()) {
            continue;
        }
        auto owner = build(mesh, v);
        RTCScene scene = owner.get();
        for (bool any : {false, true}) {
            Job{w, any ? "any" : "closest", PEER, v.name}.queries(casts.size(), [&](size_t i) {
                auto [o, d, length] = casts[i];
                RTCRayHit r;
                r.ray = {o.x, o.y, o.z, 0, d.x, d.y, d.z, 0, length, ~0u, 0, 0};
                r.hit.geomID = RTC_INVALID_GEOMETRY_ID;
#if EMBREE == 4
                any ? rtcOccluded1(scene, &r.ray) : rtcIntersect1(scene, &r);
#else
        RTCIntersectContext context;
        rtcInitIntersectContext(&context);
        any ? rtcOccluded1(scene, &context, &r.ray) : rtcIntersect1(scene, &context, &r);
#endif
                if (any) {
                    return r.ray.tfar < 0 ? 0.0f : -1.0f;
                }
                return r.hit.geomID != RTC_INVALID_GEOMETRY_ID ? r.ray.tfar : -1.0f;
            });
        }
    }
}

int main(int argc, char **argv) {
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    _MM_SET_DENORMALS_ZERO_MODE(_MM_DENORMALS_ZERO_ON);
    device = rtcNewDevice("threads=1"); // so that builds run on the timed thread
    rtcSetDeviceMemoryMonitorFunction(
        device, [](void *, ssize_t change, bool) { return bytes += change, true; }, nullptr);
    return run(argc, argv, {{"level", level}, {"rays", rays}});
}
