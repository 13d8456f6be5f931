/* A client that is silent or sends garbage, and never looks at what comes back. */
#pragma once
#include "simulation/line.h"

/* Hangs up, connects again and does something else wrong. */
void vandal_act(line *through, stage *scene);
