/* The transport of the soak's lines: TCP connections to one daemon, which never block. */
#pragma once
#include "simulation/line.h"

void sockets_start(const char *address);

/* Takes what has come for every line that is being read. */
void sockets_receive(void);

void sockets_send(line *self);

/* The value of a line of the daemon's /metrics, which `http_address` serves. */
double sockets_read_metric(const char *http_address, const char *name);

/* A new line is being read. */
void sockets_set_reading(line *self, bool reading);
