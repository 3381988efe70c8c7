/* The frames that a program marks itself. */
#include "collectors/core/frames.h"
#include "collectors/cpu/providers.h"

static bool has_own_frames(const vkp_thread *thread)
{
    return thread->frames == &thread->ring->track->frames;
}

/* A thread with frames of its own takes over the process's once their thread has ended. */
static void choose_frames(vkp_thread *thread, bool begin)
{
    if (thread->frames && !(begin && has_own_frames(thread)))
        return;
    vkp_frame_clock *claimed = vkp_frames_claim();
    if (claimed && thread->frames)
        vkp_track_leave_own_frames(thread->track);
    if (claimed || !thread->frames)
        thread->frames = claimed ? claimed : vkp_track_use_own_frames(thread->track);
}

static void mark_frame(bool end, bool begin)
{
    vkp_thread *thread = vkp_thread_get();
    if (!thread)
        return;
    bool was_in_frame = thread->is_in_frame;
    thread->is_in_frame = begin;
    if (!vkp_is_active() || !vkp_thread_is_recording(thread)) {
        thread->frame_start_ns = 0;
        return;
    }
    choose_frames(thread, begin);

    uint64_t now_ns = vkp_thread_now_ns(thread), start_ns = thread->frame_start_ns;
    thread->frame_start_ns = begin ? now_ns : 0;
    if (start_ns && end) {
        vkp_family family = has_own_frames(thread) ? VKP_FAMILY_SECONDARY_FRAME : VKP_FAMILY_FRAME;
        uint32_t cell = vkp_track_cell(thread->track, thread->ring->segment->roots[family]);
        vkp_thread_record(thread, cell, now_ns, now_ns - start_ns, now_ns - start_ns);
    } else if (start_ns) {
        vkp_count(VKP_REASON_UNENDED_SECTION, 1);
    } else if (!begin && !was_in_frame && !(thread->frames->epoch & 1)) {
        vkp_count(VKP_REASON_UNMATCHED_END, 1);
    }
    vkp_frames_advance(thread->frames, begin, now_ns,
                       start_ns && end && now_ns > start_ns ? now_ns - start_ns : 0);
    vkp_providers_poll();
}

void vkp_frame(void)
{
    mark_frame(true, true);
}

void vkp_frame_begin(void)
{
    mark_frame(false, true);
}

void vkp_frame_end(void)
{
    mark_frame(true, false);
}
