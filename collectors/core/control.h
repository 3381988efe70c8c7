/* Start, stop, reset and clear, which act on every collector. The public header declares them. */
#ifndef VKP_COLLECTORS_CORE_CONTROL_H
#define VKP_COLLECTORS_CORE_CONTROL_H

#include <vkpulse/vkpulse.h>

/* Counts down a warm-up. */
void vkp_control_end_frame(void);

/* Sets the summary's time profiled, timing errors and warm-up. */
void vkp_control_summarise(vkp_summary *summary);

#endif
