/* What `collide` does without a daemon. */
#include <string.h>

#include "base/macros.h"
#include "cli/program.h"

static const char floor_obj[] = "v -2 0 -3\nv -2 0 3\nv 2 0 3\nv 2 0 -3\nf 1 2 3 4\n";

static void test_every_command_has_help_with_examples(void **state) {
    (void)state;
    static const char *const names[] = {"inspect", "load",   "put",     "move",
                                        "remove",  "ray",    "sweep",   "distance",
                                        "watch",   "status", "destroy", "send"};
    for (size_t i = 0; i < ARRAY_COUNT(names); i++) {
        char line[64], usage[64];
        snprintf(line, sizeof line, "%s --help", names[i]);
        snprintf(usage, sizeof usage, "collide %s", names[i]);
        expect_text(program_run(0, "--help")->printed, names[i]);
        expect_text(strstr(program_run(0, line)->printed, "Examples:"), usage);
    }
    expect_text(program_run(0, "help put")->printed, "capsule:RADIUS,HALF_HEIGHT");
    expect_text(program_run(0, "--version")->printed, COLLIDE_VERSION);
}

static void test_mistakes_are_named_before_connecting(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"", "usage: collide"},
        {"lode a.obj", "no command 'lode'"},
        {"status --jsno", "no option --jsno"},
        {"status --all", "status has no option --all"},
        {"status --json=no", "takes no value"},
        {"status --timeout 0", "--timeout is '0'"},
        {"status --server nonsense", "nonsense"},
        {"load a.obj", "load needs --world NAME"},
        {"load a.obj --world", "--world must be followed by NAME"},
        {"load a.obj --world --json", "--world must be followed by NAME"},
        {"load a.obj --world=", "--world is empty"},
        {"load a.obj -w a --as blob", "one of: mesh, solid, hull"},
        {"ray 0,0,0 -w a", "ray needs ORIGIN DIRECTION"},
        {"ray 0 1 0 0 -1 0 -w a", "a vector is one word"},
        {"ray 0,0 0,1,0 -w a", "ORIGIN is '0,0'"},
        {"ray 0,nan,0 0,1,0 -w a", "ORIGIN is '0,nan,0'"},
        {"ray 0,0,0 0,0,0 -w a", "points nowhere"},
        {"remove 0 -w a", "ID is '0'"},
        {"remove -1 -w a", "ID is '-1'"},
        {"remove 18446744073709551616 -w a", "from 1 to 18446744073709551615"},
        {"put 1 ball:0.5 -w a", "neither a shape nor a file"},
        {"put 1 box:1,2 -w a", "box:HALF_X,HALF_Y,HALF_Z"},
        {"put 1 sphere:-1 -w a", "below 0"},
        {"put 1 hull:1,2,3,4 -w a", "3 numbers a point"},
        {"put 1 torus:1 -w a", "torus:MAJOR_RADIUS,MINOR_RADIUS"},
        {"put 1 implicit:x^2-1 -w a", "HALF_Z:POLYNOMIAL"},
        {"put 1 implicit:1,1,1:x^2+w -w a", "a number, x, y, z or '(' at character 5"},
        {"put 1 implicit:1,1,1:(x+1 -w a", "needs ')'"},
        {"put 1 implicit:1,1,1:x^2.5 -w a", "needs +, -, * or /"},
        {"put 1 implicit:1,1,1:x^10 -w a", "a power from 0 to 8"},
        {"put 1 implicit:1,1,1:x^5y^4 -w a", "degree above 8"},
        {"put 1 implicit:1,1,1:1/x -w a", "to divide by"},
        {"put 1 implicit:1,1,1:1e999x -w a", "too large"},
        {"put 1 sphere:1 -w a --scale 2", "--scale is only for shapes from files"},
        {"inspect a.obj --scale 1,2", "one or three numbers above 0"},
        {"inspect a.obj --up w", "one of: x, y, z, -x"},
        {"put 1 sphere:1 -w a --layer 64", "from 0 to 63"},
        {"put 1 sphere:1 -w a --rotation 0,90,0", "as in y:90"},
        {"put 1 sphere:1 -w a --rotation 0,0,0,0", "not zero"},
        {"distance 1 sphere:1", "body 1 needs --world"},
        {"distance 1 2 -w a --at-b 1,0,0", "body 2 has its own pose"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_complaint(2, cases[i][0], cases[i][1]);
    }
}

static void test_no_daemon_says_how_to_start_one(void **state) {
    (void)state;
    expect_complaint(4, "status", "Start one with `collided --listen unix:nobody.sock`");
    expect_complaint(4, "send", "Start one with `collided --listen unix:nobody.sock`");
    expect_complaint(4, "ray 0,0,0 1,0,0 -w a -s unix:other.sock",
                     "collided --listen unix:other.sock");
}

static void test_inspect(void **state) {
    (void)state;
    scratch_write_text("-floor.obj", floor_obj);
    expect_output("--json inspect -- -floor.obj",
                  "{'format':'obj','triangles':2,'vertices':4,'area':24,'bounds_min':[-2,0,-3],"
                  "'bounds_max':[2,0,3],'size':[4,0,6],'open_edges':4,'zero_area_triangles':0}");
    expect_text(program_run(0, "inspect ./-floor.obj")->printed, "bounds min           -2,0,-3\n");
    expect_output("inspect ./-floor.obj --up -z --scale 1,2,3 --json", "{'size':[4,12,0]}");
    expect_complaint(3, "inspect gone.obj", "cannot read gone.obj: No such file");

    scratch_write_text("closed.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\n"
                                     "f 1 3 2\nf 1 2 4\nf 2 3 4\nf 3 1 4\nf 1 1 2\n");
    expect_output("inspect closed.obj --json", "{'open_edges':0,'zero_area_triangles':1}");

    scratch_write_text("survey.obj", "v 5400000 0 0\nv 5400010 0 0\nv 5400000 9 0\nf 1 2 3\n");
    expect_complaint(0, "inspect survey.obj", "vertices are rounded");
}

static void test_messages_cannot_drive_the_terminal(void **state) {
    (void)state;
    expect_complaint(3, "inspect \x1b[2J\xc2\x9b\xff\xc3\xa9.obj",
                     "\\x1b[2J\\u009b\\xff\xc3\xa9.obj");
    scratch_write_text("sly.obj", "v \x1b[2J 0 0\n");
    expect_complaint(3, "inspect sly.obj", "'\\x1b[2J'");
}

static void test_distance_between_shapes(void **state) {
    (void)state;
    scratch_write_text("floor.obj", floor_obj);
    /* With no server named it runs the engine itself, and so connects to nothing. */
    const char *server = program_server;
    program_server = NULL;
    const program *run = program_run(0, "distance sphere:1 box:1,1,1 --at-b -5,0,0 --json");
    program_server = server;
    expect_json(run->printed,
                "{'distance':3,'normal':[-1,0,0],'point_a':[-1,0,0],'point_b':[-4,0,0]}");

    static const char *const cases[][2] = {
        {"sphere:1 sphere:1 --at-a 1.5,0,0", "{'distance':-0.5}"},
        {"capsule:0.5,2 sphere:0 --at-b 4,0,0", "{'distance':3.5}"},
        {"capsule:0.5,2 sphere:0 --at-b 4,0,0 --rotation-a z:90", "{'distance':1.5}"},
        {"sphere:0 box:1,1,1 --at-a 3,0,0 --rotation-b 0,2,0:45",
         "{'distance':1.5858,'feature_b':'edge'}"},
        {"hull:0,0,0,1,0,0,0,1,0,0,0,1 sphere:0 --at-b 0,3,0 --rotation-a 0,0,1,0",
         "{'distance':3}"},
        {"floor.obj sphere:1 --at-b 1,3,-2", "{'distance':2,'feature_a':'face','element_a':1}"},
        {"hull:floor.obj sphere:1 --at-b 0,-3,0", "{'distance':2}"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        char line[256];
        snprintf(line, sizeof line, "-s embedded: --json distance %s", cases[i][0]);
        expect_output(line, cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_every_command_has_help_with_examples),
        cmocka_unit_test(test_mistakes_are_named_before_connecting),
        cmocka_unit_test(test_no_daemon_says_how_to_start_one),
        cmocka_unit_test(test_inspect),
        cmocka_unit_test(test_messages_cannot_drive_the_terminal),
        cmocka_unit_test(test_distance_between_shapes),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
