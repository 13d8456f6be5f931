/* Autodesk FBX, from its own unit and axes to metres with Y up. */
#include <string.h>

#include <assimp/cimport.h>

#include "import/readers.h"
#include "import/scene.h"
#include "import/text.h"

static double setting(const struct aiScene *scene, const char *name, double fallback) {
    const struct aiMetadata *settings = scene->mMetaData;
    for (unsigned i = 0; settings != NULL && i < settings->mNumProperties; i++) {
        const struct aiMetadataEntry *entry = &settings->mValues[i];
        if (strcmp(settings->mKeys[i].data, name) != 0) {
            continue;
        }
        switch (entry->mType) {
        case AI_INT32:
            return *(const int32_t *)entry->mData;
        case AI_FLOAT:
            return *(const float *)entry->mData;
        case AI_DOUBLE:
            return *(const double *)entry->mData;
        default:
            break;
        }
    }
    return fallback;
}

static status declared_space(const struct aiScene *scene, builder *found, error *err) {
    static const char *const names[3][2] = {
        {"CoordAxis", "CoordAxisSign"}, {"UpAxis", "UpAxisSign"}, {"FrontAxis", "FrontAxisSign"}};
    const double centimetres = setting(scene, "UnitScaleFactor", 1);
    if (!(centimetres > 0)) {
        return source_invalid(err, "UnitScaleFactor is %g, but must be above 0", centimetres);
    }
    found->metres_per_unit = centimetres / 100;
    found->axes = (affine){0};
    bool taken[3] = {false};
    for (int row = 0; row < 3; row++) {
        const double axis = setting(scene, names[row][0], row);
        if (!(axis >= 0 && axis <= 2) || taken[(int)axis]) {
            return source_invalid(err, "%s is %g, but the axes must be 0, 1 and 2 in some order",
                                  names[row][0], axis);
        }
        taken[(int)axis] = true;
        found->axes.m[row][(int)axis] = setting(scene, names[row][1], 1) < 0 ? -1 : 1;
    }
    return STATUS_OK;
}

status fbx_read(const source *file, builder *found, error *err) {
    const struct aiScene *scene = NULL;
    text body; /* A binary file passes through as it is. */
    if (text_open(file, &body, err) != STATUS_OK ||
        scene_parse(body.at, (size_t)(body.end - body.at), "fbx", &scene, err) != STATUS_OK) {
        return strstr(err->message, "old format version") == NULL
                   ? err->code
                   : source_invalid(err,
                                    "this version of FBX is too old; export FBX 2011 or later");
    }
    /* assimp would leave them out in silence. This record is in each, in text and binary alike. */
    static const char surface[] = "NurbsSurfaceVersion";
    status result = declared_space(scene, found, err);
    if (builder_takes_all(found) &&
        memmem(body.at, (size_t)(body.end - body.at), surface, sizeof surface - 1) != NULL) {
        result = source_invalid(err, "the file has NURBS surfaces, which are not read from FBX; "
                                     "export them as OBJ or as polygons, or choose a --node");
    }
    if (result == STATUS_OK) {
        result = scene_place(scene, file->memory, found, err);
    }
    aiReleaseImport(scene);
    return result;
}
