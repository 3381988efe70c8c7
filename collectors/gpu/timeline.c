#include "collectors/gpu/timeline.h"

#include "collectors/gpu/sample.h"

#include <stdio.h>
#include <sys/param.h>
#include <vkpulse/vkpulse.h>

void vkp_timeline_init(vkp_timeline *timeline, vkp_gpu_device *device, vkp_ref busy,
                       uint32_t stamp_bits)
{
    timeline->device = device;
    timeline->busy = busy;
    snprintf(timeline->name, sizeof timeline->name, "queue %s of %s", vkp_ref_name(busy),
             vkp_ref_name(device->busy));
    timeline->flat.tick_mask = stamp_bits < 64 ? (UINT64_C(1) << stamp_bits) - 1 : UINT64_MAX;
    timeline->flat.tick_ns = device->tick_ns;
    timeline->unknown = VKP_NO_REASON;
    timeline->stack[0].account = vkp_ledger_account(&timeline->ledger, device->sections);
    timeline->pipelines = vkp_ledger_account(&timeline->ledger, device->pipelines);
}

void vkp_timeline_finish(vkp_timeline *timeline)
{
    vkp_track_release(timeline->track);
    vkp_ledger_finish(&timeline->ledger);
    vkp_estimates_finish(&timeline->estimates);
    vkp_moments_finish(&timeline->flat);
}

vkp_track *vkp_timeline_track(vkp_timeline *timeline)
{
    if (!timeline->track && (timeline->track = vkp_track_acquire()))
        vkp_track_set_name(timeline->track, timeline->name);
    return timeline->track;
}

/* Returns the node's recent mean. */
static uint64_t enter(vkp_timeline *timeline, vkp_account_id account,
                      const vkp_execution *execution)
{
    uint64_t end_ns = timeline->clock_offset_ns + timeline->tally.busy_ns;
    return vkp_ledger_enter(&timeline->ledger, vkp_timeline_track(timeline), account, execution,
                            (vkp_timed){.frame_epoch = timeline->frame_epoch, .end_ns = end_ns});
}

static void enter_remainder(vkp_timeline *timeline, vkp_account_id parent, uint64_t *untimed_ns)
{
    if (*untimed_ns)
        enter(timeline, vkp_ledger_child(&timeline->ledger, parent, (vkp_gpu_name){0}),
              &(vkp_execution){.duration_ns = *untimed_ns, .self_ns = *untimed_ns});
    *untimed_ns = 0;
}

static void note_boundary(vkp_timeline *timeline)
{
    timeline->estimates.changes_owner |= timeline->unknown == VKP_REASON_BUDGET;
    timeline->estimates.is_shared |= timeline->unknown != VKP_NO_REASON;
}

/* The last two places are kept for a pass and a run, so that endless labels hide no pipeline. */
static uint32_t depth_limit(vkp_section_kind kind)
{
    bool is_run = kind == VKP_SECTION_RUN || kind == VKP_SECTION_PIPELINE;
    return VKP_DEPTH_MAX - (is_run ? 1 : kind == VKP_SECTION_PASS ? 2 : 3);
}

static void begin(vkp_timeline *timeline, const vkp_gpu_event *event, const char *names)
{
    vkp_section_kind kind = event->detail;
    if (timeline->depth >= depth_limit(kind)) {
        vkp_count(VKP_REASON_TOO_DEEP, 1);
        timeline->too_deep[kind]++;
        return;
    }
    note_boundary(timeline);
    vkp_account_id parent = timeline->stack[timeline->depth].account;
    vkp_open_gpu_section *section = &timeline->stack[++timeline->depth];
    *section = (vkp_open_gpu_section){kind, timeline->unknown, timeline->in_unmeasured_batch,
                                      .start = timeline->tally,
                                      .estimated_start = timeline->estimates.now};
    if (kind == VKP_SECTION_SCOPE) {
        section->account = vkp_ledger_account(&timeline->ledger, event->number);
    } else if (kind == VKP_SECTION_SAMPLE) {
        section->sample = event->sample;
        section->piece = event->number;
        section->account = vkp_ledger_child(&timeline->ledger, parent, event->sample->name);
    } else {
        vkp_gpu_name name = {event->name_hash, names + event->number};
        section->name_hash = name.hash;
        section->account = vkp_ledger_child(&timeline->ledger, parent, name);
        if (kind == VKP_SECTION_PIPELINE)
            section->pipeline = vkp_ledger_child(&timeline->ledger, timeline->pipelines, name);
    }
}

static vkp_reason reason_untimed(const vkp_timeline *timeline, const vkp_open_gpu_section *section)
{
    if (section->unknown_start != VKP_NO_REASON)
        return section->unknown_start;
    if (section->start.unmeasured_batches != timeline->tally.unmeasured_batches)
        return timeline->unmeasured;
    return timeline->unknown;
}

static vkp_execution execution_of(const vkp_timeline *timeline, const vkp_open_gpu_section *section,
                                  bool untimed)
{
    const vkp_tally *now = &timeline->tally, *start = &section->start;
    vkp_execution execution = {now->busy_ns - start->busy_ns, section->self_ns, .untimed = untimed,
                               .lacks_statistics = !timeline->device->statistics ||
                                                   now->statistics_gaps != start->statistics_gaps};
    for (int i = 0; i < VKP_GPU_COUNTER_COUNT; i++)
        execution.counters[i] = now->counters[i] - start->counters[i];
    return execution;
}

/* Whether all of a section, which ends now, lies within the busy time. */
static bool was_in_timed_batches(const vkp_timeline *timeline, const vkp_open_gpu_section *section)
{
    return !section->began_unmeasured &&
           section->start.unmeasured_batches == timeline->tally.unmeasured_batches;
}

static void enter_section(vkp_timeline *timeline, const vkp_open_gpu_section *section,
                          vkp_account_id account, const vkp_execution *execution)
{
    uint64_t mean_ns = enter(timeline, account, execution);
    if (execution->is_estimated)
        vkp_estimates_add_execution(&timeline->estimates, &timeline->ledger, account,
                                    section->estimated_start);
    else if (!execution->untimed && section->name_hash &&
             (section->kind != VKP_SECTION_PIPELINE || account == section->pipeline))
        vkp_budget_note_duration(&timeline->device->budget, section->name_hash, mean_ns);
}

/* Once that is whole, the section stands for all of it. */
static bool add_piece_to_sample(vkp_timeline *timeline, vkp_open_gpu_section *section,
                                vkp_execution *execution)
{
    vkp_ref node = vkp_ledger_node(&timeline->ledger, section->account);
    bool is_whole = vkp_gpu_sample_add_piece(section->sample, section->piece, &node, execution);
    section->account = vkp_ledger_account(&timeline->ledger, node);
    return is_whole;
}

/* Sections of different kinds may overlap, so the one that ends need not be the innermost. */
static void end_at(vkp_timeline *timeline, uint32_t depth)
{
    vkp_open_gpu_section *section = &timeline->stack[depth];
    vkp_reason reason = reason_untimed(timeline, section);
    vkp_execution execution = execution_of(timeline, section, reason != VKP_NO_REASON);
    execution.is_estimated =
        execution.untimed && !section->sample && was_in_timed_batches(timeline, section);
    note_boundary(timeline);
    if (execution.untimed)
        section[-1].untimed_ns += section->self_ns + section->untimed_ns;
    else
        enter_remainder(timeline, section->account, &section->untimed_ns);

    bool is_whole = !section->sample || add_piece_to_sample(timeline, section, &execution);
    if (reason != VKP_NO_REASON && !timeline->in_unmeasured_batch && vkp_is_active())
        vkp_count(reason, 1);
    if (reason != VKP_REASON_STOPPED) {
        if (is_whole)
            enter_section(timeline, section, section->account, &execution);
        if (section->kind == VKP_SECTION_PIPELINE)
            enter_section(timeline, section, section->pipeline, &execution);
    }
    memmove(section, section + 1, (timeline->depth-- - depth) * sizeof *section);
}

static void end(vkp_timeline *timeline, const vkp_gpu_event *event)
{
    vkp_section_kind kind = event->detail;
    if (timeline->too_deep[kind]) {
        timeline->too_deep[kind]--;
        return;
    }
    uint32_t depth = timeline->depth;
    while (depth &&
           (timeline->stack[depth].kind != kind ||
            (kind == VKP_SECTION_SAMPLE && timeline->stack[depth].sample != event->sample)))
        depth--;
    if (depth)
        end_at(timeline, depth);
    else
        vkp_count(VKP_REASON_UNMATCHED_END, 1);
}

static bool could_have_stamp(vkp_reason unknown)
{
    return unknown == VKP_NO_REASON || unknown == VKP_REASON_BUDGET;
}

/* The innermost section that could have been timed: the work that runs now counts as its own. */
static vkp_account_id owner_of_work(const vkp_timeline *timeline)
{
    const vkp_open_gpu_section *owner = &timeline->stack[timeline->depth];
    while (owner > timeline->stack && !could_have_stamp(owner->unknown_start))
        owner--;
    return owner->account;
}

/* A section that cannot be timed here may have been elsewhere, and then knows best. */
static uint64_t usual_piece_ns(const vkp_timeline *timeline)
{
    const vkp_ledger *ledger = &timeline->ledger;
    uint64_t usual_ns = vkp_ledger_usual_piece_ns(ledger, timeline->stack[timeline->depth].account);
    return usual_ns ? usual_ns : vkp_ledger_usual_piece_ns(ledger, owner_of_work(timeline));
}

static void end_stretch(vkp_timeline *timeline, uint64_t elapsed_ns)
{
    vkp_estimates *estimates = &timeline->estimates;
    bool was_shared = estimates->is_shared;
    timeline->untimed_pipeline_ns += vkp_estimates_end_stretch(estimates, &timeline->ledger,
                                                               owner_of_work(timeline), elapsed_ns);
    for (uint32_t depth = timeline->depth; was_shared && depth; depth--) {
        vkp_extent *start = &timeline->stack[depth].estimated_start;
        *start = vkp_estimates_resolve(estimates, *start);
    }
}

static void arrive(vkp_timeline *timeline, const vkp_moment *moment, uint64_t batch_start_ns)
{
    timeline->unknown = moment->unknown;
    if (could_have_stamp(moment->unknown))
        vkp_estimates_end_clump(&timeline->estimates);
    if (moment->unknown != VKP_NO_REASON)
        return;
    uint64_t elapsed_ns = batch_start_ns + moment->time - timeline->tally.busy_ns;
    vkp_open_gpu_section *innermost = &timeline->stack[timeline->depth];
    *(timeline->estimates.is_shared ? &innermost->untimed_ns : &innermost->self_ns) += elapsed_ns;
    timeline->tally.busy_ns += elapsed_ns;
    end_stretch(timeline, elapsed_ns);
}

static void count_work(vkp_timeline *timeline, const vkp_gpu_event *work)
{
    timeline->tally.counters[VKP_GPU_COUNTER(DRAWS)] += work->draws;
    timeline->tally.counters[VKP_GPU_COUNTER(DISPATCHES)] += work->dispatches;
    if (work->detail && timeline->device->statistics) {
        timeline->tally.statistics_gaps++;
        vkp_count(VKP_REASON_NO_STATISTICS, !timeline->in_unmeasured_batch);
    }
}

static void count_statistics(vkp_timeline *timeline, vkp_query_kind kind, const uint64_t *words)
{
    int first = kind == VKP_QUERY_GRAPHICS ? VKP_GPU_COUNTER(VERTICES)
                                           : VKP_GPU_COUNTER(COMPUTE_INVOCATIONS);
    for (uint32_t i = 0; words && i < vkp_query_words(kind); i++)
        timeline->tally.counters[first + i] += words[i];
    timeline->tally.statistics_gaps += !words;
}

static void take_steps(vkp_timeline *timeline)
{
    uint64_t start_ns = timeline->tally.busy_ns;
    const vkp_moment *moment = timeline->flat.moments.at;
    arrive(timeline, moment, start_ns);
    VKP_FOR_EACH (step, timeline->flat.steps) {
        const vkp_gpu_event *event = step->event;
        if (event->kind == VKP_EVENT_WORK) {
            count_work(timeline, event);
            if (!timeline->in_unmeasured_batch)
                vkp_estimates_add_piece(&timeline->estimates, usual_piece_ns(timeline),
                                        timeline->stack[timeline->depth].kind ==
                                            VKP_SECTION_PIPELINE);
            arrive(timeline, ++moment, start_ns);
        } else if (event->kind == VKP_EVENT_STATISTICS) {
            count_statistics(timeline, event->detail, step->data);
        } else if (event->kind == VKP_EVENT_BEGIN) {
            begin(timeline, event, step->data);
        } else {
            end(timeline, event);
        }
    }
    vkp_ref_add(timeline->busy, 0, timeline->tally.busy_ns - start_ns);
}

static void miss_batch(vkp_timeline *timeline, vkp_reason reason)
{
    timeline->unmeasured = reason;
    timeline->tally.unmeasured_batches++;
    timeline->in_unmeasured_batch = true;
}

static void leave_batch(vkp_timeline *timeline)
{
    enter_remainder(timeline, timeline->stack[0].account, &timeline->stack[0].untimed_ns);
    enter_remainder(timeline, timeline->pipelines, &timeline->untimed_pipeline_ns);
    timeline->unknown = VKP_NO_REASON;
    timeline->in_unmeasured_batch = false;
}

/*
 * Puts a batch on the CPU's clock. It follows the previous one by the gap that the stamps show, but
 * cannot have begun before its submit or ended after its collection. Each of those that applies
 * corrects the offset, which thus comes as close as the quickest start that the queue has had.
 */
static void place_on_clock(vkp_timeline *timeline)
{
    const vkp_moments *flat = &timeline->flat;
    uint64_t length_ns = flat->moments.at[flat->moments.count - 1].time;
    uint64_t earliest_ns = timeline->clock_offset_ns + timeline->tally.busy_ns;
    uint64_t start_ns = MAX(earliest_ns + flat->idle_ns, timeline->submitted_ns);
    start_ns = MIN(start_ns + length_ns, timeline->collected_ns) - length_ns;
    timeline->clock_offset_ns = start_ns - timeline->tally.busy_ns;
}

void vkp_timeline_replay(vkp_timeline *timeline, const vkp_recording *recording,
                         const uint64_t *words, vkp_reason unmeasured)
{
    unmeasured = vkp_moments_lay_out(&timeline->flat, recording, words, unmeasured);
    if (unmeasured != VKP_NO_REASON) {
        miss_batch(timeline, unmeasured);
        vkp_count(unmeasured, unmeasured != VKP_REASON_STOPPED);
    } else if (!vkp_moments_are_idle(&timeline->flat)) {
        place_on_clock(timeline);
    }
    if (timeline->flat.lacks_steps) {
        vkp_gpu_sample_miss_pieces(recording);
        vkp_timeline_lose_track(timeline);
    } else {
        take_steps(timeline);
    }
    leave_batch(timeline);
}

/*
 * llama.cpp begins a queue label for each token and never ends one. So a queue label that begins
 * directly inside its namesake ends that one, whose own end is passed over if it does come.
 */
static void replay_label(vkp_timeline *timeline, const vkp_gpu_event *event, const char *names)
{
    timeline->unknown = vkp_is_active() ? VKP_NO_REASON : VKP_REASON_STOPPED;
    vkp_open_gpu_section *innermost = &timeline->stack[timeline->depth];
    if (event->kind == VKP_EVENT_BEGIN) {
        if (innermost->kind == VKP_SECTION_QUEUE_LABEL &&
            innermost->name_hash == event->name_hash) {
            innermost[-1].owed_ends++;
            end_at(timeline, timeline->depth);
        }
        begin(timeline, event, names);
    } else if (innermost->owed_ends) {
        innermost->owed_ends--;
    } else {
        end(timeline, event);
    }
    leave_batch(timeline);
}

void vkp_timeline_replay_labels(vkp_timeline *timeline, const vkp_recording *labels)
{
    VKP_FOR_EACH (event, labels->events)
        replay_label(timeline, event, labels->names.at);
}

void vkp_timeline_label(vkp_timeline *timeline, const char *name)
{
    vkp_gpu_event event = {name ? VKP_EVENT_BEGIN : VKP_EVENT_END, VKP_SECTION_QUEUE_LABEL, 0,
                           .name_hash = vkp_gpu_name_of(name).hash};
    if (!timeline->clock_offset_ns)
        timeline->clock_offset_ns = vkp_monotonic_ns();
    replay_label(timeline, &event, name);
}

void vkp_timeline_lose_track(vkp_timeline *timeline)
{
    if (!timeline->in_unmeasured_batch)
        miss_batch(timeline, VKP_REASON_BACKLOG);
    for (uint32_t depth = timeline->depth; depth; depth--) {
        if (timeline->stack[depth].kind != VKP_SECTION_QUEUE_LABEL)
            end_at(timeline, depth);
    }
    timeline->too_deep[VKP_SECTION_LABEL] = 0;
    leave_batch(timeline);
}
