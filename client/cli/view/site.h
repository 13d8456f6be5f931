/* The viewer's addresses: the page's own files, and what the page asks for. */
#pragma once
#include "cli/view/engine.h"
#include "cli/view/subject.h"

enum { SITE_FILE_COUNT = 3 };

typedef struct {
    const session *run;
    view_subject subject;
    view_engine engine;
    struct {
        char *bytes;
        size_t size;
    } files[SITE_FILE_COUNT];
} view_site;

/* Whether or not this works, the site must be closed. */
outcome site_open(session *run, view_site *self);
void site_close(view_site *self);

/* An http_handler, whose context is the site. */
void site_answer(void *context, const http_request *request);
