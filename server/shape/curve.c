#include "shape/curve.h"

void shape_curves(const shape *a, const shape *b, const pose *b_in_a, workspace *work, arena *out,
                  curve_list *found) {
    (void)a, (void)b, (void)b_in_a, (void)work, (void)out;
    *found = (curve_list){0}; /* Not traced yet. */
}
