/* One shader as JSON, for /shaders.json and for whatever else describes shaders. */
#ifndef VKP_EXPORTER_FORMATS_SHADERS_JSON_H
#define VKP_EXPORTER_FORMATS_SHADERS_JSON_H

#include "exporter/formats/formats.h"
#include "exporter/formats/json.h"
#include "profile/shader/shader.h"

/* Adds what a shader contains to the open object. */
void vkp_json_describe_shader(vkp_json *json, const vkp_shader *shader);

/* The app's shader with this id, or NULL. */
const vkp_node *vkp_app_shader(const vkp_app *app, const char *id);

/* /shaders.json, but unless `id` is NULL with only that shader, and with its blocks and lines. */
void vkp_write_shader_json(vkp_buffer *out, const vkp_profile *profile,
                           const vkp_format_options *options, const char *id);

#endif
