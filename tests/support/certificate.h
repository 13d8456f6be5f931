/* Throwaway certificates. Any failure fails the test. */
#pragma once
#include "support/folder.h"

typedef struct {
    const char *authority; /* The root that a client must trust. */
    const char *chain, *key;
} certificate_files;

/* Writes STEM-ca.pem, STEM.pem and STEM.key: a new root, and a chain through an intermediate to a
 * certificate for `names`, such as "DNS:a.test,IP:127.0.0.1". With negative `days` it has expired.
 */
certificate_files certificate_issue(test_folder *folder, const char *stem, const char *names,
                                    int days);
