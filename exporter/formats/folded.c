/*
 * Folded stacks, for flame graphs: `app;CPU;update;cull 1200` and `app;GPU device;shadows 800`,
 * with each section's self time in nanoseconds.
 */
#include "exporter/formats/formats.h"
#include "exporter/formats/titles.h"

#include <inttypes.h>

#define NO_BREAK_SPACE "\xc2\xa0"

static void add_frame(vkp_buffer *stack, const char *before, const char *name, const char *reserved)
{
    vkp_buffer_add_text(stack, before);
    vkp_buffer_add_name(stack, name, reserved);

    /* flamegraph.pl takes `pass 2 800` for two counts, as in a differential graph. */
    const char *space = strrchr(name, ' ');
    if (space && !space[1 + strspn(space + 1, "0123456789.")] && !stack->failed) {
        stack->length -= strlen(space);
        vkp_buffer_print(stack, NO_BREAK_SPACE "%s", space + 1);
    }
}

static void write_sections(vkp_buffer *out, vkp_buffer *stack, const char *before,
                           const vkp_node *node, const char *name)
{
    size_t length = stack->length;
    add_frame(stack, before, name, ";");
    if (node->timing && node->timing->self_ns) {
        vkp_buffer_add(out, stack->data, stack->length);
        vkp_buffer_print(out, " %" PRIu64 "\n", node->timing->self_ns);
    }
    VKP_FOR_EACH_CHILD (child, node)
        write_sections(out, stack, ";", child, child->name);
    stack->length = length;
}

void vkp_write_folded(vkp_buffer *out, const vkp_profile *profile,
                      const vkp_format_options *options)
{
    vkp_buffer stack = {0};
    for (const vkp_app *app = profile->apps; app; app = app->next) {
        if (!vkp_format_wants_app(options, app))
            continue;
        stack.length = 0;
        add_frame(&stack, "", vkp_app_title_of(app).text, ";#"); /* # would start a comment */
        write_sections(out, &stack, ";", &app->tree->roots[VKP_FAMILY_CPU_SECTION], "CPU");
        VKP_FOR_EACH_CHILD (device, &app->tree->roots[VKP_FAMILY_GPU_SECTION])
            write_sections(out, &stack, ";GPU ", device, device->name);
    }
    out->failed |= stack.failed;
    vkp_buffer_finish(&stack);
}
