#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/macros.h"
#include "cli/help.h"

static const command *const commands[] = {
    &command_inspect,  &command_load,  &command_put,     &command_move,    &command_walk,
    &command_remove,   &command_ray,   &command_sweep,   &command_overlap, &command_distance,
    &command_touching, &command_watch, &command_view,    &command_record,  &command_replay,
    &command_status,   &command_top,   &command_destroy, &command_send,
};

static const char *take_operand(arguments *args) {
    if (args->operand_count == 0) {
        return NULL;
    }
    args->operand_count--;
    return *args->operands++;
}

static const command *find_command(const char *name) {
    for (size_t i = 0; i < ARRAY_COUNT(commands); i++) {
        if (strcmp(commands[i]->name, name) == 0) {
            return commands[i];
        }
    }
    return NULL;
}

static outcome check_arguments(const command *which, const arguments *args) {
    const option_set allowed = which->required | which->optional | COMMON_OPTIONS;
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        if (args->values[i] != NULL && (allowed >> i & 1) == 0) {
            return fail_with(OUTCOME_USAGE, "%s has no option %s", which->name,
                             option_specs[i].name);
        }
        if (args->values[i] == NULL && (which->required >> i & 1) != 0) {
            return fail_with(OUTCOME_USAGE, "%s needs %s %s", which->name, option_specs[i].name,
                             option_specs[i].value);
        }
    }
    if (args->operand_count < which->min_operands) {
        return fail_with(OUTCOME_USAGE, "%s needs %s", which->name, which->operands);
    }
    if (args->operand_count > which->max_operands) {
        const char *extra = args->operands[which->max_operands];
        const bool numeric = extra[strspn(extra, "0123456789+-.,")] == '\0';
        return fail_with(OUTCOME_USAGE, "'%s' is one argument too many%s", extra,
                         numeric ? "; a vector is one word, as in 1,0,-2.5" : "");
    }
    return OUTCOME_OK;
}

static outcome run_command(const command *which, const arguments *args) {
    if (check_arguments(which, args) != OUTCOME_OK) {
        help_usage(stderr, which);
        fprintf(stderr, "`collide %s --help` has examples.\n", which->name);
        return OUTCOME_USAGE;
    }
    session run;
    outcome result = session_begin(&run, args);
    if (result == OUTCOME_OK) {
        result = which->run(&run);
    }
    session_end(&run, result);
    return result;
}

static outcome dispatch(char **words, size_t count) {
    arguments args;
    TRY(options_parse(words, count, &args));
    if (args.values[OPTION_VERSION] != NULL) {
        printf("collide %s\n", cld_version());
        return OUTCOME_OK;
    }
    const char *name = take_operand(&args);
    bool help = args.values[OPTION_HELP] != NULL;
    if (name != NULL && strcmp(name, "help") == 0) {
        name = take_operand(&args);
        help = true;
    }
    if (name == NULL) {
        help_overview(help ? stdout : stderr, commands, ARRAY_COUNT(commands));
        return help ? OUTCOME_OK : OUTCOME_USAGE;
    }
    const command *which = find_command(name);
    if (which == NULL) {
        return fail_with(OUTCOME_USAGE, "there is no command '%s'; see `collide --help`", name);
    }
    if (help) {
        help_command(which);
        return OUTCOME_OK;
    }
    return run_command(which, &args);
}

/* With this, no JSON value that a command builds can be silently incomplete. */
static void *allocate_or_exit(size_t size) {
    void *memory = malloc(size);
    if (memory == NULL) {
        exit((int)fail_with(OUTCOME_REFUSED, "out of memory"));
    }
    return memory;
}

/* Or else the connection would take a closed stream's number, and be read or printed to. Each is
 * opened the wrong way round, so that using it still fails. */
static void fill_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/dev/null", fd == STDIN_FILENO ? O_WRONLY : O_RDONLY);
        }
    }
}

int main(int argc, char **argv) {
    fill_closed_streams();
    json_set_alloc_funcs(allocate_or_exit, free);
    const outcome result = dispatch(argv + 1, argc > 0 ? (size_t)argc - 1 : 0);
    if (fflush(stdout) != 0 || ferror(stdout)) {
        return (int)fail_with(OUTCOME_REFUSED, "the output could not be written");
    }
    return (int)result;
}
