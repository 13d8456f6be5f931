/* A real daemon with one worker, and its clients. Any failure stops it, and is fatal. */
#pragma once
#include <collide/collide.h>
#include <time.h>

#include "shape/spec.h"
#include "support/daemon.h"

typedef struct {
    test_daemon child;
    clockid_t clock;
} remote;

/* A NULL `listen` is a Unix socket. */
void remote_start(remote *far, const char *listen);
void remote_stop(remote *far);

/* Of its whole process. */
double remote_cpu_seconds(const remote *far);

/* A new client, in a private world. */
cld_client *remote_open(remote *far, const char *address, cld_settings settings);

/* The level becomes shape LEVEL_ID, and the others are numbered from 1. */
void remote_register(remote *far, cld_client *client, const shape_spec *level,
                     const shape_spec *shapes, size_t count);

/* A row or a query that is left out is a failure too. */
const cld_tick_result *remote_tick(remote *far, cld_client *client, const cld_tick_input *input);
