/* Static counts: one walk over a module, which gives the blob of profile/shader/shader.h. */
#ifndef VKP_COLLECTORS_SPIRV_DESCRIBE_H
#define VKP_COLLECTORS_SPIRV_DESCRIBE_H

#include "collectors/spirv/blob.h"
#include "collectors/spirv/module.h"

/* Fills an empty blob, which stays empty if there is a problem. `id` is vkp_module_id's. */
vkp_spirv_problem vkp_module_describe(const vkp_module *module, uint64_t id, vkp_blob *blob);

#endif
