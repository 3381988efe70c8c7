/* One shader as JSON, for /shaders.json and for whatever else describes shaders. */
#ifndef VKP_EXPORTER_FORMATS_SHADERS_JSON_H
#define VKP_EXPORTER_FORMATS_SHADERS_JSON_H

#include "exporter/formats/json.h"
#include "profile/shader/shader.h"

/* Adds what a shader contains to the open object. */
void vkp_json_describe_shader(vkp_json *json, const vkp_shader *shader);

#endif
