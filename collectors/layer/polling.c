#include "collectors/layer/polling.h"

static bool continues(vkp_polling *polling, uint64_t now_ns, uint64_t (*cpu_ns)(void))
{
    int64_t gap_ns = (int64_t)(now_ns - polling->last_ns);
    if (gap_ns > VKP_SPIN_GAP_NS && polling->polls == VKP_SPIN_POLLS) {
        uint64_t absent_ns = now_ns - cpu_ns();
        gap_ns -= (int64_t)(absent_ns - polling->absent_ns);
        polling->absent_ns = absent_ns;
    }
    return gap_ns <= VKP_SPIN_GAP_NS;
}

uint64_t vkp_polling_note(vkp_polling *polling, uint64_t object, bool is_done, uint64_t now_ns,
                          uint64_t (*cpu_ns)(void))
{
    if (polling->object != object || !continues(polling, now_ns, cpu_ns))
        *polling = (vkp_polling){object, .start_ns = now_ns};
    if (is_done) {
        uint64_t start_ns = polling->polls == VKP_SPIN_POLLS ? polling->start_ns : 0;
        *polling = (vkp_polling){0};
        return start_ns;
    }
    polling->last_ns = now_ns;
    if (polling->polls < VKP_SPIN_POLLS && ++polling->polls == VKP_SPIN_POLLS)
        polling->absent_ns = now_ns - cpu_ns();
    return 0;
}
