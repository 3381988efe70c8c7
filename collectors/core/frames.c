#include "collectors/core/frames.h"

#include "collectors/core/control.h"
#include "collectors/core/frame_log.h"
#include "collectors/core/track.h"
#include "profile/lock.h"

static struct {
    pthread_mutex_t lock;
    bool marked_by_program;
    bool claimed;
    const vkp_swapchain *leader; /* it may have been freed with its device */
    uint64_t led;                /* the presents of all leaders */
    const void *leading_thread;
} state;

static __thread __attribute__((tls_model("initial-exec"))) bool thread_is_secondary;

static void start_afresh(void)
{
    state = (typeof(state)){.lock = PTHREAD_MUTEX_INITIALIZER};
    thread_is_secondary = false;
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
    bool counts = !(epoch >> VKP_EPOCH_DOMAIN_SHIFT) || !VKP_LOAD(state.claimed);
    if (epoch & 1 && counts)
        vkp_control_end_frame();
    /* One store, so that no other thread's section falls into a gap that does not exist. */
    VKP_STORE(frames->boundary_ns, now_ns);
    VKP_STORE(frames->epoch, epoch + (epoch & 1) + begin);
    if (epoch & 1 && duration_ns && !(epoch >> VKP_EPOCH_DOMAIN_SHIFT))
        vkp_frame_log_add(epoch / 2, now_ns, duration_ns);
}

/*
 * A swapchain takes the lead if it presents over 1.5 times as often as the leader in one round, so
 * equals keep their places. Only two presents count in any one frame of the leader's, so that its
 * hitch is still its own unless it fills a round. Rounds start at one present, for a swapchain that
 * replaces the leader or resumes after a pause, and double up to a second. The caller holds the
 * lock.
 */
static bool leads(vkp_swapchain *own, uint64_t now_ns, uint64_t interval_ns, uint64_t led_meanwhile)
{
    bool is_leader = !state.leader || state.leader == own;
    bool is_fresh = !interval_ns || interval_ns >= VKP_SECOND_NS;
    own->in_a_row = own->presents && !led_meanwhile ? own->in_a_row + 1 : 1;
    own->score += own->in_a_row <= 2;
    if (++own->presents < own->round_length && now_ns - own->round_start_ns < VKP_SECOND_NS &&
        !is_leader)
        return false;
    if (is_leader || 2 * own->score > 3 * (state.led - own->led_before)) {
        state.leader = own;
        state.led++;
    }
    own->round_length = state.leader == own || is_fresh ? 1 : 2 * own->presents;
    own->round_start_ns = now_ns;
    own->presents = own->score = 0;
    own->led_before = state.led;
    return state.leader == own;
}

void vkp_frames_present(vkp_swapchain *swapchain, uint64_t start_ns)
{
    uint64_t interval_ns = swapchain->presented_ns ? start_ns - swapchain->presented_ns : 0;
    swapchain->presented_ns = start_ns;
    vkp_segment *segment = vkp_process_segment();
    if (!segment || !vkp_is_active() || VKP_LOAD(state.marked_by_program))
        return;
    vkp_lock(&state.lock);
    if (!state.marked_by_program) {
        uint64_t led_meanwhile = state.led - swapchain->led_at_last;
        bool is_leader = leads(swapchain, start_ns, interval_ns, led_meanwhile);
        swapchain->led_at_last = state.led;
        /* A frame that spans several of the last leader's is secondary, even as it takes over. */
        bool keeps_pace = led_meanwhile < 2;
        vkp_family family = is_leader && keeps_pace ? VKP_FAMILY_FRAME : VKP_FAMILY_SECONDARY_FRAME;
        if (interval_ns)
            vkp_record_rare(segment->roots[family], interval_ns);
        if (is_leader) {
            vkp_frames_advance(&segment->header->frames, true, start_ns,
                               keeps_pace ? interval_ns : 0);
            state.leading_thread = &thread_is_secondary;
        }
        thread_is_secondary = state.leading_thread != &thread_is_secondary;
    }
    vkp_unlock(&state.lock);
}

bool vkp_frames_thread_is_secondary(void)
{
    return thread_is_secondary && !VKP_LOAD(state.marked_by_program);
}

void vkp_frames_forget(const vkp_swapchain *swapchain)
{
    if (vkp_is_reentered())
        return;
    vkp_lock(&state.lock);
    if (state.leader == swapchain)
        state.leader = NULL;
    vkp_unlock(&state.lock);
}

vkp_frame_clock *vkp_frames_claim(void)
{
    if (VKP_LOAD(state.claimed))
        return NULL;
    vkp_segment *segment = vkp_process_segment();
    vkp_lock(&state.lock);
    bool granted = segment && !state.claimed;
    VKP_STORE(state.marked_by_program, true);
    VKP_STORE(state.claimed, true);
    vkp_unlock(&state.lock);
    return granted ? &segment->header->frames : NULL;
}

void vkp_frames_unclaim(void)
{
    vkp_lock(&state.lock);
    VKP_STORE(state.claimed, false);
    vkp_unlock(&state.lock);
}
