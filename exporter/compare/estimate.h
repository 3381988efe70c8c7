/*
 * What one run says about the cost of a call, and how far that can be trusted.
 *
 * On a shared machine a few interrupted calls can double a mean. So the typical cost leaves out the
 * slowest fifth of the calls, which the histogram allows, and the exact mean stands beside it.
 */
#ifndef VKP_EXPORTER_COMPARE_ESTIMATE_H
#define VKP_EXPORTER_COMPARE_ESTIMATE_H

#include "profile/timing.h"

typedef struct vkp_estimate {
    double value;
    double variance; /* of the value, not of the calls */
} vkp_estimate;

/* In nanoseconds, of a timing that has calls. */
vkp_estimate vkp_estimate_typical(const vkp_timing *timing);
vkp_estimate vkp_estimate_mean(const vkp_timing *timing);

static inline vkp_estimate vkp_estimate_scaled(vkp_estimate estimate, double factor)
{
    return (vkp_estimate){estimate.value * factor, estimate.variance * factor * factor};
}

#endif
