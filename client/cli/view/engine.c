#include "cli/view/engine.h"

#include <http_parser.h>

#include "lib/wire.h"
#include "service/decode.h"
#include "shape/curved.h"
#include "shape/shape.h"

static const char BYTES[] = "application/octet-stream";

typedef struct {
    float depth;
    aabb box;
} listed_box;

typedef LIST(listed_box) box_list;

void engine_close(view_engine *self) {
    link_close(self->link);
    self->link = NULL;
}

static cld_code call(view_engine *self, const uint8_t *bytes, size_t size, link_frame *reply,
                     failure *why) {
    const cld_code code = link_send(self->link, bytes, size, why);
    return code == CLD_OK ? link_receive(self->link, CLD_FOREVER, reply, why) : code;
}

static cld_code start(view_engine *self, failure *why) {
    wire_open create = COLLIDE__V1__OPEN__INIT;
    create.mode = WIRE_MODE(CREATE);
    const wire_request request = {PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor), 1,
                                  WIRE_CASE(REQUEST, OPEN), .open = &create};
    uint8_t bytes[16];
    const size_t size = collide__v1__request__pack(&request, bytes);
    const cld_code code = link_connect("embedded:", NULL, &self->link, why);
    return code == CLD_OK ? call(self, bytes, size, &(link_frame){0}, why) : code;
}

/* Any other request could close the world, or bring a second frame. */
static bool is_allowed(const http_request *request) {
    wire_request *asked = collide__v1__request__unpack(NULL, request->body_bytes, request->body);
    const bool allowed = asked != NULL && (asked->kind_case == WIRE_CASE(REQUEST, ASK) ||
                                           asked->kind_case == WIRE_CASE(REQUEST, REGISTER_SHAPE));
    collide__v1__request__free_unpacked(asked, NULL);
    return allowed;
}

void engine_answer(view_engine *self, const http_request *request) {
    if (!is_allowed(request)) {
        http_refuse(request, HTTP_STATUS_BAD_REQUEST, "That is neither register_shape nor ask.");
        return;
    }
    link_frame reply;
    failure why;
    pthread_mutex_lock(&self->lock);
    if ((self->link != NULL || start(self, &why) == CLD_OK) &&
        call(self, request->body, request->body_bytes, &reply, &why) == CLD_OK) {
        http_reply(request, HTTP_STATUS_OK, BYTES, reply.bytes, reply.size);
    } else {
        http_refuse(request, HTTP_STATUS_INTERNAL_SERVER_ERROR, why.message);
        engine_close(self);
    }
    pthread_mutex_unlock(&self->lock);
}

static bool list_children(const bvh_node *nodes, bvh_ref parent, float depth, box_list *out) {
    const bvh_node *node = &nodes[parent];
    for (uint32_t lane = 0; lane < node->count; lane++) {
        if (!LIST_RESERVE(NULL, out, 1)) {
            return false;
        }
        LIST_PUSH(out, (listed_box){depth, bvh_child_box(node, lane)});
        const bvh_ref child = node->children[lane];
        if (!bvh_is_leaf(child) && !list_children(nodes, child, depth + 1, out)) {
            return false;
        }
    }
    return true;
}

static status list_boxes(const wire_shape *message, shape_store *store, box_list *out, error *err) {
    arena memory = {0};
    static const catalog no_shapes;
    decoder reader = {.shapes = &no_shapes, .memory = &memory};
    shape_spec spec;
    shape *built = NULL;
    status outcome = decode_shape_spec(&reader, message, &spec, err);
    if (outcome == STATUS_OK) {
        outcome = shape_store_build(store, &spec, &SHAPE_DEFAULT_LIMITS, &memory, &built, err);
    }
    if (outcome == STATUS_OK) {
        const part *only = built->parts;
        const bvh_node *nodes = only->mesh != NULL     ? only->mesh->nodes
                                : only->curved != NULL ? only->curved->nodes
                                                       : NULL;
        if (nodes != NULL && !list_children(nodes, 0, 1, out)) {
            outcome = error_no_memory(err, "the boxes");
        }
        shape_release(built);
    }
    arena_free(&memory);
    return outcome;
}

void engine_list_boxes(const http_request *request) {
    wire_shape *message = collide__v1__shape__unpack(NULL, request->body_bytes, request->body);
    shape_store *store = shape_store_create(NULL);
    box_list boxes = {0};
    error err;
    if (store == NULL) {
        http_refuse(request, HTTP_STATUS_INTERNAL_SERVER_ERROR, "not enough memory for a shape");
    } else if (list_boxes(message, store, &boxes, &err) != STATUS_OK) {
        http_refuse(request, HTTP_STATUS_BAD_REQUEST, err.message);
    } else {
        http_reply(request, HTTP_STATUS_OK, BYTES, boxes.items, boxes.count * sizeof *boxes.items);
    }
    LIST_FREE(&boxes);
    if (store != NULL) {
        shape_store_destroy(store);
    }
    collide__v1__shape__free_unpacked(message, NULL);
}
