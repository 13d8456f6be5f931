#include "service/lobby.h"

#include <inttypes.h>
#include <string.h>

#include "service/decode.h"
#include "service/encode.h"
#include "service/meter.h"
#include "service/reply.h"
#include "service/room.h"

enum { SCRATCH_KEEP_BYTES = 64 << 10 };

static room *find_room(service *host, const char *name) {
    CHAIN_EACH(link, &host->rooms) {
        room *place = CONTAINER_OF(link, room, host_link);
        if (name[0] != '\0' && strcmp(place->name, name) == 0) {
            return place;
        }
    }
    return NULL;
}

static void add_member(room *place, service_client *client, bool as_owner) {
    client->room = place;
    chain_append(&place->members, &client->member_link);
    if (as_owner) {
        place->owner = client;
        chain_remove(&place->abandoned_link);
    }
}

static void remove_member(room *place, service_client *client) {
    if (place->owner == client) {
        place->owner = NULL;
    }
    client->room = NULL;
    client->feed = FEED_NONE;
    chain_remove(&client->member_link);
}

void lobby_end_room(room *place, const error *reason) {
    if (chain_is_empty(&place->host_link)) {
        return;
    }
    chain_remove(&place->host_link);
    chain_remove(&place->abandoned_link);
    place->host->room_count--;
    meter_report(place->host, SERVICE_WORLD_ENDED, place, NULL, reason);
    CHAIN_EACH(link, &place->members) {
        service_client *member = CONTAINER_OF(link, service_client, member_link);
        remove_member(place, member);
        client_dismiss(member, reason);
    }
    room_release(place);
}

static void end_room_because(room *place, const char *what_happened) {
    error reason;
    error_format(&reason, STATUS_NOT_FOUND, "world \"%s\" %s", place->name, what_happened);
    lobby_end_room(place, &reason);
}

void lobby_leave(service_client *client) {
    room *place = client->room;
    if (place == NULL) {
        return;
    }
    const bool was_owner = place->owner == client;
    remove_member(place, client);
    if (was_owner && place->name[0] == '\0') {
        lobby_end_room(place, NULL);
    } else if (was_owner && !place->keep) {
        meter_report(place->host, SERVICE_WORLD_ABANDONED, place, client, NULL);
        place->abandoned_ms = host_now_ms(place->host);
        chain_append(&place->host->abandoned_rooms, &place->abandoned_link);
    }
}

static int64_t ms_until_grace_ends(const service *host) {
    const room *oldest = CHAIN_FIRST(&host->abandoned_rooms, room, abandoned_link);
    return oldest == NULL ? -1 : host_ms_until(host, oldest->abandoned_ms + host->limits.grace_ms);
}

static int64_t ms_until_stranger_is_late(const service *host) {
    const service_client *oldest = CHAIN_FIRST(&host->strangers, service_client, stranger_link);
    const uint64_t allowed_ms = host->limits.open_timeout_ms;
    return oldest == NULL || allowed_ms == 0
               ? -1
               : host_ms_until(host, oldest->attached_ms + allowed_ms);
}

void lobby_expire(service *host) {
    while (ms_until_grace_ends(host) == 0) {
        end_room_because(CONTAINER_OF(host->abandoned_rooms.next, room, abandoned_link),
                         "ended: its owner did not come back");
    }
    while (ms_until_stranger_is_late(host) == 0) {
        error reason;
        error_format(&reason, STATUS_LIMIT_EXCEEDED,
                     "no world was opened within open_timeout_ms, which is %" PRIu64,
                     host->limits.open_timeout_ms);
        client_dismiss(CONTAINER_OF(host->strangers.next, service_client, stranger_link), &reason);
    }
}

int64_t lobby_timeout_ms(const service *host) {
    return timeout_sooner(ms_until_grace_ends(host), ms_until_stranger_is_late(host));
}

void lobby_review_access(service *host) {
    CHAIN_EACH(link, &host->clients) {
        service_client *client = CONTAINER_OF(link, service_client, host_link);
        const room *place = client->room;
        const access_level level =
            place != NULL && place->owner == client ? ACCESS_OWN : ACCESS_LOOK;
        error reason;
        if (chain_is_empty(&client->stranger_link) &&
            access_check(&host->access, &client->shown, place == NULL ? "" : place->name, level,
                         &reason) != STATUS_OK) {
            error_prefix(&reason, "the server's tokens changed: ");
            client_dismiss(client, &reason);
        }
    }
}

static status create_room(service *host, const Collide__V1__Open *in, room **created, error *err) {
    room *former = find_room(host, in->world);
    if (former != NULL && (former->owner != NULL || former->keep)) {
        return error_set(
            err, STATUS_ALREADY_EXISTS,
            "open.world \"%s\" exists and is %s: resume it, join it or use another name", in->world,
            former->owner != NULL ? "owned" : "kept");
    }
    if (former == NULL && host->room_count >= host->limits.worlds) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "there are %zu worlds already, and the limit worlds allows %" PRIu64,
                         host->room_count, host->limits.worlds);
    }
    const bool keep = in->settings != NULL && in->settings->keep;
    if (keep && in->world[0] == '\0') {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "open.settings.keep is set, but only a world with a name can be kept");
    }
    world_settings settings;
    status outcome = decode_settings(in->settings, &settings, err);
    if (outcome == STATUS_OK) {
        outcome = room_create(host, &settings, created, err);
    }
    if (outcome != STATUS_OK) {
        return outcome;
    }
    if (former != NULL) {
        end_room_because(former, "was replaced by a new one");
    }
    room *place = *created;
    memcpy(place->name, in->world, strlen(in->world) + 1);
    place->keep = keep;
    place->epoch = ++host->last_epoch;
    room_record(place);
    chain_append(&host->rooms, &place->host_link);
    host->room_count++;
    return STATUS_OK;
}

static status find_existing(service *host, const Collide__V1__Open *in, room **found, error *err) {
    if (in->world[0] == '\0') {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "open.world is empty, but a world to resume or join must be named");
    }
    *found = find_room(host, in->world);
    if (*found == NULL) {
        return error_set(err, STATUS_NOT_FOUND, "open.world is \"%s\", but there is no such world",
                         in->world);
    }
    if (in->epoch != 0 && in->epoch != (*found)->epoch) {
        return error_set(err, STATUS_NOT_FOUND,
                         "open.epoch is %" PRIu64
                         ", but \"%s\" is now another world, of epoch %" PRIu64,
                         in->epoch, in->world, (*found)->epoch);
    }
    const bool resumes = in->mode == COLLIDE__V1__OPEN_MODE__OPEN_MODE_RESUME;
    if (resumes && in->only_if_claimed && in->claim != (*found)->claim) {
        return error_set(err, STATUS_SUPERSEDED, "another owner has had \"%s\" since", in->world);
    }
    if (resumes && in->only_if_unowned && (*found)->owner != NULL) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "open.only_if_unowned is set, but \"%s\" has an owner", in->world);
    }
    return STATUS_OK;
}

static status check_open(const service_client *client, const Collide__V1__Open *in, error *err) {
    if (client->room != NULL) {
        return error_set(err, STATUS_FAILED_PRECONDITION,
                         "world \"%s\" is open, and a connection works on one: send close first",
                         client->room->name);
    }
    if (in->mode == COLLIDE__V1__OPEN_MODE__OPEN_MODE_UNSPECIFIED) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "open.mode is not set, but must be CREATE, RESUME or JOIN");
    }
    if (strlen(in->world) > SERVICE_MAX_NAME_BYTES) {
        return error_set(err, STATUS_INVALID_ARGUMENT,
                         "open.world has %zu bytes, but may have at most %d", strlen(in->world),
                         SERVICE_MAX_NAME_BYTES);
    }
    return STATUS_OK;
}

static status open_world(service_client *client, const Collide__V1__Open *in,
                         const envelope *request, buffer *frame, error *err) {
    room *place = NULL;
    const bool as_owner = in->mode != COLLIDE__V1__OPEN_MODE__OPEN_MODE_JOIN;
    const credential shown = access_present(in->token);
    status outcome = check_open(client, in, err);
    if (outcome == STATUS_OK) {
        outcome = access_check(&client->host->access, &shown, in->world,
                               as_owner ? ACCESS_OWN : ACCESS_LOOK, err);
    }
    if (outcome == STATUS_OK) {
        outcome = in->mode == COLLIDE__V1__OPEN_MODE__OPEN_MODE_CREATE
                      ? create_room(client->host, in, &place, err)
                      : find_existing(client->host, in, &place, err);
    }
    if (outcome != STATUS_OK) {
        return outcome;
    }
    client->shown = shown;
    client->has_opened = true;
    chain_remove(&client->stranger_link);
    if (as_owner && place->owner != NULL) {
        error reason;
        error_format(&reason, STATUS_SUPERSEDED, "another connection resumed world \"%s\"",
                     place->name);
        client_dismiss(place->owner, &reason);
    }
    add_member(place, client, as_owner);
    if (as_owner) {
        place->claim = in->claim;
        const bool created = in->mode == COLLIDE__V1__OPEN_MODE__OPEN_MODE_CREATE;
        meter_report(client->host, created ? SERVICE_WORLD_CREATED : SERVICE_WORLD_RESUMED, place,
                     client, NULL);
    }
    /* The greeting takes its turn, so that it counts a tick that the former owner left running. */
    if (client_submit(client, TASK_GREET, request, frame, err) != STATUS_OK) {
        client_dismiss(client, err);
    }
    return STATUS_OK;
}

static status close_world(service_client *client, uint64_t id, bool destroy, error *err) {
    room *place = client->room;
    if (place == NULL) {
        return error_set(err, STATUS_FAILED_PRECONDITION, "close needs a world, but none is open");
    }
    if (destroy && place->owner != client) {
        return error_set(err, STATUS_PERMISSION_DENIED,
                         "close.destroy is for the owner of \"%s\": resume it first", place->name);
    }
    if (destroy) {
        remove_member(place, client);
        end_room_because(place, "was destroyed");
    } else {
        lobby_leave(client);
    }
    buffer *reply = NULL;
    reply_done(&client->host->buffers, &reply, id);
    client_send(client, &reply);
    return STATUS_OK;
}

static void describe_room(room *place, Collide__V1__WorldStatus *out) {
    out->name = place->name;
    out->tick = place->summary.tick;
    out->shapes = place->summary.shapes;
    out->bodies = place->summary.bodies;
    out->contacts = place->summary.contacts;
    out->memory_bytes = place->memory.used_bytes + place->summary.shape_bytes;
    out->owned = place->owner != NULL;
    out->epoch = place->epoch;
    out->pairs = place->meter.pairs;
    out->ticks_applied = place->meter.ticks;
    out->busy_microseconds = place->meter.busy_ns / 1000;
    CHAIN_EACH(link, &place->members) {
        out->clients++;
    }
}

static status report_status(service_client *client, uint64_t id, const char *secret, error *err) {
    service *host = client->host;
    const credential shown = secret[0] == '\0' ? client->shown : access_present(secret);
    const service_token *token = NULL;
    const status known = access_identify(&host->access, &shown, "get_status.token", &token, err);
    if (known != STATUS_OK) {
        return known;
    }
    if (client->room == NULL) {
        client->shown = shown;
        chain_remove(&client->stranger_link);
    }
    encoder writer = {.memory = &host->scratch};
    Collide__V1__Status out = COLLIDE__V1__STATUS__INIT;
    out.server_version = COLLIDE_VERSION;
    out.worlds = encode_new_list(&writer, &collide__v1__world_status__descriptor, host->room_count);
    if (writer.failed) {
        return error_no_memory(err, "the status");
    }
    CHAIN_EACH(link, &host->rooms) {
        room *place = CONTAINER_OF(link, room, host_link);
        if (access_covers(token, place->name)) {
            describe_room(place, out.worlds[out.n_worlds++]);
        }
    }
    buffer *reply = NULL;
    reply_pack(&host->buffers, &reply, id, &out.base);
    client_send(client, &reply);
    return STATUS_OK;
}

status lobby_serve(service_client *client, const envelope *request, buffer *frame, error *err) {
    if (request->whole.count > CLIENT_SMALL_FRAME_BYTES) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "request has %zu bytes, but open, close and get_status may have %d",
                         request->whole.count, CLIENT_SMALL_FRAME_BYTES);
    }
    arena *scratch = &client->host->scratch;
    Collide__V1__Request *message = NULL;
    status outcome = scan_unpack(request, scratch, &message, err);
    if (outcome == STATUS_OK) {
        if (request->kind == COLLIDE__V1__REQUEST__KIND_OPEN) {
            outcome = open_world(client, message->open, request, frame, err);
        } else if (request->kind == COLLIDE__V1__REQUEST__KIND_CLOSE) {
            outcome = close_world(client, request->id, message->close->destroy, err);
        } else {
            outcome = report_status(client, request->id, message->get_status->token, err);
        }
    }
    arena_reset(scratch, SCRATCH_KEEP_BYTES);
    return outcome;
}
