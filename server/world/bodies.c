#include "world/bodies.h"

#include <inttypes.h>

#include "base/macros.h"
#include "shape/check.h"
#include "world/broadphase.h"
#include "world/history.h"
#include "world/pairs.h"

/* A character may be carried twice and shoved before it walks. */
enum { MOST_DRIVES = 4 };

static size_t count_characters(const body_spec *specs, size_t count) {
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        found += specs[i].is_character;
    }
    return found;
}

static bool reserve_trees(world *space, const tick_input *input, size_t changes) {
    size_t joining[WORLD_TREES] = {0};
    for (size_t i = 0; i < input->put_count; i++) {
        joining[tree_by(input->put[i].motion, input->put[i].ignore_layers)]++;
    }
    for (size_t i = 0; i < WORLD_TREES; i++) {
        /* A body may be put, transformed and driven. */
        const size_t most = (2 + MOST_DRIVES) * (space->trees[i].item_count + joining[i]);
        if (!box_tree_reserve(&space->trees[i], space->bodies.count + input->put_count,
                              size_min(changes, most), space->account)) {
            return false;
        }
    }
    return true;
}

bool bodies_reserve(world *space, const tick_input *input) {
    budget *account = space->account;
    const size_t puts = input->put_count;
    const size_t changes = puts + input->transforms.count + MOST_DRIVES * input->moves.count;
    const bool may_lose = input->remove_count + puts > 0;
    const size_t more_rows =
        input->transforms.count - size_min(input->transforms.count, space->row_guesses.count);
    space->moved.count = 0;
    return LIST_RESERVE(account, &space->bodies, puts) &&
           LIST_RESERVE(account, &space->odometers, puts) &&
           LIST_RESERVE(account, &space->routes, puts) &&
           LIST_RESERVE(account, &space->mentions, puts) &&
           LIST_RESERVE(account, &space->characters, count_characters(input->put, puts)) &&
           table_reserve(&space->body_of_id, puts) &&
           LIST_RESERVE(account, &space->moved, changes) &&
           LIST_RESERVE(account, &space->row_guesses, more_rows) &&
           LIST_RESERVE(account, &space->unpaired, changes) &&
           LIST_RESERVE(account, &space->lost, may_lose ? space->contact_count : 0) &&
           reserve_trees(space, input, changes);
}

status bodies_find(const world *space, const char *field, uint64_t id, uint32_t *index,
                   error *err) {
    *index = table_get(&space->body_of_id, id);
    if (*index == TABLE_MISSING) {
        return error_set(err, STATUS_NOT_FOUND, "%s is %" PRIu64 ", but there is no such body",
                         field, id);
    }
    return STATUS_OK;
}

static void leave_tree(world *space, uint32_t index) {
    body *leaving = &space->bodies.items[index];
    if (leaving->in_tree) {
        const world_tree from = tree_of(leaving);
        box_tree_remove(&space->trees[from], index);
        space->layers[from] = space->trees[from].item_count > 0 ? space->layers[from] : 0;
        leaving->in_tree = false;
    }
}

/* `spec` is NULL for a body that is to be none. */
static void set_character(world *space, body *of, const character_spec *spec) {
    if (of->is_character && spec == NULL) {
        character_of(space, of)->next_free = space->first_free_character;
        space->first_free_character = of->character;
    } else if (!of->is_character && spec != NULL) {
        of->character = space->first_free_character;
        if (of->character == NO_INDEX) {
            of->character = (uint32_t)space->characters.count++;
        } else {
            space->first_free_character = character_of(space, of)->next_free;
        }
        *character_of(space, of) = (character){0};
    }
    of->is_character = spec != NULL;
    if (of->is_character) {
        character_configure(character_of(space, of), spec);
    }
    of->leeway = (float)body_skin(space, of);
}

void bodies_remove(world *space, const uint64_t *ids, size_t count, rejections *refused) {
    for (size_t row = 0; row < count; row++) {
        uint32_t index = 0;
        error err;
        if (bodies_find(space, "remove", ids[row], &index, &err) != STATUS_OK) {
            rejections_add(refused, "remove", row, &err);
            continue;
        }
        history_break(space, index);
        body *gone = &space->bodies.items[index];
        while (gone->first_pair != NO_INDEX) {
            pairs_remove(space, gone->first_pair);
        }
        leave_tree(space, index);
        set_character(space, gone, NULL);
        space->row_guesses.count = 0;
        table_remove(&space->body_of_id, gone->id);
        shape_release(gone->shape);
        *gone = (body){.first_pair = space->first_free_body};
        space->first_free_body = index;
    }
}

static status check_character(const character_spec *spec, error *err) {
    if (!(spec->max_slope >= 0 && spec->max_slope <= (float)(PI / 2))) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "character.max_slope is %g, but must be from 0 to %g radians",
                         spec->max_slope, PI / 2);
    }
    if (check_size("character.step_height", spec->step_height, err) != STATUS_OK ||
        check_size("character.snap_distance", spec->snap_distance, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return check_size("character.skin", spec->skin, err);
}

static status check_body(const world *space, const body_spec *spec, uint32_t index,
                         const table *refused_ids, placement *at, error *err) {
    if (spec->fault != NULL) {
        *err = *spec->fault;
        return err->code;
    }
    if (spec->id == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "id is 0, but must be 1 or more");
    }
    if ((index != TABLE_MISSING &&
         space->mentions.items[index] == mention_stamp(space, MENTION_PUT)) ||
        table_get(refused_ids, spec->id) != TABLE_MISSING) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "id is %" PRIu64 ", but an earlier row names that body", spec->id);
    }
    if (index == TABLE_MISSING && space->body_of_id.count >= space->limits.bodies) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "body %" PRIu64 " would pass the limit of %zu bodies", spec->id,
                         space->limits.bodies);
    }
    if (spec->layer > 63) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "layer is %" PRIu32 ", but must be from 0 to 63", spec->layer);
    }
    if (spec->is_character && check_character(&spec->character, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    return check_pose(&spec->pose, at, err);
}

static uint32_t add_body(world *space, uint64_t id) {
    uint32_t index = space->first_free_body;
    if (index == NO_INDEX) {
        index = (uint32_t)space->bodies.count++;
        space->odometers.count++;
        space->routes.count++;
        space->mentions.count++;
    } else {
        space->first_free_body = space->bodies.items[index].first_pair;
    }
    space->bodies.items[index] = (body){.id = id, .first_pair = NO_INDEX, .added_in = space->step};
    space->odometers.items[index] = 0;
    table_put(&space->body_of_id, id, index);
    return index;
}

static void wake_pairs(world *space, uint32_t index, bool reshaped) {
    for (uint32_t at = space->bodies.items[index].first_pair, next = 0; at != NO_INDEX; at = next) {
        pair_gate *gate = &space->gates.items[at];
        next = pairs_next(space, at, index);
        gate->wake_at = -INFINITY;
        if (reshaped) {
            pairs_reshape(space, at);
        }
    }
}

static void drop_filtered_pairs(world *space, uint32_t index) {
    for (uint32_t at = space->bodies.items[index].first_pair, next = 0; at != NO_INDEX; at = next) {
        const uint32_t *both = space->gates.items[at].bodies;
        next = pairs_next(space, at, index);
        if (!bodies_are_tested(&space->bodies.items[both[0]], &space->bodies.items[both[1]])) {
            pairs_remove(space, at);
        }
    }
}

static void put_body(world *space, const body_spec *spec, uint32_t index, const placement *at) {
    history_break(space, index);
    leave_tree(space, index);
    body *made = &space->bodies.items[index];
    shape *former = made->shape;
    made->at = *at;
    made->shape = shape_retain(spec->shape);
    made->motion = (uint8_t)spec->motion;
    made->layer = (uint8_t)spec->layer;
    made->sensor = spec->sensor;
    made->ignore_layers = spec->ignore_layers;
    made->group = spec->group;
    set_character(space, made, spec->is_character ? &spec->character : NULL);
    made->extent = (float)((made->shape->extent + made->leeway) * (1 + 2e-7));
    made->moved_in = space->step;
    made->swept = false;
    made->jumped = true;
    space->mentions.items[index] = mention_stamp(space, MENTION_PUT);
    wake_pairs(space, index, former != made->shape);
    shape_release(former);
    broadphase_fit(space, made, &(path){.start = *at}, dvec3_splat(0), 0);
    LIST_PUSH(&space->moved, index);
}

void bodies_put(world *space, const body_spec *specs, size_t count, arena *scratch,
                rejections *refused) {
    table refused_ids = {0};
    for (size_t row = 0; row < count; row++) {
        const uint32_t index = table_get(&space->body_of_id, specs[row].id);
        placement at;
        error err;
        if (check_body(space, &specs[row], index, &refused_ids, &at, &err) != STATUS_OK) {
            rejections_add(refused, "put", row, &err);
            if (refused_ids.slots == NULL &&
                !table_reserve_in(&refused_ids, refused->out, count - row)) {
                refused->out_of_memory = true;
            } else if (specs[row].id != 0) {
                table_put(&refused_ids, specs[row].id, 0);
            }
        } else {
            put_body(space, &specs[row],
                     index == TABLE_MISSING ? add_body(space, specs[row].id) : index, &at);
        }
    }
    broadphase_enter_all(space, space->moved.items, space->moved.count, scratch);
    /* Only now, since two bodies may change their filters together. */
    for (size_t i = 0; i < space->moved.count; i++) {
        drop_filtered_pairs(space, space->moved.items[i]);
    }
}
