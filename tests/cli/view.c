/* `collide view` without a browser: whom it answers, and what it says when it cannot. The page
 * needs Node, so a copy of the program serves a stand-in. */
#include <fcntl.h>
#include <math.h>
#include <netinet/in.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/frame.h"
#include "base/macros.h"
#include "cli/planks.h"
#include "cli/program.h"
#include "collide.pb-c.h"
#include "support/daemon.h"

enum { FEED_HEAD_BYTES = 20, BOX_FLOATS = 7 };

#define PAGE "share/collide/viewer/"
#define LOOPBACK "Host: 127.0.0.1\r\n"

typedef struct {
    program child;
    uint16_t port;
    char secret[33];
} viewer;

typedef struct {
    int code;
    char head[1024];
    FILE *body;
} reply;

static test_daemon server;

static int install(void **state) {
    assert_int_equal(scratch_enter(state), 0);
    static const char *const folders[] = {"bin", "share", "share/collide", PAGE};
    for (size_t i = 0; i < ARRAY_COUNT(folders); i++) {
        assert_int_equal(mkdir(folders[i], 0700), 0);
    }
    const int from = open(program_path, O_RDONLY);
    const int to = open(program_path = "bin/collide", O_WRONLY | O_CREAT, 0700);
    while (sendfile(to, from, NULL, 1 << 30) > 0) {
    }
    assert_int_equal(close(from) | close(to), 0);
    scratch_write_text(PAGE "index.html", "the page");
    scratch_write_text(PAGE "viewer.js", "its script");
    scratch_write_text(PAGE "viewer.css", "its style");
    scratch_write_text("triangle.obj", "v 0 0 0\nv 0 0 1\nv 1 0 0\nf 1 2 3\n");
    unsetenv("BROWSER");
    unsetenv("DISPLAY");
    unsetenv("WAYLAND_DISPLAY");
    program_server = server.address;
    return test_daemon_start(&server, NULL, 1) ? 0 : -1;
}

static int uninstall(void **state) {
    return test_daemon_stop(&server) | scratch_leave(state);
}

static void start(viewer *self, const char *line) {
    static const char prefix[] = "http://127.0.0.1:";
    char address[128] = "", *rest = NULL;
    program_start(&self->child, line);
    expect_text(fgets(address, sizeof address, self->child.out), prefix);
    self->port = (uint16_t)strtoul(address + strlen(prefix), &rest, 10);
    assert_int_equal(strspn(rest + 1, "0123456789abcdef"), sizeof self->secret - 1);
    snprintf(self->secret, sizeof self->secret, "%.32s", rest + 1);
}

static void stop(viewer *self) {
    kill(self->child.pid, SIGINT);
    program_finish(&self->child, 0);
}

/* The caller closes the reply's body. */
static reply send_raw(const viewer *to, const char *head, const void *body, size_t size) {
    const struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(to->port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
    const int peer = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    assert_int_equal(connect(peer, (const struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(write(peer, head, strlen(head)), strlen(head));
    assert_true(size == 0 || write(peer, body, size) == (ssize_t)size);
    reply got = {.body = fdopen(peer, "r")};
    for (size_t used = 0; strstr(got.head, "\r\n\r\n") == NULL; used = strlen(got.head)) {
        assert_true(used + 1 < sizeof got.head);
        assert_non_null(fgets(got.head + used, (int)(sizeof got.head - used), got.body));
    }
    got.code = (int)strtol(got.head + strlen("HTTP/1.1 "), NULL, 10);
    return got;
}

static reply get_with(const viewer *from, const char *secret, const char *path,
                      const char *headers) {
    char head[1024];
    snprintf(head, sizeof head, "GET /%s/%s HTTP/1.1\r\n%s\r\n", secret, path, headers);
    return send_raw(from, head, NULL, 0);
}

static reply get(const viewer *from, const char *path) {
    return get_with(from, from->secret, path, LOOPBACK);
}

static reply post(const viewer *to, const char *path, const void *body, size_t size) {
    char head[256];
    snprintf(head, sizeof head, "POST /%s/%s HTTP/1.1\r\n" LOOPBACK "Content-Length: %zu\r\n\r\n",
             to->secret, path, size);
    return send_raw(to, head, body, size);
}

static int code_of(reply got) {
    fclose(got.body);
    return got.code;
}

static uint8_t bytes[1 << 16];

/* Into `bytes`, with a NUL after it. */
static size_t read_body(reply got) {
    const size_t size = fread(bytes, 1, sizeof bytes - 1, got.body);
    bytes[size] = '\0';
    assert_int_equal(code_of(got), 200);
    return size;
}

static reply post_message(const viewer *to, const char *path, const ProtobufCMessage *message) {
    assert_true(protobuf_c_message_get_packed_size(message) <= sizeof bytes);
    return post(to, path, bytes, protobuf_c_message_pack(message, bytes));
}

/* It lasts until the next call. NULL after the last. */
static Collide__V1__Response *next_entry(reply feed) {
    static Collide__V1__Response *entry;
    collide__v1__response__free_unpacked(entry, NULL);
    entry = NULL;
    if (fread(bytes, FEED_HEAD_BYTES, 1, feed.body) == 1) {
        const size_t size = frame_read_length(bytes);
        assert_true(size <= sizeof bytes && fread(bytes, 1, size, feed.body) == size);
        entry = collide__v1__response__unpack(NULL, size, bytes);
        assert_non_null(entry);
    }
    return entry;
}

static Collide__V1__Response *expect_entry(reply feed, Collide__V1__Response__KindCase kind) {
    Collide__V1__Response *entry = next_entry(feed);
    assert_non_null(entry);
    assert_int_equal(entry->kind_case, kind);
    return entry;
}

static void test_answers_only_its_own_page_at_its_secret_address(void **state) {
    (void)state;
    static const char *const paths[] = {"", "viewer.js", "about", "feed/0"};
    static const struct {
        const char *headers;
        int code;
    } cases[] = {
        {LOOPBACK, 200},
        {"host: localhost:8080\r\norigin: http://localhost:8080\r\n", 200},
        {"", 403},
        {"Host: other.example\r\n", 403},
        {"Host: localhost.other.example\r\n", 403},
        {LOOPBACK "Origin: http://other.example\r\n", 403},
        {LOOPBACK "Origin: http://127.0.0.1:8080\r\n", 403},
        {LOOPBACK "Origin: null\r\n", 403},
    };
    viewer own, other;
    start(&own, "view triangle.obj");
    start(&other, "view triangle.obj");
    for (size_t i = 0; i < ARRAY_COUNT(paths); i++) {
        for (size_t k = 0; k < ARRAY_COUNT(cases); k++) {
            const int code = code_of(get_with(&own, own.secret, paths[i], cases[k].headers));
            if (code != cases[k].code) {
                fail_msg("'%s' gave %d with %s", paths[i], code, cases[k].headers);
            }
        }
        assert_int_equal(code_of(get_with(&own, other.secret, paths[i], LOOPBACK)), 404);
        assert_int_equal(code_of(get_with(&own, "", paths[i], LOOPBACK)), 404);
    }
    assert_int_equal(code_of(get(&own, "../viewer.js")), 404);
    const reply page = get(&own, "?from=chat");
    expect_text(page.head, "Content-Security-Policy: default-src 'none'; script-src 'self';");
    expect_text(page.head, "Cross-Origin-Resource-Policy: same-origin");
    assert_null(strstr(page.head, "Access-Control"));
    read_body(page);
    assert_string_equal((char *)bytes, "the page");
    stop(&own);
    stop(&other);
}

static void test_refuses_bad_requests_and_goes_on(void **state) {
    (void)state;
    static const struct {
        const char *bytes;
        size_t size;
    } bodies[] = {{"", 0}, {"\xff\xff\xff", 3}, {"\x08\x01\x4a", 4}, {"\x4a", 2}};
    viewer own;
    start(&own, "view triangle.obj");
    for (size_t i = 0; i < ARRAY_COUNT(bodies); i++) {
        assert_int_equal(code_of(post(&own, "engine", bodies[i].bytes, bodies[i].size)), 400);
        assert_int_equal(code_of(post(&own, "boxes", bodies[i].bytes, bodies[i].size)), 400);
    }
    char text[600] = "";
    assert_int_equal(code_of(get(&own, memset(text, 'a', sizeof text - 1))), 404);
    snprintf(text, sizeof text, "DELETE /%s/ HTTP/1.1\r\n" LOOPBACK "\r\n", own.secret);
    assert_int_equal(code_of(send_raw(&own, text, NULL, 0)), 501);
    assert_int_equal(code_of(send_raw(&own, "hello\r\n\r\n", NULL, 0)), 400);
    const reply astray = get(&own, "feed/17");
    expect_entry(astray, COLLIDE__V1__RESPONSE__KIND_ERROR);
    assert_int_equal(code_of(astray), 200);
    stop(&own);
}

static void test_follows_a_live_world_until_it_is_stopped(void **state) {
    (void)state;
    program_run(0, "put 7 sphere:1 -w arena");
    viewer own;
    start(&own, "view -w arena");
    const reply feed = get(&own, "feed/0");
    expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_OPENED);
    expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_DONE);
    const Collide__V1__Update *update = NULL;
    do {
        update = expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_UPDATE)->update;
    } while (update->catching_up);
    program_run(0, "move 7 0,3,0 -w arena");
    update = expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_UPDATE)->update;
    assert_true(update->tick->transforms->positions[1] == 3);
    stop(&own);
    assert_null(next_entry(feed));
    assert_int_equal(code_of(feed), 200);
}

static float gap_to_point(const viewer *own, uint64_t id, const double *point) {
    Collide__V1__Sphere dot = COLLIDE__V1__SPHERE__INIT;
    const ProtobufCMessage base = PROTOBUF_C_MESSAGE_INIT(&collide__v1__shape__descriptor);
    Collide__V1__Shape shapes[] = {{base, COLLIDE__V1__SHAPE__KIND_ID, .id = id},
                                   {base, COLLIDE__V1__SHAPE__KIND_SPHERE, .sphere = &dot}};
    Collide__V1__Pose pose = COLLIDE__V1__POSE__INIT;
    pose.n_position = 3;
    pose.position = (double *)point;
    Collide__V1__Operand a = COLLIDE__V1__OPERAND__INIT, b = a;
    a.shape = &shapes[0];
    b.shape = &shapes[1];
    b.pose = &pose;
    Collide__V1__Pair pair = {PROTOBUF_C_MESSAGE_INIT(&collide__v1__pair__descriptor), .a = &a,
                              .b = &b};
    Collide__V1__Query query = COLLIDE__V1__QUERY__INIT, *queries = &query;
    query.kind_case = COLLIDE__V1__QUERY__KIND_PAIR;
    query.pair = &pair;
    Collide__V1__Ask ask = {PROTOBUF_C_MESSAGE_INIT(&collide__v1__ask__descriptor), 1, &queries};
    const Collide__V1__Request request = {
        PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor), 1,
        COLLIDE__V1__REQUEST__KIND_ASK, .ask = &ask};
    const size_t size = read_body(post_message(own, "engine", &request.base));
    Collide__V1__Response *response = collide__v1__response__unpack(NULL, size, bytes);
    assert_int_equal(response->kind_case, COLLIDE__V1__RESPONSE__KIND_ANSWERS);
    assert_int_equal(response->answers->answers[0]->kind_case, COLLIDE__V1__ANSWER__KIND_CONTACTS);
    const float gap = response->answers->answers[0]->contacts->distances[0];
    collide__v1__response__free_unpacked(response, NULL);
    return gap;
}

static void expect_boxes_around_a_plank(const viewer *own, const Collide__V1__Shape *plank) {
    const size_t size = read_body(post_message(own, "boxes", &plank->base));
    float box[BOX_FLOATS], furthest = 0;
    for (size_t at = 0; at < size; at += sizeof box) {
        memcpy(box, bytes + at, sizeof box);
        furthest = box[0] == 1 && box[4] > furthest ? box[4] : furthest;
    }
    float end = 0;
    for (size_t i = 0; i < plank->mesh->n_vertices; i += 3) {
        end = fmaxf(end, plank->mesh->vertices[i]);
    }
    assert_true(end > 0 && fabsf(furthest - end) <= 0.01f * end);
}

static void test_shows_and_measures_a_model_with_the_parts_that_load_gives_it(void **state) {
    (void)state;
    planks_write();
    viewer own;
    start(&own, "view planks.gltf");
    read_body(get(&own, "about"));
    expect_json((char *)bytes, "{'kind':'model','materials':['materials[0]','oak']}");
    const reply feed = get(&own, "feed/0");
    expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_OPENED);
    size_t parts = 0;
    const Collide__V1__Update *update = NULL;
    while ((update = expect_entry(feed, COLLIDE__V1__RESPONSE__KIND_UPDATE)->update)->tick ==
           NULL) {
        const Collide__V1__Shape *shape = update->register_shape->shape;
        parts =
            shape->kind_case == COLLIDE__V1__SHAPE__KIND_COMPOUND ? shape->compound->n_parts : 0;
        if (update->register_shape->id == 1) {
            expect_boxes_around_a_plank(&own, shape);
        }
        const Collide__V1__Request request = {
            PROTOBUF_C_MESSAGE_INIT(&collide__v1__request__descriptor), 1,
            COLLIDE__V1__REQUEST__KIND_REGISTER_SHAPE, .register_shape = update->register_shape};
        read_body(post_message(&own, "engine", &request.base));
    }
    assert_int_equal(parts, 5); /* Four instances, and the sheared copy. */
    const uint64_t whole = update->tick->put[0]->shape->id;
    assert_true(fabsf(gap_to_point(&own, whole, (double[]){11, 0.5, 1.5}) - 0.5f) <= 1e-4f);
    assert_true(fabsf(gap_to_point(&own, whole, (double[]){-5, 2.25, 2.5}) - 0.25f) <= 1e-4f);
    assert_null(next_entry(feed));
    assert_int_equal(code_of(feed), 200);
    stop(&own);
}

static void test_opens_the_browser_that_is_named(void **state) {
    (void)state;
    viewer own;
    setenv("BROWSER", "echo", 1);
    start(&own, "view triangle.obj");
    unsetenv("BROWSER");
    stop(&own);
    expect_text(own.child.complained, own.secret);
}

static void test_says_why_it_has_nothing_to_show(void **state) {
    (void)state;
    scratch_write("stub.collide", "\x89\x43OLLIDE\r\n\x1a\n\0\0\0\x01", 16);
    expect_complaint(2, "view", "either a FILE or --world");
    expect_complaint(2, "view triangle.obj --world absent", "either a FILE or --world");
    expect_complaint(5, "view --world absent", "no world 'absent'");
    expect_complaint(3, "view absent.obj", "No such file");
    expect_complaint(3, "view stub.collide", "ends before it has told the world");
    expect_complaint(2, "view stub.collide --scale 2", "--scale is only for shapes from files");
    expect_complaint(1, "view triangle.obj --as solid", "closed");
    viewer first;
    start(&first, "view triangle.obj");
    char line[64];
    snprintf(line, sizeof line, "view triangle.obj --port %u", first.port);
    expect_complaint(1, line, "Address already in use");
    stop(&first);
    assert_int_equal(rename("share", "elsewhere"), 0);
    expect_complaint(1, "view triangle.obj", "needs Node to build: run `./dev viewer`");
    assert_int_equal(rename("elsewhere", "share"), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_answers_only_its_own_page_at_its_secret_address),
        cmocka_unit_test(test_refuses_bad_requests_and_goes_on),
        cmocka_unit_test(test_follows_a_live_world_until_it_is_stopped),
        cmocka_unit_test(test_shows_and_measures_a_model_with_the_parts_that_load_gives_it),
        cmocka_unit_test(test_opens_the_browser_that_is_named),
        cmocka_unit_test(test_says_why_it_has_nothing_to_show),
    };
    return cmocka_run_group_tests(tests, install, uninstall);
}
