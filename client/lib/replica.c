#include "lib/replica.h"

#include <string.h>

#include "lib/unpack.h"

struct replica_body {
    shelf_shape *shape;
    uint8_t size;
    uint8_t traits[71]; /* The packed Body, without its shape and pose. */
};

struct replica_place {
    uint64_t id;
    double position[3];
    float rotation[4];
};

static void blank_row(uint64_t *ids, size_t count, uint32_t row) {
    if (row < count) {
        ids[row] = 0;
    }
}

/* No body has the id 0, so those rows then find nothing to change. */
static void blank_rejected_rows(wire_tick *tick, const cld_tick_result *result) {
    for (size_t i = 0; i < result->rejection_count; i++) {
        const char *field = result->rejections[i].field;
        const uint32_t row = result->rejections[i].row;
        if (strcmp(field, "remove") == 0) {
            blank_row(tick->remove, tick->n_remove, row);
        } else if (strcmp(field, "put") == 0 && row < tick->n_put) {
            tick->put[row]->id = 0;
        } else if (strcmp(field, "transforms") == 0 && tick->transforms != NULL) {
            blank_row(tick->transforms->ids, tick->transforms->n_ids, row);
        } else if (strcmp(field, "moves") == 0 && tick->moves != NULL) {
            blank_row(tick->moves->ids, tick->moves->n_ids, row);
        }
    }
}

static void remove_body(replica *self, uint64_t id) {
    const uint32_t index = table_get(&self->by_id, id);
    if (index == TABLE_MISSING) {
        return;
    }
    shelf_let_go(&self->shapes, self->bodies.items[index].shape);
    self->bodies.items[index] = self->bodies.items[--self->bodies.count];
    self->places.items[index] = self->places.items[--self->places.count];
    table_put(&self->by_id, self->places.items[index].id, index);
    table_remove(&self->by_id, id);
}

static replica_place place_of(uint64_t id, const wire_pose *pose) {
    replica_place place = {.id = id, .rotation = {0, 0, 0, 1}};
    if (pose != NULL && pose->n_position == 3) {
        memcpy(place.position, pose->position, sizeof place.position);
    }
    if (pose != NULL && pose->n_rotation == 4) {
        memcpy(place.rotation, pose->rotation, sizeof place.rotation);
    }
    return place;
}

static bool put_body(replica *self, const wire_body *in) {
    wire_body traits = *in;
    traits.shape = NULL;
    traits.pose = NULL;
    replica_body body = {0};
    if (collide__v1__body__get_packed_size(&traits) > sizeof body.traits ||
        !LIST_RESERVE(NULL, &self->bodies, 1) || !LIST_RESERVE(NULL, &self->places, 1) ||
        !table_reserve(&self->by_id, 1) ||
        (body.shape = shelf_hold(&self->shapes, in->shape)) == NULL) {
        return false;
    }
    body.size = (uint8_t)collide__v1__body__pack(&traits, body.traits);
    uint32_t index = table_get(&self->by_id, in->id);
    if (index == TABLE_MISSING) {
        index = (uint32_t)self->bodies.count++;
        self->places.count++;
        table_put(&self->by_id, in->id, index);
    } else {
        shelf_let_go(&self->shapes, self->bodies.items[index].shape);
    }
    self->bodies.items[index] = body;
    self->places.items[index] = place_of(in->id, in->pose);
    return true;
}

/* `rotations` may be NULL. */
static void move_bodies(replica *self, const uint64_t *ids, size_t count, const double *positions,
                        const float *rotations) {
    replica_place *places = self->places.items;
    size_t guess = 0; /* Games mostly list their bodies in the order that they put them. */
    for (size_t row = 0; row < count; row++) {
        const bool guessed = guess < self->places.count && places[guess].id == ids[row];
        const size_t index = guessed ? guess : table_get(&self->by_id, ids[row]);
        if (index != TABLE_MISSING) {
            memcpy(places[index].position, positions + 3 * row, sizeof places->position);
            if (rotations != NULL) {
                memcpy(places[index].rotation, rotations + 4 * row, sizeof places->rotation);
            }
            guess = index + 1;
        }
    }
}

bool replica_follow(replica *self, wire_tick *tick, const cld_tick_result *result) {
    blank_rejected_rows(tick, result);
    for (size_t i = 0; i < tick->n_remove; i++) {
        remove_body(self, tick->remove[i]);
    }
    for (size_t i = 0; i < tick->n_put; i++) {
        if (tick->put[i]->id != 0 && !put_body(self, tick->put[i])) {
            return false;
        }
    }
    const wire_transforms *moved = tick->transforms;
    if (moved != NULL) {
        move_bodies(self, moved->ids, moved->n_ids, moved->positions,
                    moved->n_rotations > 0 ? moved->rotations : NULL);
    }
    if (tick->moves != NULL && tick->moves->n_ids == result->moves.count) {
        move_bodies(self, tick->moves->ids, tick->moves->n_ids,
                    (const double *)result->moves.positions, NULL);
    }
    return true;
}

/* Without what goes without saying, so that a body takes no more room than when it was put. */
static wire_pose *pose_of(replica_place *place, wire_pose *room) {
    const double *at = place->position;
    const float *turn = place->rotation;
    collide__v1__pose__init(room);
    room->n_position = at[0] != 0 || at[1] != 0 || at[2] != 0 ? 3 : 0;
    room->position = place->position;
    room->n_rotation = turn[0] != 0 || turn[1] != 0 || turn[2] != 0 || turn[3] != 1 ? 4 : 0;
    room->rotation = place->rotation;
    return room->n_position + room->n_rotation > 0 ? room : NULL;
}

bool replica_put_all(replica *self, arena *memory, wire_tick *tick) {
    tick->n_put = self->bodies.count;
    tick->put = ARENA_ARRAY(memory, wire_body *, tick->n_put);
    wire_pose *poses = ARENA_ARRAY(memory, wire_pose, tick->n_put);
    if (tick->put == NULL || poses == NULL) {
        return false;
    }
    for (size_t i = 0; i < tick->n_put; i++) {
        const replica_body *body = &self->bodies.items[i];
        wire_body *out = UNPACK(body, body->traits, body->size, memory);
        if (out == NULL || (out->shape = shelf_mention(body->shape, memory)) == NULL) {
            return false;
        }
        out->pose = pose_of(&self->places.items[i], &poses[i]);
        tick->put[i] = out;
    }
    return true;
}

void replica_free(replica *self) {
    for (size_t i = 0; i < self->bodies.count; i++) {
        shelf_let_go(&self->shapes, self->bodies.items[i].shape);
    }
    shelf_free(&self->shapes);
    LIST_FREE(&self->bodies);
    LIST_FREE(&self->places);
    table_free(&self->by_id);
    *self = (replica){0};
}
