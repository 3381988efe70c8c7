#include "tests/unit/test.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static char folder[PATH_MAX / 2];
static void (*prepare_isolated)(void), (*isolated)(void);

static void use_new_folder(void)
{
    const char *parent = getenv("TEST_TMPDIR");
    snprintf(folder, sizeof folder, "%s/vkpulse-test-XXXXXX", parent ? parent : P_tmpdir);
    if (!mkdtemp(folder) || setenv("VKPULSE_DIR", test_path("segments"), 1))
        abort();
}

__attribute__((constructor)) static void on_load(void)
{
    use_new_folder();
}

const char *test_path(const char *name)
{
    static char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return path;
}

/* Else it would go on to run the remaining tests in the child too. */
static void keep_cmocka_from_catching_failures(void)
{
    setenv("CMOCKA_TEST_ABORT", "1", 1);
    static const int faults[] = {SIGBUS, SIGFPE, SIGILL, SIGSEGV, SIGSYS};
    for (size_t i = 0; i < sizeof faults / sizeof *faults; i++)
        signal(faults[i], SIG_DFL);
}

pid_t test_fork(void (*function)(void))
{
    fflush(NULL);
    pid_t child = fork();
    assert_true(child >= 0);
    if (child)
        return child;
    if (!getenv("CMOCKA_TEST_ABORT"))
        keep_cmocka_from_catching_failures();
    function();
    fflush(NULL);
    _exit(0);
}

void test_join(pid_t child)
{
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_int_equal(status, 0);
}

void test_before_each_isolated(void (*prepare)(void))
{
    prepare_isolated = prepare;
}

static void prepare_and_run(void)
{
    if (prepare_isolated)
        prepare_isolated();
    isolated();
}

void test_run_isolated(void **function)
{
    use_new_folder();
    isolated = (void (*)(void))(*function);
    test_join(test_fork(prepare_and_run));
}

uint64_t test_random(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    uint64_t bits = (*state ^ *state >> 32) * 0x9e3779b97f4a7c15u;
    return (bits ^ bits >> 29) % bound;
}

void test_assert_near(double value, double expected, double tolerance, const char *file, int line)
{
    if (value >= expected - tolerance && value <= expected + tolerance)
        return;
    print_error("%s:%d: %.17g is not within %g of %.17g\n", file, line, value, tolerance, expected);
    _fail(file, line);
}
