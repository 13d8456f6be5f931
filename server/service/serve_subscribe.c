/* Subscribe: Done, and then the world so far, all in one buffer so that no tick comes between. */
#include "service/reply.h"
#include "service/serve.h"

typedef struct {
    task *work;
    arena *memory;
    error *err;
    table registered; /* Each registered shape's first place in the catalog, by its address. */
    shape_names told;
    LIST(uint64_t) told_ids;
    uint64_t last_spare_id;
} story;

static status tell(story *self, const encoder *writer, const Collide__V1__Update *update) {
    task *work = self->work;
    if (writer->failed || !reply_pack(&work->host->buffers, &work->reply, 0, &update->base)) {
        return error_no_memory(self->err, "the world so far");
    }
    return STATUS_OK;
}

static status tell_registration(story *self, const encoder *writer, uint64_t id,
                                Collide__V1__Shape *content) {
    Collide__V1__RegisterShape message = COLLIDE__V1__REGISTER_SHAPE__INIT;
    message.id = id;
    message.shape = content;
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.register_shape = &message;
    update.catching_up = true;
    return tell(self, writer, &update);
}

/* A shape that was given inline, or released while in use, borrows an id that is free. */
static uint64_t choose_id(story *self, const shape *held) {
    const catalog *shapes = &self->work->room->shapes;
    const uint32_t place = table_get(&self->registered, (uintptr_t)held);
    if (place != TABLE_MISSING) {
        return shapes->entries.items[place].id;
    }
    do {
        self->last_spare_id++;
    } while (catalog_find(shapes, self->last_spare_id) != NULL);
    return self->last_spare_id;
}

static status tell_shape(story *self, const shape *held);

static status tell_ingredients(story *self, const shape_spec *spec) {
    status outcome = spec->kind == SHAPE_SCALED ? tell_shape(self, spec->scaled.shape) : STATUS_OK;
    const size_t part_count = spec->kind == SHAPE_COMPOUND ? spec->compound.part_count : 0;
    for (size_t i = 0; outcome == STATUS_OK && i < part_count; i++) {
        outcome = tell_shape(self, spec->compound.parts[i].shape);
    }
    return outcome;
}

static status tell_new_shape(story *self, const shape *held) {
    shape_spec spec;
    if (shape_describe(held, self->memory, &spec, self->err) != STATUS_OK ||
        tell_ingredients(self, &spec) != STATUS_OK) {
        return self->err->code;
    }
    if (!table_reserve(&self->told.places, 1) ||
        !LIST_RESERVE(self->told.places.account, &self->told_ids, 1)) {
        return error_no_memory(self->err, "the world so far");
    }
    const uint64_t id = choose_id(self, held);
    table_put(&self->told.places, (uintptr_t)held, (uint32_t)self->told_ids.count);
    LIST_PUSH(&self->told_ids, id);
    self->told.ids = self->told_ids.items;
    encoder writer = {.memory = self->memory};
    return tell_registration(self, &writer, id, encode_shape(&writer, &spec, &self->told));
}

/* Tells it once, after the shapes that it is made from. */
static status tell_shape(story *self, const shape *held) {
    if (shape_names_find(&self->told, held) != 0) {
        return STATUS_OK;
    }
    const arena_mark mark = arena_save(self->memory);
    const status outcome = tell_new_shape(self, held);
    arena_restore(self->memory, mark);
    return outcome;
}

static status tell_entry(story *self, const catalog_entry *entry) {
    if (tell_shape(self, entry->shape) != STATUS_OK) {
        return self->err->code;
    }
    Collide__V1__Shape alias = COLLIDE__V1__SHAPE__INIT;
    alias.kind_case = COLLIDE__V1__SHAPE__KIND_ID;
    alias.id = shape_names_find(&self->told, entry->shape);
    return alias.id == entry->id ? STATUS_OK
                                 : tell_registration(self, &(encoder){0}, entry->id, &alias);
}

static status tell_catalog(story *self) {
    const catalog *shapes = &self->work->room->shapes;
    const catalog_entry *entries = shapes->entries.items;
    if (!table_reserve(&self->registered, shapes->entries.count)) {
        return error_no_memory(self->err, "the world so far");
    }
    for (size_t i = shapes->entries.count; i-- > 0;) {
        if (entries[i].shape != NULL) {
            table_put(&self->registered, (uintptr_t)entries[i].shape, (uint32_t)i);
        }
    }
    status outcome = STATUS_OK;
    for (size_t i = 0; outcome == STATUS_OK && i < shapes->entries.count; i++) {
        outcome = entries[i].shape == NULL ? STATUS_OK : tell_entry(self, &entries[i]);
    }
    return outcome;
}

/* Tells the shapes, and fills in a tick that puts every body. */
static status tell_scene(story *self, encoder *writer, Collide__V1__Tick *tick) {
    body_spec *bodies = NULL;
    status outcome = tell_catalog(self);
    if (outcome == STATUS_OK) {
        outcome = world_list_bodies(self->work->room->space, self->memory, &bodies, &tick->n_put,
                                    self->err);
    }
    for (size_t i = 0; outcome == STATUS_OK && i < tick->n_put; i++) {
        outcome = tell_shape(self, bodies[i].shape);
    }
    if (outcome == STATUS_OK) {
        tick->put = encode_bodies(writer, bodies, tick->n_put, &self->told);
    }
    return outcome;
}

static status return_spare_ids(story *self) {
    Collide__V1__ReleaseShape message = COLLIDE__V1__RELEASE_SHAPE__INIT;
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.release_shape = &message;
    status outcome = STATUS_OK;
    for (message.id = 1; outcome == STATUS_OK && message.id <= self->last_spare_id; message.id++) {
        if (catalog_find(&self->work->room->shapes, message.id) == NULL) {
            update.catching_up = message.id < self->last_spare_id;
            outcome = tell(self, &(encoder){0}, &update);
        }
    }
    return outcome;
}

static Collide__V1__Detail encode_detail(contact_detail detail) {
    Collide__V1__Detail out = COLLIDE__V1__DETAIL__INIT;
    out.stay = detail.stay;
    out.sites = detail.sites;
    out.manifolds = detail.manifolds;
    out.curves = detail.curves;
    return out;
}

static status tell_world(story *self, bool scene, worker *helper) {
    const room *place = self->work->room;
    encoder writer = {.memory = self->memory};
    Collide__V1__Detail detail = encode_detail(place->last.detail);
    Collide__V1__Tick tick = COLLIDE__V1__TICK__INIT;
    tick.number = world_get_stats(place->space).tick;
    tick.detail = &detail;
    contact_columns contacts;
    if ((scene && tell_scene(self, &writer, &tick) != STATUS_OK) ||
        world_list_contacts(place->space, place->last.detail, helper, self->memory, &contacts,
                            self->err) != STATUS_OK ||
        serve_check_deadline(self->work, self->err) != STATUS_OK) {
        return self->err->code;
    }
    Collide__V1__TickResult result = COLLIDE__V1__TICK_RESULT__INIT;
    result.number = tick.number;
    result.contacts = encode_contacts(&writer, &contacts);
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.tick = scene && tick.number > 0 ? &tick : NULL;
    update.result = &result;
    update.catching_up = self->last_spare_id > 0;
    if (tell(self, &writer, &update) != STATUS_OK) {
        return self->err->code;
    }
    return return_spare_ids(self);
}

status serve_subscribe(task *work, worker *self, arena *memory, error *err) {
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    if (!reply_done(&work->host->buffers, &work->reply, work->request.id)) {
        return error_no_memory(err, "the response");
    }
    const bool scene = message->subscribe->scene;
    story telling = {
        .work = work,
        .memory = memory,
        .err = err,
        .registered.account = memory->account,
        .told.places.account = memory->account,
    };
    const status outcome = tell_world(&telling, scene, self);
    if (outcome == STATUS_OK) {
        work->subscribed = scene ? FEED_SCENE : FEED_CONTACTS;
    }
    table_free(&telling.registered);
    table_free(&telling.told.places);
    LIST_FREE(&telling.told_ids);
    return outcome;
}
