#include "collectors/gpu/moments.h"

/* Secondaries that are executed many times multiply their events. */
#define STEPS_MAX (1 << 21)

static bool add_step(vkp_moments *flat, const vkp_gpu_event *event, const void *data)
{
    return flat->steps.count < STEPS_MAX && VKP_PUSH(flat->steps, (vkp_step){event, data});
}

/* A moment without a stamp or an excuse lies between work that we could not get between. */
static bool add_moment(vkp_moments *flat)
{
    return VKP_PUSH(flat->moments, (vkp_moment){0, VKP_REASON_INSIDE_PASS});
}

static bool add_events(vkp_moments *flat, const vkp_recording *recording, const uint64_t *words)
{
    bool fits = true;
    for (uint32_t i = 0; fits && i < recording->events.count; i++) {
        const vkp_gpu_event *event = &recording->events.at[i];
        vkp_moment *now = &flat->moments.at[flat->moments.count - 1];
        switch ((vkp_gpu_event_kind)event->kind) {
        case VKP_EVENT_WORK:
            fits = add_step(flat, event, NULL) && add_moment(flat);
            break;
        case VKP_EVENT_STAMP:
            if (words && now->unknown != VKP_NO_REASON)
                *now = (vkp_moment){words[event->number], VKP_NO_REASON};
            break;
        case VKP_EVENT_NO_STAMP:
            if (now->unknown != VKP_NO_REASON)
                now->unknown = event->detail;
            break;
        case VKP_EVENT_STATISTICS:
            fits = add_step(flat, event, words ? &words[event->number] : NULL);
            break;
        case VKP_EVENT_BEGIN:
        case VKP_EVENT_END:
            fits = add_step(flat, event, recording->names.at);
            break;
        case VKP_EVENT_EXECUTE:
            fits = add_events(flat, event->recording, words ? &words[event->number] : NULL);
            break;
        }
    }
    return fits;
}

/* Subtracting before masking is right across a wrap of the counter. */
static uint64_t ticks_between(const vkp_moments *flat, uint64_t from, uint64_t to)
{
    return (to - from) & flat->tick_mask;
}

static vkp_reason convert_times(vkp_moments *flat)
{
    vkp_moment *last = &flat->moments.at[flat->moments.count - 1];
    if (vkp_moments_are_idle(flat)) {
        *last = (vkp_moment){0, VKP_NO_REASON};
        return VKP_NO_REASON;
    }
    if (last->unknown != VKP_NO_REASON)
        return VKP_REASON_NO_SPACE;
    uint64_t start = flat->moments.at[0].time, end = last->time;
    uint64_t length = ticks_between(flat, start, end);
    if (length > flat->tick_mask / 2)
        return VKP_REASON_BAD_STAMP;

    /* What overlaps the previous batch has been counted. */
    uint64_t overlap = flat->last_ticks ? ticks_between(flat, start, flat->last_ticks) : 0;
    overlap = overlap <= length ? overlap : 0;
    uint64_t idle = flat->last_ticks && !overlap ? ticks_between(flat, flat->last_ticks, start) : 0;
    flat->idle_ns = idle <= flat->tick_mask / 2 ? (uint64_t)((double)idle * flat->tick_ns) : 0;
    flat->last_ticks = end;
    uint64_t reached = 0;
    VKP_FOR_EACH (moment, flat->moments) {
        if (moment->unknown != VKP_NO_REASON)
            continue;
        uint64_t ticks = ticks_between(flat, start, moment->time);
        if (ticks < reached || ticks > length) {
            moment->unknown = VKP_REASON_BAD_STAMP;
            continue;
        }
        reached = ticks;
        moment->time = ticks > overlap ? (uint64_t)((double)(ticks - overlap) * flat->tick_ns) : 0;
    }
    return VKP_NO_REASON;
}

vkp_reason vkp_moments_lay_out(vkp_moments *flat, const vkp_recording *recording,
                               const uint64_t *words, vkp_reason unmeasured)
{
    flat->moments.count = flat->steps.count = 0;
    flat->lacks_steps = recording->incomplete || !add_moment(flat) ||
                        !add_events(flat, recording, unmeasured == VKP_NO_REASON ? words : NULL);
    if (flat->lacks_steps) {
        flat->moments.count = flat->steps.count = 0;
        return unmeasured == VKP_NO_REASON ? VKP_REASON_NO_SPACE : unmeasured;
    }
    if (unmeasured == VKP_NO_REASON)
        unmeasured = convert_times(flat);
    for (uint32_t i = 0; unmeasured != VKP_NO_REASON && i < flat->moments.count; i++)
        flat->moments.at[i].unknown = unmeasured;
    return unmeasured;
}

void vkp_moments_finish(vkp_moments *flat)
{
    free(flat->moments.at);
    free(flat->steps.at);
}
