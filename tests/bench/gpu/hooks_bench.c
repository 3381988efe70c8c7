/*
 * What the layer adds to each kind of call that it hooks, and what the GPU C API costs, as the
 * calling thread's CPU time. A turn is 100, 3,000 or 30,000 steps, each with an object or a name of
 * its own. Recorded steps are also submitted and collected, and that time is theirs too.
 */
#include "tests/bench/gpu/subject.h"

#include <sys/param.h>
#include <vkpulse/vulkan.h>

#define ONE_TIME VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT

enum {
    STEPS_MAX = 30000
};

typedef struct bench {
    subject s;
    bool is_measured;
    VkCommandBuffer commands, secondary;
    VkPipeline other;
    VkFence signalled;
} bench;

static char names[STEPS_MAX][24];
static union {
    VkCommandBuffer commands;
    VkDeviceMemory memory;
    VkPipeline pipeline;
} objects[STEPS_MAX];

static void tiny_dispatch(const bench *b, int step)
{
    (void)step;
    b->s.c.vk.vkCmdDispatch(b->commands, 0, 0, 0);
}

static void switch_pipeline(const bench *b, int step)
{
    b->s.c.vk.vkCmdBindPipeline(b->commands, VK_PIPELINE_BIND_POINT_COMPUTE,
                                step % 2 ? b->s.c.compute : b->other);
    tiny_dispatch(b, step);
}

static void new_label(const bench *b, int step)
{
    begin_label(&b->s.c, b->commands, names[step]);
    tiny_dispatch(b, step);
    b->s.c.end_label(b->commands);
}

static void same_label(const bench *b, int step)
{
    new_label(b, step % 10);
}

static void one_barrier(const bench *b, int step)
{
    (void)step;
    barrier(&b->s.c, b->commands);
}

static void empty_pass(const bench *b, int step)
{
    (void)step;
    begin_pass(&b->s.c, b->commands, 0, 0);
    b->s.c.vk.vkCmdEndRendering(b->commands);
}

static void run_secondary(const bench *b, int step)
{
    (void)step;
    b->s.c.vk.vkCmdExecuteCommands(b->commands, 1, &b->secondary);
}

static void gpu_scope(const bench *b, int step)
{
    if (!b->is_measured)
        return tiny_dispatch(b, step);
    VKP_GPU_SCOPE(b->commands, "scope");
    tiny_dispatch(b, step);
}

static void record_sample(const bench *b, int step)
{
    CHECK(b->is_measured && (vkp_sample_create(b->s.c.device, step, "sample") ||
                             vkp_sample_begin(b->commands, step)));
    tiny_dispatch(b, step);
    CHECK(b->is_measured && vkp_sample_end(b->commands, step));
}

static void read_sample(const bench *b, int step)
{
    vkp_sample_result result;
    CHECK(b->is_measured && (vkp_sample_poll(b->s.c.device, step, &result) ||
                             vkp_sample_destroy(b->s.c.device, step)));
}

static void make_commands(const bench *b, int step)
{
    objects[step].commands = begin_new(&b->s.c, VK_COMMAND_BUFFER_LEVEL_PRIMARY, ONE_TIME);
    dispatch(&b->s.c, objects[step].commands, NULL, 0, 0);
    CHECK(b->s.c.vk.vkEndCommandBuffer(objects[step].commands));
}

static void free_commands(const bench *b, int step)
{
    b->s.c.vk.vkFreeCommandBuffers(b->s.c.device, b->s.c.pool, 1, &objects[step].commands);
}

static void allocate_memory(const bench *b, int step)
{
    VkMemoryAllocateInfo info = {TYPE(MEMORY_ALLOCATE_INFO), .allocationSize = 64};
    CHECK(b->s.c.vk.vkAllocateMemory(b->s.c.device, &info, NULL, &objects[step].memory));
}

static void free_memory(const bench *b, int step)
{
    b->s.c.vk.vkFreeMemory(b->s.c.device, objects[step].memory, NULL);
}

static void name_pipeline(const bench *b, VkPipeline pipeline, const char *name)
{
    VkDebugUtilsObjectNameInfoEXT info = {TYPE(DEBUG_UTILS_OBJECT_NAME_INFO_EXT), NULL,
                                          VK_OBJECT_TYPE_PIPELINE, (uintptr_t)pipeline, name};
    CHECK(b->s.c.set_name(b->s.c.device, &info));
}

static void make_pipeline(const bench *b, int step)
{
    name_pipeline(b, objects[step].pipeline = make_compute(&b->s.c, false), names[step]);
}

static void destroy_pipeline(const bench *b, int step)
{
    b->s.c.vk.vkDestroyPipeline(b->s.c.device, objects[step].pipeline, NULL);
}

static void poll_fence(const bench *b, int step)
{
    (void)step;
    CHECK(b->s.c.vk.vkGetFenceStatus(b->s.c.device, b->s.c.fence) != VK_NOT_READY);
}

static void wait_for_fence(const bench *b, int step)
{
    (void)step;
    CHECK(b->s.c.vk.vkWaitForFences(b->s.c.device, 1, &b->signalled, VK_TRUE, UINT64_MAX));
}

static const struct hook_case {
    const char *name;
    void (*step)(const bench *b, int step), (*afterwards)(const bench *b, int step);
    bool records;
    int steps_max;
} cases[] = {
    {"a dispatch", tiny_dispatch, .records = true},
    {"  with a new pipeline", switch_pipeline, .records = true},
    {"  in one of ten labels", same_label, .records = true},
    {"  in a label of its own", new_label, .records = true},
    {"  in VKP_GPU_SCOPE", gpu_scope, .records = true},
    {"  in a sample, polled", record_sample, read_sample, .records = true},
    {"a barrier", one_barrier, .records = true},
    {"a render pass", empty_pass, .records = true},
    {"a secondary", run_secondary, .records = true},
    {"a command buffer's life", make_commands, .afterwards = free_commands},
    {"an allocation's life", allocate_memory, .afterwards = free_memory},
    {"a named pipeline's life", make_pipeline, destroy_pipeline, .steps_max = 3000},
    {"a poll of a fence", .step = poll_fence},
    {"a wait for a fence", .step = wait_for_fence},
};

static double take_turn(const bench *b, const struct hook_case *what, int steps)
{
    double start_ns = thread_ns();
    if (what->records) {
        begin(&b->s.c, b->commands, ONE_TIME);
        dispatch(&b->s.c, b->commands, NULL, 0, 0);
    }
    for (int step = 0; step < steps; step++)
        what->step(b, step);
    if (what->records) {
        run(&b->s.c, b->commands);
        CHECK(b->s.c.vk.vkResetCommandBuffer(b->commands, 0));
    }
    for (int step = 0; what->afterwards && step < steps; step++)
        what->afterwards(b, step);
    return (thread_ns() - start_ns) / steps;
}

static void prepare(bench *b)
{
    context *c = &b->s.c;
    subject_init(&b->s, b->is_measured);
    VkPipelineCacheCreateInfo cache = {TYPE(PIPELINE_CACHE_CREATE_INFO)};
    CHECK(c->vk.vkCreatePipelineCache(c->device, &cache, NULL, &c->cache));
    VkFenceCreateInfo fence = {TYPE(FENCE_CREATE_INFO), .flags = VK_FENCE_CREATE_SIGNALED_BIT};
    CHECK(c->vk.vkCreateFence(c->device, &fence, NULL, &b->signalled));
    name_pipeline(b, b->other = make_compute(c, false), "other");
    b->commands = b->s.commands[0];
    b->secondary = begin_new(c, VK_COMMAND_BUFFER_LEVEL_SECONDARY, SIMULTANEOUS);
    dispatch(c, b->secondary, NULL, 0, 0);
    CHECK(c->vk.vkEndCommandBuffer(b->secondary));
}

int main(int argc, char **argv)
{
    static const int sizes[] = {100, 3000, STEPS_MAX};
    static bench bare, measured = {.is_measured = true};
    subjects_begin(argc, argv);
    prepare(&bare);
    prepare(&measured);
    for (int i = 0; i < STEPS_MAX; i++)
        snprintf(names[i], sizeof names[i], "blk.%d.attention", i);

    printf("%-26s %19d %19d %19d\n", "ns bare, and added", sizes[0], sizes[1], sizes[2]);
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        printf("%-26s", cases[i].name);
        for (int size = 0; size < 3; size++) {
            if (cases[i].steps_max && sizes[size] > cases[i].steps_max)
                break;
            double bare_ns = 1e18, measured_ns = 1e18;
            for (int turn = 0; turn < MAX(4, 6000 / sizes[size]); turn++) {
                double took_ns = take_turn(&bare, &cases[i], sizes[size]);
                bare_ns = MIN(bare_ns, took_ns);
                took_ns = take_turn(&measured, &cases[i], sizes[size]);
                measured_ns = MIN(measured_ns, took_ns);
            }
            printf(" %10.0f %+8.0f", bare_ns, measured_ns - bare_ns);
        }
        printf("\n");
    }
}
