#include "collectors/cpu/thread.h"

#include "collectors/core/frames.h"
#include "collectors/cpu/providers.h"
#include "profile/lock.h"

#include <stdlib.h>
#include <sys/param.h>
#include <sys/prctl.h>

#define FIRST_CALIBRATION_INTERVAL_NS (VKP_SECOND_NS / 1000)

__thread vkp_thread_state vkp_local;
static __thread __attribute__((tls_model("initial-exec"))) vkp_thread *current;

static pthread_key_t ending_key;
static bool has_ending_key;
static pthread_mutex_t free_lock = PTHREAD_MUTEX_INITIALIZER;
static vkp_thread *free_threads;

vkp_thread *vkp_thread_current(void)
{
    return current;
}

vkp_thread *vkp_thread_get(void)
{
    if (current || !has_ending_key)
        return current;
    vkp_lock(&free_lock);
    vkp_thread *thread = free_threads;
    if (thread)
        free_threads = thread->next_free;
    vkp_unlock(&free_lock);
    if (!thread && !(thread = calloc(1, sizeof *thread)))
        return NULL;

    pthread_setspecific(ending_key, thread);
    thread->stack[0] = (vkp_open_section){.start_ns = VKP_START_ELSEWHERE};
    /* Sections that began while there was no memory have no site, and nor will their children. */
    if (vkp_local.skipped)
        memset(thread->skipped_sites, 0, sizeof thread->skipped_sites);
    vkp_local.skipped_sites = thread->skipped_sites;
    vkp_local.site_capacity = VKP_DEPTH_MAX;
    return current = thread;
}

/* Stores the name that the system has for the thread, unless the program has given it one. */
static void refresh_name(vkp_thread *thread)
{
    char name[17] = "";
    if (thread->has_adopted_track && !thread->has_own_name && !prctl(PR_GET_NAME, name))
        vkp_track_set_name(thread->track, name);
}

void vkp_set_thread_name(const char *name)
{
    vkp_thread *thread = vkp_thread_get();
    if (!thread || !vkp_thread_is_recording(thread))
        return;
    thread->has_own_name = name;
    if (name)
        vkp_track_set_name(thread->track, name);
    refresh_name(thread);
}

bool vkp_thread_is_recording(vkp_thread *thread)
{
    if (thread->has_adopted_track)
        return true;
    if (!thread->track && !(thread->track = vkp_track_acquire()))
        return false;
    thread->ring = &thread->track->ring;
    thread->has_adopted_track = true;
    vkp_track_adopt(thread->track);
    refresh_name(thread);
    thread->calibration_interval_ns = FIRST_CALIBRATION_INTERVAL_NS;
    thread->calibrated_ns = 0;
    return true;
}

uint64_t vkp_thread_now_ns(const vkp_thread *thread)
{
    return thread->scale.multiplier ? vkp_tsc_to_ns(&thread->scale, vkp_tsc_ticks())
                                    : vkp_monotonic_ns();
}

/* Open sections move with the clock, so that a correction is never part of a duration. */
static void change_scale(vkp_thread *thread, vkp_tsc_scale scale)
{
    uint64_t shift_ns = 0;
    if (thread->scale.multiplier) {
        uint64_t ticks = vkp_tsc_ticks();
        shift_ns = (scale.multiplier ? vkp_tsc_to_ns(&scale, ticks) : vkp_monotonic_ns()) -
                   vkp_tsc_to_ns(&thread->scale, ticks);
    }
    thread->scale = scale;
    for (uint32_t depth = 1; depth <= vkp_local.stacked; depth++) {
        uint64_t *start_ns = &thread->stack[depth].start_ns;
        *(*start_ns == VKP_START_ELSEWHERE ? &thread->extras[depth].start_ns : start_ns) +=
            shift_ns;
    }
    if (thread->frame_start_ns)
        thread->frame_start_ns += shift_ns;
}

void vkp_thread_after_batch(vkp_thread *thread)
{
    uint64_t now_ns = vkp_ring_at(thread->ring, thread->ring->track->head - 1)->end_ns;
    if (now_ns - thread->calibrated_ns >= thread->calibration_interval_ns) {
        change_scale(thread, vkp_tsc_calibrate());
        refresh_name(thread);
        thread->calibrated_ns = vkp_thread_now_ns(thread);
        thread->calibration_interval_ns = MIN(2 * thread->calibration_interval_ns, VKP_SECOND_NS);
    }
    bool is_fast =
        thread->scale.multiplier && thread->children.entries && vkp_ring_stock(thread->ring);
    vkp_local.fast_thread = is_fast ? thread : NULL;
}

bool vkp_thread_record(vkp_thread *thread, uint32_t cell, uint64_t now_ns, uint64_t duration_ns,
                       uint64_t self_ns)
{
    vkp_timed timed = {VKP_LOAD(thread->ring->frames->epoch), now_ns, duration_ns, self_ns};
    bool folded = vkp_track_add_to_cell(thread->track, cell, &timed);
    if (folded)
        vkp_thread_after_batch(thread);
    return folded;
}

vkp_copied_site *vkp_thread_copied_site(vkp_thread *thread, uint32_t index)
{
    if (!thread->copied_sites)
        thread->copied_sites = calloc(VKP_DEPTH_MAX, sizeof *thread->copied_sites);
    return thread->copied_sites ? &thread->copied_sites[index] : NULL;
}

vkp_ref vkp_thread_node_at(const vkp_thread *thread, uint32_t depth)
{
    const vkp_segment *segment = thread->ring->segment;
    const vkp_cell *cell = vkp_segment_at(segment, (uint32_t)thread->stack[depth].key);
    return depth ? cell->node : segment->roots[VKP_FAMILY_CPU_SECTION];
}

vkp_open_extras *vkp_thread_extras(vkp_thread *thread, uint32_t depth)
{
    vkp_open_section *section = &thread->stack[depth];
    if (section->start_ns != VKP_START_ELSEWHERE) {
        thread->extras[depth] = (vkp_open_extras){.start_ns = section->start_ns, .timed = true};
        section->start_ns = VKP_START_ELSEWHERE;
    }
    return &thread->extras[depth];
}

/* Calls nothing of the program's, whose thread-local state may be gone by now. */
static void release(void *argument)
{
    vkp_thread *thread = argument;
    if (thread->has_adopted_track) {
        if (vkp_local.stacked)
            vkp_count(VKP_REASON_UNENDED_SECTION, vkp_local.stacked);
        vkp_providers_abandon(thread);
        refresh_name(thread);
        VKP_STORE(thread->ring->track->ended, true);
        if (thread->frames == &thread->ring->segment->header->frames)
            vkp_frames_unclaim();
    }
    thread->has_adopted_track = thread->has_own_name = thread->is_in_frame = false;
    thread->scale = (vkp_tsc_scale){0};
    thread->frames = NULL;
    thread->frame_start_ns = thread->abandoned_hash = 0;
    vkp_local = (vkp_thread_state){.skipped = vkp_local.stacked + vkp_local.skipped};
    current = NULL;

    vkp_lock(&free_lock);
    thread->next_free = free_threads;
    free_threads = thread;
    vkp_unlock(&free_lock);
}

void vkp_release_thread(void)
{
    /* Inside a section it would cut the path of all that follows, so then it does nothing. */
    if (!current || vkp_local.stacked || vkp_local.skipped)
        return;
    vkp_providers_poll();
    pthread_setspecific(ending_key, NULL);
    release(current);
}

void vkp_clear_thread(void)
{
    if (current && current->has_adopted_track)
        vkp_track_clear(current->track);
}

/* Copies the name of what is open at `depth` in `old`, counted from 1. */
static vkp_site *inherit_site(vkp_thread *thread, const vkp_thread *old, uint32_t stacked,
                              uint32_t depth)
{
    if (depth > stacked)
        return old->skipped_sites[depth - stacked - 1];
    vkp_copied_site *copy = vkp_thread_copied_site(thread, depth - 1);
    if (!copy)
        return NULL;
    const char *name = vkp_ref_name(vkp_thread_node_at(old, depth));
    copy->site.hash = old->stack[depth].name_hash;
    copy->name.length = (uint32_t)(stpcpy(copy->name.text, name) - copy->name.text);
    return &copy->site;
}

/* Sections that are open at a fork are the parent's to count. In the child they only give paths. */
static void leave_parent(void)
{
    const vkp_thread *old = current;
    uint32_t stacked = vkp_local.stacked, depth = stacked + vkp_local.skipped;
    free_lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    free_threads = current = NULL;
    vkp_local = (vkp_thread_state){.skipped = depth};
    if (!old)
        return;
    pthread_setspecific(ending_key, NULL);
    vkp_thread *thread = depth || old->is_in_frame ? vkp_thread_get() : NULL;
    if (thread)
        thread->is_in_frame = old->is_in_frame;
    for (uint32_t i = 0; thread && i < MIN(depth, VKP_DEPTH_MAX); i++)
        thread->skipped_sites[i] = inherit_site(thread, old, stacked, i + 1);
}

__attribute__((constructor(101))) static void on_load(void)
{
    has_ending_key = !pthread_key_create(&ending_key, release);
    vkp_process_at_fork(leave_parent);
}
