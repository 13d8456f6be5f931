/* A temporary folder for one test's files. Any failure fails the test. */
#pragma once

enum { FOLDER_MAX_FILES = 32, FOLDER_PATH_BYTES = 96 };

typedef struct {
    char path[32];
    char files[FOLDER_MAX_FILES][FOLDER_PATH_BYTES];
    int file_count;
} test_folder;

void folder_create(test_folder *folder);

/* Removes the files whose paths it gave out, and then itself. */
void folder_remove(test_folder *folder);

/* These return the file's path, which lives as long as the folder. */
const char *folder_path(test_folder *folder, const char *name);
__attribute__((format(printf, 3, 4))) const char *
folder_write(test_folder *folder, const char *name, const char *format, ...);
