/* Programs that leave without destroying anything. */
#include "tests/unit/gpu/program.h"

#include <sys/mman.h>
#include <unistd.h>

static void finish_work_unnoticed(void)
{
    fake.holds_work = true;
    VkCommandBuffer commands = primary(0);
    labelled_dispatch(commands, "last", 7);
    run(commands);
    fake_run(program.queue);
}

static void unmap_as_a_driver_may(void)
{
    assert_section("last", 1, 7);
}

static void results_are_read_before_the_exit_handler_of_a_driver_that_was_loaded_late(void)
{
    start();
    stop();
    atexit(unmap_as_a_driver_may);
    start();
    finish_work_unnoticed();
    exit(0);
}

static __thread uint32_t unlocks_left;

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
int __real_pthread_mutex_unlock(pthread_mutex_t *mutex);
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex);

/* As a signal handler does that calls exit() at this moment. */
int __wrap_pthread_mutex_unlock(pthread_mutex_t *mutex)
{
    if (unlocks_left && !--unlocks_left)
        exit(0);
    return __real_pthread_mutex_unlock(mutex);
}

__attribute__((visibility("default"))) const char *__tsan_default_options(void);

/* Else ThreadSanitizer sleeps for a second in each of many exits. */
const char *__tsan_default_options(void)
{
    return "atexit_sleep_ms=0";
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

static uint32_t unlock_to_exit_at;
static bool *reached_the_end;
static void (*programs_exit_handler)(void);

/* Collecting its last results takes a sample's lock, and registers a name. */
static void exit_in_the_middle(void)
{
    start();
    present();
    vkp_sample_create(program.device, 1, "sample");
    VkCommandBuffer first = primary(0), second = primary(0);
    vkp_sample_begin(first, 1);
    labelled_dispatch(first, "last", 7);
    vkp_sample_pause(first, 1);
    fake.holds_work = true;
    run(first);
    fake_run(program.queue);

    if (programs_exit_handler)
        atexit(programs_exit_handler);
    alarm(60);
    unlocks_left = unlock_to_exit_at;
    vkp_sample_continue(second, 1);
    vkp_sample_end(second, 1);
    vkp_begin("new");
    vkp_end();
    present();
    vkp_frame();
    VkPipeline compiled = named_pipeline("compiled");
    vkp_reset(0);
    run(second);
    *reached_the_end = true;
    unlocks_left = 0;
    vkDestroyPipeline(program.device, compiled, NULL);
    exit(0);
}

static void an_exit_does_not_hang_on_any_lock_that_its_own_thread_holds(void)
{
    reached_the_end = mmap(NULL, 1, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    while (!*reached_the_end) {
        unlock_to_exit_at++;
        test_join(test_fork(exit_in_the_middle));
    }
    assert_true(unlock_to_exit_at > 10);
}

static void wait_and_stop(void)
{
    vkQueueWaitIdle(program.queue);
    vkDestroySwapchainKHR(program.device, SWAPCHAIN, NULL);
    stop();
}

static void an_exit_handler_of_the_programs_may_wait_and_destroy_its_device(void)
{
    programs_exit_handler = wait_and_stop;
    an_exit_does_not_hang_on_any_lock_that_its_own_thread_holds();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(results_are_read_before_the_exit_handler_of_a_driver_that_was_loaded_late),
        ISOLATED_TEST(an_exit_does_not_hang_on_any_lock_that_its_own_thread_holds),
        ISOLATED_TEST(an_exit_handler_of_the_programs_may_wait_and_destroy_its_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
