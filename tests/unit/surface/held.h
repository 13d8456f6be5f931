#pragma once
#include "geometry/proximity.h"
#include "surface/piece.h"

static inline double distance_from_hull(const cell_hull *hull, dvec3 point) {
    const convex cloud = convex_cloud(hull->points, hull->count);
    const convex dot = convex_cloud(&point, 1);
    const pose same = pose_from_offset(dvec3_splat(0));
    proximity near;
    bool meet = false;
    convex_gap(&cloud, &dot, &same, INFINITY, &(feature_cache){0}, &(workspace){0}, &near, &meet);
    return meet ? 0 : near.distance;
}
