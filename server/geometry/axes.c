#include "geometry/axes.h"

#include "geometry/nearest.h"

enum { MAX_VERTICES = 64, LANES = 8, HEADER_BYTES = 64 };

static uint32_t blocks_for(uint32_t count) {
    return (count + LANES - 1) / LANES;
}

static dvec3 face_normal(const convex *piece, uint32_t face) {
    dvec3 corners[3];
    convex_face_corners(piece, face, corners);
    const dvec3 normal = dvec3_unit(triangle_normal(corners));
    return dvec3_dot(normal, dvec3_sub(corners[0], piece->centre)) < 0 ? dvec3_negate(normal)
                                                                       : normal;
}

/* How nearly an edge's two faces agree: 1 for a seam in one face, -1 for a knife's edge. */
static double edge_flatness(const convex *piece, uint32_t edge) {
    const uint32_t *faces = piece->topology->edges[edge].faces;
    return dvec3_dot(face_normal(piece, faces[0]), face_normal(piece, faces[1]));
}

size_t axis_table_bytes(const convex *piece) {
    if ((piece->kind != CONVEX_BOX && piece->kind != CONVEX_HULL) || piece->topology->flat ||
        piece->vertex_count > MAX_VERTICES || piece->extent > AXIS_MAX_EXTENT) {
        return 0;
    }
    const polytope *shape = piece->topology;
    for (uint32_t e = 0; e < shape->edge_count; e++) {
        /* An axis is a blend of two normals, which must not all but cancel. */
        if (edge_flatness(piece, e) < -0.98) {
            return 0;
        }
    }
    return HEADER_BYTES +
           (blocks_for(shape->face_count) + 2 * blocks_for(shape->edge_count)) *
               sizeof(plane_block) +
           blocks_for(shape->vertex_count) * sizeof(vertex_block);
}

/* Fills the rest of the block too, so that the last one has no empty lanes. */
static void put_plane(const convex *piece, uint32_t face, plane_block *block, uint32_t lane) {
    const dvec3 normal = face_normal(piece, face);
    for (; lane < LANES; lane++) {
        for (int k = 0; k < 3; k++) {
            block->normal[k][lane] = (float)normal.raw[k];
        }
        block->level[lane] =
            (float)dvec3_dot(normal, piece->vertices[piece->topology->faces[face].corners[0]]);
    }
}

const axis_table *axis_table_build(const convex *piece, void *memory) {
    const polytope *shape = piece->topology;
    vertex_block *vertices = (vertex_block *)((char *)memory + HEADER_BYTES);
    plane_block *faces = (plane_block *)(vertices + blocks_for(shape->vertex_count));
    for (uint32_t i = 0; i < LANES * blocks_for(shape->vertex_count); i++) {
        for (int k = 0; k < 3; k++) {
            vertices[i / LANES].coordinates[k][i % LANES] =
                (float)piece->vertices[i < shape->vertex_count ? i : 0].raw[k];
        }
    }
    uint32_t face_count = 0;
    for (uint32_t f = 0; f < shape->face_count; f++) {
        if (f == 0 || !dvec3_equal(face_normal(piece, f), face_normal(piece, f - 1))) {
            put_plane(piece, f, &faces[face_count / LANES], face_count % LANES);
            face_count++;
        }
    }
    plane_block(*edges)[2] = (plane_block(*)[2])(faces + blocks_for(face_count));
    uint32_t edge_count = 0;
    for (uint32_t e = 0; e < shape->edge_count; e++) {
        if (edge_flatness(piece, e) < 1 - 1e-15) {
            for (int side = 0; side < 2; side++) {
                put_plane(piece, shape->edges[e].faces[side], &edges[edge_count / LANES][side],
                          edge_count % LANES);
            }
            edge_count++;
        }
    }
    axis_table *table = memory;
    *table = (axis_table){blocks_for(face_count),          blocks_for(edge_count),
                          blocks_for(shape->vertex_count), faces,
                          (const plane_block(*)[2])edges,  vertices};
    return table;
}
