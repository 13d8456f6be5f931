/* collide-bench-mesh: hands the workload generator a level file, or the demo's space. It writes two
 * 32-bit counts, then that many vertices and triangles. For a piece of a tea set, it writes 16
 * points of three doubles for each patch. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo/space.h"
#include "import/import.h"
#include "support/crockery.h"

static bool write_mesh(const float *vertices, size_t vertex_count, const uint32_t *indices,
                       size_t triangle_count) {
    const uint32_t counts[2] = {(uint32_t)vertex_count, (uint32_t)triangle_count};
    return fwrite(counts, sizeof counts, 1, stdout) == 1 &&
           fwrite(vertices, 3 * sizeof(float), vertex_count, stdout) == vertex_count &&
           fwrite(indices, 3 * sizeof(uint32_t), triangle_count, stdout) == triangle_count &&
           fflush(stdout) == 0;
}

static bool write_file(const char *path) {
    arena memory = {0};
    cld_mesh mesh;
    error err;
    const bool read = import_triangles(path, &memory, &mesh, &err) == STATUS_OK;
    if (!read) {
        fprintf(stderr, "%s: %s\n", path, err.message);
    }
    const bool written = read && write_mesh((const float *)mesh.vertices, mesh.vertex_count,
                                            mesh.indices, mesh.triangle_count);
    arena_free(&memory);
    return written;
}

static bool write_space(size_t triangles) {
    space_mesh mesh;
    if (!space_build(triangles, &mesh)) {
        fprintf(stderr, "not enough memory for %zu triangles\n", triangles);
        return false;
    }
    const bool written =
        write_mesh(mesh.vertices, mesh.vertex_count, mesh.indices, mesh.triangle_count);
    space_free(&mesh);
    return written;
}

static bool is_bicubic_bezier(const cld_nurbs_patch *patch) {
    return patch->degree_u == 3 && patch->degree_v == 3 && patch->count_u == 4 &&
           patch->count_v == 4 && patch->weights == NULL &&
           patch->knots_u[0] == patch->knots_u[3] && patch->knots_u[4] == patch->knots_u[7] &&
           patch->knots_v[0] == patch->knots_v[3] && patch->knots_v[4] == patch->knots_v[7];
}

static bool write_patches(const char *path) {
    arena memory = {0};
    import_model model;
    error why;
    const bool read =
        import_file(path, &(import_options){.node = NULL}, &memory, &model, &why) == STATUS_OK;
    bool fits = read && model.shape.kind == CLD_SHAPE_NURBS;
    for (size_t i = 0; fits && i < model.shape.nurbs.patch_count; i++) {
        const cld_nurbs_patch *patch = &model.shape.nurbs.patches[i];
        fits =
            is_bicubic_bezier(patch) && fwrite(patch->points, sizeof(cld_dvec3), 16, stdout) == 16;
    }
    if (!fits) {
        fprintf(stderr, "%s: %s\n", path, read ? "this needs plain bicubic patches" : why.message);
    }
    arena_free(&memory);
    return fits && fflush(stdout) == 0;
}

static bool write_crockery(crockery_piece piece) {
    crockery made;
    crockery_make(piece, &made);
    return fwrite(made.patches, sizeof *made.patches, made.count, stdout) == made.count &&
           fflush(stdout) == 0;
}

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "file") == 0) {
        return write_file(argv[2]) ? 0 : 1;
    }
    if (argc == 3 && strcmp(argv[1], "space") == 0) {
        return write_space(strtoul(argv[2], NULL, 10)) ? 0 : 1;
    }
    if (argc == 3 && strcmp(argv[1], "patches") == 0) {
        return write_patches(argv[2]) ? 0 : 1;
    }
    if (argc == 2 && (strcmp(argv[1], "pot") == 0 || strcmp(argv[1], "cup") == 0)) {
        return write_crockery(argv[1][0] == 'p' ? CROCKERY_POT : CROCKERY_CUP) ? 0 : 1;
    }
    fputs("usage: collide-bench-mesh file PATH | space TRIANGLES | patches PATH | pot | cup\n",
          stderr);
    return 2;
}
