#include "collectors/cpu/tsc.h"

#include "collectors/core/process.h"
#include "profile/lock.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

/* Two readings this far apart give the rate to about ten parts in a million. */
#define SHORTEST_BASELINE_NS (VKP_SECOND_NS / 200)

typedef struct reading {
    uint64_t ticks;
    uint64_t ns;
    uint64_t spread_ticks; /* how far apart the two may really have been */
} reading;

static struct {
    pthread_mutex_t lock;
    bool trusted;
    reading baseline;
    uint64_t multiplier;
} calibration;

static void start_afresh(void)
{
    calibration = (typeof(calibration)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

/* The kernel keeps time with the counter only while it is steady, and equal on every core. */
static bool kernel_trusts_counter(void)
{
    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    char name[8] = "";
    int file = open("/sys/devices/system/clocksource/clocksource0/current_clocksource",
                    O_RDONLY | O_CLOEXEC);
    bool trusted = file >= 0 && read(file, name, sizeof name - 1) > 0 && !strcmp(name, "tsc\n");
    if (file >= 0)
        close(file);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return trusted && vkp_tsc_ticks();
}

/* The tightest of a few tries, since the thread may be interrupted in any one. */
static reading read_both_clocks(void)
{
    reading best = {.spread_ticks = UINT64_MAX};
    for (int try = 0; try < 4; try++) {
        uint64_t before = vkp_tsc_ticks(), ns = vkp_monotonic_ns();
        uint64_t spread = vkp_tsc_ticks() - before;
        if (spread < best.spread_ticks)
            best = (reading){before + spread / 2, ns, spread};
    }
    return best;
}

static void begin_baseline(void)
{
    calibration.trusted = kernel_trusts_counter();
    calibration.baseline = calibration.trusted ? read_both_clocks() : (reading){.ns = 1};
}

static void update_rate(reading now)
{
    const reading *then = &calibration.baseline;
    uint64_t ns = now.ns - then->ns, ticks = now.ticks - then->ticks;
    if (ns < SHORTEST_BASELINE_NS || (now.spread_ticks + then->spread_ticks) * 10000 > ticks)
        return;

    /* A counter slower than 1 GHz does not fit the multiplier, and is not used. */
    double rate = (double)ns / (double)ticks * 0x1p64, known = (double)calibration.multiplier;
    if (rate < 0x1p64 &&
        (!calibration.multiplier || (rate > known * 0.999 && rate < known * 1.001))) {
        calibration.multiplier = (uint64_t)rate;
        /* The baseline moves on, so that the rate follows the system's as that is steered. */
        if (ns > 60 * VKP_SECOND_NS)
            calibration.baseline = now;
        return;
    }
    /* The machine slept or moved, or the kernel has given up on the counter. */
    calibration.multiplier = 0;
    begin_baseline();
}

vkp_tsc_scale vkp_tsc_calibrate(void)
{
    vkp_tsc_scale scale = {0};
    vkp_lock(&calibration.lock);
    if (!calibration.baseline.ns)
        begin_baseline();
    if (calibration.trusted) {
        reading now = read_both_clocks();
        update_rate(now);
        scale.multiplier = calibration.multiplier;
        scale.offset_ns = now.ns - vkp_tsc_to_ns(&scale, now.ticks);
    }
    vkp_unlock(&calibration.lock);
    return scale;
}
