/* cmocka, and what the unit tests share. */
#ifndef VKP_TESTS_UNIT_TEST_H
#define VKP_TESTS_UNIT_TEST_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

#include <cmocka.h>

/* A test that runs in a forked child, with a new segment and a VKPULSE_DIR of its own. */
#define ISOLATED_TEST(function)                                      \
    {                                                                \
#function, test_run_isolated, NULL, NULL, (void *)(function) \
    }

void test_run_isolated(void **function);

/* Has `prepare` called first in the child of each isolated test from now on. */
void test_before_each_isolated(void (*prepare)(void));

/* Runs a function in a child that then exits with 0, and in which a failed assertion aborts. */
pid_t test_fork(void (*function)(void));

/* Waits for a child, and fails unless it exited with 0. */
void test_join(pid_t child);

/* A path in the test's own temporary folder. It lasts until the next call. */
const char *test_path(const char *name);

/* The next of a seeded sequence of numbers below `bound`. */
uint64_t test_random(uint64_t *state, uint64_t bound);

#define assert_near(value, expected, tolerance) \
    test_assert_near((double)(value), (double)(expected), (tolerance), __FILE__, __LINE__)

void test_assert_near(double value, double expected, double tolerance, const char *file, int line);

#endif
