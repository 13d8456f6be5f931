/* `collide` against a daemon, which each test has to itself. */
#include <string.h>

#include "cli/program.h"
#include "support/daemon.h"

static test_daemon server;

static int start_server(void **state) {
    (void)state;
    scratch_write_text("floor.obj", "v -9 0 -9\nv -9 0 9\nv 9 0 9\nv 9 0 -9\nf 1 2 3 4\n");
    program_server = server.address;
    return test_daemon_start(&server, NULL, 1) ? 0 : -1;
}

static int stop_server(void **state) {
    (void)state;
    return server.pid != 0 ? test_daemon_stop(&server) : 0;
}

static const char *next_line(FILE *stream) {
    static char line[4096];
    return fgets(line, sizeof line, stream);
}

/* Gives a running `collide send` one line, written with ' for ", and checks its answer. */
static void converse(program *sender, const char *request, const char *pattern) {
    for (const char *c = request; *c != '\0'; c++) {
        fputc(*c == '\'' ? '"' : *c, sender->in);
    }
    fputc('\n', sender->in);
    fflush(sender->in);
    expect_json(next_line(sender->out), pattern);
}

static void test_top_shows_rates_with_the_busiest_first(void **state) {
    (void)state;
    program_run(0, "put 1 sphere:1 -w idle");
    program_run(0, "put 1 sphere:1 -w busy");
    program_run(0, "put 2 sphere:1 -w busy");
    program top;
    program_start(&top, "top --json --interval 0.01 --count 6000");
    expect_json(next_line(top.out), "{'worlds':[{'name':'idle','hz':0},{'name':'busy','hz':0}]}");
    program_run(0, "move 2 0,1,0 -w busy");
    const char *line = NULL;
    do {
        line = next_line(top.out);
        assert_non_null(line);
    } while (strstr(line, "busy\"") > strstr(line, "idle\""));
    expect_json(line, "{'worlds':[{'name':'busy','bodies':2,'pairs':1,'contacts':1},{'hz':0}]}");
    expect_text(program_run(0, "top --interval 0.001 --count 1")->printed, "2 worlds\n\nNAME");
    assert_int_equal(test_daemon_stop(&server), 0);
    program_finish(&top, 4);
}

static void test_a_loaded_level_stays_and_stops_rays(void **state) {
    (void)state;
    expect_output("load floor.obj --world a --json", "{'world':'a','body':'1','triangles':2}");
    expect_output("status --json", "{'worlds':[{'name':'a','bodies':1,'owned':false}]}");
    expect_output("--json -w a ray -2,5,1 0,-2,0",
                  "{'hits':[{'body':'1','distance':5,'point':[-2,0,1],'normal':[0,1,0]}]}");
    expect_output("ray -2,5,1 0,-1,0 --length=4 -w a --json", "{'hits':[]}");
    assert_string_equal(program_run(0, "ray 0,5,0 0,1,0 -w a")->printed, "no hit\n");
    assert_string_equal(
        program_run(0, "ray -2,5,1 0,-1,0 -w a")->printed,
        "BODY  DISTANCE  POINT   NORMAL  FEATURE  ELEMENT  MATERIAL  UV\n"
        "1     5         -2,0,1  0,1,0   face     0        0         0.166667,0.388889\n");
    program_run(0, "destroy -w a");
    expect_output("status --json", "{'worlds':[]}");
}

static void test_loading_replaces_only_when_told(void **state) {
    (void)state;
    program_run(0, "put 2 sphere:1 --at 0,-9,0 -w a");
    program_run(0, "put 3 sphere:1 --at 0,-19,0 -w a");
    expect_output("load floor.obj -w a --json", "{'body':'4'}");
    expect_output("load floor.obj -w a --at 0,-1,0 --json", "{'body':'5'}");
    expect_output("load floor.obj -w a --at 0,-2,0 --id 4 --as hull --json", "{'body':'4'}");
    expect_output("ray 0,1,0 0,-1,0 --all -w a --json",
                  "{'hits':[{'body':'5','distance':2},{'body':'4','distance':3},"
                  "{'body':'2','distance':9},{'body':'3','distance':19}]}");
}

static void test_a_failed_command_leaves_no_new_world(void **state) {
    (void)state;
    expect_complaint(3, "load gone.obj -w a", "gone.obj");
    expect_complaint(5, "put 1 shape:7 -w a", "7");
    program_run(1, "load floor.obj --as solid -w a");
    expect_output("status --json", "{'worlds':[]}");
}

static void test_bodies_move_and_report_what_they_meet(void **state) {
    (void)state;
    program_run(0, "load floor.obj -w a");
    expect_output("put 18446744073709551615 sphere:1 --at 0,5,0 -w a --json", "{'events':[]}");
    expect_output("distance 1 18446744073709551615 -w a --json", "{'distance':4}");
    expect_output("move 18446744073709551615 0,-5,0 -w a --json",
                  "{'tick':3,'events':[{'event':'begin','a':'1','b':'18446744073709551615',"
                  "'time':0.4,'normal':[0,1,0]},{'event':'end','point':null}]}");
    expect_output("move 18446744073709551615 0,5,0 --teleport -w a --json", "{'events':[]}");
    expect_output("put 2 box:1,1,2 --at 5,2,0 --rotation x:90 -w a --json",
                  "{'events':[{'event':'begin','b':'2'}]}");
    const program *run = program_run(5, "remove 2 99 -w a --json");
    expect_json(run->printed, "{'events':[{'event':'lost','a':'1','b':'2'}]}");
    expect_text(run->complained, "99");
}

static void test_sweep(void **state) {
    (void)state;
    program_run(0, "load floor.obj -w a");
    expect_output("sweep sphere:1 1,5,2 1,-5,2 -w a --json",
                  "{'hits':[{'body':'1','fraction':0.4,'point':[1,0,2],'normal':[0,1,0]}]}");
    /* Lying 1.5 above the floor, its tip touches when it has tilted by 30 of its 90 degrees. */
    expect_output(
        "sweep capsule:0.5,2 0,1.5,0 0,1.5,0 --rotation z:90 --end-rotation z:0 -w a --json",
        "{'hits':[{'fraction':0.3333}]}");
}

static void test_what_is_missing_is_named(void **state) {
    (void)state;
    expect_complaint(5, "ray 0,0,0 1,0,0 -w nowhere", "no world 'nowhere'");
    expect_complaint(5, "move 1 0,0,0 -w nowhere", "no world 'nowhere'");
    expect_complaint(5, "destroy -w nowhere", "no world 'nowhere'");
    program_run(0, "load floor.obj -w a");
    expect_complaint(5, "move 42 0,0,0 -w a", "42");
    expect_complaint(5, "distance 1 42 -w a", "42");
}

static void test_a_live_owner_is_displaced_only_when_told(void **state) {
    (void)state;
    program game;
    program_start(&game, "send");
    converse(&game, "{'open':{'world':'a','mode':'OPEN_MODE_CREATE'}}", "{'opened':{}}");
    converse(&game, "{'tick':{'put':[{'id':1,'shape':{'sphere':{'radius':1}}}]}}",
             "{'tickResult':{}}");
    expect_complaint(6, "load floor.obj -w a", "--takeover");
    expect_complaint(6, "put 1 sphere:2 -w a", "--takeover");
    expect_complaint(6, "move 1 1,1,1 -w a", "--takeover");
    expect_complaint(6, "remove 1 -w a", "--takeover");
    expect_complaint(6, "destroy -w a", "--takeover");
    expect_output("ray 0,5,0 0,-1,0 -w a --json", "{'hits':[{'distance':4}]}");
    converse(&game, "{'tick':{}}", "{'tickResult':{'number':'2'}}");

    program_run(0, "remove 1 -w a --takeover");
    expect_json(next_line(game.out), "{'notice':{'code':'CODE_SUPERSEDED'}}");
    expect_text(next_line(game.err), server.address);
    program_finish(&game, 4);
}

static void test_a_world_that_awaits_its_owner_is_not_wiped(void **state) {
    (void)state;
    scratch_write_json("game.jsonl", "{'open':{'world':'a','mode':'OPEN_MODE_CREATE'}}\n"
                                     "{'tick':{'put':[{'id':1,'shape':{'sphere':{}}}]}}\n"
                                     "{'close':{}}\n");
    program_run(0, "send game.jsonl");
    expect_complaint(0, "load floor.obj -w a", "not a kept one");
    expect_output("status --json", "{'worlds':[{'bodies':2}]}");
}

static void test_watch_catches_up_and_follows(void **state) {
    (void)state;
    program_run(0, "load floor.obj -w a");
    program_run(0, "put 7 sphere:1 --at 0,1,0 -w a");
    program watcher;
    program_start(&watcher, "watch -w a --json --count 2");
    expect_json(next_line(watcher.out), "{'event':'begin','a':'1','b':'7'}");
    program_run(0, "move 7 0,5,0 -w a");
    program_finish(&watcher, 0);
    expect_json(watcher.printed, "{'tick':3,'event':'end','a':'1','b':'7'}");
}

static void test_watch_ends_with_its_world_or_its_server(void **state) {
    (void)state;
    program watcher;
    for (int lose_server = 0; lose_server < 2; lose_server++) {
        program_run(0, "load floor.obj -w a");
        program_start(&watcher, "watch -w a");
        expect_text(next_line(watcher.err), "watching");
        if (lose_server) {
            assert_int_equal(test_daemon_stop(&server), 0);
        } else {
            program_run(0, "destroy -w a");
        }
        program_finish(&watcher, lose_server ? 4 : 5);
    }
}

static void test_send(void **state) {
    (void)state;
    scratch_write_json("a.jsonl", "\xef\xbb\xbf{'id':'18446744073709551615','tick':{}}\r\n \r\n"
                                  "{'id':9007199254740993,'get_status':{}}");
    const program *run = program_run(1, "send a.jsonl");
    expect_text(
        run->printed,
        "{\"id\":\"18446744073709551615\",\"error\":{\"code\":\"CODE_FAILED_PRECONDITION\"");
    expect_json(strchr(run->printed, '\n'), "{'id':'9007199254740993','status':{}}");

    scratch_write_json("b.jsonl", "{'getStatus':{}}\n{'getStatos':{}}\n{'getStatus':{}}\n");
    run = program_run(3, "send b.jsonl");
    expect_json(run->printed, "{'status':{}}");
    expect_text(run->complained, "line 2: Request.getStatos: no such field");
}

static void test_send_goes_on_after_an_empty_request(void **state) {
    (void)state;
    scratch_write_json("a.jsonl", "{}\n{'getStatus':{}}\n");
    const program *run = program_run(1, "send a.jsonl");
    expect_text(run->printed, "request has no kind");
    expect_json(strchr(run->printed, '\n'), "{'status':{}}");
}

static void test_the_connection_does_not_stand_in_for_a_closed_stream(void **state) {
    (void)state;
    expect_complaint(3, "send <&-", "cannot read the requests");
}

static void test_send_follows_a_subscription(void **state) {
    (void)state;
    program_run(0, "load floor.obj -w a");
    scratch_write_json("a.jsonl",
                       "{'open':{'world':'a','mode':'OPEN_MODE_JOIN'}}\n{'subscribe':{}}\n");
    program follower;
    program_start(&follower, "send a.jsonl --follow");
    expect_json(next_line(follower.out), "{'opened':{}}");
    expect_json(next_line(follower.out), "{'done':{}}");
    program_run(0, "put 7 sphere:1 --at 0,1,0 -w a");
    const char *line = NULL;
    do {
        line = next_line(follower.out);
    } while (line != NULL && strstr(line, "EVENT_") == NULL);
    expect_json(line, "{'update':{'result':{'contacts':{'b':['7'],'events':['EVENT_BEGIN']}}}}");
    assert_int_equal(test_daemon_stop(&server), 0);
    program_finish(&follower, 4);
}

static void test_names_stay_text(void **state) {
    (void)state;
    /* A quote, a backslash, a C1 control and a right-to-left override. */
    static const char name[] = {'"',    '\\',   '\xc2', '\x9b', '\xe2',
                                '\x80', '\xae', '\xc3', '\xa9', 0};
    char line[64];
    snprintf(line, sizeof line, "put 1 sphere:1 -w %s", name);
    program_run(0, line);
    expect_text(program_run(0, "status")->printed, "\n\"\\\\u009b\\u202e\xc3\xa9  1");
    expect_text(program_run(0, "status --json")->printed, "\"\\\"\\\\\\u009b\\u202e\xc3\xa9\"");
}

#define WITH_SERVER(test) cmocka_unit_test_setup_teardown(test, start_server, stop_server)

int main(void) {
    const struct CMUnitTest tests[] = {
        WITH_SERVER(test_a_loaded_level_stays_and_stops_rays),
        WITH_SERVER(test_loading_replaces_only_when_told),
        WITH_SERVER(test_a_failed_command_leaves_no_new_world),
        WITH_SERVER(test_bodies_move_and_report_what_they_meet),
        WITH_SERVER(test_sweep),
        WITH_SERVER(test_what_is_missing_is_named),
        WITH_SERVER(test_a_live_owner_is_displaced_only_when_told),
        WITH_SERVER(test_a_world_that_awaits_its_owner_is_not_wiped),
        WITH_SERVER(test_watch_catches_up_and_follows),
        WITH_SERVER(test_watch_ends_with_its_world_or_its_server),
        WITH_SERVER(test_send),
        WITH_SERVER(test_send_goes_on_after_an_empty_request),
        WITH_SERVER(test_the_connection_does_not_stand_in_for_a_closed_stream),
        WITH_SERVER(test_send_follows_a_subscription),
        WITH_SERVER(test_names_stay_text),
        WITH_SERVER(test_top_shows_rates_with_the_busiest_first),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
