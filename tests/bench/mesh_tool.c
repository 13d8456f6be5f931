/* collide-bench-mesh: hands the workload generator a level file, or the demo's space. It writes two
 * 32-bit counts, then that many vertices and triangles. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "demo/space.h"
#include "import/import.h"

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

int main(int argc, char **argv) {
    if (argc == 3 && strcmp(argv[1], "file") == 0) {
        return write_file(argv[2]) ? 0 : 1;
    }
    if (argc == 3 && strcmp(argv[1], "space") == 0) {
        return write_space(strtoul(argv[2], NULL, 10)) ? 0 : 1;
    }
    fputs("usage: collide-bench-mesh file PATH | space TRIANGLES\n", stderr);
    return 2;
}
