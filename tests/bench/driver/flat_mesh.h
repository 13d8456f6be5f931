/* A mesh without a hierarchy: a list of leaves, all of whose boxes are tested on every search. */
#pragma once
#include "engine.h"
#include "shape/contact.h"

typedef struct flat_boxes flat_boxes;

typedef struct {
    shape **leaves;
    flat_boxes *boxes;
    size_t leaf_count;
} flat_mesh;

/* The leaf that a body last touched, and where. Zero it for a new body. */
typedef struct {
    size_t leaf;
    contact_cache within;
} flat_cache;

/* Leaves are runs of triangles in their given order, which should keep neighbours together. */
flat_mesh flat_mesh_build(const mesh_spec *spec, engine *host);
void flat_mesh_free(flat_mesh *level);

/* Minus the depth in the deepest leaf, or a lower bound on the distance if that is more than 0. No
 * point of `body` is further than `extent` from its origin. */
double flat_mesh_distance(const flat_mesh *level, const shape *body, double extent, const pose *at,
                          flat_cache *cache, workspace *work);
