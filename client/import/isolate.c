#include "import/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"

/* What the child writes first. The vertices and indices follow. */
typedef struct {
    error outcome;
    size_t vertex_count, triangle_count;
} report;

static void lower_limit(int resource, rlim_t value) {
    struct rlimit limit;
    if (getrlimit(resource, &limit) == 0 && value < limit.rlim_cur) {
        limit.rlim_cur = value;
        setrlimit(resource, &limit);
    }
}

/* On top of what is mapped already, which under a sanitizer is terabytes. */
static void limit_memory(uint64_t extra_bytes) {
    FILE *usage = fopen("/proc/self/statm", "re");
    char pages[64];
    if (usage != NULL && fgets(pages, sizeof pages, usage) != NULL) {
        const uint64_t mapped = strtoull(pages, NULL, 10);
        lower_limit(RLIMIT_AS, mapped * (uint64_t)getpagesize() + extra_bytes);
    }
    if (usage != NULL) {
        fclose(usage);
    }
}

static bool write_all(FILE *out, const void *items, size_t item_bytes, size_t count) {
    return count == 0 || fwrite(items, item_bytes, count, out) == count;
}

static _Noreturn void run_child(reader *read_file, const source *file, unsigned cpu_seconds,
                                int descriptor) {
    /* The parent's handlers would carry on with the parent's work. */
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < ARRAY_COUNT(fatal); i++) {
        signal(fatal[i], SIG_DFL);
    }
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, cpu_seconds);
    limit_memory((UINT64_C(6) << 30) + 32 * (uint64_t)file->size);

    builder mesh = {0};
    report head = {0};
    head.outcome.code = read_file(file, &mesh, &head.outcome);
    if (head.outcome.code == STATUS_OK) {
        head.vertex_count = mesh.vertices.count / 3;
        head.triangle_count = mesh.indices.count / 3;
    }
    FILE *out = fdopen(descriptor, "w");
    const bool sent = out != NULL && write_all(out, &head, sizeof head, 1) &&
                      write_all(out, mesh.vertices.items, 3 * sizeof(float), head.vertex_count) &&
                      write_all(out, mesh.indices.items, 3 * sizeof(uint32_t), head.triangle_count);
    builder_free(&mesh);
    _exit(sent && fflush(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool read_all(int descriptor, void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        const ssize_t count = read(descriptor, (char *)bytes + done, size - done);
        if (count == 0 || (count < 0 && errno != EINTR)) {
            return false;
        }
        done += count > 0 ? (size_t)count : 0;
    }
    return true;
}

/* False if the child did not finish its report. */
static bool receive(int descriptor, import_mesh *mesh, error *outcome) {
    report head;
    if (!read_all(descriptor, &head, sizeof head)) {
        return false;
    }
    *outcome = head.outcome;
    if (head.triangle_count == 0) {
        return true;
    }
    mesh->vertex_count = head.vertex_count;
    mesh->triangle_count = head.triangle_count;
    mesh->vertices = calloc(head.vertex_count, 3 * sizeof(float));
    mesh->indices = calloc(head.triangle_count, 3 * sizeof(uint32_t));
    if (mesh->vertices == NULL || mesh->indices == NULL) {
        error_no_memory(outcome, "the mesh");
        return true;
    }
    return read_all(descriptor, mesh->vertices, head.vertex_count * 3 * sizeof(float)) &&
           read_all(descriptor, mesh->indices, head.triangle_count * 3 * sizeof(uint32_t));
}

status isolate_read(reader *read_file, const source *file, unsigned cpu_seconds, import_mesh *mesh,
                    error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return error_set(err, STATUS_INTERNAL, "cannot start the reader: %s", strerror(errno));
    }
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(read_file, file, cpu_seconds, ends[1]);
    }
    if (child < 0) {
        error_format(err, STATUS_INTERNAL, "cannot start the reader: %s", strerror(errno));
    }
    close(ends[1]);
    const bool reported = child < 0 || receive(ends[0], mesh, err);
    close(ends[0]);
    int ending = 0;
    while (child > 0 && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (reported) {
        return err->code;
    }
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXCPU) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "the file is damaged or too complex: the reader was stopped after %u s",
                         cpu_seconds);
    }
    return source_invalid(err, "the file is damaged in a way that stopped the reader (%s)",
                          WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exited");
}
