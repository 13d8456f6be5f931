/* What importer tests expect of a file. */
#pragma once
#include "cli/scratch.h"
#include "import/import.h"

typedef struct {
    size_t triangles;
    double area;
    double facing[3]; /* The sum of each triangle's normal times its area, which shows winding. */
    double low[3], high[3];
} measures;

/* NULL options are the defaults. The model lasts until the next file is read. */
const import_model *expect_model(const char *path, const import_options *options);

void expect_near(const char *what, const char *measured, double found, double expected);
void expect_bounds(const char *what, const import_model *model, const double low[3],
                   const double high[3]);
void expect_mesh_with(const char *what, const char *path, const import_options *options,
                      measures expected);

/* The message must contain `cause`. */
void expect_refusal_with(const char *path, const import_options *options, const char *cause);

static inline void expect_mesh(const char *what, const char *path, measures expected) {
    expect_mesh_with(what, path, NULL, expected);
}

static inline void expect_refusal(const char *path, const char *cause) {
    expect_refusal_with(path, NULL, cause);
}

/* A file cut anywhere is refused or, if only trimmings were lost, still whole. */
void expect_no_partial_mesh(const char *name, const void *bytes, size_t size, measures whole);
