/* What the two halves of the OBJ reader share: polygons, and free-form surfaces. */
#pragma once
#include "import/readers.h"
#include "import/text.h"

/* The next word of a statement, which ends at a comment and goes on after a backslash. */
bool obj_argument(text *in, word *out);

/* The vertex that a word such as "7" or "-1/2/3" names, from 1, when `known` have been read. */
status obj_vertex_index(const text *in, word corner, long long known, long long *index, error *err);

/* Follows `o` and `g` statements, to tell whether what comes next was asked for. */
typedef struct {
    word name; /* The latest, for messages. */
    bool object_chosen, group_chosen;
} obj_grouping;

void obj_follow_grouping(obj_grouping *grouping, word keyword, text *in, builder *found);

static inline bool obj_takes(const obj_grouping *grouping, const builder *found) {
    return builder_takes_all(found) || grouping->object_chosen || grouping->group_chosen;
}

status obj_read_surfaces(const source *file, builder *found, error *err);
