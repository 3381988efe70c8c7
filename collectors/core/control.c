#include "collectors/core/control.h"

#include "collectors/core/baseline.h"
#include "collectors/core/track.h"
#include "profile/lock.h"

#include <sys/param.h>

unsigned vkp_mode;

static struct {
    pthread_mutex_t lock;
    bool disabled;
    uint32_t warm_up_frames;
    uint64_t earlier_active_ns; /* since the reset, up to the last stop */
    uint64_t active_since_ns;   /* zero stands for the segment's start */
    uint64_t errors_at_reset;
} control;

static void start_afresh(void)
{
    control = (typeof(control)){.lock = PTHREAD_MUTEX_INITIALIZER, .disabled = control.disabled};
}

__attribute__((constructor(101))) static void on_load(void)
{
    control.disabled = !vkp_process_is_enabled();
    vkp_mode = control.disabled ? VKP_MODE_STOPPED : 0;
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

uint64_t vkp_now_ns(void)
{
    return vkp_monotonic_ns();
}

bool vkp_is_active(void)
{
    return !(VKP_LOAD(vkp_mode) & VKP_MODE_STOPPED);
}

/* The caller holds the lock. */
static uint64_t active_ns(void)
{
    const vkp_segment *segment = vkp_is_active() ? vkp_process_segment() : NULL;
    if (!segment)
        return control.earlier_active_ns;
    uint64_t since_ns = MAX(control.active_since_ns, segment->header->started_ns);
    uint64_t now_ns = vkp_monotonic_ns();
    return control.earlier_active_ns + (now_ns - MIN(since_ns, now_ns));
}

void vkp_start(void)
{
    vkp_lock(&control.lock);
    if (!vkp_is_active() && !control.disabled) {
        control.active_since_ns = vkp_monotonic_ns();
        __atomic_fetch_and(&vkp_mode, ~VKP_MODE_STOPPED, __ATOMIC_RELEASE);
    }
    vkp_unlock(&control.lock);
}

void vkp_stop(void)
{
    vkp_lock(&control.lock);
    control.earlier_active_ns = active_ns();
    __atomic_fetch_or(&vkp_mode, VKP_MODE_STOPPED, __ATOMIC_RELEASE);
    vkp_unlock(&control.lock);
}

/* The caller holds the lock. */
static void restart(vkp_restart kind, uint32_t warm_up_frames)
{
    vkp_tracks_restart(kind);
    vkp_baseline_take();
    VKP_STORE(control.warm_up_frames, warm_up_frames);
    control.earlier_active_ns = 0;
    control.active_since_ns = vkp_monotonic_ns();
    control.errors_at_reset = vkp_count_total(VKP_FAMILY_TIMING_ERROR);
}

void vkp_reset(uint32_t warm_up_frames)
{
    vkp_lock(&control.lock);
    restart(warm_up_frames ? VKP_RESTART_WARM_UP : VKP_RESTART_RESET, warm_up_frames);
    vkp_unlock(&control.lock);
}

void vkp_clear(void)
{
    vkp_lock(&control.lock);
    restart(VKP_RESTART_CLEAR, 0);
    vkp_unlock(&control.lock);
}

void vkp_control_end_frame(void)
{
    if (!VKP_LOAD(control.warm_up_frames))
        return;
    vkp_lock(&control.lock);
    if (control.warm_up_frames == 1)
        restart(VKP_RESTART_RESET, 0);
    else if (control.warm_up_frames)
        VKP_STORE(control.warm_up_frames, control.warm_up_frames - 1);
    vkp_unlock(&control.lock);
}

bool vkp_set_window(uint32_t frames)
{
    if (!frames || frames > VKP_WINDOW_FRAMES_MAX)
        return false;
    vkp_segment *segment = vkp_process_segment();
    if (segment && VKP_LOAD(segment->header->window_frames) != frames) {
        /* First, so that no reader looks for frames that the histories never kept. */
        vkp_tracks_restart(VKP_RESTART_FRAMES);
        VKP_STORE(segment->header->window_frames, frames);
    }
    return true;
}

void vkp_control_summarise(vkp_summary *summary)
{
    vkp_lock(&control.lock);
    summary->warm_up_frames = control.warm_up_frames;
    summary->profiled_ns = control.warm_up_frames ? 0 : active_ns();
    summary->timing_errors = vkp_count_total(VKP_FAMILY_TIMING_ERROR) - control.errors_at_reset;
    vkp_unlock(&control.lock);
}
