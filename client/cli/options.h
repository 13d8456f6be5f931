/* Every option of every command. One table lets options stand anywhere on the line, before the
 * command too, and keeps each one's meaning the same in all commands. */
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "cli/outcome.h"

typedef enum {
    OPTION_WORLD,
    OPTION_ID,
    OPTION_AS,
    OPTION_SCALE,
    OPTION_UP,
    OPTION_NODE,
    OPTION_COLUMNS,
    OPTION_FLIP_DIAGONALS,
    OPTION_AT,
    OPTION_ROTATION,
    OPTION_END_ROTATION,
    OPTION_AT_A,
    OPTION_ROTATION_A,
    OPTION_AT_B,
    OPTION_ROTATION_B,
    OPTION_MOTION,
    OPTION_LAYER,
    OPTION_GROUP,
    OPTION_SENSOR,
    OPTION_IGNORE_LAYERS,
    OPTION_CHARACTER,
    OPTION_STEP_HEIGHT,
    OPTION_MAX_SLOPE,
    OPTION_SNAP_DISTANCE,
    OPTION_SKIN,
    OPTION_HISTORY_TICKS,
    OPTION_TELEPORT,
    OPTION_TICKS,
    OPTION_LENGTH,
    OPTION_MAX_DISTANCE,
    OPTION_ALL,
    OPTION_ANY,
    OPTION_MAX_HITS,
    OPTION_IGNORE_BODIES,
    OPTION_IGNORE_GROUP,
    OPTION_SENSORS,
    OPTION_REWIND,
    OPTION_INTERVAL,
    OPTION_SHOW_COUNT,
    OPTION_FOLLOW,
    OPTION_FORCE,
    OPTION_VERIFY,
    OPTION_UNTIL,
    OPTION_PACED,
    OPTION_WORKERS,
    OPTION_PORT,
    OPTION_NO_BROWSER,
    OPTION_TAKEOVER,
    OPTION_SERVER,
    OPTION_TOKEN,
    OPTION_TLS_CA_FILE,
    OPTION_TLS_SERVER_NAME,
    OPTION_TLS_SKIP_VERIFY,
    OPTION_TIMEOUT,
    OPTION_JSON,
    OPTION_HELP,
    OPTION_VERSION,
    OPTION_COUNT
} option;

typedef uint64_t option_set;
_Static_assert(OPTION_COUNT <= 64, "each option is a bit of a set");

#define WITH(name) ((option_set)1 << OPTION_##name)
#define COMMON_OPTIONS                                                                             \
    (WITH(SERVER) | WITH(TOKEN) | WITH(TLS_CA_FILE) | WITH(TLS_SERVER_NAME) |                      \
     WITH(TLS_SKIP_VERIFY) | WITH(TIMEOUT) | WITH(JSON) | WITH(HELP) | WITH(VERSION))

typedef struct {
    const char *name;  /* With its dashes. */
    const char *alias; /* A short form, or NULL. */
    const char *value; /* What follows it, or NULL for a switch. */
    const char *help;
} option_spec;

extern const option_spec option_specs[OPTION_COUNT];

typedef struct {
    const char *values[OPTION_COUNT]; /* NULL if not given; not NULL for a switch that was. */
    char **operands;
    size_t operand_count;
} arguments;

/* Gathers the operands at the front of `words`. getopt would take "-1,0,0" for an option. */
outcome options_parse(char **words, size_t count, arguments *out);
