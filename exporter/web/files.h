/*
 * The files of the live page, which the build compiles in: those of page/, and the chart library.
 */
#ifndef VKP_EXPORTER_WEB_FILES_H
#define VKP_EXPORTER_WEB_FILES_H

#include <stddef.h>

typedef struct vkp_web_file {
    const char *path; /* `/` for the page itself, else `/web/NAME` */
    const char *content_type;
    const char *data;
    size_t bytes;
} vkp_web_file;

/* It ends with an entry that has no path. */
extern const vkp_web_file vkp_web_files[];

#endif
