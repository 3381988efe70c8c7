/*
 * The detail of /shaders/ID.json: how often each block, source line and extended instruction ran.
 */
#ifndef VKP_EXPORTER_FORMATS_BLOCKS_JSON_H
#define VKP_EXPORTER_FORMATS_BLOCKS_JSON_H

#include "exporter/formats/json.h"
#include "profile/shader/blocks.h"

/*
 * Adds three arrays to the open object. They are empty for a shader whose blocks were not counted.
 */
void vkp_json_describe_blocks(vkp_json *json, const vkp_tree *tree, const char *id);

#endif
