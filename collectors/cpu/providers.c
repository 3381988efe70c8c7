#include "collectors/cpu/providers.h"

#include "collectors/core/frames.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    PROVIDERS_MAX = 16,
    QUEUE_EVENTS = 8192 /* two for each section */
};

struct vkp_provider {
    vkp_poll_function *poll;
    void *user;
    vkp_name name;
};

typedef struct event {
    uint64_t token;
    uint64_t frame_epoch;
    vkp_ref node;
    bool closes;
} event;

typedef struct queue {
    vkp_track *track;
    vkp_map nodes; /* by the CPU section's node */
    uint64_t head, tail;
    bool polling;
    uint32_t open_count; /* attached, and not ended yet */
    event open[VKP_DEPTH_MAX];
    uint32_t depth; /* openings that have been worked off, and not closed yet */
    uint64_t children_ns[VKP_DEPTH_MAX + 1];
    event events[QUEUE_EVENTS];
} queue;

struct vkp_provider_queues {
    queue *of[PROVIDERS_MAX];
};

static vkp_provider providers[PROVIDERS_MAX];
static uint32_t provider_count;

vkp_provider *vkp_provider_create(const char *name, vkp_poll_function *poll, void *user)
{
    uint32_t index = poll ? __atomic_fetch_add(&provider_count, 1, __ATOMIC_RELAXED) : UINT32_MAX;
    if (index >= PROVIDERS_MAX)
        return NULL;
    providers[index] = (vkp_provider){.poll = poll, .user = user};
    vkp_name_spell(&providers[index].name, name, false);
    return &providers[index];
}

/* False if the result is not there yet. */
static bool work_off(const vkp_provider *provider, queue *pending, const event *next)
{
    if (!next->closes) {
        pending->children_ns[++pending->depth] = 0;
        return true;
    }
    uint64_t duration_ns = 0;
    vkp_poll_result result = provider->poll(provider->user, next->token, &duration_ns);
    if (result == VKP_POLL_PENDING)
        return false;

    uint64_t children_ns = pending->children_ns[pending->depth--];
    if (result == VKP_POLL_READY) {
        /* A device may overlap the children, which then add up to more than their parent. */
        vkp_timed timed = {next->frame_epoch, vkp_monotonic_ns(), duration_ns,
                           duration_ns - MIN(children_ns, duration_ns)};
        vkp_track_add(pending->track, next->node, &timed);
    } else {
        vkp_count(VKP_REASON_PROVIDER_LOST, 1);
    }
    pending->children_ns[pending->depth] += result == VKP_POLL_READY ? duration_ns : children_ns;
    return true;
}

static void poll_queue(const vkp_provider *provider, queue *pending)
{
    if (pending->polling) /* the provider's own function may use sections */
        return;
    pending->polling = true;
    const event *next = NULL;
    for (; pending->tail < pending->head; pending->tail++, next = NULL) {
        next = &pending->events[pending->tail % QUEUE_EVENTS];
        if (!work_off(provider, pending, next))
            break;
    }
    vkp_track_set_pending(pending->track, next ? next->frame_epoch : 0);
    pending->polling = false;
}

void vkp_providers_poll(void)
{
    const vkp_thread *thread = vkp_thread_current();
    uint32_t count = thread && thread->provider_queues ? VKP_LOAD(provider_count) : 0;
    for (uint32_t i = 0; i < MIN(count, PROVIDERS_MAX); i++) {
        if (thread->provider_queues->of[i])
            poll_queue(&providers[i], thread->provider_queues->of[i]);
    }
}

static queue *queue_of(vkp_thread *thread, size_t index)
{
    if (!thread->provider_queues)
        thread->provider_queues = calloc(1, sizeof *thread->provider_queues);
    if (!thread->provider_queues)
        return NULL;
    queue **slot = &thread->provider_queues->of[index];
    if (!*slot && (*slot = calloc(1, sizeof **slot))) {
        (*slot)->track = vkp_track_acquire();
        vkp_track_set_name((*slot)->track, providers[index].name.text);
    }
    return *slot;
}

static vkp_ref gpu_node(const vkp_thread *thread, const vkp_provider *provider, queue *pending)
{
    vkp_ref cpu_node = vkp_thread_node_at(thread, vkp_local.stacked);
    vkp_ref node = (vkp_ref)vkp_map_get(&pending->nodes, cpu_node);
    if (node)
        return node;
    node = vkp_ref_child_spelled(vkp_ref_root(VKP_FAMILY_GPU_SECTION), provider->name.text);
    for (uint32_t depth = 1; depth <= vkp_local.stacked; depth++)
        node = vkp_ref_child_spelled(node, vkp_ref_name(vkp_thread_node_at(thread, depth)));
    if (node)
        vkp_map_put(&pending->nodes, cpu_node, node);
    return node;
}

bool vkp_provider_attach(vkp_provider *provider, uint64_t token)
{
    vkp_thread *thread = vkp_thread_current();
    if (!provider || !vkp_local.stacked || vkp_local.skipped)
        return false;
    size_t index = (size_t)(provider - providers);
    vkp_open_extras *extras = vkp_thread_extras(thread, vkp_local.stacked);
    if (!extras->timed || extras->providers & 1u << index)
        return false;

    queue *pending = queue_of(thread, index);
    if (pending)
        poll_queue(provider, pending);
    /* Room is kept for the closing of everything that is open. */
    if (!pending || pending->head - pending->tail + pending->open_count + 2 > QUEUE_EVENTS) {
        vkp_count(VKP_REASON_PROVIDER_LOST, 1);
        return false;
    }
    pending->open[pending->open_count++] =
        (event){.token = token, .node = gpu_node(thread, provider, pending), .closes = true};
    pending->events[pending->head++ % QUEUE_EVENTS] = (event){0};
    extras->providers |= 1u << index;
    return true;
}

void vkp_providers_close(vkp_thread *thread, uint32_t closed)
{
    for (; closed; closed &= closed - 1) {
        queue *pending = thread->provider_queues->of[__builtin_ctz(closed)];
        event *closing = &pending->events[pending->head++ % QUEUE_EVENTS];
        *closing = pending->open[--pending->open_count];
        closing->frame_epoch = vkp_frame_epoch();
        if (pending->track && !pending->track->ring.track->pending_epoch)
            vkp_track_set_pending(pending->track, closing->frame_epoch);
    }
}

void vkp_providers_abandon(vkp_thread *thread)
{
    for (int i = 0; thread->provider_queues && i < PROVIDERS_MAX; i++) {
        queue *pending = thread->provider_queues->of[i];
        if (!pending)
            continue;
        uint64_t lost = pending->open_count;
        for (; pending->tail < pending->head; pending->tail++)
            lost += pending->events[pending->tail % QUEUE_EVENTS].closes;
        vkp_count(VKP_REASON_PROVIDER_LOST, lost);
        pending->open_count = pending->depth = 0;
        vkp_track_set_pending(pending->track, 0);
    }
}
