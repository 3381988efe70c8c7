#include "exporter/formats/formats.h"

/* clang-format off */
const vkp_format vkp_formats[] = {
    {".prom", "/metrics", "text/plain; version=0.0.4; charset=utf-8",
     vkp_write_prometheus_text, VKP_NEEDS_LIMITS | VKP_NEEDS_LESS, VKP_TAKES_GROUPS},
    {NULL, "/metrics", VKP_OPENMETRICS_TYPE,
     vkp_write_openmetrics, VKP_NEEDS_LIMITS | VKP_NEEDS_LESS, VKP_TAKES_GROUPS},
    {NULL, "/metrics",
     "application/vnd.google.protobuf; proto=io.prometheus.client.MetricFamily; encoding=delimited",
     vkp_write_prometheus_protobuf, VKP_NEEDS_LIMITS, VKP_TAKES_GROUPS},
    {".json", "/profile.json", "application/json",
     vkp_write_profile_json, VKP_NEEDS_THREADS,
     VKP_TAKES_APP | VKP_TAKES_SECTION | VKP_TAKES_DEPTH | VKP_TAKES_PRETTY | VKP_TAKES_BRIEF},
    {".txt", "/profile.txt", "text/plain; charset=utf-8",
     vkp_write_profile_text, 0, VKP_TAKES_APP},
    {".csv", "/profile.csv", "text/csv; charset=utf-8",
     vkp_write_profile_csv, 0, VKP_TAKES_APP},
    {".folded", "/profile.folded", "text/plain; charset=utf-8",
     vkp_write_folded, 0, VKP_TAKES_APP | VKP_TAKES_SECONDS},
    {".pb.gz", "/profile.pb.gz", "application/gzip",
     vkp_write_pprof, 0, VKP_TAKES_APP | VKP_TAKES_SECONDS},
    {".trace.json", "/trace.json", "application/json",
     vkp_write_trace_json, VKP_NEEDS_TRACE, VKP_TAKES_APP},
    {NULL, "/shaders.json", "application/json",
     vkp_write_shaders_json, VKP_NEEDS_LESS, VKP_TAKES_APP | VKP_TAKES_PRETTY},
    {0},
};
/* clang-format on */

const vkp_format *vkp_format_for_file(const char *name)
{
    for (const char *ending = strchr(name, '.'); ending; ending = strchr(ending + 1, '.')) {
        for (const vkp_format *format = vkp_formats; format->write; format++) {
            if (format->ending && !strcmp(format->ending, ending))
                return format;
        }
    }
    return NULL;
}

const vkp_format *vkp_format_for_path(const char *path)
{
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        if (format->path && !strcmp(format->path, path))
            return format;
    }
    return NULL;
}
