/* A program that closes its descriptors, or flushes its streams, while a thread of ours writes. */
#include "tests/unit/test.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

static bool holds_up, holds_up_streams;
static sem_t held_up, released, flushed;

int real_fchmod(int descriptor, mode_t mode) __asm__("__real_fchmod");
int held_up_fchmod(int descriptor, mode_t mode) __asm__("__wrap_fchmod");
int real_fclose(FILE *stream) __asm__("__real_fclose");
int held_up_fclose(FILE *stream) __asm__("__wrap_fclose");

static void hold_up(void)
{
    sem_post(&held_up);
    sem_wait(&released);
}

/* It comes between the opening of a report's draft and its writing. */
int held_up_fchmod(int descriptor, mode_t mode)
{
    if (gettid() != getpid() && __atomic_exchange_n(&holds_up, false, __ATOMIC_ACQ_REL))
        hold_up();
    return real_fchmod(descriptor, mode);
}

int held_up_fclose(FILE *stream)
{
    if (gettid() != getpid() && holds_up_streams)
        hold_up();
    return real_fclose(stream);
}

static void assert_only_the_report_is_written(const int *own, int count)
{
    struct stat status;
    for (int i = 0; i < count; i++) {
        assert_int_equal(fstat(own[i], &status), 0);
        assert_int_equal(status.st_size, 0);
    }
    assert_int_equal(stat(test_path("report"), &status), 0);
    assert_true(status.st_size > 0);
}

static void a_periodic_report_never_lands_in_a_file_of_the_programs(void)
{
    holds_up = true;
    assert_true(vkp_report_every(test_path("report"), 0.1));
    sem_wait(&held_up);
    closefrom(3);
    int own[16];
    for (int i = 0; i < 16; i++)
        own[i] = open(test_path("the program's own"), O_CREAT | O_WRONLY, 0600);
    sem_post(&released);
    vkp_report_every(NULL, 0);
    assert_only_the_report_is_written(own, 16);
}

static void *flush_on_request(void *unused)
{
    while (!sem_wait(&held_up)) {
        fflush(NULL);
        sem_post(&flushed);
        sem_post(&released);
    }
    return unused;
}

static void a_program_that_flushes_every_stream_flushes_no_report(void)
{
    close(STDIN_FILENO);
    int own = open(test_path("the program's own"), O_CREAT | O_WRONLY, 0600);
    holds_up_streams = true;
    pthread_t flusher;
    assert_int_equal(pthread_create(&flusher, NULL, flush_on_request, NULL), 0);
    assert_true(vkp_report_every(test_path("report"), 0.1));
    sem_wait(&flushed);
    vkp_report_every(NULL, 0);
    assert_only_the_report_is_written(&own, 1);
}

int main(void)
{
    sem_init(&held_up, 0, 0);
    sem_init(&released, 0, 0);
    sem_init(&flushed, 0, 0);
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(a_periodic_report_never_lands_in_a_file_of_the_programs),
        ISOLATED_TEST(a_program_that_flushes_every_stream_flushes_no_report),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
