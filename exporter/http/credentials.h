/*
 * Basic authentication against a file of `user:hash` lines, with hashes that crypt(3) holds to be
 * sound, such as those of `htpasswd -B` and `mkpasswd`. Only the server's thread uses this.
 */
#ifndef VKP_EXPORTER_HTTP_CREDENTIALS_H
#define VKP_EXPORTER_HTTP_CREDENTIALS_H

#include "exporter/formats/buffer.h"

typedef struct vkp_credentials vkp_credentials;

typedef enum vkp_verdict {
    VKP_ADMITTED,
    VKP_REFUSED,
    VKP_TOO_MANY_GUESSES
} vkp_verdict;

/* `text` is the file's, and `path` is for messages. NULL with a sentence in `problem`. */
vkp_credentials *vkp_credentials_parse(const char *text, const char *path, vkp_buffer *problem);
void vkp_credentials_destroy(vkp_credentials *credentials);

/*
 * A good hash is slow, so a right password is remembered, and wrong ones get only a share of the
 * server's time. Past that share only a `peer` that has been admitted before is heard at all, so
 * guessing can neither hold up a scraper nor try passwords against the remembered one at speed.
 */
vkp_verdict vkp_credentials_check(vkp_credentials *credentials, const char *user,
                                  const char *password, uint64_t peer, uint64_t now_ns);

#endif
