/*
 * The process's frames, which windows are counted in. They are those of the first thread that marks
 * frames, and until there is one, the program's presents. A frame is thus never counted twice.
 */
#ifndef VKP_COLLECTORS_CORE_FRAMES_H
#define VKP_COLLECTORS_CORE_FRAMES_H

#include "collectors/core/process.h"

/* The process's present epoch, as layout.h describes it. */
uint64_t vkp_frame_epoch(void);

/*
 * A present that began at `start_ns`, `interval_ns` after its swapchain's last, or zero for the
 * first. Of several swapchains, only the one that `leads` moves the process's frames on.
 */
void vkp_frames_present(uint64_t start_ns, uint64_t interval_ns, bool leads);

/* The process's frame clock, for the caller alone to move; NULL if another thread has it. */
vkp_frame_clock *vkp_frames_claim(void);
void vkp_frames_unclaim(void);

/*
 * Ends the clock's open frame, if it has one, and then begins the next if asked to. `duration_ns`
 * is the frame's, or zero if it was not timed.
 */
void vkp_frames_advance(vkp_frame_clock *frames, bool begin, uint64_t now_ns, uint64_t duration_ns);

#endif
