#include "cli/view/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/escape.h"
#include "cli/parse.h"
#include "cli/progress.h"
#include "lib/marshal.h"
#include "recording/recording.h"

enum { MODEL_BODY = 1 };

static outcome describe(view_subject *self, const char *kind, const char *name,
                        const import_model *model) {
    size_t size = 0;
    FILE *out = open_memstream(&self->about, &size);
    if (out == NULL) {
        return fail_with(OUTCOME_REFUSED, "out of memory");
    }
    fprintf(out, "{\"kind\":\"%s\",\"name\":", kind);
    escape_for_json(out, name);
    fputs(",\"materials\":[", out);
    const char *material = model != NULL ? model->materials.text : NULL;
    for (size_t i = 0; model != NULL && i < model->materials.count; i++) {
        fputs(i > 0 ? "," : "", out);
        escape_for_json(out, material);
        material += strlen(material) + 1;
    }
    fputs("]}", out);
    return fclose(out) == 0 ? OUTCOME_OK : fail_with(OUTCOME_REFUSED, "out of memory");
}

static void disconnect(session *run) {
    cld_destroy(run->client);
    run->client = NULL;
}

static outcome refuse_model_options(const session *run) {
    return session_has(run, OPTION_AS)
               ? fail_with(OUTCOME_USAGE, "--as is only for shapes from files")
               : model_check_options_used(run);
}

static outcome open_world(session *run, view_subject *self) {
    TRY(refuse_model_options(run));
    TRY(session_join(run));
    disconnect(run);
    return describe(self, "world", session_option(run, OPTION_WORLD), NULL);
}

static outcome open_recording(session *run, const char *path, view_subject *self) {
    TRY(refuse_model_options(run));
    recording_reader file;
    recording_entry first = {0};
    error err;
    const bool readable = recording_open(&file, self->recording, &err) == STATUS_OK &&
                          recording_next(&file, &first, &err) == STATUS_OK;
    const bool empty = first.bytes == NULL;
    recording_free(&file);
    if (!readable || empty) {
        return fail_with(OUTCOME_BAD_FILE, "cannot read %s: %s", path,
                         readable ? "it ends before it has told the world" : err.message);
    }
    return describe(self, "recording", path, NULL);
}

/* So that nothing is shown which a server would refuse. */
static outcome try_shape(session *run, const char *path, cld_shape shape) {
    run->address = "embedded:";
    TRY(session_connect(run));
    TRY(session_call(run,
                     cld_open(run->client, &(cld_open_options){.mode = CLD_OPEN_CREATE}, NULL)));
    const cld_shape_info *info = NULL;
    progress step;
    progress_begin(&step, "building", path);
    const cld_code code = cld_register_shape(run->client, 1, shape, &info);
    progress_end(&step);
    TRY(session_call(run, code));
    for (size_t i = 0; i < info->warning_count; i++) {
        complain("warning: %s", info->warnings[i]);
    }
    disconnect(run);
    return OUTCOME_OK;
}

static status append(recording_writer *file, const wire_response *said, arena *memory, error *err) {
    uint8_t *bytes = ARENA_ARRAY(memory, uint8_t, collide__v1__response__get_packed_size(said));
    if (bytes == NULL) {
        return error_no_memory(err, "the shape");
    }
    const size_t size = collide__v1__response__pack(said, bytes);
    return recording_append(file, &(recording_entry){.bytes = bytes, .size = size}, err);
}

static outcome record_shape(session *run, cld_shape shape, view_subject *self) {
    const cld_body body = {.id = MODEL_BODY, .shape = shape, .motion = CLD_MOTION_STATIC};
    const cld_request put = {CLD_REQUEST_TICK, .tick = {.number = 1, .put = &body, .put_count = 1}};
    wire_request request;
    failure why;
    if (marshal_request(&put, &run->memory, &request, &why) != CLD_OK) {
        return fail_with(OUTCOME_REFUSED, "%s", why.message);
    }
    wire_opened opened = COLLIDE__V1__OPENED__INIT;
    wire_tick_result result = COLLIDE__V1__TICK_RESULT__INIT;
    result.number = 1;
    wire_update update = COLLIDE__V1__UPDATE__INIT;
    update.tick = request.tick;
    update.result = &result;
    const ProtobufCMessage base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__response__descriptor);
    const wire_response first = {base, 0, WIRE_CASE(RESPONSE, OPENED), .opened = &opened};
    const wire_response second = {base, 0, WIRE_CASE(RESPONSE, UPDATE), .update = &update};

    self->recording = memfd_create("model", MFD_CLOEXEC);
    if (self->recording < 0) {
        return fail_with(OUTCOME_REFUSED, "cannot hold the model: %s", strerror(errno));
    }
    recording_writer file;
    error err;
    if (recording_begin(&file, self->recording, &err) != STATUS_OK ||
        append(&file, &first, &run->memory, &err) != STATUS_OK ||
        append(&file, &second, &run->memory, &err) != STATUS_OK) {
        return fail_with(OUTCOME_REFUSED, "cannot hold the model: %s", err.message);
    }
    return OUTCOME_OK;
}

static outcome open_model(session *run, const char *path, view_subject *self) {
    int use = MODEL_AS_MESH;
    import_model model;
    TRY(parse_choice("--as", session_option(run, OPTION_AS), MODEL_USES, &use));
    TRY(model_read(run, path, (model_use)use, false, &model));
    TRY(try_shape(run, path, model.shape));
    TRY(record_shape(run, model.shape, self));
    TRY(describe(self, "model", path, &model));
    arena_free(&run->memory);
    return OUTCOME_OK;
}

/* The descriptor of a recording, or -1. The model reader explains whatever else the path is. */
static int open_if_recording(const char *path) {
    struct stat file;
    if (stat(path, &file) != 0 || !S_ISREG(file.st_mode)) {
        return -1;
    }
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    if (descriptor < 0) {
        return -1;
    }
    uint8_t start[16];
    const ssize_t count = pread(descriptor, start, sizeof start, 0);
    if (count > 0 && recording_is_one(start, (size_t)count)) {
        return descriptor;
    }
    close(descriptor);
    return -1;
}

outcome subject_open(session *run, view_subject *self) {
    *self = (view_subject){.recording = -1};
    if (run->args.operand_count == 0) {
        return open_world(run, self);
    }
    const char *path = run->args.operands[0];
    self->recording = open_if_recording(path);
    return self->recording >= 0 ? open_recording(run, path, self) : open_model(run, path, self);
}

void subject_close(view_subject *self) {
    if (self->recording >= 0) {
        close(self->recording);
    }
    free(self->about);
}
