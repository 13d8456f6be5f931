/* The file, the environment and the flags. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "base/macros.h"
#include "config/config.h"
#include "config/file.h"
#include "config/quantity.h"
#include "support/folder.h"
#include "support/test.h"

#define WORDS(...) ((char *[]){__VA_ARGS__, NULL})
#define NOTHING ((char *[]){NULL})

static test_folder folder;

/* What --check-config would print, or else the error. Valid until the next call. */
static const char *load(const char *file, char **environment, char **flags) {
    static char shown[4096];
    char *words[16] = {"--config", (char *)folder_write(&folder, "conf", "%s", file)};
    config_sources sources = {words, 2, environment};
    while (*flags != NULL) {
        words[sources.word_count++] = *flags++;
    }
    server_options options;
    error err;
    FILE *out = fmemopen(shown, sizeof shown, "w");
    if (config_load(&sources, &options, &err) == STATUS_OK &&
        server_check(&options, &err) == STATUS_OK) {
        config_print(&options, out);
    } else {
        fprintf(out, "error: %s", err.message);
    }
    fclose(out);
    return shown;
}

static void expect_text(const char *text, const char *part) {
    if (strstr(text, part) == NULL) {
        fail_msg("expected \"%s\" in: %s", part, text);
    }
}

static void test_quantities(void **state) {
    (void)state;
    enum { REFUSED = 7 };
    static const struct {
        const char *text;
        limit_unit unit;
        uint64_t value;
    } cases[] = {
        {"64MiB", LIMIT_BYTES, 67108864},
        {"64 mib", LIMIT_BYTES, 67108864},
        {"64MB", LIMIT_BYTES, 64000000},
        {"1.5G", LIMIT_BYTES, 1610612736},
        {"4,096", LIMIT_BYTES, 4096},
        {"30s", LIMIT_MILLISECONDS, 30000},
        {"0.25 S", LIMIT_MILLISECONDS, 250},
        {"2min", LIMIT_MILLISECONDS, 120000},
        {"250", LIMIT_MILLISECONDS, 250},
        {"1_000_000", LIMIT_ITEMS, 1000000},
        {"010", LIMIT_ITEMS, 10},
        {"1.000", LIMIT_ITEMS, REFUSED},
        {"1,5GiB", LIMIT_BYTES, REFUSED},
        {"1,500GiB", LIMIT_BYTES, REFUSED},
        {"0.0001s", LIMIT_MILLISECONDS, REFUSED},
        {"30s", LIMIT_BYTES, REFUSED},
        {"-1", LIMIT_ITEMS, REFUSED},
        {"", LIMIT_ITEMS, REFUSED},
        {"18446744073709551617", LIMIT_ITEMS, REFUSED},
        {"16777216TiB", LIMIT_BYTES, REFUSED},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        uint64_t value = 0;
        if ((quantity_parse(cases[i].text, cases[i].unit, &value) ? value : REFUSED) !=
            cases[i].value) {
            fail_msg("\"%s\" was misread", cases[i].text);
        }
    }
}

static void test_a_file_reads_the_same_however_it_was_saved(void **state) {
    (void)state;
    static const char *const files[] = {
        "frame_bytes = 64MiB\ngrace_ms = 90s\n",
        "\ufeffframe_bytes = 64MiB\r\ngrace_ms = 90s\r\n",
        "frame_bytes\u00a0=\u00a064\u00a0MiB\ngrace_ms = 90s\n",
        "frame_bytes=64MiB\rgrace_ms: 90s",
        "\n  FRAME-BYTES\t=\t64 MIB  \n\n    Grace_Ms = 1.5min\n",
        "; old\nframe_bytes = \"64MiB\" # enough\ngrace_ms = '90s' ; caf\xe9\n",
    };
    for (size_t i = 0; i < ARRAY_COUNT(files); i++) {
        const char *shown = load(files[i], NOTHING, NOTHING);
        expect_text(shown, "frame_bytes = 64MiB\n");
        expect_text(shown, "grace_ms = 90s\n");
    }
}

static void test_a_mistake_names_its_line(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {"# one\r\n\r\nwrolds = 3\r\n", "conf:3: unknown key \"wrolds\""},
        {"worlds = 3\nframe_bytes = 12s\n", "conf:2: frame_bytes is \"12s\", but must be 16KiB to"},
        {"log_level = loud\n", "conf:1: log_level is \"loud\", but must be one of error, warning,"},
        {"worlds = none\n", "conf:1: worlds is \"none\""},
        {"worlds =\n", "conf:1: worlds is \"\""},
        {"worlds = 3\nWORLDS = 4\n", "conf:2: worlds is set twice"},
        {"worlds 3\n", "conf:1: expected KEY = VALUE"},
        {"\n[extras]\n", "conf:2: unknown heading [extras]"},
        {"listen = 7420\n", "conf:1: listen 7420: an address must be"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        expect_text(load(cases[i][0], NOTHING, NOTHING), cases[i][1]);
    }
    char long_line[5000] = {0};
    memset(long_line, '#', sizeof long_line - 1);
    expect_text(load(long_line, NOTHING, NOTHING), "conf:1: a line may have at most");
    expect_text(load("", WORDS("COLLIDED_WORLDS=many"), NOTHING), "COLLIDED_WORLDS is \"many\"");
    expect_text(load("", NOTHING, WORDS("--config", folder.path)), "Is a directory");
    const char *wide = folder_write(&folder, "wide", "\xff\xfew%c", 0);
    expect_text(load("", NOTHING, WORDS("--config", (char *)wide)), "save it as UTF-8");
}

static void test_flags_win_over_variables_and_those_over_the_file(void **state) {
    (void)state;
    const char *file = "worlds = 1\nbodies = 1\npairs = 1\nlisten = unix:a\nlisten = unix:b\n";
    char **variables = WORDS("COLLIDED_BODIES=2", "COLLIDED_PAIRS=2",
                             "COLLIDED_WORLDS=", "COLLIDED_LISTEN=unix:c, 127.0.0.1:1");
    const char *shown = load(file, variables, WORDS("--pairs=3"));
    expect_text(shown, "worlds = 1\n");
    expect_text(shown, "bodies = 2\n");
    expect_text(shown, "pairs = 3\n");
    assert_ptr_equal(strstr(shown, "listen = unix:c\nlisten = 127.0.0.1:1\n"), shown);
    shown = load(file, variables, WORDS("--listen", "unix:d,e"));
    assert_ptr_equal(strstr(shown, "listen = unix:d,e\n"), shown);
    assert_null(strstr(shown, "127.0.0.1"));
}

#define SECRET "0123456789abcdef"

static void test_tokens(void **state) {
    (void)state;
    folder_write(&folder, "secret", "\xef\xbb\xbf" SECRET "\r\n");
    static const char *const cases[][2] = {
        {"[Token a]\nsecret_file = secret\nRole = GUEST\nprefix = eu-",
         "[token a]\n# The secret is not shown.\nrole = guest\nprefix = eu-\n"},
        {"token = " SECRET, "[token default]\n# The secret is not shown.\nrole = owner"},
        {"token = " SECRET "\n[token b]\nrole = guest\nsecret_file = secret", "same secret as"},
        {"[token a]\n[token b]\n", "[token a] of line 1 has no secret"},
        {"\n[token a]\nsecret = " SECRET, "[token a] of line 2 has no role"},
        {"[token a]\nsecret = 0123456789", "conf:2: a secret must be 16 to"},
        {"[token a]\nrole = " SECRET, "conf:2: role must be owner or guest"},
        {"[token a]\nsecret_file = " SECRET, "conf:2: cannot read the secret_file: No such file"},
        {"[token a]\nrole = guest\nrole = owner", "conf:3: [token a] has its role already"},
        {"[token a]\nprefix = eu-*", "conf:2: prefix must be"},
        {"[token a]\nworlds = 3", "conf:2: a token has only"},
        {"[token]", "conf:1: in [token NAME]"},
        {SECRET "==", "conf:1: unknown key"},
        {SECRET, "conf:1: expected KEY = VALUE"},
    };
    for (size_t i = 0; i < ARRAY_COUNT(cases); i++) {
        const char *shown = load(cases[i][0], NOTHING, NOTHING);
        expect_text(shown, cases[i][1]);
        assert_null(strstr(shown, "0123456789"));
    }
    expect_text(load("", NOTHING, WORDS("--token", SECRET)), "give the token in COLLIDED_TOKEN");
}

/* Nothing here listens. */
static void test_beyond_loopback_needs_tokens_or_consent(void **state) {
    (void)state;
    expect_text(load("listen = 0.0.0.0:1", NOTHING, NOTHING),
                "error: 0.0.0.0:1 is beyond loopback");
    expect_text(load("listen = [::1]:1, [::]:1", NOTHING, NOTHING), "error: [::]:1 is beyond");
    expect_text(load("listen = 0.0.0.0:1", NOTHING, WORDS("--allow-no-tokens")),
                "listen = 0.0.0.0:1");
    expect_text(load("listen = 0.0.0.0:1", WORDS("COLLIDED_TOKEN=" SECRET), NOTHING),
                "listen = 0.0.0.0:1");
    expect_text(load("listen = tls:127.0.0.1:1", NOTHING, NOTHING), "needs tls_certificate");
    expect_text(load("tls_certificate = conf", NOTHING, NOTHING), "cannot read a PEM certificate");
}

static void test_the_sample_shows_every_key_with_its_default(void **state) {
    (void)state;
    char *defaults = strdup(load("", NOTHING, NOTHING));
    assert_string_equal(load(defaults, NOTHING, NOTHING), defaults);
    char *sample = NULL;
    error err;
    assert_int_equal(file_read_text(SAMPLE_PATH, &sample, &err), STATUS_OK);
    for (const char *line = defaults; *line != '\0'; line = strchr(line, '\n') + 1) {
        char key[64];
        snprintf(key, sizeof key, "#%.*s =", (int)strcspn(line, " "), line);
        expect_text(sample, key);
    }
    for (char *line = sample; (line = strstr(line, "\n#")) != NULL; line++) {
        line[1] = islower((unsigned char)line[2]) ? ' ' : '#';
    }
    assert_string_equal(load(sample, NOTHING, NOTHING), defaults);
    free(sample);
    free(defaults);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(test_quantities),
        cmocka_unit_test(test_a_file_reads_the_same_however_it_was_saved),
        cmocka_unit_test(test_a_mistake_names_its_line),
        cmocka_unit_test(test_flags_win_over_variables_and_those_over_the_file),
        cmocka_unit_test(test_tokens),
        cmocka_unit_test(test_beyond_loopback_needs_tokens_or_consent),
        cmocka_unit_test(test_the_sample_shows_every_key_with_its_default),
    };
    folder_create(&folder);
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    folder_remove(&folder);
    return failures;
}
