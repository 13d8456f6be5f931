#include "cli/view/http.h"

#include <errno.h>
#include <http_parser.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <openssl/crypto.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/list.h"
#include "base/macros.h"

enum { MAX_BODY_BYTES = 1 << 30, IDLE_SECONDS = 10 };

static const char SAFETY_HEADERS[] =
    "Content-Security-Policy: default-src 'none'; script-src 'self'; style-src 'self'; "
    "connect-src 'self'; img-src data:; base-uri 'none'; form-action 'none'; "
    "frame-ancestors 'none'\r\n"
    "Cross-Origin-Opener-Policy: same-origin\r\n"
    "Cross-Origin-Resource-Policy: same-origin\r\n"
    "Referrer-Policy: no-referrer\r\n"
    "X-Content-Type-Options: nosniff\r\n"
    "Cache-Control: no-store\r\n"
    "Connection: close\r\n";

/* Text that arrives in pieces. What does not fit is cut, and then matches nothing. */
typedef struct {
    char text[256];
    size_t length;
} field;

typedef struct {
    http_parser parser;
    const http_server *server;
    field target, name, host, origin;
    bool in_value, has_origin, complete;
    int code;
    const char *cause; /* Of a refusal. */
    LIST(uint8_t) body;
} reading;

bool http_write(const http_request *request, const void *bytes, size_t size) {
    for (size_t sent = 0; sent < size;) {
        const ssize_t count =
            send(request->socket, (const char *)bytes + sent, size - sent, MSG_NOSIGNAL);
        if (count < 0 && errno != EINTR) {
            return false;
        }
        sent += count < 0 ? 0 : (size_t)count;
    }
    return true;
}

static bool write_head(const http_request *request, int code, const char *type, const char *extra) {
    char head[sizeof SAFETY_HEADERS + 256];
    snprintf(head, sizeof head, "HTTP/1.1 %d %s\r\nContent-Type: %s\r\n%s%s\r\n", code,
             http_status_str((enum http_status)code), type, extra, SAFETY_HEADERS);
    return http_write(request, head, strlen(head));
}

void http_reply(const http_request *request, int code, const char *type, const void *bytes,
                size_t size) {
    char length[48];
    snprintf(length, sizeof length, "Content-Length: %zu\r\n", size);
    if (write_head(request, code, type, length)) {
        http_write(request, bytes, size);
    }
}

void http_refuse(const http_request *request, int code, const char *cause) {
    http_reply(request, code, "text/plain; charset=utf-8", cause, strlen(cause));
}

bool http_begin_stream(const http_request *request) {
    return write_head(request, HTTP_STATUS_OK, "application/octet-stream", "");
}

bool http_is_open(const http_request *request) {
    return poll(&(struct pollfd){.fd = request->socket, .events = POLLRDHUP}, 1, 0) <= 0;
}

static void append(field *to, const char *piece, size_t length) {
    const size_t room = sizeof to->text - 1 - to->length;
    const size_t taken = length < room ? length : room;
    memcpy(to->text + to->length, piece, taken);
    to->length += taken;
    to->text[to->length] = '\0';
}

static int on_target(http_parser *parser, const char *piece, size_t length) {
    append(&CONTAINER_OF(parser, reading, parser)->target, piece, length);
    return 0;
}

static int on_name(http_parser *parser, const char *piece, size_t length) {
    reading *self = CONTAINER_OF(parser, reading, parser);
    self->name.length = self->in_value ? 0 : self->name.length;
    self->in_value = false;
    append(&self->name, piece, length);
    return 0;
}

static int on_value(http_parser *parser, const char *piece, size_t length) {
    reading *self = CONTAINER_OF(parser, reading, parser);
    self->in_value = true;
    if (strcasecmp(self->name.text, "Host") == 0) {
        append(&self->host, piece, length);
    } else if (strcasecmp(self->name.text, "Origin") == 0) {
        self->has_origin = true;
        append(&self->origin, piece, length);
    }
    return 0;
}

/* A site can point its own name at loopback, but the browser then sends that name. Any port will
 * do, since a tunnel may change it. */
static bool is_loopback(const char *host) {
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        if (strncasecmp(host, names[i], strlen(names[i])) == 0) {
            const char *port = host + strlen(names[i]);
            return *port == '\0' ||
                   (*port == ':' && port[1 + strspn(port + 1, "0123456789")] == '\0');
        }
    }
    return false;
}

static bool is_own_origin(const reading *self) {
    static const char scheme[] = "http://";
    return strncmp(self->origin.text, scheme, strlen(scheme)) == 0 &&
           strcmp(self->origin.text + strlen(scheme), self->host.text) == 0;
}

static bool knows_secret(const reading *self) {
    const char *target = self->target.text;
    const size_t length = strlen(self->server->secret);
    return target[0] == '/' && CRYPTO_memcmp(target + 1, self->server->secret, length) == 0 &&
           target[1 + length] == '/';
}

static int refuse(reading *self, int code, const char *cause) {
    self->code = code;
    self->cause = cause;
    return -1;
}

static int on_headers(http_parser *parser) {
    reading *self = CONTAINER_OF(parser, reading, parser);
    if (!is_loopback(self->host.text) || (self->has_origin && !is_own_origin(self))) {
        return refuse(self, HTTP_STATUS_FORBIDDEN, "The viewer answers only its own page.");
    }
    if (!knows_secret(self)) {
        return refuse(self, HTTP_STATUS_NOT_FOUND, "Open the address that `collide view` printed.");
    }
    if (parser->method != HTTP_GET && parser->method != HTTP_POST) {
        return refuse(self, HTTP_STATUS_NOT_IMPLEMENTED, "The viewer takes only GET and POST.");
    }
    return 0;
}

static int on_body(http_parser *parser, const char *piece, size_t length) {
    reading *self = CONTAINER_OF(parser, reading, parser);
    if (self->body.count + length > MAX_BODY_BYTES || !LIST_RESERVE(NULL, &self->body, length)) {
        return refuse(self, HTTP_STATUS_PAYLOAD_TOO_LARGE, "The request is too large.");
    }
    memcpy(self->body.items + self->body.count, piece, length);
    self->body.count += length;
    return 0;
}

/* Stops the parser, since a connection carries one request. */
static int on_complete(http_parser *parser) {
    CONTAINER_OF(parser, reading, parser)->complete = true;
    return -1;
}

/* False if the peer left, or fell silent, before there was anything to answer. */
static bool read_request(reading *self, int socket) {
    static const http_parser_settings settings = {.on_url = on_target,
                                                  .on_header_field = on_name,
                                                  .on_header_value = on_value,
                                                  .on_headers_complete = on_headers,
                                                  .on_body = on_body,
                                                  .on_message_complete = on_complete};
    http_parser_init(&self->parser, HTTP_REQUEST);
    while (self->parser.http_errno == HPE_OK) {
        char input[16 << 10];
        const ssize_t count = recv(socket, input, sizeof input, 0);
        if (count > 0) {
            http_parser_execute(&self->parser, &settings, input, (size_t)count);
        } else if (count == 0 || errno != EINTR) {
            return false;
        }
    }
    return true;
}

static void answer(reading *asked, int socket) {
    const http_server *server = asked->server;
    http_request request = {.socket = socket,
                            .posted = asked->parser.method == HTTP_POST,
                            .body = asked->body.items,
                            .body_bytes = asked->body.count};
    if (!asked->complete) {
        http_refuse(&request, asked->code, asked->cause);
        return;
    }
    asked->target.text[strcspn(asked->target.text, "?")] = '\0';
    request.path = asked->target.text + strlen(server->secret) + 2;
    server->handler(server->context, &request);
}

static void *attend(void *argument) {
    http_visit *visit = argument;
    setsockopt(visit->socket, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = IDLE_SECONDS},
               sizeof(struct timeval));
    setsockopt(visit->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    reading asked = {
        .server = visit->server, .code = HTTP_STATUS_BAD_REQUEST, .cause = "That is not HTTP."};
    if (read_request(&asked, visit->socket)) {
        answer(&asked, visit->socket);
    }
    LIST_FREE(&asked.body);
    shutdown(visit->socket, SHUT_WR);
    visit->finished = true;
    return NULL;
}

status http_listen(http_server *self, uint16_t port, http_handler *handler, void *context,
                   error *err) {
    *self = (http_server){.listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0),
                          .handler = handler,
                          .context = context};
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof address;
    uint8_t secret[HTTP_SECRET_BYTES];
    if (self->listener < 0 || getentropy(secret, sizeof secret) != 0 ||
        setsockopt(self->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(self->listener, (struct sockaddr *)&address, size) != 0 ||
        listen(self->listener, HTTP_MAX_VISITS) != 0 ||
        getsockname(self->listener, (struct sockaddr *)&address, &size) != 0) {
        return error_set(err, STATUS_FAILED_PRECONDITION, "cannot listen on 127.0.0.1:%u: %s", port,
                         strerror(errno));
    }
    self->port = ntohs(address.sin_port);
    for (size_t i = 0; i < sizeof secret; i++) {
        snprintf(self->secret + 2 * i, 3, "%02x", secret[i]);
    }
    return STATUS_OK;
}

static void end_visit(http_visit *visit) {
    pthread_join(visit->thread, NULL);
    close(visit->socket);
    visit->in_use = false;
}

void http_serve(http_server *self, int timeout_ms) {
    http_visit *vacant = NULL;
    for (http_visit *visit = self->visits; visit < self->visits + HTTP_MAX_VISITS; visit++) {
        if (visit->in_use && visit->finished) {
            end_visit(visit);
        }
        vacant = visit->in_use ? vacant : visit;
    }
    struct pollfd door = {.fd = self->listener, .events = vacant != NULL ? POLLIN : 0};
    if (poll(&door, 1, timeout_ms) <= 0 || vacant == NULL) {
        return;
    }
    *vacant =
        (http_visit){.server = self, .socket = accept4(self->listener, NULL, NULL, SOCK_CLOEXEC)};
    if (vacant->socket >= 0) {
        vacant->in_use = pthread_create(&vacant->thread, NULL, attend, vacant) == 0;
        if (!vacant->in_use) {
            close(vacant->socket);
        }
    }
}

void http_close(http_server *self) {
    if (self->listener >= 0) {
        close(self->listener);
    }
    for (http_visit *visit = self->visits; visit < self->visits + HTTP_MAX_VISITS; visit++) {
        if (visit->in_use) {
            shutdown(visit->socket, SHUT_RDWR);
            end_visit(visit);
        }
    }
}
