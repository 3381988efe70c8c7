#include "exporter/terminal/slow_frames.h"

#include "exporter/formats/causes.h"
#include "exporter/formats/titles.h"

#include <inttypes.h>
#include <stdlib.h>
#include <sys/param.h>

typedef struct owned_frame {
    const vkp_slow_frame *frame;
    uint32_t pid;
} owned_frame;

static int slowest_first(const void *left, const void *right)
{
    uint64_t a = ((const owned_frame *)left)->frame->duration_ns;
    uint64_t b = ((const owned_frame *)right)->frame->duration_ns;
    return (a < b) - (a > b);
}

static void print_cause(vkp_buffer *out, const struct vkp_cause *cause)
{
    static const char *const kinds[VKP_FAMILY_COUNT] = {
        [VKP_FAMILY_CPU_SECTION] = "CPU  ",
        [VKP_FAMILY_GPU_SECTION] = "GPU  ",
        [VKP_FAMILY_WAIT] = "wait ",
        [VKP_FAMILY_PIPELINE_COMPILE] = "compiling pipelines",
    };
    vkp_buffer_print(out, "%12s, usually %-9s %s", vkp_duration_figure((double)cause->self_ns).text,
                     vkp_duration_figure((double)cause->usual_ns).text, kinds[cause->node->family]);
    vkp_buffer_add_path(out, cause->node);
    vkp_buffer_add_text(out, "\n");
}

static void print_frame(vkp_page *page, const vkp_app *app, const owned_frame *owned,
                        uint32_t cause_count)
{
    const vkp_slow_frame *frame = owned->frame;
    vkp_causes causes = vkp_causes_of(app, frame);
    vkp_buffer *out = &page->text;
    vkp_page_style(page, VKP_YELLOW);
    vkp_buffer_print(out, "  slow frame %" PRIu64, frame->number);
    if (app->processes->next)
        vkp_buffer_print(out, " of pid %u", owned->pid);
    vkp_buffer_print(out, ": %s, where the median is %s%s",
                     vkp_duration_figure((double)frame->duration_ns).text,
                     vkp_duration_figure(causes.median_ns).text,
                     frame->complete ? "" : "; some of its samples are missing");
    vkp_page_style(page, VKP_PLAIN);
    vkp_buffer_add_text(out, "\n");
    for (uint32_t i = 0; i < MIN(causes.count, cause_count); i++)
        print_cause(out, &causes.items[i]);
    if (!causes.count && frame->complete && (double)frame->duration_ns > causes.median_ns)
        vkp_buffer_add_text(out, "     no one section, wait or compile stands out\n");
}

void vkp_print_slow_frames(vkp_page *page, const vkp_app *app, uint32_t count, uint32_t cause_count)
{
    vkp_buffer list = {0};
    for (const vkp_profile_process *process = app->processes; process; process = process->next) {
        for (const vkp_slow_frame *frame = process->slow_frames; frame; frame = frame->next)
            vkp_buffer_add(&list, &(owned_frame){frame, process->pid}, sizeof(owned_frame));
    }
    owned_frame *frames = (owned_frame *)list.data;
    size_t known = list.length / sizeof *frames;
    if (known)
        qsort(frames, known, sizeof *frames, slowest_first);
    for (size_t i = 0; i < MIN(count, known); i++)
        print_frame(page, app, &frames[i], cause_count);
    page->text.failed |= list.failed;
    vkp_buffer_finish(&list);
}
