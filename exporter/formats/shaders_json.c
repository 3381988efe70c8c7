#include "exporter/formats/shaders_json.h"

#include "exporter/formats/formats.h"

#include <stdio.h>

static void write_entry_points(vkp_json *json, const vkp_shader *shader)
{
    vkp_json_begin_array(json, "entry_points");
    for (uint32_t i = 0; i < shader->header.entry_point_count; i++) {
        const vkp_entry_point *entry = &shader->entry_points[i];
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "name", shader->text + entry->name);
        vkp_json_string(json, "stage", vkp_stage_name(entry->model, &(vkp_number_text){0}));
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static void write_counts(vkp_json *json, const vkp_shader *shader)
{
    uint64_t classes[VKP_CLASS_COUNT];
    vkp_json_count(json, "instructions", vkp_shader_classes(shader, classes));
    vkp_json_begin_object(json, "classes");
    for (int i = 0; i < VKP_CLASS_COUNT; i++) {
        if (classes[i])
            vkp_json_count(json, vkp_class_name(i), classes[i]);
    }
    vkp_json_end_object(json);

    vkp_number_text spare;
    vkp_json_begin_object(json, "opcodes");
    for (uint32_t i = 0; i < shader->header.opcode_count; i++)
        vkp_json_count(json, vkp_opcode_name(shader->opcodes[i].opcode, &spare),
                       shader->opcodes[i].count);
    vkp_json_end_object(json);

    vkp_json_begin_array(json, "extended");
    for (uint32_t i = 0; i < shader->header.extended_count; i++) {
        const vkp_extended_count *entry = &shader->extended[i];
        const char *set = shader->text + entry->set;
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "set", set);
        vkp_json_string(json, "name", vkp_extended_name(set, entry->number, &spare));
        vkp_json_count(json, "count", entry->count);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

void vkp_json_describe_shader(vkp_json *json, const vkp_shader *shader)
{
    char version[8];
    snprintf(version, sizeof version, "%u.%u", shader->header.version >> 16 & 255,
             shader->header.version >> 8 & 255);
    vkp_json_string(json, "id", vkp_shader_id_format(shader->header.id).text);
    vkp_json_count(json, "bytes", shader->header.bytes);
    vkp_json_string(json, "spirv_version", version);
    write_entry_points(json, shader);
    write_counts(json, shader);
}

static void write_app(vkp_json *json, const vkp_app *app)
{
    vkp_json_begin_object(json, NULL);
    vkp_json_identify_app(json, app);
    vkp_json_begin_array(json, "shaders");
    VKP_FOR_EACH_CHILD (node, &app->tree->roots[VKP_FAMILY_SHADER]) {
        vkp_shader shader;
        if (!vkp_shader_decode(&shader, node->blob, node->blob_bytes))
            continue;
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, "name", vkp_shader_name(app->tree, node->name));
        vkp_json_describe_shader(json, &shader);
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
    vkp_json_end_object(json);
}

void vkp_write_shaders_json(vkp_buffer *out, const vkp_profile *profile,
                            const vkp_format_options *options)
{
    vkp_json json = vkp_json_start(out, options->pretty);
    vkp_json_begin_object(&json, NULL);
    vkp_json_string(&json, "format", "vkpulse-shaders");
    vkp_json_count(&json, "version", 1);
    vkp_json_begin_array(&json, "apps");
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (vkp_format_wants_app(options, app))
            write_app(&json, app);
    }
    vkp_json_end_array(&json);
    vkp_json_end_object(&json);
    vkp_json_finish(&json);
}
