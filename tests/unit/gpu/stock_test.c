#include "collectors/gpu/stock.h"
#include "tests/unit/gpu/interrupt.h"
#include "tests/unit/test.h"

#include <pthread.h>

enum {
    THREADS = 4,
    HELD = 3
};

typedef struct object {
    vkp_stocked stocked;
    volatile uint32_t holders;
} object;

static vkp_stock stock;

static object *take(uint32_t most)
{
    return vkp_stock_take(&stock, sizeof(object), most);
}

static void add_holders(void *finished, void *sum)
{
    *(uint32_t *)sum += ((object *)finished)->holders;
}

static void objects_are_made_up_to_the_limit_and_come_back_as_they_were_left(void)
{
    object *objects[1000];
    for (uint32_t i = 0; i < 1000; i++) {
        objects[i] = take(1000);
        assert_int_equal(objects[i]->stocked.number, i);
        assert_int_equal(objects[i]->holders, 0);
        assert_int_equal((uintptr_t)objects[i] % 128, 0);
        objects[i]->holders = i;
    }
    assert_null(take(1000));
    for (uint32_t i = 1000; i--;)
        vkp_stock_return(&stock, objects[i]);
    for (uint32_t i = 0; i < 500; i++)
        assert_int_equal(take(1000)->holders, i);
    uint32_t sum = 0;
    vkp_stock_finish(&stock, add_holders, &sum);
    assert_int_equal(sum, 999 * 1000 / 2);
}

static object *hold(void)
{
    object *held = take(UINT32_MAX);
    assert_int_equal(held->holders++, 0);
    return held;
}

static void let_go(object *held)
{
    held->holders--;
    vkp_stock_return(&stock, held);
}

static void *churn(void *unused)
{
    for (int round = 0; round < 50000; round++) {
        object *held[HELD];
        for (int i = 0; i < HELD; i++)
            held[i] = hold();
        for (int i = 0; i < HELD; i++)
            let_go(held[i]);
    }
    return unused;
}

static void threads_never_share_an_object_and_lose_none(void)
{
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++)
        pthread_create(&threads[i], NULL, churn, NULL);
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    uint32_t spares = 0;
    while (take(0))
        spares++;
    assert_int_equal(spares, stock.made);
    assert_in_range(spares, HELD, THREADS * HELD);
}

static void take_and_return(void)
{
    let_go(hold());
}

/* The first spare stays the first, but has another below it. */
static void swap_the_second_spare(void)
{
    static object *kept;
    object *first = hold(), *second = hold();
    if (kept)
        let_go(kept);
    kept = second;
    let_go(first);
}

static void a_take_that_is_interrupted_notices_that_the_spares_have_changed(void)
{
    object *objects[4] = {hold(), hold(), hold(), hold()};
    for (int i = 0; i < 4; i++)
        let_go(objects[i]);
    interrupt_often(take_and_return, swap_the_second_spare);
    assert_int_equal(stock.made, 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(objects_are_made_up_to_the_limit_and_come_back_as_they_were_left),
        ISOLATED_TEST(threads_never_share_an_object_and_lose_none),
        ISOLATED_TEST(a_take_that_is_interrupted_notices_that_the_spares_have_changed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
