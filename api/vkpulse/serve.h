/*
 * A port of the program's own, for where no `vkpulse serve` runs. Link with `pkg-config
 * vkpulse-serve`.
 *
 *     int port = vkp_serve("127.0.0.1:0");
 *
 * It answers as `vkpulse serve` does, with the numbers of the calling process alone, from threads
 * that take no signals. Any thread may call these functions. From Linux 5.9 on the server has its
 * own table of descriptors, so the program may close all of its own.
 *
 * After a fork the parent serves on. The child has no server and holds no port; it may start its
 * own.
 */
#ifndef VKPULSE_SERVE_H
#define VKPULSE_SERVE_H

#include "vkpulse.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Zeroes give the defaults. The strings need not outlast the call. */
typedef struct vkp_serve_options {
    const char *address;          /* HOST:PORT or [IPv6]:PORT; default 127.0.0.1:10464 */
    const char *certificate_file; /* with `key_file`, both in PEM, it turns TLS on */
    const char *key_file;
    const char *password_file; /* lines of USER:HASH turn basic authentication on */
    uint32_t max_series;       /* as --max-series */
} vkp_serve_options;

/*
 * Starts the server, prints `listening on URL` on standard error, and returns the port; port 0
 * picks a free one. Returns 0 if vkpulse is turned off. On failure it says why on standard error
 * and returns -1 with errno set: EALREADY if the process is serving already.
 */
VKP_API int vkp_serve(const char *address);
VKP_API int vkp_serve_with(const vkp_serve_options *options);

/* Closes the port and waits for the threads. Exiting does so too. */
VKP_API void vkp_serve_stop(void);

/* Not for programs: how libvkpulse-serve reaches the libvkpulse of its own version, else NULL. */
struct vkp_read_options;
struct vkp_profile;
typedef struct vkp_exports_ {
    bool (*attach)(void); /* false if vkpulse is turned off */
    struct vkp_profile *(*read)(const struct vkp_read_options *options);
    __attribute__((format(printf, 1, 2))) void (*warn)(const char *format, ...);
} vkp_exports_;
VKP_API const vkp_exports_ *vkp_export_(const char *version);

#ifdef __cplusplus
}
#endif

#ifdef VKP_DISABLE
#define vkp_serve(...) VKP_ZERO_(vkp_serve(__VA_ARGS__))
#define vkp_serve_with(...) VKP_ZERO_(vkp_serve_with(__VA_ARGS__))
#define vkp_serve_stop() VKP_NOTHING_(vkp_serve_stop())
#endif

#endif
