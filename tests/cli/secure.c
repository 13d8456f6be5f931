/* The command against a daemon that wants TLS and a token. */
#include <stdlib.h>

#include "cli/program.h"
#include "support/certificate.h"
#include "support/daemon.h"
#include "support/test.h"

#define SECRET "0123456789abcdef"

static void test_every_way_in_carries_the_token_over_tls(void **state) {
    (void)state;
    test_folder folder;
    folder_create(&folder);
    const certificate_files files = certificate_issue(&folder, "a", "IP:127.0.0.1", 1);
    const char *config = folder_write(
        &folder, "conf", "token = " SECRET "\ntls_certificate = a.pem\ntls_key = a.key\n");
    test_daemon daemon;
    assert_true(test_daemon_start_with(
        &daemon, (const char *[]){"--config", config, "--listen", "tls:127.0.0.1:0", NULL}));
    program_server = daemon.address;

    expect_complaint(4, "status --token " SECRET, "--tls-ca-file");
    expect_complaint(1, "status --tls-skip-verify", "COLLIDE_TOKEN");
    setenv("COLLIDE_TLS_CA_FILE", files.authority, 1);
    expect_complaint(4, "status --tls-server-name other.test", "hostname mismatch");
    expect_output("status --json --token " SECRET, "{'worlds': []}");
    setenv("COLLIDE_TOKEN", SECRET, 1);
    program_run(0, "put 1 sphere:1 -w arena");
    expect_output("ray -5,0,0 1,0,0 -w arena --json", "{'hits': [{'distance': 4}]}");
    program_run(0, "distance sphere:1 sphere:1 --at-b 3,0,0");
    program sender;
    program_start(&sender, "send");
    fputs("{\"open\": {\"world\": \"arena\", \"mode\": \"OPEN_MODE_JOIN\"}}\n", sender.in);
    program_finish(&sender, 0);
    expect_text(sender.printed, "opened");
    assert_int_equal(test_daemon_stop(&daemon), 0);
    folder_remove(&folder);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_way_in_carries_the_token_over_tls),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
