#include "world/world.h"

#include <inttypes.h>
#include <string.h>

#include "base/clock.h"
#include "base/sort.h"
#include "shape/check.h"
#include "world/bodies.h"
#include "world/contacts.h"
#include "world/history.h"
#include "world/move/moves.h"
#include "world/narrowphase.h"

static status check_settings(const world_settings *settings, const world_limits *limits,
                             error *err) {
    if (check_size("settings.contact_distance", settings->contact_distance, err) != STATUS_OK ||
        check_size("settings.penetration_depth", settings->penetration_depth, err) != STATUS_OK) {
        return STATUS_INVALID_ARGUMENT;
    }
    const dvec3 up = dvec3_from_floats(settings->up);
    if (!(dvec3_norm2(up) > 0 && isfinite(dvec3_norm2(up)))) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "settings.up is (%g, %g, %g), but must be finite and not all 0", up.x,
                         up.y, up.z);
    }
    if (settings->history_ticks > limits->history_ticks) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "settings.history_ticks is %" PRIu32 ", but the limit is %zu",
                         settings->history_ticks, limits->history_ticks);
    }
    return STATUS_OK;
}

status world_create(const world_settings *settings, const world_limits *limits, budget *account,
                    world **created, error *err) {
    const status checked = check_settings(settings, limits, err);
    if (checked != STATUS_OK) {
        return checked;
    }
    *created = BUDGET_ARRAY(account, world, 1);
    if (*created == NULL) {
        return error_no_memory(err, "the world");
    }
    **created = (world){.settings = *settings,
                        .limits = *limits,
                        .account = account,
                        .body_of_id = {.account = account},
                        .pair_of_key = {.account = account},
                        .first_free_body = NO_INDEX,
                        .first_free_character = NO_INDEX,
                        .first_free_pair = NO_INDEX,
                        .first_free_terrain = NO_INDEX};
    if (!history_create(*created)) {
        world_destroy(*created);
        *created = NULL;
        return error_no_memory(err, "the world's history");
    }
    return STATUS_OK;
}

void world_destroy(world *space) {
    if (space == NULL) {
        return;
    }
    history_destroy(space);
    for (size_t i = 0; i < space->bodies.count; i++) {
        shape_release(space->bodies.items[i].shape);
    }
    for (size_t i = 0; i < space->lanes.count; i++) {
        arena_free(&space->lanes.items[i].memory);
    }
    LIST_FREE(&space->bodies);
    LIST_FREE(&space->odometers);
    LIST_FREE(&space->routes);
    LIST_FREE(&space->mentions);
    LIST_FREE(&space->row_guesses);
    LIST_FREE(&space->moved);
    LIST_FREE(&space->unpaired);
    LIST_FREE(&space->characters);
    LIST_FREE(&space->gates);
    LIST_FREE(&space->pairs);
    LIST_FREE(&space->links);
    LIST_FREE(&space->terrains);
    LIST_FREE(&space->lost);
    LIST_FREE(&space->lanes);
    table_free(&space->body_of_id);
    table_free(&space->pair_of_key);
    for (size_t i = 0; i < WORLD_TREES; i++) {
        box_tree_free(&space->trees[i]);
    }
    budget_free(space);
}

world_settings world_get_settings(const world *space) {
    return space->settings;
}

world_stats world_get_stats(const world *space) {
    return (world_stats){space->tick, space->body_of_id.count, space->pair_of_key.count,
                         space->contact_count, space->kernels};
}

status world_tick(world *space, const tick_input *input, worker *self, arena *out,
                  tick_result *result, error *err) {
    if (input->number <= space->tick) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "number is %" PRIu64 ", but must be more than %" PRIu64, input->number,
                         space->tick);
    }
    const arena_mark mark = arena_save(&self->scratch);
    transform_row *rows = ARENA_ARRAY(&self->scratch, transform_row, input->transforms.count);
    *result = (tick_result){.answers = ARENA_ARRAY(out, answer, input->query_count)};
    move_row *walkers = NULL;
    if (rows == NULL || result->answers == NULL ||
        !moves_reserve(&input->moves, &self->scratch, out, &walkers, &result->moves) ||
        !bodies_reserve(space, input) || !contacts_reserve(space, self)) {
        arena_restore(&self->scratch, mark);
        return error_no_memory(err, "the tick's bodies");
    }
    if (!history_prepare(space, input)) {
        arena_restore(&self->scratch, mark);
        return error_no_memory(err, "the history of the bodies that the tick changes");
    }
    space->tick = input->number;
    space->step++;
    rejections refused = {&result->rejections, out, false};
    bodies_remove(space, input->remove, input->remove_count, &refused);
    bodies_put(space, input->put, input->put_count, &self->scratch, &refused);
    bodies_transform(space, &input->transforms, rows, self, &refused);
    history_break_teleported(space, &input->transforms, rows);
    result->placed_ns = clock_now_ns();
    moves_apply(space, &input->moves, walkers, self, &result->moves, &refused);
    result->walked_ns = input->moves.count > 0 ? clock_now_ns() : result->placed_ns;
    history_record(space);
    arena_restore(&self->scratch, mark);
    if (refused.out_of_memory) {
        space->behind = true;
        error_no_memory(&result->overflow, "all the rejections");
    } else {
        contacts_update(space, input->detail, self, out, &result->contacts, &result->overflow);
    }
    result->paired_ns = clock_now_ns();
    world_ask_all(space, input->queries, input->query_count, self, out, result->answers);
    return STATUS_OK;
}

static body_spec spec_of(const world *space, const body *of) {
    const dquat q = of->at.rotation;
    return (body_spec){.id = of->id,
                       .shape = of->shape,
                       .pose = {{of->at.position.x, of->at.position.y, of->at.position.z},
                                {(float)q.v.x, (float)q.v.y, (float)q.v.z, (float)q.w}},
                       .motion = (body_motion)of->motion,
                       .layer = of->layer,
                       .ignore_layers = of->ignore_layers,
                       .group = of->group,
                       .sensor = of->sensor,
                       .is_character = of->is_character,
                       .character =
                           of->is_character ? character_of(space, of)->spec : (character_spec){0}};
}

status world_list_bodies(const world *space, arena *out, body_spec **bodies, size_t *count,
                         error *err) {
    *count = space->body_of_id.count;
    *bodies = ARENA_ARRAY(out, body_spec, *count);
    sort_entry *entries = ARENA_ARRAY(out, sort_entry, 2 * *count);
    if (*bodies == NULL || entries == NULL) {
        return error_no_memory(err, "a list of the bodies");
    }
    for (size_t i = 0, listed = 0; i < space->bodies.count; i++) {
        if (space->bodies.items[i].shape != NULL) {
            entries[listed++] = (sort_entry){space->bodies.items[i].id, i};
        }
    }
    const sort_entry *sorted = sort_entries(entries, entries + *count, *count);
    for (size_t i = 0; i < *count; i++) {
        (*bodies)[i] = spec_of(space, &space->bodies.items[sorted[i].value]);
    }
    return STATUS_OK;
}

status world_list_contacts(const world *space, contact_detail detail, worker *self, arena *out,
                           contact_columns *contacts, error *err) {
    workspace work = {.scratch = &self->scratch};
    row_sink sink = {out, &work, detail, {0}};
    for (uint32_t i = 0; i < space->pairs.count; i++) {
        const pair_gate *state = &space->gates.items[i];
        if (state->touching) {
            narrowphase_report(space, i, EVENT_BEGIN, !state->penetrating && !detail.stay, &sink);
        }
        if (state->touching && state->penetrating) {
            narrowphase_report(space, i, EVENT_PENETRATE, !detail.stay, &sink);
        }
        if (state->touching && detail.stay) {
            narrowphase_report(space, i, EVENT_STAY, true, &sink);
        }
    }
    /* These are still to be reported lost, so whoever listens must hear that they began. */
    for (size_t i = 0; i < space->lost.count; i++) {
        rows_add(&sink, &(row_subject){.ids = {space->lost.items[i].a, space->lost.items[i].b}},
                 EVENT_BEGIN, 1, NULL);
    }
    const bool fits =
        !work.out_of_memory && rows_merge((const row_sink *[]){&sink}, 1, self, out, contacts);
    return fits ? STATUS_OK : error_no_memory(err, "a list of the contacts");
}
