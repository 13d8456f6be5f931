/* What the viewer shows: a live world, a recording, or a model as a recording of one tick. */
#pragma once
#include "cli/model.h"

#define SUBJECT_MODEL_OPTIONS (WITH(AS) | FILE_OPTIONS)

typedef struct {
    int recording; /* Its descriptor, or -1 for a live world. */
    char *about;   /* JSON for the page: its kind, name and materials. */
} view_subject;

/* Fails here, where the user is, if the page would find nothing to show. Whether or not this works,
 * the subject must be closed. */
outcome subject_open(session *run, view_subject *self);
void subject_close(view_subject *self);
