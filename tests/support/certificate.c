#include "support/certificate.h"

#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "support/test.h"

enum { DAY_SECONDS = 86400 };

typedef struct {
    EVP_PKEY *key;
    X509 *certificate;
} party;

/* An authority if `names` is NULL, and a root if `issuer` is too. */
static party issue(const party *issuer, const char *subject, const char *names, int days) {
    const party made = {EVP_EC_gen("P-256"), X509_new()};
    const party *signer = issuer != NULL ? issuer : &made;
    X509 *out = made.certificate;
    X509_set_version(out, X509_VERSION_3);
    ASN1_INTEGER_set(X509_get_serialNumber(out), 1);
    X509_gmtime_adj(X509_getm_notBefore(out), -30L * DAY_SECONDS);
    X509_gmtime_adj(X509_getm_notAfter(out), (long)days * DAY_SECONDS);
    X509_NAME_add_entry_by_txt(X509_get_subject_name(out), "O", MBSTRING_ASC,
                               (const uint8_t *)subject, -1, -1, 0);
    X509_set_issuer_name(out, X509_get_subject_name(signer->certificate));
    X509_set_pubkey(out, made.key);
    X509_EXTENSION *extension =
        names != NULL ? X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, names)
                      : X509V3_EXT_conf_nid(NULL, NULL, NID_basic_constraints, "critical,CA:TRUE");
    assert_int_equal(X509_add_ext(out, extension, -1), 1);
    X509_EXTENSION_free(extension);
    assert_true(X509_sign(out, signer->key, EVP_sha256()) > 0);
    return made;
}

static FILE *create(test_folder *folder, const char *stem, const char *suffix, const char **path) {
    char name[64];
    snprintf(name, sizeof name, "%s%s", stem, suffix);
    *path = folder_path(folder, name);
    FILE *file = fopen(*path, "we");
    assert_non_null(file);
    return file;
}

certificate_files certificate_issue(test_folder *folder, const char *stem, const char *names,
                                    int days) {
    party parties[3] = {issue(NULL, "root", NULL, 1)};
    parties[1] = issue(&parties[0], "intermediate", NULL, 1);
    parties[2] = issue(&parties[1], "server", names, days);
    certificate_files paths;
    FILE *files[] = {create(folder, stem, "-ca.pem", &paths.authority),
                     create(folder, stem, ".pem", &paths.chain),
                     create(folder, stem, ".key", &paths.key)};
    PEM_write_X509(files[0], parties[0].certificate);
    PEM_write_X509(files[1], parties[2].certificate);
    PEM_write_X509(files[1], parties[1].certificate);
    PEM_write_PrivateKey(files[2], parties[2].key, NULL, NULL, 0, NULL, NULL);
    for (int i = 0; i < 3; i++) {
        assert_int_equal(fclose(files[i]), 0);
        X509_free(parties[i].certificate);
        EVP_PKEY_free(parties[i].key);
    }
    return paths;
}
