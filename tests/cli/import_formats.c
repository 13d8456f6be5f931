/* OBJ, STL, PLY and FBX, as they are written well and badly. */
#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/macros.h"
#include "cli/measure.h"

/* Every good file below holds this rectangle, away from the origin. */
static const measures rectangle = {2, 6, {0, 0, 6}, {10, 20, -0.5}, {12, 23, -0.5}};
static const float corners[4][3] = {
    {10, 20, -0.5f}, {12, 20, -0.5f}, {12, 23, -0.5f}, {10, 23, -0.5f}};

#define OBJ_VERTICES "v 10 20 -0.5\nv 12 20 -0.5\nv 12 23 -0.5\nv 10 23 -0.5\n"
#define STL_FACET(a, b, c)                                                                         \
    "facet normal 0 0 1\nouter loop\nvertex " a " -0.5\nvertex " b " -0.5\nvertex " c              \
    " -0.5\nendloop\nendfacet\n"
#define STL_FIRST STL_FACET("10 20", "12 20", "12 23")
#define STL_SECOND STL_FACET("10 20", "12 23", "10 23")
#define PLY_POSITIONS "element vertex 4\nproperty float x\nproperty float y\nproperty float z\n"
#define PLY_FACES "element face 1\nproperty list uchar int vertex_indices\n"
#define PLY_HEADER "ply\nformat ascii 1.0\n" PLY_POSITIONS PLY_FACES "end_header\n"
#define PLY_VERTICES "10 20 -0.5\n12 20 -0.5\n12 23 -0.5\n10 23 -0.5\n"

typedef struct {
    const char *name, *text;
} text_file;

static const text_file plain[] = {
    {"plain.obj", OBJ_VERTICES "f 1 2 \\\n3 4\n"},
    {"plain.stl", "solid a\n" STL_FIRST STL_SECOND "endsolid a\n"},
    {"plain.ply", PLY_HEADER PLY_VERTICES "4 0 1 2 3\n"},
};

typedef struct {
    char bytes[4096];
    size_t size;
} blob;

static void append(blob *file, const void *bytes, size_t size, bool reversed) {
    assert_true(file->size + size <= sizeof file->bytes);
    for (size_t i = 0; i < size; i++) {
        file->bytes[file->size++] = ((const char *)bytes)[reversed ? size - 1 - i : i];
    }
}

static void append_text(blob *file, const char *text) {
    append(file, text, strlen(text), false);
}

static void test_text_is_read_however_it_was_saved(void **state) {
    (void)state;
    static const struct {
        const char *name, *mark, *space, *line_end;
        int unit; /* 1 is UTF-8; 2 and -2 are UTF-16, little and big endian. */
    } ways[] = {
        {"plain", "", " ", "\n", 1},
        {"CRLF", "", " ", "\r\n", 1},
        {"CR", "", " ", "\r", 1},
        {"BOM", "\xef\xbb\xbf", " ", "\n", 1},
        {"tabs", "", "\t\t", "\n", 1},
        {"indented, with trailing spaces", "", " ", " \n  ", 1},
        {"UTF-16LE", "\xff\xfe", " ", "\r\n", 2},
        {"UTF-16BE", "\xfe\xff", " ", "\n", -2},
    };
    for (size_t i = 0; i < ARRAY_COUNT(plain) * ARRAY_COUNT(ways); i++) {
        const text_file *original = &plain[i % ARRAY_COUNT(plain)];
        const size_t way = i / ARRAY_COUNT(plain);
        blob file = {0};
        append_text(&file, ways[way].mark);
        for (const char *c = original->text; *c != '\0'; c++) {
            const char same[2] = {*c};
            for (const char *to = *c == ' '    ? ways[way].space
                                  : *c == '\n' ? ways[way].line_end
                                               : same;
                 *to != '\0'; to++) {
                append(&file, (char[2]){*to}, ways[way].unit == 1 ? 1 : 2, ways[way].unit < 0);
            }
        }
        expect_mesh(ways[way].name, scratch_write(original->name, file.bytes, file.size),
                    rectangle);
    }
}

static void test_habits_of_exporters(void **state) {
    (void)state;
    static const text_file files[] = {
        {"Salle d'\xc3\xa9t\xc3\xa9 2.OBJ", OBJ_VERTICES "f 1 2 3 4"},
        {"no materials.obj",
         "mtllib gone.mtl\nusemtl \n" OBJ_VERTICES "usemtl x\nf 1/9/9 2//9 3/9 4\n"},
        {"relative indices.obj", "v 9 9 9\n" OBJ_VERTICES "f -4 -3 -2 -1\nv 8 8 8\n"},
        {"faces first.obj", "f 1 2 3 4\n" OBJ_VERTICES},
        {"lines and points.obj",
         OBJ_VERTICES "v 99 99 99\nl 1 5\np 5\ng a\nf 1 2 3\ng b\nf 1 3 4\n"},
        {"comments.obj", "# from C:\\levels\\\n" OBJ_VERTICES "\n\nf 1 2 3 4 # floor\n"},
        {"numbers.obj", "v 1e1 +20. -.5\nv 12 2.e1 -5E-001 2\nv 12 23 -0.5 1 0 0\n"
                        "v 10.0000000000000000000000001 23 -0.5\nf 1 2 3 4\n"},
        {"two solids.stl",
         "solid a b\n" STL_FIRST "endsolid\n\nSOLID vertex\n" STL_SECOND "ENDSOLID"},
        {"other data.ply",
         "ply\nformat ascii 1.0\ncomment element face 9\nelement camera 1\n"
         "property float fov\n" PLY_POSITIONS "property uchar red\n" PLY_FACES
         "property list uchar float texcoord\nend_header\n90\n\n"
         "10 20 -.5 1\n12 20 -.5 2\n12 23 -.5 3\n10 23 -.5 4\n4 0 1 2 3 2 0.5 0.5\n"},
        {"a ply.obj", PLY_HEADER PLY_VERTICES "4 0 1 2 3"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        expect_mesh(files[i].name, scratch_write_text(files[i].name, files[i].text), rectangle);
    }
}

static void test_equal_vertices_are_welded(void **state) {
    (void)state;
    const import_model *model = expect_model(scratch_write_text("w.stl", plain[1].text), NULL);
    assert_string_equal(model->format, "stl");
    assert_int_equal(model->shape.mesh.vertex_count, 4);
    assert_memory_equal(model->shape.mesh.vertices, corners, sizeof corners);
}

static void test_bad_text_is_refused_with_the_cause(void **state) {
    (void)state;
    static const struct {
        const char *name, *text, *cause;
    } files[] = {
        {"a.obj", "", "empty"},
        {"a.obj", "<html>Not found</html>", "no faces"},
        {"a.obj", "version https://git-lfs.github.com/spec/v1\n", "git lfs pull"},
        {"a.blend", "BLENDER", "unknown format"},
        {"a.obj", "v 0 0 0\nv 1,5 0 0\n", "line 2: '1,5' is not a finite number (write 1.5"},
        {"a.obj", "v 0 nan 0\n", "'nan' is not a finite"},
        {"a.obj", "v 0 1e39 0\n", "'1e39' is not a finite"},
        {"a.obj", "v 0 0\nv 1 1 1\n", "line 1: a number is missing"},
        {"a.obj", "v1 2 3\n" OBJ_VERTICES "f 1 2 3\n", "needs a space"},
        {"a.obj", OBJ_VERTICES "f 1 2 5\n", "line 5: a face uses vertex 5, but there are only 4"},
        {"a.obj", OBJ_VERTICES "f 0 1 2\n", "count from 1"},
        {"a.obj", OBJ_VERTICES "f -5 1 2\n", "'-5' names no vertex"},
        {"a.obj", OBJ_VERTICES "f 1 2", "2 corners"},
        {"a.obj", OBJ_VERTICES "surf 0 1 0 1 1 2 3 4\n", "free-form"},
        {"a.obj", "\xff\xfe\x01\xd8\x01\x01", "UTF-16 text is broken"},
        {"a.stl", "solid\n" STL_FIRST, "cut short"},
        {"a.stl", "solid\nfacet\nvertex 0 0 0\nendfacet\nendsolid\n", "1 vertices, not 3"},
        {"a.stl", "hello", "expected 'solid'"},
        {"a.ply", PLY_HEADER PLY_VERTICES, "face 1 of 1: the file is cut short"},
        {"a.ply", PLY_HEADER PLY_VERTICES "3 0 1 2\n3 0 2 3\n", "more data than its header"},
        {"a.ply", PLY_HEADER PLY_VERTICES "3 0 1 2 3\n", "too many values"},
        {"a.ply", PLY_HEADER PLY_VERTICES "3 0 1 4\n", "vertex 4, but there are only 4"},
        {"a.ply", PLY_HEADER PLY_VERTICES "3 0 1 -1\n", "'-1' is not"},
        {"a.ply", "ply\nformat ascii 1.0\n" PLY_POSITIONS "end_header\n" PLY_VERTICES,
         "point cloud"},
        {"a.ply", "ply\nformat ascii 1.0\nelement vertex 1\nproperty half x\n", "line 4"},
        {"a.obj", OBJ_VERTICES "\xef\xbb\xbfv 0 0 0\n", "line 5 has a stray character"},
        {"a.fbx", "this is no scene at all, whatever its name says", "damaged"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        expect_refusal(scratch_write_text(files[i].name, files[i].text), files[i].cause);
    }
}

static void test_what_is_not_a_file_is_refused(void **state) {
    (void)state;
    assert_int_equal(mkdir("folder.obj", 0700), 0);
    assert_int_equal(mkfifo("pipe.obj", 0600), 0);
    expect_refusal("missing.obj", "No such file");
    expect_refusal("folder.obj", "directory");
    expect_refusal("pipe.obj", "not a regular file");
}

static void test_binary_stl(void **state) {
    (void)state;
    blob file = {.bytes = "solid, says this binary file", .size = 80};
    append(&file, &(uint32_t){2}, 4, false);
    for (size_t i = 0; i < 2; i++) {
        file.size += 12;
        append(&file, corners[0], 12, false);
        append(&file, corners[1 + i], 12, false);
        append(&file, corners[2 + i], 12, false);
        file.size += 2;
    }
    expect_mesh("exact", scratch_write("a.stl", file.bytes, file.size), rectangle);
    expect_mesh("padded", scratch_write("a.stl", file.bytes, file.size + 3), rectangle);
    expect_refusal(scratch_write("a.stl", file.bytes, file.size + 50),
                   "counts 2 triangles, but the file holds 3");
    expect_no_partial_mesh("a.stl", file.bytes, file.size, rectangle);
    memcpy(file.bytes + 96, &(float){NAN}, 4);
    expect_refusal(scratch_write("a.stl", file.bytes, file.size), "no finite position");
}

static void test_binary_ply(void **state) {
    (void)state;
    for (int big = 0; big < 2; big++) {
        blob file = {0};
        append_text(&file, big ? "ply\nformat binary_big_endian 1.0\n"
                               : "ply\nformat binary_little_endian 1.0\n");
        append_text(&file,
                    "element vertex 4\nproperty float x\nproperty double y\nproperty float z\n"
                    "property uchar red\n" PLY_FACES "end_header\n");
        for (size_t i = 0; i < 4; i++) {
            append(&file, &corners[i][0], 4, big);
            /* The data now starts with what looks like a line end, and the vertex barely moves. */
            if (i == 0 && !big) {
                file.bytes[file.size - 4] = '\n';
            }
            append(&file, &(double){corners[i][1]}, 8, big);
            append(&file, &corners[i][2], 4, big);
            append_text(&file, "r");
        }
        append_text(&file, "\4");
        for (int32_t i = 0; i < 4; i++) {
            append(&file, &i, 4, big);
        }
        expect_mesh(big ? "big endian" : "little endian",
                    scratch_write("a.ply", file.bytes, file.size), rectangle);
        expect_no_partial_mesh("a.ply", file.bytes, file.size, rectangle);
    }
}

static void test_text_cut_short(void **state) {
    (void)state;
    for (size_t i = 1; i < ARRAY_COUNT(plain); i++) { /* OBJ has no way to tell. */
        expect_no_partial_mesh(plain[i].name, plain[i].text, strlen(plain[i].text), rectangle);
    }
}

static const char *write_fbx(int version, double centimetres, bool z_up) {
    char text[2048];
    snprintf(
        text, sizeof text,
        "FBXHeaderExtension: {\nFBXVersion: %d\n}\n"
        "GlobalSettings: {\nProperties70: {\n"
        "P: 'UpAxis', 'int', 'Integer', '',%d\nP: 'UpAxisSign', 'int', 'Integer', '',1\n"
        "P: 'FrontAxis', 'int', 'Integer', '',%d\nP: 'FrontAxisSign', 'int', 'Integer', '',%d\n"
        "P: 'UnitScaleFactor', 'double', 'Number', '',%g\n}\n}\n"
        "Objects: {\nGeometry: 1, 'Geometry::', 'Mesh' {\n"
        "Vertices: *12 {\na: 0,0,0,200,0,0,200,300,0,0,300,0\n}\n"
        "PolygonVertexIndex: *4 {\na: 0,1,2,-4\n}\n"
        "LayerElementMaterial: 0 {\nMappingInformationType: 'AllSame'\n"
        "ReferenceInformationType: 'IndexToDirect'\nMaterials: *1 {\na: 0\n}\n}\n"
        "Layer: 0 {\nLayerElement: {\nType: 'LayerElementMaterial'\nTypedIndex: 0\n}\n}\n}\n"
        "Material: 3, 'Material::brick', '' {\n}\n"
        "Model: 2, 'Model::wall', 'Mesh' {\nProperties70: {\n"
        "P: 'Lcl Translation', 'Lcl Translation', '', 'A',1000,2000,-50\n}\n}\n}\n"
        "Connections: {\nC: 'OO',2,0\nC: 'OO',1,2\nC: 'OO',3,2\n}\n",
        version, z_up ? 2 : 1, z_up ? 1 : 2, z_up ? -1 : 1, centimetres);
    return scratch_write_json("a.fbx", text);
}

static void test_fbx_is_brought_to_metres_with_y_up(void **state) {
    (void)state;
    expect_mesh("centimetres", write_fbx(7400, 1, false), rectangle);
    expect_mesh("millimetres, Z up", write_fbx(7400, 0.1, true),
                (measures){2, 0.06, {0, 0.06, 0}, {1, -0.05, -2.3}, {1.2, -0.05, -2}});
    expect_refusal(write_fbx(6100, 1, false), "version of FBX is too old");
}

static void test_files_from_another_editor(void **state) {
    (void)state;
    const char *const files[][2] = {
        {scratch_write_text("a.obj", OBJ_VERTICES "f 1 2 3 4\n"), "\xc3\x89t\xc3\xa9 1.OBJ"},
        {scratch_write_text("a.stl", plain[1].text), "\xc3\x89t\xc3\xa9 1.STL"},
        {scratch_write_text("a.ply", plain[2].text), "\xc3\x89t\xc3\xa9 1.PLY"},
        {write_fbx(7400, 1, false), "\xc3\x89t\xc3\xa9 1.FBX"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        expect_mesh(files[i][1], scratch_resave(files[i][0], files[i][1]), rectangle);
    }
}

static void test_options_override_what_an_fbx_declares(void **state) {
    (void)state;
    const import_options options = {
        .scale = {0.01, 0.01, 0.01}, .overrides_up = true, .up = IMPORT_UP_Y, .node = "wall"};
    const char *path = write_fbx(7400, 0.1, true);
    expect_mesh_with("overridden", path, &options, rectangle);
    const import_model *model = expect_model(path, NULL);
    assert_string_equal(model->materials.text, "brick");
    assert_int_equal(model->shape.mesh.materials[1], 1);
    expect_refusal_with(path, &(import_options){.node = "roof"}, "no node 'roof'");
}

static void test_each_up_axis_is_turned_to_y_without_mirroring(void **state) {
    (void)state;
    static const measures turned[] = {
        [IMPORT_UP_X] = {2, 6, {0, 0, 6}, {-23, 10, -0.5}, {-20, 12, -0.5}},
        [IMPORT_UP_Y] = {2, 6, {0, 0, 6}, {10, 20, -0.5}, {12, 23, -0.5}},
        [IMPORT_UP_Z] = {2, 6, {0, 6, 0}, {10, -0.5, -23}, {12, -0.5, -20}},
        [IMPORT_UP_MINUS_X] = {2, 6, {0, 0, 6}, {20, -12, -0.5}, {23, -10, -0.5}},
        [IMPORT_UP_MINUS_Y] = {2, 6, {0, 0, -6}, {10, -23, 0.5}, {12, -20, 0.5}},
        [IMPORT_UP_MINUS_Z] = {2, 6, {0, -6, 0}, {10, 0.5, 20}, {12, 0.5, 23}},
    };
    const char *path = scratch_write_text("a.obj", plain[0].text);
    for (import_up up = IMPORT_UP_X; up <= IMPORT_UP_MINUS_Z; up++) {
        expect_mesh_with("turned", path, &(import_options){.overrides_up = true, .up = up},
                         turned[up]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_text_is_read_however_it_was_saved),
        cmocka_unit_test(test_habits_of_exporters),
        cmocka_unit_test(test_equal_vertices_are_welded),
        cmocka_unit_test(test_bad_text_is_refused_with_the_cause),
        cmocka_unit_test(test_what_is_not_a_file_is_refused),
        cmocka_unit_test(test_binary_stl),
        cmocka_unit_test(test_binary_ply),
        cmocka_unit_test(test_text_cut_short),
        cmocka_unit_test(test_fbx_is_brought_to_metres_with_y_up),
        cmocka_unit_test(test_files_from_another_editor),
        cmocka_unit_test(test_options_override_what_an_fbx_declares),
        cmocka_unit_test(test_each_up_axis_is_turned_to_y_without_mirroring),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
