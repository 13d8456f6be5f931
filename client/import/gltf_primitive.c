#include <string.h>

#include <assimp/cimport.h>

#include "import/gltf.h"
#include "import/scene.h"

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

static void put_little_endian(uint8_t *bytes, size_t value) {
    for (int i = 0; i < 4; i++) {
        bytes[i] = (uint8_t)(value >> 8 * i);
    }
}

/* Draco has no C interface, so the compressed bytes go to assimp as a GLB of one primitive. */
static status decode_draco(gltf_bytes packed, size_t attribute, size_t vertices, size_t indices,
                           arena *memory, piece *out, error *err) {
    enum { JSON_START = 20, JSON_BYTES = 1024, BIN_START = JSON_START + JSON_BYTES + 8 };
    /* assimp loses the decoded indices unless they have 8 or 16 bits. */
    if (vertices > UINT16_MAX + 1) {
        return source_invalid(err,
                              "Draco is supported up to 65536 vertices a primitive, not %zu; "
                              "export without compression",
                              vertices);
    }
    const size_t padded = (packed.size + 3) / 4 * 4, size = BIN_START + padded;
    uint8_t *glb = ARENA_ZEROED(memory, uint8_t, size);
    if (glb == NULL) {
        return error_no_memory(err, "Draco data");
    }
    char json[JSON_BYTES];
    snprintf(json, sizeof json,
             "{\"asset\":{\"version\":\"2.0\"},\"extensionsUsed\":[\"KHR_draco_mesh_compression\"],"
             "\"buffers\":[{\"byteLength\":%zu}],\"bufferViews\":[{\"buffer\":0,\"byteLength\":%zu}"
             "],\"accessors\":[{\"type\":\"VEC3\",\"componentType\":5126,\"count\":%zu},"
             "{\"type\":\"SCALAR\",\"componentType\":5123,\"count\":%zu}],"
             "\"meshes\":[{\"primitives\":[{\"attributes\":{\"POSITION\":0},\"indices\":1,"
             "\"extensions\":{\"KHR_draco_mesh_compression\":{\"bufferView\":0,"
             "\"attributes\":{\"POSITION\":%zu}}}}]}],"
             "\"nodes\":[{\"mesh\":0}],\"scenes\":[{\"nodes\":[0]}],\"scene\":0}",
             padded, packed.size, vertices, indices, attribute);
    snprintf((char *)glb, size, "glTF____________JSON%-*s____BIN", JSON_BYTES, json);
    put_little_endian(glb + 4, 2);
    put_little_endian(glb + 8, size);
    put_little_endian(glb + 12, JSON_BYTES);
    put_little_endian(glb + JSON_START + JSON_BYTES, padded);
    memcpy(glb + BIN_START, packed.bytes, packed.size);

    const struct aiScene *scene = NULL;
    if (scene_parse(glb, size, "glb", &scene, err) != STATUS_OK) {
        return err->code;
    }
    const status result = scene->mNumMeshes == 1 ? scene_piece(scene->mMeshes[0], memory, out, err)
                                                 : source_invalid(err, "its Draco data is empty");
    aiReleaseImport(scene);
    if (result == STATUS_OK && 3 * out->triangle_count != indices) {
        return source_invalid(err, "its Draco data does not match its accessors");
    }
    return result;
}

static status accessor_count(const gltf *doc, const json_t *index, size_t *count, error *err) {
    json_t *accessor = NULL;
    const status result = gltf_item(doc, "accessors", index, &accessor, err);
    return result == STATUS_OK ? gltf_size(accessor, "count", count, err) : result;
}

static status read_draco(gltf *doc, const json_t *draco, const json_t *position,
                         const json_t *indices, piece *out, error *err) {
    gltf_bytes packed = {0};
    size_t stride = 0, attribute = 0, vertex_count = 0, index_count = 0;
    if (gltf_view(doc, json_object_get(draco, "bufferView"), &packed, &stride, err) != STATUS_OK ||
        gltf_size(json_object_get(draco, "attributes"), "POSITION", &attribute, err) != STATUS_OK ||
        accessor_count(doc, position, &vertex_count, err) != STATUS_OK ||
        accessor_count(doc, indices, &index_count, err) != STATUS_OK) {
        return err->code;
    }
    return decode_draco(packed, attribute, vertex_count, index_count, doc->file->memory, out, err);
}

/* Which of a primitive's indices is this corner of this triangle. */
static size_t corner_of(size_t mode, size_t triangle, size_t corner) {
    switch (mode) {
    case MODE_STRIP:
        return triangle + (triangle % 2 == 1 && corner > 0 ? 3 - corner : corner);
    case MODE_FAN:
        return corner == 0 ? 0 : triangle + corner;
    default:
        return 3 * triangle + corner;
    }
}

static status read_plain(gltf *doc, size_t mode, const json_t *position, const json_t *indices,
                         piece *out, error *err) {
    gltf_array positions = {0}, order = {0};
    if (gltf_accessor(doc, position, 3, &positions, err) != STATUS_OK ||
        (indices != NULL && gltf_accessor(doc, indices, 1, &order, err) != STATUS_OK)) {
        return err->code;
    }
    const size_t count = indices != NULL ? order.rows : positions.rows;
    if (mode == MODE_TRIANGLES && count % 3 != 0) {
        return source_invalid(err, "%zu corners do not make whole triangles", count);
    }
    const size_t triangles = mode == MODE_TRIANGLES ? count / 3 : count < 3 ? 0 : count - 2;
    uint32_t *corners = ARENA_ARRAY(doc->file->memory, uint32_t, 3 * triangles);
    if (corners == NULL) {
        return error_no_memory(err, "the mesh");
    }
    for (size_t i = 0; i < 3 * triangles; i++) {
        const size_t at = corner_of(mode, i / 3, i % 3);
        const double vertex = indices != NULL ? order.values[at] : (double)at;
        if (!(vertex >= 0 && vertex < (double)positions.rows)) {
            return source_invalid(err, "triangle %zu uses vertex %.0f, but there are only %zu",
                                  i / 3, vertex, positions.rows);
        }
        corners[i] = (uint32_t)vertex;
    }
    *out = (piece){.positions = positions.values,
                   .vertex_count = positions.rows,
                   .indices = corners,
                   .triangle_count = triangles};
    return STATUS_OK;
}

static status morph(gltf *doc, const json_t *targets, const json_t *weights, piece *part,
                    error *err) {
    for (size_t i = 0; i < json_array_size(targets); i++) {
        const double weight = json_number_value(json_array_get(weights, i));
        const json_t *position = json_object_get(json_array_get(targets, i), "POSITION");
        if (weight == 0 || position == NULL) {
            continue;
        }
        gltf_array offsets = {0};
        if (gltf_accessor(doc, position, 3, &offsets, err) != STATUS_OK) {
            return err->code;
        }
        if (offsets.rows != part->vertex_count) {
            return source_invalid(err, "morph target %zu has %zu vertices, not %zu", i,
                                  offsets.rows, part->vertex_count);
        }
        for (size_t k = 0; k < 3 * offsets.rows; k++) {
            part->positions[k] += weight * offsets.values[k];
        }
    }
    return STATUS_OK;
}

status gltf_primitive(gltf *doc, const json_t *primitive, const json_t *weights, piece *out,
                      error *err) {
    const json_t *position = json_object_get(json_object_get(primitive, "attributes"), "POSITION");
    const json_t *indices = json_object_get(primitive, "indices");
    const json_t *draco = gltf_extension(primitive, "KHR_draco_mesh_compression");
    size_t mode = MODE_TRIANGLES;
    *out = (piece){0};
    if (gltf_size(primitive, "mode", &mode, err) != STATUS_OK) {
        return err->code;
    }
    if (mode > MODE_FAN) {
        return source_invalid(err, "mode %zu is not one of glTF's", mode);
    }
    if (mode < MODE_TRIANGLES || position == NULL) {
        return STATUS_OK;
    }
    const status result = draco != NULL ? read_draco(doc, draco, position, indices, out, err)
                                        : read_plain(doc, mode, position, indices, out, err);
    const json_t *targets = json_object_get(primitive, "targets");
    return result == STATUS_OK ? morph(doc, targets, weights, out, err) : result;
}
