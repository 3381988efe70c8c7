#include "collectors/gpu/handles.h"
#include "tests/unit/gpu/interrupt.h"
#include "tests/unit/test.h"

#include <unistd.h>

enum {
    KEYS = 500
};

static vkp_handles handles;

static void it_agrees_with_an_array(void)
{
    static char objects[KEYS], present[KEYS];
    uint64_t random = 1;
    for (int i = 0; i < 100000; i++) {
        uint64_t key = test_random(&random, KEYS);
        assert_ptr_equal(vkp_handles_get(&handles, key * 64), present[key] ? &objects[key] : NULL);
        bool adds = test_random(&random, 2);
        if (adds)
            assert_int_equal(vkp_handles_add(&handles, key * 64, &objects[key]), !present[key]);
        else
            assert_int_equal(vkp_handles_remove(&handles, key * 64) != NULL, present[key]);
        present[key] = (char)adds;
    }
    vkp_handles_finish(&handles, NULL);
}

/* Each thread's own handles must stay in sight while the other moves them about. */
static void *churn(void *first)
{
    for (int round = 0; round < 300; round++) {
        for (char *key = first; key < (char *)first + KEYS; key++)
            vkp_handles_add(&handles, (uintptr_t)key, key);
        for (char *key = first; key < (char *)first + KEYS; key++) {
            if (vkp_handles_get(&handles, (uintptr_t)key) != key)
                return key;
            vkp_handles_remove(&handles, (uintptr_t)key);
        }
    }
    return NULL;
}

static void a_look_up_is_right_while_another_thread_changes_the_map(void)
{
    static char keys[2][KEYS];
    pthread_t thread;
    pthread_create(&thread, NULL, churn, keys[0]);
    void *missed = churn(keys[1]), *missed_by_other;
    pthread_join(thread, &missed_by_other);
    assert_null(missed);
    assert_null(missed_by_other);
}

static uint64_t crowd[8];
static volatile uint32_t sought;

static void seek_the_next(void)
{
    sought = (sought + 1) % 8;
    assert_ptr_equal(vkp_handles_get(&handles, crowd[sought]), &crowd[sought]);
}

/* Each goes to a new place, and whatever stood behind it moves up. */
static void move_the_others(void)
{
    static uint64_t random = 1;
    for (uint32_t i = 0; i < 8; i++) {
        if (i == sought && crowd[i])
            continue;
        vkp_handles_remove(&handles, crowd[i]);
        crowd[i] = test_random(&random, UINT32_MAX) * 8 + i + 1;
        vkp_handles_add(&handles, crowd[i], &crowd[i]);
    }
}

static void a_look_up_finds_an_entry_that_moves_behind_it(void)
{
    move_the_others();
    interrupt_often(seek_the_next, move_the_others);
}

static void a_look_up_does_not_wait_for_a_thread_that_stalls_in_a_change(void)
{
    move_the_others();
    pthread_mutex_lock(&handles.lock);
    alarm(20);
    seek_the_next();
    assert_null(vkp_handles_get(&handles, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(it_agrees_with_an_array),
        ISOLATED_TEST(a_look_up_is_right_while_another_thread_changes_the_map),
        ISOLATED_TEST(a_look_up_finds_an_entry_that_moves_behind_it),
        ISOLATED_TEST(a_look_up_does_not_wait_for_a_thread_that_stalls_in_a_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
