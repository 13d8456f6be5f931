#include "net/insight.h"

#include <http_parser.h>
#include <string.h>

#include "net/connection.h"
#include "net/exposition.h"
#include "net/log.h"

int insight_page(const service *host, const service_limits *limits, const char *path, FILE *body) {
    if (strcmp(path, "/healthz") == 0) {
        fputs("ok\n", body);
        return HTTP_STATUS_OK;
    }
    const service_metrics now = service_get_metrics(host);
    if (strcmp(path, "/readyz") == 0) {
        fputs(now.draining ? "draining\n" : "ready\n", body);
        return now.draining ? HTTP_STATUS_SERVICE_UNAVAILABLE : HTTP_STATUS_OK;
    }
    if (strcmp(path, "/metrics") == 0) {
        exposition_write(body, &now, limits);
        return HTTP_STATUS_OK;
    }
    fputs("there are only /healthz, /readyz and /metrics\n", body);
    return HTTP_STATUS_NOT_FOUND;
}

static log_level level_of(const service_event *event) {
    const status code = event->reason == NULL ? STATUS_OK : event->reason->code;
    if (code == STATUS_LIMIT_EXCEEDED || code == STATUS_UNAUTHENTICATED ||
        code == STATUS_PERMISSION_DENIED || code == STATUS_LAGGING || code == STATUS_INTERNAL) {
        return LOG_WARNING;
    }
    const bool about_named_world = event->kind <= SERVICE_WORLD_ENDED && event->world[0] != '\0';
    return about_named_world ? LOG_INFO : LOG_DEBUG;
}

void insight_log(const service_event *event) {
    static const char *const happenings[] = {
        [SERVICE_WORLD_CREATED] = "world created",
        [SERVICE_WORLD_RESUMED] = "world resumed",
        [SERVICE_WORLD_ABANDONED] = "world abandoned",
        [SERVICE_WORLD_ENDED] = "world ended",
        [SERVICE_REQUEST_REFUSED] = "request refused",
        [SERVICE_NOTICE_SENT] = "notice sent",
        [SERVICE_TICKS_OVERFLOW] = "contacts are not being updated",
        [SERVICE_RECORDING_STOPPED] = "recording stopped",
    };
    const error *reason = event->reason;
    const log_subject subject = {
        .world = event->world,
        .peer = event->client == NULL ? NULL : connection_peer(event->client),
        .token = event->token,
        .code = reason == NULL ? NULL : metrics_code_name(reason->code),
    };
    log_about(level_of(event), &subject, "%s%s%s", happenings[event->kind],
              reason == NULL ? "" : ": ", reason == NULL ? "" : reason->message);
}
