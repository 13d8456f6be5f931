#include "cli/options.h"

#include <ctype.h>
#include <stdbool.h>
#include <string.h>

#include <collide/collide.h>

const option_spec option_specs[OPTION_COUNT] = {
    [OPTION_WORLD] = {"--world", "-w", "NAME", "the world"},
    [OPTION_ID] = {"--id", NULL, "ID", "use this id, replacing any body that has it"},
    [OPTION_AS] = {"--as", NULL, "KIND", "mesh (the default), solid or hull"},
    [OPTION_SCALE] = {"--scale", NULL, "S|X,Y,Z", "metres to a unit of the file, whatever it says"},
    [OPTION_UP] = {"--up", NULL, "AXIS", "the file's up axis: x, y, z, -x, -y or -z"},
    [OPTION_NODE] = {"--node", NULL, "NAME", "take only this node, object or group"},
    [OPTION_COLUMNS] = {"--columns", NULL, "N", "the width of a raw height map, if not square"},
    [OPTION_FLIP_DIAGONALS] = {"--flip-diagonals", NULL, NULL,
                               "split a height map's cells the other way"},
    [OPTION_AT] = {"--at", NULL, "X,Y,Z", "the position (default 0,0,0)"},
    [OPTION_ROTATION] = {"--rotation", NULL, "ROTATION", "such as y:90, 1,1,0:45 or X,Y,Z,W"},
    [OPTION_END_ROTATION] = {"--end-rotation", NULL, "ROTATION", "turn to this on the way"},
    [OPTION_AT_A] = {"--at-a", NULL, "X,Y,Z", "the position of shape A (default 0,0,0)"},
    [OPTION_ROTATION_A] = {"--rotation-a", NULL, "ROTATION", "such as y:90, 1,1,0:45 or X,Y,Z,W"},
    [OPTION_AT_B] = {"--at-b", NULL, "X,Y,Z", "the position of shape B"},
    [OPTION_ROTATION_B] = {"--rotation-b", NULL, "ROTATION", "the rotation of shape B"},
    [OPTION_MOTION] = {"--motion", NULL, "KIND", "swept (the default), discrete or static"},
    [OPTION_LAYER] = {"--layer", NULL, "N", "0 (the default) to 63"},
    [OPTION_GROUP] = {"--group", NULL, "N", "bodies of one group ignore each other"},
    [OPTION_SENSOR] = {"--sensor", NULL, NULL, "report contacts, but stop no ray or sweep"},
    [OPTION_IGNORE_LAYERS] = {"--ignore-layers", NULL, "N,...", "pass through bodies on these"},
    [OPTION_CHARACTER] = {"--character", NULL, NULL, "let `collide walk` move it"},
    [OPTION_STEP_HEIGHT] = {"--step-height", NULL, "METRES",
                            "the highest ledge that it steps onto"},
    [OPTION_MAX_SLOPE] = {"--max-slope", NULL, "DEGREES",
                          "the steepest that it walks up (default 50)"},
    [OPTION_SNAP_DISTANCE] = {"--snap-distance", NULL, "METRES",
                              "how far it follows ground that drops"},
    [OPTION_SKIN] = {"--skin", NULL, "METRES", "the gap that it keeps (default 0.01)"},
    [OPTION_HISTORY_TICKS] = {"--history-ticks", NULL, "N", "let a new world be rewound this far"},
    [OPTION_TICKS] = {"--ticks", NULL, "N", "go on for this many ticks"},
    [OPTION_TELEPORT] = {"--teleport", NULL, NULL, "jump, and meet nothing on the way"},
    [OPTION_LENGTH] = {"--length", NULL, "METRES", "end the ray here (default: no end)"},
    [OPTION_MAX_DISTANCE] = {"--max-distance", NULL, "METRES",
                             "also the bodies that are this near"},
    [OPTION_ALL] = {"--all", NULL, NULL, "the first hit on each body, not only the nearest"},
    [OPTION_ANY] = {"--any", NULL, NULL, "only name some body that is hit, which is fastest"},
    [OPTION_MAX_HITS] = {"--max-hits", NULL, "N", "as --all, but only the nearest N"},
    [OPTION_IGNORE_BODIES] = {"--ignore-bodies", NULL, "ID,...", "pass through these"},
    [OPTION_IGNORE_GROUP] = {"--ignore-group", NULL, "N", "pass through bodies of this group"},
    [OPTION_SENSORS] = {"--sensors", NULL, NULL, "hit sensors too"},
    [OPTION_REWIND] = {"--rewind", NULL, "TICK", "as it was at 41, at 41.25, or at FROM,TO,BLEND"},
    [OPTION_INTERVAL] = {"--interval", NULL, "SECONDS", "between two looks (default 1)"},
    [OPTION_SHOW_COUNT] = {"--count", NULL, "N", "stop after showing this many"},
    [OPTION_FOLLOW] = {"--follow", NULL, NULL, "go on printing updates after the input ends"},
    [OPTION_FORCE] = {"--force", NULL, NULL, "replace the file, if it exists"},
    [OPTION_VERIFY] = {"--verify", NULL, NULL, "stop at the first result that differs"},
    [OPTION_UNTIL] = {"--until", NULL, "TICK", "stop after this tick"},
    [OPTION_PACED] = {"--paced", NULL, NULL, "at the speed at which it was recorded"},
    [OPTION_WORKERS] = {"--workers", NULL, "N", "play in this process, on so many threads"},
    [OPTION_PORT] = {"--port", NULL, "N", "serve on this port of loopback (default: a free one)"},
    [OPTION_NO_BROWSER] = {"--no-browser", NULL, NULL, "only print the address"},
    [OPTION_TAKEOVER] = {"--takeover", NULL, NULL, "disconnect the world's owner, if it has one"},
    [OPTION_SERVER] =
        {"--server", "-s", "ADDRESS",
         "[tls:]HOST:PORT or unix:PATH (default $COLLIDE_SERVER, else " CLD_DEFAULT_ADDRESS ")"},
    [OPTION_TOKEN] = {"--token", NULL, "SECRET",
                      "default $COLLIDE_TOKEN, which `ps` does not show"},
    [OPTION_TLS_CA_FILE] = {"--tls-ca-file", NULL, "FILE",
                            "trust these (default $COLLIDE_TLS_CA_FILE, else the system's)"},
    [OPTION_TLS_SERVER_NAME] = {"--tls-server-name", NULL, "NAME",
                                "expect this name on the certificate, not the host"},
    [OPTION_TLS_SKIP_VERIFY] = {"--tls-skip-verify", NULL, NULL, "trust any certificate"},
    [OPTION_TIMEOUT] = {"--timeout", NULL, "SECONDS", "for each answer (default 60)"},
    [OPTION_JSON] = {"--json", NULL, NULL, "print JSON, for scripts"},
    [OPTION_HELP] = {"--help", "-h", NULL, "show help and examples"},
    [OPTION_VERSION] = {"--version", NULL, NULL, "show the version"},
};

static bool is_option(const char *word) {
    return word[0] == '-' && word[1] != '\0' && word[1] != '.' && !isdigit((unsigned char)word[1]);
}

static bool is_named(const char *name, const char *word, size_t length) {
    return name != NULL && strlen(name) == length && memcmp(name, word, length) == 0;
}

static outcome parse_option(char **words, size_t count, size_t *at, arguments *out) {
    const char *word = words[*at];
    const size_t length = strcspn(word, "=");
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        const option_spec *spec = &option_specs[i];
        if (!is_named(spec->name, word, length) && !is_named(spec->alias, word, length)) {
            continue;
        }
        if (spec->value == NULL) {
            out->values[i] = word;
            return word[length] == '\0' ? OUTCOME_OK
                                        : fail_with(OUTCOME_USAGE, "%s takes no value", spec->name);
        }
        if (word[length] == '=') {
            out->values[i] = word + length + 1;
        } else if (*at + 1 < count && strncmp(words[*at + 1], "--", 2) != 0) {
            out->values[i] = words[++*at];
        } else {
            return fail_with(OUTCOME_USAGE, "%s must be followed by %s", spec->name, spec->value);
        }
        return OUTCOME_OK;
    }
    return fail_with(OUTCOME_USAGE, "there is no option %.*s; see `collide --help`", (int)length,
                     word);
}

outcome options_parse(char **words, size_t count, arguments *out) {
    *out = (arguments){.operands = words};
    bool only_operands = false;
    for (size_t at = 0; at < count; at++) {
        if (only_operands || !is_option(words[at])) {
            words[out->operand_count++] = words[at];
        } else if (strcmp(words[at], "--") == 0) {
            only_operands = true;
        } else {
            TRY(parse_option(words, count, &at, out));
        }
    }
    return OUTCOME_OK;
}
