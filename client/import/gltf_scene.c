/* Walks the default scene of a glTF file and places its meshes. */
#include <stdio.h>

#include "import/gltf.h"
#include "import/readers.h"

enum { GLTF_MAX_DEPTH = 1000 };

typedef struct {
    size_t parent; /* 1 more than its index, or 0. */
    bool placed, chosen;
} node_state;

typedef struct {
    gltf doc;
    builder *found;
    json_t *nodes;
    node_state *states;
    piece **pieces; /* For each mesh, once it has been read. */
} gltf_walk;

static status local_transform(const json_t *node, affine *out, error *err) {
    double translation[3] = {0}, rotation[4] = {0, 0, 0, 1}, scale[3] = {1, 1, 1}, matrix[16] = {0};
    if (gltf_numbers(node, "translation", translation, 3, err) != STATUS_OK ||
        gltf_numbers(node, "rotation", rotation, 4, err) != STATUS_OK ||
        gltf_numbers(node, "scale", scale, 3, err) != STATUS_OK ||
        gltf_numbers(node, "matrix", matrix, 16, err) != STATUS_OK) {
        return err->code;
    }
    *out = json_object_get(node, "matrix") != NULL
               ? affine_from_columns(matrix)
               : affine_from_parts(translation, rotation, scale);
    return STATUS_OK;
}

static status node_index(const gltf_walk *walk, const json_t *index, size_t *out, error *err) {
    json_t *node = NULL;
    const status result = gltf_item(&walk->doc, "nodes", index, &node, err);
    *out = result == STATUS_OK ? (size_t)json_number_value(index) : 0;
    return result;
}

static status find_parents(gltf_walk *walk, error *err) {
    for (size_t i = 0; i < json_array_size(walk->nodes); i++) {
        const json_t *children = json_object_get(json_array_get(walk->nodes, i), "children");
        for (size_t k = 0, child = 0; k < json_array_size(children); k++) {
            if (node_index(walk, json_array_get(children, k), &child, err) != STATUS_OK) {
                return err->code;
            }
            if (walk->states[child].parent != 0) {
                return source_invalid(err, "nodes[%zu] has more than one parent", child);
            }
            walk->states[child].parent = i + 1;
        }
    }
    return STATUS_OK;
}

static status world_transform(const gltf_walk *walk, size_t index, affine *out, error *err) {
    *out = AFFINE_IDENTITY;
    size_t depth = 0;
    for (size_t at = index + 1; at != 0; at = walk->states[at - 1].parent) {
        affine local = AFFINE_IDENTITY;
        if (++depth > GLTF_MAX_DEPTH) {
            return source_invalid(err, "nodes[%zu] is its own ancestor, or is over %d levels deep",
                                  index, GLTF_MAX_DEPTH);
        }
        if (local_transform(json_array_get(walk->nodes, at - 1), &local, err) != STATUS_OK) {
            error_prefix(err, "nodes[%zu]: ", at - 1);
            return err->code;
        }
        *out = affine_multiply(&local, out);
    }
    return STATUS_OK;
}

/* A skinned mesh ignores its own node and follows its joints. In the pose that it was bound in,
 * which is the one imported, every joint gives it the same transform. */
static status skin_transform(gltf_walk *walk, const json_t *index, affine *out, error *err) {
    json_t *skin = NULL;
    size_t joint = 0;
    if (gltf_item(&walk->doc, "skins", index, &skin, err) != STATUS_OK ||
        node_index(walk, json_array_get(json_object_get(skin, "joints"), 0), &joint, err) !=
            STATUS_OK ||
        world_transform(walk, joint, out, err) != STATUS_OK) {
        return err->code;
    }
    const json_t *accessor = json_object_get(skin, "inverseBindMatrices");
    gltf_array matrices = {0};
    if (accessor != NULL && gltf_accessor(&walk->doc, accessor, 16, &matrices, err) != STATUS_OK) {
        return err->code;
    }
    if (matrices.rows > 0) {
        const affine unbind = affine_from_columns(matrices.values);
        *out = affine_multiply(out, &unbind);
    }
    return STATUS_OK;
}

/* One without a name goes by its index. One that is not there counts as none. */
static uint32_t material_number(gltf_walk *walk, double index) {
    const json_t *materials = json_object_get(walk->doc.root, "materials");
    if (!(index >= 0 && index < (double)json_array_size(materials))) {
        return 0;
    }
    const json_t *name = json_object_get(json_array_get(materials, (size_t)index), "name");
    if (json_string_length(name) > 0) {
        return builder_material(walk->found, json_string_value(name), json_string_length(name));
    }
    char label[40];
    const int length = snprintf(label, sizeof label, "materials[%zu]", (size_t)index);
    return builder_material(walk->found, label, (size_t)length);
}

static status read_pieces(gltf_walk *walk, const json_t *node, piece **pieces, size_t *count,
                          error *err) {
    const json_t *index = json_object_get(node, "mesh");
    json_t *mesh = NULL;
    if (gltf_item(&walk->doc, "meshes", index, &mesh, err) != STATUS_OK) {
        return err->code;
    }
    const json_t *primitives = json_object_get(mesh, "primitives");
    const json_t *own_weights = json_object_get(node, "weights");
    const json_t *weights = own_weights != NULL ? own_weights : json_object_get(mesh, "weights");
    piece **shared = &walk->pieces[(size_t)json_number_value(index)];
    *count = json_array_size(primitives);
    if (*shared != NULL && own_weights == NULL) {
        *pieces = *shared;
        return STATUS_OK;
    }
    *pieces = ARENA_ARRAY(walk->doc.file->memory, piece, *count);
    if (*pieces == NULL) {
        return error_no_memory(err, "a mesh");
    }
    for (size_t i = 0; i < *count; i++) {
        const json_t *primitive = json_array_get(primitives, i);
        if (gltf_primitive(&walk->doc, primitive, weights, &(*pieces)[i], err) != STATUS_OK) {
            error_prefix(err, "meshes[%g]: ", json_number_value(index));
            return err->code;
        }
        const json_t *material = json_object_get(primitive, "material");
        (*pieces)[i].material =
            material != NULL ? material_number(walk, json_number_value(material)) : 0;
    }
    *shared = own_weights == NULL ? *pieces : *shared;
    return STATUS_OK;
}

typedef struct {
    gltf_array parts[3]; /* Translations, rotations and scales; each may be absent. */
    size_t count;
} instances;

static status read_instances(gltf *doc, const json_t *node, instances *out, error *err) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    const json_t *attributes =
        json_object_get(gltf_extension(node, "EXT_mesh_gpu_instancing"), "attributes");
    *out = (instances){.count = 1};
    bool counted = false;
    for (size_t i = 0; i < 3; i++) {
        const json_t *accessor = json_object_get(attributes, names[i]);
        if (accessor == NULL) {
            continue;
        }
        if (gltf_accessor(doc, accessor, i == 1 ? 4 : 3, &out->parts[i], err) != STATUS_OK) {
            return err->code;
        }
        if (counted && out->parts[i].rows != out->count) {
            return source_invalid(err, "%zu instances have %zu rows of %s", out->count,
                                  out->parts[i].rows, names[i]);
        }
        out->count = out->parts[i].rows;
        counted = true;
    }
    return STATUS_OK;
}

static affine instance_transform(const instances *all, size_t i) {
    static const double no_move[3] = {0}, no_turn[4] = {0, 0, 0, 1}, no_stretch[3] = {1, 1, 1};
    const gltf_array *parts = all->parts;
    return affine_from_parts(parts[0].values != NULL ? parts[0].values + 3 * i : no_move,
                             parts[1].values != NULL ? parts[1].values + 4 * i : no_turn,
                             parts[2].values != NULL ? parts[2].values + 3 * i : no_stretch);
}

static status place_mesh(gltf_walk *walk, const json_t *node, affine transform, error *err) {
    const json_t *skin = json_object_get(node, "skin");
    piece *pieces = NULL;
    size_t piece_count = 0;
    instances copies;
    if ((skin != NULL && skin_transform(walk, skin, &transform, err) != STATUS_OK) ||
        read_pieces(walk, node, &pieces, &piece_count, err) != STATUS_OK ||
        read_instances(&walk->doc, node, &copies, err) != STATUS_OK) {
        return err->code;
    }
    status result = STATUS_OK;
    for (size_t i = 0; i < copies.count && result == STATUS_OK; i++) {
        const affine local = instance_transform(&copies, i);
        const affine placed = affine_multiply(&transform, &local);
        for (size_t k = 0; k < piece_count && result == STATUS_OK; k++) {
            result = builder_place(walk->found, &pieces[k], &placed, err);
        }
    }
    return result;
}

/* Its ancestors must be known to end. */
static bool is_chosen(const gltf_walk *walk, size_t index) {
    bool chosen = builder_takes_all(walk->found);
    for (size_t at = index + 1; at != 0 && !chosen; at = walk->states[at - 1].parent) {
        chosen = walk->states[at - 1].chosen;
    }
    return chosen;
}

static status place_nodes(gltf_walk *walk, const json_t *indices, error *err);

static status place_node(gltf_walk *walk, size_t index, error *err) {
    const json_t *node = json_array_get(walk->nodes, index);
    /* Some exporters list children among the scene's roots too. They are still one object each. */
    if (walk->states[index].placed) {
        return STATUS_OK;
    }
    walk->states[index].placed = true;
    affine transform;
    if (world_transform(walk, index, &transform, err) != STATUS_OK ||
        (json_object_get(node, "mesh") != NULL && is_chosen(walk, index) &&
         place_mesh(walk, node, transform, err) != STATUS_OK)) {
        return err->code;
    }
    return place_nodes(walk, json_object_get(node, "children"), err);
}

static status place_nodes(gltf_walk *walk, const json_t *indices, error *err) {
    for (size_t i = 0, index = 0; i < json_array_size(indices); i++) {
        if (node_index(walk, json_array_get(indices, i), &index, err) != STATUS_OK ||
            place_node(walk, index, err) != STATUS_OK) {
            return err->code;
        }
    }
    return STATUS_OK;
}

static void read_names(gltf_walk *walk) {
    for (size_t i = 0; i < json_array_size(walk->nodes); i++) {
        const json_t *name = json_object_get(json_array_get(walk->nodes, i), "name");
        walk->states[i].chosen =
            builder_chooses(walk->found, json_string_value(name), json_string_length(name));
    }
    for (size_t i = 0; i < json_array_size(json_object_get(walk->doc.root, "materials")); i++) {
        material_number(walk, (double)i);
    }
}

static status place_scene(gltf_walk *walk, error *err) {
    const json_t *root = walk->doc.root;
    arena *memory = walk->doc.file->memory;
    walk->nodes = json_object_get(root, "nodes");
    walk->states = ARENA_ZEROED(memory, node_state, json_array_size(walk->nodes));
    walk->pieces = ARENA_ZEROED(memory, piece *, json_array_size(json_object_get(root, "meshes")));
    if (walk->states == NULL || walk->pieces == NULL) {
        return error_no_memory(err, "the scene");
    }
    read_names(walk);
    const json_t *chosen = json_object_get(root, "scene");
    json_t *scene = json_array_get(json_object_get(root, "scenes"), 0);
    if (find_parents(walk, err) != STATUS_OK ||
        (chosen != NULL && gltf_item(&walk->doc, "scenes", chosen, &scene, err) != STATUS_OK)) {
        return err->code;
    }
    if (scene != NULL) {
        return place_nodes(walk, json_object_get(scene, "nodes"), err);
    }
    status result = STATUS_OK;
    for (size_t i = 0; i < json_array_size(walk->nodes) && result == STATUS_OK; i++) {
        result = place_node(walk, i, err);
    }
    return result;
}

status gltf_read(const source *file, builder *found, error *err) {
    gltf_walk walk = {.found = found};
    status result = gltf_open(file, &walk.doc, err);
    if (result == STATUS_OK) {
        result = place_scene(&walk, err);
    }
    json_decref(walk.doc.root);
    return result;
}
