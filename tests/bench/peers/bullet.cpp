// Bullet: level, arena, track, concave (boolean), rays, sweeps.
#include <btBulletCollisionCommon.h>

#include <BulletCollision/Gimpact/btGImpactCollisionAlgorithm.h>
#include <BulletCollision/NarrowPhaseCollision/btGjkPairDetector.h>
#include <BulletCollision/NarrowPhaseCollision/btPointCollector.h>
#include <BulletCollision/NarrowPhaseCollision/btRaycastCallback.h>

#include "peers.h"

using namespace peers;

static const char *PEER = "bullet";
static btVector3 vec(V3 v) {
    return {v.x, v.y, v.z};
}
static btTransform at(const btVector3 &p) {
    return btTransform(btMatrix3x3::getIdentity(), p);
}
static btTransform transform(const Pose &p) {
    return btTransform(btQuaternion(p.x, p.y, p.z, p.w), vec(p.p));
}

static std::unique_ptr<btConvexShape> make_shape(const ShapeData &s) {
    if (s.kind == SPHERE) {
        return std::make_unique<btSphereShape>(s.size.x);
    }
    if (s.kind == CAPSULE) {
        return std::make_unique<btCapsuleShape>(s.size.x, 2 * s.size.y);
    }
    if (s.kind == BOX) {
        auto box = std::make_unique<btBoxShape>(vec(s.size));
        box->setMargin(0);
        return box;
    }
    auto hull = std::make_unique<btConvexHullShape>(&s.hull.vertices[0].x, s.hull.vertices.size(),
                                                    sizeof(V3));
    hull->setMargin(0);
    hull->recalcLocalAabb();
    return hull;
}

struct Triangles : Mesh {
    btTriangleIndexVertexArray view;
    explicit Triangles(Mesh m)
        : Mesh(std::move(m)), view(triangles.size(), reinterpret_cast<int *>(triangles.data()),
                                   sizeof(Tri), vertices.size(), &vertices[0].x, sizeof(V3)) {
    }
};

static btDefaultCollisionConstructionInfo pools(int size) {
    btDefaultCollisionConstructionInfo info;
    info.m_defaultMaxPersistentManifoldPoolSize = info.m_defaultMaxCollisionAlgorithmPoolSize =
        size;
    return info;
}

struct Level {
    Triangles triangles;
    // A quantized node has 21 bits for a triangle's number, and more than that crashes.
    bool quantized = triangles.view.getIndexedMeshArray()[0].m_numTriangles <= 1 << 21;
    btBvhTriangleMeshShape shape{&triangles.view, quantized}; // keeps reading the triangles
    explicit Level(Mesh m) : triangles(std::move(m)) {
    }
};

struct World : Level {
    std::vector<btCollisionObject> bodies;
    btCollisionObject level;
    btDefaultCollisionConfiguration configuration;
    btCollisionDispatcher dispatcher{&configuration};
    btDbvtBroadphase broadphase;
    // Never destroyed: removing objects one by one takes quadratic time.
    btCollisionWorld &world = *new btCollisionWorld(&dispatcher, &broadphase, &configuration);
    World(const Workload &w, int n)
        : Level(w.level()), bodies(n), configuration(pools(4 * n + 16)) {
        level.setUserIndex(int(LEVEL));
        level.setCollisionShape(&shape);
        world.addCollisionObject(&level);
    }
};

static void level(const Workload &w) {
    Mesh mesh = w.mesh("");
    Job{w, "build", PEER, "quantized"}.build(mesh, [&] { return std::make_unique<Level>(mesh); });
}

// performDiscreteCollisionDetection, with its pair loop split in two so that each half can be
// timed.
static void arena(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    auto body_shape = w.array<uint32_t>("body_shape");
    size_t n = body_shape.size();
    std::vector<std::unique_ptr<btConvexShape>> shapes;
    for (auto &s : w.shapes()) {
        shapes.push_back(make_shape(s));
    }
    gContactBreakingThreshold =
        1e-3f; // the default computes contacts for shapes that are apart; 0 loses some
    World s(w, n);
    s.broadphase.m_deferedcollide = true; // one tree-against-tree pass, as every body moves
    s.world.setForceUpdateAllAabbs(false);
    s.level.setActivationState(ISLAND_SLEEPING);
    for (size_t i = 0; i < n; i++) {
        s.bodies[i].setUserIndex(i);
        s.bodies[i].setCollisionFlags(btCollisionObject::CF_DYNAMIC_OBJECT);
        s.bodies[i].setCollisionShape(shapes[body_shape[i]].get());
        s.bodies[i].setWorldTransform(transform(poses[i]));
        s.world.addCollisionObject(&s.bodies[i]);
    }
    s.broadphase.optimize();
    s.world.performDiscreteCollisionDetection();
    btManifoldArray manifolds;
    auto id = [](btBroadphaseProxy *p) {
        return uint32_t(static_cast<btCollisionObject *>(p->m_clientObject)->getUserIndex());
    };
    auto narrow = [&](bool level, Contacts &out) {
        auto &pairs = s.world.getPairCache()->getOverlappingPairArray();
        for (int i = 0; i < pairs.size(); i++) {
            if ((pairs[i].m_pProxy0 == s.level.getBroadphaseHandle()) != level) {
                continue;
            }
            btCollisionDispatcher::defaultNearCallback(pairs[i], s.dispatcher,
                                                       s.world.getDispatchInfo());
            manifolds.resizeNoInitialize(0);
            pairs[i].m_algorithm->getAllContactManifolds(manifolds);
            Contact deepest{};
            for (int m = 0; m < manifolds.size(); m++) {
                for (int k = 0; k < manifolds[m]->getNumContacts(); k++) {
                    if (auto &c = manifolds[m]->getContactPoint(k);
                        - c.getDistance() > deepest.depth) {
                        deepest = {id(pairs[i].m_pProxy0), id(pairs[i].m_pProxy1),
                                   v3(c.m_positionWorldOnB), v3(c.m_normalWorldOnB),
                                   -c.getDistance()};
                    }
                }
                manifolds[m]
                    ->clearManifold(); // old points save no work, and their depths are stale
            }
            if (deepest.depth > 0) {
                out.push_back(deepest);
            }
        }
    };
    play_arena(
        {w, "tick", PEER, "dbvt"}, poses, n,
        [&](const Pose *p) {
            for (size_t i = 0; i < n; i++) {
                s.bodies[i].setWorldTransform(transform(p[i]));
            }
            s.world.updateAabbs();
            s.world.computeOverlappingPairs();
        },
        [&](Contacts &out) { narrow(false, out); }, [&](Contacts &out) { narrow(true, out); });
}

static void track(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    auto a = make_shape({HULL, {}, w.mesh("a_")}), b = make_shape({HULL, {}, w.mesh("b_")});
    btVoronoiSimplexSolver simplex;
    btGjkPairDetector gjk(a.get(), b.get(), &simplex, nullptr); // resets its axis on every call
    btGjkPairDetector::ClosestPointInput input;
    input.m_transformA.setIdentity();
    Job{w, "distance", PEER, "cold"}.queries(poses.size(), [&](size_t i) {
        input.m_transformB = transform(poses[i]);
        btPointCollector result;
        gjk.getClosestPoints(input, result, nullptr);
        return result.m_hasResult ? result.m_distance : -1;
    });
}

static void concave(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    Triangles ta(w.mesh("a_")), tb(w.mesh("b_"));
    btGImpactMeshShape a(&ta.view), b(&tb.view);
    for (auto *shape : {&a, &b}) {
        shape->setMargin(0), shape->updateBound();
    }
    // GImpact's own tree and triangle tests; its collision algorithm cannot stop at the first hit.
    auto *pa = a.getMeshPart(0), *pb = b.getMeshPart(0);
    pa->lockChildShapes(), pb->lockChildShapes();
    btPairSet pairs;
    Job{w, "boolean", PEER, "gimpact"}.queries(poses.size(), [&](size_t i) {
        btTransform pose = transform(poses[i]);
        pairs.resizeNoInitialize(0);
        btGImpactBoxSet::find_collision(pa->getBoxSet(), btTransform::getIdentity(),
                                        pb->getBoxSet(), pose, pairs);
        for (int k = 0; k < pairs.size(); k++) {
            btPrimitiveTriangle s, t;
            GIM_TRIANGLE_CONTACT contact;
            pa->getPrimitiveTriangle(pairs[k].m_index1, s);
            pb->getPrimitiveTriangle(pairs[k].m_index2, t);
            t.applyTransform(pose);
            s.buildTriPlane(), t.buildTriPlane();
            if (s.overlap_test_conservative(t) &&
                s.find_triangle_collision_clip_method(t, contact)) {
                return 0;
            }
        }
        return -1;
    });
}

static void rays(const Workload &w) {
    struct Hit : btTriangleRaycastCallback {
        using btTriangleRaycastCallback::btTriangleRaycastCallback;
        bool any = false;
        btScalar reportHit(const btVector3 &, btScalar fraction, int, int) override {
            return any ? 0 : fraction;
        }
    };
    auto casts = w.array<Cast>("casts");
    Level level(w.level());
    for (bool any : {false, true}) {
        Job{w, any ? "any" : "closest", PEER, "quantized"}.queries(casts.size(), [&](size_t i) {
            btVector3 from = vec(casts[i].origin),
                      to = from + vec(casts[i].direction) * casts[i].length;
            Hit hit(from, to);
            hit.any = any;
            level.shape.performRaycast(&hit, from, to);
            return hit.m_hitFraction < 1 ? hit.m_hitFraction * casts[i].length : -1;
        });
    }
}

static void sweeps(const Workload &w) {
    auto casts = w.array<Cast>("casts");
    auto cast_shape = w.array<uint32_t>("cast_shape");
    std::vector<std::unique_ptr<btConvexShape>> shapes;
    for (auto &s : w.shapes()) {
        shapes.push_back(make_shape(s));
    }
    World s(w, 0);
    Job{w, "sweep", PEER, "default"}.queries(casts.size(), [&](size_t i) {
        btVector3 from = vec(casts[i].origin),
                  to = from + vec(casts[i].direction) * casts[i].length;
        btCollisionWorld::ClosestConvexResultCallback hit(from, to);
        s.world.convexSweepTest(shapes[cast_shape[i]].get(), at(from), at(to), hit);
        return hit.hasHit() ? hit.m_closestHitFraction * casts[i].length : -1;
    });
}

int main(int argc, char **argv) {
    return run(argc, argv,
               {{"level", level},
                {"arena", arena},
                {"track", track},
                {"concave", concave},
                {"rays", rays},
                {"sweeps", sweeps}});
}
