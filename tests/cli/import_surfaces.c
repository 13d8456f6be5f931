/* Curved surfaces in OBJ, .bpt, Newell's format and geomdl's JSON. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/macros.h"
#include "cli/measure.h"
#include "import/patch.h"

#define ROOT_HALF "0.70710678118654752"

/* A quarter of a cylinder of radius 1 and length 3: the arc is u, and u runs fastest. */
#define ARC_VERTICES                                                                               \
    "v 1 0 0\nv 1 1 0 " ROOT_HALF "\nv 0 1 0 1\nv 1 0 3\nv 1 1 3 " ROOT_HALF "\nv 0 1 3\n"
#define ARC_TYPE "cstype rat bspline\ndeg 2 1\n"
#define ARC_BODY "parm u 0 0 0 1 1 1\nparm v 0 0 1 1\n"
#define ARC_SURF "surf 0 1 0 1 1 2 3 4 5 6\n"
#define ARC_OBJ ARC_VERTICES ARC_TYPE ARC_SURF ARC_BODY "end\n"

#define GEOMDL(surface) "{'shape':{'type':'surface','count':1,'data':[{" surface "}]}}"
#define ARC_SIZES "'degree_u':2,'degree_v':1,'size_u':3,'size_v':2,'knotvector_v':[0,0,1,1],"
#define ARC_POINTS(weight)                                                                         \
    "'control_points':{'points':[[1,0,0],[1,0,3],[1,1,0],[1,1,3],[0,1,0],[0,1,3]],"                \
    "'weights':[1,1," weight "," weight ",1,1]}"
#define ARC_JSON ARC_SIZES "'knotvector_u':[0,0,0,1,1,1]," ARC_POINTS(ROOT_HALF)

/* y = 2x - x^2 for x from 0 to 2, 3 long. Its control points reach twice as high as it does. */
#define ARCH_BPT "1\n2 1\n0 0 0\n0 0 3\n1 2 0\n1 2 3\n2 0 0\n2 0 3\n"
#define ARCH_AREA (3 * (sqrt(5) + asinh(2) / 2))

typedef struct {
    size_t patches;
    double area, low[3], high[3];
} surface_measures;

static const surface_measures arc = {1, 3 * M_PI / 2, {0, 0, 0}, {1, 1, 3}};

static const char *write_file(const char *name, const char *text) {
    return strstr(name, ".json") ? scratch_write_json(name, text) : scratch_write_text(name, text);
}

static const cld_nurbs_patch *expect_surfaces(const char *name, const char *text,
                                              const import_options *options,
                                              surface_measures expected) {
    const import_model *model = expect_model(write_file(name, text), options);
    const cld_nurbs *nurbs = &model->shape.nurbs;
    assert_int_equal(model->shape.kind, CLD_SHAPE_NURBS);
    assert_int_equal(nurbs->patch_count, expected.patches);
    double area = 0;
    for (size_t i = 0; i < nurbs->patch_count; i++) {
        area += patch_area(&nurbs->patches[i]);
    }
    expect_near(name, "the area", area, expected.area);
    expect_bounds(name, model, expected.low, expected.high);
    return nurbs->patches;
}

static void test_obj_and_geomdl_give_the_same_patch(void **state) {
    (void)state;
    static const cld_dvec3 points[] = {{1, 0, 0}, {1, 0, 3}, {1, 1, 0},
                                       {1, 1, 3}, {0, 1, 0}, {0, 1, 3}};
    static const double weights[] = {1, 1, M_SQRT1_2, M_SQRT1_2, 1, 1};
    static const char *const files[][2] = {
        {"plain.obj", ARC_OBJ},
        {"Bezier.OBJ",
         ARC_VERTICES "cstype rat bezier\ndeg 2 1\n" ARC_SURF "parm u 0 1\nparm v 0 1\nend"},
        {"habits.obj", "\xef\xbb\xbf" ARC_VERTICES "vp 0 0\r\ncstype bspline\r\ndeg 1\r\n"
                       "curv 0 1 1 2\r\nparm u 0 0 1 1\r\nend\r\n\r\n" ARC_TYPE
                       "surf\t0 1.000001 0 1 -6/1/1 -5 \\\r\n -4 4//1 5 6 # arc\r\n"
                       "parm v 0 0 1 1\r\nparm u 0 0 0 \\\n1 1 1\r\nend\r\n"},
        {"plain.json", GEOMDL(ARC_JSON)},
        {"no trims.json", "\xef\xbb\xbf" GEOMDL(ARC_JSON ",\r\n\t'trims':{'count':0,'data':[]}")},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        const cld_nurbs_patch *read = expect_surfaces(files[i][0], files[i][1], NULL, arc);
        assert_true(read->degree_u == 2 && read->count_u == 3 && read->count_v == 2);
        assert_memory_equal(read->knots_u, ((double[]){0, 0, 0, 1, 1, 1}), 6 * sizeof(double));
        assert_memory_equal(read->points, points, sizeof points);
        assert_memory_equal(read->weights, weights, sizeof weights);
    }
}

static void test_obj_takes_the_part_and_basis_that_it_names(void **state) {
    (void)state;
    const cld_nurbs_patch *half = expect_surfaces(
        "half.obj", ARC_VERTICES ARC_TYPE "surf 0.5 1 0.25 0.75 1 2 3 4 5 6\n" ARC_BODY "end\n",
        NULL, (surface_measures){1, 1.5 * M_PI / 4, {0, M_SQRT1_2, 0.75}, {M_SQRT1_2, 1, 2.25}});
    assert_true(half->knots_u[0] == 0.5 && half->knots_v[3] == 0.75);

    /* Evenly spaced points and knots give x = u - 1.5. */
#define ROWS                                                                                       \
    "v 0 0 0\nv 1 0 0\nv 2 0 0\nv 3 0 0\nv 4 0 0\nv 0 0 1\nv 1 0 1\nv 2 0 1\nv 3 0 1\nv 4 0 1\n"
    expect_surfaces("unclamped.obj",
                    ROWS "cstype bspline\ndeg 2 1\nsurf 2.25 4.5 0 1 1 2 3 4 5 6 7 8 9 10\n"
                         "parm u 0 1 2 3 4 5 6 7\nparm v 0 0 1 1\nend\n",
                    NULL, (surface_measures){1, 2.25, {0.75, 0, 0}, {3, 0, 1}});
    expect_surfaces("two spans.obj",
                    ROWS "cstype bezier\ndeg 2 1\nsurf 0 4 0 1 1 2 3 4 5 6 7 8 9 10\n"
                         "parm u 0 1 7\nparm v 0 1\nend\n",
                    NULL, (surface_measures){1, 3, {0, 0, 0}, {3, 0, 1}});
    assert_null(expect_model(write_file("a.obj", ARC_VERTICES
                                        "cstype bspline\ndeg 2 1\n" ARC_SURF ARC_BODY "end\n"),
                             NULL)
                    ->shape.nurbs.patches->weights);
}

static void test_polygons_beside_surfaces_are_kept(void **state) {
    (void)state;
    static const char text[] = "g pipe\n" ARC_OBJ "g lid\nv 0 0 -2\nv 4 0 -2\nv 0 3 -2\nf 7 8 9\n";
    expect_surfaces("both.obj", text, NULL,
                    (surface_measures){2, arc.area + 6, {0, 0, -2}, {4, 3, 3}});
    expect_surfaces("both.obj", text, &(import_options){.node = "pipe"}, arc);
    expect_mesh_with("the lid", "both.obj", &(import_options){.node = "lid"},
                     (measures){1, 6, {0, 0, 6}, {0, 0, -2}, {4, 3, -2}});
}

/* A flat square 3 wide, whose points are listed backward. */
static const char *newell_text(const char *comma, const char *line_end) {
    static char text[1024];
    int used = snprintf(text, sizeof text, "1%s16", line_end);
    for (int i = 15; i > 0; i--) {
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%d", comma, i);
    }
    used += snprintf(text + used, sizeof text - (size_t)used, "%s16", line_end);
    for (int i = 15; i >= 0; i--) {
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%d%s%d.0%s7", line_end, i / 4,
                         comma, i % 4, comma);
    }
    return text;
}

static void test_lists_of_bezier_patches(void **state) {
    (void)state;
    const surface_measures arch = {1, ARCH_AREA, {0, 0, 0}, {2, 1, 3}};
    expect_surfaces("arch.bpt", ARCH_BPT, NULL, arch);
    expect_surfaces("Vo\xc3\xbbte 2.BPT",
                    "\xef\xbb\xbf# An arch\r\n1\r\n\r\n2\t1\r\n0 0 0\r\n 0 0 3 \r\n1 2 0\r\n"
                    "1. 2e0 3 # top\r\n2 0 0\r\n2 0 3",
                    NULL, arch);
    expect_surfaces("arch.bpt", ARCH_BPT,
                    &(import_options){.scale = {2, 2, 2}, .overrides_up = true, .up = IMPORT_UP_Z},
                    (surface_measures){1, 4 * ARCH_AREA, {0, 0, -2}, {4, 6, 0}});

    static const char *const ways[][2] = {{",", "\n"}, {", ", "\r\n\r\n"}, {"\t", "\r"}};
    for (size_t i = 0; i < ARRAY_COUNT(ways); i++) {
        const cld_nurbs_patch *read =
            expect_surfaces("a.newell", newell_text(ways[i][0], ways[i][1]), NULL,
                            (surface_measures){1, 9, {0, 0, 7}, {3, 3, 7}});
        assert_true(read->points[1].x == 0 && read->points[1].y == 1);
    }
}

static void test_files_from_another_editor(void **state) {
    (void)state;
    const char *const files[][3] = {
        {"a.obj", ARC_OBJ, "\xc3\x89t\xc3\xa9 1.OBJ"},
        {"a.json", GEOMDL("\n " ARC_JSON "\n"), "\xc3\x89t\xc3\xa9 1.JSON"},
        {"a.bpt", ARCH_BPT, "\xc3\x89t\xc3\xa9 1.BPT"},
        {"a.newell", newell_text(", ", "\n"), "\xc3\x89t\xc3\xa9 1.NEWELL"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        const char *plain = write_file(files[i][0], files[i][1]);
        const double area = patch_area(expect_model(plain, NULL)->shape.nurbs.patches);
        const import_model *model = expect_model(scratch_resave(plain, files[i][2]), NULL);
        expect_near(files[i][2], "the area", patch_area(model->shape.nurbs.patches), area);
    }
}

static void test_bad_surfaces_are_refused_with_the_cause(void **state) {
    (void)state;
    static const char *const files[][3] = {
        {"a.obj", "o Lid 2\n" ARC_VERTICES ARC_TYPE ARC_SURF ARC_BODY "trim 0 1 1\nend\n",
         "line 10: surface 'Lid 2': it is trimmed"},
        {"a.obj", ARC_OBJ ARC_SURF "hole 0 1 1\n" ARC_BODY "end\n",
         "line 13: free-form surface: it is trimmed"},
        {"a.obj",
         ARC_VERTICES ARC_TYPE ARC_SURF ARC_BODY "trim\xc2\xa0"
                                                 "0 1 1\nend\n",
         "no-break"},
        {"a.obj", ARC_OBJ "trim 0 1 1\n", "outside any surface"},
        {"a.obj", ARC_VERTICES ARC_TYPE ARC_SURF ARC_BODY, "no 'end'"},
        {"a.obj", ARC_VERTICES "cstype cardinal\n" ARC_SURF ARC_BODY "end\n", "'cardinal'"},
        {"a.obj", ARC_VERTICES ARC_TYPE "deg 8 1\n" ARC_SURF ARC_BODY "end\n", "degree is 8"},
        {"a.obj", ARC_VERTICES ARC_TYPE ARC_SURF "end\n", "'parm u' has 0 values"},
        {"a.obj", ARC_VERTICES ARC_TYPE "surf 0 1 0 1 1 2 3\n" ARC_BODY "end\n", "3 by 2"},
        {"a.obj", ARC_VERTICES ARC_TYPE "surf 0 1 0 1 1 2 3 4 5 7\n" ARC_BODY "end\n", "vertex 7"},
        {"a.obj", ARC_VERTICES ARC_TYPE "surf 0 2 0 1 1 2 3 4 5 6\n" ARC_BODY "end\n",
         "u runs from 0 to 2"},
        {"a.obj", "v 0 0 0 -1\n" ARC_OBJ, "a weight is -1"},
        {"a.json", GEOMDL(ARC_JSON ",'name':'Lid','trims':{'count':1,'data':[{}]}"),
         "surface 0, 'Lid': it is trimmed"},
        {"a.json", GEOMDL(ARC_JSON ",'trims':[{}]"), "surface 0: it is trimmed"},
        {"a.json", GEOMDL(ARC_SIZES "'knotvector_u':[0,0,1,0,1,1]," ARC_POINTS("1")),
         "fall from 1 to 0"},
        {"a.json", GEOMDL(ARC_SIZES "'knotvector_u':[0,0,1,1]," ARC_POINTS("1")), "needs 6"},
        {"a.json", GEOMDL(ARC_SIZES "'knotvector_u':[0,0,0,1,1,1]," ARC_POINTS("0")),
         "a weight is 0"},
        {"a.json", GEOMDL(ARC_SIZES "'knotvector_u':[0,0,0,1,1,1]," ARC_POINTS("'1'")),
         "not a finite number"},
        {"a.json", "{'shape':{'type':'curve','data':[]}}", "'curve'"},
        {"a.json", "{'asset':{}}", "not geomdl's"},
        {"a.json", "{'shape':", "not valid JSON"},
        {"a.bpt", "2\n1 1\n0 0 0\n0 0 1\n1 0 0\n1 0 1\n", "cut short"},
        {"a.bpt", ARCH_BPT "0 0 0\n", "line 9: the file holds more"},
        {"a.bpt", "1\n8 1\n", "from 1 to 7"},
        {"a.bpt", "1\n1 1\n0,5 0 0\n", "line 3 has 4 numbers, but a point needs 3"},
        {"a.bpt", "1\n1 1\n0 nan 0\n", "'nan'"},
        {"a.bpt", "1e30\n", "the count of patches has 1e+30"},
        {"a.newell", "1\n1,1,1,1,1,1,1,1,1,1,1,1,1,1,1,2\n1\n0,0,0\n", "line 2: a patch has 2"},
        {"a.newell", "1\n1,2,3\n", "needs 16"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        expect_refusal(write_file(files[i][0], files[i][1]), files[i][2]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_obj_and_geomdl_give_the_same_patch),
        cmocka_unit_test(test_obj_takes_the_part_and_basis_that_it_names),
        cmocka_unit_test(test_polygons_beside_surfaces_are_kept),
        cmocka_unit_test(test_lists_of_bezier_patches),
        cmocka_unit_test(test_files_from_another_editor),
        cmocka_unit_test(test_bad_surfaces_are_refused_with_the_cause),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
