/* What an operator sees: HTTP pages, the log, and what systemd is told. */
#include <fcntl.h>
#include <jansson.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "e2e/site.h"
#include "net/endpoint.h"
#include "net/log.h"

#define WITH_HTTP "http_listen = 127.0.0.1:0\n"

static void expect_text(const char *text, const char *part) {
    if (strstr(text, part) == NULL) {
        fail_msg("expected \"%s\" in: %s", part, text);
    }
}

static peer *connect_http(site *place) {
    static const char mark[] = "serving HTTP on ";
    char address[ENDPOINT_TEXT_BYTES];
    char *log = test_daemon_log(&place->daemon);
    const char *start = strstr(log, mark) + strlen(mark);
    snprintf(address, sizeof address, "%.*s", (int)strcspn(start, "\n"), start);
    free(log);
    return site_connect_to(place, address);
}

/* The whole response, until the next call. */
static const char *exchange(site *place, const char *text, size_t piece_bytes) {
    static char reply[32 << 10];
    peer *visitor = connect_http(place);
    for (size_t at = 0; at < strlen(text); at += piece_bytes) {
        peer_write(visitor,
                   (packet){(uint8_t *)text + at, size_min(piece_bytes, strlen(text) - at)});
    }
    size_t length = 0;
    for (size_t count = 1; count > 0; length += count) {
        count = visitor->read(visitor, (uint8_t *)reply + length, sizeof reply - 1 - length);
    }
    reply[length] = '\0';
    site_disconnect(visitor);
    return reply;
}

static const char *get(site *place, const char *path) {
    char text[128];
    snprintf(text, sizeof text, "GET %s HTTP/1.1\r\nHost: test\r\n\r\n", path);
    return exchange(place, text, sizeof text);
}

static void test_metrics_count_what_happened(void **state) {
    site *place = *state;
    site_start(place, WITH_HTTP "pairs = 3\n");
    peer *owner = site_open(place, OPEN(CREATE, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, 3));
    peer_call(owner, TICK(MOVE(77, 0)));
    peer_expect_refusal(owner, TICK(.number = 1), STATUS_FAILED_PRECONDITION, "number");
    peer_expect_refusal(site_connect(place), OPEN(JOIN, "other", ), STATUS_NOT_FOUND, "other");
    peer *crowded = site_open(place, OPEN(CREATE, "crowd", ));
    peer_call(crowded, peer_row_of_balls(crowded, 20));
    peer_call(crowded, TICK());
    peer_call(crowded, CLOSE(.destroy = true));
    site_open(place, OPEN(RESUME, "match", ));
    static const char *const lines[] = {
        "HTTP/1.1 200 OK\r\n",
        "\ncollide_worlds 1\n",
        "\ncollide_worlds_created_total 2\n",
        "\ncollide_connections 3\n",
        "\ncollide_bodies 3\n",
        "\ncollide_contacts 2\n",
        "\ncollide_events_total 2\n",
        "\ncollide_rejected_rows_total 1\n",
        "\ncollide_tick_overflows_total 2\n",
        "\ncollide_requests_total{kind=\"tick\"} 5\n",
        "\ncollide_refusals_total{code=\"failed_precondition\"} 1\n",
        "\ncollide_refusals_total{code=\"not_found\"} 1\n",
        "\ncollide_notices_total{code=\"superseded\"} 1\n",
        "\ncollide_tick_duration_seconds_bucket{le=\"+Inf\"} 4\n",
        "\ncollide_tick_duration_seconds_count 4\n",
        "\ncollide_limit{name=\"pairs\"} 3\n",
    };
    const char *page = get(place, "/metrics?unused=1");
    for (size_t i = 0; i < ARRAY_COUNT(lines); i++) {
        expect_text(page, lines[i]);
    }
    expect_text(page, "{phase=\"moves\"} 0.000000000\n");
    assert_null(strstr(page, "{phase=\"contacts\"} 0.000000000\n"));
    assert_null(strstr(page, "match"));
    char *log = test_daemon_log(&place->daemon);
    const char *warning = strstr(log, "warning: contacts are not being updated");
    assert_true(warning != NULL && strstr(warning + 1, "warning: contacts are") == NULL);
    free(log);
}

static void test_http_withstands_odd_requests(void **state) {
    site *place = *state;
    site_start(place, WITH_HTTP);
    static char endless[20000] = "GET /healthz HTTP/1.1\r\nA: ";
    memset(endless + strlen(endless), 'a', sizeof endless - 1 - strlen(endless));
    expect_text(exchange(place, "GET /healthz HTTP/1.0\r\n\r\n", 1), "\r\n\r\nok\n");
    assert_null(strstr(exchange(place, "HEAD /metrics HTTP/1.1\r\n\r\n", 99), "collide_"));
    expect_text(exchange(place, "POST /metrics HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", 99),
                " 405 ");
    expect_text(exchange(place, "\x16\x03\x01 nonsense", 99), " 400 ");
    expect_text(exchange(place, endless, 4096), " 400 ");
    expect_text(get(place, "/"), " 404 ");

    peer *oldest = connect_http(place);
    for (int i = 0; i < 64; i++) {
        connect_http(place);
    }
    peer_expect_end(oldest);
    expect_text(get(place, "/readyz"), " 200 ");
}

static void test_a_draining_daemon_is_alive_but_not_ready(void **state) {
    site *place = *state;
    char configuration[256];
    snprintf(configuration, sizeof configuration, "listen = unix:%s\ndrain_ms = 2min\n" WITH_HTTP,
             folder_path(&place->files, "socket"));
    site_start(place, configuration);
    expect_text(get(place, "/readyz"), " 200 ");
    /* A result that is too big for the socket, and is never read, keeps the drain going. */
    peer *stalled = site_open(place, OPEN(CREATE, "", ));
    peer_send(stalled, peer_row_of_balls(stalled, 20000));
    assert_int_equal(stalled->read(stalled, &(uint8_t){0}, 1), 1);
    kill(place->daemon.pid, SIGTERM);
    assert_true(test_daemon_await_log(&place->daemon, "stopping on SIGTERM"));
    expect_text(get(place, "/readyz"), " 503 ");
    expect_text(get(place, "/healthz"), " 200 ");
    site_disconnect(stalled);
    assert_int_equal(test_daemon_signal(&place->daemon, 0), 0);
}

static json_t *find_record(const char *log, const char *message) {
    json_t *found = NULL;
    for (const char *line = log; *line != '\0'; line = strchr(line, '\n') + 1) {
        json_t *record = json_loadb(line, strcspn(line, "\n"), 0, NULL);
        assert_true(json_is_string(json_object_get(record, "time")));
        if (strstr(json_string_value(json_object_get(record, "message")), message) != NULL) {
            SWAP(found, record);
        }
        json_decref(record);
    }
    assert_non_null(found);
    return found;
}

#define AWKWARD_NAME "a\"\n\x1b[2J\xc2\x9b\xc3\xa9"
#define SECRET "0123456789abcdef"

static void test_names_stay_text_in_the_log(void **state) {
    site *place = *state;
    site_start(place, "log_format = JSON\nlog_level = debug\ntoken = " SECRET);
    site_open(place, OPEN(CREATE, AWKWARD_NAME, .token = SECRET));
    peer_expect_refusal(site_connect(place), OPEN(JOIN, "a", .token = SECRET "!"),
                        STATUS_UNAUTHENTICATED, "token");
    char *log = test_daemon_log(&place->daemon);
    json_t *created = find_record(log, "world created");
    assert_string_equal(json_string_value(json_object_get(created, "world")), AWKWARD_NAME);
    assert_string_equal(json_string_value(json_object_get(created, "token")), "default");
    json_t *refused = find_record(log, "request refused");
    assert_string_equal(json_string_value(json_object_get(refused, "level")), "warning");
    expect_text(json_string_value(json_object_get(refused, "peer")), "127.0.0.1:");
    assert_null(strstr(log, SECRET));
    json_decref(created);
    json_decref(refused);
    free(log);

    site_reload(place, "token = " SECRET, "collided: reloaded");
    site_open(place, OPEN(RESUME, AWKWARD_NAME, .token = SECRET));
    assert_true(test_daemon_await_log(
        &place->daemon, "world resumed world=\"a\\\"\\x0a\\x1b[2J\\xc2\\x9b\xc3\xa9\""));
}

static void test_a_log_that_nobody_reads_blocks_nothing(void **state) {
    (void)state;
    int ends[2];
    assert_int_equal(pipe(ends), 0);
    fcntl(ends[0], F_SETFL, O_NONBLOCK);
    const int former = dup(STDERR_FILENO);
    dup2(ends[1], STDERR_FILENO);
    for (int i = 0; i < 2000; i++) {
        log_line(LOG_INFO, "%300d", i);
    }
    char text[1024];
    while (read(ends[0], text, sizeof text) > 0) {
    }
    log_line(LOG_INFO, "bad \xff byte");
    dup2(former, STDERR_FILENO);
    const ssize_t count = read(ends[0], text, sizeof text - 1);
    text[count > 0 ? count : 0] = '\0';
    expect_text(text, "lines of this log were dropped\ncollided: bad \\xff byte\n");
    assert_true(close(ends[0]) == 0 && close(ends[1]) == 0 && close(former) == 0);
}

/* Skips the watchdog's, unless that is what is expected. */
static void expect_datagram(int fd, const char *expected) {
    char text[256];
    do {
        const ssize_t count = recv(fd, text, sizeof text - 1, 0);
        assert_true(count > 0);
        text[count] = '\0';
    } while (strcmp(text, "WATCHDOG=1") == 0 && strcmp(text, expected) != 0);
    expect_text(text, expected);
}

static void test_systemd_is_told(void **state) {
    site *place = *state;
    struct sockaddr_un manager = {.sun_family = AF_UNIX};
    snprintf(manager.sun_path, sizeof manager.sun_path, "%s", folder_path(&place->files, "notify"));
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    setsockopt(fd, SOL_SOCKET, SO_RCVTIMEO, &(struct timeval){.tv_sec = 120},
               sizeof(struct timeval));
    assert_int_equal(bind(fd, (struct sockaddr *)&manager, sizeof manager), 0);
    setenv("NOTIFY_SOCKET", manager.sun_path, 1);
    setenv("WATCHDOG_USEC", "100000", 1);
    site_start(place, "");
    unsetenv("NOTIFY_SOCKET");
    unsetenv("WATCHDOG_USEC");
    expect_datagram(fd, "READY=1");
    expect_datagram(fd, "WATCHDOG=1");
    kill(place->daemon.pid, SIGHUP);
    expect_datagram(fd, "RELOADING=1");
    expect_datagram(fd, "READY=1");
    kill(place->daemon.pid, SIGTERM);
    expect_datagram(fd, "STOPPING=1");
    close(fd);
    assert_int_equal(test_daemon_signal(&place->daemon, 0), 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITE_TEST(test_metrics_count_what_happened),
        SITE_TEST(test_http_withstands_odd_requests),
        SITE_TEST(test_a_draining_daemon_is_alive_but_not_ready),
        SITE_TEST(test_names_stay_text_in_the_log),
        cmocka_unit_test(test_a_log_that_nobody_reads_blocks_nothing),
        SITE_TEST(test_systemd_is_told),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
