/* The requests that have no response yet, and what each response must look like. A game indexes
 * its own arrays by the rows of a result, so those are checked against what it asked.
 * A zeroed set is empty. */
#pragma once
#include "base/list.h"
#include "base/table.h"
#include "lib/failure.h"

typedef struct pending_request pending_request;

typedef struct {
    /* Those from `live` on are spare, and keep their memory for the next request. */
    LIST(pending_request) requests;
    size_t live;
    table by_id;
} pending_set;

cld_code pending_add(pending_set *set, uint64_t id, const cld_request *request, failure *why);

/* Removes the request that `response` answers, or says how it fails to answer any. */
cld_code pending_settle(pending_set *set, const cld_message *response, failure *why);

void pending_free(pending_set *set);
