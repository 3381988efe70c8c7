#include "exporter/formats/titles.h"

vkp_app_title vkp_app_title_of(const vkp_app *app)
{
    vkp_app_title title;
    char *at = stpcpy(title.text, app->name);
    for (uint32_t i = 0; i < app->label_count; i++) {
        at = stpcpy(stpcpy(at, i ? "," : "{"), app->labels[i].name);
        at = stpcpy(stpcpy(at, "="), app->labels[i].value);
    }
    stpcpy(at, app->label_count ? "}" : "");
    return title;
}

void vkp_buffer_add_name(vkp_buffer *out, const char *name, const char *reserved)
{
    while (*name) {
        size_t plain = strcspn(name, reserved);
        vkp_buffer_add(out, name, plain);
        name += plain;
        if (*name)
            vkp_buffer_print(out, "\\x%02x", (unsigned)*name++);
    }
}

void vkp_buffer_add_path(vkp_buffer *out, const vkp_node *node)
{
    if (node->parent && vkp_is_section_depth(node->family, node->depth - 1)) {
        vkp_buffer_add_path(out, node->parent);
        vkp_buffer_add_text(out, "/");
    }
    vkp_buffer_add(out, node->name, node->name_length);
}
