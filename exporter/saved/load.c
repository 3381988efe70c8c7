#include "exporter/saved/load.h"

#include "exporter/formats/json_families.h"
#include "exporter/registry/derived.h"
#include "exporter/saved/load_tree.h"
#include "profile/identity.h"

#include <inttypes.h>
#include <stdlib.h>

/* Zeroed room for what an array's item describes, or NULL if the loading has failed. */
static void *begin_item(vkp_loading *loading, const vkp_value *array, vkp_value *item,
                        vkp_arena *arena, size_t bytes)
{
    if (!vkp_loading_check(loading, item, array->key, VKP_VALUE_OBJECT))
        return NULL;
    return vkp_arena_allocate(arena, bytes);
}

static void load_threads(vkp_loading *loading, vkp_value *array, vkp_profile_thread **link,
                         vkp_arena *arena)
{
    VKP_FOR_EACH_VALUE (item, array) {
        vkp_profile_thread *thread = *link = begin_item(loading, array, item, arena, sizeof **link);
        const char *name = thread ? vkp_load_name(loading, item, false) : NULL;
        if (!name)
            return;
        thread->name = vkp_arena_copy(arena, name, strlen(name));
        thread->id = vkp_load_small_count(loading, item, "id");
        thread->ended = vkp_load_boolean(loading, item, "ended");
        thread->tree = vkp_load_tree(loading, item, false);
        link = &thread->next;
    }
}

static void load_slow_frames(vkp_loading *loading, vkp_value *array, vkp_slow_frame **link,
                             vkp_arena *arena)
{
    VKP_FOR_EACH_VALUE (item, array) {
        loading->place = "slow_frames";
        vkp_slow_frame *frame = *link = begin_item(loading, array, item, arena, sizeof **link);
        if (!frame)
            return;
        frame->number = vkp_load_count(loading, item, "number");
        frame->end_unix_ns = vkp_load_count(loading, item, "end_unix_ns");
        frame->duration_ns = vkp_load_count(loading, item, "duration_ns");
        frame->complete = vkp_load_boolean(loading, item, "complete");
        frame->tree = vkp_load_tree(loading, item, true);
        link = &frame->next;
    }
}

static void load_recent_frames(vkp_loading *loading, vkp_value *object,
                               vkp_profile_process *process, vkp_arena *arena)
{
    if (!vkp_value_member(object, "frame_count"))
        return;
    process->frame_count = vkp_load_count(loading, object, "frame_count");
    vkp_buffer durations = {0};
    vkp_load_counts(loading,
                    vkp_load_required(loading, object, "recent_frames_ns", VKP_VALUE_ARRAY),
                    &durations);
    if (durations.length)
        process->recent_frames_ns = vkp_arena_copy(arena, durations.data, durations.length);
    process->recent_frame_count = (uint32_t)(durations.length / sizeof(uint64_t));
    arena->failed |= durations.failed;
    vkp_buffer_finish(&durations);
}

static void load_processes(vkp_loading *loading, vkp_value *array, vkp_profile_process **link,
                           vkp_arena *arena)
{
    VKP_FOR_EACH_VALUE (item, array) {
        loading->place = "processes";
        vkp_profile_process *process = *link =
            begin_item(loading, array, item, arena, sizeof **link);
        if (!process)
            return;
        process->pid = vkp_load_small_count(loading, item, "pid");
        process->running = vkp_load_boolean(loading, item, "running");
        process->started_unix_ns = vkp_load_count(loading, item, "started_unix_ns");
        process->elapsed_ns = vkp_load_count(loading, item, "elapsed_ns");
        load_recent_frames(loading, item, process, arena);
        load_threads(loading, vkp_load_required(loading, item, "threads", VKP_VALUE_ARRAY),
                     &process->threads, arena);
        load_slow_frames(loading, vkp_load_optional(loading, item, "slow_frames", VKP_VALUE_ARRAY),
                         &process->slow_frames, arena);
        link = &process->next;
    }
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const vkp_label *)left)->name, ((const vkp_label *)right)->name);
}

static bool append(vkp_identity *identity, const char *text)
{
    size_t bytes = strlen(text) + 1;
    if (bytes > sizeof identity->text - identity->bytes)
        return false;
    memcpy(identity->text + identity->bytes, text, bytes);
    identity->bytes += (uint32_t)bytes;
    return true;
}

/* By way of a segment's form, so that the same rules hold. */
static bool identify(vkp_app *app, const char *name, vkp_value *object, vkp_arena *arena)
{
    vkp_label labels[VKP_LABEL_MAX];
    size_t count = 0;
    VKP_FOR_EACH_VALUE (label, object) {
        if (count == VKP_LABEL_MAX || label->type != VKP_VALUE_STRING)
            return false;
        labels[count++] = (vkp_label){label->key, label->text};
    }
    qsort(labels, count, sizeof *labels, by_name);
    vkp_identity identity = {0};
    bool fits = append(&identity, name);
    for (size_t i = 0; i < count; i++)
        fits = fits && append(&identity, labels[i].name) && append(&identity, labels[i].value);
    return fits && vkp_identity_unpack(&identity, app, arena);
}

static void load_apps(vkp_loading *loading, vkp_value *array, vkp_app **link, vkp_arena *arena)
{
    VKP_FOR_EACH_VALUE (item, array) {
        loading->place = "apps";
        vkp_app *app = *link = begin_item(loading, array, item, arena, sizeof **link);
        const char *name = app ? vkp_load_name(loading, item, false) : NULL;
        if (!name)
            return;
        if (!identify(app, name, vkp_load_required(loading, item, "labels", VKP_VALUE_OBJECT),
                      arena))
            vkp_loading_fail(loading, "labels", "holds what VKPULSE_LABELS could not");
        app->running_count = vkp_load_small_count(loading, item, "running_processes");
        app->first_seen_unix_ns = vkp_load_count(loading, item, "first_seen_unix_ns");
        app->active_unix_ns = vkp_load_count(loading, item, "active_unix_ns");
        app->elapsed_ns = vkp_load_count(loading, item, "elapsed_ns");
        app->tree = vkp_load_tree(loading, item, false);
        load_processes(loading, vkp_load_required(loading, item, "processes", VKP_VALUE_ARRAY),
                       &app->processes, arena);
        link = &app->next;
    }
}

static bool is_readable(vkp_value *top, vkp_buffer *problem)
{
    const vkp_value *format = vkp_value_member(top, "format");
    if (!format || format->type != VKP_VALUE_STRING || strcmp(format->text, VKP_JSON_FORMAT) != 0) {
        vkp_buffer_print(problem, "is JSON, but not a vkpulse profile: it lacks \"format\": "
                                  "\"" VKP_JSON_FORMAT "\"");
        return false;
    }
    vkp_loading loading = {problem, "the profile", false};
    uint64_t version = vkp_load_count(&loading, top, "version");
    if (!version)
        vkp_loading_fail(&loading, "version", "must be at least 1");
    if (version > VKP_JSON_VERSION)
        vkp_buffer_print(problem,
                         "has format version %" PRIu64 ", which is newer than this vkpulse reads "
                         "(%d): upgrade vkpulse",
                         version, VKP_JSON_VERSION);
    return !loading.failed && version <= VKP_JSON_VERSION;
}

static void load_profile(vkp_loading *loading, vkp_value *top, vkp_profile *profile)
{
    profile->taken_unix_ns = vkp_load_count(loading, top, "taken_unix_ns");
    profile->taken_ns = vkp_load_count(loading, top, "taken_ns");
    vkp_value *rejected = vkp_load_optional(loading, top, "rejected_segments", VKP_VALUE_OBJECT);
    for (int i = 0; rejected && i < VKP_REJECTION_COUNT; i++) {
        if (vkp_value_member(rejected, vkp_rejection_names[i]))
            profile->rejected[i] = vkp_load_small_count(loading, rejected, vkp_rejection_names[i]);
    }
    load_apps(loading, vkp_load_required(loading, top, "apps", VKP_VALUE_ARRAY), &profile->apps,
              &profile->arena);
}

vkp_profile *vkp_profile_load(const char *text, size_t bytes, bool with_threads,
                              vkp_buffer *problem)
{
    vkp_document document;
    vkp_profile *profile = NULL;
    if (vkp_document_parse(&document, text, bytes, with_threads ? NULL : "threads", problem) &&
        is_readable(document.top, problem)) {
        vkp_loading loading = {problem, "the profile", false};
        if ((profile = vkp_profile_create()))
            load_profile(&loading, document.top, profile);
        if (!profile || profile->arena.failed)
            vkp_loading_run_out(&loading);
        if (loading.failed) {
            vkp_profile_destroy(profile);
            profile = NULL;
        }
    }
    vkp_document_finish(&document);
    return profile;
}
