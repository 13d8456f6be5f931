#include "simulation/stage.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

void stage_fail(const stage *scene, const char *file, int line, const char *what) {
    fflush(stdout);
    fprintf(stderr, "%s:%d: with seed %" PRIu64 ", not so: %s\n", file, line, scene->seed, what);
    abort();
}

match *stage_add_match(stage *scene) {
    match *added = BUDGET_NEW(NULL, match);
    EXPECT(scene, added != NULL && LIST_RESERVE(NULL, &added->ticks, 1));
    EXPECT(scene, LIST_RESERVE(NULL, &scene->matches, 1));
    snprintf(added->name, sizeof added->name, "match-%zu", scene->matches.count);
    LIST_PUSH(&added->ticks, (match_tick){0});
    LIST_PUSH(&scene->matches, added);
    scene->tally.matches++;
    return added;
}

void stage_excuse(stage *scene, const Collide__V1__Error *refusal, uint64_t since) {
    if (refusal->code != COLLIDE__V1__CODE__CODE_LIMIT_EXCEEDED || scene->failures == since) {
        fprintf(stderr, "code %d: %s\n", refusal->code, refusal->message);
        stage_fail(scene, __FILE__, __LINE__, "that refusal has a cause");
    }
    scene->tally.refusals++;
}

void stage_print_tally(const stage_tally *tally) {
    printf("%" PRIu64 " matches, %" PRIu64 " ticks, %" PRIu64 " events, %" PRIu64
           " updates, %" PRIu64 " answers\n",
           tally->matches, tally->ticks, tally->events, tally->updates, tally->answers);
    printf("%" PRIu64 " resumes, %" PRIu64 " repeated ticks, %" PRIu64 " fenced owners, %" PRIu64
           " lagging subscribers\n",
           tally->resumes, tally->repeats, tally->fencings, tally->lags);
    printf("%" PRIu64 " overflows, %" PRIu64 " refusals for memory, %" PRIu64 " lost worlds\n",
           tally->overflows, tally->refusals, tally->lost_worlds);
}

void stage_clear(stage *scene) {
    for (size_t i = 0; i < scene->matches.count; i++) {
        LIST_FREE(&scene->matches.items[i]->ticks);
        budget_free(scene->matches.items[i]);
    }
    LIST_FREE(&scene->matches);
    arena_free(&scene->messages);
    *scene = (stage){.tally = scene->tally};
}
