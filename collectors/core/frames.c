#include "collectors/core/frames.h"

#include "collectors/core/control.h"
#include "collectors/core/frame_log.h"
#include "collectors/core/track.h"

static struct {
    pthread_mutex_t lock;
    bool marked_by_program;
    bool claimed;
} state;

static void start_afresh(void)
{
    state = (typeof(state)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

uint64_t vkp_frame_epoch(void)
{
    const vkp_segment *segment = vkp_process_segment();
    return segment ? VKP_LOAD(segment->header->frames.epoch) : 0;
}

void vkp_frames_advance(vkp_frame_clock *frames, bool begin, uint64_t now_ns, uint64_t duration_ns)
{
    uint64_t epoch = frames->epoch;
    bool leads = !(epoch >> VKP_EPOCH_DOMAIN_SHIFT) || !VKP_LOAD(state.claimed);
    if (epoch & 1 && leads)
        vkp_control_end_frame();
    /* One store, so that no other thread's section falls into a gap that does not exist. */
    VKP_STORE(frames->boundary_ns, now_ns);
    VKP_STORE(frames->epoch, epoch + (epoch & 1) + begin);
    if (epoch & 1 && duration_ns && !(epoch >> VKP_EPOCH_DOMAIN_SHIFT))
        vkp_frame_log_add(epoch / 2, now_ns, duration_ns);
}

void vkp_frames_present(uint64_t start_ns, uint64_t interval_ns, bool leads)
{
    vkp_segment *segment = vkp_process_segment();
    if (!segment || !vkp_is_active() || VKP_LOAD(state.marked_by_program))
        return;
    pthread_mutex_lock(&state.lock);
    if (!state.marked_by_program) {
        if (interval_ns)
            vkp_record_rare(segment->roots[VKP_FAMILY_FRAME], interval_ns);
        if (leads)
            vkp_frames_advance(&segment->header->frames, true, start_ns, interval_ns);
    }
    pthread_mutex_unlock(&state.lock);
}

vkp_frame_clock *vkp_frames_claim(void)
{
    vkp_segment *segment = vkp_process_segment();
    pthread_mutex_lock(&state.lock);
    bool granted = segment && !state.claimed;
    VKP_STORE(state.marked_by_program, true);
    VKP_STORE(state.claimed, true);
    pthread_mutex_unlock(&state.lock);
    return granted ? &segment->header->frames : NULL;
}

void vkp_frames_unclaim(void)
{
    pthread_mutex_lock(&state.lock);
    VKP_STORE(state.claimed, false);
    pthread_mutex_unlock(&state.lock);
}
