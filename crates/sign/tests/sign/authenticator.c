/* A security key in software, for ssh-keygen's SSH_SK_PROVIDER (OpenSSH's sk-api.h).
 * The key handle is the Ed25519 seed. With -DUNTOUCHED it never reports a touch. */
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct bytes { uint8_t *data; size_t length; };
struct enrolled { uint8_t flags; struct bytes public_key, handle, signature, certificate, authdata; };
struct assertion { uint8_t flags; uint32_t counter; struct bytes r, s; };

uint32_t sk_api_version(void) { return 0x000a0000; }

int sk_load_resident_keys(void) { return -2; }

int sk_enroll(uint32_t algorithm, const uint8_t *challenge, size_t challenge_length,
              const char *application, uint8_t flags, const char *pin, void *options,
              struct enrolled **out) {
    struct enrolled *key = *out = calloc(1, sizeof *key);
    key->flags = flags;
    key->handle = (struct bytes){malloc(32), 32};
    key->public_key = (struct bytes){malloc(32), 32};
    RAND_bytes(key->handle.data, 32);
    EVP_PKEY *pair = EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, key->handle.data, 32);
    return EVP_PKEY_get_raw_public_key(pair, key->public_key.data, &key->public_key.length) - 1;
}

int sk_sign(uint32_t algorithm, const uint8_t *data, size_t length, const char *application,
            const uint8_t *handle, size_t handle_length, uint8_t flags, const char *pin,
            void *options, struct assertion **out) {
#ifdef UNTOUCHED
    flags = 0;
#endif
    uint8_t message[32 + 1 + 4 + 32] = {0};
    SHA256((const uint8_t *)application, strlen(application), message);
    message[32] = flags;
    SHA256(data, length, message + 37);

    struct assertion *made = *out = calloc(1, sizeof *made);
    made->flags = flags;
    made->r = (struct bytes){malloc(64), 64};
    EVP_MD_CTX *context = EVP_MD_CTX_new();
    EVP_DigestSignInit(context, NULL, NULL, NULL,
                       EVP_PKEY_new_raw_private_key(EVP_PKEY_ED25519, NULL, handle, handle_length));
    return EVP_DigestSign(context, made->r.data, &made->r.length, message, sizeof message) - 1;
}
