#include "referee.h"

#include <stdlib.h>

/* In metres: how far a character may go before all triangles are looked at again. */
#define ROOM 1.5

static void *allocate(size_t count, size_t item_bytes) {
    void *items = calloc(count + 1, item_bytes);
    if (items == NULL) {
        abort();
    }
    return items;
}

level level_of(const triangle *faces, size_t count) {
    const level made = {allocate(count, sizeof(boxed_triangle)), count};
    for (size_t i = 0; i < count; i++) {
        const bounds box = bounds_of_triangle(faces[i].corners);
        made.items[i] = (boxed_triangle){aabb_around(&box), &faces[i]};
    }
    return made;
}

void level_free(level *self) {
    free(self->items);
}

void referee_free(referee *self) {
    level_free(&self->near);
}

/* Returns the box, all of whose triangles are then among the near ones. */
static aabb look_around(referee *self, bounds wanted) {
    const aabb box = aabb_around(&wanted);
    if (self->near.items == NULL) {
        self->near.items = allocate(self->all->count, sizeof(boxed_triangle));
    } else if (aabb_contains(&self->covered, &box)) {
        return box;
    }
    wanted = bounds_grown(wanted, ROOM);
    const aabb covered = aabb_around(&wanted);
    size_t count = 0;
    for (const boxed_triangle *next = self->all->items, *end = next + self->all->count; next < end;
         next++) {
        if (next->box.min.x <= covered.max.x && aabb_overlap(&next->box, &covered)) {
            self->near.items[count++] = *next;
        }
    }
    self->covered = covered;
    self->near.count = count;
    return box;
}

double referee_gap(referee *self, const figure *of, dvec3 at, double most) {
    const double across =
        of->is_box ? sqrt(of->half.x * of->half.x + of->half.z * of->half.z) : of->half.x;
    const aabb box =
        look_around(self, bounds_grown((bounds){at, dvec3_of(across, of->half.y, across)}, most));
    for (size_t i = 0; i < self->near.count; i++) {
        if (aabb_overlap(&self->near.items[i].box, &box)) {
            most = real_min(most, figure_gap_to_triangle(of, at, self->near.items[i].face));
        }
    }
    return most;
}

static bool is_crossed(referee *self, dvec3 from, dvec3 to) {
    const aabb box = look_around(self, bounds_between(dvec3_min(from, to), dvec3_max(from, to)));
    for (size_t i = 0; i < self->near.count; i++) {
        if (aabb_overlap(&self->near.items[i].box, &box) &&
            triangle_is_crossed(self->near.items[i].face, from, to)) {
            return true;
        }
    }
    return false;
}

static bool has_room(referee *self, dvec3 point, double room) {
    const aabb box = look_around(self, (bounds){point, dvec3_splat(room)});
    for (size_t i = 0; i < self->near.count; i++) {
        if (aabb_overlap(&self->near.items[i].box, &box) &&
            triangle_distance(self->near.items[i].face, point) < room) {
            return false;
        }
    }
    return true;
}

/* Floods a lattice. Its points keep a spacing from every triangle, so no step crosses one, and a
 * way that keeps two spacings from them has such points all along it. */
static bool floods_to(referee *self, dvec3 from, dvec3 to, double length, double spacing) {
    const int reach = (int)(length / spacing) + 4;
    const int side = 2 * reach + 1;
    const int strides[3] = {1, side, side * side};
    bool *seen = allocate((size_t)side * (size_t)strides[2], sizeof(bool));
    int *queue = allocate((size_t)side * (size_t)strides[2], sizeof(int));
    queue[0] = reach * (strides[0] + strides[1] + strides[2]);
    look_around(self, (bounds){from, dvec3_splat(length + 2 * spacing)});
    bool arrived = false;
    for (int next = 0, count = 1; next < count && !arrived; next++) {
        const int cell = queue[next];
        const int steps[3] = {cell % side - reach, cell / side % side - reach,
                              cell / strides[2] - reach};
        const dvec3 point = dvec3_step(from, dvec3_of(steps[0], steps[1], steps[2]), spacing);
        if (dvec3_distance(point, from) + dvec3_distance(point, to) > length + 2 * spacing ||
            !has_room(self, point, spacing)) {
            continue;
        }
        arrived = dvec3_distance(point, to) < spacing;
        for (int i = 0; i < 6; i++) {
            const int beside = cell + (i & 1 ? 1 : -1) * strides[i / 2];
            if (!seen[beside]) {
                seen[beside] = true;
                queue[count++] = beside;
            }
        }
    }
    free(seen);
    free(queue);
    return arrived;
}

bool referee_finds_way(referee *self, const figure *of, dvec3 from, dvec3 to, double length) {
    if (dvec3_distance(from, to) > length) {
        return false;
    }
    const double girth = real_min(real_min(of->half.x, of->half.y), of->half.z);
    return !is_crossed(self, from, to) || floods_to(self, from, to, length, girth / 2);
}
