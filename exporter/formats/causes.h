/*
 * What made a slow frame slow: the nodes whose self time in it most exceeds that in other frames.
 */
#ifndef VKP_EXPORTER_FORMATS_CAUSES_H
#define VKP_EXPORTER_FORMATS_CAUSES_H

#include "profile/profile.h"

#define VKP_CAUSES_MAX 4

typedef struct vkp_causes {
    double median_ns; /* of the app's frames */
    uint32_t count;
    struct vkp_cause {
        const vkp_node *node; /* in the frame's tree */
        uint64_t self_ns;
        uint64_t usual_ns;   /* its mean in the app's other frames; zero if it is rare in them */
    } items[VKP_CAUSES_MAX]; /* largest excess first */
} vkp_causes;

/* Each explains at least a twentieth of what the frame took beyond the median. */
vkp_causes vkp_causes_of(const vkp_app *app, const vkp_slow_frame *frame);

#endif
