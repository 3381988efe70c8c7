/* What the creation of pipelines shares with the deferred operations that finish it. */
#ifndef VKP_COLLECTORS_LAYER_PIPELINES_H
#define VKP_COLLECTORS_LAYER_PIPELINES_H

#include "collectors/layer/objects.h"

/* Pipelines whose handles the driver has yet to write. */
typedef struct vkp_deferral {
    const char *prefix;
    const VkPipeline *pipelines; /* the program's array */
    uint32_t count;
    uint64_t start_ns; /* of the call, and then of the first join */
    bool is_joined;
    uint64_t contents[];
} vkp_deferral;

/* Names it `PREFIX CONTENT`. It may be null. */
void vkp_pipeline_add(vkp_device *device, VkPipeline pipeline, const char *prefix,
                      uint64_t content);

/* A call is one sample, however many it makes: the driver does not say what each took. */
void vkp_compile_record(uint64_t start_ns);

#endif
