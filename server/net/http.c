#include "net/http.h"

#include <http_parser.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_VISITS = 64, MAX_REQUEST_BYTES = 16 << 10, MAX_TARGET_BYTES = 1024, VISIT_MS = 5000 };

typedef struct {
    any_socket socket;
    uv_timer_t deadline;
    uv_write_t write;
    uv_shutdown_t shutdown;
    http_site *site;
    chain link;
    http_parser parser;
    char input[1024], target[MAX_TARGET_BYTES], head[256];
    size_t received_bytes, target_bytes;
    char *body;
    int open_handles;
    bool asked, answered, sent, peer_ended;
} visit;

static void on_closed(uv_handle_t *handle) {
    visit *self = handle->data;
    if (--self->open_handles == 0) {
        free(self->body);
        free(self);
    }
}

static void hang_up(visit *self) {
    if (!uv_is_closing(&self->socket.handle)) {
        uv_close(&self->socket.handle, on_closed);
        uv_close((uv_handle_t *)&self->deadline, on_closed);
        chain_remove(&self->link);
        self->site->count--;
    }
}

static void on_deadline(uv_timer_t *timer) {
    hang_up(timer->data);
}

/* Closing with input unread could destroy the response on its way, so the peer closes first. */
static void on_sent(uv_shutdown_t *request, int failure) {
    visit *self = CONTAINER_OF(request, visit, shutdown);
    self->sent = true;
    if (failure != 0 || self->peer_ended) {
        hang_up(self);
    }
}

static int write_page(visit *self, FILE *body) {
    struct http_parser_url url;
    http_parser_url_init(&url);
    if (!self->asked || http_parser_parse_url(self->target, self->target_bytes, 0, &url) != 0) {
        return HTTP_STATUS_BAD_REQUEST;
    }
    if (self->parser.method != HTTP_GET && self->parser.method != HTTP_HEAD) {
        return HTTP_STATUS_METHOD_NOT_ALLOWED;
    }
    char *path = self->target + url.field_data[UF_PATH].off;
    path[url.field_data[UF_PATH].len] = '\0';
    return self->site->page(self->site->context, path, body);
}

static void answer(visit *self) {
    self->answered = true;
    size_t body_bytes = 0;
    FILE *body = open_memstream(&self->body, &body_bytes);
    const int code = body == NULL ? 0 : write_page(self, body);
    if (body == NULL || fclose(body) != 0) {
        hang_up(self);
        return;
    }
    snprintf(self->head, sizeof self->head,
             "HTTP/1.1 %d %s\r\n"
             "Content-Type: text/plain; version=0.0.4; charset=utf-8\r\n"
             "Content-Length: %zu\r\n"
             "Allow: GET, HEAD\r\n"
             "Connection: close\r\n\r\n",
             code, http_status_str((enum http_status)code), body_bytes);
    const uv_buf_t pieces[] = {{.base = self->head, .len = strlen(self->head)},
                               {.base = self->body, .len = body_bytes}};
    const unsigned count = self->parser.method == HTTP_HEAD ? 1 : 2;
    if (uv_write(&self->write, &self->socket.stream, pieces, count, NULL) != 0 ||
        uv_shutdown(&self->shutdown, &self->socket.stream, on_sent) != 0) {
        hang_up(self);
    }
}

static int on_target(http_parser *parser, const char *piece, size_t length) {
    visit *self = CONTAINER_OF(parser, visit, parser);
    if (length >= sizeof self->target - self->target_bytes) {
        return -1;
    }
    memcpy(self->target + self->target_bytes, piece, length);
    self->target_bytes += length;
    return 0;
}

/* Stops the parser: nothing after the headers matters. */
static int on_headers(http_parser *parser) {
    CONTAINER_OF(parser, visit, parser)->asked = true;
    return -1;
}

static void on_alloc(uv_handle_t *handle, size_t suggested, uv_buf_t *space) {
    (void)suggested;
    visit *self = handle->data;
    *space = uv_buf_init(self->input, sizeof self->input);
}

static void on_read(uv_stream_t *stream, ssize_t count, const uv_buf_t *space) {
    static const http_parser_settings settings = {.on_url = on_target,
                                                  .on_headers_complete = on_headers};
    visit *self = stream->data;
    if (count < 0) {
        self->peer_ended = true;
        if (count != UV_EOF || !self->answered || self->sent) {
            hang_up(self);
        }
    } else if (count > 0 && !self->answered) {
        self->received_bytes += (size_t)count;
        http_parser_execute(&self->parser, &settings, space->base, (size_t)count);
        if (self->parser.http_errno != HPE_OK || self->received_bytes > MAX_REQUEST_BYTES) {
            answer(self);
        }
    }
}

bool http_accept(http_site *site, uv_stream_t *source) {
    visit *self = calloc(1, sizeof *self);
    if (self == NULL) {
        return false;
    }
    /* The oldest goes, so that idle connections cannot make a probe fail. */
    if (site->count++ == MAX_VISITS) {
        hang_up(CONTAINER_OF(site->open.next, visit, link));
    }
    self->site = site;
    socket_init(&self->socket, site->loop, source->type);
    uv_timer_init(site->loop, &self->deadline);
    self->socket.handle.data = self->deadline.data = self;
    self->open_handles = 2;
    chain_init(&self->link);
    chain_append(&site->open, &self->link);
    http_parser_init(&self->parser, HTTP_REQUEST);
    uv_timer_start(&self->deadline, on_deadline, VISIT_MS, 0);
    if (uv_accept(source, &self->socket.stream) != 0 ||
        uv_read_start(&self->socket.stream, on_alloc, on_read) != 0) {
        hang_up(self);
    }
    return true;
}

void http_close_all(http_site *site) {
    CHAIN_EACH(each, &site->open) {
        hang_up(CONTAINER_OF(each, visit, link));
    }
}
