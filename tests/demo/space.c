#include "space.h"

#include <math.h>
#include <stdlib.h>

static const double RING_RADIUS = 14;
static const double TUBE_RADIUS = 7;
static const double BULGE = 1.4;
/* What the deepest bulge and the coarsest triangles leave of the tube, less the clearance. */
static const double INNER_RADIUS = 3.8;
/* Steps along the ring for each step around the tube. */
static const double ASPECT = 2.5;

static void tube_point(double along, double around, double radius, double point[3]) {
    const double from_axis = RING_RADIUS + radius * cos(around);
    point[0] = from_axis * cos(along);
    point[1] = radius * sin(around);
    point[2] = from_axis * sin(along);
}

static void wall_point(double along, double around, float *vertex) {
    double point[3];
    tube_point(along, around, TUBE_RADIUS + BULGE * sin(5 * along) * cos(2 * around), point);
    for (int axis = 0; axis < 3; axis++) {
        vertex[axis] = (float)point[axis];
    }
}

bool space_build(size_t triangles, space_mesh *mesh) {
    const double cells = fmax((double)triangles, SPACE_MIN_TRIANGLES) / 2;
    const uint32_t sides = (uint32_t)lround(sqrt(cells / ASPECT));
    const uint32_t rings = (uint32_t)lround(cells / sides);
    const size_t count = (size_t)rings * sides;
    *mesh = (space_mesh){.vertices = calloc(count, 3 * sizeof(float)),
                         .indices = calloc(count, 6 * sizeof(uint32_t)),
                         .vertex_count = count,
                         .triangle_count = 2 * count};
    if (mesh->vertices == NULL || mesh->indices == NULL) {
        space_free(mesh);
        return false;
    }
    uint32_t *next = mesh->indices;
    for (uint32_t ring = 0; ring < rings; ring++) {
        for (uint32_t side = 0; side < sides; side++) {
            const uint32_t here = ring * sides + side;
            const uint32_t beside = ring * sides + (side + 1) % sides;
            const uint32_t ahead = (ring + 1) % rings * sides + side;
            const uint32_t across = (ring + 1) % rings * sides + (side + 1) % sides;
            wall_point(2 * M_PI * ring / rings, 2 * M_PI * side / sides, &mesh->vertices[3 * here]);
            const uint32_t corners[] = {here, ahead, across, here, across, beside};
            for (int i = 0; i < 6; i++) {
                *next++ = corners[i];
            }
        }
    }
    return true;
}

void space_free(space_mesh *mesh) {
    free(mesh->vertices);
    free(mesh->indices);
    *mesh = (space_mesh){0};
}

void space_inner_point(const double unit[3], double point[3]) {
    tube_point(2 * M_PI * unit[0], 2 * M_PI * unit[1], INNER_RADIUS * sqrt(unit[2]), point);
}
