// FCL: level, arena, track, concave.
#include <fcl/broadphase/broadphase_dynamic_AABB_tree.h>
#include <fcl/geometry/bvh/BVH_model.h>
#include <fcl/narrowphase/collision.h>
#include <fcl/narrowphase/distance.h>

#include "peers.h"

using namespace peers;
using Geometry = std::shared_ptr<fcl::CollisionGeometryd>;
using Object = fcl::CollisionObjectd;

static const char *PEER = "fcl";
static const fcl::Transform3d IDENTITY = fcl::Transform3d::Identity();
static fcl::Vector3d vec(V3 v) {
    return {v.x, v.y, v.z};
}
static fcl::Quaterniond quat(const Pose &p) {
    return fcl::Quaterniond(p.w, p.x, p.y, p.z).normalized();
}
static fcl::Transform3d transform(const Pose &p) {
    return fcl::Translation3d(vec(p.p)) * quat(p);
}

static Geometry make_shape(const ShapeData &s) {
    if (s.kind == SPHERE) {
        return std::make_shared<fcl::Sphered>(s.size.x);
    }
    if (s.kind == CAPSULE) {
        return std::make_shared<fcl::Capsuled>(s.size.x, 2 * s.size.y);
    }
    if (s.kind == BOX) {
        return std::make_shared<fcl::Boxd>(2 * vec(s.size));
    }
    auto vertices = std::make_shared<std::vector<fcl::Vector3d>>();
    auto faces = std::make_shared<std::vector<int>>();
    for (V3 v : s.hull.vertices) {
        vertices->push_back(vec(v));
    }
    for (Tri t : s.hull.triangles) {
        faces->insert(faces->end(), {3, int(t.a), int(t.b), int(t.c)});
    }
    return std::make_shared<fcl::Convexd>(vertices, s.hull.triangles.size(), faces, true);
}

template <class BV> static Geometry make_mesh(const Mesh &m) {
    std::vector<fcl::Vector3d> vertices;
    std::vector<fcl::Triangle> triangles;
    for (V3 v : m.vertices) {
        vertices.push_back(vec(v));
    }
    for (Tri t : m.triangles) {
        triangles.emplace_back(t.a, t.b, t.c);
    }
    auto model = std::make_shared<fcl::BVHModel<BV>>();
    model->beginModel(triangles.size(), vertices.size());
    model->addSubModel(vertices, triangles);
    model->endModel();
    model->computeLocalAABB();
    return model;
}

static void level(const Workload &w) {
    Mesh mesh = w.mesh("");
    Job{w, "build", PEER, "obbrss"}.build(mesh, [&] { return make_mesh<fcl::OBBRSSd>(mesh); });
}

static void arena(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    auto body_shape = w.array<uint32_t>("body_shape");
    size_t n = body_shape.size();
    auto table = w.shapes();
    std::vector<Geometry> shapes;
    for (auto &s : table) {
        shapes.push_back(make_shape(s));
    }
    Geometry level = make_mesh<fcl::OBBRSSd>(w.level()); // plain OBBs are faster but lose contacts
    const fcl::Quaterniond z_to_y(M_SQRT1_2, -M_SQRT1_2, 0, 0); // FCL's capsules lie along Z
    std::vector<Object> bodies;
    std::vector<Object *> pointers;
    for (uint32_t s : body_shape) {
        bodies.emplace_back(shapes[s]);
    }
    for (auto &body : bodies) {
        pointers.push_back(&body);
    }
    auto place = [&](const Pose *p) {
        for (size_t i = 0; i < n; i++) {
            bodies[i].setTransform(table[body_shape[i]].kind == CAPSULE ? quat(p[i]) * z_to_y
                                                                        : quat(p[i]),
                                   vec(p[i].p));
            bodies[i].computeAABB();
        }
    };
    place(poses.data());
    fcl::DynamicAABBTreeCollisionManagerd tree;
    tree.registerObjects(pointers);
    tree.setup();
    std::vector<std::pair<Object *, Object *>> pairs;
    fcl::CollisionRequestd request(10000, true);
    request.gjk_solver_type = fcl::GST_LIBCCD; // FCL's own solver is slower, here and in track
    request.gjk_tolerance = 1e-4;              // as Jolt's default
    fcl::CollisionResultd result;
    auto collide = [&](uint32_t a_id, const fcl::CollisionGeometryd *a, const fcl::Transform3d &ta,
                       const Object &b, Contacts &out) {
        result.clear();
        if (!fcl::collide(a, ta, b.collisionGeometry().get(), b.getTransform(), request, result)) {
            return;
        }
        Contact deepest{a_id, uint32_t(&b - bodies.data()), {}, {}, -1};
        for (size_t k = 0; k < result.numContacts(); k++) {
            auto &c = result.getContact(k);
            float depth = std::abs(c.penetration_depth); // its sign depends on the routine
            if (depth > deepest.depth) {
                deepest = {deepest.a, deepest.b, v3(c.pos), v3(c.normal), depth};
            }
        }
        out.push_back(deepest);
    };
    play_arena(
        {w, "tick", PEER, "libccd"}, poses, n,
        [&](const Pose *p) {
            place(p);
            tree.update();
            pairs.clear();
            tree.collide(&pairs, [](Object *a, Object *b, void *list) {
                return static_cast<decltype(pairs) *>(list)->emplace_back(a, b), false;
            });
        },
        [&](Contacts &out) {
            for (auto [a, b] : pairs) {
                collide(a - bodies.data(), a->collisionGeometry().get(), a->getTransform(), *b,
                        out);
            }
        },
        [&](Contacts &out) {
            for (auto &body : bodies) {
                collide(LEVEL, level.get(), IDENTITY, body, out);
            }
        });
}

static void track(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    Geometry a = make_shape({HULL, {}, w.mesh("a_")}), b = make_shape({HULL, {}, w.mesh("b_")});
    fcl::detail::GJKSolver_libccd<double> solver; // takes no first guess
    Job{w, "distance", PEER, "libccd"}.queries(poses.size(), [&](size_t i) {
        double d;
        fcl::Vector3d pa, pb;
        solver.shapeDistance(static_cast<fcl::Convexd &>(*a), IDENTITY,
                             static_cast<fcl::Convexd &>(*b), transform(poses[i]), &d, &pa, &pb);
        return d;
    });
}

static void concave(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    Geometry a = make_mesh<fcl::RSSd>(w.mesh("a_")), b = make_mesh<fcl::RSSd>(w.mesh("b_"));
    Job{w, "distance", PEER, "rss"}.queries(poses.size(), [&](size_t i) {
        fcl::DistanceResultd result;
        double d = fcl::distance(a.get(), IDENTITY, b.get(), transform(poses[i]),
                                 fcl::DistanceRequestd(true), result);
        return d > 0 ? d : -1;
    });
    a = make_mesh<fcl::OBBd>(w.mesh("a_")), b = make_mesh<fcl::OBBd>(w.mesh("b_"));
    fcl::CollisionResultd result;
    Job{w, "boolean", PEER, "obb"}.queries(poses.size(), [&](size_t i) {
        result.clear();
        return fcl::collide(a.get(), IDENTITY, b.get(), transform(poses[i]),
                            fcl::CollisionRequestd(), result)
                   ? 0
                   : -1;
    });
}

int main(int argc, char **argv) {
    return run(argc, argv,
               {{"level", level}, {"arena", arena}, {"track", track}, {"concave", concave}});
}
