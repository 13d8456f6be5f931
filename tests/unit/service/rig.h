/* A service without sockets, on a clock that the test moves. It is polled only while a peer waits,
 * so requests that are sent one after another all arrive before any is collected. */
#pragma once
#include <semaphore.h>

#include "service/service.h"
#include "unit/service/peer.h"

enum { RIG_WORKERS = 2, RIG_MAX_PEERS = 32 };

typedef struct rig rig;

typedef struct {
    peer speaker;
    rig *bench;
    service_client *client;
} rig_peer;

struct rig {
    service *host;
    unsigned workers; /* These two are for the next restart. */
    bool shared;
    sem_t woken;
    uint64_t now_ms;
    rig_peer peers[RIG_MAX_PEERS];
    size_t peer_count;
};

int rig_set_up(void **state);
int rig_tear_down(void **state);
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)

/* Replaces the service, and ends its peers. False if it could not start within these limits. */
bool rig_restart(rig *bench, const service_limits *limits);

peer *rig_connect(rig *bench);

/* Connects, and sends this Open. */
peer *rig_open(rig *bench, request *open);

service_client *rig_client(peer *speaker);
void rig_disconnect(peer *speaker);

/* Waits for a worker to finish something, and polls. */
void rig_step(rig *bench);
void rig_pass_time(rig *bench, uint64_t ms);
