/* The frames that a program marks itself. */
#include "collectors/core/frames.h"
#include "collectors/cpu/providers.h"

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
    if (!thread->frames && !(thread->frames = vkp_frames_claim()))
        thread->frames = vkp_track_use_own_frames(thread->track);

    uint64_t now_ns = vkp_thread_now_ns(thread), start_ns = thread->frame_start_ns;
    thread->frame_start_ns = begin ? now_ns : 0;
    if (start_ns && end) {
        uint32_t cell = vkp_track_cell(thread->track, vkp_ref_root(VKP_FAMILY_FRAME));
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
