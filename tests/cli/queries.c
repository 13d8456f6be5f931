/* Picks, filters, rewinds, contacts and characters through `collide`, against a daemon. */
#include "base/macros.h"
#include "cli/program.h"
#include "support/daemon.h"

static test_daemon server;

static int set_up(void **state) {
    program_server = server.address;
    return scratch_enter(state) == 0 && test_daemon_start(&server, NULL, 1) ? 0 : -1;
}

static int tear_down(void **state) {
    return test_daemon_stop(&server) | scratch_leave(state);
}

static void test_picks_and_filters(void **state) {
    (void)state;
    static const struct {
        const char *line, *hits;
    } cases[] = {
        {"ray -9,0,0 1,0,0", "{'body':'1','distance':8}"},
        {"ray -9,0,0 1,0,0 --all", "{'body':'1'},{'body':'3'},{'body':'4'}"},
        {"ray -9,0,0 1,0,0 --max-hits 2", "{'body':'1'},{'body':'3'}"},
        {"ray -9,0,0 1,0,0 --any --length 9", "{'body':'1'}"},
        {"ray -9,0,0 1,0,0 --ignore-group 7", "{'body':'3'}"},
        {"ray -9,0,0 1,0,0 --ignore-group 7 --sensors", "{'body':'2'}"},
        {"ray -9,0,0 1,0,0 --ignore-layers 5,63 --ignore-bodies 8,1", "{'body':'4'}"},
        {"sweep sphere:1 -9,0,0 11,0,0 --ignore-bodies 1", "{'body':'3','fraction':0.65}"},
        {"overlap sphere:0 7.25,0,0", ""},
        {"overlap sphere:0 7.25,0,0 --max-distance 2",
         "{'body':'3','distance':0.25},{'body':'4','distance':0.75}"},
        {"overlap capsule:0.1,1 7.25,0,0 --rotation z:90 --max-hits 1",
         "{'body':'3','distance':-0.85,'normal':[1,0,0]}"},
    };
    program_run(0, "put 1 sphere:1 --group 7 -w row");
    program_run(0, "put 2 sphere:1 --at 3,0,0 --sensor -w row");
    program_run(0, "put 3 sphere:1 --at 6,0,0 --layer 63 -w row");
    program_run(0, "put 4 sphere:1 --at 9,0,0 -w row");
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        char line[128];
        char pattern[128];
        snprintf(line, sizeof line, "%s -w row --json", cases[i].line);
        snprintf(pattern, sizeof pattern, "{'hits':[%s]}", cases[i].hits);
        expect_output(line, pattern);
    }
    assert_string_equal(program_run(0, "overlap sphere:1 0,1,0 --any -w row")->printed,
                        "BODY\n1\n");
    expect_complaint(0, "ray -9,0,0 1,0,0 --max-hits 2 -w row", "only the nearest 2");
}

static void test_rewind(void **state) {
    (void)state;
    program_run(0, "put 1 sphere:1 --at 11,0,0 --history-ticks 4 -w past");
    program_run(0, "move 1 15,0,0 -w past");
    program_run(0, "move 1 31,0,0 -w past");
    program_run(0, "remove 1 -w past");
    expect_output("ray 0,0,0 1,0,0 -w past --json", "{'hits':[]}");
    expect_output("ray 0,0,0 1,0,0 --rewind 1 -w past --json", "{'hits':[{'distance':10}]}");
    expect_output("ray 0,0,0 1,0,0 --rewind 1.25 -w past --json", "{'hits':[{'distance':11}]}");
    expect_output("ray 0,0,0 1,0,0 --rewind 4.0 -w past --json", "{'hits':[]}");
    expect_output("overlap sphere:1 21,0,1 --rewind 1,3,0.5 -w past --json",
                  "{'hits':[{'distance':-1}]}");
    expect_output("distance 1 sphere:1 --rewind 2 -w past --json", "{'distance':13}");
    expect_complaint(5, "distance 1 sphere:1 --rewind 4 -w past", "no such body");
    expect_complaint(1, "ray 0,0,0 1,0,0 --rewind 9 -w past", "holds ticks 1 to 4");
    expect_complaint(1, "put 1 sphere:1 --history-ticks 9 -w past", "keeps 4 ticks");
    program_run(0, "put 1 sphere:1 --history-ticks 4 -w past");
}

static void test_touching(void **state) {
    (void)state;
    program_run(0, "put 1 sphere:1 -w heap");
    assert_string_equal(program_run(0, "touching -w heap")->printed, "no contact\n");
    program_run(0, "put 2 sphere:1 --at 1.5,0,0 --layer 3 -w heap");
    program_run(0, "put 3 sphere:1 --at 3,0,0 -w heap");
    program_run(0, "put 4 sphere:1 --at 1.5,1.5,0 --ignore-layers 3 -w heap");
    expect_output("touching -w heap --json", "{'contacts':[{'a':'1','b':'2'},{'a':'2','b':'3'}]}");
    assert_string_equal(program_run(0, "touching 3 -w heap")->printed,
                        "A  B  DISTANCE  POINT    NORMAL\n"
                        "2  3  -0.5      2.5,0,0  1,0,0\n");
    expect_complaint(5, "touching 3 9 -w heap", "9");
}

static void test_a_character_walks(void **state) {
    (void)state;
    program_run(0, "put 1 box:9,1,9 --at 0,-1,0 --motion static -w yard");
    program_run(0, "put 2 box:1,0.3,9 --at 2,0,0 --motion static -w yard");
    program_run(0, "put 3 box:1,9,9 --at 3.5,0,0 --motion static -w yard");
    program_run(0, "put 8 capsule:0.4,0.5 --at 0,2,-5 --character -w yard");
    program_run(0, "put 9 capsule:0.4,0.5 --at 0,2,0 --character --step-height 0.35 --skin 0.02 "
                   "--max-slope 45 --snap-distance 0.2 -w yard");
    expect_output("walk 9 0,-0.6,0 --ticks 2 -w yard --json",
                  "{'moves':[{'position':[0,1.4,0],'ground':null,'bumped':[]},"
                  "{'position':[0,0.92,0],'ground':'1','ground_normal':[0,1,0],'bumped':['1']}]}");
    program_run(0, "walk 9 0.1,-0.05,0 --ticks 30 -w yard");
    expect_output("walk 9 0.1,-0.05,0 -w yard --json",
                  "{'moves':[{'position':[2.08,1.22,0],'ground':'2'}]}");
    assert_string_equal(program_run(0, "walk 8 0,-5,0 -w yard")->printed,
                        "TICK  POSITION   GROUND  GROUND_NORMAL  BUMPED\n"
                        "39    0,0.91,-5  1       0,1,0          1\n");
    expect_complaint(1, "walk 3 1,0,0 -w yard", "character");
    expect_complaint(5, "walk 4 1,0,0 -w yard", "4");
}

static void test_mistakes_are_named(void **state) {
    (void)state;
    static const char *const rewinds[] = {"0",   "-1",      "1,2",   "1,2,1.5", "1,0,1",
                                          "1.x", "1,2,0,0", "1.5e3", "x",       "1,"};
    for (size_t i = 0; i < ARRAY_COUNT(rewinds); i++) {
        char line[64];
        snprintf(line, sizeof line, "ray 0,0,0 1,0,0 -w a --rewind=%s", rewinds[i]);
        expect_complaint(2, line, "must be a tick");
    }
    expect_complaint(2, "ray 0,0,0 1,0,0 -w a --any --all", "--any stops at one hit");
    expect_complaint(2, "ray 0,0,0 1,0,0 -w a --ignore-layers 1,64", "'64'");
    expect_complaint(2, "ray 0,0,0 1,0,0 -w a --ignore-bodies 1,,2", "--ignore-bodies is ''");
    expect_complaint(2, "overlap sphere:1 0,0,0 -w a --max-distance -1", "--max-distance is '-1'");
    expect_complaint(2, "distance sphere:1 sphere:1 --rewind 3", "--world");
    expect_complaint(2, "put 1 sphere:1 --skin 0.1 -w a", "--character");
    expect_complaint(2, "put 1 sphere:1 --character --max-slope 91 -w a", "--max-slope");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_picks_and_filters),  cmocka_unit_test(test_rewind),
        cmocka_unit_test(test_touching),           cmocka_unit_test(test_a_character_walks),
        cmocka_unit_test(test_mistakes_are_named),
    };
    return cmocka_run_group_tests(tests, set_up, tear_down);
}
