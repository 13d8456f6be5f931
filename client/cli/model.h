/* Shapes from files. Their data lives in the session. */
#pragma once
#include "cli/session.h"
#include "import/import.h"

/* How to read a file. They apply to every file on the line. */
#define FILE_OPTIONS (WITH(SCALE) | WITH(UP) | WITH(NODE) | WITH(COLUMNS) | WITH(FLIP_DIAGONALS))

#define MODEL_FORMATS                                                                              \
    "Meshes can be OBJ, glTF, GLB, STL, PLY or FBX; curved surfaces OBJ, .bpt, .newell or\n"       \
    "geomdl JSON; and height maps PNG, .raw, .r8, .r16 or .r32.\n"

/* In the order of MODEL_USES. */
typedef enum { MODEL_AS_MESH, MODEL_AS_SOLID, MODEL_AS_HULL } model_use;

#define MODEL_USES "mesh, solid, hull"

/* With `share`, part of a mesh may be left in the model's instances. */
outcome model_read(session *run, const char *path, model_use use, bool share, import_model *out);

/* Registers a shape, and gives the id that it chose. */
typedef outcome model_registrar(void *context, cld_shape shape, uint64_t *id);

/* The model's whole shape. With instances it is a compound, whose parts are registered first. */
outcome model_assemble(session *run, const import_model *model, model_registrar *enrol,
                       void *context, cld_shape *out);

/* Registers a shape in the open world, and warns of what was repaired. `doing` and `what` are for
 * progress_begin. */
outcome model_register(session *run, uint64_t id, cld_shape shape, const char *doing,
                       const char *what);

/* Refuses FILE_OPTIONS if no file has been read. */
outcome model_check_options_used(const session *run);

/* Adds the model's counts and bounds. */
void model_report_size(const import_model *model, json_t *record);

/* Adds an object from each material's name to its number, if there are any. */
void model_report_materials(const import_model *model, json_t *record);
