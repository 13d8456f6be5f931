/* The way into assimp. It only parses: its own steps for splitting polygons and placing nodes fill
 * notches, keep mirrored windings and abort on bad faces. */
#pragma once
#include <stdio.h>

#include <assimp/scene.h>

#include "import/builder.h"

/* `extension` names the format. Give the scene back with aiReleaseImport. */
status scene_parse(const void *bytes, size_t size, const char *extension,
                   const struct aiScene **scene, error *err);

/* Copies the faces of one mesh into `memory`, as triangles. */
status scene_piece(const struct aiMesh *from, arena *memory, piece *out, error *err);

/* Places the chosen nodes of a scene, with their materials. */
status scene_place(const struct aiScene *scene, arena *memory, builder *found, error *err);

/* assimp skips, pads or guesses at what it does not understand, and then reports success. A tidier
 * checks a file, writes it again as one mesh in the plainest spelling, and counts the triangles to
 * expect. It may list their materials too. */
typedef struct {
    FILE *out;
    size_t triangles;
    const uint32_t *materials;
} tidy_copy;

typedef status scene_tidier(const source *file, builder *found, tidy_copy *copy, error *err);

status scene_read_tidied(const source *file, scene_tidier *tidy, const char *extension,
                         builder *found, error *err);
