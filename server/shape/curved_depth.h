/* How deep a curved part and another are in each other. */
#pragma once
#include "shape/curved_near.h"
#include "shape/regions.h"

/* Adds the way out to the findings, and returns an offset at which b is just clear, or 0 if they
 * are regions of a sheet. `at` is where they cross, or else are nearest. The pair's pose is left
 * changed. */
dvec3 curved_depth(curved_pair *pair, const encounter *at, findings *found);
