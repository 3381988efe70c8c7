#include "collectors/layer/polling.h"
#include "tests/unit/test.h"

#define MICROSECOND UINT64_C(1000)

static vkp_polling polling;
static uint64_t now_ns = 1, used_ns, cpu_readings;

static uint64_t cpu_ns(void)
{
    cpu_readings++;
    return used_ns;
}

static void work(uint64_t microseconds)
{
    now_ns += microseconds * MICROSECOND;
    used_ns += microseconds * MICROSECOND;
}

static void fail_polls(uint64_t object, int count, uint64_t microseconds_after)
{
    while (count--) {
        assert_int_equal(vkp_polling_note(&polling, object, false, now_ns, cpu_ns), 0);
        work(microseconds_after);
    }
}

/* How many microseconds of waiting the poll ends. */
static uint64_t succeed(uint64_t object)
{
    uint64_t start_ns = vkp_polling_note(&polling, object, true, now_ns, cpu_ns);
    return start_ns ? (now_ns - start_ns) / MICROSECOND : 0;
}

static void a_spin_is_one_wait_from_its_first_poll(void)
{
    fail_polls(1, 1000, 50);
    assert_int_equal(succeed(1), 50000);
    assert_int_equal(succeed(1), 0);
}

static void polls_between_work_count_nothing_and_make_no_system_call(void)
{
    fail_polls(1, 1000, 200);
    assert_int_equal(succeed(1), 0);
    fail_polls(1, 3, 1);
    assert_int_equal(succeed(1), 0);
    for (uint64_t object = 1; object < 100; object++)
        fail_polls(object, 1, 1);
    assert_int_equal(succeed(99), 0);
    assert_int_equal(cpu_readings, 0);
}

static void preemption_is_part_of_a_spin_and_work_is_not(void)
{
    fail_polls(1, 100, 10);
    now_ns += 4000 * MICROSECOND;
    fail_polls(1, 100, 10);
    assert_int_equal(succeed(1), 6000);

    fail_polls(1, 100, 10);
    now_ns += 4000 * MICROSECOND;
    fail_polls(1, 100, 10);
    work(500);
    fail_polls(1, 20, 10);
    assert_int_equal(succeed(1), 200);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_spin_is_one_wait_from_its_first_poll),
        ISOLATED_TEST(polls_between_work_count_nothing_and_make_no_system_call),
        ISOLATED_TEST(preemption_is_part_of_a_spin_and_work_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
