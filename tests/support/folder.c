#include "support/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "support/test.h"

void folder_create(test_folder *folder) {
    /* Not under TMPDIR, which may be too long for a socket's path. */
    *folder = (test_folder){.path = "/tmp/collide-test-XXXXXX"};
    assert_non_null(mkdtemp(folder->path));
}

void folder_remove(test_folder *folder) {
    for (int i = 0; i < folder->file_count; i++) {
        unlink(folder->files[i]);
    }
    assert_int_equal(rmdir(folder->path), 0);
}

const char *folder_path(test_folder *folder, const char *name) {
    char path[FOLDER_PATH_BYTES];
    snprintf(path, sizeof path, "%s/%s", folder->path, name);
    for (int i = 0; i < folder->file_count; i++) {
        if (strcmp(folder->files[i], path) == 0) {
            return folder->files[i];
        }
    }
    assert_true(folder->file_count < FOLDER_MAX_FILES);
    return memcpy(folder->files[folder->file_count++], path, sizeof path);
}

const char *folder_write(test_folder *folder, const char *name, const char *format, ...) {
    const char *path = folder_path(folder, name);
    FILE *file = fopen(path, "we");
    assert_non_null(file);
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    assert_int_equal(fclose(file), 0);
    return path;
}
