#include "cli/view/site.h"

#include <errno.h>
#include <http_parser.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "cli/view/feed.h"

static const struct {
    const char *path, *name, *type;
} FILES[SITE_FILE_COUNT] = {
    {"", "index.html", "text/html; charset=utf-8"},
    {"viewer.js", "viewer.js", "text/javascript; charset=utf-8"},
    {"viewer.css", "viewer.css", "text/css; charset=utf-8"},
};

/* The page needs Node to build and this program does not, so its files lie beside it: at the same
 * place in a build directory as in an installation. */
static outcome read_files(view_site *self) {
    char program[PATH_MAX] = "";
    if (readlink("/proc/self/exe", program, sizeof program - 1) < 0) {
        return fail_with(OUTCOME_REFUSED, "cannot find the viewer's page: %s", strerror(errno));
    }
    const char *prefix = dirname(dirname(program));
    for (size_t i = 0; i < SITE_FILE_COUNT; i++) {
        char path[PATH_MAX + 64];
        snprintf(path, sizeof path, "%s/share/collide/viewer/%s", prefix, FILES[i].name);
        FILE *file = fopen(path, "re");
        /* They are text, so reading up to a NUL reads all. */
        const ssize_t size =
            file == NULL ? -1 : getdelim(&self->files[i].bytes, &self->files[i].size, '\0', file);
        const char *cause = file != NULL && feof(file) ? "it is empty" : strerror(errno);
        if (file != NULL) {
            fclose(file);
        }
        if (size < 0) {
            return fail_with(OUTCOME_REFUSED,
                             "the viewer's page is missing, since it needs Node to build: run "
                             "`./dev viewer` in Collide's source, and install again if you had "
                             "(%s: %s)",
                             path, cause);
        }
        self->files[i].size = (size_t)size;
    }
    return OUTCOME_OK;
}

outcome site_open(session *run, view_site *self) {
    *self =
        (view_site){.run = run, .subject.recording = -1, .engine.lock = PTHREAD_MUTEX_INITIALIZER};
    TRY(read_files(self));
    return subject_open(run, &self->subject);
}

void site_close(view_site *self) {
    engine_close(&self->engine);
    subject_close(&self->subject);
    for (size_t i = 0; i < SITE_FILE_COUNT; i++) {
        free(self->files[i].bytes);
    }
}

static bool is_get(const http_request *request, const char *path) {
    return !request->posted && strcmp(request->path, path) == 0;
}

static bool is_post(const http_request *request, const char *path) {
    return request->posted && strcmp(request->path, path) == 0;
}

void site_answer(void *context, const http_request *request) {
    static const char feed[] = "feed/"; /* And the offset. */
    view_site *self = context;
    for (size_t i = 0; i < SITE_FILE_COUNT; i++) {
        if (is_get(request, FILES[i].path)) {
            http_reply(request, HTTP_STATUS_OK, FILES[i].type, self->files[i].bytes,
                       self->files[i].size);
            return;
        }
    }
    const bool is_feed = !request->posted && strncmp(request->path, feed, strlen(feed)) == 0;
    if (is_feed && self->subject.recording < 0) {
        feed_world(self->run, request);
    } else if (is_feed) {
        feed_recording(self->subject.recording, strtoull(request->path + strlen(feed), NULL, 10),
                       request);
    } else if (is_get(request, "about")) {
        http_reply(request, HTTP_STATUS_OK, "application/json", self->subject.about,
                   strlen(self->subject.about));
    } else if (is_post(request, "engine")) {
        engine_answer(&self->engine, request);
    } else if (is_post(request, "boxes")) {
        engine_list_boxes(request);
    } else {
        http_refuse(request, HTTP_STATUS_NOT_FOUND, "The viewer has no such page.");
    }
}
