#include "collectors/cpu/spans.h"

#include "collectors/cpu/thread.h"

void vkp_span_record(vkp_ref node, uint64_t start_ns, uint64_t end_ns)
{
    if (!vkp_is_active())
        return;
    vkp_thread *thread = vkp_thread_get();
    if (!thread || !vkp_thread_is_recording(thread)) {
        vkp_count(VKP_REASON_NO_SPACE, 1);
        return;
    }
    uint64_t duration_ns = end_ns - start_ns;
    vkp_thread_record(thread, vkp_track_cell(thread->track, node), end_ns, duration_ns,
                      duration_ns);
}
