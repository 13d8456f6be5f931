/* Builds each shape that a script registers. One that is accepted must have finite bounds, answer
 * rays, and be accepted again from its own description. All memory must come back. */
#include <math.h>

#include "fuzz/fuzz.h"
#include "fuzz/watchdog.h"
#include "service/decode.h"
#include "service/scan.h"
#include "shape/raycast.h"

enum { MEMORY_BYTES = 64 << 20 };

static void check_rays(const shape *built) {
    const shape_info info = shape_get_info(built);
    dvec3 centre;
    for (int k = 0; k < 3; k++) {
        REQUIRE(isfinite(info.bounds_min[k]) && isfinite(info.bounds_max[k]));
        REQUIRE(info.bounds_min[k] <= info.bounds_max[k]);
        centre.raw[k] = ((double)info.bounds_min[k] + info.bounds_max[k]) / 2;
    }
    for (int i = 0; i < SKEW_DIRECTIONS; i++) {
        const dvec3 direction = dvec3_unit(skew_direction(i));
        const ray line = {.origin = dvec3_sub(centre, dvec3_scale(direction, 5 * i)),
                          .direction = direction};
        shape_hit found;
        if (shape_raycast(built, &line, INFINITY, false, &found)) {
            REQUIRE(isfinite(found.hit.distance) && found.hit.distance >= 0);
            REQUIRE(fabs(dvec3_norm2(found.hit.normal) - 1) < 1e-3);
        }
    }
}

static void check_description(decoder *self, const shape *built) {
    shape_spec spec;
    shape *again = NULL;
    error err;
    if (shape_describe(built, self->memory, &spec, &err) != STATUS_OK ||
        shape_store_build(self->store, &spec, &self->limits, self->scratch, &again, &err) !=
            STATUS_OK) {
        if (err.code != STATUS_LIMIT_EXCEEDED) {
            fprintf(stderr, "its own description is refused: %s\n", err.message);
            abort();
        }
        return;
    }
    REQUIRE(shape_get_info(again).triangles == shape_get_info(built).triangles);
    shape_release(again);
}

static void build(decoder *self, catalog *shapes, const Collide__V1__RegisterShape *in) {
    shape *built = NULL;
    error err;
    if (decode_shape(self, "shape", in->shape, &built, &err) != STATUS_OK) {
        REQUIRE(err.code != STATUS_INTERNAL && err.message[0] != '\0');
        return;
    }
    check_rays(built);
    check_description(self, built);
    catalog_entry *entry =
        in->id == 0 || catalog_find(shapes, in->id) != NULL ? NULL : catalog_add(shapes, in->id);
    if (entry != NULL) {
        catalog_fill(shapes, entry, shape_retain(built));
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t count) {
    budget account = {.limit_bytes = MEMORY_BYTES};
    arena memory = {.account = &account};
    arena scratch = {.account = &account};
    holds held = {.account = &account};
    ledger usage;
    catalog shapes;
    ledger_init(&usage, &account, 0);
    catalog_init(&shapes, &account, &usage);
    decoder self = {.shapes = &shapes,
                    .store = shape_store_create(&account),
                    .limits = SHAPE_DEFAULT_LIMITS,
                    .inline_shapes = &held,
                    .memory = &memory,
                    .scratch = &scratch};
    REQUIRE(self.store != NULL);
    script rest = {bytes, count};
    for (script_frame frame; script_next(&rest, &frame);) {
        envelope request;
        Collide__V1__Request *message = NULL;
        error err;
        if (scan_envelope((service_span){(uint8_t *)frame.payload, frame.count}, &request, &err) ==
                STATUS_OK &&
            request.kind == COLLIDE__V1__REQUEST__KIND_REGISTER_SHAPE &&
            scan_unpack(&request, &memory, &message, &err) == STATUS_OK) {
            watchdog_start();
            build(&self, &shapes, message->register_shape);
            watchdog_stop();
        }
    }
    catalog_free(&shapes);
    ledger_free(&usage);
    holds_free(&held);
    shape_store_destroy(self.store);
    arena_free(&memory);
    arena_free(&scratch);
    REQUIRE(account.used_bytes == 0);
    return 0;
}
