/* Tokens and TLS, through libcollide. */
#include <collide/collide.h>
#include <stdlib.h>
#include <string.h>

#include "e2e/site.h"
#include "support/certificate.h"

#define TLS_LISTENER "listen = tls:127.0.0.1:0\ntls_certificate = a.pem\ntls_key = a.key\n"
#define FIRST_SECRET "first-0123456789abcdef"
#define SECOND_SECRET "second-0123456789abcdef"

static cld_client *expect_connect(const char *address, cld_options options, cld_code code,
                                  const char *naming) {
    options.timeout_ms = 120000;
    cld_client *client = cld_create(&options);
    if (cld_connect(client, address) != code || strstr(cld_last_error(client), naming) == NULL) {
        fail_msg("expected %s and \"%s\": %s", cld_code_name(code), naming, cld_last_error(client));
    }
    return client;
}

static cld_client *open_securely(const site *place, const certificate_files *files) {
    cld_client *client = expect_connect(
        place->daemon.address, (cld_options){.tls_ca_file = files->authority, .no_reconnect = true},
        CLD_OK, "");
    assert_int_equal(cld_open(client, NULL, NULL), CLD_OK);
    return client;
}

static void test_chain_and_name_are_verified(void **state) {
    site *place = *state;
    const char *right = certificate_issue(&place->files, "a", "DNS:a.test", 1).authority;
    const char *wrong = certificate_issue(&place->files, "b", "DNS:a.test", 1).authority;
    site_start(place, TLS_LISTENER);
    const struct {
        cld_options options;
        cld_code code;
        const char *naming;
    } cases[] = {
        {{.tls_ca_file = right, .tls_server_name = "a.test"}, CLD_OK, ""},
        {{.tls_ca_file = right}, CLD_UNTRUSTED, "IP address mismatch"},
        {{.tls_ca_file = right, .tls_server_name = ""}, CLD_UNTRUSTED, "IP address mismatch"},
        {{.tls_ca_file = right, .tls_server_name = "b.test"}, CLD_UNTRUSTED, "hostname mismatch"},
        {{.tls_ca_file = wrong, .tls_server_name = "a.test"}, CLD_UNTRUSTED, "certificate"},
        {{.tls_server_name = "a.test"}, CLD_UNTRUSTED, "issuer"},
        {{.tls_ca_file = "/nowhere.pem"}, CLD_INVALID_ARGUMENT, "No such file"},
        {{.tls_skip_verify = true}, CLD_OK, ""},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        cld_client *client =
            expect_connect(place->daemon.address, cases[i].options, cases[i].code, cases[i].naming);
        assert_int_equal(cld_open(client, NULL, NULL),
                         cases[i].code == CLD_OK ? CLD_OK : CLD_DISCONNECTED);
        cld_destroy(client);
    }
}

/* Megabytes both ways before anything is read, so that every buffer on the way fills. */
static void test_pipelined_traffic_passes_whole_through_tls(void **state) {
    enum { RAYS = 20000, ASKS = 12 };
    site *place = *state;
    const certificate_files files = certificate_issue(&place->files, "a", "IP:127.0.0.1", 1);
    site_start(place, TLS_LISTENER "unread_bytes = 64KiB\n");
    cld_client *client = open_securely(place, &files);
    const cld_body ball = {.id = 1, .shape = cld_shape_sphere(1)};
    assert_int_equal(cld_tick(client, &(cld_tick_input){.put = &ball, .put_count = 1}, NULL),
                     CLD_OK);
    static cld_dvec3 origins[RAYS];
    static cld_vec3 directions[RAYS];
    for (size_t i = 0; i < RAYS; i++) {
        origins[i] = (cld_dvec3){-2.0 - (double)i, 0, 0};
        directions[i] = (cld_vec3){1, 0, 0};
    }
    const cld_query rays = {.rays = {RAYS, origins, directions, NULL}};
    for (int i = 0; i < ASKS; i++) {
        assert_int_equal(cld_send(client, &(cld_request){CLD_REQUEST_ASK, .ask = {&rays, 1}}, NULL),
                         CLD_OK);
    }
    for (int i = 0; i < ASKS; i++) {
        const cld_message *message = NULL;
        assert_int_equal(cld_poll(client, 120000, &message), CLD_OK);
        assert_int_equal(message->answers.answers->hits.count, RAYS);
        assert_float_equal(message->answers.answers->hits.distances[RAYS - 1], RAYS, 0.01);
    }
    assert_int_equal(test_daemon_stop(&place->daemon), 0);
    const cld_message *notice = NULL;
    assert_int_equal(cld_poll(client, 120000, &notice), CLD_OK);
    assert_int_equal(notice->error.code, CLD_DRAINING);
    cld_destroy(client);
}

static void test_the_wrong_scheme_fails_quickly(void **state) {
    site *place = *state;
    certificate_issue(&place->files, "a", "IP:127.0.0.1", 1);
    site_start(place, TLS_LISTENER);
    cld_client *client =
        expect_connect(place->daemon.address + strlen("tls:"), (cld_options){0}, CLD_OK, "");
    assert_int_equal(cld_open(client, NULL, NULL), CLD_DISCONNECTED);
    assert_non_null(strstr(cld_last_error(client), "this listener speaks TLS"));
    cld_destroy(client);
    assert_int_equal(test_daemon_stop(&place->daemon), 0);

    site_start(place, "");
    char address[sizeof place->daemon.address + 4] = "tls:";
    memcpy(address + strlen(address), place->daemon.address, sizeof place->daemon.address);
    cld_destroy(expect_connect(address, (cld_options){0}, CLD_UNREACHABLE, "a tls: listener?"));
}

static void test_a_handshake_that_stalls_is_ended(void **state) {
    site *place = *state;
    certificate_issue(&place->files, "a", "IP:127.0.0.1", 1);
    site_start(place, TLS_LISTENER "open_timeout_ms = 10\n");
    peer *stalled = site_connect(place);
    peer_write(stalled, (packet){(uint8_t[]){0x16, 3, 1}, 3});
    peer_expect_end(stalled);
}

static void test_a_certificate_is_renewed_under_live_connections(void **state) {
    site *place = *state;
    const certificate_files files = certificate_issue(&place->files, "a", "IP:127.0.0.1", 1);
    site_start(place, TLS_LISTENER);
    cld_client *earlier = open_securely(place, &files);
    certificate_issue(&place->files, "b", "IP:127.0.0.1", 1);
    site_reload(place, "listen = tls:127.0.0.1:0\ntls_certificate = a.pem\ntls_key = b.key\n",
                "must be the certificate's key");
    cld_destroy(open_securely(place, &files));

    certificate_issue(&place->files, "a", "IP:127.0.0.1", -1);
    site_reload(place, TLS_LISTENER, "reloaded");
    cld_destroy(expect_connect(place->daemon.address, (cld_options){.tls_ca_file = files.authority},
                               CLD_UNTRUSTED, "expired"));
    assert_int_equal(cld_tick(earlier, NULL, NULL), CLD_OK);
    cld_destroy(earlier);
}

static void test_tokens_are_reloaded_and_never_logged(void **state) {
    site *place = *state;
    site_start(place, "token = " FIRST_SECRET "\n");
    peer *first = site_open(place, OPEN(CREATE, "match", .token = FIRST_SECRET));
    peer *second = site_connect(place);
    peer_expect_refusal(second, OPEN(JOIN, "match", .token = SECOND_SECRET), STATUS_UNAUTHENTICATED,
                        "token");
    site_reload(place, "", "has no tokens");
    peer_expect_refusal(second, GET_STATUS, STATUS_UNAUTHENTICATED, "token");
    site_reload(place, SECOND_SECRET "==\n", "unknown key");
    peer_tick(first, TICK());

    site_reload(place, "token = " SECOND_SECRET "\n", "reloaded");
    peer_expect_notice(first, STATUS_UNAUTHENTICATED, "tokens changed");
    site_open(place, OPEN(RESUME, "match", .token = SECOND_SECRET));
    char *log = test_daemon_log(&place->daemon);
    assert_null(strstr(log, "0123456789"));
    free(log);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SITE_TEST(test_chain_and_name_are_verified),
        SITE_TEST(test_pipelined_traffic_passes_whole_through_tls),
        SITE_TEST(test_the_wrong_scheme_fails_quickly),
        SITE_TEST(test_a_handshake_that_stalls_is_ended),
        SITE_TEST(test_a_certificate_is_renewed_under_live_connections),
        SITE_TEST(test_tokens_are_reloaded_and_never_logged),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
