// Jolt Physics: level, arena, track, rays, sweeps, shooter.
#include <Jolt/Jolt.h>

#include <Jolt/Core/Factory.h>
#include <Jolt/Geometry/ConvexSupport.h>
#include <Jolt/Geometry/GJKClosestPoint.h>
#include <Jolt/Physics/Body/BodyCreationSettings.h>
#include <Jolt/Physics/Body/BodyManager.h>
#include <Jolt/Physics/Body/BodyPair.h>
#include <Jolt/Physics/Character/CharacterVirtual.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseLayerInterfaceTable.h>
#include <Jolt/Physics/Collision/BroadPhase/BroadPhaseQuadTree.h>
#include <Jolt/Physics/Collision/BroadPhase/ObjectVsBroadPhaseLayerFilterTable.h>
#include <Jolt/Physics/Collision/CastResult.h>
#include <Jolt/Physics/Collision/CollisionCollectorImpl.h>
#include <Jolt/Physics/Collision/CollisionDispatch.h>
#include <Jolt/Physics/Collision/ObjectLayerPairFilterTable.h>
#include <Jolt/Physics/Collision/RayCast.h>
#include <Jolt/Physics/Collision/Shape/BoxShape.h>
#include <Jolt/Physics/Collision/Shape/CapsuleShape.h>
#include <Jolt/Physics/Collision/Shape/ConvexHullShape.h>
#include <Jolt/Physics/Collision/Shape/MeshShape.h>
#include <Jolt/Physics/Collision/Shape/SphereShape.h>
#include <Jolt/Physics/PhysicsSystem.h>
#include <Jolt/RegisterTypes.h>

#include "peers.h"
#include "squad.h"

using namespace JPH;
using namespace peers;

static const char *PEER = "jolt";
static const Vec3 ONE(1, 1, 1);
static Vec3 vec(V3 v) {
    return {v.x, v.y, v.z};
}
static Quat quat(const Pose &p) {
    return {p.x, p.y, p.z, p.w};
}

// No convex radius: the default rounds corners by 5 cm, which makes other shapes and fewer
// contacts.
static RefConst<Shape> make_shape(const ShapeData &s) {
    if (s.kind == SPHERE) {
        return new SphereShape(s.size.x);
    }
    if (s.kind == CAPSULE) {
        return new CapsuleShape(s.size.y, s.size.x);
    }
    if (s.kind == BOX) {
        return new BoxShape(vec(s.size), 0);
    }
    ConvexHullShapeSettings hull;
    for (V3 v : s.hull.vertices) {
        hull.mPoints.push_back(vec(v));
    }
    hull.mMaxConvexRadius = 0;
    hull.mHullTolerance = 1e-5f;
    return hull.Create().Get().GetPtr();
}

static MeshShapeSettings mesh_settings(const Mesh &m, uint per_leaf) {
    MeshShapeSettings mesh;
    for (V3 v : m.vertices) {
        mesh.mTriangleVertices.push_back({v.x, v.y, v.z});
    }
    for (Tri t : m.triangles) {
        mesh.mIndexedTriangles.push_back({t.a, t.b, t.c, 0});
    }
    mesh.Sanitize();
    mesh.mMaxTrianglesPerLeaf = per_leaf;
    return mesh;
}

static RefConst<Shape> make_mesh(const Mesh &m, uint per_leaf = 4, bool fast_build = false) {
    MeshShapeSettings mesh = mesh_settings(m, per_leaf);
    mesh.mActiveEdgeCosThresholdAngle = -1; // skip the search for active edges
    if (fast_build) {
        mesh.mBuildQuality = MeshShapeSettings::EBuildQuality::FavorBuildSpeed;
    }
    return mesh.Create().Get().GetPtr();
}

static void level(const Workload &w) {
    Mesh mesh = w.mesh("");
    Job{w, "build", PEER, "leaf4"}.build(mesh, [&] { return make_mesh(mesh); });
    Job{w, "build", PEER, "leaf8"}.build(mesh, [&] { return make_mesh(mesh, 8); });
    Job{w, "build", PEER, "fast-build"}.build(mesh, [&] { return make_mesh(mesh, 8, true); });
}

// The collision stages of PhysicsSystem::Update called directly: no locks, jobs, manifolds or
// solver. Its pair cache is left out: it serves only pairs that moved under 1 mm.
static void arena(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    auto body_shape = w.array<uint32_t>("body_shape");
    auto level = make_mesh(w.level());
    size_t n = body_shape.size();
    std::vector<RefConst<Shape>> shapes;
    for (auto &s : w.shapes()) {
        shapes.push_back(make_shape(s));
    }
    BroadPhaseLayerInterfaceTable layers(1, 1);
    BodyManager manager;
    manager.Init(n, 0, layers);
    BroadPhaseQuadTree tree;
    tree.Init(&manager, layers);
    std::vector<Body *> bodies;
    std::vector<BodyID> ids;
    for (size_t i = 0; i < n; i++) {
        BodyCreationSettings s(shapes[body_shape[i]], vec(poses[i].p), quat(poses[i]),
                               EMotionType::Dynamic, 0);
        bodies.push_back(manager.AllocateBody(s));
        manager.AddBody(bodies[i]);
        ids.push_back(bodies[i]->GetID());
    }
    auto shuffled = ids;
    tree.AddBodiesFinalize(shuffled.data(), n, tree.AddBodiesPrepare(shuffled.data(), n));
    manager.ActivateBodies(ids.data(), n);

    CollideShapeSettings settings;
    settings.mBackFaceMode = EBackFaceMode::CollideWithBackFaces;
    settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
    auto collide = [&](const Body &a, uint32_t b_id, const Shape *b, Mat44Arg b_transform,
                       Contacts &out) {
        ClosestHitCollisionCollector<CollideShapeCollector> deepest;
        CollisionDispatch::sCollideShapeVsShape(a.GetShape(), b, ONE, ONE,
                                                a.GetCenterOfMassTransform(), b_transform, {}, {},
                                                settings, deepest);
        if (auto &c = deepest.mHit; deepest.HadHit()) {
            out.push_back({a.GetID().GetIndex(), b_id, v3(c.mContactPointOn2),
                           v3(c.mPenetrationAxis.NormalizedOr(Vec3::sAxisY())),
                           c.mPenetrationDepth});
        }
    };
    AllHitCollisionCollector<BodyPairCollector> pairs;
    uint tick = 0;
    play_arena(
        {w, "tick", PEER, "leaf4"}, poses, n,
        [&](const Pose *p) {
            for (size_t i = 0; i < n; i++) {
                bodies[i]->SetPositionAndRotationInternal(vec(p[i].p), quat(p[i]), false);
            }
            tree.NotifyBodiesAABBChanged(ids.data(), n, false);
            if (++tick % 8 == 0) {
                tree.Optimize(); // between rebuilds, nodes only widen
            }
            pairs.Reset();
            tree.FindCollidingPairs(ids.data(), n, 0, {}, {}, pairs);
        },
        [&](Contacts &out) {
            for (auto &pair : pairs.mHits) {
                const Body &b = manager.GetBody(pair.mBodyB);
                collide(manager.GetBody(pair.mBodyA), pair.mBodyB.GetIndex(), b.GetShape(),
                        b.GetCenterOfMassTransform(), out);
            }
        },
        [&](Contacts &out) {
            for (Body *body : bodies) {
                collide(*body, LEVEL, level, Mat44::sIdentity(), out);
            }
        });
}

static void track(const Workload &w) {
    Mesh ma = w.mesh("a_"), mb = w.mesh("b_");
    if (ma.vertices.size() > ConvexHullShape::cMaxPointsInHull) {
        return;
    }
    auto poses = w.array<Pose>("poses");
    auto a = make_shape({HULL, {}, ma}), b = make_shape({HULL, {}, mb});
    ConvexShape::SupportBuffer buffers[2];
    auto support = [](const Shape *s, ConvexShape::SupportBuffer &buffer) {
        return static_cast<const ConvexShape *>(s)->GetSupportFunction(
            ConvexShape::ESupportMode::Default, buffer, ONE);
    };
    auto *sa = support(a, buffers[0]), *sb = support(b, buffers[1]);
    Vec3 axis = Vec3::sAxisX(), ca = a->GetCenterOfMass(), cb = b->GetCenterOfMass();
    Job{w, "distance", PEER, "warm"}.queries(poses.size(), [&](size_t i) {
        Mat44 b_to_a =
            Mat44::sRotationTranslation(quat(poses[i]), vec(poses[i].p) - ca).PreTranslated(cb);
        Vec3 pa = Vec3::sZero(), pb = pa;
        GJKClosestPoint().GetClosestPoints(*sa, TransformedConvexObject(b_to_a, *sb), 1e-4f, 1e6f,
                                           axis, pa, pb);
        return (pb - pa).Length();
    });
}

static void rays(const Workload &w) {
    auto casts = w.array<Cast>("casts");
    Mesh mesh = w.level();
    for (auto [name, per_leaf] : {std::pair{"leaf4", 4}, {"leaf8", 8}}) {
        auto level = make_mesh(mesh, per_leaf);
        auto ray = [&](size_t i) {
            return RayCast{vec(casts[i].origin), vec(casts[i].direction) * casts[i].length};
        };
        Job{w, "closest", PEER, name}.queries(casts.size(), [&](size_t i) {
            RayCastResult hit;
            return level->CastRay(ray(i), {}, hit) ? hit.mFraction * casts[i].length : -1;
        });
        RayCastSettings settings;
        settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
        Job{w, "any", PEER, name}.queries(casts.size(), [&](size_t i) {
            AnyHitCollisionCollector<CastRayCollector> any;
            level->CastRay(ray(i), settings, {}, any);
            return any.HadHit() ? 0 : -1;
        });
    }
}

static void sweeps(const Workload &w) {
    auto casts = w.array<Cast>("casts");
    auto cast_shape = w.array<uint32_t>("cast_shape");
    auto level = make_mesh(w.level());
    std::vector<RefConst<Shape>> shapes;
    for (auto &s : w.shapes()) {
        shapes.push_back(make_shape(s));
    }
    for (bool shrunken : {false, true}) {
        ShapeCastSettings settings;
        settings.SetBackFaceMode(EBackFaceMode::CollideWithBackFaces);
        settings.mActiveEdgeMode = EActiveEdgeMode::CollideWithAll;
        settings.mUseShrunkenShapeAndConvexRadius = shrunken;
        Job{w, "sweep", PEER, shrunken ? "core+radius" : "default"}.queries(
            casts.size(), [&](size_t i) {
                const Cast &c = casts[i];
                ShapeCast cast(shapes[cast_shape[i]], ONE, Mat44::sTranslation(vec(c.origin)),
                               vec(c.direction) * c.length);
                ClosestHitCollisionCollector<CastShapeCollector> first;
                CollisionDispatch::sCastShapeVsShapeLocalSpace(cast, settings, level, ONE, {},
                                                               Mat44::sIdentity(), {}, {}, first);
                return first.HadHit() ? first.mHit.mFraction * c.length : -1;
            });
    }
}

// How characters meet each other: through a list of them all, or as bodies in the broadphase.
enum class Others { LISTED, INNER_BODIES };

// The level is alone in its layer, and keeps its active edges, which characters slide by.
static Fields walk(Squad squad, const Shape *level, const Shape *capsule, Others others,
                   float lookahead, Fields &checksums) {
    BroadPhaseLayerInterfaceTable layers(2, 2);
    layers.MapObjectToBroadPhaseLayer(1, BroadPhaseLayer(1));
    ObjectLayerPairFilterTable pairs(2);
    ObjectVsBroadPhaseLayerFilterTable filter(layers, 2, pairs, 2);
    PhysicsSystem system;
    system.Init(Squad::PLAYERS + 1, 0, 1024, 1024, layers, filter, pairs);
    system.GetBodyInterface().CreateAndAddBody(
        {level, RVec3::sZero(), Quat::sIdentity(), EMotionType::Static, 0},
        EActivation::DontActivate);

    CharacterVirtualSettings settings;
    settings.mShape = capsule;
    settings.mMaxSlopeAngle = DegreesToRadians(50);
    settings.mCharacterPadding = Squad::SKIN;
    settings.mPredictiveContactDistance = lookahead;
    settings.mSupportingVolume = {
        Vec3::sAxisY(), static_cast<const CapsuleShape *>(capsule)->GetHalfHeightOfCylinder()};
    settings.mInnerBodyShape = others == Others::INNER_BODIES ? capsule : nullptr;
    settings.mInnerBodyLayer = 1;
    const Vec3 padding(0, Squad::SKIN, 0); // the shape is this far above a character's position
    CharacterVsCharacterCollisionSimple list;
    std::vector<Ref<CharacterVirtual>> characters;
    for (auto &player : squad.players) {
        characters.emplace_back(new CharacterVirtual(&settings, vec(player.position) - padding,
                                                     Quat::sIdentity(), &system));
        if (others == Others::LISTED) {
            list.Add(characters.back());
            characters.back()->SetCharacterVsCharacterCollision(&list);
        }
    }
    CharacterVirtual::ExtendedUpdateSettings update;
    update.mStickToFloorStepDown = {0, -Squad::SNAP_DISTANCE, 0};
    update.mWalkStairsStepUp = {0, Squad::STEP_HEIGHT, 0};
    TempAllocatorImpl scratch(1 << 20);
    return squad.play(checksums, [&](size_t frame) {
        if (frame == 1 || (others == Others::INNER_BODIES && frame % 32 == 0)) {
            system.OptimizeBroadPhase();
        }
        for (size_t i = 0; i < characters.size(); i++) {
            CharacterVirtual &character = *characters[i];
            character.SetLinearVelocity(vec(squad.players[i].velocity));
            // No gravity here: that is only the weight with which it presses on dynamic bodies.
            character.ExtendedUpdate(1 / Squad::HZ, Vec3::sZero(), update, {}, {}, {}, {}, scratch);
            character.SetLinearVelocity(Vec3::sZero()); // or it would push the others
            squad.players[i].position = v3(character.GetPosition() + padding);
            squad.players[i].grounded = character.IsSupported();
        }
    });
}

static void shooter(const Workload &w) {
    const Squad squad(w);
    auto level = mesh_settings(w.level(), 4).Create().Get();
    auto capsule = make_shape(w.shapes()[Squad::SHAPE]);
    for (auto others : {Others::LISTED, Others::INNER_BODIES}) {
        for (float lookahead : {0.1f, 0.02f}) { // the default, and one that finds fewer triangles
            std::string name = others == Others::LISTED ? "listed" : "inner-bodies";
            Job{w, "moves", PEER, lookahead < 0.1f ? name + "-2cm" : name}.measure(
                "ms/tick", [&](int, Fields &checksums) {
                    return walk(squad, level, capsule, others, lookahead, checksums);
                });
        }
    }
}

int main(int argc, char **argv) {
    RegisterDefaultAllocator();
    Factory::sInstance = new Factory;
    RegisterTypes();
    return run(argc, argv,
               {{"level", level},
                {"arena", arena},
                {"track", track},
                {"rays", rays},
                {"sweeps", sweeps},
                {"shooter", shooter}});
}
