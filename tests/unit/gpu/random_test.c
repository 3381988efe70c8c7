/* Random valid programs on the fake driver, which enforces Vulkan's rules, against the model. */
#include "collectors/layer/objects.h"
#include "tests/unit/gpu/model.h"

#include <stdio.h>

enum {
#ifdef __SANITIZE_THREAD__ /* under which a program takes a hundred times as long */
    SEEDS = 5,
#else
    SEEDS = 150,
#endif
    ROUNDS = 12,
    LABEL_DEPTH = 2
};

/* A command buffer, what it does, and where it fits. */
typedef struct script {
    VkCommandBuffer commands;
    VKP_VECTOR(model_step) steps;
    bool is_secondary, in_pass;
    bool resumes, suspended;  /* whether a pass is suspended before it, and by now */
    uint32_t closes, opens;   /* labels of earlier command buffers, and its own */
    uint32_t closable, floor; /* how many of the former there are; labels that it must keep open */
    VkCommandBufferUsageFlags usage;
    bool is_pending;
    model_step run; /* has a name while it is open */
} script;

/* What a seed fixes. A plain program has nothing that stands in the way of a stamp. */
static struct {
    uint64_t seed, random;
    bool is_plain, is_overdrawn, overlaps, has_queue_label;
    vkp_detail detail;
    uint32_t queue_count, longest_batch;
} setup;

static const char *const pipeline_names[] = {"first", "second"};
static VkPipeline pipelines[2];
static VkQueue queues[MODEL_QUEUES];
static uint32_t open_labels[MODEL_QUEUES];
static script primaries[24], shared[2][3]; /* secondaries, outside and inside a pass */
static uint64_t dispatches;

static uint32_t below(uint32_t bound)
{
    return (uint32_t)test_random(&setup.random, bound);
}

static bool one_in(uint32_t chances)
{
    return !below(chances);
}

static bool rarely_if_not_plain(uint32_t chances)
{
    return !setup.is_plain && one_in(chances);
}

static void note(script *to, model_step step)
{
    if (step.action == MODEL_WORK || setup.detail != VKP_DETAIL_SUBMIT)
        assert_true(VKP_PUSH(to->steps, step));
}

static void end_run(script *to)
{
    if (to->run.name)
        note(to, (model_step){MODEL_END, .kind = to->run.kind});
    to->run.name = NULL;
}

static void note_boundary(script *to, model_step step)
{
    end_run(to);
    note(to, step);
}

static void continue_run(script *to, model_kind kind, const char *name)
{
    if (to->run.name == name)
        return;
    end_run(to);
    note(to, to->run = (model_step){MODEL_BEGIN, kind, .name = name});
}

static void end_label(script *to)
{
    vkCmdEndDebugUtilsLabelEXT(to->commands);
    note_boundary(to, (model_step){MODEL_END, .kind = MODEL_LABEL});
    to->closes += !to->opens;
    to->opens -= to->opens > 0;
}

static void add_label(script *to)
{
    /* One from an earlier command buffer could be outside a suspended pass. */
    bool may_close = to->opens > to->floor ||
                     (to->closes < to->closable && (setup.overlaps || !to->in_pass) && !to->opens);
    if (to->suspended && !setup.overlaps)
        return;
    if (may_close && one_in(2)) {
        end_label(to);
    } else if (to->opens < (to->is_secondary ? 1 : LABEL_DEPTH)) {
        const char *name = one_in(2) ? "a" : "b";
        begin_label(to->commands, name);
        note_boundary(to, (model_step){MODEL_BEGIN, MODEL_LABEL, .name = name});
        to->opens++;
    }
}

static void add_work(script *to)
{
    uint32_t which = below(2), ticks = 1 + below(which ? 5000 : 300);
    if (to->in_pass) {
        vkCmdBindPipeline(to->commands, VK_PIPELINE_BIND_POINT_GRAPHICS, pipelines[which]);
        vkCmdDraw(to->commands, ticks, 1, 0, 0);
        if (setup.detail == VKP_DETAIL_DRAW)
            continue_run(to, MODEL_PIPELINE, pipeline_names[which]);
        note(to, (model_step){.ticks = ticks, .draws = 1});
    } else if (one_in(4)) {
        vkCmdFillBuffer(to->commands, NULL, 0, ticks, 0);
        continue_run(to, MODEL_RUN, "transfer");
        note(to, (model_step){.ticks = ticks});
    } else {
        vkCmdBindPipeline(to->commands, VK_PIPELINE_BIND_POINT_COMPUTE, pipelines[which]);
        vkCmdDispatch(to->commands, ticks, 1, 1);
        continue_run(to, MODEL_PIPELINE, pipeline_names[which]);
        note(to, (model_step){.ticks = ticks, .dispatches = 1});
    }
}

/* A wait is in no section of its own, so it takes time only where one surrounds everything. */
static void add_barrier(script *to)
{
    uint32_t ticks = setup.has_queue_label ? below(2) * below(100) : 0;
    if (ticks) {
        end_run(to);
        vkCmdWaitEvents(to->commands, ticks, NULL, 1, 1, 0, NULL, 0, NULL, 0, NULL);
    } else {
        vkCmdPipelineBarrier(to->commands, 1, 1, 0, 0, NULL, 0, NULL, 0, NULL);
    }
    note(to, (model_step){.ticks = ticks});
}

static void record(script *to);

static void add_secondary(script *to)
{
    script fresh = {.is_secondary = true, .in_pass = to->in_pass, .resumes = to->suspended};
    script *executed = &shared[to->in_pass][below(3)];
    if (executed->resumes != to->suspended || !rarely_if_not_plain(2)) {
        fresh.usage = to->usage & ONE_TIME;
        record(executed = &fresh);
        to->usage &= ~SIMULTANEOUS; /* as vkCmdExecuteCommands has it */
    }
    vkCmdExecuteCommands(to->commands, 1, &executed->commands);
    end_run(to);
    VKP_FOR_EACH (step, executed->steps)
        note(to, *step);
    to->suspended = executed->suspended;
    free(fresh.steps.at);
}

static void fill_pass(script *to)
{
    uint32_t floor = to->floor;
    to->floor = setup.overlaps ? floor : to->opens;
    for (uint32_t left = below(6); left--;)
        (one_in(2) ? add_label : add_work)(to);
    while (!setup.overlaps && to->opens > to->floor)
        end_label(to);
    to->floor = floor;
}

static void add_pass(script *to)
{
    bool resumes = to->suspended, suspends = rarely_if_not_plain(3);
    bool secondaries = !to->is_secondary && one_in(3);
    begin_pass(to->commands,
               resumes * VK_RENDERING_RESUMING_BIT | suspends * VK_RENDERING_SUSPENDING_BIT |
                   secondaries * VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
               !resumes && !suspends && !secondaries && rarely_if_not_plain(4) ? 3 : 0);
    if (!resumes)
        note_boundary(to, (model_step){MODEL_BEGIN, MODEL_PASS, .name = PASS});
    note(to, (model_step){.ticks = FAKE_PASS_TICKS});
    to->in_pass = true;
    to->suspended = false;
    for (uint32_t left = secondaries ? below(3) : 0; left--;)
        add_secondary(to);
    if (!secondaries)
        fill_pass(to);
    vkCmdEndRendering(to->commands);
    note_boundary(to, (model_step){.ticks = FAKE_PASS_TICKS});
    if (!suspends)
        note(to, (model_step){MODEL_END, .kind = MODEL_PASS});
    to->in_pass = false;
    to->suspended = suspends;
}

static void add_anything(script *to)
{
    uint32_t choice = below(10);
    if (choice < 4)
        add_label(to);
    else if (choice == 4 && !to->is_secondary)
        add_secondary(to);
    else if (choice == 5 || to->suspended)
        add_pass(to);
    else
        (choice == 6 ? add_barrier : add_work)(to);
}

/* The share is set here, since the budget's own follows the clock. */
static void record(script *to)
{
    vkp_device_of(program.device)->gpu.budget.share =
        setup.is_overdrawn ? VKP_SHARE_ALL >> below(5) : VKP_SHARE_ALL;
    VkCommandBufferUsageFlags usage = to->usage | to->in_pass * CONTINUES_PASS;
    to->commands =
        to->commands ? again(to->commands, usage) : (to->is_secondary ? secondary : primary)(usage);
    to->suspended = to->resumes;
    if (to->in_pass)
        fill_pass(to);
    for (uint32_t left = to->in_pass ? 0 : below(one_in(8) ? 40 : 6); left--;)
        add_anything(to);
    /* Its labels must end in it, and so a pass that began in one ends first. */
    while (to->is_secondary && to->opens && to->suspended && !setup.overlaps)
        add_pass(to);
    while (to->is_secondary && to->opens)
        end_label(to);
    end_run(to);
    ended(to->commands);
}

static bool fits(const script *old, uint32_t labels, bool suspended)
{
    return old->commands && !(old->usage & ONE_TIME) && old->resumes == suspended &&
           old->closes <= labels && labels - old->closes + old->opens <= LABEL_DEPTH + 1 &&
           (!old->is_pending || old->usage & SIMULTANEOUS);
}

/* One that was recorded before, or recorded again now, or NULL if all that it tried are pending. */
static script *next_primary(uint32_t labels, bool suspended)
{
    for (uint32_t tries = 0; tries < 1000; tries++) {
        script *next = &primaries[below(sizeof primaries / sizeof *primaries)];
        if (fits(next, labels, suspended) && !one_in(4))
            return next;
        if (next->is_pending)
            continue;
        *next = (script){next->commands,
                         {next->steps.at, 0, next->steps.capacity},
                         .resumes = suspended,
                         .closable = labels};
        next->usage = one_in(2) ? ONE_TIME : rarely_if_not_plain(2) * SIMULTANEOUS;
        record(next);
        if (labels - next->closes + next->opens <= LABEL_DEPTH + 1)
            return next;
    }
    return NULL;
}

static void play(uint32_t queue, const script *played)
{
    VKP_FOR_EACH (step, played->steps) {
        model_take(queue, *step);
        dispatches += step->dispatches;
    }
    open_labels[queue] += played->opens - played->closes;
}

static void note_batch(uint32_t queue, bool begins)
{
    if (setup.detail == VKP_DETAIL_SUBMIT)
        model_take(queue,
                   (model_step){begins ? MODEL_BEGIN : MODEL_END, MODEL_OUTER, .name = "submit"});
}

/* Ends the suspended pass, and then so many labels. */
static VkCommandBuffer play_closer(uint32_t queue, bool suspended, uint32_t labels)
{
    script closer = {primary(ONE_TIME), .usage = ONE_TIME, .suspended = suspended};
    while (closer.suspended)
        add_pass(&closer);
    for (labels += closer.opens; labels--;)
        end_label(&closer);
    play(queue, &closer);
    free(closer.steps.at);
    return ended(closer.commands);
}

static void submit_batch(uint32_t queue)
{
    VkCommandBuffer buffers[8];
    uint32_t count = 0;
    bool suspended = false;
    note_batch(queue, true);
    for (uint32_t left = 1 + below(setup.longest_batch); left--;) {
        script *next = next_primary(open_labels[queue], suspended);
        assert_non_null(next);
        play(queue, next);
        next->is_pending = true;
        suspended = next->suspended;
        buffers[count++] = next->commands;
    }
    if (suspended)
        buffers[count++] = play_closer(queue, true, 0);
    note_batch(queue, false);
    program.queue = queues[queue];
    assert_int_equal(submit_chained(NULL, count, buffers), VK_SUCCESS);
}

static void wait_and_check(void)
{
    for (uint32_t queue = 0; queue < setup.queue_count; queue++)
        vkQueueWaitIdle(queues[queue]);
    for (size_t i = 0; i < sizeof primaries / sizeof *primaries; i++)
        primaries[i].is_pending = false;
    model_check_samples();
}

static void choose_setup(void)
{
    setup.random = setup.seed;
    setup.is_plain = one_in(6);
    setup.is_overdrawn = one_in(2);
    setup.overlaps = one_in(3);
    setup.detail = one_in(8) ? VKP_DETAIL_SUBMIT : VKP_DETAIL_PASS + below(2);
    setup.has_queue_label = setup.detail != VKP_DETAIL_SUBMIT && one_in(2);
    setup.queue_count = 1 + one_in(3);
    setup.longest_batch = one_in(3) ? 1 : 5;
    setenv("VKPULSE_DETAIL", (const char *[]){"submit", "pass", "draw"}[setup.detail], 1);
    setenv("VKPULSE_STATISTICS", one_in(8) ? "1" : "0", 1);
    fake.is_software = rarely_if_not_plain(3);
    fake.vendor = fake.is_software ? VK_VENDOR_ID_MESA : FAKE_VENDOR_IMMEDIATE;
    fake.holds_work = one_in(2);
    fake.stamp_bits = 36;
    fake.first_tick = (UINT64_C(1) << 36) - below(10) * FAKE_GAP_TICKS - below(10000);
}

static void start_program(void)
{
    start_with(setup.queue_count, NULL);
    /* A section of 2,000 ticks is long, and the window never closes. */
    vkp_device_of(program.device)->gpu.budget =
        (vkp_budget){1000000, UINT32_MAX, .window_start_ns = UINT64_MAX, .seed = setup.seed};
    for (int i = 0; i < 2; i++)
        pipelines[i] = named_pipeline(pipeline_names[i]);
    for (int i = 0; i < 6; i++) {
        shared[i % 2][i / 2] = (script){
            .is_secondary = true, .in_pass = i % 2, .resumes = i == 0, .usage = SIMULTANEOUS};
        record(&shared[i % 2][i / 2]);
    }
    for (uint32_t queue = 0; queue < setup.queue_count; queue++) {
        vkGetDeviceQueue(program.device, FAKE_GRAPHICS_FAMILY, queue, &queues[queue]);
        program.queue = queues[queue];
        if (setup.has_queue_label) {
            begin_queue_label("all");
            model_take(queue, (model_step){MODEL_BEGIN, MODEL_OUTER, .name = "all"});
        }
    }
}

static void end_every_section(uint32_t queue)
{
    program.queue = queues[queue];
    note_batch(queue, true);
    SUBMIT(play_closer(queue, false, open_labels[queue]));
    note_batch(queue, false);
    if (setup.has_queue_label) {
        vkQueueEndDebugUtilsLabelEXT(program.queue);
        model_take(queue, (model_step){MODEL_END, .kind = MODEL_OUTER});
    }
}

static void play_one_program(void)
{
    choose_setup();
    start_program();
    for (int round = 0; round < ROUNDS; round++) {
        for (uint32_t left = 1 + below(4); left--;)
            submit_batch(below(setup.queue_count));
        wait_and_check();
    }
    for (uint32_t queue = 0; queue < setup.queue_count; queue++)
        end_every_section(queue);
    wait_and_check();
    model_check_sums(!setup.overlaps);
    assert_int_equal(submitted("dispatch"), dispatches);
    assert_int_equal(all_dropped(), total_at(VKP_FAMILY_DROPPED, "no_statistics"));
    uint64_t for_the_budget = total_at(VKP_FAMILY_GPU_UNTIMED, "budget");
    if (!setup.is_overdrawn)
        assert_int_equal(for_the_budget, 0);
    if (setup.is_plain)
        assert_int_equal(total_at(VKP_FAMILY_GPU_UNTIMED, ""), for_the_budget);
}

static void random_programs_read_as_the_model_has_them(void)
{
    for (setup.seed = 1; setup.seed <= SEEDS; setup.seed++) {
        printf("seed %lu\n", setup.seed);
        test_join(test_fork(play_one_program));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        ISOLATED_TEST(random_programs_read_as_the_model_has_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
