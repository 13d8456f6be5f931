/* The curved kinds of specimen. Each fills in `kind`, `built` and `form`, and is within about
 * `size` of its origin. */
#pragma once
#include "unit/shape/specimen.h"

typedef void curved_maker(specimen *made, dvec3 size, shop *place, random_source *rng);

curved_maker specimen_torus, specimen_sheet, specimen_turned_surface, specimen_turned_solid;
curved_maker specimen_smooth_implicit, specimen_cut_implicit, specimen_singular_implicit;
