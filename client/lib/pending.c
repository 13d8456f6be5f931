#include "lib/pending.h"

#include <inttypes.h>

#include "base/macros.h"
#include "lib/query.h"

typedef struct {
    cld_query_kind kind;
    cld_pick pick;
    size_t rows;
} pending_query;

struct pending_request {
    uint64_t id;
    cld_message_kind reply;
    size_t move_count;
    LIST(pending_query) queries;
};

static cld_message_kind reply_to(cld_request_kind kind) {
    switch (kind) {
    case CLD_REQUEST_OPEN:
        return CLD_MESSAGE_OPENED;
    case CLD_REQUEST_GET_STATUS:
        return CLD_MESSAGE_STATUS;
    case CLD_REQUEST_REGISTER_SHAPE:
        return CLD_MESSAGE_SHAPE_INFO;
    case CLD_REQUEST_TICK:
        return CLD_MESSAGE_TICK_RESULT;
    case CLD_REQUEST_ASK:
        return CLD_MESSAGE_ANSWERS;
    default:
        return CLD_MESSAGE_DONE;
    }
}

static cld_queries queries_of(const cld_request *request) {
    if (request->kind == CLD_REQUEST_TICK) {
        return (cld_queries){request->tick.queries, request->tick.query_count};
    }
    return request->kind == CLD_REQUEST_ASK ? request->ask : (cld_queries){0};
}

static pending_request *spare_request(pending_set *set) {
    if (set->live == set->requests.count) {
        if (!LIST_RESERVE(NULL, &set->requests, 1)) {
            return NULL;
        }
        LIST_PUSH(&set->requests, (pending_request){0});
    }
    pending_request *spare = &set->requests.items[set->live];
    spare->queries.count = 0;
    return spare;
}

cld_code pending_add(pending_set *set, uint64_t id, const cld_request *request, failure *why) {
    const cld_queries asked = queries_of(request);
    pending_request *entry = spare_request(set);
    if (entry == NULL || !LIST_RESERVE(NULL, &entry->queries, asked.query_count) ||
        !table_reserve(&set->by_id, 1)) {
        return failure_no_memory(why, "a request");
    }
    entry->id = id;
    entry->reply = reply_to(request->kind);
    entry->move_count = request->kind == CLD_REQUEST_TICK ? request->tick.moves.count : 0;
    for (size_t i = 0; i < asked.query_count; i++) {
        const cld_query *query = &asked.queries[i];
        LIST_PUSH(&entry->queries, (pending_query){query->kind, query->pick, query_rows(query)});
    }
    table_put(&set->by_id, id, (uint32_t)set->live++);
    return CLD_OK;
}

static bool all_below(const uint32_t *rows, size_t count, size_t limit) {
    for (size_t i = 0; i < count; i++) {
        if (rows[i] >= limit) {
            return false;
        }
    }
    return true;
}

/* These return what is wrong, or NULL. */
static const char *answer_fault(const pending_query *query, const cld_answer *answer) {
    const cld_hits *hits = &answer->hits;
    if (!all_below(hits->rows, hits->count, query->rows) ||
        !all_below(hits->truncated, hits->truncated_count, query->rows)) {
        return "a hit for a row that was not asked";
    }
    if (hits->count > 0 && hits->distances == NULL && query->pick != CLD_PICK_ANY) {
        return "hits without distances";
    }
    const bool refused = answer->error.code != CLD_OK || answer->rejection_count > 0;
    if (query->kind == CLD_QUERY_PAIR && !refused && answer->contacts.count != 1) {
        return "other than one row for a pair";
    }
    return NULL;
}

static const char *answers_fault(const pending_request *entry, const cld_answer *answers,
                                 size_t count) {
    const char *fault = count == entry->queries.count ? NULL : "the wrong number of answers";
    for (size_t i = 0; fault == NULL && i < count; i++) {
        fault = answer_fault(&entry->queries.items[i], &answers[i]);
    }
    return fault;
}

static const char *response_fault(const pending_request *entry, const cld_message *response) {
    if (response->kind != entry->reply) {
        return response->kind == CLD_MESSAGE_ERROR ? NULL : "the wrong kind of message";
    }
    if (response->kind == CLD_MESSAGE_ANSWERS) {
        return answers_fault(entry, response->answers.answers, response->answers.answer_count);
    }
    if (response->kind == CLD_MESSAGE_TICK_RESULT) {
        const cld_tick_result *result = &response->tick_result;
        return result->moves.count == entry->move_count
                   ? answers_fault(entry, result->answers, result->answer_count)
                   : "the wrong number of moves";
    }
    return NULL;
}

cld_code pending_settle(pending_set *set, const cld_message *response, failure *why) {
    const uint64_t id = response->request;
    const uint32_t index = table_get(&set->by_id, id);
    if (index == TABLE_MISSING) {
        return failure_set(why, CLD_BAD_RESPONSE,
                           "the server answered request %" PRIu64 ", which is not waiting", id);
    }
    pending_request *requests = set->requests.items;
    const char *fault = response_fault(&requests[index], response);
    if (fault != NULL) {
        return failure_set(why, CLD_BAD_RESPONSE, "the server answered request %" PRIu64 " with %s",
                           id, fault);
    }
    table_remove(&set->by_id, id);
    set->live--;
    if (index != set->live) {
        SWAP(requests[index], requests[set->live]);
        table_put(&set->by_id, requests[index].id, index);
    }
    return CLD_OK;
}

void pending_free(pending_set *set) {
    for (size_t i = 0; i < set->requests.count; i++) {
        LIST_FREE(&set->requests.items[i].queries);
    }
    LIST_FREE(&set->requests);
    table_free(&set->by_id);
    *set = (pending_set){0};
}
