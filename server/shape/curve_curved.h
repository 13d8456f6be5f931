/* Where a curved part crosses another part. */
#pragma once
#include "shape/curve_trace.h"

/* `host` is curved. The maps take each part's frame to a's. */
void curve_cross_curved(tracer *trace, const part *host, const affine *host_map, const part *guest,
                        const affine *guest_map);
