/* A program that closes its descriptors while a thread of ours is using one. */
#include "tests/unit/test.h"

#include <fcntl.h>
#include <semaphore.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

static bool holds_up;
static sem_t held_up, released;

int real_fchmod(int descriptor, mode_t mode) __asm__("__real_fchmod");
int held_up_fchmod(int descriptor, mode_t mode) __asm__("__wrap_fchmod");

/* It comes between the opening of a report's draft and its writing. */
int held_up_fchmod(int descriptor, mode_t mode)
{
    if (gettid() != getpid() && __atomic_exchange_n(&holds_up, false, __ATOMIC_ACQ_REL)) {
        sem_post(&held_up);
        sem_wait(&released);
    }
    return real_fchmod(descriptor, mode);
}

static void a_periodic_report_never_lands_in_a_file_of_the_programs(void)
{
    sem_init(&held_up, 0, 0);
    sem_init(&released, 0, 0);
    holds_up = true;
    assert_true(vkp_report_every(test_path("report"), 0.1));
    sem_wait(&held_up);
    closefrom(3);
    int own[16];
    for (int i = 0; i < 16; i++)
        own[i] = open(test_path("the program's own"), O_CREAT | O_WRONLY, 0600);
    sem_post(&released);
    vkp_report_every(NULL, 0);

    struct stat status;
    for (int i = 0; i < 16; i++) {
        assert_int_equal(fstat(own[i], &status), 0);
        assert_int_equal(status.st_size, 0);
    }
    assert_int_equal(stat(test_path("report"), &status), 0);
    assert_true(status.st_size > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_periodic_report_never_lands_in_a_file_of_the_programs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
