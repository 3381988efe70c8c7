#include "collectors/layer/settings.h"

#include <ctype.h>

const char *const vkp_detail_names[] = {"submit", "pass", "draw"};

static vkp_detail read_detail(void)
{
    const char *text = getenv("VKPULSE_DETAIL");
    if (!text || !*text)
        return VKP_DETAIL_PASS;
    for (vkp_detail detail = 0; detail <= VKP_DETAIL_DRAW; detail++) {
        if (!strcmp(text, vkp_detail_names[detail]))
            return detail;
    }
    VKP_WARN_ONCE("VKPULSE_DETAIL is \"%s\", not submit, pass or draw; using pass", text);
    return VKP_DETAIL_PASS;
}

static bool read_statistics(void)
{
    const char *text = getenv("VKPULSE_STATISTICS");
    if (text && *text && strcmp(text, "0") != 0 && strcmp(text, "1") != 0)
        VKP_WARN_ONCE("VKPULSE_STATISTICS is \"%s\", not 0 or 1; using 0", text);
    return text && !strcmp(text, "1");
}

uint64_t vkp_gpu_settings_read_budget(uint64_t usual)
{
    const char *text = getenv("VKPULSE_STAMP_BUDGET");
    if (!text || !*text)
        return usual;
    if (!strcmp(text, "unlimited"))
        return 0;
    char *end;
    uint64_t budget = strtoull(text, &end, 10);
    if (isdigit((unsigned char)*text) && !*end && budget)
        return budget;
    VKP_WARN_ONCE("VKPULSE_STAMP_BUDGET is \"%s\", not a positive number or unlimited; using %u",
                  text, (unsigned)usual);
    return usual;
}

vkp_gpu_settings vkp_gpu_settings_read(void)
{
    return (vkp_gpu_settings){read_detail(), read_statistics()};
}
