/* Reduces a run to the measures that are compared. */
#include "exporter/compare/comparison.h"
#include "exporter/formats/formats.h"
#include "exporter/formats/titles.h"
#include "profile/names.h"
#include "profile/scaling.h"

#include <math.h>
#include <sys/param.h>

/* How far a section's calls per frame may stray in the last frames, and still follow the frames. */
#define STEADINESS 0.02

typedef struct collecting {
    vkp_comparison *comparison;
    vkp_side side;
    const vkp_tree *tree;
    vkp_measure *app;
    double frames, submits;
    double whole_ns; /* the longest of the frames', the CPU's and the GPU's time */
} collecting;

static double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 0;
}

/* NULL when out of memory. */
static vkp_measure *find_measure(vkp_comparison *comparison, vkp_measure *parent,
                                 vkp_measure_kind kind, const char *name)
{
    uint64_t key = vkp_hash(name, strlen(name), (parent ? parent->key : 0) + kind);
    vkp_measure *measure = (vkp_measure *)(uintptr_t)vkp_map_get(&comparison->by_key, key);
    if (measure)
        return measure;
    measure = vkp_arena_allocate(&comparison->arena, sizeof *measure + strlen(name) + 1);
    if (!measure || !vkp_map_put(&comparison->by_key, key, (uintptr_t)measure)) {
        comparison->arena.failed = true;
        return NULL;
    }
    *measure = (vkp_measure){.parent = parent, .kind = kind, .key = key};
    measure->name = memcpy(measure + 1, name, strlen(name));
    vkp_buffer_add(&comparison->measures, &measure, sizeof measure);
    comparison->app_count += kind == VKP_MEASURE_APP;
    return measure;
}

/* Without an observation, it only finds the measure. */
static vkp_measure *observe(const collecting *state, vkp_measure *parent, vkp_measure_kind kind,
                            const char *name, const vkp_observation *seen)
{
    vkp_measure *measure = find_measure(state->comparison, parent, kind, name);
    vkp_observation *copy =
        measure && seen ? vkp_arena_copy(&state->comparison->arena, seen, sizeof *seen) : NULL;
    if (copy) {
        copy->next = measure->runs[state->side];
        measure->runs[state->side] = copy;
        measure->run_counts[state->side]++;
        (parent ? state->app : measure)->kinds[state->side] |= 1u << kind;
    }
    return measure;
}

static bool has_calls(const vkp_node *node)
{
    return node->timing && node->timing->calls;
}

/*
 * Whether a section runs with the frames. Loading does not, nor does a thread with a timer of its
 * own: their time per frame would depend on the length of the run, or on the frame rate.
 */
static bool follows_frames(const vkp_timing *timing, double frames)
{
    const vkp_window *window = &timing->window;
    if (frames < 2 || !window->frames || window->frame_max_ns > timing->total_ns / 4 * 3)
        return false;
    double rate = (double)timing->calls / frames;
    return fabs(window->calls_per_frame - rate) <= rate * (STEADINESS + 2 / frames) && rate >= 0.5;
}

static vkp_observation observation_of(const collecting *state, const vkp_node *node, double kind_ns)
{
    vkp_observation seen = {.typical = vkp_estimate_typical(node->timing),
                            .mean = vkp_estimate_mean(node->timing),
                            .factors[VKP_PER_CALL] = 1};
    if (follows_frames(node->timing, state->frames)) {
        /* The frame that is open at either end of a run has calls, but is not counted. */
        double rate = vkp_node_executions(node) / state->frames, whole = round(rate);
        seen.factors[VKP_PER_FRAME] =
            fabs(rate - whole) <= 2 * whole / state->frames ? whole : rate;
    }
    seen.share = ratio(seen.mean.value * vkp_node_executions(node), kind_ns);
    seen.weight = ratio(seen.mean.value * vkp_node_executions(node), state->whole_ns);
    return seen;
}

static void collect_sections(const collecting *state, vkp_measure *parent, vkp_measure_kind kind,
                             const vkp_node *top, double kind_ns)
{
    VKP_FOR_EACH_CHILD (node, top) {
        /* What these two hold differs from run to run. */
        if (!strcmp(node->name, VKP_NAME_OTHER) || !strcmp(node->name, VKP_NAME_UNTIMED))
            continue;
        vkp_observation seen;
        if (has_calls(node))
            seen = observation_of(state, node, kind_ns);
        vkp_measure *measure =
            observe(state, parent, kind, node->name, has_calls(node) ? &seen : NULL);
        if (!measure)
            continue;
        measure->ran_untimed[state->side] |= !has_calls(node) && vkp_node_executions(node) > 0;
        collect_sections(state, measure, kind, node, kind_ns);
    }
}

static double self_time_ns(const vkp_node *top)
{
    double sum = 0;
    VKP_FOR_EACH_NODE (node, top)
        sum += node->timing ? (double)node->timing->self_ns : 0;
    return sum;
}

static void add_estimate(vkp_estimate *sum, vkp_estimate call, double count)
{
    vkp_estimate all = vkp_estimate_scaled(call, count);
    *sum = (vkp_estimate){sum->value + all.value, sum->variance + all.variance};
}

/* Sums the outermost sections, whatever their names. */
static void add_gpu_time(const vkp_node *top, vkp_observation *total)
{
    VKP_FOR_EACH_CHILD (node, top) {
        if (!has_calls(node)) {
            add_gpu_time(node, total);
            continue;
        }
        add_estimate(&total->typical, vkp_estimate_typical(node->timing),
                     (double)node->timing->calls);
        add_estimate(&total->mean, vkp_estimate_mean(node->timing), (double)node->timing->calls);
    }
}

static vkp_observation observation_of_run(const collecting *state, double value, double share)
{
    return (vkp_observation){.typical.value = value,
                             .mean.value = value,
                             .factors[VKP_PER_FRAME] = ratio(1, state->frames),
                             .factors[VKP_PER_SUBMIT] = ratio(1, state->submits),
                             .share = share,
                             .weight = share};
}

static void collect_gpu(const collecting *state, double gpu_ns)
{
    const vkp_node *root = &state->tree->roots[VKP_FAMILY_GPU_SECTION];
    /* A lone device's name is left out, so that another machine's sections are the same ones. */
    if (root->first_child && root->first_child == root->last_child)
        root = root->first_child;
    collect_sections(state, state->app, VKP_MEASURE_GPU, root, gpu_ns);

    vkp_observation total = observation_of_run(state, 0, 1);
    add_gpu_time(root, &total);
    /*
     * What was timed inside an untimed execution is in no outermost total, but has its self time.
     */
    double scale = ratio(gpu_ns, total.mean.value);
    total.typical = vkp_estimate_scaled(total.typical, scale);
    total.mean = vkp_estimate_scaled(total.mean, scale);
    total.weight = ratio(gpu_ns, state->whole_ns);
    if (total.mean.value > 0 && state->frames + state->submits > 0)
        observe(state, state->app, VKP_MEASURE_GPU_TOTAL, "all GPU work", &total);
}

static void collect_opcodes(const collecting *state, vkp_family family, vkp_measure_kind kind)
{
    double all = 0;
    VKP_FOR_EACH_CHILD (opcode, &state->tree->roots[family])
        all += (double)vkp_node_value(opcode, 0);
    VKP_FOR_EACH_CHILD (opcode, &state->tree->roots[family]) {
        double count = (double)vkp_node_value(opcode, 0);
        vkp_observation seen = observation_of_run(state, count, ratio(count, all));
        if (kind == VKP_MEASURE_STATIC) {
            memset(seen.factors, 0, sizeof seen.factors);
            seen.factors[VKP_IN_ALL] = 1;
        }
        if (count > 0)
            observe(state, state->app, kind, opcode->name, &seen);
    }
    vkp_observation total = observation_of_run(state, all, 1);
    if (kind == VKP_MEASURE_EXECUTED && all > 0)
        observe(state, state->app, VKP_MEASURE_EXECUTED_TOTAL, "all instructions", &total);
}

static void observe_setting(const collecting *state, const char *what, const char *value)
{
    vkp_buffer text = {0};
    vkp_buffer_print(&text, "%s %s", what, value);
    if (!text.failed)
        observe(state, state->app, VKP_MEASURE_SETTING, text.data, &(vkp_observation){0});
    vkp_buffer_finish(&text);
}

static void collect_settings(const collecting *state)
{
    const vkp_node *roots = state->tree->roots;
    VKP_FOR_EACH_NODE (node, &roots[VKP_FAMILY_DEVICE_INFO]) {
        if (node->depth == 2 || node->depth == 3)
            observe_setting(state, node->depth == 2 ? "the device" : "the driver", node->name);
    }
    VKP_FOR_EACH_CHILD (mode, &roots[VKP_FAMILY_DETAIL_MODE])
        observe_setting(state, "--detail", mode->name);
    VKP_FOR_EACH_CHILD (mode, &roots[VKP_FAMILY_SHADER_MODE])
        observe_setting(state, "--shaders", mode->name);
}

static void collect_app(collecting *state)
{
    const vkp_node *roots = state->tree->roots, *frames = &roots[VKP_FAMILY_FRAME];
    const vkp_node *submit = vkp_tree_find(state->tree, &roots[VKP_FAMILY_COMMAND], "submit", 6);
    double cpu_ns = self_time_ns(&roots[VKP_FAMILY_CPU_SECTION]);
    double gpu_ns = self_time_ns(&roots[VKP_FAMILY_GPU_SECTION]);
    double frames_ns = has_calls(frames) ? (double)frames->timing->total_ns : 0;
    state->frames = has_calls(frames) ? (double)frames->timing->calls : 0;
    state->submits = (double)vkp_node_value(submit, 0);
    state->whole_ns = MAX(MAX(cpu_ns, gpu_ns), frames_ns);

    if (has_calls(frames)) {
        vkp_observation seen = observation_of(state, frames, frames_ns);
        seen.factors[VKP_PER_FRAME] = 1;
        observe(state, state->app, VKP_MEASURE_FRAME, "frame time", &seen);
    }
    collect_sections(state, state->app, VKP_MEASURE_CPU, &roots[VKP_FAMILY_CPU_SECTION], cpu_ns);
    collect_gpu(state, gpu_ns);
    collect_opcodes(state, VKP_FAMILY_STATIC_OPCODE, VKP_MEASURE_STATIC);
    collect_opcodes(state, VKP_FAMILY_EXECUTED_OPCODE, VKP_MEASURE_EXECUTED);
    collect_opcodes(state, VKP_FAMILY_ESTIMATED_OPCODE, VKP_MEASURE_ESTIMATED);
    collect_settings(state);
}

static bool has_namesake(const vkp_profile *profile, const vkp_app *app)
{
    for (const vkp_app *other = profile->apps; other; other = other->next) {
        if (other != app && !strcmp(other->name, app->name))
            return true;
    }
    return false;
}

void vkp_comparison_add(vkp_comparison *comparison, vkp_side side, const vkp_profile *profile)
{
    comparison->run_counts[side]++;
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (!vkp_format_wants_app(&(vkp_format_options){.app = comparison->rules.app}, app))
            continue;
        /* Labels count only where they tell apps apart: one may hold the number of the build. */
        vkp_app_title title = vkp_app_title_of(app);
        collecting state = {.comparison = comparison, .side = side, .tree = app->tree};
        state.app =
            observe(&state, NULL, VKP_MEASURE_APP,
                    has_namesake(profile, app) ? title.text : app->name, &(vkp_observation){0});
        if (state.app)
            collect_app(&state);
    }
}

void vkp_comparison_finish(vkp_comparison *comparison)
{
    vkp_buffer_finish(&comparison->measures);
    vkp_buffer_finish(&comparison->warnings);
    vkp_map_finish(&comparison->by_key);
    vkp_arena_finish(&comparison->arena);
}
