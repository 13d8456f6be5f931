/* The daemon as a process: flags, listeners and signals. */
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "e2e/site.h"
#include "net/cpus.h"
#include "net/endpoint.h"

/* Runs a collided that must exit by itself, with this status and with `naming` in its output. */
static void expect_exit(const char *const words[4], int code, const char *naming) {
    const char *arguments[] = {test_daemon_program(), words[0], words[1], words[2], words[3], NULL};
    const int output = memfd_create("output", MFD_CLOEXEC);
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, output, STDERR_FILENO);
    pid_t pid = 0;
    assert_int_equal(posix_spawn(&pid, arguments[0], &actions, NULL, (char **)arguments, environ),
                     0);
    posix_spawn_file_actions_destroy(&actions);

    test_daemon child = {.pid = pid, .log_fd = memfd_create("quiet", MFD_CLOEXEC)};
    const int outcome = test_daemon_signal(&child, 0);
    char text[4096] = {0};
    assert_true(pread(output, text, sizeof text - 1, 0) > 0);
    close(output);
    if (outcome != code || strstr(text, naming) == NULL) {
        fail_msg("expected status %d and \"%s\", but got %d: %s", code, naming, outcome, text);
    }
}

static void test_a_closed_input_is_harmless(void **state) {
    (void)state;
    const int input = fcntl(STDIN_FILENO, F_GETFD);
    fcntl(STDIN_FILENO, F_SETFD, FD_CLOEXEC);
    test_daemon child;
    const bool started = test_daemon_start(&child, NULL, 1);
    fcntl(STDIN_FILENO, F_SETFD, input);
    assert_true(started);
    assert_int_equal(test_daemon_stop(&child), 0);
}

static void test_flags(void **state) {
    (void)state;
    char long_path[200] = "unix:/tmp/";
    memset(long_path + strlen(long_path), 'x', 150);
    const struct {
        const char *words[4];
        int code;
        const char *naming;
    } cases[] = {
        {{"--help"}, 0, "--listen ADDRESS"},
        {{"--version"}, 0, "collided " COLLIDE_VERSION},
        {{"--check-config", "--grace-ms", "120s"}, 0, "grace_ms = 2min"},
        {{"--config", "/nowhere.conf"}, 2, "cannot read /nowhere.conf"},
        {{"--port", "1"}, 2, "unknown argument --port"},
        {{"serve"}, 2, "unknown argument serve"},
        {{"--listen"}, 2, "--listen needs a value"},
        {{"--workers", "0"}, 2, "\"0\", but must be 1 to 256"},
        {{"--workers=2x"}, 2, "\"2x\""},
        {{"--listen", "7420"}, 2, "HOST:PORT"},
        {{"--listen", ":7420"}, 2, "HOST:PORT"},
        {{"--listen", "::1:7420"}, 2, "[IPV6]:PORT"},
        {{"--listen", "127.0.0.1:65536"}, 2, "\"65536\""},
        {{"--listen", long_path}, 2, "155 bytes"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_exit(cases[i].words, cases[i].code, cases[i].naming);
    }
}

static void test_a_live_address_is_not_stolen(void **state) {
    site *place = *state;
    expect_exit((const char *[4]){"--listen", place->daemon.address}, 1, place->daemon.address);
    site_expect_service(place);
}

/* An address beside the daemon's own socket. */
static const char *sibling(site *place, char address[ENDPOINT_TEXT_BYTES], const char *name) {
    snprintf(address, ENDPOINT_TEXT_BYTES, "unix:%s/%s", place->daemon.folder, name);
    return address + strlen("unix:");
}

static void write_file(const char *path, const char *text) {
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    fputs(text, file);
    assert_int_equal(fclose(file), 0);
}

static void test_a_failed_start_harms_no_file_and_leaves_none(void **state) {
    char first[ENDPOINT_TEXT_BYTES];
    char second[ENDPOINT_TEXT_BYTES];
    const char *first_path = sibling(*state, first, "first");
    const char *second_path = sibling(*state, second, "notes");
    write_file(second_path, "precious");
    expect_exit((const char *[4]){"--listen", first, "--listen", second}, 1, "file is in the way");
    assert_int_equal(access(first_path, F_OK), -1);
    assert_int_equal(unlink(second_path), 0);

    sibling(*state, first, "missing/socket");
    expect_exit((const char *[4]){"--listen", first}, 1, "folder is missing");
}

static void test_the_socket_of_a_killed_daemon_is_replaced(void **state) {
    char address[ENDPOINT_TEXT_BYTES];
    const char *path = sibling(*state, address, "stale");
    test_daemon child;
    assert_true(test_daemon_start(&child, address, 1));
    assert_int_equal(test_daemon_signal(&child, SIGKILL), 128 + SIGKILL);
    assert_int_equal(access(path, F_OK), 0);

    assert_true(test_daemon_start(&child, address, 0));
    peer *visitor = site_connect_to(*state, address);
    assert_string_equal(peer_call(visitor, GET_STATUS)->status->server_version, COLLIDE_VERSION);
    site_disconnect(visitor);
    assert_int_equal(test_daemon_stop(&child), 0);
    assert_int_equal(access(path, F_OK), -1);
}

static void test_ipv6(void **state) {
    const struct sockaddr_in6 loopback = {.sin6_family = AF_INET6,
                                          .sin6_addr = IN6ADDR_LOOPBACK_INIT};
    const int probe = socket(AF_INET6, SOCK_STREAM, 0);
    const bool available = bind(probe, (const struct sockaddr *)&loopback, sizeof loopback) == 0;
    close(probe);
    if (!available) {
        skip();
    }
    test_daemon child;
    assert_true(test_daemon_start(&child, "[::1]:0", 1));
    assert_memory_equal(child.address, "[::1]:", strlen("[::1]:"));
    peer *visitor = site_connect_to(*state, child.address);
    peer_call(visitor, GET_STATUS);
    site_disconnect(visitor);
    assert_int_equal(test_daemon_stop(&child), 0);
}

static void expect_drain(site *place, int signal_number) {
    peer *owner = site_open(place, OPEN(CREATE, "match", ));
    peer *guest = site_open(place, OPEN(JOIN, "match", ));
    peer_tick(owner, peer_row_of_balls(owner, 100));
    assert_int_equal(kill(place->daemon.pid, signal_number), 0);
    peer_expect_notice(owner, STATUS_DRAINING, "stopping");
    peer_expect_notice(guest, STATUS_DRAINING, "stopping");
    peer_expect_end(owner);
    site_disconnect(owner); /* The guest never hangs up, and must not keep the daemon alive. */
    assert_int_equal(test_daemon_signal(&place->daemon, 0), 0);
}

static void test_sigterm_drains(void **state) {
    expect_drain(*state, SIGTERM);
}

static void test_sigint_drains(void **state) {
    expect_drain(*state, SIGINT);
}

static void test_a_second_signal_stops_waiting_for_a_stalled_reader(void **state) {
    site *place = *state;
    peer *witness = site_open(place, OPEN(CREATE, "", ));
    peer *stalled = site_open(place, OPEN(CREATE, "", ));
    peer_send(stalled, peer_row_of_balls(stalled, 20000));
    uint8_t first = 0;
    assert_int_equal(stalled->read(stalled, &first, 1), 1);
    assert_int_equal(kill(place->daemon.pid, SIGTERM), 0);
    peer_expect_notice(witness, STATUS_DRAINING, "stopping");
    assert_int_equal(test_daemon_stop(&place->daemon), 0);
}

static void test_a_drain_does_not_wait_for_a_build_past_its_deadline(void **state) {
    site *place = *state;
    site_start(place, "drain_ms = 0\nworkers = 1\n");
    peer *owner = site_open(place, OPEN(CREATE, "", ));
    /* Each is built apart, since none is quite like another. */
    Collide__V1__Shape *floor = peer_floor(owner, 350);
    for (uint64_t id = 1; id <= 8; id++) {
        floor->mesh->vertices[1] = (float)id;
        peer_send(owner, REGISTER(id, floor));
    }
    peer_send(owner, GET_STATUS);
    while (peer_receive(owner)->kind_case != COLLIDE__V1__RESPONSE__KIND_STATUS) {
    }
    assert_int_equal(kill(place->daemon.pid, SIGTERM), 0);
    assert_true(test_daemon_await_log(&place->daemon, "requests still in progress"));
    assert_int_equal(test_daemon_signal(&place->daemon, 0), 0);
}

static void test_the_tightest_cgroup_quota_counts(void **state) {
    static const struct {
        const char *outer, *inner;
        unsigned cpus;
    } cases[] = {
        {"max 100000\n", "max 100000\n", UINT_MAX},
        {"max 100000\n", "150000 100000\n", 2},
        {"300000 100000\n", "800000 100000\n", 3},
        {"1000 100000\n", "", 1},
    };
    const site *place = *state;
    char outer[PATH_MAX];
    char group[PATH_MAX];
    char inner[PATH_MAX];
    snprintf(outer, sizeof outer, "%s/cpu.max", place->daemon.folder);
    snprintf(group, sizeof group, "%s/pod", place->daemon.folder);
    snprintf(inner, sizeof inner, "%s/pod/cpu.max", place->daemon.folder);
    assert_int_equal(mkdir(group, S_IRWXU), 0);
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        write_file(outer, cases[i].outer);
        write_file(inner, cases[i].inner);
        assert_int_equal(cpus_quota(place->daemon.folder, "/pod/app"), cases[i].cpus);
    }
    assert_true(unlink(outer) == 0 && unlink(inner) == 0 && rmdir(group) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_flags),
        cmocka_unit_test(test_a_closed_input_is_harmless),
        UNIX_TEST(test_a_live_address_is_not_stolen),
        TCP_TEST(test_a_live_address_is_not_stolen),
        UNIX_TEST(test_a_failed_start_harms_no_file_and_leaves_none),
        UNIX_TEST(test_the_socket_of_a_killed_daemon_is_replaced),
        UNIX_TEST(test_ipv6),
        TCP_TEST(test_sigterm_drains),
        UNIX_TEST(test_sigint_drains),
        UNIX_TEST(test_a_second_signal_stops_waiting_for_a_stalled_reader),
        SITE_TEST(test_a_drain_does_not_wait_for_a_build_past_its_deadline),
        UNIX_TEST(test_the_tightest_cgroup_quota_counts),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
