#include "exporter/http/credentials.h"

#include "profile/arena.h"
#include "profile/clock.h"

#include <crypt.h>
#include <gnutls/crypto.h>
#include <stdlib.h>
#include <sys/param.h>

enum {
    DIGEST_BYTES = 32,
    KNOWN_PEERS = 16,
    /* Wrong guesses get one part in so many of the time, after a first second of it. */
    GUESSING_SHARE = 10
};

typedef struct account {
    struct account *next;
    const char *user;
    const char *hash;
    unsigned char known_digest[DIGEST_BYTES];
    uint64_t peers[KNOWN_PEERS]; /* the latest that gave it */
    uint32_t peer_count;
} account;

struct vkp_credentials {
    account *accounts;
    uint64_t paid_until_ns; /* when the time spent on wrong guesses will have been earned */
    vkp_arena arena;
    struct crypt_data scratch;
};

/* Says what is wrong with the line, or NULL. */
static const char *add_account(vkp_credentials *credentials, char *hash)
{
    const char *user = strsep(&hash, ":");
    if (!hash || !*user)
        return "write USER:HASH";
    /* To crypt(3), most plain words are hashes of its oldest kind. */
    const char *other = crypt_checksalt(hash) == CRYPT_SALT_OK
                            ? crypt_rn("", hash, &credentials->scratch, sizeof credentials->scratch)
                            : NULL;
    if (!other || strlen(other) != strlen(hash))
        return "the password is not a whole bcrypt, yescrypt or SHA-512 hash; try `htpasswd -nB "
               "USER`";
    for (const account *at = credentials->accounts; at; at = at->next) {
        if (!strcmp(at->user, user))
            return "the user is listed twice";
    }
    account *added = vkp_arena_allocate(&credentials->arena, sizeof *added);
    if (!added)
        return "out of memory";
    *added = (account){.next = credentials->accounts, .user = user, .hash = hash};
    credentials->accounts = added;
    return NULL;
}

static char *without_blanks(char *text)
{
    text += strspn(text, " \t");
    for (char *end = strchr(text, '\0'); end > text && strchr(" \t", end[-1]);)
        *--end = '\0';
    return text;
}

vkp_credentials *vkp_credentials_parse(const char *text, const char *path, vkp_buffer *problem)
{
    /* Some editors start a file with a byte order mark. */
    text += strncmp(text, "\xef\xbb\xbf", 3) ? 0 : 3;
    vkp_credentials *credentials = calloc(1, sizeof *credentials);
    char *rest = credentials ? vkp_arena_copy(&credentials->arena, text, strlen(text)) : NULL;
    const char *why = rest ? NULL : "out of memory";
    unsigned number = 0;
    for (char *line; !why && (line = strsep(&rest, "\n")); number++) {
        for (char *entry; !why && (entry = strsep(&line, "\r"));) {
            entry = without_blanks(entry);
            if (*entry && *entry != '#')
                why = add_account(credentials, entry);
        }
    }
    if (why)
        vkp_buffer_print(problem, "%s, line %u: %s", path, number, why);
    else if (!credentials->accounts)
        vkp_buffer_print(problem, "%s lists no user", path);
    else
        return credentials;
    vkp_credentials_destroy(credentials);
    return NULL;
}

void vkp_credentials_destroy(vkp_credentials *credentials)
{
    if (credentials)
        vkp_arena_finish(&credentials->arena);
    free(credentials);
}

static bool matches_hash(vkp_credentials *credentials, const char *hash, const char *password)
{
    const char *found =
        crypt_rn(password, hash, &credentials->scratch, sizeof credentials->scratch);
    return found && strlen(found) == strlen(hash) && !gnutls_memcmp(found, hash, strlen(hash));
}

static bool knows_peer(const account *claimed, uint64_t peer)
{
    for (uint32_t i = 0; claimed && i < MIN(claimed->peer_count, KNOWN_PEERS); i++) {
        if (claimed->peers[i] == peer)
            return true;
    }
    return false;
}

static vkp_verdict admit(account *claimed, const unsigned char digest[DIGEST_BYTES], uint64_t peer)
{
    memcpy(claimed->known_digest, digest, DIGEST_BYTES);
    if (!knows_peer(claimed, peer))
        claimed->peers[claimed->peer_count++ % KNOWN_PEERS] = peer;
    return VKP_ADMITTED;
}

vkp_verdict vkp_credentials_check(vkp_credentials *credentials, const char *user,
                                  const char *password, uint64_t peer, uint64_t now_ns)
{
    /* An unknown user takes as long as a known one. */
    const char *hash = credentials->accounts->hash;
    account *claimed = credentials->accounts;
    while (claimed && strcmp(claimed->user, user) != 0)
        claimed = claimed->next;
    hash = claimed ? claimed->hash : hash;
    unsigned char digest[DIGEST_BYTES];
    if (gnutls_hmac_fast(GNUTLS_MAC_SHA256, hash, strlen(hash), password, strlen(password), digest))
        return VKP_REFUSED;

    bool is_in_debt = credentials->paid_until_ns > now_ns + GUESSING_SHARE * VKP_SECOND_NS;
    if (claimed && claimed->peer_count && (!is_in_debt || knows_peer(claimed, peer)) &&
        !gnutls_memcmp(digest, claimed->known_digest, sizeof digest))
        return admit(claimed, digest, peer);
    if (is_in_debt)
        return VKP_TOO_MANY_GUESSES;

    uint64_t before_ns = vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID);
    if (matches_hash(credentials, hash, password) && claimed)
        return admit(claimed, digest, peer);
    uint64_t spent_ns = vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID) - before_ns;
    credentials->paid_until_ns =
        MAX(credentials->paid_until_ns, now_ns) + GUESSING_SHARE * spent_ns;
    return VKP_REFUSED;
}
