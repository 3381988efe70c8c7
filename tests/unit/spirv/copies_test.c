/*
 * Reading counters with several queues, which no software driver has. The fake driver only copies;
 * each test stands in for the shaders, by adding to the counters while a batch is under way.
 */
#include "collectors/layer/counting/state.h"
#include "tests/unit/spirv/synthetic.h"
#include "tests/unit/test.h"

typedef struct fake_commands {
    VkBuffer target;
    VkBufferCopy region;
} fake_commands;

enum {
    INVOCATIONS,
    ARM /* the second counter, and block; it has one OpIAdd */
};

static vkp_device device;
static vkp_counting_device counting = {.device = &device};
static vkp_gpu_queue queues[2];
static vkp_program program = {.references = 1};
static vkp_arena objects;

/* NOLINTBEGIN(misc-unused-parameters) */

/* A buffer is its own memory. */
static VkResult create_buffer(VkDevice handle, const VkBufferCreateInfo *info,
                              const VkAllocationCallbacks *allocator, VkBuffer *buffer)
{
    *buffer = vkp_arena_allocate(&objects, info->size);
    return VK_SUCCESS;
}

static void require_memory(VkDevice handle, VkBuffer buffer, VkMemoryRequirements *needs)
{
    *needs = (VkMemoryRequirements){.size = (uintptr_t)buffer, .memoryTypeBits = 1};
}

static VkResult allocate_memory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    *memory = (VkDeviceMemory)info->allocationSize;
    return VK_SUCCESS;
}

static VkResult map_memory(VkDevice handle, VkDeviceMemory memory, VkDeviceSize offset,
                           VkDeviceSize bytes, VkFlags flags, void **data)
{
    *data = memory;
    return VK_SUCCESS;
}

static VkResult allocate_commands(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                  VkCommandBuffer *made)
{
    *made = vkp_arena_allocate(&objects, sizeof(fake_commands));
    return VK_SUCCESS;
}

static VkResult create_fence(VkDevice handle, const VkFenceCreateInfo *info,
                             const VkAllocationCallbacks *allocator, VkFence *fence)
{
    *fence = vkp_arena_allocate(&objects, 1);
    return VK_SUCCESS;
}

static void copy_buffer(VkCommandBuffer commands, VkBuffer source, VkBuffer target, uint32_t count,
                        const VkBufferCopy *region)
{
    *(fake_commands *)commands = (fake_commands){target, *region};
}

static VkResult succeed(void)
{
    return VK_SUCCESS;
}

/* Every command buffer binds the one twin. */
void __wrap_vkp_commands_submit(VkCommandBuffer commands, void (*visit)(void *, const vkp_use *),
                                void *user);
void __wrap_vkp_commands_submit(VkCommandBuffer commands, void (*visit)(void *, const vkp_use *),
                                void *user)
{
    visit(user, &(vkp_use){&program, .executions = 1, .work = 1, .counts = true});
}

/* NOLINTEND(misc-unused-parameters) */

static void start(bool is_sampled)
{
    vkp_gpu_functions *vk = &device.gpu.vk;
#define X(name) vk->name = (PFN_vk##name)(PFN_vkVoidFunction)succeed;
    VKP_GPU_FUNCTIONS(X)
#undef X
    vk->CreateBuffer = create_buffer;
    vk->GetBufferMemoryRequirements = require_memory;
    vk->AllocateMemory = allocate_memory;
    vk->MapMemory = map_memory;
    vk->AllocateCommandBuffers = allocate_commands;
    vk->CreateFence = create_fence;
    counting.next.CmdCopyBuffer = copy_buffer;
    device.gpu.generation = vkp_process_generation();
    device.gpu.memory.memoryTypeCount = 1;
    device.gpu.memory.memoryTypes[0].propertyFlags =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    counting.counters = vkp_arena_allocate(&objects, 2 * sizeof(uint64_t));
    counting.is_sampled = is_sampled;

    vkp_words code = synthetic_module(1, 0, 1);
    vkp_probe *probe =
        vkp_probe_create(&counting, vkp_source_get(&counting, code.at, VKP_BYTES(code)));
    assert_true(vkp_program_add(&program, probe));
    vkp_probe_release(&counting, probe);
    free(code.at);
}

static fake_commands *submit_with(int queue, bool can_add, VkResult result)
{
    vkp_counting_add_commands(&counting, &queues[queue], NULL);
    VkCommandBuffer copy = vkp_counting_end_batch(&counting, &queues[queue], can_add);
    vkp_counting_end_submit(&counting, &queues[queue], result);
    return (fake_commands *)copy;
}

static fake_commands *submit(int queue)
{
    return submit_with(queue, true, VK_SUCCESS);
}

static void run_shader(uint64_t invocations, uint64_t arms)
{
    counting.counters[INVOCATIONS] += invocations;
    counting.counters[ARM] += arms;
}

static void finish(const fake_commands *copy)
{
    memcpy((char *)copy->target + copy->region.dstOffset,
           (char *)counting.counters + copy->region.srcOffset, copy->region.size);
}

static uint64_t published(vkp_family family, const char *name)
{
    vkp_copies_collect(&counting);
    vkp_programs_publish(&counting, false);
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){0});
    const vkp_tree *tree = profile->apps->tree;
    uint64_t value =
        vkp_node_value(vkp_tree_find(tree, &tree->roots[family], name, strlen(name)), 0);
    vkp_profile_destroy(profile);
    return value;
}

static uint64_t arms_counted(void)
{
    return published(counting.is_sampled ? VKP_FAMILY_ESTIMATED_OPCODE : VKP_FAMILY_EXECUTED_OPCODE,
                     "OpIAdd");
}

static void a_queue_that_is_never_idle_gives_each_batch_as_it_ends(void)
{
    start(false);
    fake_commands *running = submit(0);
    for (uint64_t batch = 1; batch <= 2000; batch++) {
        fake_commands *next = submit(0);
        run_shader(10, batch == 1 ? 4 : 3);
        finish(running);
        run_shader(0, 1); /* the next is under way */
        assert_int_equal(arms_counted(), 4 * batch);
        running = next;
    }
}

static void a_copy_during_another_queue_s_work_waits_until_both_are_done(void)
{
    start(false);
    fake_commands *first = submit(0), *second = submit(1);
    run_shader(10, 4);
    run_shader(0, 3);
    finish(first);
    assert_int_equal(arms_counted(), 0);
    run_shader(10, 2);
    finish(second);
    assert_int_equal(arms_counted(), 9);

    first = submit(0);
    run_shader(1, 1);
    finish(first);
    assert_int_equal(arms_counted(), 10);
}

static void a_batch_without_a_copy_is_counted_by_the_next(void)
{
    start(false);
    assert_null(submit_with(0, false, VK_SUCCESS));
    run_shader(10, 4);
    submit_with(0, true, VK_ERROR_OUT_OF_HOST_MEMORY);
    fake_commands *copy = submit(0);
    run_shader(10, 4);
    finish(copy);
    assert_int_equal(arms_counted(), 8);
}

static void after_a_batch_without_a_copy_another_queue_s_counts_wait_for_the_pipeline_to_go(void)
{
    start(false);
    submit_with(0, false, VK_SUCCESS);
    run_shader(0, 3);
    fake_commands *copy = submit(1);
    run_shader(10, 4);
    finish(copy);
    assert_int_equal(arms_counted(), 0);
    run_shader(10, 1);
    vkp_probe_release(&counting, program.parts.at[0].probe);
    program.parts.count = 0;
    assert_int_equal(arms_counted(), 8);
}

static void a_counter_that_looks_unwritten_holds_up_nothing(void)
{
    start(false);
    fake_commands *first = submit(0);
    run_shader(0xb4f2968d, 1);
    finish(first);
    fake_commands *second = submit(0);
    run_shader(1, 1);
    finish(second);
    assert_int_equal(arms_counted(), 2);
}

static void work_that_never_finishes_is_reported(void)
{
    start(false);
    submit(0);
    run_shader(0, 3);
    vkp_copies_abandon(&counting);
    assert_int_equal(published(VKP_FAMILY_SHADER_UNCOUNTED, "unfinished"), 1);
    assert_int_equal(arms_counted(), 0);
}

static void a_sample_that_holds_other_work_is_not_used(void)
{
    start(true);
    submit_with(0, false, VK_SUCCESS);
    run_shader(10, 4);
    for (int i = 0; i < 2; i++) {
        assert_int_equal(arms_counted(), 0);
        fake_commands *copy = submit(0);
        run_shader(10, 4);
        finish(copy);
    }
    assert_int_equal(arms_counted(), 3 * 4);
}

/* Such a batch is missing from the queue's busy time. */
static void however_many_programs_are_due_under_one_batch_in_100_holds_a_sample(void)
{
    enum {
        PROGRAMS = 50,
        SUBMITS = 100000
    };
    uint32_t untimed = 0;
    for (counting.submits = 0; counting.submits < SUBMITS; counting.submits++) {
        bool has_sample = false;
        for (uint64_t i = 1; i <= PROGRAMS; i++)
            has_sample |=
                vkp_sampling_choose(&counting, &(vkp_program){.work = i, .due_work = i}, true);
        untimed += has_sample;
    }
    assert_in_range(untimed, SUBMITS / 200, SUBMITS / 100);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_queue_that_is_never_idle_gives_each_batch_as_it_ends),
        ISOLATED_TEST(a_copy_during_another_queue_s_work_waits_until_both_are_done),
        ISOLATED_TEST(a_batch_without_a_copy_is_counted_by_the_next),
        ISOLATED_TEST(
            after_a_batch_without_a_copy_another_queue_s_counts_wait_for_the_pipeline_to_go),
        ISOLATED_TEST(a_counter_that_looks_unwritten_holds_up_nothing),
        ISOLATED_TEST(work_that_never_finishes_is_reported),
        ISOLATED_TEST(a_sample_that_holds_other_work_is_not_used),
        ISOLATED_TEST(however_many_programs_are_due_under_one_batch_in_100_holds_a_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
