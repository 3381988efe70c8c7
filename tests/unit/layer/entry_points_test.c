/* The fake driver under a layer that offers aliases, deferred ray tracing, and slow objects. */
#include "tests/unit/gpu/program.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

static struct {
    int core_calls, alias_calls;
    VkPipeline *deferred;
    uint32_t joins_left;
    bool is_signalled;
} below;

static void core_barrier(void)
{
    below.core_calls++;
}

static void alias_barrier(void)
{
    below.alias_calls++;
}

static void nothing(void)
{
}

static VkResult create_rays(VkDevice device, VkDeferredOperationKHR operation, void *cache,
                            uint32_t count, const void *infos, const void *allocator,
                            VkPipeline *pipelines)
{
    (void)device, (void)cache, (void)count, (void)infos, (void)allocator;
    *pipelines = operation ? VK_NULL_HANDLE : (VkPipeline)8;
    below.deferred = pipelines;
    return operation ? VK_OPERATION_DEFERRED_KHR : VK_SUCCESS;
}

static VkResult join(void)
{
    if (!--below.joins_left)
        *below.deferred = (VkPipeline)16;
    return VK_THREAD_DONE_KHR;
}

static VkResult deferred_result(void)
{
    return below.joins_left ? VK_NOT_READY : VK_SUCCESS;
}

static VkResult look(void)
{
    return below.is_signalled ? VK_SUCCESS : VK_TIMEOUT;
}

static VkResult read_counter(VkDevice device, VkSemaphore semaphore, uint64_t *value)
{
    (void)device, (void)semaphore;
    *value = below.is_signalled;
    return VK_SUCCESS;
}

static PFN_vkVoidFunction proc_addr(VkInstance instance, const char *name)
{
    static const struct {
        const char *name;
        void *function;
    } added[] = {{"vkGetDeviceProcAddr", proc_addr},
                 {"vkCmdPipelineBarrier2", core_barrier},
                 {"vkCmdPipelineBarrier2KHR", alias_barrier},
                 {"vkCreateRayTracingPipelinesKHR", create_rays},
                 {"vkCmdTraceRaysKHR", nothing},
                 {"vkCmdDrawOfTomorrow", nothing},
                 {"vkDeferredOperationJoinKHR", join},
                 {"vkGetDeferredOperationResultKHR", deferred_result},
                 {"vkWaitForFences", look},
                 {"vkWaitSemaphores", look},
                 {"vkGetSemaphoreCounterValue", read_counter}};
    for (size_t i = 0; i < sizeof added / sizeof *added; i++) {
        if (!strcmp(name, added[i].name))
            return (PFN_vkVoidFunction)added[i].function;
    }
    return fake_proc_addr(instance, name);
}

static void start_with_extension(const char *extension)
{
    volkInitializeCustom(vkp_vulkan_loader(proc_addr));
    vkCreateInstance(&(VkInstanceCreateInfo){0}, NULL, &program.instance);
    volkLoadInstance(program.instance);
    VkPhysicalDevice physical;
    vkEnumeratePhysicalDevices(program.instance, &(uint32_t){1}, &physical);
    VkDeviceCreateInfo info = {.enabledExtensionCount = 1, .ppEnabledExtensionNames = &extension};
    assert_int_equal(vkCreateDevice(physical, &info, NULL, &program.device), VK_SUCCESS);
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
}

static void an_alias_is_called_only_if_its_extension_is_on(void)
{
    start_with_extension(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    vkCmdPipelineBarrier2(primary(0), &(VkDependencyInfo){0});
    assert_int_equal(below.core_calls, 1);
    start_with_extension(VK_KHR_SYNCHRONIZATION_2_EXTENSION_NAME);
    vkCmdPipelineBarrier2KHR(primary(0), &(VkDependencyInfo){0});
    assert_int_equal(below.alias_calls, 1);
}

/* Its array is gone before it asks for the result. */
static VkPipeline make_rays(VkDeferredOperationKHR operation)
{
    VkRayTracingPipelineCreateInfoKHR info = {
        .stageCount = 1, .pStages = &(VkPipelineShaderStageCreateInfo){.pName = "main"}};
    VkPipeline *array = malloc(sizeof(VkPipeline));
    below.joins_left = operation ? 2 : 0;
    vkCreateRayTracingPipelinesKHR(program.device, operation, NULL, 1, &info, NULL, array);
    while (below.joins_left)
        vkDeferredOperationJoinKHR(program.device, operation);
    VkPipeline made = *array;
    free(array);
    assert_int_equal(vkGetDeferredOperationResultKHR(program.device, operation), VK_SUCCESS);
    return made;
}

static void a_deferred_pipeline_has_the_name_of_a_direct_one_and_is_one_compile(void)
{
    start_with_extension(VK_KHR_RAY_TRACING_PIPELINE_EXTENSION_NAME);
    VkPipeline made[] = {make_rays(VK_NULL_HANDLE), make_rays((VkDeferredOperationKHR)8)};
    for (int i = 0; i < 2; i++) {
        VkCommandBuffer commands = primary(0);
        vkCmdBindPipeline(commands, VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR, made[i]);
        vkCmdTraceRaysKHR(commands, NULL, NULL, NULL, NULL, 1, 1, 1);
        run(commands);
    }
    vkQueueWaitIdle(program.queue);
    assert_memory_equal(node_at(VKP_FAMILY_GPU_PIPELINE, "*/*")->name, "ray tracing ", 12);
    assert_int_equal(pipeline("*").calls, 2);
    assert_int_equal(node_at(VKP_FAMILY_PIPELINE_COMPILE, "")->timing->calls, 2);
}

static void poll_fence(void)
{
    vkWaitForFences(program.device, 1, &(VkFence){(VkFence)8}, VK_TRUE, 0);
}

static void poll_semaphore(void)
{
    VkSemaphore semaphore = (VkSemaphore)16;
    vkWaitSemaphores(program.device,
                     &(VkSemaphoreWaitInfo){.semaphoreCount = 1, .pSemaphores = &semaphore}, 0);
}

static void poll_counter(void)
{
    vkGetSemaphoreCounterValue(program.device, (VkSemaphore)24, &(uint64_t){0});
}

static uint64_t waits_after(void (*poll)(void), int polls, const char *call)
{
    for (int i = 1; i <= polls; i++) {
        below.is_signalled = i == polls;
        poll();
    }
    const vkp_node *waits = node_at(VKP_FAMILY_WAIT, call);
    return waits && waits->timing ? waits->timing->calls : 0;
}

/* A busy machine may break a spin near its end, so it has many tries. */
static void assert_spin_waits(void (*poll)(void), const char *call)
{
    uint64_t before = waits_after(poll, 0, call), after = before;
    assert_int_equal(waits_after(poll, 3, call), before);
    for (int tries = 0; tries < 1000 && after == before; tries++)
        after = waits_after(poll, 100, call);
    assert_int_equal(after, before + 1);
}

static void each_way_to_spin_is_one_wait_and_a_few_polls_are_none(void)
{
    start_with_extension(VK_KHR_TIMELINE_SEMAPHORE_EXTENSION_NAME);
    assert_spin_waits(poll_fence, "fence");
    assert_spin_waits(poll_semaphore, "semaphore");
    assert_spin_waits(poll_counter, "semaphore");
}

static void *wait_for_fence(void *device)
{
    vkWaitForFences(device, 1, &(VkFence){(VkFence)8}, VK_TRUE, UINT64_MAX);
    return NULL;
}

static void *record_and_wait(void *taken_over)
{
    program = *(struct program *)taken_over;
    ended(primary(0));
    return wait_for_fence(program.device);
}

static uint64_t waits_after_thread(void *(*function)(void *), void *argument)
{
    pthread_t thread;
    assert_int_equal(pthread_create(&thread, NULL, function, argument), 0);
    pthread_join(thread, NULL);
    return waits_after(NULL, 0, "fence");
}

static void once_there_are_frames_a_thread_that_only_waits_does_not_count(void)
{
    start_with_extension(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    assert_int_equal(waits_after_thread(wait_for_fence, program.device), 1);
    vkQueuePresentKHR(program.queue, &(VkPresentInfoKHR){0});
    assert_int_equal(waits_after_thread(wait_for_fence, program.device), 1);
    assert_int_equal(waits_after_thread(record_and_wait, &program), 2);
    wait_for_fence(program.device);
    assert_int_equal(waits_after(NULL, 0, "fence"), 3);
}

static void a_draw_that_is_newer_than_we_are_is_passed_on_with_a_warning(void)
{
    start_with_extension(VK_KHR_SWAPCHAIN_EXTENSION_NAME);
    FILE *said = freopen(test_path("said"), "w+", stderr);
    assert_non_null(vkGetDeviceProcAddr(program.device, "vkCmdDraw"));
    assert_null(vkGetDeviceProcAddr(program.device, "vkCmdDrawThatIsNotEnabled"));
    assert_ptr_equal(vkGetDeviceProcAddr(program.device, "vkCmdDrawOfTomorrow"), nothing);
    char line[128] = "";
    rewind(said);
    assert_non_null(fgets(line, sizeof line, said));
    assert_non_null(strstr(line, "vkCmdDrawOfTomorrow is newer"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(an_alias_is_called_only_if_its_extension_is_on),
        ISOLATED_TEST(a_draw_that_is_newer_than_we_are_is_passed_on_with_a_warning),
        ISOLATED_TEST(a_deferred_pipeline_has_the_name_of_a_direct_one_and_is_one_compile),
        ISOLATED_TEST(each_way_to_spin_is_one_wait_and_a_few_polls_are_none),
        ISOLATED_TEST(once_there_are_frames_a_thread_that_only_waits_does_not_count),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
