#include "import/isolate.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/macros.h"
#include "import/assemble.h"
#include "import/transfer.h"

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

static _Noreturn void run_child(const isolate_job *job, int descriptor) {
    /* The parent's handlers would carry on with the parent's work. */
    static const int fatal[] = {SIGABRT, SIGBUS, SIGFPE, SIGILL, SIGINT, SIGSEGV, SIGTERM, SIGXCPU};
    for (size_t i = 0; i < ARRAY_COUNT(fatal); i++) {
        signal(fatal[i], SIG_DFL);
    }
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    lower_limit(RLIMIT_CORE, 0);
    lower_limit(RLIMIT_CPU, job->cpu_seconds);
    limit_memory((UINT64_C(6) << 30) + 32 * (uint64_t)job->file->size);

    builder found = builder_empty(job->options);
    import_model model;
    error outcome = {0};
    outcome.code = job->read(job->file, &found, &outcome);
    if (outcome.code == STATUS_OK) {
        outcome.code = assemble_model(&found, job->file->memory, &model, &outcome);
    }
    FILE *out = fdopen(descriptor, "w");
    const bool sent = out != NULL && fwrite(&outcome, sizeof outcome, 1, out) == 1 &&
                      (outcome.code != STATUS_OK || transfer_send(out, &model));
    _exit(sent && fflush(out) == 0 ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Closes the descriptor. False if the child did not finish its report. */
static bool receive(int descriptor, arena *memory, import_model *model, error *outcome) {
    FILE *in = fdopen(descriptor, "r");
    if (in == NULL) {
        close(descriptor);
        error_no_memory(outcome, "the model");
        return true;
    }
    if (fread(outcome, sizeof *outcome, 1, in) == 1 && outcome->code == STATUS_OK &&
        !transfer_receive(in, memory, model)) {
        error_no_memory(outcome, "the model");
    }
    const bool whole = !feof(in) && !ferror(in);
    fclose(in);
    return whole;
}

status isolate_read(const isolate_job *job, arena *memory, import_model *model, error *err) {
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0) {
        return error_set(err, STATUS_INTERNAL, "cannot start the reader: %s", strerror(errno));
    }
    const pid_t child = fork();
    if (child == 0) {
        close(ends[0]);
        run_child(job, ends[1]);
    }
    if (child < 0) {
        error_format(err, STATUS_INTERNAL, "cannot start the reader: %s", strerror(errno));
        close(ends[0]);
    }
    close(ends[1]);
    const bool reported = child < 0 || receive(ends[0], memory, model, err);
    int ending = 0;
    while (child > 0 && waitpid(child, &ending, 0) < 0 && errno == EINTR) {
    }
    if (reported) {
        return err->code;
    }
    if (WIFSIGNALED(ending) && WTERMSIG(ending) == SIGXCPU) {
        return error_set(err, STATUS_LIMIT_EXCEEDED,
                         "the file is damaged or too complex: the reader was stopped after %u s",
                         job->cpu_seconds);
    }
    return source_invalid(err, "the file is damaged in a way that stopped the reader (%s)",
                          WIFSIGNALED(ending) ? strsignal(WTERMSIG(ending)) : "it exited");
}
