/*
 * The process's frames, which windows are counted in. They are those of the first thread that marks
 * frames, and until there is one, the presents of the program's fastest swapchain. So a process has
 * one series of frames. Those that other threads and swapchains make meanwhile are secondary.
 */
#ifndef VKP_COLLECTORS_CORE_FRAMES_H
#define VKP_COLLECTORS_CORE_FRAMES_H

#include "collectors/core/process.h"

/* The process's present epoch, as layout.h describes it. */
uint64_t vkp_frame_epoch(void);

/* Zeroed, it has never presented. One thread at a time uses it. */
typedef struct vkp_swapchain {
    uint64_t presented_ns;
    uint64_t led_at_last; /* how often leaders had presented by then */
    uint64_t in_a_row;    /* its presents since theirs */
    /* Its round: a stretch over which its presents are compared with the leader's. */
    uint64_t round_start_ns;
    uint64_t round_length; /* in presents */
    uint64_t presents, score;
    uint64_t led_before;
} vkp_swapchain;

void vkp_frames_present(vkp_swapchain *swapchain, uint64_t start_ns);

/* Whether the calling thread presents, while another makes the process's frames. */
bool vkp_frames_thread_is_secondary(void);

/* Before a swapchain is freed, so that the next to present leads. It may be NULL. */
void vkp_frames_forget(const vkp_swapchain *swapchain);

/* The process's frame clock, for the caller alone to move; NULL if another thread has it. */
vkp_frame_clock *vkp_frames_claim(void);
void vkp_frames_unclaim(void);

/*
 * Ends the clock's open frame, if it has one, and then begins the next if asked to. `duration_ns`
 * is the frame's, or zero if it was not timed.
 */
void vkp_frames_advance(vkp_frame_clock *frames, bool begin, uint64_t now_ns, uint64_t duration_ns);

#endif
