#include "collectors/gpu/recorder.h"

#include "collectors/gpu/own_results.h"
#include "collectors/gpu/sample.h"
#include "collectors/gpu/stamper.h"

#include <vkpulse/vkpulse.h>

/* A label around this many commands is timed wherever the choice is made for good. */
#define LARGE_LABEL_COMMANDS 16

/* Brings the events up to date. Runs are innermost, so every other event ends one. */
static void interrupt(vkp_recorder *recorder)
{
    vkp_stamper_settle(recorder);
    if (!recorder->run.is_open)
        return;
    recorder->run.is_open = false;
    vkp_stamper_stamp(recorder, recorder->run.chosen);
    vkp_recording_end(recorder->recording,
                      recorder->run.pipeline_hash ? VKP_SECTION_PIPELINE : VKP_SECTION_RUN);
}

static bool has_automatic_sections(const vkp_recorder *recorder)
{
    return recorder->is_open && recorder->device->detail >= VKP_DETAIL_PASS;
}

static vkp_reason reason_to_seal(const vkp_gpu_device *device, const vkp_recorder_setup *setup)
{
    if (setup->is_protected)
        return VKP_REASON_PROTECTED;
    if (!vkp_gpu_can_time(device, setup->family))
        return VKP_REASON_UNSUPPORTED_QUEUE;
    if (device->is_group)
        return VKP_REASON_DEVICE_GROUP;
    /* No reset fits between a secondary's runs in a pass (00830), or runs on two queues. */
    if (setup->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT &&
        (setup->secondary || device->families.at[setup->family].queue_count > 1))
        return VKP_REASON_SIMULTANEOUS_USE;
    if (setup->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT && !vkp_is_active())
        return VKP_REASON_STOPPED;
    return VKP_NO_REASON;
}

/* A primary that executes it may keep it for long, though that can no longer be submitted. */
static void let_go(vkp_recording *recording)
{
    vkp_gpu_sample_discard_pieces(recording);
    vkp_recording_release(recording);
}

/* The last recording serves again, unless an execution of it is still to be collected. */
static vkp_recording *empty_recording(vkp_gpu_device *device, vkp_recording *last)
{
    if (vkp_gpu_is_inherited(device))
        return NULL;
    if (last && VKP_LOAD(last->references) == 1 && vkp_gpu_is_live(device)) {
        vkp_recording_clear(last);
        return last;
    }
    let_go(last);
    return vkp_gpu_is_live(device) ? vkp_recording_create(device) : NULL;
}

void vkp_recorder_begin(vkp_recorder *recorder, vkp_gpu_device *device, VkCommandBuffer handle,
                        const vkp_recorder_setup *setup)
{
    vkp_recording *recording = empty_recording(device, recorder->recording);
    uint64_t random = recorder->random ? recorder->random : vkp_budget_seed(&device->budget);
    memset(recorder, 0, offsetof(vkp_recorder, labels));
    recorder->scope_depth = recorder->samples.count = 0;
    recorder->handle = handle;
    recorder->device = device;
    recorder->recording = recording;
    recorder->is_open = recording;
    recorder->random = random;
    recorder->sealed = reason_to_seal(device, setup);
    recorder->simultaneous = setup->usage & VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT;
    recorder->may_run_again = !(setup->usage & VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    recorder->pass_is_chosen = true; /* one that is resumed here may have been */
    recorder->in_pass =
        setup->secondary && setup->usage & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT;
    recorder->pass.multiview = setup->multiview;
    recorder->may_have_framebuffer = device->keeps_framebuffer || setup->secondary;
    /* No query may be active as a video coding scope begins (07232). */
    recorder->program_statistics =
        setup->statistics || (device->statistics && vkp_gpu_codes_video(device, setup->family));
    /* Inside a pass, the primary cannot stamp for its secondaries. */
    recorder->stamped = !recorder->in_pass;
    recorder->family = setup->family;
    recorder->may_time_itself = recording && recorder->sealed == VKP_NO_REASON &&
                                !setup->secondary && vkp_own_results_suit(recording, setup->family);
}

static bool *is_large(vkp_recorder *recorder, const struct vkp_open_label *label)
{
    return &recorder->device->budget.large_labels[label->size_index];
}

/* Threads share the table, so it is written only when it changes. */
static void remember_size(vkp_recorder *recorder, const struct vkp_open_label *label, bool large)
{
    if (VKP_LOAD(*is_large(recorder, label)) != large)
        VKP_STORE(*is_large(recorder, label), large);
}

static void end_forgotten_sections(vkp_recorder *recorder)
{
    vkp_count(VKP_REASON_UNENDED_SECTION, recorder->samples.count + recorder->scope_depth);
    VKP_FOR_EACH (sample, recorder->samples) {
        vkp_gpu_sample_invalidate(*sample);
        vkp_recorder_mark(recorder,
                          (vkp_gpu_event){VKP_EVENT_END, VKP_SECTION_SAMPLE, .sample = *sample});
    }
    for (; recorder->scope_depth; recorder->scope_depth--)
        vkp_recorder_mark(recorder,
                          (vkp_gpu_event){.kind = VKP_EVENT_END, .detail = VKP_SECTION_SCOPE});
    recorder->samples.count = 0;
}

void vkp_recorder_end(vkp_recorder *recorder)
{
    if (!recorder->is_open)
        return;
    vkp_recording *recording = recorder->recording;
    if (recorder->samples.count || recorder->scope_depth)
        end_forgotten_sections(recorder);
    for (uint32_t i = 0; i < recorder->label_depth && i < VKP_RECORDER_DEPTH; i++)
        remember_size(recorder, &recorder->labels[i], true);
    interrupt(recorder);
    if ((has_automatic_sections(recorder) || recorder->has_reset) && !recorder->in_pass)
        vkp_stamper_end(recorder);
    if (recorder->may_run_again)
        vkp_budget_note_recording(&recorder->device->budget,
                                  recording->used_queries[VKP_QUERY_STAMP]);
    recording->ends_stamped = recorder->stamped;
    recording->is_sealed = recorder->sealed != VKP_NO_REASON;
    for (int i = 0; i < VKP_COMMAND_COUNT; i++)
        recording->commands[i] += recorder->commands[i];
    recorder->is_open = false;
}

void vkp_recorder_finish(vkp_recorder *recorder)
{
    if (recorder->recording && !vkp_gpu_is_inherited(recorder->device))
        let_go(recorder->recording);
    free(recorder->samples.at);
    *recorder = (vkp_recorder){0};
}

static void follow_run(vkp_recorder *recorder, vkp_command command)
{
    const vkp_gpu_name *pipeline = command < VKP_BIND_POINTS ? recorder->pipelines[command] : NULL;
    uint64_t hash = pipeline ? pipeline->hash : 0;
    if (recorder->run.is_open && recorder->run.command == command &&
        recorder->run.pipeline_hash == hash)
        return;
    interrupt(recorder);
    if (!vkp_recorder_follows(recorder, command) ||
        recorder->in_pass != (command == VKP_COMMAND_DRAW))
        return;
    vkp_gpu_name name = pipeline ? *pipeline : vkp_gpu_name_of(vkp_command_names[command]);
    recorder->run =
        (typeof(recorder->run)){true, vkp_stamper_choose(recorder, name), command, hash};
    vkp_stamper_stamp(recorder, recorder->run.chosen);
    vkp_recording_begin(recorder->recording, pipeline ? VKP_SECTION_PIPELINE : VKP_SECTION_RUN,
                        name);
}

void vkp_recorder_start_work(vkp_recorder *recorder, vkp_command command)
{
    if (!recorder->is_open)
        return;
    vkp_stamper_start_timing_itself(recorder, false);
    if (command != VKP_COMMAND_BARRIER) {
        if (recorder->device->detail >= VKP_DETAIL_PASS)
            follow_run(recorder, command);
        vkp_stamper_land(recorder);
        if (recorder->device->statistics)
            vkp_stamper_begin_statistics(recorder, command);
        recorder->continuing = command + 1;
    }
    recorder->worked = true;
}

void vkp_recorder_end_run(vkp_recorder *recorder)
{
    if (recorder->is_open)
        interrupt(recorder);
}

void vkp_recorder_note_blit(vkp_recorder *recorder)
{
    if (recorder->is_open)
        recorder->recording->is_blitting = recorder->device->rasterises_aside;
}

void vkp_recorder_avoid_statistics(vkp_recorder *recorder)
{
    if (!recorder->is_open || !recorder->device->statistics || recorder->avoids_statistics)
        return;
    vkp_stamper_settle(recorder);
    recorder->avoids_statistics = true;
}

void vkp_recorder_bind(vkp_recorder *recorder, vkp_command command, const vkp_gpu_name *pipeline)
{
    recorder->pipelines[command] = pipeline;
    recorder->continuing = 0;
}

static uint32_t work_count(const vkp_recorder *recorder)
{
    const uint64_t *commands = recorder->commands, *executed = recorder->recording->commands;
    return (uint32_t)(commands[VKP_COMMAND_DRAW] + commands[VKP_COMMAND_DISPATCH] +
                      executed[VKP_COMMAND_DRAW] + executed[VKP_COMMAND_DISPATCH] +
                      commands[VKP_COMMAND_TRANSFER] +
                      commands[VKP_COMMAND_RENDER_PASS] * LARGE_LABEL_COMMANDS);
}

void vkp_recorder_begin_label(vkp_recorder *recorder, const char *text)
{
    if (!has_automatic_sections(recorder))
        return;
    interrupt(recorder);
    vkp_gpu_name name = vkp_gpu_name_of(text);
    struct vkp_open_label label = {work_count(recorder), name.hash % VKP_BUDGET_NAMES, false};
    label.chosen = vkp_stamper_choose(recorder, name) ||
                   (recorder->may_run_again && VKP_LOAD(*is_large(recorder, &label)));
    if (recorder->label_depth < VKP_RECORDER_DEPTH)
        recorder->labels[recorder->label_depth] = label;
    recorder->label_depth++;
    vkp_stamper_stamp(recorder, label.chosen);
    vkp_recording_begin(recorder->recording, VKP_SECTION_LABEL, name);
}

void vkp_recorder_end_label(vkp_recorder *recorder)
{
    if (!has_automatic_sections(recorder))
        return;
    interrupt(recorder);
    bool chosen;
    if (!recorder->label_depth) {
        chosen = true; /* one from an earlier command buffer may have been */
    } else if (--recorder->label_depth >= VKP_RECORDER_DEPTH) {
        chosen = vkp_stamper_choose(recorder, (vkp_gpu_name){0});
    } else {
        const struct vkp_open_label *label = &recorder->labels[recorder->label_depth];
        remember_size(recorder, label,
                      work_count(recorder) - label->work_before >= LARGE_LABEL_COMMANDS);
        chosen = label->chosen;
    }
    vkp_stamper_stamp(recorder, chosen);
    vkp_recording_end(recorder->recording, VKP_SECTION_LABEL);
}

bool vkp_recorder_mark(vkp_recorder *recorder, vkp_gpu_event event)
{
    interrupt(recorder);
    vkp_stamper_stamp(recorder, true);
    recorder->recording->has_marks = true;
    return vkp_recording_add(recorder->recording, event);
}

/* Such a command buffer may follow itself with no room between for a reset. */
static void seal_if_resuming_repeatedly(vkp_recorder *recorder)
{
    if (recorder->recording->resumes && recorder->simultaneous && recorder->sealed == VKP_NO_REASON)
        recorder->sealed = VKP_REASON_SIMULTANEOUS_USE;
}

void vkp_recorder_begin_pass(vkp_recorder *recorder, vkp_gpu_name name, vkp_pass pass)
{
    if (!recorder->is_open)
        return;
    vkp_stamper_start_timing_itself(recorder, pass.resumes);
    interrupt(recorder);
    recorder->recording->resumes |= pass.resumes && !recorder->recording->has_work;
    seal_if_resuming_repeatedly(recorder);
    if (!pass.resumes && has_automatic_sections(recorder)) {
        recorder->pass_is_chosen = recorder->may_run_again || vkp_stamper_choose(recorder, name);
        vkp_stamper_stamp(recorder, recorder->pass_is_chosen);
        vkp_recording_begin(recorder->recording, VKP_SECTION_PASS, name);
    }
    if (!pass.resumes)
        vkp_stamper_land(recorder);
    recorder->commands[VKP_COMMAND_RENDER_PASS] += !pass.resumes;
    recorder->pass = pass;
    recorder->in_pass = recorder->worked = recorder->may_have_framebuffer = true;
}

void vkp_recorder_leave_pass(vkp_recorder *recorder)
{
    if (!recorder->is_open)
        return;
    interrupt(recorder);
    recorder->worked = true;
    recorder->avoids_statistics = false;
}

void vkp_recorder_next_subpass(vkp_recorder *recorder, bool secondaries)
{
    vkp_recorder_leave_pass(recorder);
    recorder->pass.secondaries = secondaries;
}

void vkp_recorder_end_pass(vkp_recorder *recorder)
{
    if (!recorder->is_open)
        return;
    recorder->in_pass = false;
    recorder->recording->suspends = recorder->pass.suspends;
    if (recorder->pass.suspends || !has_automatic_sections(recorder))
        return;
    interrupt(recorder);
    vkp_stamper_stamp(recorder, recorder->pass_is_chosen);
    vkp_recording_end(recorder->recording, VKP_SECTION_PASS);
    recorder->pass_is_chosen = true; /* a secondary may begin the next */
}

/* A secondary relies on us for its first stamp. A sealed one does for its last, and the choice. */
static void stamp_for_secondary(vkp_recorder *recorder, const vkp_recording *secondary)
{
    bool keeps_a_pass = recorder->may_run_again && secondary->commands[VKP_COMMAND_RENDER_PASS];
    bool chosen =
        secondary->has_marks || keeps_a_pass || vkp_stamper_choose(recorder, (vkp_gpu_name){0});
    vkp_stamper_stamp(recorder, secondary->is_sealed ? chosen : secondary->needs_first_stamp);
    recorder->stamps_after_secondary = secondary->is_sealed && chosen;
}

void vkp_recorder_execute(vkp_recorder *recorder, vkp_recording *secondary)
{
    if (!recorder->is_open)
        return;
    vkp_stamper_start_timing_itself(recorder, true);
    interrupt(recorder);
    recorder->stamps_after_secondary = false;
    if (secondary && secondary->has_sections && !recorder->in_pass)
        stamp_for_secondary(recorder, secondary);
    memset(recorder->pipelines, 0, sizeof recorder->pipelines);
    recorder->may_have_framebuffer = true;
    if (!secondary) {
        recorder->worked = recorder->unmeasured_work = true;
        return;
    }
    vkp_recording_execute(recorder->recording, secondary);
    seal_if_resuming_repeatedly(recorder);
    if (secondary->has_work)
        vkp_stamper_start_moment(recorder, secondary->ends_stamped);
}

void vkp_recorder_after_execute(vkp_recorder *recorder)
{
    vkp_stamper_settle(recorder);
    if (recorder->recording->has_sections)
        vkp_stamper_stamp(recorder, recorder->stamps_after_secondary);
}

void vkp_recorder_begin_query(vkp_recorder *recorder, VkQueryType type)
{
    if (!recorder->is_open)
        return;
    if (type == VK_QUERY_TYPE_PIPELINE_STATISTICS) {
        vkp_stamper_settle(recorder);
        recorder->program_statistics++;
    } else if (type == VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR && recorder->sealed == VKP_NO_REASON) {
        /* Its end may have to be the last command (03227). */
        interrupt(recorder);
        recorder->sealed = VKP_REASON_PERFORMANCE_QUERY;
    }
}

void vkp_recorder_end_query(vkp_recorder *recorder, VkQueryType type)
{
    if (!recorder->is_open || type != VK_QUERY_TYPE_PIPELINE_STATISTICS)
        return;
    vkp_stamper_settle(recorder);
    recorder->program_statistics -= recorder->program_statistics > 0;
}
