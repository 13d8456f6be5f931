/* The queries that ask, row by row, what something hits: rays, sweeps and overlaps. */
#pragma once
#include "world/state.h"

typedef struct {
    uint64_t body;
    uint32_t row;
    double distance;
    dvec3 point, normal;
    site where;
} hit;

/* One row of a query, being answered. */
typedef struct {
    const world *space;
    const query *question;
    const table *ignored; /* The filter's bodies. */
    workspace *work;
    size_t row;
    double limit; /* Hits beyond this are of no more use. */
    bool done;

    arena *memory;
    LIST(hit) hits; /* Of earlier rows too. */
    size_t first_of_row;
} hit_search;

/* What tells one kind of query from another. */
typedef struct {
    const char *field;
    size_t rows;
    /* Checks the row's values. Unless `search` is NULL, it then looks for the row's hits. */
    status (*answer_row)(const query *question, size_t row, hit_search *search, error *err);
} hit_query;

void hits_answer(const world *space, const query *question, const hit_query *kind, worker *self,
                 arena *out, answer *reply);

/* Whether the filter lets this row see the body. */
static inline bool hits_may_see(const hit_search *search, const body *candidate) {
    const query_filter *filter = &search->question->filter;
    return (filter->ignore_layers >> candidate->layer & 1) == 0 &&
           (filter->sensors || !candidate->sensor) &&
           (filter->ignore_groups == NULL || candidate->group == 0 ||
            candidate->group != filter->ignore_groups[search->row]) &&
           table_get(search->ignored, candidate->id) == TABLE_MISSING;
}

/* Offers a hit on a piece of `target`, with its point and normal in that body's frame. */
void hits_offer(hit_search *search, const body *target, double distance, const part *of,
                uint32_t piece, dvec3 point, dvec3 normal);

void query_rays(const world *space, const query *question, worker *self, arena *out, answer *reply);
void query_sweeps(const world *space, const query *question, worker *self, arena *out,
                  answer *reply);
void query_overlaps(const world *space, const query *question, worker *self, arena *out,
                    answer *reply);
