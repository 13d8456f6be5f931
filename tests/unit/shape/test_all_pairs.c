/* Every shape against every shape for every query, judged by the oracle. Pairs with a curved shape
 * have seeds of their own, and COLLIDE_SHAPES=flat or curved runs only one family. COLLIDE_CASES
 * says how many cases to run and COLLIDE_SEED which is the first; a case depends on nothing but its
 * seed. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "unit/geometry/expect.h"
#include "unit/shape/trial.h"

static const struct {
    const char *name;
    void (*judge)(trial *t);
} queries[] = {
    {"contact", judge_contact},
    {"reach", judge_reach},
    {"separation", judge_separation},
    {"invariance", judge_invariance},
    {"first touch", judge_first_touch},
    {"cast", judge_cast},
    {"ray", judge_ray},
};

enum {
    ALL_KINDS = SPECIMEN_KINDS + SPECIMEN_CURVED_KINDS,
    MAX_FAULTS_SHOWN = 40,
    LOOKS_FOR_A_POSE = 20000,
    LOOKS_FOR_A_VERDICT = 200000,
};

typedef struct {
    const char *name;
    void (*make_pair)(shop *place, specimen pair[2], uint64_t number, random_source *rng);
    /* Building two shapes takes longer than most queries, so a run of seeds shares them. */
    uint64_t cases_per_pair;
    uint64_t usual_pairs;
    uint64_t usual_stride; /* The quick run takes one seed in this many. */
} family;

static void make_flat_pair(shop *place, specimen pair[2], uint64_t number, random_source *rng) {
    specimen_make(&pair[0], (uint32_t)(number % SPECIMEN_KINDS), place, rng);
    specimen_make(&pair[1], (uint32_t)(number / SPECIMEN_KINDS % SPECIMEN_KINDS), place, rng);
}

/* Two of a kind are often twins, whose surfaces can coincide. */
static void make_curved_pair(shop *place, specimen pair[2], uint64_t number, random_source *rng) {
    const uint32_t curved = SPECIMEN_KINDS + (uint32_t)(number % SPECIMEN_CURVED_KINDS);
    const uint32_t other = (uint32_t)(number / SPECIMEN_CURVED_KINDS % ALL_KINDS);
    const bool second = random_below(rng, 3) == 0;
    const bool twins = curved == other && random_below(rng, 3) > 0;
    random_source again = *rng;
    specimen_make(&pair[second], curved, place, rng);
    specimen_make(&pair[!second], other, place, twins ? &again : rng);
}

static const family flat_pairs = {"flat", make_flat_pair, 6 * ARRAY_COUNT(queries),
                                  (uint64_t)2 * SPECIMEN_KINDS *SPECIMEN_KINDS, 1};
static const family curved_pairs = {"curved", make_curved_pair, ARRAY_COUNT(queries),
                                    (uint64_t)SPECIMEN_CURVED_KINDS *ALL_KINDS, 4};

typedef struct {
    uint64_t cases, wrong, undecided;
} score;

static score run_cases(shop *place, const family *kinds, uint64_t first, uint64_t count,
                       uint64_t stride) {
    specimen pair[2];
    trial t;
    score total = {0};
    for (uint64_t seed = first; seed - first < count; seed += stride, total.cases++) {
        if (seed == first || seed % kinds->cases_per_pair < stride) {
            const uint64_t number = seed / kinds->cases_per_pair;
            shop_clear(place);
            kinds->make_pair(place, pair, number, &(random_source){~number});
        }
        mosaic_limit_looks(LOOKS_FOR_A_POSE);
        trial_start(&t, place, pair, seed);
        mosaic_limit_looks(LOOKS_FOR_A_VERDICT);
        queries[seed % ARRAY_COUNT(queries)].judge(&t);
        if (mosaic_gave_up()) {
            total.undecided++;
        } else if (t.fault[0] != '\0' && total.wrong++ < MAX_FAULTS_SHOWN) {
            print_message("COLLIDE_SHAPES=%s COLLIDE_CASES=1 COLLIDE_SEED=%" PRIu64
                          ": %s, %s%s (%g), %s%s (%g): %s\n",
                          kinds->name, seed, queries[seed % ARRAY_COUNT(queries)].name,
                          pair[0].scaled ? "scaled " : "", pair[0].kind, pair[0].size,
                          pair[1].scaled ? "scaled " : "", pair[1].kind, pair[1].size, t.fault);
        }
    }
    return total;
}

static void run_family(shop *place, const family *kinds) {
    const uint64_t count =
        trial_setting("COLLIDE_CASES", kinds->usual_pairs * kinds->cases_per_pair);
    const score total = run_cases(place, kinds, trial_setting("COLLIDE_SEED", 0), count,
                                  getenv("COLLIDE_CASES") == NULL ? kinds->usual_stride : 1);
    print_message("%" PRIu64 " %s cases, %" PRIu64 " wrong, %" PRIu64 " too fine for the oracle\n",
                  total.cases, kinds->name, total.wrong, total.undecided);
    assert_int_equal(total.wrong, 0);
    assert_in_range(total.undecided, 0, total.cases / 40);
}

typedef struct {
    const char *name;
    uint64_t seed;
} rare_case;

static void run_rare_cases(shop *place, const family *kinds, const rare_case *cases, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const score total = run_cases(place, kinds, cases[i].seed, 1, 1);
        EXPECT(total.wrong + total.undecided == 0, "%s", cases[i].name);
    }
}

static void test_every_query_on_flat_pairs_agrees_with_the_oracle(void **state) {
    run_family(*state, &flat_pairs);
}

static void test_every_query_on_curved_pairs_agrees_with_the_oracle(void **state) {
    run_family(*state, &curved_pairs);
}

/* These are too rare for a quick run to meet. Changing how cases are drawn voids the seeds. */
static void test_rare_flat_cases_that_once_went_wrong(void **state) {
    static const rare_case cases[] = {
        {"closest points that drift across a wide gap", 183799},
        {"a walk that stops on a hull's sliver", 101390},
        {"a touch taken for a gap", 1396304},
        {"a touch taken for a gap, with a warm cache", 1810217},
        {"the point of a bare touch", 166915},
        {"a speck on a huge cylinder's axis", 806043},
        {"a hull's sliver that tilts a ray's normal", 2408979},
        {"a huge spin that overshoots", 108259},
        {"a cast's point left behind by going back in time", 113034},
        {"a way out by a solid's inner side", 384664},
        {"a way out that a seam tilts", 208521},
        {"a way out whose point is left behind", 2055403},
        {"a touch in a solid's crevice", 2093390},
        {"a bare gap at a solid's corner", 5028784},
        {"a separation along a wall", 169150},
        {"a centre in a triangle's plane", 1499627},
        {"a triangle that spans a valley", 1819132},
        {"a triangle hidden by a way out between two surfaces", 1834315},
        {"ways out of a dented solid that nearly tie", 2181700},
        {"a way out that depends on which facet is met first", 7346608},
        {"a shorter way out beside the first one found", 9551916},
        {"the point of a cast that was shifted to get by", 6029007},
        {"a cast through a solid's corner that presses on nothing", 9193553},
        {"a sliver of a simplex on a huge cylinder", 7878455},
        {"a needle that all but touches a long line", 1967553},
        {"a ray that grazes a cone's side", 3182731},
        {"a separation from a huge hull that is not quite flat", 4642227},
        {"a hull through two faces of a dented solid", 3327044},
        {"a small face that tilts a huge flat hull's normal", 4831232},
        {"a pressing cast that reported a gap", 4878893},
        {"a point deep in a solid, straight under a seam", 6423571},
        {"a shallow valley in a solid", 8244449},
        {"a capsule in a dent, with every region asked for", 9473341},
        {"a mesh in a compound's joint, judged by one of its triangles", 5904325},
        {"a long segment in a small triangle's plane", 420759},
        {"a hull that is best moved clear of a whole small mesh", 403298},
        {"a ghost that only a passed-over triangle clears", 5356613},
        {"a ghost that only the merged side of a faint valley clears", 7235889},
    };
    run_rare_cases(*state, &flat_pairs, cases, ARRAY_COUNT(cases));
}

static void test_rare_curved_cases_that_once_went_wrong(void **state) {
    static const rare_case cases[] = {
        {"a way out of a dimple that does not settle", 360},
        {"a thin solid that is taken to be open", 7028},
        {"a cube that is taken for a ball", 500451},
        {"a bare ring that is taken for a ball", 8302},
        {"a face's normal across a very wide gap", 503776},
        {"a sheet that reaches deep into a solid", 3563},
        {"a sheet that is wedged in a cave", 5670},
        {"a shallow corner beside a rim", 8928},
        {"a crossing far from the middle of a flat cell", 20001},
        {"a thin drum whose seam is lost", 27237},
        {"two wires that only touch", 27216},
        {"two crossings in one pair of leaves", 29729},
        {"a point that slides from just inside a sheet", 30595},
        {"a slide that is blocked inside a frame", 1402775},
        {"a way out down a narrow funnel", 716187},
        {"a solid too small for the oracle's finest tiles", 47929},
        {"a bare touch in a pipe, measured as a deep one", 2003979},
        {"a crossing that a corner's tiny gap hides", 2008531},
        {"twin balls that a tiny gap shows as apart", 2022190},
        {"a point beside the cusp of a torus without a hole", 2022387},
        {"a way out over a bowl's rim", 3000326},
        {"a separation that leaves a second place just touching", 3009680},
        {"a small sheet that is best moved off a flat hull's face", 4004511},
    };
    run_rare_cases(*state, &curved_pairs, cases, ARRAY_COUNT(cases));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        SHOP_TEST(test_every_query_on_flat_pairs_agrees_with_the_oracle),
        SHOP_TEST(test_rare_flat_cases_that_once_went_wrong),
        SHOP_TEST(test_every_query_on_curved_pairs_agrees_with_the_oracle),
        SHOP_TEST(test_rare_curved_cases_that_once_went_wrong),
    };
    const char *only = getenv("COLLIDE_SHAPES");
    if (only != NULL && strcmp(only, "flat") != 0 && strcmp(only, "curved") != 0) {
        print_error("COLLIDE_SHAPES is '%s', but must be flat or curved\n", only);
        return 2;
    }
    if (only != NULL) {
        cmocka_set_test_filter(strcmp(only, "flat") == 0 ? "*_flat_*" : "*_curved_*");
    }
    return cmocka_run_group_tests(tests, NULL, NULL);
}
