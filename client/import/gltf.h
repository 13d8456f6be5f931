/* glTF 2.0, on jansson. assimp drops its instances and turns quantised positions into NaN, so it is
 * asked only to decode Draco. Nothing is read that geometry does not need, such as an image. */
#pragma once
#include <jansson.h>

#include "import/builder.h"

typedef struct {
    const uint8_t *bytes;
    size_t size;
} gltf_bytes;

typedef struct {
    const source *file;
    json_t *root;
    gltf_bytes binary_chunk; /* Of a GLB. */
    gltf_bytes *buffers;     /* Each is loaded when first used. */
} gltf;

typedef struct {
    double *values; /* Row after row, in the file's arena. */
    size_t rows;
} gltf_array;

/* ---- gltf_document.c ---- */

/* Release `doc->root` afterwards, whatever this returns. */
status gltf_open(const source *file, gltf *doc, error *err);

/* The member of the top-level array `list`, such as "nodes", that `index` refers to. */
status gltf_item(const gltf *doc, const char *list, const json_t *index, json_t **item, error *err);

/* These leave their result as it is when `object` has no `key`. */
status gltf_size(const json_t *object, const char *key, size_t *value, error *err);
status gltf_numbers(const json_t *object, const char *key, double *values, size_t count,
                    error *err);

json_t *gltf_extension(const json_t *object, const char *name);

/* ---- gltf_buffer.c ---- */

/* The bytes of a buffer view, and its stride if it has one. */
status gltf_view(gltf *doc, const json_t *index, gltf_bytes *view, size_t *stride, error *err);

/* ---- gltf_accessor.c ---- */

/* An accessor whose rows must have `width` numbers. */
status gltf_accessor(gltf *doc, const json_t *index, size_t width, gltf_array *out, error *err);

/* ---- gltf_primitive.c ---- */

/* `weights` are those of the morph targets, or NULL. Points and lines give an empty piece. */
status gltf_primitive(gltf *doc, const json_t *primitive, const json_t *weights, piece *out,
                      error *err);
