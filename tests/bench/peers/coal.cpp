// Coal: level, arena, track, concave, curved.
#include <coal/BVH/BVH_model.h>
#include <coal/broadphase/broadphase_dynamic_AABB_tree.h>
#include <coal/collision.h>
#include <coal/distance.h>
#include <coal/shape/convex.h>

#include "peers.h"

using namespace peers;
using Geometry = std::shared_ptr<coal::CollisionGeometry>;
using Object = coal::CollisionObject;

static const char *PEER = "coal";
static const coal::Transform3s IDENTITY = coal::Transform3s::Identity();
static coal::Vec3s vec(V3 v) {
    return {v.x, v.y, v.z};
}
static Eigen::Quaterniond quat(const Pose &p) {
    return Eigen::Quaterniond(p.w, p.x, p.y, p.z).normalized();
}
static coal::Transform3s transform(const Pose &p) {
    return {quat(p), vec(p.p)};
}

struct Arrays {
    std::shared_ptr<std::vector<coal::Vec3s>> vertices =
        std::make_shared<std::vector<coal::Vec3s>>();
    std::shared_ptr<std::vector<coal::Triangle>> triangles =
        std::make_shared<std::vector<coal::Triangle>>();
    explicit Arrays(const Mesh &m) {
        for (V3 v : m.vertices) {
            vertices->push_back(vec(v));
        }
        for (Tri t : m.triangles) {
            triangles->emplace_back(t.a, t.b, t.c);
        }
    }
};

static Geometry make_shape(const ShapeData &s) {
    if (s.kind == SPHERE) {
        return std::make_shared<coal::Sphere>(s.size.x);
    }
    if (s.kind == CAPSULE) {
        return std::make_shared<coal::Capsule>(s.size.x, 2 * s.size.y);
    }
    if (s.kind == BOX) {
        return std::make_shared<coal::Box>(2 * vec(s.size));
    }
    Arrays a(s.hull);
    return std::make_shared<coal::Convex<coal::Triangle>>(a.vertices, a.vertices->size(),
                                                          a.triangles, a.triangles->size());
}

template <class BV> static Geometry make_mesh(const Mesh &m) {
    Arrays a(m);
    auto model = std::make_shared<coal::BVHModel<BV>>();
    model->beginModel(m.triangles.size(), m.vertices.size());
    model->addSubModel(*a.vertices, *a.triangles);
    model->endModel();
    model->computeLocalAABB();
    return model;
}

static void level(const Workload &w) {
    Mesh mesh = w.mesh("");
    Job{w, "build", PEER, "obb"}.build(mesh, [&] { return make_mesh<coal::OBB>(mesh); });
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
    Geometry level = make_mesh<coal::OBB>(w.level());
    const Eigen::Quaterniond z_to_y(M_SQRT1_2, -M_SQRT1_2, 0, 0); // Coal's capsules lie along Z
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
            bodies[i].setTransform(
                {table[body_shape[i]].kind == CAPSULE ? quat(p[i]) * z_to_y : quat(p[i]),
                 vec(p[i].p)});
            bodies[i].computeAABB();
        }
    };
    place(poses.data());
    coal::DynamicAABBTreeCollisionManager tree;
    tree.registerObjects(pointers);
    tree.setup();
    struct : coal::CollisionCallBackBase {
        std::vector<std::pair<Object *, Object *>> list;
        bool collide(Object *a, Object *b) override {
            return list.emplace_back(a, b), false;
        }
    } pairs;

    // GJK starts cold: a guess kept per pair costs more than it saves.
    coal::CollisionRequest request(coal::CONTACT, 10000);
    request.gjk_tolerance = request.epa_tolerance = 1e-4; // as Jolt's defaults
    request.distance_upper_bound = 0; // stop GJK as soon as the shapes are known to be apart
    coal::CollisionResult result;
    auto collide = [&](uint32_t a_id, const coal::CollisionGeometry *a, const coal::Transform3s &ta,
                       const Object &b, Contacts &out) {
        result.clear();
        if (!coal::collide(a, ta, b.collisionGeometryPtr(), b.getTransform(), request, result)) {
            return;
        }
        auto &all = result.getContacts();
        auto &c = *std::min_element(all.begin(), all.end(), [](auto &x, auto &y) {
            return x.penetration_depth < y.penetration_depth;
        });
        out.push_back({a_id, uint32_t(&b - bodies.data()), v3(c.pos), v3(c.normal),
                       float(-c.penetration_depth)});
    };
    play_arena(
        {w, "tick", PEER, "obb"}, poses, n,
        [&](const Pose *p) {
            place(p);
            tree.update();
            pairs.list.clear();
            tree.collide(&pairs);
        },
        [&](Contacts &out) {
            for (auto [a, b] : pairs.list) {
                collide(a - bodies.data(), a->collisionGeometryPtr(), a->getTransform(), *b, out);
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
    struct {
        const char *name;
        coal::GJKInitialGuess guess;
        coal::GJKVariant gjk;
    } variants[] = {{"warm", coal::CachedGuess, coal::DefaultGJK},
                    {"warm-nesterov", coal::CachedGuess, coal::NesterovAcceleration},
                    {"cold", coal::DefaultGuess, coal::DefaultGJK}};
    for (auto v : variants) {
        coal::ComputeDistance distance(a.get(), b.get());
        coal::DistanceRequest request;
        request.gjk_initial_guess = v.guess;
        request.gjk_variant = v.gjk;
        coal::DistanceResult result;
        Job{w, "distance", PEER, v.name}.queries(poses.size(), [&](size_t i) {
            result.clear();
            distance(IDENTITY, transform(poses[i]), request, result);
            request.updateGuess(result);
            return (result.nearest_points[1] - result.nearest_points[0]).norm();
        });
    }
}

static void concave(const Workload &w) {
    auto poses = w.array<Pose>("poses");
    Geometry a = make_mesh<coal::RSS>(w.mesh("a_")), b = make_mesh<coal::RSS>(w.mesh("b_"));
    coal::ComputeDistance distance(a.get(), b.get());
    coal::DistanceRequest distance_request(true, false);
    Job{w, "distance", PEER, "rss"}.queries(poses.size(), [&](size_t i) {
        coal::DistanceResult result;
        double d = distance(IDENTITY, transform(poses[i]), distance_request, result);
        return d > 0 ? d : -1;
    });
    a = make_mesh<coal::OBB>(w.mesh("a_")), b = make_mesh<coal::OBB>(w.mesh("b_"));
    coal::ComputeCollision collide(a.get(), b.get());
    coal::CollisionRequest request(coal::NO_REQUEST, 1);
    request.distance_upper_bound = 0;
    coal::CollisionResult result;
    Job{w, "boolean", PEER, "obb"}.queries(poses.size(), [&](size_t i) {
        result.clear();
        return collide(IDENTITY, transform(poses[i]), request, result) ? 0 : -1;
    });
}

static Mesh box_mesh(V3 half) {
    Mesh box;
    for (int i = 0; i < 8; i++) {
        box.vertices.push_back(
            {i & 1 ? half.x : -half.x, i & 2 ? half.y : -half.y, i & 4 ? half.z : -half.z});
    }
    for (uint32_t axis = 0; axis < 3; axis++) {
        uint32_t u = 1 << (axis + 1) % 3, v = 1 << (axis + 2) % 3;
        for (uint32_t side : {0u, 1u << axis}) {
            box.triangles.push_back({side, side + u, side + u + v});
            box.triangles.push_back({side, side + u + v, side + v});
        }
    }
    return box;
}

// `make_other` gives what orbits the pot, and `radius` is taken off each distance.
template <class BV, class Make>
static void curved_with(const Workload &w, const char *variant, Make make_other,
                        size_t other_triangles, double radius = 0) {
    Job job{w, "distance", PEER, variant};
    if (!job.wanted()) {
        return;
    }
    auto poses = w.array<Pose>("poses");
    Mesh pot = w.mesh("a_");
    double before = heap_bytes();
    Geometry a = make_mesh<BV>(pot), b = make_other();
    Fields facts = {{"bytes", heap_bytes() - before},
                    {"triangles", pot.triangles.size() + other_triangles}};
    coal::ComputeDistance distance(a.get(), b.get());
    coal::DistanceRequest request(true, false);
    coal::Vec3s on_a, on_b; // The last closest points, each in its own shape's frame.
    job.queries(
        poses.size(),
        [&](size_t i) {
            const coal::Transform3s at = transform(poses[i]);
            // Coal keeps nothing between steps, but prunes by any bound that it is given.
            coal::DistanceResult result;
            if (i > 0) {
                result.min_distance = (at.transform(on_b) - on_a).norm() + 1e-6;
            }
            double d = distance(IDENTITY, at, request, result);
            on_a = result.nearest_points[0];
            on_b = at.inverseTransform(result.nearest_points[1]);
            return d - radius;
        },
        facts);
}

template <class BV> static void curved_mesh(const Workload &w, const char *variant, const Mesh &m) {
    curved_with<BV>(
        w, variant, [&] { return make_mesh<BV>(m); }, m.triangles.size());
}

static void curved(const Workload &w) {
    if (w.text("name") == "curved_cup") {
        curved_mesh<coal::RSS>(w, "rss", w.mesh("b_"));
        curved_mesh<coal::OBBRSS>(w, "obbrss", w.mesh("b_"));
        return;
    }
    const ShapeData mover = w.shapes()[0];
    auto whole = [&] { return make_shape(mover); };
    curved_with<coal::RSS>(w, "rss", whole, 0);
    curved_with<coal::OBBRSS>(w, "obbrss", whole, 0);
    if (mover.kind == BOX) {
        curved_mesh<coal::RSS>(w, "rss-box-as-mesh", box_mesh(mover.size));
    } else {
        // Coal's volume around a sphere is loose, and around a tiny one hardly so.
        const float tiny = 1e-5F;
        auto centre = [&] { return make_shape({SPHERE, {tiny, 0, 0}, {}}); };
        curved_with<coal::RSS>(w, "rss-centre", centre, 0, mover.size.x - tiny);
    }
}

int main(int argc, char **argv) {
    return run(argc, argv,
               {{"level", level},
                {"arena", arena},
                {"track", track},
                {"concave", concave},
                {"curved", curved}});
}
