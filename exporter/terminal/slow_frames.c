#include "exporter/terminal/slow_frames.h"

#include "exporter/formats/titles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

/* A cause explains at least this much of what the frame took beyond the median. */
#define LEAST_SHARE 0.05

typedef struct suspect {
    double excess_ns; /* first, for the sorting */
    const vkp_node *node;
    double own_ns;
} suspect;

typedef struct ranked_frame {
    double duration_ns; /* first, for the sorting */
    const vkp_slow_frame *frame;
    uint32_t pid;
} ranked_frame;

static int highest_first(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a < b) - (a > b);
}

static size_t sort(vkp_buffer *items, size_t item_bytes)
{
    if (items->length)
        qsort(items->data, items->length / item_bytes, item_bytes, highest_first);
    return items->length / item_bytes;
}

static double self_ns(const vkp_node *node)
{
    return node && node->timing ? (double)node->timing->self_ns : 0;
}

/* `whole` is the same node in the app's tree, or NULL. */
static void add_suspects(vkp_buffer *suspects, const vkp_node *node, const vkp_tree *tree,
                         const vkp_node *whole, double other_frames)
{
    double own_ns = self_ns(node);
    double usual_ns = other_frames > 0 ? MAX(self_ns(whole) - own_ns, 0) / other_frames : 0;
    if (node->timing)
        vkp_buffer_add(suspects, &(suspect){own_ns - usual_ns, node, own_ns}, sizeof(suspect));
    VKP_FOR_EACH_CHILD (child, node)
        add_suspects(suspects, child, tree,
                     whole ? vkp_tree_find(tree, whole, child->name, child->name_length) : NULL,
                     other_frames);
}

static void print_suspect(vkp_page *page, const suspect *found)
{
    vkp_buffer *out = &page->text;
    vkp_buffer_print(out, "%12s, usually %-9s ", vkp_duration_figure(found->own_ns).text,
                     vkp_duration_figure(found->own_ns - found->excess_ns).text);
    switch (found->node->family) {
    case VKP_FAMILY_CPU_SECTION:
        vkp_buffer_add_text(out, "CPU  ");
        break;
    case VKP_FAMILY_GPU_SECTION:
        vkp_buffer_add_text(out, "GPU  ");
        break;
    case VKP_FAMILY_WAIT:
        vkp_buffer_add_text(out, "wait ");
        break;
    default:
        vkp_buffer_print(out, "%" PRIu64 " pipeline compile%s", found->node->timing->calls,
                         vkp_plural(found->node->timing->calls));
    }
    vkp_buffer_add_path(out, found->node);
    vkp_buffer_add_text(out, "\n");
}

static void print_causes(vkp_page *page, const vkp_app *app, const vkp_slow_frame *frame,
                         double beyond_ns, uint32_t count)
{
    static const vkp_family families[] = {VKP_FAMILY_PIPELINE_COMPILE, VKP_FAMILY_WAIT,
                                          VKP_FAMILY_CPU_SECTION, VKP_FAMILY_GPU_SECTION};
    double other_frames = (double)app->tree->roots[VKP_FAMILY_FRAME].timing->calls - 1;
    vkp_buffer list = {0};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        add_suspects(&list, &frame->tree->roots[families[i]], app->tree,
                     &app->tree->roots[families[i]], other_frames);
    count = (uint32_t)MIN(count, sort(&list, sizeof(suspect)));
    const suspect *suspects = (suspect *)list.data;
    uint32_t shown = 0;
    for (; shown < count && suspects[shown].excess_ns > MAX(LEAST_SHARE * beyond_ns, 0); shown++)
        print_suspect(page, &suspects[shown]);
    if (!shown && beyond_ns > 0 && frame->complete)
        vkp_buffer_add_text(&page->text, "     its extra time lies outside all that is measured\n");
    page->text.failed |= list.failed;
    vkp_buffer_finish(&list);
}

static void print_frame(vkp_page *page, const vkp_app *app, const ranked_frame *ranked,
                        uint32_t cause_count)
{
    vkp_buffer *out = &page->text;
    double median_ns = vkp_timing_quantile_ns(app->tree->roots[VKP_FAMILY_FRAME].timing, 0.5);
    vkp_page_style(page, VKP_YELLOW);
    vkp_buffer_print(out, "  slow frame %" PRIu64, ranked->frame->number);
    if (app->processes->next)
        vkp_buffer_print(out, " of pid %u", ranked->pid);
    vkp_buffer_print(out, ": %s, where the median is %s%s",
                     vkp_duration_figure(ranked->duration_ns).text,
                     vkp_duration_figure(median_ns).text,
                     ranked->frame->complete ? "" : "; not all of its samples could be kept");
    vkp_page_style(page, VKP_PLAIN);
    vkp_buffer_add_text(out, "\n");
    print_causes(page, app, ranked->frame, ranked->duration_ns - median_ns, cause_count);
}

void vkp_print_slow_frames(vkp_page *page, const vkp_app *app, uint32_t count, uint32_t cause_count)
{
    if (!app->tree->roots[VKP_FAMILY_FRAME].timing)
        return;
    vkp_buffer list = {0};
    for (const vkp_profile_process *process = app->processes; process; process = process->next) {
        for (const vkp_slow_frame *frame = process->slow_frames; frame; frame = frame->next)
            vkp_buffer_add(&list, &(ranked_frame){(double)frame->duration_ns, frame, process->pid},
                           sizeof(ranked_frame));
    }
    size_t known = sort(&list, sizeof(ranked_frame));
    for (size_t i = 0; i < MIN(count, known); i++)
        print_frame(page, app, (ranked_frame *)list.data + i, cause_count);
    page->text.failed |= list.failed;
    vkp_buffer_finish(&list);
}
