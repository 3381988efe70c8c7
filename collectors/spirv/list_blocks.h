/* What each block holds, by opcode and by source line, as the blob of profile/shader/blocks.h. */
#ifndef VKP_COLLECTORS_SPIRV_LIST_BLOCKS_H
#define VKP_COLLECTORS_SPIRV_LIST_BLOCKS_H

#include "collectors/spirv/blob.h"
#include "collectors/spirv/flow.h"

/* Fills an empty blob, which stays empty if there is a problem. */
vkp_spirv_problem vkp_list_blocks(const vkp_flow *flow, vkp_blob *blob);

#endif
