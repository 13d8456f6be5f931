#include "sdk/c/script.h"

#include <stdlib.h>
#include <string.h>

enum { WORD_BYTES = 32 };

void script_fail(const char *what, const char *detail) {
    fprintf(stderr, "player: %s: %s\n", what, detail);
    exit(1);
}

static void *allot(script *self, size_t count, size_t item_bytes) {
    const size_t bytes = (count * item_bytes + sizeof(double) - 1) & ~(sizeof(double) - 1);
    if (bytes > sizeof self->memory - self->used) {
        script_fail("the scenario", "too long");
    }
    self->used += bytes;
    return self->memory + self->used - bytes;
}

#define ALLOT(self, type, count) ((type *)allot((self), (count), sizeof(type)))

const char *script_step(script *self) {
    char *word = ALLOT(self, char, WORD_BYTES);
    while (fscanf(self->file, "%31s", word) == 1) {
        if (word[0] != '#') {
            return word;
        }
        for (int c = 0; c != '\n' && c != EOF;) {
            c = fgetc(self->file);
        }
    }
    return NULL;
}

const char *script_word(script *self) {
    const char *word = script_step(self);
    if (word == NULL) {
        script_fail("the scenario", "ends within a step");
    }
    return word;
}

static double read_double(script *self) {
    const size_t mark = self->used;
    const char *word = script_word(self);
    char *end = NULL;
    const double value = strtod(word, &end);
    if (*end != '\0') {
        script_fail("not a number", word);
    }
    self->used = mark;
    return value;
}

static float read_float(script *self) {
    return (float)read_double(self);
}

uint64_t script_id(script *self) {
    return (uint64_t)read_double(self);
}

uint32_t script_count(script *self) {
    return (uint32_t)read_double(self);
}

/* C gives an initialiser's expressions no order, so all that follows reads in statements. */
cld_vec3 script_vec3(script *self) {
    const float x = read_float(self), y = read_float(self), z = read_float(self);
    return (cld_vec3){x, y, z};
}

static cld_dvec3 read_point(script *self) {
    const double x = read_double(self), y = read_double(self), z = read_double(self);
    return (cld_dvec3){x, y, z};
}

cld_pose script_pose(script *self) {
    const cld_dvec3 position = read_point(self);
    const cld_vec3 axis = script_vec3(self);
    return (cld_pose){position, {axis.x, axis.y, axis.z, read_float(self)}};
}

static const cld_vec3 *read_vertices(script *self, size_t *count) {
    *count = script_count(self);
    cld_vec3 *vertices = ALLOT(self, cld_vec3, *count);
    for (size_t i = 0; i < *count; i++) {
        vertices[i] = script_vec3(self);
    }
    return vertices;
}

static const uint64_t *read_ids(script *self, size_t *count) {
    *count = script_count(self);
    uint64_t *ids = ALLOT(self, uint64_t, *count);
    for (size_t i = 0; i < *count; i++) {
        ids[i] = script_id(self);
    }
    return ids;
}

static cld_mesh read_mesh(script *self) {
    cld_mesh mesh = {.solid = script_count(self) != 0};
    mesh.vertices = read_vertices(self, &mesh.vertex_count);
    mesh.triangle_count = script_count(self);
    uint32_t *indices = ALLOT(self, uint32_t, 3 * mesh.triangle_count);
    for (size_t i = 0; i < 3 * mesh.triangle_count; i++) {
        indices[i] = script_count(self);
    }
    mesh.indices = indices;
    return mesh;
}

static cld_heightfield read_heightfield(script *self) {
    cld_heightfield field = {.columns = script_count(self)};
    field.rows = script_count(self);
    field.spacing_x = read_float(self);
    field.spacing_z = read_float(self);
    const size_t count = (size_t)field.columns * field.rows;
    float *heights = ALLOT(self, float, count);
    for (size_t i = 0; i < count; i++) {
        heights[i] = read_float(self);
    }
    field.heights = heights;
    return field;
}

static cld_compound read_compound(script *self) {
    const size_t count = script_count(self);
    cld_part *parts = ALLOT(self, cld_part, count);
    for (size_t i = 0; i < count; i++) {
        parts[i] = (cld_part){.shape = script_id(self)};
        parts[i].pose = script_pose(self);
        parts[i].material = script_count(self);
    }
    return (cld_compound){.parts = parts, .part_count = count};
}

static cld_shape read_primitive(script *self, const char *kind) {
    static const struct {
        const char *name;
        cld_shape (*of_two)(float, float);
        cld_shape (*of_three)(float, float, float);
    } kinds[] = {
        {"capsule", cld_shape_capsule, NULL}, {"cylinder", cld_shape_cylinder, NULL},
        {"cone", cld_shape_cone, NULL},       {"torus", cld_shape_torus, NULL},
        {"box", NULL, cld_shape_box},         {"ellipsoid", NULL, cld_shape_ellipsoid},
    };
    for (size_t i = 0; i < sizeof kinds / sizeof *kinds; i++) {
        if (strcmp(kind, kinds[i].name) == 0) {
            const float first = read_float(self), second = read_float(self);
            return kinds[i].of_two != NULL ? kinds[i].of_two(first, second)
                                           : kinds[i].of_three(first, second, read_float(self));
        }
    }
    script_fail("no such shape", kind);
}

cld_shape script_shape(script *self) {
    const char *kind = script_word(self);
    if (strcmp(kind, "id") == 0) {
        return (cld_shape){.id = script_id(self)};
    }
    if (strcmp(kind, "sphere") == 0) {
        return cld_shape_sphere(read_float(self));
    }
    if (strcmp(kind, "hull") == 0) {
        size_t count = 0;
        const cld_vec3 *points = read_vertices(self, &count);
        return cld_shape_hull(points, count);
    }
    if (strcmp(kind, "mesh") == 0) {
        return (cld_shape){.kind = CLD_SHAPE_MESH, .mesh = read_mesh(self)};
    }
    if (strcmp(kind, "heightfield") == 0) {
        return (cld_shape){.kind = CLD_SHAPE_HEIGHTFIELD, .heightfield = read_heightfield(self)};
    }
    if (strcmp(kind, "compound") == 0) {
        return (cld_shape){.kind = CLD_SHAPE_COMPOUND, .compound = read_compound(self)};
    }
    if (strcmp(kind, "scaled") == 0) {
        const uint64_t id = script_id(self);
        return (cld_shape){.kind = CLD_SHAPE_SCALED,
                           .scaled = {.shape = id, .scale = script_vec3(self)}};
    }
    return read_primitive(self, kind);
}

cld_body script_body(script *self) {
    cld_body body = {.id = script_id(self)};
    body.motion = (cld_motion)script_count(self);
    body.layer = script_count(self);
    body.ignore_layers = script_id(self);
    body.group = script_count(self);
    body.sensor = script_count(self) != 0;
    cld_character *character = ALLOT(self, cld_character, 1);
    *character = (cld_character){.step_height = read_float(self)};
    body.character = character->step_height > 0 ? character : NULL;
    body.pose = script_pose(self);
    body.shape = script_shape(self);
    return body;
}

static cld_rays read_rays(script *self) {
    const size_t count = script_count(self);
    cld_dvec3 *origins = ALLOT(self, cld_dvec3, count);
    cld_vec3 *directions = ALLOT(self, cld_vec3, count);
    float *lengths = ALLOT(self, float, count);
    for (size_t i = 0; i < count; i++) {
        origins[i] = read_point(self);
        directions[i] = script_vec3(self);
        lengths[i] = read_float(self);
    }
    return (cld_rays){
        .count = count, .origins = origins, .directions = directions, .lengths = lengths};
}

/* Rows of one pose, or of two if there is a `second`. Returns how many. */
static size_t read_poses(script *self, cld_poses *first, cld_poses *second) {
    const size_t count = script_count(self), width = second == NULL ? 1 : 2;
    cld_dvec3 *positions = ALLOT(self, cld_dvec3, count * width);
    cld_quat *rotations = ALLOT(self, cld_quat, count * width);
    for (size_t i = 0; i < count * width; i++) {
        const cld_pose pose = script_pose(self);
        const size_t place = i % width * count + i / width;
        positions[place] = pose.position;
        rotations[place] = pose.rotation;
    }
    *first = (cld_poses){positions, rotations};
    if (second != NULL) {
        *second = (cld_poses){positions + count, rotations + count};
    }
    return count;
}

static void read_query_kind(script *self, cld_query *query) {
    const char *kind = script_word(self);
    if (strcmp(kind, "rays") == 0) {
        query->kind = CLD_QUERY_RAYS;
        query->rays = read_rays(self);
    } else if (strcmp(kind, "sweeps") == 0) {
        query->kind = CLD_QUERY_SWEEPS;
        query->sweeps = (cld_sweeps){.shape = script_shape(self)};
        query->sweeps.count = read_poses(self, &query->sweeps.starts, &query->sweeps.ends);
    } else if (strcmp(kind, "overlaps") == 0) {
        query->kind = CLD_QUERY_OVERLAPS;
        query->overlaps = (cld_overlaps){.shape = script_shape(self)};
        query->overlaps.max_distance = read_float(self);
        query->overlaps.count = read_poses(self, &query->overlaps.poses, NULL);
    } else if (strcmp(kind, "pair") == 0) {
        query->kind = CLD_QUERY_PAIR;
        query->pair = (cld_pair){.a.body = script_id(self), .separation = true};
        query->pair.b.shape = script_shape(self);
        query->pair.b.pose = script_pose(self);
    } else if (strcmp(kind, "touching") == 0) {
        query->kind = CLD_QUERY_TOUCHING;
        query->touching = (cld_touching){0};
        query->touching.bodies = read_ids(self, &query->touching.body_count);
    } else {
        script_fail("no such query", kind);
    }
}

cld_query script_query(script *self) {
    cld_query query = {.pick = (cld_pick)script_count(self)};
    query.max_hits = script_count(self);
    query.filter.ignore_layers = script_id(self);
    query.filter.sensors = script_count(self) != 0;
    query.rewind.from_tick = script_id(self);
    query.rewind.to_tick = script_id(self);
    query.rewind.blend = read_float(self);
    query.filter.ignore_bodies = read_ids(self, &query.filter.ignore_body_count);
    read_query_kind(self, &query);
    return query;
}
