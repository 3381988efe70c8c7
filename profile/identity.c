#include "profile/identity.h"

#include "profile/names.h"

#include <stdio.h>
#include <stdlib.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_"
#define BLANKS " \t\r\n"

/* Prometheus' own label names, then ours. */
static const char *const reserved_names[] = {
    "le",       "quantile", "job",    "instance", "app",    "call", "class",
    "command",  "device",   "driver", "heap",     "mode",   "name", "opcode",
    "pipeline", "queue",    "reason", "section",  "shader", "uuid", "version",
};

/* Why a label cannot have this name, or NULL. */
static const char *name_problem(const char *name)
{
    if (!strspn(name, LETTERS) || name[strspn(name, LETTERS "0123456789")])
        return "a name has only letters, digits and underscores, and starts with no digit";
    if (strlen(name) > VKP_NAME_MAX)
        return "its name is too long";
    if (!strncmp(name, "__", 2))
        return "names that start with two underscores are Prometheus' own";
    for (size_t i = 0; i < sizeof reserved_names / sizeof *reserved_names; i++) {
        if (!strcmp(name, reserved_names[i]))
            return "vkpulse or Prometheus uses that name";
    }
    return NULL;
}

static char *trim(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t end = strlen(text); end && strchr(BLANKS, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

static void append(vkp_identity *identity, const char *text)
{
    char *end = stpcpy(identity->text + identity->bytes, text);
    identity->bytes = (uint32_t)(end + 1 - identity->text);
}

typedef struct label_set {
    size_t count;
    size_t left_bytes;
    struct parsed_label {
        const char *name;
        vkp_name value;
    } labels[VKP_LABEL_MAX];
} label_set;

static const char *add_label(label_set *set, const char *name, const char *value)
{
    const char *problem = value ? name_problem(name) : "it has no `=`";
    if (problem)
        return problem;
    /* Only here, since a saved profile may have such a label. */
    if (*name == '_')
        return "OpenMetrics reserves names that start with an underscore";
    if (!*value) /* to Prometheus, an empty label is no label */
        return NULL;

    struct parsed_label label = {.name = name};
    vkp_name_spell(&label.value, value, false);
    size_t bytes = strlen(name) + label.value.length + 2;
    size_t at = 0;
    while (at < set->count && strcmp(set->labels[at].name, name) < 0)
        at++;
    if (at < set->count && !strcmp(set->labels[at].name, name))
        return "it is given twice";
    if (set->count == VKP_LABEL_MAX || bytes > set->left_bytes)
        return "an app has at most 16 labels, and 1,000 bytes of them with its name";
    memmove(&set->labels[at + 1], &set->labels[at], (set->count++ - at) * sizeof label);
    set->labels[at] = label;
    set->left_bytes -= bytes;
    return NULL;
}

bool vkp_identity_parse(vkp_identity *identity, const char *app, const char *labels, char *problem,
                        size_t problem_bytes)
{
    vkp_name name;
    vkp_name_spell(&name, app, false);
    *identity = (vkp_identity){0};
    append(identity, name.text);

    label_set set = {.left_bytes = sizeof identity->text - identity->bytes};
    bool usable = true;
    char *copy = labels ? strdup(labels) : NULL;
    for (char *rest = copy, *value; (value = strsep(&rest, ","));) {
        const char *label = trim(strsep(&value, "="));
        const char *why =
            *label || value ? add_label(&set, label, value ? trim(value) : NULL) : NULL;
        if (why && usable) {
            vkp_name_spell(&name, label, false);
            snprintf(problem, problem_bytes, "the label `%s` is refused: %s", name.text, why);
            usable = false;
        }
    }
    for (size_t i = 0; i < set.count; i++) {
        append(identity, set.labels[i].name);
        append(identity, set.labels[i].value.text);
    }
    free(copy);
    return usable;
}

bool vkp_identity_unpack(const vkp_identity *identity, vkp_app *app, vkp_arena *arena)
{
    uint32_t bytes = identity->bytes;
    if (!bytes || bytes > sizeof identity->text || identity->text[bytes - 1])
        return false;
    const char *text = vkp_arena_copy(arena, identity->text, bytes);
    vkp_label *labels = vkp_arena_allocate(arena, VKP_LABEL_MAX * sizeof *labels);
    if (!text || !labels || !vkp_name_is_valid(text, strlen(text), false))
        return false;

    uint32_t count = 0;
    for (const char *at = strchr(text, '\0') + 1; at < text + bytes; count++) {
        const char *value = strchr(at, '\0') + 1;
        if (count == VKP_LABEL_MAX || name_problem(at) ||
            (count && strcmp(labels[count - 1].name, at) >= 0) ||
            !vkp_name_is_valid(value, strlen(value), false))
            return false;
        labels[count] = (vkp_label){at, value};
        at = strchr(value, '\0') + 1;
    }
    app->name = text;
    app->labels = labels;
    app->label_count = count;
    return true;
}
