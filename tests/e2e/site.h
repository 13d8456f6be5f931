/* A real daemon for the length of one test, and connections to it. The test fails unless the daemon
 * then exits cleanly, which under a sanitizer also means without a report. */
#pragma once
#include "support/daemon.h"
#include "support/folder.h"
#include "unit/service/peer.h"

enum { SITE_MAX_PEERS = 96 };

typedef struct {
    peer speaker;
    int fd;
} site_peer;

typedef struct {
    test_daemon daemon;
    test_folder files;
    site_peer peers[SITE_MAX_PEERS];
    size_t peer_count;
} site;

int site_set_up(void **state); /* Without a daemon, which is left to `site_start`. */
int site_set_up_unix(void **state);
int site_set_up_tcp(void **state);
int site_tear_down(void **state);

#define SITE_TEST(test) cmocka_unit_test_setup_teardown(test, site_set_up, site_tear_down)
#define UNIX_TEST(test)                                                                            \
    { #test " (unix)", test, site_set_up_unix, site_tear_down, NULL }
#define TCP_TEST(test)                                                                             \
    { #test " (tcp)", test, site_set_up_tcp, site_tear_down, NULL }

/* Starts the daemon with this in its file. It takes a free port, unless that begins with `listen`.
 */
void site_start(site *place, const char *configuration);

/* Rewrites the file, sends SIGHUP, and waits for this in the log. */
void site_reload(site *place, const char *configuration, const char *expected);

peer *site_connect(site *place);
peer *site_connect_to(site *place, const char *address);

/* Connects, and sends this Open. */
peer *site_open(site *place, request *open);

int site_socket(peer *speaker);
void site_disconnect(peer *speaker);

/* Plays a short match in a new world. */
void site_expect_service(site *place);
