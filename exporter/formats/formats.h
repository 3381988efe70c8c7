/*
 * The one table of formats, which HTTP and report files share. A format is a function from a
 * profile to bytes, with no I/O and no lock. When memory runs out it sets `out->failed`.
 */
#ifndef VKP_EXPORTER_FORMATS_FORMATS_H
#define VKP_EXPORTER_FORMATS_FORMATS_H

#include "exporter/formats/buffer.h"
#include "exporter/registry/registry.h"

#define VKP_OPENMETRICS_TYPE "application/openmetrics-text; version=1.0.0; charset=utf-8"

/* Zeroed, it asks for everything. */
typedef struct vkp_format_options {
    const char *app;     /* only the apps of this name */
    const char *section; /* only this path, the sections above it and those below */
    uint32_t depth;      /* only so many levels of sections, of which `section` is the first */
    bool pretty;
    bool brief;               /* without what only a saved profile needs */
    uint32_t seconds;         /* if not zero, the profile holds only that much of the past */
    uint32_t groups;          /* only these groups of metrics: one bit for each vkp_group */
    const vkp_health *health; /* the exporter's own numbers, if it is serving */
    uint64_t *series;         /* if set, rises by the number of series written */
} vkp_format_options;

/* The options that a format heeds. */
enum {
    VKP_TAKES_APP = 1,
    VKP_TAKES_SECTION = 2,
    VKP_TAKES_DEPTH = 4,
    VKP_TAKES_PRETTY = 8,
    VKP_TAKES_GROUPS = 16,
    VKP_TAKES_BRIEF = 32,
    VKP_TAKES_SECONDS = 64
};

typedef void vkp_format_function(vkp_buffer *out, const vkp_profile *profile,
                                 const vkp_format_options *options);

typedef struct vkp_format {
    const char *ending; /* of a report file, or NULL */
    const char *path;   /* in HTTP; `Accept` chooses among neighbours that share one */
    const char *content_type;
    vkp_format_function *write;
    unsigned needs; /* VKP_NEEDS_ */
    unsigned takes; /* VKP_TAKES_ */
} vkp_format;

/* It ends with an entry that has no function. */
extern const vkp_format vkp_formats[];

/* The format with the longest ending that fits a file's name, or NULL. */
const vkp_format *vkp_format_for_file(const char *name);

/* The first format at a path, or NULL. */
const vkp_format *vkp_format_for_path(const char *path);

static inline bool vkp_format_wants_app(const vkp_format_options *options, const vkp_app *app)
{
    return !options->app || !strcmp(options->app, app->name);
}

vkp_format_function vkp_write_prometheus_text;
vkp_format_function vkp_write_openmetrics;
vkp_format_function vkp_write_prometheus_protobuf;
vkp_format_function vkp_write_profile_json;
vkp_format_function vkp_write_shaders_json;
vkp_format_function vkp_write_profile_text;
vkp_format_function vkp_write_profile_csv;
vkp_format_function vkp_write_folded;
vkp_format_function vkp_write_pprof;
vkp_format_function vkp_write_trace_json;

#endif
