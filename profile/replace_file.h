/* Writing a report so that nobody sees half of it, and a failure leaves the old one whole. */
#ifndef VKP_PROFILE_REPLACE_FILE_H
#define VKP_PROFILE_REPLACE_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* A link is followed, and a device or pipe is simply written to. False with errno set. */
bool vkp_replace_file(const char *path, const void *data, size_t bytes);

#endif
