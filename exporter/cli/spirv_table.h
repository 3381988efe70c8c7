/* The table of `vkpulse spirv`: a row for each module, then totals over the distinct ones. */
#ifndef VKP_EXPORTER_CLI_SPIRV_TABLE_H
#define VKP_EXPORTER_CLI_SPIRV_TABLE_H

#include "exporter/formats/buffer.h"
#include "profile/shader/shader.h"

/* A zeroed table is empty. */
typedef struct vkp_spirv_table {
    vkp_tree *totals; /* a node for each heading, with a child for each name under it */
    vkp_map ids;
    uint32_t module_count;
    uint64_t instructions;
} vkp_spirv_table;

void vkp_spirv_table_add(vkp_spirv_table *table, vkp_buffer *out, const char *file,
                         const vkp_shader *shader);

/* Writes the totals, if there are any, and frees the table. */
void vkp_spirv_table_finish(vkp_spirv_table *table, vkp_buffer *out);

#endif
