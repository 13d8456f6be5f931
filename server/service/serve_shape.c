/* RegisterShape and ReleaseShape. A small shape is built at once. A big one gives the world back:
 * its id is marked as building, and it takes another turn when it is ready. */
#include <inttypes.h>

#include "service/serve.h"

enum {
    /* A request of this size builds in about the time that two more trips to a worker would take.
     */
    SMALL_SHAPE_BYTES = 2048,
    MAX_BUILDS = 256, /* At once in one world. */
};

static status check_id(const char *field, uint64_t id, error *err) {
    if (id == 0) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "%s is 0, but must be 1 or more", field);
    }
    return STATUS_OK;
}

static void count_borrow(catalog *shapes, uint64_t id, bool borrowed) {
    catalog_entry *entry = catalog_find(shapes, id);
    entry->borrows = borrowed ? entry->borrows + 1 : entry->borrows - 1;
}

/* The shapes that a build refers to stay registered until it is over: that keeps them alive, and
 * subscribers never hear of a shape made from one that is already released. */
static void count_borrows(catalog *shapes, const Collide__V1__Shape *in, bool borrowed) {
    if (in->kind_case == COLLIDE__V1__SHAPE__KIND_SCALED) {
        count_borrow(shapes, in->scaled->shape, borrowed);
    } else if (in->kind_case == COLLIDE__V1__SHAPE__KIND_COMPOUND) {
        for (size_t i = 0; i < in->compound->n_parts; i++) {
            count_borrow(shapes, in->compound->parts[i]->shape, borrowed);
        }
    }
}

static void build(task *work, worker *self) {
    registration *pending = &work->shape;
    const shape_limits limits = serve_shape_limits(work->room);
    if (work->host->stopping) {
        error_format(&pending->failure, STATUS_DRAINING, "the server is stopping");
    } else if (shape_store_build(work->host->store, &pending->spec, &limits, &self->scratch,
                                 &pending->built, &pending->failure) != STATUS_OK) {
        pending->built = NULL;
    }
}

static void confirm(task *work, const shape *registered) {
    shape_info info = shape_get_info(registered);
    Collide__V1__ShapeInfo out = COLLIDE__V1__SHAPE_INFO__INIT;
    out.n_bounds_min = out.n_bounds_max = 3;
    out.bounds_min = info.bounds_min;
    out.bounds_max = info.bounds_max;
    out.triangles = info.triangles;
    out.memory_bytes = info.memory_bytes;
    out.n_warnings = info.warning_count;
    out.warnings = (char **)info.warnings;
    serve_confirm(work, &out.base);
}

static status install(task *work, error *err) {
    const registration *pending = &work->shape;
    catalog *shapes = &work->room->shapes;
    catalog_entry *entry = catalog_find(shapes, pending->message->id);
    entry->building = false;
    if (pending->built == NULL) {
        if (entry->shape == NULL) {
            catalog_remove(shapes, entry);
        }
        *err = pending->failure;
        return err->code;
    }
    if (entry->shape == NULL) {
        catalog_fill(shapes, entry, pending->built);
        if (serve_check_shape_memory(work->room, err) != STATUS_OK) {
            catalog_remove(shapes, entry);
            return STATUS_LIMIT_EXCEEDED;
        }
        Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
        update.register_shape = (Collide__V1__RegisterShape *)pending->message;
        serve_publish(work, FEED_SCENE, &update);
    } else {
        const bool equal = entry->shape == pending->built;
        shape_release(pending->built);
        if (!equal) {
            return error_set(err, STATUS_ALREADY_EXISTS,
                             "register_shape.id is %" PRIu64 ", which names another shape: release "
                             "it first, or use a new id",
                             entry->id);
        }
    }
    confirm(work, entry->shape);
    return STATUS_OK;
}

static status reserve_id(room *place, uint64_t id, error *err) {
    catalog_entry *entry = catalog_find(&place->shapes, id);
    if (entry == NULL && place->shapes.entries.count >= place->limits.shapes) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "the world has %zu shapes already, and the limit shapes allows %" PRIu64,
                         place->shapes.entries.count, place->limits.shapes);
    }
    if (entry == NULL && (entry = catalog_add(&place->shapes, id)) == NULL) {
        return error_no_memory(err, "another shape");
    }
    entry->building = true;
    return STATUS_OK;
}

static bool must_wait_to_register(const room *place, uint64_t id, bool big) {
    const catalog_entry *entry = catalog_find(&place->shapes, id);
    const bool crowded =
        place->builds >= MAX_BUILDS || place->build_bytes > place->limits.frame_bytes;
    return (entry != NULL && entry->building) || (big && crowded);
}

status serve_register(task *work, worker *self, arena *memory, error *err) {
    room *place = work->room;
    registration *pending = &work->shape;
    const bool big = work->request.body.count > SMALL_SHAPE_BYTES;
    if (big) {
        memory = &work->own.memory;
        arena_reset(memory, SIZE_MAX); /* This may not be its first try. */
    }
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    pending->message = message->register_shape;
    const uint64_t id = pending->message->id;
    if (check_id("register_shape.id", id, err) != STATUS_OK) {
        return err->code;
    }
    if (must_wait_to_register(place, id, big)) {
        return serve_later(work);
    }

    const Collide__V1__Shape *in = pending->message->shape;
    decoder reader = serve_decoder(work, self, memory, NULL);
    shape *alias = NULL;
    if ((in != NULL && in->kind_case == COLLIDE__V1__SHAPE__KIND_ID
             ? decode_shape_id(&reader, "id", in->id, &alias, err)
             : decode_shape_spec(&reader, in, &pending->spec, err)) != STATUS_OK) {
        error_prefix(err, "shape.");
        return reader.must_wait ? serve_later(work) : err->code;
    }
    if (reserve_id(place, id, err) != STATUS_OK) {
        return err->code;
    }
    if (alias != NULL) {
        pending->built = shape_retain(alias);
    } else if (!big) {
        build(work, self);
    } else {
        count_borrows(&place->shapes, pending->message->shape, true);
        place->builds++;
        place->build_bytes += work->request.body.count;
        work->outcome = TASK_CONTINUES;
        return STATUS_OK;
    }
    return install(work, err);
}

status serve_build(task *work, worker *self, arena *memory, error *err) {
    (void)memory;
    (void)err;
    build(work, self);
    work->outcome = TASK_CONTINUES;
    return STATUS_OK;
}

status serve_install(task *work, worker *self, arena *memory, error *err) {
    (void)self;
    (void)memory;
    room *place = work->room;
    count_borrows(&place->shapes, work->shape.message->shape, false);
    place->builds--;
    place->build_bytes -= work->request.body.count;
    return install(work, err);
}

status serve_release(task *work, worker *self, arena *memory, error *err) {
    (void)self;
    Collide__V1__Request *message = NULL;
    if (scan_unpack(&work->request, memory, &message, err) != STATUS_OK) {
        return err->code;
    }
    const uint64_t id = message->release_shape->id;
    if (check_id("release_shape.id", id, err) != STATUS_OK) {
        return err->code;
    }
    catalog *shapes = &work->room->shapes;
    catalog_entry *entry = catalog_find(shapes, id);
    if (entry == NULL) {
        return error_set(err, STATUS_NOT_FOUND,
                         "release_shape.id is %" PRIu64 ", but no shape is registered with that id",
                         id);
    }
    if (entry->building || entry->borrows > 0) {
        return serve_later(work);
    }
    catalog_remove(shapes, entry);
    Collide__V1__Update update = COLLIDE__V1__UPDATE__INIT;
    update.release_shape = message->release_shape;
    serve_publish(work, FEED_SCENE, &update);
    const Collide__V1__Done done = COLLIDE__V1__DONE__INIT;
    serve_confirm(work, &done.base);
    return STATUS_OK;
}
