#include "cli/scratch.h"

#include <ftw.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static char folder[4096];

int scratch_enter(void **state) {
    (void)state;
    const char *base = getenv("TMPDIR");
    snprintf(folder, sizeof folder, "%s/collide-cli-XXXXXX",
             base != NULL && base[0] == '/' ? base : "/tmp");
    return mkdtemp(folder) != NULL ? chdir(folder) : -1;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

int scratch_leave(void **state) {
    (void)state;
    return chdir("/") == 0 ? nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS) : -1;
}

const char *scratch_write(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(bytes, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
    return name;
}

const char *scratch_write_text(const char *name, const char *text) {
    return scratch_write(name, text, strlen(text));
}

const char *scratch_write_json(const char *name, const char *text) {
    char json[8192];
    assert_in_range(snprintf(json, sizeof json, "%s", text), 0, sizeof json - 1);
    for (char *quote = strchr(json, '\''); quote != NULL; quote = strchr(quote, '\'')) {
        *quote = '"';
    }
    return scratch_write_text(name, json);
}

const char *scratch_resave(const char *original, const char *name) {
    FILE *in = fopen(original, "rb");
    FILE *out = fopen(name, "wb");
    assert_true(in != NULL && out != NULL);
    fputs("\xef\xbb\xbf\r\n", out);
    bool quoted = false;
    for (int c = 0; (c = fgetc(in)) != EOF;) {
        quoted ^= c == '"';
        fputs(c == '\n' ? "\r\n\r\n\t" : c == ' ' && !quoted ? "\t" : (char[2]){(char)c}, out);
    }
    assert_int_equal(fclose(in) | fclose(out), 0);
    return name;
}
