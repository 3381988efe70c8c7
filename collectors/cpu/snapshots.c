/* A program's view of its own numbers: look-ups, snapshots and reports. */
#include "collectors/core/baseline.h"
#include "collectors/core/control.h"
#include "collectors/cpu/thread.h"
#include "profile/replace_file.h"
#include "profile/reports.h"

#include <errno.h>
#include <stdlib.h>

/* The node at a path of spelled names, or zero. */
static vkp_ref descend(vkp_ref node, const char *path)
{
    for (const char *end = path;; end++) {
        if (*end == '\\' && end[1]) {
            end++;
        } else if (*end == '/' || !*end) {
            node = vkp_ref_find(node, path, (size_t)(end - path));
            if (!node || !*end)
                return node;
            path = end + 1;
        }
    }
}

/* Reads `refs[0]` into `first`, and the sum of the others into `rest`. */
static bool look_up(const vkp_ref *refs, size_t count, vkp_stats *first, vkp_stats *rest)
{
    const vkp_segment *segment = vkp_process_segment();
    vkp_tree *tree = segment ? vkp_tree_create() : NULL;
    const vkp_timing *timings[2] = {NULL, NULL};
    if (tree) {
        vkp_node *targets[VKP_GPU_DEVICES_MAX + 1];
        for (size_t i = 0; i < count; i++)
            targets[i] = &tree->roots[i > 0];
        size_t from = !refs[0];
        if (vkp_read_nodes(segment->header, refs + from, targets + from, count - from,
                           &(vkp_read_options){.since_reset = true}, tree)) {
            timings[0] = tree->roots[0].timing;
            timings[1] = tree->roots[1].timing;
        }
    }
    if (first)
        *first = vkp_stats_of(timings[0]);
    if (rest)
        *rest = vkp_stats_of(timings[1]);
    vkp_tree_destroy(tree);
    return timings[0] || timings[1];
}

bool vkp_lookup(const char *path, vkp_stats *cpu, vkp_stats *gpu)
{
    path = path ? path : "";
    vkp_providers_poll();
    vkp_ref devices[VKP_GPU_DEVICES_MAX];
    vkp_ref refs[VKP_GPU_DEVICES_MAX + 1] = {descend(vkp_ref_root(VKP_FAMILY_CPU_SECTION), path)};
    size_t count = 1, device_count = vkp_ref_gpu_devices(devices);
    for (size_t i = 0; i < device_count; i++) {
        refs[count] = descend(devices[i], path);
        count += refs[count] != 0;
    }
    return look_up(refs, count, cpu, gpu);
}

bool vkp_lookup_frame(vkp_stats *frames)
{
    vkp_ref root = vkp_ref_root(VKP_FAMILY_FRAME);
    return look_up(&root, 1, frames, NULL);
}

vkp_snapshot *vkp_snapshot_take(vkp_threads threads)
{
    vkp_providers_poll();
    vkp_read_options options = {.since_reset = true};
    if (threads == VKP_THIS_THREAD) {
        vkp_thread *thread = vkp_thread_get();
        if (!thread || !vkp_thread_is_recording(thread))
            return NULL;
        const vkp_ring *ring = thread->ring;
        options.only_track = (uint32_t)((char *)ring->track - (char *)ring->segment->header);
    }
    vkp_profile *profile = vkp_process_read(&options);
    const vkp_app *app = profile ? profile->apps : NULL;
    vkp_summary state;
    vkp_control_summarise(&state);
    if (app)
        vkp_baseline_subtract(app->tree, threads == VKP_THIS_THREAD || state.warm_up_frames);
    vkp_snapshot *snapshot = app ? vkp_snapshot_create(app->tree, app->name) : NULL;
    if (snapshot && threads == VKP_THIS_THREAD && !snapshot->summary.frames.calls)
        snapshot->summary.frames =
            vkp_stats_of(app->tree->roots[VKP_FAMILY_SECONDARY_FRAME].timing);
    vkp_profile_destroy(profile);
    if (snapshot)
        vkp_control_summarise(&snapshot->summary);
    return snapshot;
}

void vkp_snapshot_free(vkp_snapshot *snapshot)
{
    vkp_snapshot_destroy(snapshot);
}

size_t vkp_snapshot_count(const vkp_snapshot *snapshot, vkp_listing listing)
{
    return snapshot && (unsigned)listing <= VKP_FLAT ? snapshot->listings[listing].count : 0;
}

const vkp_section *vkp_snapshot_at(const vkp_snapshot *snapshot, vkp_listing listing, size_t index)
{
    return index < vkp_snapshot_count(snapshot, listing) ? &snapshot->listings[listing].rows[index]
                                                         : NULL;
}

const vkp_section *vkp_snapshot_find(const vkp_snapshot *snapshot, vkp_listing listing,
                                     const char *path)
{
    if (!path || !vkp_snapshot_count(snapshot, listing))
        return NULL;
    uint64_t place =
        vkp_map_get(&snapshot->listings[listing].by_path, vkp_hash(path, strlen(path), 0));
    return vkp_snapshot_at(snapshot, listing, place - 1);
}

const vkp_summary *vkp_snapshot_summary(const vkp_snapshot *snapshot)
{
    return snapshot ? &snapshot->summary : NULL;
}

char *vkp_report_string(const vkp_snapshot *snapshot, vkp_report_format format)
{
    size_t bytes;
    return vkp_reports_format(&snapshot, snapshot != NULL, format, &bytes);
}

bool vkp_report_file(const vkp_snapshot *snapshot, vkp_report_format format, const char *path)
{
    if (!path) {
        errno = EINVAL;
        return false;
    }
    char *text = vkp_report_string(snapshot, format);
    bool written = text && vkp_replace_file(path, text, strlen(text));
    free(text);
    return written;
}
