/* Files of each kind through `collide load`, and what rays then find. */
#include <string.h>

#include "base/macros.h"
#include "cli/planks.h"
#include "cli/program.h"
#include "support/daemon.h"

static test_daemon server;

static int start_server(void **state) {
    program_server = server.address;
    return scratch_enter(state) == 0 && test_daemon_start(&server, NULL, 1) ? 0 : -1;
}

static int stop_server(void **state) {
    return test_daemon_stop(&server) | scratch_leave(state);
}

static void test_groups_and_materials_keep_their_names(void **state) {
    (void)state;
    scratch_write_text("yard.obj", "v 0 0 0\nv 0 0 2\nv 2 0 0\nv 0 1 0\nv 0 1 2\nv 2 1 0\n"
                                   "o Yard\ng ground\nusemtl wet grass\nf 1 2 3\n"
                                   "g roof shed\nusemtl t\xc3\xb4le\r\nf 4 5 6\n");
    expect_output("inspect yard.obj --json",
                  "{'materials':{'wet grass':1,'t\xc3\xb4le':2},"
                  "'nodes':['Yard','ground','roof shed','roof','shed']}");
    expect_output("inspect yard.obj --node Yard --json", "{'triangles':2}");
    expect_text(program_run(0, "load yard.obj -w yard --node shed --scale 3")->printed,
                "wet grass=1, t\xc3\xb4le=2\n");
    expect_output("load yard.obj -w yard --node ground --json", "{'triangles':1}");
    expect_output("ray 0.5,9,0.5 0,-1,0 --all -w yard --json",
                  "{'hits':[{'distance':6,'material':2},{'distance':9,'material':1}]}");
    expect_complaint(3, "load yard.obj -w yard --node attic", "there is no node 'attic'");
}

static void test_instances_share_a_shape_and_stand_where_copies_would(void **state) {
    (void)state;
    planks_write();
    expect_output("inspect planks.gltf --json",
                  "{'bounds_min':[-6,0,-1],'bounds_max':[12,9,3],"
                  "'repairs':['mirrored triangles turned to face outward: 2400']}");
    expect_output("inspect planks.gltf --node upper --json", "{'triangles':2400}");
    expect_output("load planks.gltf -w shared --json",
                  "{'triangles':6000,'instances':4,'bounds_min':[-6,0,-1],'bounds_max':[12,9,3],"
                  "'materials':{'materials[0]':1,'oak':2}}");
    program_run(0, "put 1 planks.gltf -w copied");
    expect_output("status --json", "{'worlds':[{'shapes':0},{'shapes':0}]}");
    static const char *const rays[][2] = {
        {"11,20,1.5 0,-1,0", "20"}, {"-5,20,-0.5 0,-1,0", "19"}, {"-5,20,2.5 0,-1,0", "18"},
        {"9,20,-0.9 0,-1,0", "16"}, {"0.5,8,9 0,0,-1", "9"},
    };
    for (size_t i = 0; i < 2 * ARRAY_COUNT(rays); i++) {
        char line[128], pattern[128];
        snprintf(line, sizeof line, "ray %s --json -w %s", rays[i / 2][0],
                 i % 2 ? "shared" : "copied");
        snprintf(pattern, sizeof pattern, "{'hits':[{'distance':%s,'material':2}]}",
                 rays[i / 2][1]);
        expect_output(line, pattern);
    }
}

static void test_a_height_map(void **state) {
    (void)state;
    scratch_write("peak.r8", "\xff\0\0\0", 4);
    expect_output("inspect peak.r8 --scale 3,4,3 --json", "{'columns':2,'rows':2,'area':15}");
    expect_output("inspect peak.r8 --scale 3,4,3 --flip-diagonals --json", "{'area':14.1047}");
    program_run(0, "load peak.r8 -w hill --scale 3,4,3");
    program_run(0, "load peak.r8 -w hill --scale 3,4,3 --flip-diagonals");
    expect_output("ray 1.5,9,1.5 0,-1,0 --all -w hill --json",
                  "{'hits':[{'body':'1','distance':7},{'body':'2','distance':9}]}");
    expect_complaint(2, "load peak.r8 -w hill --as solid", "a height map");
}

/* y = 2x - x^2 for x from 0 to 2, and 3 m along Z. */
static void test_curved_shapes(void **state) {
    (void)state;
    scratch_write_text("arch.bpt", "1\n2 1\n0 0 0\n0 0 3\n1 2 0\n1 2 3\n2 0 0\n2 0 3\n");
    expect_output("load arch.bpt -w park --json", "{'patches':1,'bounds_max':[2,1,3]}");
    expect_output("ray 0.5,9,1 0,-1,0 -w park --json",
                  "{'hits':[{'distance':8.25,'normal':[-0.7071,0.7071,0],'uv':[0.25,0.3333]}]}");
    expect_output("sweep torus:3,0.5 -2,9,1 -2,-9,1 -w park --json",
                  "{'hits':[{'fraction':0.4167}]}");
    expect_output("distance arch.bpt implicit:2,2,2:x^4+y^4+z^4-1 --at-b 1,5,1.5 --json",
                  "{'distance':3,'feature_a':'face','uv_a':[0.5,0.5]}");
    expect_complaint(2, "load arch.bpt -w park --as hull", "curved surfaces");
    expect_complaint(1, "load arch.bpt -w park --as solid", "invalid_argument");
    expect_complaint(1, "put 9 implicit:1,1,1:x^2+1 -w park", "empty");
}

#define LEVEL_TEST(name) cmocka_unit_test_setup_teardown(name, start_server, stop_server)

int main(void) {
    const struct CMUnitTest tests[] = {
        LEVEL_TEST(test_groups_and_materials_keep_their_names),
        LEVEL_TEST(test_instances_share_a_shape_and_stand_where_copies_would),
        LEVEL_TEST(test_a_height_map),
        LEVEL_TEST(test_curved_shapes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
