/* An engine in this process, which measures what the page shows beyond the match's own results:
 * contact points, curves, misses and hierarchies. So looking closely costs the match nothing, and
 * works on a recording too. Any thread may call these. */
#pragma once
#include "cli/view/http.h"
#include "lib/link.h"

typedef struct {
    pthread_mutex_t lock;
    server_link *link; /* NULL until it is needed. */
} view_engine;

void engine_close(view_engine *self);

/* The body is one Request, to register a shape or to ask. The reply is its Response. */
void engine_answer(view_engine *self, const http_request *request);

/* The body is a Shape that names no other. The reply has seven floats for each box of its
 * hierarchy: the depth from 1, and the lowest and the highest corner. */
void engine_list_boxes(const http_request *request);
