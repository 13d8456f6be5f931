/* collided: reads its flags and runs the server. */
#include <fcntl.h>
#include <getopt.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/macros.h"
#include "base/pool.h"
#include "net/cpus.h"
#include "net/log.h"
#include "net/server.h"

#define DEFAULT_ADDRESS "127.0.0.1:7420"

enum { EXIT_USAGE = 2 };

static const char help[] =
    "Usage: collided [--listen ADDRESS]... [--workers N]\n"
    "\n"
    "The Collide collision query server. It stays in the foreground, logs to standard\n"
    "error, and stops on SIGTERM or SIGINT.\n"
    "\n"
    "  --listen ADDRESS  HOST:PORT, [IPV6]:PORT or unix:PATH; may be repeated.\n"
    "                    Port 0 takes a free one. Default: " DEFAULT_ADDRESS "\n"
    "  --workers N       Threads for ticks, queries and shape builds.\n"
    "                    Default: one for each processor that it may use.\n"
    "  -h, --help        Show this and exit.\n"
    "  --version         Show the version and exit.\n"
    "\n"
    "Examples:\n"
    "  collided\n"
    "  collided --listen unix:/tmp/collide.sock --listen '[::1]:7420' --workers 4\n";

typedef enum { ACTION_SERVE, ACTION_HELP, ACTION_VERSION } action;

static status add_listener(server_options *options, const char *text, error *err) {
    if (options->endpoint_count == SERVER_MAX_LISTENERS) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "--listen may be given at most %d times",
                         SERVER_MAX_LISTENERS);
    }
    const status outcome =
        endpoint_parse(text, &options->endpoints[options->endpoint_count++], err);
    if (outcome != STATUS_OK) {
        error_prefix(err, "--listen %.120s: ", text);
    }
    return outcome;
}

static status set_workers(server_options *options, const char *text, error *err) {
    char *rest = NULL;
    const long count = strtol(text, &rest, 10);
    if (*rest != '\0' || count < 1 || count > POOL_MAX_WORKERS) {
        return error_set(err, STATUS_INVALID_ARGUMENT, "--workers is \"%s\", but must be 1 to %d",
                         text, POOL_MAX_WORKERS);
    }
    options->workers = (unsigned)count;
    return STATUS_OK;
}

static status read_flags(int argc, char **argv, server_options *options, action *wanted,
                         error *err) {
    static const struct option flags[] = {
        {"listen", required_argument, NULL, 'l'},
        {"workers", required_argument, NULL, 'w'},
        {"help", no_argument, NULL, 'h'},
        {"version", no_argument, NULL, 'v'},
        {0},
    };
    status outcome = STATUS_OK;
    while (outcome == STATUS_OK && optind < argc) {
        const char *word = argv[optind];
        switch (getopt_long(argc, argv, "+:h", flags, NULL)) {
        case 'l':
            outcome = add_listener(options, optarg, err);
            break;
        case 'w':
            outcome = set_workers(options, optarg, err);
            break;
        case 'h':
            *wanted = ACTION_HELP;
            return STATUS_OK;
        case 'v':
            *wanted = ACTION_VERSION;
            return STATUS_OK;
        case ':':
            return error_set(err, STATUS_INVALID_ARGUMENT, "%s needs a value", word);
        default:
            return error_set(err, STATUS_INVALID_ARGUMENT, "unknown argument %s", word);
        }
    }
    if (outcome == STATUS_OK && options->endpoint_count == 0) {
        outcome = add_listener(options, DEFAULT_ADDRESS, err);
    }
    return outcome;
}

/* The usual soft limit of 1,024 exists for select(), which we do not use. */
static void allow_many_connections(void) {
    struct rlimit files;
    if (getrlimit(RLIMIT_NOFILE, &files) == 0) {
        files.rlim_cur = files.rlim_max;
        setrlimit(RLIMIT_NOFILE, &files);
    }
}

/* Or else a client's socket could get the log's number, and libuv aborts on closing such a one. */
static void fill_closed_streams(void) {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/dev/null", O_RDWR);
        }
    }
}

int main(int argc, char **argv) {
    server_options options = {
        .workers = (unsigned)size_min(cpus_available(), POOL_MAX_WORKERS),
        .limits = service_default_limits(),
    };
    action wanted = ACTION_SERVE;
    error err;
    if (read_flags(argc, argv, &options, &wanted, &err) != STATUS_OK) {
        log_line("%s; see collided --help", err.message);
        return EXIT_USAGE;
    }
    if (wanted != ACTION_SERVE) {
        fputs(wanted == ACTION_HELP ? help : "collided " COLLIDE_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    signal(SIGPIPE, SIG_IGN);
    fill_closed_streams();
    allow_many_connections();
    if (server_run(&options, &err) != STATUS_OK) {
        log_line("%s", err.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
