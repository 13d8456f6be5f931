#include "cli/view/subject.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/escape.h"
#include "cli/parse.h"
#include "lib/marshal.h"
#include "recording/recording.h"

enum { MODEL_BODY = 1 };

/* Writes the recording that stands for a model. */
typedef struct {
    session *run;
    const char *path;
    recording_writer file;
    uint64_t shape_count;
} model_recorder;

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

static outcome cannot_hold(const char *cause) {
    return fail_with(OUTCOME_REFUSED, "cannot hold the model: %s", cause);
}

static outcome append(model_recorder *self, wire_response said) {
    said.base = (ProtobufCMessage)PROTOBUF_C_MESSAGE_INIT(&collide__v1__response__descriptor);
    const size_t size = collide__v1__response__get_packed_size(&said);
    uint8_t *bytes = ARENA_ARRAY(&self->run->memory, uint8_t, size);
    if (bytes == NULL) {
        return cannot_hold("out of memory");
    }
    collide__v1__response__pack(&said, bytes);
    error err;
    return recording_append(&self->file, &(recording_entry){bytes, size, 0}, &err) == STATUS_OK
               ? OUTCOME_OK
               : cannot_hold(err.message);
}

/* The request registers a shape, or is the one tick. */
static outcome append_update(model_recorder *self, const cld_request *request) {
    wire_request message;
    failure why;
    if (marshal_request(request, &self->run->memory, &message, &why) != CLD_OK) {
        return cannot_hold(why.message);
    }
    wire_tick_result result = COLLIDE__V1__TICK_RESULT__INIT;
    wire_update update = COLLIDE__V1__UPDATE__INIT;
    if (request->kind == CLD_REQUEST_TICK) {
        result.number = request->tick.number;
        update.tick = message.tick;
        update.result = &result;
    } else {
        update.register_shape = message.register_shape;
    }
    return append(self,
                  (wire_response){.kind_case = WIRE_CASE(RESPONSE, UPDATE), .update = &update});
}

/* An engine builds it too, so that nothing is shown which a server would refuse. */
static outcome record_shape(void *context, cld_shape shape, uint64_t *id) {
    model_recorder *self = context;
    *id = ++self->shape_count;
    TRY(model_register(self->run, *id, shape, "building", self->path));
    return append_update(
        self, &(cld_request){CLD_REQUEST_REGISTER_SHAPE, .register_shape = {*id, shape}});
}

static outcome record_model(session *run, const char *path, const import_model *model,
                            int descriptor) {
    model_recorder self = {.run = run, .path = path};
    error err;
    if (recording_begin(&self.file, descriptor, &err) != STATUS_OK) {
        return cannot_hold(err.message);
    }
    wire_opened opened = COLLIDE__V1__OPENED__INIT;
    TRY(append(&self,
               (wire_response){.kind_case = WIRE_CASE(RESPONSE, OPENED), .opened = &opened}));
    cld_shape whole;
    cld_body body = {.id = MODEL_BODY, .motion = CLD_MOTION_STATIC};
    TRY(model_assemble(run, model, record_shape, &self, &whole));
    TRY(record_shape(&self, whole, &body.shape.id));
    return append_update(
        &self,
        &(cld_request){CLD_REQUEST_TICK, .tick = {.number = 1, .put = &body, .put_count = 1}});
}

static outcome open_model(session *run, const char *path, view_subject *self) {
    int use = MODEL_AS_MESH;
    import_model model;
    TRY(parse_choice("--as", session_option(run, OPTION_AS), MODEL_USES, &use));
    TRY(model_read(run, path, (model_use)use, true, &model));
    self->recording = memfd_create("model", MFD_CLOEXEC);
    if (self->recording < 0) {
        return cannot_hold(strerror(errno));
    }
    run->address = "embedded:";
    TRY(session_connect(run));
    TRY(session_call(run,
                     cld_open(run->client, &(cld_open_options){.mode = CLD_OPEN_CREATE}, NULL)));
    TRY(record_model(run, path, &model, self->recording));
    disconnect(run);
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
