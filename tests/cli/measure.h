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

void expect_mesh(const char *what, const char *path, measures expected);

/* The message must contain `cause`. */
void expect_refusal(const char *path, const char *cause);

/* A file cut anywhere is refused or, if only trimmings were lost, still whole. */
void expect_no_partial_mesh(const char *name, const void *bytes, size_t size, measures whole);
