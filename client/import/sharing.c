#include "import/sharing.h"

#include <math.h>

enum {
    /* One welded mesh is faster than a compound and has no joints, so tiles and other small
     * repeats stay in it. */
    MIN_TRIANGLES = 32,
    MIN_TRIANGLES_SAVED = 4096,
    MAX_INSTANCES = 65535, /* With the rest of the file, a server's default limit on parts. */
};

/* What floats lose in a transform that was meant to be exact. */
#define ROUNDING 1e-6

typedef struct {
    size_t copies;
    size_t mesh;     /* 1 more than its index among the shared ones, once it is there. */
    double scale[3]; /* What that mesh has been stretched by: its first instance's scale. */
} repeat;

/* Of a rotation matrix, by way of whichever component is largest. */
static cld_quat quaternion_of(const affine *turn) {
    const double(*m)[4] = turn->m;
    const double products[4][4] = {
        {1 + m[0][0] - m[1][1] - m[2][2], m[0][1] + m[1][0], m[0][2] + m[2][0], m[2][1] - m[1][2]},
        {m[0][1] + m[1][0], 1 - m[0][0] + m[1][1] - m[2][2], m[1][2] + m[2][1], m[0][2] - m[2][0]},
        {m[0][2] + m[2][0], m[1][2] + m[2][1], 1 - m[0][0] - m[1][1] + m[2][2], m[1][0] - m[0][1]},
        {m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1], 1 + m[0][0] + m[1][1] + m[2][2]},
    };
    int best = 0;
    for (int i = 1; i < 4; i++) {
        best = products[i][i] > products[best][best] ? i : best;
    }
    const double *q = products[best], length = 2 * sqrt(q[best]);
    return (cld_quat){(float)(q[0] / length), (float)(q[1] / length), (float)(q[2] / length),
                      (float)(q[3] / length)};
}

/* Into a scale and then a pose. False if it shears or flattens, which no part can. */
static bool split_transform(const affine *whole, double scale[3], cld_pose *pose) {
    affine turn = {0};
    for (int axis = 0; axis < 3; axis++) {
        scale[axis] = hypot(hypot(whole->m[0][axis], whole->m[1][axis]), whole->m[2][axis]) *
                      (axis == 0 && affine_mirrors(whole) ? -1 : 1);
        for (int row = 0; row < 3; row++) {
            turn.m[row][axis] = whole->m[row][axis] / scale[axis];
        }
    }
    for (int axis = 0; axis < 3; axis++) {
        double skew = 0;
        for (int row = 0; row < 3; row++) {
            skew += turn.m[row][axis] * turn.m[row][(axis + 1) % 3];
        }
        if (!(fabs(skew) < ROUNDING) || !isfinite(whole->m[axis][3])) {
            return false;
        }
    }
    *pose = (cld_pose){{whole->m[0][3], whole->m[1][3], whole->m[2][3]}, quaternion_of(&turn)};
    return true;
}

affine sharing_transform(const import_instance *instance) {
    const cld_dvec3 at = instance->pose.position;
    const cld_quat q = instance->pose.rotation;
    const cld_vec3 by = instance->scale;
    return affine_from_parts((double[]){at.x, at.y, at.z}, (double[]){q.x, q.y, q.z, q.w},
                             (double[]){by.x, by.y, by.z});
}

static float scale_beyond(double wanted, double built_in) {
    return fabs(wanted / built_in - 1) < ROUNDING ? 1 : (float)(wanted / built_in);
}

/* A piece is known by where its indices are. The repeats are in the order of the placings, and
 * `firsts` says which one stands for each piece. */
static repeat *count_repeats(const builder *found, table *firsts, arena *memory) {
    repeat *repeats = ARENA_ZEROED(memory, repeat, found->placings.count);
    if (repeats == NULL || !table_reserve_in(firsts, memory, found->placings.count)) {
        return NULL;
    }
    for (uint32_t i = 0; i < found->placings.count; i++) {
        const uint64_t key = (uintptr_t)found->placings.items[i].part.indices;
        if (table_get(firsts, key) == TABLE_MISSING) {
            table_put(firsts, key, i);
        }
        repeats[table_get(firsts, key)].copies++;
    }
    return repeats;
}

static status share_piece(const piece *part, const double scale[3], repeat *same, cld_mesh *out,
                          error *err) {
    affine stretch = {0};
    for (int axis = 0; axis < 3; axis++) {
        stretch.m[axis][axis] = same->scale[axis] = scale[axis];
    }
    welder alone = {0};
    const status result = welder_add(&alone, part, &stretch, err);
    *out = welder_finish(&alone);
    return result;
}

status sharing_extract(builder *found, arena *memory, import_model *model, error *err) {
    const size_t count = found->placings.count;
    table firsts = {0};
    repeat *repeats = count_repeats(found, &firsts, memory);
    cld_mesh *shared = ARENA_ARRAY(memory, cld_mesh, count);
    import_instance *instances = ARENA_ARRAY(memory, import_instance, count);
    if (repeats == NULL || shared == NULL || instances == NULL) {
        return error_no_memory(err, "the instances");
    }
    model->shared = shared;
    model->instances = instances;
    found->placings.count = 0;
    for (size_t i = 0; i < count; i++) {
        const placing placed = found->placings.items[i];
        const size_t triangles = placed.part.triangle_count;
        repeat *same = &repeats[table_get(&firsts, (uintptr_t)placed.part.indices)];
        double scale[3];
        cld_pose pose;
        if (triangles < MIN_TRIANGLES || (same->copies - 1) * triangles < MIN_TRIANGLES_SAVED ||
            model->instance_count == MAX_INSTANCES ||
            !split_transform(&placed.transform, scale, &pose)) {
            LIST_PUSH(&found->placings, placed);
            continue;
        }
        if (same->mesh == 0) {
            same->mesh = ++model->shared_count;
            if (share_piece(&placed.part, scale, same, &shared[same->mesh - 1], err) != STATUS_OK) {
                return err->code;
            }
        }
        const cld_vec3 beyond = {scale_beyond(scale[0], same->scale[0]),
                                 scale_beyond(scale[1], same->scale[1]),
                                 scale_beyond(scale[2], same->scale[2])};
        instances[model->instance_count++] = (import_instance){same->mesh - 1, beyond, pose};
    }
    return STATUS_OK;
}
