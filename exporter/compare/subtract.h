/* What happened between two readings: for --warmup, `top`, and pprof's `seconds`. */
#ifndef VKP_EXPORTER_COMPARE_SUBTRACT_H
#define VKP_EXPORTER_COMPARE_SUBTRACT_H

#include "profile/profile.h"

/*
 * Takes the earlier reading's counts out of the later one, along with the slow and recent frames
 * that it had already seen. Gauges and windows describe the present, and stay. A minimum or maximum
 * that may have been set earlier becomes the limit of the outermost bucket that is left.
 */
void vkp_profile_subtract(vkp_profile *later, const vkp_profile *earlier);

#endif
