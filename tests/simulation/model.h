/* What a world must hold, worked out without the engine. Bodies a metre wide stand at whole metres
 * along one line, so two touch if they are neighbours, and penetrate if they share a place. */
#pragma once
#include <stdbool.h>

#include "collide.pb-c.h"

enum { MODEL_BODIES = 16, MODEL_PLACES = 24, MODEL_RAY_START = -5 };

/* The place of the body whose id is the index plus 1, from 1 up; 0 if there is none. */
typedef struct {
    uint8_t places[MODEL_BODIES];
} layout;

/* The contacts as the events so far tell them. */
typedef struct {
    uint8_t closeness[MODEL_BODIES][MODEL_BODIES];
} hearsay;

bool model_was_rejected(const Collide__V1__TickResult *result, const char *field, size_t row);

/* Leaves out the rows that `result` rejects. */
void model_apply(layout *bodies, const Collide__V1__Tick *tick,
                 const Collide__V1__TickResult *result);

size_t model_count_bodies(const layout *bodies);

/* False if an event cannot follow the pair's last one. */
bool model_hear(hearsay *heard, const Collide__V1__Contacts *events);

/* Without `with_depth`, touching and penetrating count as the same. */
bool model_explains(const layout *bodies, const hearsay *heard, bool with_depth);

/* Of a ray along the line from MODEL_RAY_START that picks all. */
bool model_explains_hits(const layout *bodies, const Collide__V1__Hits *hits);
