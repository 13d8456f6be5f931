/* The metrics, in Prometheus's text format. No label comes from a client. */
#pragma once
#include <stdio.h>

#include "service/metrics.h"

void exposition_write(FILE *out, const service_metrics *now, const service_limits *limits);
