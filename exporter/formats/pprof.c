/*
 * pprof's profile.proto, gzipped. Each section is a sample with its calls and self time, whose
 * stack is its path below its app and, for the GPU, its device. Sections of one name are one
 * function, so pprof's flat views sum them.
 */
#include "exporter/formats/formats.h"
#include "exporter/formats/protobuf.h"
#include "exporter/formats/titles.h"
#include "profile/names.h"

#include <sys/param.h>

/* clang-format off */
enum { PROFILE_SAMPLE_TYPE = 1, PROFILE_SAMPLE, PROFILE_LOCATION = 4, PROFILE_FUNCTION,
       PROFILE_STRING, PROFILE_TIME = 9, PROFILE_DURATION, PROFILE_PERIOD_TYPE, PROFILE_PERIOD,
       PROFILE_DEFAULT_SAMPLE_TYPE = 14 };
enum { SAMPLE_LOCATIONS = 1, SAMPLE_VALUES, SAMPLE_LABEL };
enum { LOCATION_ID = 1, LOCATION_LINE = 4 };
enum { LINE_FUNCTION = 1 };
/* clang-format on */

typedef struct writing {
    vkp_buffer message;
    vkp_buffer strings; /* the table's fields, which go at the end */
    vkp_map indices;    /* by a string's hash */
    vkp_map functions;  /* the indices that also are a function's and a location's id */
    vkp_buffer labels;  /* the fields that each sample of this app has */
    uint64_t stack[VKP_DEPTH_MAX + 2];
    bool has_cpu;
} writing;

/* Index 0 is the empty string, which no caller asks for. */
static uint64_t string_index(writing *state, const char *text)
{
    uint64_t hash = vkp_hash(text, strlen(text), 0), index = vkp_map_get(&state->indices, hash);
    if (!index) {
        index = state->indices.count + 1;
        state->message.failed |= !vkp_map_put(&state->indices, hash, index);
        vkp_protobuf_string(&state->strings, PROFILE_STRING, text);
    }
    return index;
}

/* A type, a label and a function each are a message of two numbers. */
static void write_pair(vkp_buffer *out, uint32_t field, uint64_t first, uint64_t second)
{
    size_t begun = vkp_protobuf_begin(out, field);
    vkp_protobuf_unsigned(out, 1, first);
    vkp_protobuf_unsigned(out, 2, second);
    vkp_protobuf_end(out, begun);
}

static void write_strings(writing *state, vkp_buffer *out, uint32_t field, const char *first,
                          const char *second)
{
    uint64_t index = string_index(state, first);
    write_pair(out, field, index, string_index(state, second));
}

static uint64_t location_of(writing *state, const char *name)
{
    uint64_t id = string_index(state, name);
    if (vkp_map_get(&state->functions, id))
        return id;
    vkp_buffer *out = &state->message;
    out->failed |= !vkp_map_put(&state->functions, id, 1);
    write_pair(out, PROFILE_FUNCTION, id, id);
    size_t location = vkp_protobuf_begin(out, PROFILE_LOCATION);
    vkp_protobuf_unsigned(out, LOCATION_ID, id);
    size_t line = vkp_protobuf_begin(out, LOCATION_LINE);
    vkp_protobuf_unsigned(out, LINE_FUNCTION, id);
    vkp_protobuf_end(out, line);
    vkp_protobuf_end(out, location);
    return id;
}

static void write_sample(writing *state, const vkp_node *node)
{
    vkp_buffer *out = &state->message;
    size_t sample = vkp_protobuf_begin(out, PROFILE_SAMPLE);
    size_t locations = vkp_protobuf_begin(out, SAMPLE_LOCATIONS);
    for (uint32_t depth = node->depth + 1; depth--;)
        vkp_protobuf_varint(out, state->stack[depth]);
    vkp_protobuf_end(out, locations);

    bool is_cpu = node->family == VKP_FAMILY_CPU_SECTION;
    uint64_t self_ns = MIN(node->timing->self_ns, INT64_MAX);
    size_t values = vkp_protobuf_begin(out, SAMPLE_VALUES);
    vkp_protobuf_varint(out, MIN(node->timing->calls, INT64_MAX));
    vkp_protobuf_varint(out, is_cpu ? self_ns : 0);
    vkp_protobuf_varint(out, is_cpu ? 0 : self_ns);
    vkp_protobuf_end(out, values);
    vkp_buffer_add(out, state->labels.data, state->labels.length);
    vkp_protobuf_end(out, sample);
    state->has_cpu |= is_cpu;
}

static void write_sections(writing *state, const vkp_node *root)
{
    VKP_FOR_EACH_NODE (node, root) {
        state->stack[node->depth] = location_of(state, node->name);
        if (node->timing && (node->timing->calls || node->timing->self_ns))
            write_sample(state, node);
    }
}

static void write_app(writing *state, const vkp_app *app)
{
    state->labels.length = 0;
    write_strings(state, &state->labels, SAMPLE_LABEL, "app", app->name);
    for (uint32_t i = 0; i < app->label_count; i++)
        write_strings(state, &state->labels, SAMPLE_LABEL, app->labels[i].name,
                      app->labels[i].value);
    state->stack[0] = location_of(state, vkp_app_title_of(app).text);
    write_sections(state, &app->tree->roots[VKP_FAMILY_CPU_SECTION]);
    write_sections(state, &app->tree->roots[VKP_FAMILY_GPU_SECTION]);
}

void vkp_write_pprof(vkp_buffer *out, const vkp_profile *profile, const vkp_format_options *options)
{
    writing state = {0};
    vkp_buffer *message = &state.message;
    vkp_protobuf_string(&state.strings, PROFILE_STRING, "");
    write_strings(&state, message, PROFILE_SAMPLE_TYPE, "calls", "count");
    write_strings(&state, message, PROFILE_SAMPLE_TYPE, "cpu", "nanoseconds");
    write_strings(&state, message, PROFILE_SAMPLE_TYPE, "gpu", "nanoseconds");
    write_strings(&state, message, PROFILE_PERIOD_TYPE, "cpu", "nanoseconds");
    vkp_protobuf_unsigned(message, PROFILE_PERIOD, 1);

    uint64_t longest_ns = 0;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (!vkp_format_wants_app(options, app))
            continue;
        write_app(&state, app);
        longest_ns = MAX(longest_ns, app->elapsed_ns);
    }
    uint64_t duration_ns = options->seconds ? options->seconds * UINT64_C(1000000000) : longest_ns;
    duration_ns = MIN(duration_ns, profile->taken_unix_ns);
    vkp_protobuf_unsigned(message, PROFILE_TIME, profile->taken_unix_ns - duration_ns);
    vkp_protobuf_unsigned(message, PROFILE_DURATION, duration_ns);
    vkp_protobuf_unsigned(message, PROFILE_DEFAULT_SAMPLE_TYPE,
                          string_index(&state, state.has_cpu ? "cpu" : "gpu"));

    vkp_buffer_add(message, state.strings.data, state.strings.length);
    out->failed |= message->failed || state.strings.failed || state.labels.failed;
    if (!out->failed)
        vkp_buffer_add_gzip(out, message->data, message->length);
    vkp_buffer_finish(message);
    vkp_buffer_finish(&state.strings);
    vkp_buffer_finish(&state.labels);
    vkp_map_finish(&state.indices);
    vkp_map_finish(&state.functions);
}
