#include "service/access.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <string.h>

_Static_assert(SERVICE_DIGEST_BYTES == SHA256_DIGEST_LENGTH, "a digest is a SHA-256");

bool service_digest(const char *secret, uint8_t digest[SERVICE_DIGEST_BYTES]) {
    return SHA256((const uint8_t *)secret, strlen(secret), digest) != NULL;
}

credential access_present(const char *secret) {
    credential shown = {0};
    shown.has_digest = secret[0] != '\0' && service_digest(secret, shown.digest);
    return shown;
}

status access_identify(const access_list *list, const credential *shown, const char *field,
                       const service_token **token, error *err) {
    static const service_token anyone = {.role = SERVICE_OWNER};
    if (list->count == 0) {
        *token = &anyone;
        return STATUS_OK;
    }
    if (!shown->has_digest) {
        return error_set(err, STATUS_UNAUTHENTICATED, "%s is empty, but this server needs one",
                         field);
    }
    *token = NULL;
    for (size_t i = 0; i < list->count; i++) {
        if (CRYPTO_memcmp(list->tokens[i].digest, shown->digest, SERVICE_DIGEST_BYTES) == 0) {
            *token = &list->tokens[i];
        }
    }
    if (*token == NULL) {
        return error_set(err, STATUS_UNAUTHENTICATED, "%s is not one that this server knows",
                         field);
    }
    return STATUS_OK;
}

bool access_covers(const service_token *token, const char *world) {
    return strncmp(world, token->prefix, strlen(token->prefix)) == 0;
}

status access_check(const access_list *list, const credential *shown, const char *world,
                    access_level level, error *err) {
    const service_token *token = NULL;
    const status known = access_identify(list, shown, "open.token", &token, err);
    if (known != STATUS_OK) {
        return known;
    }
    if (level == ACCESS_OWN && token->role != SERVICE_OWNER) {
        return error_set(err, STATUS_PERMISSION_DENIED,
                         "open.token is a guest's, which may only join a world");
    }
    /* A private world has no name to collide with anyone's. */
    if (world[0] != '\0' && !access_covers(token, world)) {
        return error_set(err, STATUS_PERMISSION_DENIED,
                         "open.token is only for worlds whose names begin with \"%s\"",
                         token->prefix);
    }
    return STATUS_OK;
}
