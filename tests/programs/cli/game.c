/*
 * Frames of nested sections that do arithmetic, so that a busy machine slows them as it would a
 * real program's:
 *
 *   game FRAMES STEPS [PERCENT [STALLED_FRAME]]
 *
 * A frame is ten times STEPS steps, of which update/physics/collide has two, or PERCENT more.
 * In the stalled frame, update/audio sleeps for 50 ms and twice the run so far, so that it stands
 * out however busy the machine is.
 */
#include <stdlib.h>
#include <unistd.h>
#include <vkpulse/vkpulse.h>

static volatile uint64_t result = 1;
static uint64_t start_ns;

/* Each call does up to a tenth more or less than it is asked to. */
static void work(long steps)
{
    uint64_t value = result;
    for (steps += steps * ((long)(value >> 33) % 21 - 10) / 100; steps; steps--)
        value = (value ^ value >> 29) * 0xbf58476d1ce4e5b9 + 1;
    result = value;
}

static void update(long steps, long percent, bool stalls)
{
    VKP_FUNCTION();
    VKP_BEGIN("physics");
    VKP_BEGIN("integrate");
    work(2 * steps);
    VKP_NEXT("collide");
    work(2 * steps * (100 + percent) / 100);
    VKP_END();
    VKP_NEXT("audio");
    work(steps);
    if (stalls)
        usleep(50000 + 2 * (vkp_now_ns() - start_ns) / 1000);
    VKP_END();
}

static void render(long steps)
{
    VKP_FUNCTION();
    work(steps);
    VKP_SCOPE("cull");
    work(4 * steps);
}

int main(int count, char **arguments)
{
    long numbers[] = {0, 0, 0, -1};
    for (int i = 1; i < count && i <= 4; i++)
        numbers[i - 1] = strtol(arguments[i], NULL, 10);
    result = (uint64_t)getpid();
    start_ns = vkp_now_ns();
    VKP_BEGIN("load");
    work(100 * numbers[1]);
    VKP_END();
    for (long frame = 0; frame < numbers[0]; frame++) {
        vkp_frame_begin();
        render(numbers[1]);
        update(numbers[1], numbers[2], frame == numbers[3]);
        vkp_frame_end();
    }
    return 0;
}
