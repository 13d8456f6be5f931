#include "fuzz/seeds.h"

#include <string.h>

#include "unit/service/peer.h"

enum { OWNER, GUEST, HEIR };
enum { FLOOR = 1, BLOCK, SUBJECT };

#define AT(x, y, z)                                                                                \
    MESSAGE(Pose, pose, COLUMN(double, position, x, y, z), COLUMN(float, rotation, 0, 0, 0, 1))
#define POSES(x, y, z)                                                                             \
    MESSAGE(Poses, poses, COLUMN(double, positions, x, y, z),                                      \
            COLUMN(float, rotations, 0, 0.6f, 0, 0.8f))
#define ALL_DETAIL                                                                                 \
    MESSAGE(Detail, detail, .stay = true, .sites = true, .manifolds = true, .curves = true)
#define TERM(factor, ...) MESSAGE(Term, term, .coefficient = (factor), __VA_ARGS__)
#define TETRAHEDRON 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1
#define CAPSULE SHAPE(CAPSULE, Capsule, capsule, .radius = 0.3f, .half_height = 0.5f)

typedef struct {
    uint8_t *bytes;
    size_t count;
} writer;

static void add(writer *out, uint8_t connection, request *message) {
    message->id = out->count + 1;
    const size_t count = collide__v1__request__get_packed_size(message);
    REQUIRE(out->count + FRAME_HEADER_BYTES + count <= SCRIPT_MAX_BYTES);
    uint8_t *header = out->bytes + out->count;
    frame_write_length(header, (uint32_t)count);
    header[0] = connection;
    out->count +=
        FRAME_HEADER_BYTES + collide__v1__request__pack(message, header + FRAME_HEADER_BYTES);
}

static void add_subject(writer *out, size_t index) {
    Collide__V1__NurbsPatch *arch =
        MESSAGE(NurbsPatch, nurbs_patch, .degree_u = 2, .degree_v = 1, .count_u = 3, .count_v = 2,
                COLUMN(double, knots_u, 0, 0, 0, 1, 1, 1), COLUMN(double, knots_v, 0, 0, 1, 1),
                COLUMN(double, points, 1, 0, -1, 1, 0, 1, 1, 1, -1, 1, 1, 1, 0, 1, -1, 0, 1, 1),
                COLUMN(double, weights, 1, 1, 0.7071, 0.7071, 1, 1));
    Collide__V1__Shape *subjects[SEED_SHAPES] = {
        SPHERE(0.5f),
        SHAPE_ID(BLOCK),
        CAPSULE,
        SHAPE(CYLINDER, Cylinder, cylinder, .radius = 0.5f, .half_height = 0.5f),
        SHAPE(CONE, Cone, cone, .radius = 0.5f, .half_height = 0.5f),
        SHAPE(ELLIPSOID, Ellipsoid, ellipsoid, COLUMN(float, radii, 0.5f, 0.7f, 1)),
        SHAPE(HULL, Hull, hull, COLUMN(float, points, TETRAHEDRON, 1, 1, 1, -1, 0, 0, 0, -1, 0)),
        SHAPE(MESH, Mesh, mesh, COLUMN(float, vertices, TETRAHEDRON), .solid = true,
              COLUMN(uint32_t, indices, 0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3),
              COLUMN(uint32_t, materials, 1, 2, 3, 4)),
        SHAPE(HEIGHTFIELD, Heightfield, heightfield, .columns = 3, .rows = 3, .spacing_x = 1,
              .spacing_z = 1, COLUMN(float, heights, 0, 0.2f, 0, 0.1f, 1, 0, 0, 0, 0.5f),
              COLUMN(uint32_t, holes, 3)),
        SHAPE(COMPOUND, Compound, compound,
              COLUMN(Collide__V1__Part *, parts,
                     MESSAGE(Part, part, .shape = BLOCK, .pose = AT(0, 0, 0)),
                     MESSAGE(Part, part, .shape = FLOOR, .pose = AT(0, 1, 0), .material = 2))),
        SHAPE(SCALED, Scaled, scaled, .shape = BLOCK, COLUMN(float, scale, -1, 2, 0.5f)),
        SHAPE(TORUS, Torus, torus, .major_radius = 0.7f, .minor_radius = 0.2f),
        SHAPE(NURBS, Nurbs, nurbs, COLUMN(Collide__V1__NurbsPatch *, patches, arch)),
        SHAPE(IMPLICIT, Implicit, implicit, COLUMN(float, half_extents, 1, 1, 1),
              COLUMN(Collide__V1__Term *, terms, TERM(1, .x = 2), TERM(1, .y = 4), TERM(2, .z = 2),
                     TERM(-0.5, ))),
        SHAPE(MESH, Mesh, mesh, COLUMN(float, vertices, TETRAHEDRON, 1, 0, 0),
              COLUMN(uint32_t, indices, 0, 1, 2, 0, 4, 3, 1, 4, 2)),
    };
    add(out, OWNER, REGISTER(SUBJECT, subjects[index]));
    add(out, OWNER,
        REGISTER(SUBJECT + 1,
                 SHAPE(SCALED, Scaled, scaled, .shape = SUBJECT, COLUMN(float, scale, 1, -1, 2))));
}

static void add_bodies(writer *out) {
    Collide__V1__Character *walker =
        MESSAGE(Character, character, .step_height = 0.3f, .snap_distance = 0.2f);
    add(out, OWNER,
        TICK(.number = 1,
             PUT(MESSAGE(Body, body, .id = 1, .shape = SHAPE_ID(FLOOR),
                         .motion = COLLIDE__V1__MOTION__MOTION_STATIC),
                 MESSAGE(Body, body, .id = 2, .shape = SHAPE_ID(SUBJECT), .pose = AT(0, 1.5, 0)),
                 MESSAGE(Body, body, .id = 3, .shape = SHAPE_ID(BLOCK), .pose = AT(3, 0.5, 0)),
                 MESSAGE(Body, body, .id = 4, .shape = CAPSULE, .pose = AT(-2, 0.9, 0),
                         .character = walker))));
}

static void add_crash(writer *out) {
    add(out, OWNER,
        TICK(.detail = ALL_DETAIL,
             .transforms = MESSAGE(Transforms, transforms, COLUMN(uint64_t, ids, 2, 3),
                                   COLUMN(double, positions, 0, 0.45, 0, 0.9, 0.5, 0),
                                   COLUMN(float, rotations, 0, 0, 0, 1, 0, 0.1f, 0, 1),
                                   COLUMN(float, spins, 0, 0, 0, 0, 0, 0)),
             .moves = MESSAGE(Moves, moves, COLUMN(uint64_t, ids, 4),
                              COLUMN(float, displacements, 2, -0.2f, 0.1f))));
}

static void add_queries(writer *out) {
    Collide__V1__Query *rays =
        QUERY(RAYS, Rays, rays, COLUMN(double, origins, -5, 1.6, 0.1),
              COLUMN(float, directions, 1, 0, 0), COLUMN(float, lengths, 20));
    Collide__V1__Query *sweeps = QUERY(SWEEPS, Sweeps, sweeps, .shape = CAPSULE,
                                       .starts = POSES(0, 4, 0), .ends = POSES(0, 0, 0));
    rays->pick = COLLIDE__V1__PICK__PICK_ALL;
    rays->filter = MESSAGE(Filter, filter, COLUMN(uint64_t, ignore_bodies, 1),
                           COLUMN(uint32_t, ignore_groups, 1));
    rays->rewind = sweeps->rewind =
        MESSAGE(Rewind, rewind, .from_tick = 1, .to_tick = 2, .blend = 0.5f);
    add(out, OWNER, TICK(MOVE(3, 3.5), QUERIES(rays)));
    add(out, GUEST, ASK(sweeps, QUERY(TOUCHING, Touching, touching, COLUMN(uint64_t, bodies, 3))));
    add(out, GUEST,
        ASK(QUERY(OVERLAPS, Overlaps, overlaps, .shape = SPHERE(0.2f), .poses = POSES(0, 1, 0),
                  .max_distance = 0.5f)));
}

static void add_pair(writer *out) {
    add(out, GUEST,
        ASK(QUERY(
            PAIR, Pair, pair, .a = MESSAGE(Operand, operand, .body = 2), .separation = true,
            .detail = ALL_DETAIL,
            .b = MESSAGE(Operand, operand, .shape = SHAPE_ID(BLOCK), .pose = AT(0.2, 2.3, 0)))));
}

static void add_handover(writer *out) {
    add(out, HEIR, OPEN(RESUME, "arena", ));
    add(out, HEIR, RELEASE(SUBJECT));
    add(out, HEIR, TICK(COLUMN(uint64_t, remove, 2)));
    add(out, GUEST, SUBSCRIBE(.scene = true));
    add(out, HEIR, GET_STATUS);
    add(out, HEIR, CLOSE(.destroy = true));
}

size_t seed_write(size_t index, uint8_t *bytes) {
    writer out = {bytes, 0};
    add(&out, OWNER,
        OPEN(CREATE, "arena",
             .settings =
                 MESSAGE(Settings, settings, .history_ticks = 4, COLUMN(float, up, 0, 1, 0))));
    add(&out, OWNER,
        REGISTER(FLOOR, SHAPE(MESH, Mesh, mesh,
                              COLUMN(float, vertices, -4, 0, -4, 4, 0, -4, 4, 0, 4, -4, 0, 4),
                              COLUMN(uint32_t, indices, 0, 2, 1, 0, 3, 2))));
    add(&out, OWNER,
        REGISTER(BLOCK, SHAPE(BOX, Box, box, COLUMN(float, half_extents, 0.5f, 0.5f, 0.5f))));
    add_subject(&out, index % SEED_SHAPES);
    add_bodies(&out);
    add(&out, GUEST, OPEN(JOIN, "arena", ));
    add(&out, GUEST, SUBSCRIBE(.scene = true));
    static void (*const plots[SEED_PLOTS])(writer *) = {add_crash, add_queries, add_pair,
                                                        add_handover};
    plots[index / SEED_SHAPES](&out);
    return out.count;
}
