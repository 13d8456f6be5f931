/* Where on a shape a contact or hit lies, in the terms that the client uploaded. */
#pragma once
#include "shape/part.h"

/* The numbers are those of the protocol's Feature. */
typedef enum { SITE_VERTEX = 1, SITE_EDGE = 2, SITE_FACE = 3 } site_feature;

typedef struct {
    site_feature feature;
    uint32_t part, element, material;
    float uv[2];
} site;

/* `point` is on that piece, and `outward` is the unit normal there; both in the shape's frame. */
site site_of(const part *of, uint32_t piece, dvec3 point, dvec3 outward);
