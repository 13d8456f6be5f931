#include "import/scene.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

#include <assimp/cimport.h>

#include "import/polygon.h"

status scene_parse(const void *bytes, size_t size, const char *extension,
                   const struct aiScene **scene, error *err) {
    if (size > UINT_MAX) {
        return error_set(err, STATUS_LIMIT_EXCEEDED, "the file's geometry is larger than 4 GiB");
    }
    *scene = aiImportFileFromMemory(bytes, (unsigned)size, 0, extension);
    if (*scene == NULL) {
        return source_invalid(err, "the file is damaged: %s", aiGetErrorString());
    }
    return STATUS_OK;
}

static status add_face(const struct aiFace *face, arena *memory, piece *out, error *err) {
    for (unsigned i = 0; i < face->mNumIndices; i++) {
        if (face->mIndices[i] >= out->vertex_count) {
            return source_invalid(err, "a face uses vertex %u, but there are only %zu",
                                  face->mIndices[i], out->vertex_count);
        }
    }
    if (!polygon_split(out->positions, face->mIndices, face->mNumIndices,
                       out->indices + 3 * out->triangle_count, memory)) {
        return error_no_memory(err, "a polygon");
    }
    out->triangle_count += face->mNumIndices - 2;
    return STATUS_OK;
}

status scene_piece(const struct aiMesh *from, arena *memory, piece *out, error *err) {
    size_t triangles = 0;
    for (unsigned i = 0; i < from->mNumFaces; i++) {
        triangles += from->mFaces[i].mNumIndices < 3 ? 0 : from->mFaces[i].mNumIndices - 2;
    }
    *out = (piece){
        .positions = ARENA_ARRAY(memory, double, 3 * (size_t)from->mNumVertices),
        .vertex_count = from->mNumVertices,
        .indices = ARENA_ARRAY(memory, uint32_t, 3 * triangles),
    };
    if (out->positions == NULL || out->indices == NULL) {
        return error_no_memory(err, "the mesh");
    }
    for (size_t i = 0; i < out->vertex_count; i++) {
        out->positions[3 * i] = from->mVertices[i].x;
        out->positions[3 * i + 1] = from->mVertices[i].y;
        out->positions[3 * i + 2] = from->mVertices[i].z;
    }
    status result = STATUS_OK;
    for (unsigned i = 0; i < from->mNumFaces && result == STATUS_OK; i++) {
        if (from->mFaces[i].mNumIndices >= 3) {
            result = add_face(&from->mFaces[i], memory, out, err);
        }
    }
    return result;
}

static status place_node(const struct aiNode *node, const affine *parent, bool chosen,
                         const piece *pieces, builder *found, error *err) {
    const struct aiMatrix4x4 m = node->mTransformation;
    const affine local = {
        {{m.a1, m.a2, m.a3, m.a4}, {m.b1, m.b2, m.b3, m.b4}, {m.c1, m.c2, m.c3, m.c4}}};
    const affine transform = affine_multiply(parent, &local);
    /* The root, and the nodes for pivots, are assimp's own. */
    if (node->mParent != NULL && strstr(node->mName.data, "$AssimpFbx$") == NULL) {
        chosen |= builder_chooses(found, node->mName.data, node->mName.length);
    }
    status result = STATUS_OK;
    for (unsigned i = 0; chosen && i < node->mNumMeshes && result == STATUS_OK; i++) {
        result = builder_place(found, &pieces[node->mMeshes[i]], &transform, err);
    }
    for (unsigned i = 0; i < node->mNumChildren && result == STATUS_OK; i++) {
        result = place_node(node->mChildren[i], &transform, chosen, pieces, found, err);
    }
    return result;
}

static uint32_t material_of(const struct aiScene *scene, unsigned index, builder *found) {
    struct aiString name;
    const bool named =
        index < scene->mNumMaterials &&
        aiGetMaterialString(scene->mMaterials[index], AI_MATKEY_NAME, &name) == aiReturn_SUCCESS &&
        name.length > 0 && strcmp(name.data, AI_DEFAULT_MATERIAL_NAME) != 0;
    return named ? builder_material(found, name.data, name.length) : 0;
}

status scene_place(const struct aiScene *scene, arena *memory, builder *found, error *err) {
    piece *pieces = ARENA_ARRAY(memory, piece, scene->mNumMeshes);
    if (pieces == NULL) {
        return error_no_memory(err, "the scene");
    }
    status result = STATUS_OK;
    for (unsigned i = 0; i < scene->mNumMeshes && result == STATUS_OK; i++) {
        result = scene_piece(scene->mMeshes[i], memory, &pieces[i], err);
        pieces[i].material = material_of(scene, scene->mMeshes[i]->mMaterialIndex, found);
    }
    if (result == STATUS_OK && scene->mRootNode != NULL) {
        result = place_node(scene->mRootNode, &AFFINE_IDENTITY, builder_takes_all(found), pieces,
                            found, err);
    }
    return result;
}

status scene_read_tidied(const source *file, scene_tidier *tidy, const char *extension,
                         builder *found, error *err) {
    char *bytes = NULL;
    size_t size = 0;
    tidy_copy copy = {.out = open_memstream(&bytes, &size)};
    if (copy.out == NULL) {
        return error_no_memory(err, "the file");
    }
    status result = tidy(file, found, &copy, err);
    const bool complete = !ferror(copy.out);
    if ((fclose(copy.out) != 0 || !complete) && result == STATUS_OK) {
        result = error_no_memory(err, "the file");
    }
    const struct aiScene *scene = NULL;
    if (result == STATUS_OK && copy.triangles > 0) {
        result = scene_parse(bytes, size, extension, &scene, err);
    }
    free(bytes);
    piece whole = {0};
    if (scene != NULL && scene->mNumMeshes > 0) {
        result = scene_piece(scene->mMeshes[0], file->memory, &whole, err);
    }
    aiReleaseImport(scene);
    if (result == STATUS_OK && whole.triangle_count != copy.triangles) {
        return source_invalid(err, "the file has %zu triangles, but assimp read %zu",
                              copy.triangles, whole.triangle_count);
    }
    whole.materials = copy.materials;
    return result == STATUS_OK ? builder_place(found, &whole, &AFFINE_IDENTITY, err) : result;
}
