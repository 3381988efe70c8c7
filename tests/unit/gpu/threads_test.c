/* Threads that record commands do not wait for each other. */
#include "collectors/gpu/sample.h"
#include "collectors/layer/objects.h"
#include "tests/unit/gpu/program.h"

#include <unistd.h>

#define SOUGHT_ID 1

static __thread struct {
    const pthread_mutex_t *allowed;
    uint32_t of_allowed, of_others;
} locks;

static __thread void (*after_finding_sample)(void);

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_pthread_mutex_lock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex);

int __wrap_pthread_mutex_lock(pthread_mutex_t *mutex)
{
    ++*(mutex == locks.allowed ? &locks.of_allowed : &locks.of_others);
    return __real_pthread_mutex_lock(mutex);
}

void *__real_vkp_handles_get(vkp_handles *handles, uint64_t handle);
void *__wrap_vkp_handles_get(vkp_handles *handles, uint64_t handle);

void *__wrap_vkp_handles_get(vkp_handles *handles, uint64_t handle)
{
    void *found = __real_vkp_handles_get(handles, handle);
    void (*cut_in)(void) = after_finding_sample;
    if (cut_in && handle == SOUGHT_ID) {
        after_finding_sample = NULL;
        cut_in();
    }
    return found;
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static void scoped_dispatch(VkCommandBuffer commands)
{
    assert_int_equal(vkp_gpu_begin(commands), VKP_OK);
    vkCmdDispatch(commands, 1, 1, 1);
    vkp_gpu_end(commands);
}

static void recording_takes_no_lock_but_a_sample_s_own(void)
{
    setenv("VKPULSE_STAMP_BUDGET", "unlimited", 1);
    start();
    VkPipeline bound = named_pipeline("bound");
    VkCommandBuffer large = primary(0), small = primary(0), inner = secondary(0);
    vkp_begin("scope");
    scoped_dispatch(large); /* a name is registered when it is first seen */
    vkp_sample_create(program.device, 1, "sample");
    vkp_gpu_sample *sample = vkp_handles_get(&vkp_device_of(program.device)->gpu.samples, 1);
    locks = (typeof(locks)){.allowed = &sample->lock};

    labelled_dispatch(again(small, 0), "small", 2);
    labelled_dispatch(again(inner, 0), "inner", 3);
    ended(inner);
    /* The later rounds give queries back. */
    for (int labels = 3000; labels; labels /= 100) {
        again(large, 0);
        for (int i = 0; i < labels; i++)
            labelled_dispatch(large, "many", 1);
        ended(large);
    }
    scoped_dispatch(again(large, 0));
    assert_int_equal(vkp_sample_begin(large, 1), VKP_OK);
    vkCmdBindPipeline(large, VK_PIPELINE_BIND_POINT_COMPUTE, bound);
    vkCmdDispatch(large, 4, 1, 1);
    assert_int_equal(vkp_sample_end(large, 1), VKP_OK);
    begin_pass(large, 0, 0);
    vkCmdDraw(large, 5, 1, 0, 0);
    vkCmdEndRendering(large);
    vkCmdExecuteCommands(large, 1, &inner);
    ended(large);
    ended(small);
    assert_int_equal(locks.of_allowed, 2);
    assert_int_equal(locks.of_others, 0);

    assert_int_equal(fake.query_pools, 3);
    SUBMIT(small);
    assert_int_equal(fake.added_buffers, 0);
    SUBMIT(large);
    assert_section("small", 1, 2);
    assert_section("inner", 1, 3);
    assert_section("sample/bound", 1, 4);
}

static struct program other_program;
static VkCommandBuffer other_commands;

static void *record_other(void *unused)
{
    program = other_program;
    other_commands = primary(0);
    labelled_dispatch(other_commands, "other", 5);
    ended(other_commands);
    return unused;
}

static void let_another_thread_record(void)
{
    fake.in_query_pool = fake.in_memory = NULL;
    pthread_t thread;
    pthread_create(&thread, NULL, record_other, NULL);
    pthread_join(thread, NULL);
}

static void overtake(void (**in_driver)(void))
{
    start();
    other_program = program;
    use_queue(FAKE_GRAPHICS_FAMILY, 0, 0);
    *in_driver = let_another_thread_record;
    alarm(60);
    VkCommandBuffer commands = primary(0);
    labelled_dispatch(commands, "stalled", 7);
    fake.holds_work = true;
    run(commands);
    SUBMIT(other_commands);
    fake_run(program.queue);
    vkQueueWaitIdle(program.queue);
    assert_section("stalled", 1, 7);
    assert_section("other", 1, 5);
    assert_int_equal(fake.added_buffers, 0);
    vkDestroyCommandPool(program.device, other_program.pool, NULL);
    stop();
    assert_int_equal(fake.objects, 0);
}

static void a_thread_that_stalls_while_the_driver_makes_queries_holds_up_no_other(void)
{
    overtake(&fake.in_query_pool);
}

static void a_thread_that_stalls_while_the_driver_allocates_memory_holds_up_no_other(void)
{
    overtake(&fake.in_memory);
}

static void destroy_it(void)
{
    vkp_sample_destroy(program.device, SOUGHT_ID);
}

static void give_its_memory_to_another(void)
{
    destroy_it();
    vkp_sample_create(program.device, SOUGHT_ID + 1, "another");
}

static void a_sample_that_is_destroyed_just_as_it_is_found_is_unknown(void)
{
    start();
    for (int reused = 0; reused <= 1; reused++) {
        vkp_sample_create(program.device, SOUGHT_ID, "sought");
        VkCommandBuffer commands = primary(0);
        after_finding_sample = reused ? give_its_memory_to_another : destroy_it;
        assert_int_equal(vkp_sample_begin(commands, SOUGHT_ID), VKP_ERROR_UNKNOWN_ID);
    }
    const vkp_stock *stock = &vkp_device_of(program.device)->gpu.sample_stock;
    assert_int_equal(stock->made, 1);
    vkp_sample_create(program.device, SOUGHT_ID, "beside the other");
    assert_int_equal(stock->made, 2);
    stop();
}

static bool is_done;

/* Its memory serves the two ids in turn. Only the second is ever begun. */
static void *make_and_destroy_samples(void *given)
{
    program = *(struct program *)given;
    VkCommandBuffer commands = primary(0);
    for (int i = 0; i < 20000; i++) {
        vkp_sample_create(program.device, 1, "first");
        vkp_sample_destroy(program.device, 1);
        vkp_sample_create(program.device, 2, "second");
        vkp_sample_begin(commands, 2);
        vkp_sample_end(commands, 2);
        again(commands, 0);
        vkp_sample_destroy(program.device, 2);
    }
    VKP_STORE(is_done, true);
    return NULL;
}

static void a_sample_that_another_thread_destroys_is_never_mistaken_for_the_next(void)
{
    start();
    pthread_t thread;
    pthread_create(&thread, NULL, make_and_destroy_samples, &program);
    while (!VKP_LOAD(is_done)) {
        vkp_sample_info info;
        vkp_status status = vkp_sample_describe(program.device, 1, &info);
        assert_true(status == VKP_OK ? info.state == VKP_SAMPLE_INITIALISED
                                     : status == VKP_ERROR_UNKNOWN_ID);
    }
    pthread_join(thread, NULL);
    assert_in_range(vkp_device_of(program.device)->gpu.sample_stock.made, 1, 2);
    stop();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(recording_takes_no_lock_but_a_sample_s_own),
        ISOLATED_TEST(a_thread_that_stalls_while_the_driver_makes_queries_holds_up_no_other),
        ISOLATED_TEST(a_thread_that_stalls_while_the_driver_allocates_memory_holds_up_no_other),
        ISOLATED_TEST(a_sample_that_is_destroyed_just_as_it_is_found_is_unknown),
        ISOLATED_TEST(a_sample_that_another_thread_destroys_is_never_mistaken_for_the_next),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
