/* collided: reads its configuration and runs the server. */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

#include "config/config.h"
#include "net/log.h"
#include "net/server.h"

enum { EXIT_USAGE = 2 };

static const char help[] =
    "Usage: collided [--config FILE] [--listen ADDRESS]... [--KEY VALUE]...\n"
    "\n"
    "The Collide collision query server. It stays in the foreground, logs to standard\n"
    "error, reloads its configuration on SIGHUP, and stops on SIGTERM or SIGINT.\n"
    "\n"
    "  --config FILE     Read this file. Default: $COLLIDED_CONFIG, or none.\n"
    "  --check-config    Print the configuration that would be in force, and exit.\n"
    "  --listen ADDRESS  HOST:PORT, [IPV6]:PORT, tls:HOST:PORT or unix:PATH; repeatable.\n"
    "                    Port 0 takes a free one. Default: " CONFIG_DEFAULT_ADDRESS "\n"
    "  --workers N       Threads for ticks, queries and shape builds.\n"
    "                    Default: one for each processor that it may use.\n"
    "  --allow-no-tokens Listen beyond loopback although anyone would be let in.\n"
    "  -h, --help        Show this and exit.\n"
    "  --version         Show the version and exit.\n"
    "\n"
    "Each key that --check-config prints is also a flag and an environment variable:\n"
    "--frame-bytes 64MiB wins over COLLIDED_FRAME_BYTES, which wins over the file.\n"
    "\n"
    "Examples:\n"
    "  collided\n"
    "  collided --listen unix:/tmp/collide.sock --listen '[::1]:7420' --workers 4\n"
    "  collided --config /etc/collide/collided.conf --check-config\n";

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

static status load(void *context, server_options *options, error *err) {
    return config_load(context, options, err);
}

int main(int argc, char **argv) {
    config_sources sources = {argv + 1, argc > 0 ? (size_t)argc - 1 : 0, environ};
    config_action action = CONFIG_SERVE;
    error err;
    if (config_choose_action(&sources, &action, &err) != STATUS_OK) {
        log_line(LOG_ERROR, "%s; see collided --help", err.message);
        return EXIT_USAGE;
    }
    if (action == CONFIG_HELP || action == CONFIG_VERSION) {
        fputs(action == CONFIG_HELP ? help : "collided " COLLIDE_VERSION "\n", stdout);
        return EXIT_SUCCESS;
    }
    signal(SIGPIPE, SIG_IGN);
    fill_closed_streams();
    server_options options;
    if (config_load(&sources, &options, &err) != STATUS_OK ||
        server_check(&options, &err) != STATUS_OK) {
        log_line(LOG_ERROR, "%s", err.message);
        return EXIT_USAGE;
    }
    log_configure(options.log_format, options.log_level);
    config_warn_of_strays(&sources);
    if (action == CONFIG_CHECK) {
        config_print(&options, stdout);
        return EXIT_SUCCESS;
    }
    allow_many_connections();
    if (server_run(&options, load, &sources, &err) != STATUS_OK) {
        log_line(LOG_ERROR, "%s", err.message);
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
