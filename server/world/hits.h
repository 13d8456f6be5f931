/* The queries that ask, row by row, what something hits: rays, sweeps and overlaps. */
#pragma once
#include "shape/flock.h"
#include "world/hit_columns.h"
#include "world/moment.h"

/* One row of a query, being answered. */
typedef struct {
    const moment *when;
    const query *question;
    const table *ignored; /* The filter's bodies. */
    workspace *work;
    size_t row;
    double limit; /* Hits beyond this are of no more use. */
    bool done;
    bool rejected; /* Its values are bad. */
    LIST(hit) hits;
} hit_search;

/* What tells one kind of query from another. */
typedef struct {
    const char *field;
    /* Looks for the hits of up to FLOCK_SIZE rows, or rejects them. */
    void (*answer_rows)(hit_search *searches, uint32_t count);
    /* Says what was wrong with a rejected row. */
    void (*explain)(const query *question, size_t row, error *err);
} hit_query;

extern const hit_query query_rays, query_sweeps, query_overlaps;

/* A query to be answered. The caller sets the first group of fields. */
typedef struct {
    moment when;
    const query *question;
    const hit_query *kind;
    size_t rows;
    answer *reply;

    size_t first_row; /* Counting those of the jobs before it. */
    table ignored;
    struct chunk_result *chunks;
    bool out_of_memory;
} hit_job;

/* The rows of all the jobs make one loop, so that many small queries share workers as well. */
void hits_answer(hit_job *jobs, size_t count, worker *self, arena *out);

/* Whether the filter lets this row see the body. */
static inline bool hits_may_see(const hit_search *search, const body *candidate) {
    const query_filter *filter = &search->question->filter;
    return (filter->ignore_layers >> candidate->layer & 1) == 0 &&
           (filter->sensors || !candidate->sensor) &&
           (filter->ignore_groups == NULL || candidate->group == 0 ||
            candidate->group != filter->ignore_groups[search->row]) &&
           table_get(search->ignored, candidate->id) == TABLE_MISSING;
}

/* Most levels are not, which spares turning each ray and each hit. */
static inline bool body_is_turned(const body *target) {
    return dvec3_norm2(target->at.rotation.v) > 0;
}

/* Offers a hit on a piece of `target`, with its point and normal in that body's frame. */
void hits_offer(hit_search *search, const body *target, double distance, const part *of,
                uint32_t piece, dvec3 point, dvec3 normal);

/* The same for a caller that knows the site: it is to fill in the one returned, unless NULL. */
site *hits_offer_unsited(hit_search *search, const body *target, double distance, dvec3 point,
                         dvec3 normal);

/* A row, by its place among those being answered, and a body that it may hit. */
typedef struct {
    uint32_t search;
    const body *target;
} hit_candidate;

/* Rows that each travel along a beam. Set the first fields, and embed the struct in whatever the
 * two functions need. */
typedef struct hit_beams {
    hit_search *searches;
    uint32_t count;
    bvh_beam (*beam_of)(const struct hit_beams *beams, uint32_t search);
    /* Offers the hits on one or more bodies. No row is there twice. */
    void (*try_bodies)(struct hit_beams *beams, const hit_candidate *candidates, uint32_t count);

    flock group;
} hit_beams;

/* Tries each row on the bodies that it may see and whose boxes it meets within its limit. */
void hits_search_along(hit_beams *beams);
