#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "import/gltf.h"

static status decode_data_uri(const char *uri, arena *memory, gltf_bytes *out, error *err) {
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    const char *at = strstr(uri, ";base64,");
    if (at == NULL) {
        return source_invalid(err, "a buffer's data URI is not in base64");
    }
    uint8_t *bytes = ARENA_ARRAY(memory, uint8_t, strlen(at));
    if (bytes == NULL) {
        return error_no_memory(err, "a buffer");
    }
    size_t size = 0;
    uint32_t bits = 0, bit_count = 0;
    for (at += strlen(";base64,"); *at != '\0' && *at != '='; at++) {
        const char *digit = strchr(digits, *at);
        if (digit == NULL) {
            return source_invalid(err, "a buffer's base64 is broken at character %td", at - uri);
        }
        bits = bits << 6 | (uint32_t)(digit - digits);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            bytes[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    *out = (gltf_bytes){bytes, size};
    return STATUS_OK;
}

static status read_beside(const source *file, const char *uri, gltf_bytes *out, error *err) {
    const char *slash = strrchr(file->path, '/');
    const size_t folder = slash != NULL && uri[0] != '/' ? (size_t)(slash + 1 - file->path) : 0;
    char *path = ARENA_ZEROED(file->memory, char, folder + strlen(uri) + 1);
    if (path == NULL) {
        return error_no_memory(err, "a buffer");
    }
    memcpy(path, file->path, folder);
    char *to = path + folder;
    for (const char *at = uri; *at != '\0'; at++) {
        if (at[0] == '%' && isxdigit((unsigned char)at[1]) && isxdigit((unsigned char)at[2])) {
            *to++ = (char)strtol((char[]){at[1], at[2], '\0'}, NULL, 16);
            at += 2;
        } else {
            *to++ = (char)(*at == '\\' ? '/' : *at);
        }
    }
    source buffer;
    if (source_read(path, file->memory, &buffer, err) != STATUS_OK) {
        error_prefix(err, "its buffer '%.100s' cannot be read: ", path + folder);
        return err->code = STATUS_INVALID_ARGUMENT;
    }
    *out = (gltf_bytes){buffer.bytes, buffer.size};
    return STATUS_OK;
}

static status load_buffer(gltf *doc, const json_t *index, gltf_bytes *out, error *err) {
    json_t *buffer = NULL;
    if (gltf_item(doc, "buffers", index, &buffer, err) != STATUS_OK) {
        return err->code;
    }
    gltf_bytes *loaded = &doc->buffers[(size_t)json_number_value(index)];
    const char *uri = json_string_value(json_object_get(buffer, "uri"));
    status result = STATUS_OK;
    if (loaded->bytes == NULL && uri != NULL) {
        result = strncmp(uri, "data:", 5) == 0
                     ? decode_data_uri(uri, doc->file->memory, loaded, err)
                     : read_beside(doc->file, uri, loaded, err);
    } else if (uri == NULL && loaded == doc->buffers) {
        *loaded = doc->binary_chunk;
    }
    if (result == STATUS_OK && loaded->bytes == NULL) {
        return source_invalid(err, "buffers[%td] has no data", loaded - doc->buffers);
    }
    *out = *loaded;
    return result;
}

status gltf_view(gltf *doc, const json_t *index, gltf_bytes *view, size_t *stride, error *err) {
    json_t *item = NULL;
    gltf_bytes buffer = {0};
    size_t offset = 0, size = 0;
    if (gltf_item(doc, "bufferViews", index, &item, err) != STATUS_OK ||
        load_buffer(doc, json_object_get(item, "buffer"), &buffer, err) != STATUS_OK ||
        gltf_size(item, "byteOffset", &offset, err) != STATUS_OK ||
        gltf_size(item, "byteLength", &size, err) != STATUS_OK ||
        gltf_size(item, "byteStride", stride, err) != STATUS_OK) {
        return err->code;
    }
    if (offset > buffer.size || size > buffer.size - offset) {
        return source_invalid(err, "a buffer of %zu bytes is cut short: bufferViews[%g] needs %zu",
                              buffer.size, json_number_value(index), offset + size);
    }
    *view = (gltf_bytes){buffer.bytes + offset, size};
    return STATUS_OK;
}
