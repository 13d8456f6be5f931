#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#include "base/macros.h"
#include "cli/measure.h"

static const struct {
    float corners[4][3]; /* Of a 2 by 3 rectangle, in the order of a strip. */
    uint16_t indices[8];
    int16_t quantised[3][4];
    float offsets[2][3];
    float matrix[16];
} data = {
    {{0, 0, 0}, {2, 0, 0}, {0, 3, 0}, {2, 3, 0}},
    {0, 1, 3, 2, 0, 1, 9},
    {{0, 0, 0, 99}, {-32767, 0, 0, 99}, {0, -32768, 0, 99}},
    {{0, 0, 0}, {0, 0, 5}},
    {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, -1, 0, 0, 1},
};

#define ACCESSORS                                                                                  \
    "'bufferViews':[{'buffer':0,'byteLength':176},{'buffer':0,'byteOffset':64,'byteLength':24,'"   \
    "byteStride':8}],"                                                                             \
    "'accessors':["                                                                                \
    "{'bufferView':0,'componentType':5126,'type':'VEC3','count':3},"                               \
    "{'bufferView':0,'componentType':5126,'type':'VEC3','count':4},"                               \
    "{'bufferView':0,'byteOffset':48,'componentType':5123,'type':'SCALAR','count':4},"             \
    "{'bufferView':1,'componentType':5122,'normalized':true,'type':'VEC3','count':3},"             \
    "{'bufferView':0,'byteOffset':88,'componentType':5126,'type':'VEC3','count':2},"               \
    "{'bufferView':0,'byteOffset':112,'componentType':5126,'type':'MAT4','count':1},"              \
    "{'componentType':5126,'type':'VEC3','count':3,'sparse':{'count':2,"                           \
    "'indices':{'bufferView':0,'byteOffset':48,'componentType':5123},'values':{'bufferView':0,'"   \
    "byteOffset':12}}},"                                                                           \
    "{'bufferView':0,'byteOffset':56,'componentType':5123,'type':'SCALAR','count':3},"             \
    "{'bufferView':0,'componentType':5126,'type':'VEC3','count':15}]"

#define MESH(primitive) "'meshes':[{'primitives':[{" primitive "}]}],"
#define POSITION(accessor) "'attributes':{'POSITION':" #accessor "}"
#define TRIANGLE MESH(POSITION(0))
#define ONE_NODE "'nodes':[{'mesh':0}]"

static const measures triangle = {1, 3, {0, 0, 3}, {0, 0, 0}, {2, 3, 0}};

static const char *write_gltf(const char *body) {
    char text[4096];
    snprintf(
        text, sizeof text,
        "{'asset':{'version':'2.0'},'buffers':[{'uri':'a+b%%20c.bin','byteLength':176}],%s,%s}",
        ACCESSORS, body);
    mkdir("level", 0700);
    scratch_write("level/a+b c.bin", &data, sizeof data);
    return scratch_write_json("level/a.gltf", text);
}

static void test_a_file_from_another_editor(void **state) {
    (void)state;
    const char *name = "level/\xc3\x89t\xc3\xa9 1.GLTF";
    expect_mesh(name, scratch_resave(write_gltf(TRIANGLE "\n " ONE_NODE "\n"), name), triangle);
}

static void test_scenes(void **state) {
    (void)state;
    const struct {
        const char *name, *body;
        measures expected;
    } cases[] = {
        {"missing textures",
         TRIANGLE ONE_NODE
         ",'images':[{'uri':'gone.png'}],'extensionsRequired':['KHR_texture_basisu']",
         triangle},
        {"a strip", MESH(POSITION(1) ",'mode':5") ONE_NODE, {2, 6, {0, 0, 6}, {0}, {2, 3, 0}}},
        {"a fan",
         MESH(POSITION(1) ",'indices':2,'mode':6") ONE_NODE,
         {2, 6, {0, 0, 6}, {0}, {2, 3, 0}}},
        {"lines beside triangles", MESH(POSITION(4) ",'mode':1},{" POSITION(0)) ONE_NODE, triangle},
        {"quantised and interleaved",
         MESH(POSITION(3)) ONE_NODE,
         {1, 0.5, {0, 0, 0.5}, {-1, -1, 0}, {0}}},
        {"sparse", MESH(POSITION(6)) ONE_NODE, triangle},
        {"scale, then rotation, then translation",
         TRIANGLE "'nodes':[{'mesh':0,'translation':[5,0,0],'rotation':[0,0,0.70710678,0.70710678],"
                  "'scale':[2,1,1]}]",
         {1, 6, {0, 0, 6}, {2, 0, 0}, {5, 4, 0}}},
        {"a parent's matrix",
         TRIANGLE "'nodes':[{'mesh':0,'translation':[1,0,0]},{'children':[0],'matrix':[2,0,0,0,0,1,"
                  "0,0,0,0,1,0,0,0,7,1]}]",
         {1, 6, {0, 0, 6}, {2, 0, 7}, {6, 3, 7}}},
        {"mirrored",
         TRIANGLE "'nodes':[{'mesh':0,'scale':[-1,1,1]}]",
         {1, 3, {0, 0, 3}, {-2, 0, 0}, {0, 3, 0}}},
        {"mirrored twice",
         TRIANGLE "'nodes':[{'scale':[-1,1,1],'children':[1]},{'mesh':0,'scale':[-1,1,1]}]",
         triangle},
        {"one mesh in two nodes",
         TRIANGLE "'nodes':[{'mesh':0},{'mesh':0,'translation':[0,0,5]}]",
         {2, 6, {0, 0, 6}, {0}, {2, 3, 5}}},
        {"GPU instances",
         TRIANGLE "'nodes':[{'mesh':0,'scale':[1,1,2],'extensions':{'EXT_mesh_gpu_instancing':{'"
                  "attributes':{'TRANSLATION':4}}}}]",
         {2, 6, {0, 0, 6}, {0}, {2, 3, 10}}},
        {"only the default scene",
         TRIANGLE "'nodes':[{'mesh':0,'translation':[9,9,9]},{'mesh':0}],'scenes':[{'nodes':[0]},{'"
                  "nodes':[1]}],'scene':1",
         triangle},
        {"a skin follows its joint",
         TRIANGLE "'nodes':[{'mesh':0,'skin':0,'scale':[9,9,9]},{'translation':[1,0,4]}],'skins':[{"
                  "'joints':[1],'inverseBindMatrices':5}]",
         {1, 3, {0, 0, 3}, {0, 0, 4}, {2, 3, 4}}},
        {"a morph target's weight",
         MESH(POSITION(0) ",'targets':[{'POSITION':0}]") "'nodes':[{'mesh':0,'weights':[1]}]",
         {1, 12, {0, 0, 12}, {0}, {4, 6, 0}}},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_mesh(cases[i].name, write_gltf(cases[i].body), cases[i].expected);
    }
}

static void test_bad_scenes_are_refused_with_the_cause(void **state) {
    (void)state;
    static const struct {
        const char *body, *cause;
    } cases[] = {
        {TRIANGLE "'nodes':[", "not valid JSON"},
        {TRIANGLE "'nodes':[]", "no faces"},
        {TRIANGLE "'nodes':[{'mesh':1}]", "meshes[1] does not exist"},
        {TRIANGLE "'nodes':[{'mesh':0,'translation':[1,2]}]",
         "nodes[0]: 'translation' must be 3 numbers"},
        {TRIANGLE "'nodes':[{'mesh':0,'scale':[1e300,1,1]}]", "no finite position"},
        {TRIANGLE "'nodes':[{'children':[1]},{'mesh':0,'children':[0]}]", "its own ancestor"},
        {TRIANGLE "'nodes':[{'children':[2]},{'children':[2]},{'mesh':0}]", "more than one parent"},
        {TRIANGLE ONE_NODE ",'extensionsRequired':['EXT_meshopt_compression']",
         "EXT_meshopt_compression is not supported"},
        {MESH(POSITION(0) ",'indices':7") ONE_NODE, "uses vertex 9, but there are only 3"},
        {MESH(POSITION(8)) ONE_NODE, "accessors[8]: 15 rows of 12 bytes do not fit"},
        {MESH(POSITION(2)) ONE_NODE, "VEC3"},
        {MESH(POSITION(1)) ONE_NODE, "4 corners"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_refusal(write_gltf(cases[i].body), cases[i].cause);
    }
    expect_refusal(scratch_write_json("old.gltf", "{'asset':{'version':'1.0'}}"), "only glTF 2");
}

static void test_a_missing_or_short_buffer_is_named(void **state) {
    (void)state;
    const char *path = write_gltf(TRIANGLE ONE_NODE);
    scratch_write("level/a+b c.bin", &data, 100);
    expect_refusal(path, "100 bytes is cut short");
    assert_int_equal(remove("level/a+b c.bin"), 0);
    expect_refusal(path, "its buffer 'a+b c.bin' cannot be read: No such file");
}

static void test_glb_without_padding(void **state) {
    (void)state;
    static const char json[] =
        "{\"asset\":{\"version\":\"2.0\"},\"buffers\":[{}],\"bufferViews\":[{\"buffer\":0,"
        "\"byteLength\":36}],\"accessors\":[{\"bufferView\":0,\"componentType\":5126,\"type\":"
        "\"VEC3\",\"count\":3}],\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0}}]}],"
        "\"nodes\":[{\"mesh\":0}]}";
    enum { JSON_BYTES = sizeof json - 1, SIZE = 20 + JSON_BYTES + 8 + 36 };
    _Static_assert(JSON_BYTES % 4 != 0, "the binary chunk must be out of line");
    uint8_t glb[SIZE];
    memcpy(glb, (uint32_t[]){0x46546c67, 2, SIZE, JSON_BYTES, 0x4e4f534a}, 20);
    memcpy(glb + 20, json, JSON_BYTES);
    memcpy(glb + 20 + JSON_BYTES, (uint32_t[]){36, 0x004e4942}, 8);
    memcpy(glb + 28 + JSON_BYTES, data.corners, 36);
    expect_mesh("GLB", scratch_write("a.glb", glb, SIZE), triangle);
    expect_no_partial_mesh("a.glb", glb, SIZE, triangle);
}

/* `triangle`, as Draco's encoder packs it. */
static const char *write_draco(int bytes, int vertices) {
    char text[1024];
    snprintf(
        text, sizeof text,
        "{'asset':{'version':'2.0'},'extensionsRequired':['KHR_draco_mesh_compression'],"
        "'buffers':[{'uri':'data:application/octet-stream;base64,"
        "RFJBQ08CAgEAAAABAwEAAQIBAQAJAwAAAAAAAAAAAAAAAAAAAAAAAEAAAAAAAAAAAAAAAAAAAEBAAAAAAA=='}],"
        "'bufferViews':[{'buffer':0,'byteLength':%d}],"
        "'accessors':[{'componentType':5126,'type':'VEC3','count':%d},"
        "{'componentType':5125,'type':'SCALAR','count':3}],%s}",
        bytes, vertices,
        MESH(POSITION(0) ",'indices':1,'extensions':{'KHR_draco_mesh_compression':{'bufferView':"
                         "0," POSITION(0) "}}") ONE_NODE);
    return scratch_write_json("draco.gltf", text);
}

static void test_draco_in_base64(void **state) {
    (void)state;
    expect_mesh("Draco", write_draco(61, 3), triangle);
    expect_refusal(write_draco(30, 3), "damaged");
    expect_refusal(write_draco(61, 70000), "export without compression");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_a_file_from_another_editor),
        cmocka_unit_test(test_scenes),
        cmocka_unit_test(test_bad_scenes_are_refused_with_the_cause),
        cmocka_unit_test(test_a_missing_or_short_buffer_is_named),
        cmocka_unit_test(test_glb_without_padding),
        cmocka_unit_test(test_draco_in_base64),
    };
    return cmocka_run_group_tests(tests, scratch_enter, scratch_leave);
}
