#include "exporter/http/parameters.h"

#include "exporter/registry/metrics.h"

#include <microhttpd.h>
#include <stdlib.h>

static bool read_app(const char *value, vkp_format_options *options)
{
    options->app = value;
    return *value;
}

static bool read_section(const char *value, vkp_format_options *options)
{
    options->section = value;
    return *value;
}

static bool read_number(const char *value, uint32_t most, uint32_t *number)
{
    unsigned long given = value[strspn(value, "0123456789")] ? 0 : strtoul(value, NULL, 10);
    *number = (uint32_t)given;
    return given >= 1 && given <= most;
}

static bool read_depth(const char *value, vkp_format_options *options)
{
    return read_number(value, VKP_DEPTH_MAX, &options->depth);
}

static bool read_seconds(const char *value, vkp_format_options *options)
{
    return read_number(value, 300, &options->seconds);
}

static bool read_switch(const char *value, bool *on)
{
    *on = !*value || !strcmp(value, "1") || !strcmp(value, "true");
    return *on || !strcmp(value, "0") || !strcmp(value, "false");
}

static bool read_pretty(const char *value, vkp_format_options *options)
{
    return read_switch(value, &options->pretty);
}

static bool read_brief(const char *value, vkp_format_options *options)
{
    return read_switch(value, &options->brief);
}

static bool read_group(const char *value, vkp_format_options *options)
{
    for (int group = 0; group < VKP_GROUP_COUNT; group++) {
        if (!strcmp(value, vkp_group_names[group])) {
            options->groups |= 1U << group;
            return true;
        }
    }
    return false;
}

#define GROUP_NAME(id, name) " " name

static const struct known_parameter {
    const char *name;
    unsigned flag;
    bool (*read)(const char *value, vkp_format_options *options);
    const char *rule;
} known[] = {
    {"app", VKP_TAKES_APP, read_app, "` must be an app's name"},
    {"section", VKP_TAKES_SECTION, read_section, "` must be a section's path"},
    {"depth", VKP_TAKES_DEPTH, read_depth, "` must be a whole number from 1 to 128"},
    {"pretty", VKP_TAKES_PRETTY, read_pretty, "` must be empty, 1, true, 0 or false"},
    {"brief", VKP_TAKES_BRIEF, read_brief, "` must be empty, 1, true, 0 or false"},
    {"seconds", VKP_TAKES_SECONDS, read_seconds, "` must be a whole number from 1 to 300"},
    {"collect[]", VKP_TAKES_GROUPS, read_group, "` must be one of:" VKP_GROUPS(GROUP_NAME)},
};

/* The end of a sentence that says what is wrong with it, or NULL. */
static const char *read_parameter(const vkp_parameter *parameter, unsigned takes, unsigned *seen,
                                  vkp_format_options *options)
{
    for (size_t i = 0; i < sizeof known / sizeof *known; i++) {
        if (!(takes & known[i].flag) || strcmp(parameter->name, known[i].name) != 0)
            continue;
        if (*seen & known[i].flag && !strstr(known[i].name, "[]"))
            return "` is given twice";
        *seen |= known[i].flag;
        return known[i].read(parameter->value, options) ? NULL : known[i].rule;
    }
    return "` is not one that this path takes";
}

bool vkp_parameters_read(const vkp_request *request, unsigned takes, vkp_format_options *options,
                         vkp_reply *reply)
{
    unsigned seen = 0;
    for (size_t i = 0; i < request->parameter_count; i++) {
        const vkp_parameter *parameter = &request->parameters[i];
        const char *problem = read_parameter(parameter, takes, &seen, options);
        if (problem) {
            vkp_reply_text(reply, MHD_HTTP_BAD_REQUEST, "the parameter `", parameter->name,
                           problem);
            return false;
        }
    }
    return true;
}
