/* Tests of a mesh leaf's triangles, all at once and in floats. They never miss a triangle, but may
 * pass one that the exact kernels then turn down. Each returns a bit for each that passed. */
#pragma once
#include "shape/part.h"

/* A box at any angle, which stands for whatever the triangles are tested against. */
typedef struct {
    vec3s centre;  /* Among the mesh's own vertices. */
    vec3s axes[3]; /* From there, dot products with these are coordinates in the box. */
    vec3s half;
} leaf_probe;

/* `box` is in a frame that stands at `frame` in the mesh's part. */
static inline leaf_probe leaf_probe_of(const part *host, const pose *frame, const bounds *box) {
    const dvec3 centre = pose_apply(frame, box->centre);
    const mesh_stretch *stretch = host->stretch;
    const dvec3 stored = stretch == NULL ? centre : dmat3_apply(&stretch->inverse, centre);
    leaf_probe probe = {.centre = dvec3_narrow(stored)};
    const dvec3 rounding = dvec3_sub(stored, dvec3_from_floats(probe.centre.raw));
    for (int k = 0; k < 3; k++) {
        const dvec3 own = frame->rotation.column[k];
        const dvec3 axis = stretch == NULL ? own : dmat3_apply_transposed(&stretch->map, own);
        probe.axes[k] = dvec3_narrow(axis);
        probe.half.raw[k] = (float)(box->half.raw[k] + fabs(dvec3_dot(axis, rounding)));
    }
    return probe;
}

/* Those within `reach` of the probe. `gaps` receives a lower bound for every triangle. */
WIDE_DECLARE(uint32_t, leaf_near,
             (const mesh *triangles, bvh_ref leaf, const leaf_probe *probe, float reach,
              float gaps[BVH_WIDTH]));
#define leaf_near(...) WIDE_CALL(leaf_near, __VA_ARGS__)

/* Those that come within `reach` as the probe slides by `limit` times `travel`, which is along its
 * own axes. `times` receives a lower bound on when. */
WIDE_DECLARE(uint32_t, leaf_along,
             (const mesh *triangles, bvh_ref leaf, const leaf_probe *probe, vec3s travel,
              float reach, float limit, float times[BVH_WIDTH]));
#define leaf_along(...) WIDE_CALL(leaf_along, __VA_ARGS__)

/* A box that is square to the mesh's own axes. */
typedef struct {
    vec3s centre, half;
} leaf_box;

static inline leaf_box leaf_box_of(const bounds *box) {
    return (leaf_box){dvec3_narrow(box->centre),
                      dvec3_narrow(dvec3_step(box->half, dvec3_abs(box->centre), 1.2e-7))};
}

/* Those that meet the box. */
WIDE_DECLARE(uint32_t, leaf_in_box, (const mesh *triangles, bvh_ref leaf, const leaf_box *box));
#define leaf_in_box(...) WIDE_CALL(leaf_in_box, __VA_ARGS__)
