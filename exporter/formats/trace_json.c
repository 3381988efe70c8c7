/*
 * The latest samples as a Chrome trace, on one time line that starts with the earliest of them.
 *
 * Viewers want a row's events to nest. Frames may cut through sections, and pipelines through
 * labels, so each thread and queue gets a row for each of those kinds that it has.
 */
#include "exporter/formats/formats.h"
#include "exporter/formats/json.h"
#include "exporter/formats/titles.h"
#include "profile/names.h"

#include <stdlib.h>
#include <sys/param.h>

typedef enum row_kind {
    FRAMES,
    SECONDARY_FRAMES,
    SECTIONS,
    PIPELINES,
    ROW_KINDS,
    NOWHERE
} row_kind;

typedef struct tracing {
    vkp_json json;
    uint64_t origin_ns;
    uint32_t process, row; /* numbered by us, since pids repeat across containers */
    vkp_buffer text;
    vkp_buffer events;
} tracing;

static row_kind row_of(const vkp_lane *lane, const vkp_node *node)
{
    switch (node->family) {
    case VKP_FAMILY_FRAME:
        return FRAMES;
    case VKP_FAMILY_SECONDARY_FRAME:
        return SECONDARY_FRAMES;
    case VKP_FAMILY_GPU_PIPELINE:
        return PIPELINES;
    case VKP_FAMILY_GPU_SECTION:
        /* A provider tells how long its work took, but not when it ran. */
        return lane->thread_id || !strcmp(lane->name, VKP_NAME_ENDED_THREADS) ? NOWHERE : SECTIONS;
    default:
        return SECTIONS;
    }
}

static uint64_t start_of(const vkp_event *event)
{
    return event->end_ns - MIN(event->duration_ns, event->end_ns);
}

static int outermost_first(const void *left, const void *right)
{
    const vkp_event *a = left, *b = right;
    if (start_of(a) != start_of(b))
        return start_of(a) < start_of(b) ? -1 : 1;
    if (a->end_ns != b->end_ns)
        return a->end_ns > b->end_ns ? -1 : 1;
    return (int)a->node->depth - (int)b->node->depth;
}

static void begin_event(tracing *state, const char *phase, const char *name)
{
    vkp_json_begin_object(&state->json, NULL);
    vkp_json_string(&state->json, "ph", phase);
    vkp_json_string(&state->json, "name", name);
    vkp_json_count(&state->json, "pid", state->process);
    vkp_json_count(&state->json, "tid", state->row);
}

/* Gives the process or the row the name that is in `text`. */
static void write_name(tracing *state, const char *what)
{
    begin_event(state, "M", what);
    vkp_json_begin_object(&state->json, "args");
    vkp_json_string(&state->json, "name", state->text.failed ? "" : state->text.data);
    vkp_json_end_object(&state->json);
    vkp_json_end_object(&state->json);
    state->text.length = 0;
}

static void write_event(tracing *state, const vkp_event *event)
{
    static const char *const categories[VKP_FAMILY_COUNT] = {
        [VKP_FAMILY_CPU_SECTION] = "cpu",
        [VKP_FAMILY_FRAME] = "frame",
        [VKP_FAMILY_GPU_SECTION] = "gpu",
        [VKP_FAMILY_GPU_PIPELINE] = "pipeline",
        [VKP_FAMILY_WAIT] = "wait",
        [VKP_FAMILY_PIPELINE_COMPILE] = "pipeline compile",
        [VKP_FAMILY_SECONDARY_FRAME] = "frame",
    };
    const vkp_node *node = event->node;
    const char *category = categories[node->family] ? categories[node->family] : "other";
    bool is_wait = node->family == VKP_FAMILY_WAIT;
    vkp_buffer_print(&state->text, "%s%s", is_wait ? "wait: " : "",
                     node->depth ? node->name : category);
    begin_event(state, "X", state->text.failed ? "" : state->text.data);
    state->text.length = 0;
    vkp_json_string(&state->json, "cat", category);
    vkp_json_thousandths(&state->json, "ts", start_of(event) - state->origin_ns);
    vkp_json_thousandths(&state->json, "dur", event->duration_ns);
    vkp_json_end_object(&state->json);
}

static void write_row(tracing *state, const vkp_lane *lane, row_kind kind)
{
    state->events.length = 0;
    for (uint32_t i = 0; i < lane->event_count; i++) {
        if (row_of(lane, lane->events[i].node) == kind)
            vkp_buffer_add(&state->events, &lane->events[i], sizeof(vkp_event));
    }
    vkp_event *events = (vkp_event *)state->events.data;
    size_t count = state->events.length / sizeof *events;
    if (!count)
        return;

    static const char *const endings[ROW_KINDS] = {": frames", ": secondary frames", "",
                                                   ": pipelines"};
    state->row++;
    vkp_buffer_print(&state->text, "%s%s", lane->name, endings[kind]);
    write_name(state, "thread_name");
    qsort(events, count, sizeof *events, outermost_first);
    for (size_t i = 0; i < count; i++)
        write_event(state, &events[i]);
}

static void write_process(tracing *state, const vkp_app *app, const vkp_profile_process *process)
{
    state->process++;
    vkp_buffer_print(&state->text, "%s (pid %u)", vkp_app_title_of(app).text, process->pid);
    write_name(state, "process_name");
    for (const vkp_lane *lane = process->lanes; lane; lane = lane->next) {
        for (int kind = 0; kind < ROW_KINDS; kind++)
            write_row(state, lane, kind);
    }
}

static uint64_t earliest_start(const vkp_app *app, uint64_t earliest_ns)
{
    for (const vkp_profile_process *process = app->processes; process; process = process->next) {
        for (const vkp_lane *lane = process->lanes; lane; lane = lane->next) {
            for (uint32_t i = 0; i < lane->event_count; i++)
                earliest_ns = MIN(earliest_ns, start_of(&lane->events[i]));
        }
    }
    return earliest_ns;
}

void vkp_write_trace_json(vkp_buffer *out, const vkp_profile *profile,
                          const vkp_format_options *options)
{
    tracing state = {.json = vkp_json_start(out, false), .origin_ns = profile->taken_ns};
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (vkp_format_wants_app(options, app))
            state.origin_ns = earliest_start(app, state.origin_ns);
    }
    vkp_json_begin_object(&state.json, NULL);
    vkp_json_string(&state.json, "displayTimeUnit", "ms");
    vkp_json_begin_object(&state.json, "otherData");
    vkp_json_count(&state.json, "origin_monotonic_ns", state.origin_ns);
    vkp_json_end_object(&state.json);
    vkp_json_begin_array(&state.json, "traceEvents");
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        for (const vkp_profile_process *process = app->processes; process;
             process = process->next) {
            if (process->lanes && vkp_format_wants_app(options, app))
                write_process(&state, app, process);
        }
    }
    vkp_json_end_array(&state.json);
    vkp_json_end_object(&state.json);
    vkp_json_finish(&state.json);
    out->failed |= state.text.failed || state.events.failed;
    vkp_buffer_finish(&state.text);
    vkp_buffer_finish(&state.events);
}
