#include "remote.h"

#include "engine.h"
#include "measure.h"
#include "require.h"

enum { TIMEOUT_MS = 120000 };

_Noreturn static void abandon(remote *far, const char *why) {
    test_daemon_stop(&far->child);
    die("the daemon: %s", why);
}

void remote_start(remote *far, const char *listen) {
    if (!test_daemon_start(&far->child, listen, 1)) {
        die("cannot start the daemon");
    }
    if (clock_getcpuclockid(far->child.pid, &far->clock) != 0) {
        abandon(far, "cannot read its CPU time");
    }
}

void remote_stop(remote *far) {
    if (test_daemon_stop(&far->child) != 0) {
        die("the daemon did not exit cleanly");
    }
}

double remote_cpu_seconds(const remote *far) {
    return clock_seconds(far->clock);
}

static void require_reply(remote *far, cld_client *client, cld_code code) {
    if (code != CLD_OK) {
        abandon(far, cld_last_error(client));
    }
}

cld_client *remote_open(remote *far, const char *address, cld_settings settings) {
    cld_client *client = cld_create(&(cld_options){.timeout_ms = TIMEOUT_MS});
    if (client == NULL) {
        abandon(far, "not enough memory for its client");
    }
    require_reply(far, client, cld_connect(client, address));
    require_reply(far, client, cld_open(client, &(cld_open_options){.settings = settings}, NULL));
    return client;
}

static cld_shape client_shape(const shape_spec *spec) {
    switch (spec->kind) {
    case SHAPE_SPHERE:
        return cld_shape_sphere(spec->round.radius);
    case SHAPE_CAPSULE:
        return cld_shape_capsule(spec->round.radius, spec->round.half_height);
    case SHAPE_BOX:
        return cld_shape_box(spec->half_extents[0], spec->half_extents[1], spec->half_extents[2]);
    case SHAPE_HULL:
        return cld_shape_hull((const cld_vec3 *)spec->hull.points, spec->hull.point_count);
    default:
        return cld_shape_mesh((const cld_vec3 *)spec->mesh.vertices, spec->mesh.vertex_count,
                              spec->mesh.indices, spec->mesh.triangle_count);
    }
}

void remote_register(remote *far, cld_client *client, const shape_spec *level,
                     const shape_spec *shapes, size_t count) {
    require_reply(far, client, cld_register_shape(client, LEVEL_ID, client_shape(level), NULL));
    for (size_t i = 0; i < count; i++) {
        require_reply(far, client,
                      cld_register_shape(client, i + 1, client_shape(&shapes[i]), NULL));
    }
}

static void require_complete(remote *far, const cld_tick_result *result) {
    if (result->overflow.code != CLD_OK) {
        abandon(far, result->overflow.message);
    }
    if (result->rejection_count > 0) {
        abandon(far, result->rejections[0].error.message);
    }
    for (size_t i = 0; i < result->answer_count; i++) {
        const cld_answer *reply = &result->answers[i];
        if (reply->error.code != CLD_OK) {
            abandon(far, reply->error.message);
        }
        if (reply->rejection_count > 0) {
            abandon(far, reply->rejections[0].error.message);
        }
    }
}

const cld_tick_result *remote_tick(remote *far, cld_client *client, const cld_tick_input *input) {
    const cld_tick_result *result = NULL;
    require_reply(far, client, cld_tick(client, input, &result));
    require_complete(far, result);
    return result;
}
