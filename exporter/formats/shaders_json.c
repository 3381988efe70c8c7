#include "exporter/formats/shaders_json.h"

#include "exporter/formats/blocks_json.h"
#include "profile/names.h"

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

static void write_classes(vkp_json *json, const uint64_t classes[VKP_CLASS_COUNT])
{
    vkp_json_begin_object(json, "classes");
    for (int i = 0; i < VKP_CLASS_COUNT; i++) {
        if (classes[i])
            vkp_json_count(json, vkp_class_name(i), classes[i]);
    }
    vkp_json_end_object(json);
}

static void write_counts(vkp_json *json, const vkp_shader *shader)
{
    uint64_t classes[VKP_CLASS_COUNT];
    vkp_json_count(json, "instructions", vkp_shader_classes(shader, classes));
    write_classes(json, classes);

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

/* Notes of the form `label: message` become objects, with the label under `label_key`. */
static void write_notes(vkp_json *json, const char *key, const vkp_node *notes,
                        const char *label_key)
{
    vkp_json_begin_array(json, key);
    for (const vkp_node *note = notes ? notes->first_child : NULL; note;
         note = note->next_sibling) {
        if (!label_key) {
            vkp_json_string(json, NULL, note->name);
            continue;
        }
        char label[VKP_NAME_MAX + 1];
        const char *end = strchrnul(note->name, ':');
        snprintf(label, sizeof label, "%.*s", (int)(end - note->name), note->name);
        vkp_json_begin_object(json, NULL);
        vkp_json_string(json, label_key, label);
        vkp_json_string(json, "message", end + strspn(end, ": "));
        vkp_json_end_object(json);
    }
    vkp_json_end_array(json);
}

static void write_executed(vkp_json *json, const vkp_tree *tree, const char *id,
                           const vkp_shader *shader, vkp_counting counting)
{
    vkp_executed sum = {0};
    vkp_executed_add_shader(&sum, tree, id, shader, counting);
    json->out->failed |= sum.failed;
    const vkp_node *node =
        vkp_tree_find(tree, &tree->roots[VKP_FAMILY_SHADER_BLOCKS], id, strlen(id));
    uint64_t samples = counting == VKP_ESTIMATED ? vkp_node_value(node, VKP_SAMPLING_SAMPLES) : 0;
    if (!sum.instructions && !samples) {
        vkp_executed_finish(&sum);
        return;
    }

    vkp_json_begin_object(json, vkp_counting_name(counting));
    if (counting == VKP_ESTIMATED) {
        vkp_json_count(json, "samples", samples);
        vkp_json_count(json, "executions", vkp_node_value(node, VKP_SAMPLING_EXECUTIONS));
    }
    if (node)
        vkp_json_count(json, "invocations", sum.invocations);
    vkp_json_count(json, "instructions", sum.instructions);
    write_classes(json, sum.classes);
    vkp_json_begin_object(json, "opcodes");
    for (uint32_t i = 0; i < shader->header.opcode_count; i++) {
        uint32_t opcode = shader->opcodes[i].opcode;
        uint64_t count = vkp_map_get(&sum.opcodes, opcode + 1);
        if (count)
            vkp_json_count(json, vkp_opcode_name(opcode, &(vkp_number_text){0}), count);
    }
    vkp_json_end_object(json);
    vkp_json_end_object(json);
    vkp_executed_finish(&sum);
}

static void write_shader(vkp_json *json, const vkp_tree *tree, const vkp_node *node, bool in_detail)
{
    vkp_shader shader;
    if (!vkp_shader_decode(&shader, node->blob, node->blob_bytes))
        return;
    const char *id = node->name;
    vkp_json_begin_object(json, NULL);
    vkp_json_string(json, "name", vkp_shader_name(tree, id));
    vkp_json_describe_shader(json, &shader);
    write_notes(json, "caller_ids", vkp_shader_notes(tree, id, VKP_NOTE_CALLER_ID), NULL);
    write_notes(json, "not_counted", vkp_shader_notes(tree, id, VKP_NOTE_NOT_COUNTED), "reason");
    write_notes(json, "marks", vkp_shader_notes(tree, id, VKP_NOTE_MARK), "mark");
    for (int counting = 0; counting < VKP_COUNTING_COUNT; counting++)
        write_executed(json, tree, id, &shader, counting);
    if (in_detail)
        vkp_json_describe_blocks(json, tree, id);
    vkp_json_end_object(json);
}

const vkp_node *vkp_app_shader(const vkp_app *app, const char *id)
{
    return vkp_tree_find(app->tree, &app->tree->roots[VKP_FAMILY_SHADER], id, strlen(id));
}

static void write_app(vkp_json *json, const vkp_app *app, const char *only_id)
{
    const vkp_tree *tree = app->tree;
    const vkp_node *only = only_id ? vkp_app_shader(app, only_id) : NULL;
    if (only_id && !only)
        return;
    vkp_json_begin_object(json, NULL);
    vkp_json_identify_app(json, app);
    vkp_json_boolean(json, "gpu_times_include_counting", vkp_shaders_slow_the_gpu(tree));
    vkp_json_begin_array(json, "shaders");
    if (only) {
        write_shader(json, tree, only, true);
    } else {
        VKP_FOR_EACH_CHILD (node, &tree->roots[VKP_FAMILY_SHADER])
            write_shader(json, tree, node, false);
    }
    vkp_json_end_array(json);
    vkp_json_end_object(json);
}

void vkp_write_shader_json(vkp_buffer *out, const vkp_profile *profile,
                           const vkp_format_options *options, const char *id)
{
    vkp_json json = vkp_json_start(out, options->pretty);
    vkp_json_begin_object(&json, NULL);
    vkp_json_string(&json, "format", "vkpulse-shaders");
    vkp_json_count(&json, "version", 1);
    vkp_json_begin_array(&json, "apps");
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (vkp_format_wants_app(options, app))
            write_app(&json, app, id);
    }
    vkp_json_end_array(&json);
    vkp_json_end_object(&json);
    vkp_json_finish(&json);
}

void vkp_write_shaders_json(vkp_buffer *out, const vkp_profile *profile,
                            const vkp_format_options *options)
{
    vkp_write_shader_json(out, profile, options, NULL);
}
