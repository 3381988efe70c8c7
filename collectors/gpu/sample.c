#include "collectors/gpu/sample.h"

#include "profile/lock.h"

vkp_gpu_sample *vkp_gpu_sample_create(vkp_gpu_device *device, const char *name)
{
    vkp_gpu_name given = vkp_gpu_name_of(name);
    size_t text_bytes = strlen(given.text) + 1;
    struct vkp_sample_sum *sums = malloc(VKP_SAMPLE_RESULTS_MAX * sizeof *sums + text_bytes);
    vkp_gpu_sample *sample =
        sums ? vkp_stock_take(&device->sample_stock, sizeof *sample, UINT32_MAX) : NULL;
    if (!sample) {
        free(sums);
        return NULL;
    }
    /* Other threads may be reading what comes before. */
    size_t kept = offsetof(vkp_gpu_sample, stock);
    memset((char *)sample + kept, 0, sizeof *sample - kept);
    sample->stock = &device->sample_stock;
    sample->sums = sums;
    sample->name =
        (vkp_gpu_name){given.hash, memcpy(sums + VKP_SAMPLE_RESULTS_MAX, given.text, text_bytes)};
    VKP_STORE(sample->references, 1);
    return sample;
}

static bool hold_unless_spare(vkp_gpu_sample *sample)
{
    uint32_t references = VKP_LOAD(sample->references);
    while (references && !VKP_REPLACE(sample->references, references, references + 1))
        continue;
    return references;
}

/* Before it is held it may be destroyed, and made again with another id. */
vkp_gpu_sample *vkp_gpu_sample_find(vkp_gpu_device *device, uint64_t id)
{
    for (vkp_gpu_sample *sample; (sample = vkp_handles_get(&device->samples, id));) {
        if (!hold_unless_spare(sample))
            continue;
        if (vkp_handles_get(&device->samples, id) == sample)
            return sample;
        vkp_gpu_sample_release(sample);
    }
    return NULL;
}

/* Executions that lack a piece will stay so. The caller holds the lock, or the last reference. */
static void invalidate(vkp_gpu_sample *sample)
{
    uint64_t unfinished = sample->begun_executions - sample->info.executions;
    vkp_count(VKP_REASON_UNFINISHED, unfinished - sample->dropped_executions);
    sample->dropped_executions = unfinished;
    sample->info.state = VKP_SAMPLE_INVALID;
}

void vkp_gpu_sample_release(void *released)
{
    vkp_gpu_sample *sample = released;
    if (!sample || __atomic_sub_fetch(&sample->references, 1, __ATOMIC_ACQ_REL))
        return;
    invalidate(sample);
    free(sample->piece_runs.at);
    free(sample->sums);
    vkp_stock_return(sample->stock, sample);
}

/* The caller holds the lock. */
static vkp_status open_piece(vkp_gpu_sample *sample, vkp_recorder *recorder, bool continues)
{
    if (continues ? !sample->is_paused || sample->info.state != VKP_SAMPLE_STARTED
                  : sample->info.state != VKP_SAMPLE_INITIALISED)
        return VKP_ERROR_STATE;
    if (sample->piece_runs.count == VKP_SAMPLE_PIECES_MAX) {
        invalidate(sample);
        return VKP_ERROR_NO_ROOM;
    }
    vkp_gpu_event begin = {VKP_EVENT_BEGIN, VKP_SECTION_SAMPLE, sample->piece_runs.count,
                           .sample = sample};
    if (!VKP_RESERVE(sample->piece_runs, 1) || !VKP_RESERVE(recorder->samples, 1) ||
        !vkp_recorder_mark(recorder, begin))
        return VKP_ERROR_NO_ROOM;
    __atomic_add_fetch(&sample->references, 1, __ATOMIC_RELAXED);
    recorder->recording->holds_references = true;
    recorder->samples.at[recorder->samples.count++] = sample;
    sample->piece_runs.at[sample->piece_runs.count++] = 0;
    sample->is_paused = false;
    sample->info.state = VKP_SAMPLE_STARTED;
    sample->info.commands = recorder->handle;
    sample->info.continued = continues;
    return VKP_OK;
}

vkp_status vkp_gpu_sample_open(vkp_gpu_sample *sample, vkp_recorder *recorder, bool secondary,
                               bool continues)
{
    vkp_lock(&sample->lock);
    vkp_status status = open_piece(sample, recorder, continues);
    sample->info.secondary |= status == VKP_OK && secondary;
    vkp_unlock(&sample->lock);
    return status;
}

vkp_status vkp_gpu_sample_close(vkp_gpu_sample *sample, vkp_recorder *recorder, bool pauses)
{
    if (!recorder->samples.count || recorder->samples.at[recorder->samples.count - 1] != sample)
        return VKP_ERROR_STATE;
    recorder->samples.count--;
    vkp_recorder_mark(recorder,
                      (vkp_gpu_event){VKP_EVENT_END, VKP_SECTION_SAMPLE, .sample = sample});
    vkp_lock(&sample->lock);
    sample->is_paused = pauses;
    sample->info.closed = !pauses;
    if (!pauses && sample->info.state == VKP_SAMPLE_STARTED)
        sample->info.state = VKP_SAMPLE_PENDING;
    vkp_unlock(&sample->lock);
    return VKP_OK;
}

void vkp_gpu_sample_invalidate(vkp_gpu_sample *sample)
{
    vkp_lock(&sample->lock);
    invalidate(sample);
    vkp_unlock(&sample->lock);
}

static bool has_run(vkp_gpu_sample *sample, uint32_t piece)
{
    vkp_lock(&sample->lock);
    bool has = sample->piece_runs.at[piece];
    vkp_unlock(&sample->lock);
    return has;
}

static bool may_hold_pieces(const vkp_recording *recording)
{
    return recording && recording->has_marks && recording->holds_references;
}

void vkp_gpu_sample_submit_pieces(vkp_recording *recording)
{
    if (!may_hold_pieces(recording) || VKP_LOAD(recording->pieces_were_submitted))
        return;
    VKP_STORE(recording->pieces_were_submitted, true);
    VKP_FOR_EACH (event, recording->events) {
        if (event->kind == VKP_EVENT_EXECUTE)
            vkp_gpu_sample_submit_pieces(event->recording);
    }
}

void vkp_gpu_sample_discard_pieces(const vkp_recording *recording)
{
    /* The program's work is done, but its results may not be: they come in the queue's order. */
    if (!may_hold_pieces(recording) ||
        (VKP_LOAD(recording->pieces_were_submitted) && VKP_LOAD(recording->references) > 1))
        return;
    VKP_FOR_EACH (event, recording->events) {
        if (event->kind == VKP_EVENT_BEGIN && event->detail == VKP_SECTION_SAMPLE &&
            !has_run(event->sample, event->number))
            vkp_gpu_sample_invalidate(event->sample);
    }
}

void vkp_gpu_sample_miss_pieces(const vkp_recording *recording)
{
    if (!may_hold_pieces(recording))
        return;
    VKP_FOR_EACH (event, recording->events) {
        if (event->kind == VKP_EVENT_EXECUTE)
            vkp_gpu_sample_miss_pieces(event->recording);
        else if (event->kind == VKP_EVENT_BEGIN && event->detail == VKP_SECTION_SAMPLE)
            vkp_gpu_sample_invalidate(event->sample);
    }
}

void vkp_gpu_sample_drop_piece(vkp_gpu_sample *sample, uint32_t piece)
{
    if (!has_run(sample, piece))
        vkp_gpu_sample_invalidate(sample);
    vkp_gpu_sample_release(sample);
}

static void add_execution(vkp_execution *sum, const vkp_execution *piece)
{
    sum->duration_ns += piece->duration_ns;
    sum->self_ns += piece->self_ns;
    for (int i = 0; i < VKP_GPU_COUNTER_COUNT; i++)
        sum->counters[i] += piece->counters[i];
    sum->untimed |= piece->untimed;
    sum->lacks_statistics |= piece->lacks_statistics;
}

/* The caller holds the lock. Returns the sum that the piece has completed, if it has. */
static const vkp_execution *add_piece(vkp_gpu_sample *sample, uint32_t piece,
                                      const vkp_execution *execution)
{
    vkp_sample_info *info = &sample->info;
    uint64_t run = sample->piece_runs.at[piece]++;
    bool begins = run == sample->begun_executions;
    sample->begun_executions += begins;
    if (info->state == VKP_SAMPLE_INVALID || run - info->executions >= VKP_SAMPLE_RESULTS_MAX) {
        invalidate(sample);
        return NULL;
    }
    struct vkp_sample_sum *sum = &sample->sums[run % VKP_SAMPLE_RESULTS_MAX];
    if (begins) {
        *sum = (struct vkp_sample_sum){0};
        sample->next_polled += run - sample->next_polled == VKP_SAMPLE_RESULTS_MAX;
    }
    add_execution(&sum->execution, execution);
    if (++sum->pieces < sample->piece_runs.count || !info->closed)
        return NULL;
    info->executions++;
    info->state = VKP_SAMPLE_COLLECTED;
    return &sum->execution;
}

bool vkp_gpu_sample_add_piece(vkp_gpu_sample *sample, uint32_t piece, vkp_ref *node,
                              vkp_execution *execution)
{
    vkp_lock(&sample->lock);
    if (!piece)
        sample->node = *node;
    const vkp_execution *whole = add_piece(sample, piece, execution);
    if (whole) {
        *execution = *whole;
        *node = sample->node;
    }
    vkp_unlock(&sample->lock);
    return whole;
}

static vkp_sample_result result_of(const vkp_execution *execution, uint64_t number)
{
    const uint64_t *counters = execution->counters;
    vkp_sample_result result = {number,
                                !execution->untimed,
                                !execution->lacks_statistics,
                                execution->untimed ? 0 : execution->duration_ns,
                                .draws = counters[VKP_GPU_COUNTER(DRAWS)],
                                .dispatches = counters[VKP_GPU_COUNTER(DISPATCHES)]};
    if (result.has_statistics) {
        result.vertices = counters[VKP_GPU_COUNTER(VERTICES)];
        result.primitives = counters[VKP_GPU_COUNTER(PRIMITIVES)];
        result.vertex_invocations = counters[VKP_GPU_COUNTER(VERTEX_INVOCATIONS)];
        result.rasterized_primitives = counters[VKP_GPU_COUNTER(RASTERIZED_PRIMITIVES)];
        result.fragment_invocations = counters[VKP_GPU_COUNTER(FRAGMENT_INVOCATIONS)];
        result.compute_invocations = counters[VKP_GPU_COUNTER(COMPUTE_INVOCATIONS)];
    }
    return result;
}

vkp_status vkp_gpu_sample_poll(vkp_gpu_sample *sample, vkp_sample_result *result)
{
    vkp_lock(&sample->lock);
    uint64_t next = sample->next_polled;
    vkp_status status =
        sample->info.state == VKP_SAMPLE_INVALID ? VKP_ERROR_INVALID : VKP_NOT_READY;
    if (next < sample->info.executions) {
        *result = result_of(&sample->sums[next % VKP_SAMPLE_RESULTS_MAX].execution, next);
        sample->next_polled++;
        status = VKP_OK;
    }
    vkp_unlock(&sample->lock);
    return status;
}

vkp_sample_info vkp_gpu_sample_describe(vkp_gpu_sample *sample)
{
    vkp_lock(&sample->lock);
    vkp_sample_info info = sample->info;
    info.valid = info.state != VKP_SAMPLE_INVALID && (info.closed || sample->is_paused);
    vkp_unlock(&sample->lock);
    return info;
}
