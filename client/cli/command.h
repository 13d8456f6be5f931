/* The subcommands. Each has a file in commands/, and a line in main.c. */
#pragma once
#include "cli/session.h"

typedef struct {
    const char *name;
    const char *operands; /* As the usage line shows them. */
    size_t min_operands, max_operands;
    option_set required, optional; /* Besides COMMON_OPTIONS. */
    const char *summary;           /* A few words for the list of commands. */
    const char *details, *examples;
    bool takes_shapes; /* Its help explains how to write them. */
    outcome (*run)(session *run);
} command;

extern const command command_destroy, command_distance, command_inspect, command_load, command_move,
    command_overlap, command_put, command_ray, command_record, command_remove, command_replay,
    command_send, command_status, command_sweep, command_touching, command_walk, command_top,
    command_view, command_watch;
