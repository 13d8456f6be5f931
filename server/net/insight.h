/* What the daemon tells its operator about the service: HTTP pages, and lines in the log. */
#pragma once
#include <stdio.h>

#include "service/service.h"

/* Writes /healthz, /readyz or /metrics, and returns the HTTP status code. */
int insight_page(const service *host, const service_limits *limits, const char *path, FILE *body);

/* The event's client, if it has one, must be one of connection.h's. */
void insight_log(const service_event *event);
