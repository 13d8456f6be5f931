/* Who may do what. Only digests of secrets are kept, and they are compared in constant time. */
#pragma once
#include "service/service.h"

/* What a connection has shown. A zeroed one has shown nothing. */
typedef struct {
    bool has_digest;
    uint8_t digest[SERVICE_DIGEST_BYTES];
} credential;

typedef enum { ACCESS_LOOK, ACCESS_OWN } access_level;

typedef struct {
    service_token *tokens; /* With none, anyone may do anything. */
    size_t count;
} access_list;

credential access_present(const char *secret);

/* The token that was shown, or one for everything if the list is empty. `field` names the place
 * where it was expected. The token lives until the list changes. */
status access_identify(const access_list *list, const credential *shown, const char *field,
                       const service_token **token, error *err);

bool access_covers(const service_token *token, const char *world);

/* Whether the credential may open this world so. The answer does not say if the world exists. */
status access_check(const access_list *list, const credential *shown, const char *world,
                    access_level level, error *err);
