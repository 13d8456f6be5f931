/* Pairs of cores whose signed distance needs no iteration. */
#pragma once
#include "geometry/cores.h"

/* False if these two have no closed form at this pose. */
bool closed_form_proximity(const core_pair *pair, proximity *found);

/* The same for the depth of b in a, which must be a triangle. */
bool closed_form_depth(core_pair *pair, proximity *found);
