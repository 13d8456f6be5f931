#include <string.h>

#include "base/macros.h"
#include "import/gltf.h"
#include "import/text.h"

enum { GLB_HEADER_BYTES = 12, GLB_CHUNK_HEADER_BYTES = 8 };

/* Chunks are taken at their stated lengths, as some writers do not pad them to four bytes. */
static status split_glb(gltf *doc, text *json, error *err) {
    const source *file = doc->file;
    const size_t size =
        file->size < GLB_HEADER_BYTES ? SIZE_MAX : source_little_endian(file->bytes + 8, 4);
    if (size > file->size) {
        return source_invalid(err, "the file is cut short");
    }
    if (source_little_endian(file->bytes + 4, 4) != 2) {
        return source_invalid(err, "only version 2 of GLB is supported");
    }
    for (size_t at = GLB_HEADER_BYTES; at + GLB_CHUNK_HEADER_BYTES <= size;) {
        const uint8_t *header = file->bytes + at;
        const gltf_bytes chunk = {header + GLB_CHUNK_HEADER_BYTES, source_little_endian(header, 4)};
        at += GLB_CHUNK_HEADER_BYTES;
        if (chunk.size > size - at) {
            return source_invalid(err, "the file is cut short: a chunk runs past its end");
        }
        at += chunk.size;
        if (memcmp(header + 4, "JSON", 4) == 0) {
            /* Some writers pad it with NULs instead of spaces. */
            json->at = (const char *)chunk.bytes;
            json->end = json->at + strnlen(json->at, chunk.size);
        } else if (memcmp(header + 4, "BIN", 4) == 0) {
            doc->binary_chunk = chunk;
        }
    }
    return json->at != NULL ? STATUS_OK : source_invalid(err, "the file has no JSON chunk");
}

static bool can_honour(const char *extension) {
    /* The first three are read; the rest change only how things look. */
    static const char *const prefixes[] = {
        "KHR_draco_mesh_compression",
        "KHR_mesh_quantization",
        "EXT_mesh_gpu_instancing",
        "KHR_materials_",
        "KHR_texture_",
        "EXT_texture_",
        "MSFT_texture_",
        "KHR_lights_",
        "EXT_lights_",
        "KHR_techniques_",
    };
    for (size_t i = 0; i < ARRAY_COUNT(prefixes); i++) {
        if (strncmp(extension, prefixes[i], strlen(prefixes[i])) == 0) {
            return true;
        }
    }
    return false;
}

static status check_support(const json_t *root, error *err) {
    const json_t *asset = json_object_get(root, "asset");
    const char *version = json_string_value(json_object_get(asset, "version"));
    if (version == NULL || version[0] != '2') {
        return source_invalid(err, "asset.version is %s, but only glTF 2 is supported",
                              version != NULL ? version : "missing");
    }
    const json_t *required = json_object_get(root, "extensionsRequired");
    for (size_t i = 0; i < json_array_size(required); i++) {
        const char *name = json_string_value(json_array_get(required, i));
        if (name != NULL && !can_honour(name)) {
            return source_invalid(err, "the extension %.80s is not supported; export without it",
                                  name);
        }
    }
    return STATUS_OK;
}

status gltf_open(const source *file, gltf *doc, error *err) {
    *doc = (gltf){.file = file};
    text json = {0};
    const bool binary = strncmp((const char *)file->bytes, "glTF", 4) == 0;
    if ((binary ? split_glb(doc, &json, err) : text_open(file, &json, err)) != STATUS_OK) {
        return err->code;
    }
    json_error_t why;
    doc->root = json_loadb(json.at, (size_t)(json.end - json.at),
                           JSON_DECODE_INT_AS_REAL | JSON_ALLOW_NUL, &why);
    if (doc->root == NULL) {
        return source_invalid(err, "line %d: not valid JSON: %s", why.line, why.text);
    }
    const size_t buffer_count = json_array_size(json_object_get(doc->root, "buffers"));
    doc->buffers = ARENA_ZEROED(file->memory, gltf_bytes, buffer_count);
    return doc->buffers != NULL ? check_support(doc->root, err) : error_no_memory(err, "buffers");
}

static bool is_size(const json_t *value) {
    const double number = json_number_value(value);
    return json_is_number(value) && number >= 0 && number <= UINT32_MAX &&
           number == (double)(uint32_t)number;
}

status gltf_item(const gltf *doc, const char *list, const json_t *index, json_t **item,
                 error *err) {
    const json_t *items = json_object_get(doc->root, list);
    if (!is_size(index)) {
        return source_invalid(err, "an index into '%s' is missing or not a whole number", list);
    }
    const size_t position = (size_t)json_number_value(index);
    *item = json_array_get(items, position);
    if (!json_is_object(*item)) {
        return source_invalid(err, "%s[%zu] does not exist", list, position);
    }
    return STATUS_OK;
}

status gltf_size(const json_t *object, const char *key, size_t *value, error *err) {
    const json_t *member = json_object_get(object, key);
    if (member == NULL) {
        return STATUS_OK;
    }
    if (!is_size(member)) {
        return source_invalid(err, "'%s' must be a whole number from 0 to 2^32 - 1", key);
    }
    *value = (size_t)json_number_value(member);
    return STATUS_OK;
}

status gltf_numbers(const json_t *object, const char *key, double *values, size_t count,
                    error *err) {
    const json_t *member = json_object_get(object, key);
    for (size_t i = 0; member != NULL && i < count; i++) {
        if (json_array_size(member) != count || !json_is_number(json_array_get(member, i))) {
            return source_invalid(err, "'%s' must be %zu numbers", key, count);
        }
        values[i] = json_number_value(json_array_get(member, i));
    }
    return STATUS_OK;
}

json_t *gltf_extension(const json_t *object, const char *name) {
    return json_object_get(json_object_get(object, "extensions"), name);
}
