/* Programs that leave without destroying anything. */
#include "collectors/gpu/queue.h"
#include "collectors/layer/objects.h"
#include "tests/unit/gpu/program.h"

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

/* As a signal handler does that calls exit() on a thread which was collecting. */
static void an_exit_does_not_hang_on_a_lock_that_its_own_thread_holds(void)
{
    start();
    finish_work_unnoticed();
    pthread_mutex_lock(&vkp_device_of(program.device)->gpu.queues->collect_lock);
    alarm(20);
    exit(0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(results_are_read_before_the_exit_handler_of_a_driver_that_was_loaded_late),
        ISOLATED_TEST(an_exit_does_not_hang_on_a_lock_that_its_own_thread_holds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
