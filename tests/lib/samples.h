/* Messages that use every field, in protobuf's text format. */
#pragma once

#define SAMPLE_TICK_BODIES                                                                         \
    "put { id: 1 shape { id: 9 } pose { position: [1, 2, 3] rotation: [0, 1, 0, 0] }"              \
    "      motion: MOTION_STATIC layer: 5 ignore_layers: 6 group: 7 sensor: true"                  \
    "      character { step_height: 1 max_slope: 2 snap_distance: 3 skin: 4 } }"                   \
    "put { id: 2 shape { sphere { radius: 2 } } " SAMPLE_POSE " motion: MOTION_DISCRETE }"

#define SAMPLE_POSE "pose { position: [1, 2, 3] rotation: [0, 1, 0, 0] }"

#define SAMPLE_QUERIES                                                                             \
    "queries { filter { ignore_layers: 3 ignore_bodies: [1, 2] ignore_groups: [7, 8]"              \
    "                   sensors: true }"                                                           \
    "          rewind { from_tick: 4 to_tick: 5 blend: 0.5 } pick: PICK_ALL max_hits: 6"           \
    "          rays { origins: [1, 2, 3, 4, 5, 6] directions: [1, 0, 0, 0, 0, 1]"                  \
    "                 lengths: [10, 20] } }"                                                       \
    "queries { pick: PICK_ANY"                                                                     \
    "          sweeps { shape { id: 9 } starts { positions: [1, 2, 3] rotations: [0, 1, 0, 0] }"   \
    "                   ends { positions: [4, 5, 6] } } }"                                         \
    "queries { overlaps { shape { id: 9 } poses { positions: [4, 5, 6] } max_distance: 2 } }"      \
    "queries { pair { a { body: 1 } b { shape { id: 9 } " SAMPLE_POSE " }"                         \
    "                 detail { manifolds: true } separation: true } }"                             \
    "queries { touching { bodies: [2] detail { curves: true } } }"

#define SAMPLE_TICK                                                                                \
    "tick { number: 12 remove: [1, 2] " SAMPLE_TICK_BODIES                                         \
    "  transforms { ids: [1, 2] positions: [1, 2, 3, 4, 5, 6]"                                     \
    "               rotations: [0, 1, 0, 0, 0, 0, 0, 1] spins: [1, 0, 0, 0, 0, 1] teleports: [2] " \
    "}"                                                                                            \
    "  moves { ids: [1] displacements: [0, 0, 1] }" SAMPLE_QUERIES                                 \
    "  detail { stay: true sites: true } }"

#define SAMPLE_SITES                                                                               \
    "{ features: [FEATURE_EDGE, 9, FEATURE_FACE] parts: [1, 2, 3] elements: [4, 5, 6]"             \
    "  materials: [7, 8, 9] uv: [1, 2, 3, 4, 5, 6] }"

/* The second row is an event from the future. */
#define SAMPLE_CONTACTS                                                                            \
    "contacts { a: [1, 2, 3] b: [4, 5, 6] events: [EVENT_BEGIN, 99, EVENT_STAY]"                   \
    "  times: [0.25, 0.5, 1] distances: [1, 2, -3] normals: [1, 0, 0, 0, 1, 0, 0, 0, 1]"           \
    "  points: [1, 2, 3, 4, 5, 6, 7, 8, 9] on_a " SAMPLE_SITES " on_b " SAMPLE_SITES               \
    "  manifolds { rows: [1, 2] points: [1, 2, 3, 4, 5, 6] normals: [1, 0, 0, 0, 0, 1]"            \
    "              distances: [1, -3] }"                                                           \
    "  curves { row: 1 points: [1, 2, 3] } curves { row: 2 points: [1, 2, 3, 4, 5, 6]"             \
    "                                               closed: true } }"

#define SAMPLE_HITS                                                                                \
    "hits { rows: [0, 0, 0] bodies: [4, 5, 6] distances: [1, 2, 3]"                                \
    "  points: [1, 2, 3, 4, 5, 6, 7, 8, 9] normals: [1, 0, 0, 0, 1, 0, 0, 0, 1]"                   \
    "  sites " SAMPLE_SITES " truncated: [0] }"

#define SAMPLE_RESULT_FIELDS                                                                       \
    "number: 12 " SAMPLE_CONTACTS                                                                  \
    " moves { positions: [1, 2, 3] ground: [8] ground_normals: [0, 1, 0] " SAMPLE_HITS " }"        \
    " answers { " SAMPLE_HITS                                                                      \
    "           rejections { field: 'rays' row: 1 error { code: 1 message: 'bad ray' } } }"        \
    " answers { hits { rows: [0] bodies: [4] } }"                                                  \
    " answers { error { code: CODE_UNIMPLEMENTED message: 'not yet' } }"                           \
    " answers { contacts { a: 1 b: 0 events: EVENT_STAY times: 1 distances: 2"                     \
    "                      normals: [1, 0, 0] points: [1, 2, 3] } separation: [7, 8, 9] }"         \
    " answers { error { code: 77 message: 'from the future' } }"                                   \
    " rejections { field: 'put' row: 1 error { code: CODE_NOT_FOUND message: 'no shape' } }"       \
    " overflow { code: CODE_LIMIT_EXCEEDED message: 'crowded' } compute_microseconds: 34"
