/* Addresses, timeouts, full buffers and connections that end. */
#include <netdb.h>
#include <netinet/in.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "base/frame.h"
#include "base/macros.h"
#include "peer.h"

/* Several times what a socket's buffers hold. */
enum { FLOOD_BYTES = 4 << 20 };

static uint64_t many_ids[FLOOD_BYTES / sizeof(uint64_t)];

static const cld_request BIG_TICK = {
    CLD_REQUEST_TICK, .tick = {.remove = many_ids, .remove_count = ARRAY_COUNT(many_ids)}};

static void assert_error(const cld_client *client, const char *part) {
    if (strstr(cld_last_error(client), part) == NULL) {
        fail_msg("\"%s\" does not say \"%s\"", cld_last_error(client), part);
    }
}

/* The linker sends the library's lookups here, so that no test depends on a resolver. */
/* NOLINTBEGIN(bugprone-reserved-identifier): these are the linker's names. */
__typeof__(getaddrinfo) __real_getaddrinfo, __wrap_getaddrinfo;

int __wrap_getaddrinfo(const char *host, const char *port, const struct addrinfo *hints,
                       struct addrinfo **found) {
    struct addrinfo numeric = *hints;
    numeric.ai_flags |= AI_NUMERICHOST;
    const bool known = (hints->ai_flags & AI_NUMERICHOST) == 0 && strcmp(host, "game.test") == 0;
    return __real_getaddrinfo(known ? "127.0.0.1" : host, port, &numeric, found);
}
/* NOLINTEND(bugprone-reserved-identifier) */

static void test_malformed_addresses(void **state) {
    (void)state;
    static const char *const addresses[] = {
        "",         "localhost", "localhost:", ":7420", "localhost:0", "localhost:65536",
        "::1:7420", "[::1]",     "[]:7420",    "unix:", "embedded:x",  "localhost:-1",
    };
    cld_client *client = cld_create(NULL);
    for (size_t i = 0; i < ARRAY_COUNT(addresses); i++) {
        if (cld_connect(client, addresses[i]) != CLD_INVALID_ARGUMENT) {
            fail_msg("\"%s\" was not refused", addresses[i]);
        }
        assert_error(client, addresses[i]);
    }
    char long_path[200] = "unix:/";
    memset(long_path + 6, 'x', sizeof long_path - 7);
    assert_int_equal(cld_connect(client, long_path), CLD_INVALID_ARGUMENT);
    cld_destroy(client);
}

/* The port is ours throughout: first bound only, so that it refuses, and then listening. */
static void check_loopback(struct sockaddr *place, socklen_t size, const in_port_t *port,
                           const char *host) {
    const int listener = socket(place->sa_family, SOCK_STREAM, 0);
    if (listener < 0 || bind(listener, place, size) != 0) {
        assert_int_equal(place->sa_family, AF_INET6);
        close(listener);
        skip();
    }
    assert_int_equal(getsockname(listener, place, &size), 0);
    char address[64];
    char expected[96];
    snprintf(address, sizeof address, "%s:%u", host, ntohs(*port));
    snprintf(expected, sizeof expected, "no daemon at %s", address);

    cld_client *client = cld_create(NULL);
    assert_int_equal(cld_connect(client, address), CLD_UNREACHABLE);
    assert_string_equal(cld_last_error(client), expected);
    assert_int_equal(listen(listener, 1), 0);
    assert_int_equal(cld_connect(client, address), CLD_OK);
    int probing = 0;
    getsockopt(cld_descriptor(client), SOL_SOCKET, SO_KEEPALIVE, &probing,
               &(socklen_t){sizeof probing});
    assert_true(probing);
    cld_destroy(client);
    close(listener);
}

static void test_ipv4_by_number_and_by_name(void **state) {
    (void)state;
    static const char *const hosts[] = {"127.0.0.1", "game.test"};
    for (size_t i = 0; i < ARRAY_COUNT(hosts); i++) {
        struct sockaddr_in place = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
        check_loopback((struct sockaddr *)&place, sizeof place, &place.sin_port, hosts[i]);
    }
}

static void test_an_unknown_name(void **state) {
    (void)state;
    cld_client *client = cld_create(NULL);
    assert_int_equal(cld_connect(client, "other.test:1"), CLD_UNREACHABLE);
    assert_error(client, "cannot find the host of other.test:1");
    cld_destroy(client);
}

static void test_ipv6(void **state) {
    (void)state;
    struct sockaddr_in6 place = {.sin6_family = AF_INET6, .sin6_addr = in6addr_loopback};
    check_loopback((struct sockaddr *)&place, sizeof place, &place.sin6_port, "[::1]");
}

static void test_calls_without_a_connection(void **state) {
    const peer *server = *state;
    const cld_message *message = NULL;
    cld_client *client = cld_create(NULL);
    assert_string_equal(cld_last_error(client), "");
    assert_int_equal(cld_open(client, NULL, NULL), CLD_DISCONNECTED);
    assert_error(client, "cld_connect");

    char address[80];
    snprintf(address, sizeof address, "%s-absent", server->address);
    assert_int_equal(cld_connect(client, address), CLD_UNREACHABLE);
    assert_int_equal(cld_poll(client, CLD_FOREVER, &message), CLD_DISCONNECTED);
    assert_error(client, "no daemon at unix:");
    assert_int_equal(cld_descriptor(client), -1);
    assert_false(cld_wants_write(client));
    cld_destroy(client);
    cld_destroy(NULL);
}

static void test_connecting_times_out(void **state) {
    const peer *server = *state;
    cld_client *client = cld_create(&(cld_options){.timeout_ms = 20});
    /* Nobody accepts these, so they fill the backlog. */
    cld_code code = CLD_OK;
    for (int i = 0; code == CLD_OK && i < 16; i++) {
        code = cld_connect(client, server->address);
    }
    assert_int_equal(code, CLD_UNREACHABLE);
    assert_error(client, "timed out");
    cld_destroy(client);
}

static void test_a_late_response_goes_to_poll(void **state) {
    const peer *server = *state;
    const peer_message late = peer_encode("Response", "id: 1 tick_result { number: 7 }");
    uint8_t header[FRAME_HEADER_BYTES];
    frame_write_length(header, (uint32_t)late.size);
    peer_write(server, header, sizeof header);
    peer_write(server, late.bytes, 2);
    cld_set_timeout(server->client, 10);
    assert_int_equal(cld_tick(server->client, NULL, NULL), CLD_TIMEOUT);
    assert_int_equal(cld_last_request(server->client), 1);

    const cld_tick_result *result = NULL;
    peer_write(server, late.bytes + 2, late.size - 2);
    peer_say(server, "id: 2 tick_result { number: 8 }");
    cld_set_timeout(server->client, CLD_FOREVER);
    assert_int_equal(cld_tick(server->client, NULL, &result), CLD_OK);
    assert_int_equal(result->number, 8);

    const cld_message *message = NULL;
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_OK);
    assert_true(message->request == 1 && message->tick_result.number == 7);
    assert_int_equal(cld_poll(server->client, 5, &message), CLD_TIMEOUT);
}

static void test_a_notice_explains_the_close_that_follows(void **state) {
    peer *server = *state;
    peer_say(server, "notice { code: CODE_SUPERSEDED message: 'taken over' }");
    peer_hang_up(server);
    /* This writes to a closed socket, and SIGPIPE would end the test. */
    assert_int_equal(cld_tick(server->client, NULL, NULL), CLD_DISCONNECTED);
    assert_error(server->client, "closed the connection: taken over");

    const cld_message *message = NULL;
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_OK);
    assert_true(message->kind == CLD_MESSAGE_NOTICE && message->error.code == CLD_SUPERSEDED);
    assert_int_equal(cld_poll(server->client, 0, &message), CLD_DISCONNECTED);
}

static void test_a_close_in_mid_frame(void **state) {
    peer *server = *state;
    const cld_message *message = NULL;
    peer_write(server, (const uint8_t[]){0, 0, 0, 9, 8}, 5);
    peer_hang_up(server);
    assert_int_equal(cld_poll(server->client, CLD_FOREVER, &message), CLD_DISCONNECTED);
    assert_false(cld_is_connected(server->client));
}

enum { UPDATE_FRAME_BYTES = 6, FLOOD_UPDATES = FLOOD_BYTES / 4 / UPDATE_FRAME_BYTES };

/* Reads nothing until it has written a great deal, and answers once it has read the whole tick. */
static void *write_before_reading(void *argument) {
    static const uint8_t update[UPDATE_FRAME_BYTES] = {0, 0, 0, 2, 0x4a, 0};
    static const uint8_t result[] = {0, 0, 0, 4, 0x08, 1, 0x2a, 0};
    static uint8_t bytes[FLOOD_BYTES];
    const peer *server = argument;
    for (size_t i = 0; i < FLOOD_UPDATES; i++) {
        memcpy(bytes + i * sizeof update, update, sizeof update);
    }
    send(server->socket, bytes, FLOOD_UPDATES * sizeof update, MSG_NOSIGNAL);
    recv(server->socket, bytes, sizeof bytes, MSG_WAITALL);
    send(server->socket, result, sizeof result, MSG_NOSIGNAL);
    return NULL;
}

static void test_full_buffers_both_ways_do_not_deadlock(void **state) {
    peer *server = *state;
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, write_before_reading, server), 0);
    cld_set_timeout(server->client, CLD_FOREVER);
    const cld_code code = cld_tick(server->client, &BIG_TICK.tick, NULL);
    pthread_join(thread, NULL);
    assert_int_equal(code, CLD_OK);

    size_t updates = 0;
    const cld_message *message = NULL;
    while (cld_poll(server->client, 0, &message) == CLD_OK) {
        updates += message->kind == CLD_MESSAGE_UPDATE;
    }
    assert_int_equal(updates, FLOOD_UPDATES);
}

static void test_buffers_are_bounded(void **state) {
    (void)state;
    peer server;
    peer_start(&server, &(cld_options){.max_buffer_bytes = 100});
    assert_int_equal(cld_send(server.client, &BIG_TICK, NULL), CLD_OK);
    assert_true(cld_wants_write(server.client));
    assert_int_equal(cld_send(server.client, &BIG_TICK, NULL), CLD_LIMIT_EXCEEDED);
    assert_true(cld_is_connected(server.client));

    peer_reconnect(&server);
    const peer_message update = peer_encode("Response", "update { catching_up: true }");
    for (int i = 0; i < 20; i++) {
        peer_write_frame(&server, &update);
    }
    assert_int_equal(cld_tick(server.client, NULL, NULL), CLD_DISCONNECTED);
    assert_error(server.client, "max_buffer_bytes");
    peer_stop(&server);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_malformed_addresses),
        cmocka_unit_test(test_ipv4_by_number_and_by_name),
        cmocka_unit_test(test_an_unknown_name),
        cmocka_unit_test(test_ipv6),
        PEER_TEST(test_calls_without_a_connection),
        PEER_TEST(test_connecting_times_out),
        PEER_TEST(test_a_late_response_goes_to_poll),
        PEER_TEST(test_a_notice_explains_the_close_that_follows),
        PEER_TEST(test_a_close_in_mid_frame),
        PEER_TEST(test_full_buffers_both_ways_do_not_deadlock),
        cmocka_unit_test(test_buffers_are_bounded),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
