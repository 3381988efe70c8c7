/*
 * When a program is sampled, and what its samples say of the rest of its work.
 *
 * A sample is all that the program does in one command buffer, so it has the mix of a whole frame.
 * An estimate is the known work times what the recent samples ran for each unit of theirs.
 *
 * A sample also shows what counting costs, beside the shader's own instructions, and the next waits
 * until that is a small share of the work between them. Stamps could not tell: inside a render pass
 * they mean nothing on many devices.
 */
#include "collectors/layer/counting/state.h"
#include "profile/lock.h"

#include <sys/param.h>

/* The share of a program's time that its samples may add. */
#define COST_SHARE 0.004

/* In instructions. A flush takes 70 on lavapipe; a GPU has far more lanes to each atomic unit. */
#define INCREMENT_COST 16.0
#define FLUSH_COST 400.0 /* for each counter and invocation */

/* The weight that the earlier samples keep when a new one comes. */
#define MEMORY 0.875

enum {
    /* A batch with a sample goes untimed, so all programs take theirs in the same 0.8% of them. */
    SUBMITS_PER_TURN = 128,
    PERIOD_MIN = 64,
    PERIOD_MAX = 1 << 16,
    /* A command buffer with a sample may never be submitted. */
    PATIENCE_SUBMITS = 256
};

typedef struct vkp_block_estimate {
    double runs; /* in the program's `sampled_work` */
    double owed; /* the fraction of a run that the last estimate left out */
} vkp_block_estimate;

/* Random, so that no rhythm of the program's decides what is sampled. */
static uint64_t random_for(uint64_t number, uint64_t bound)
{
    return vkp_hash(&number, sizeof number, 0) % bound;
}

static bool is_due(const vkp_counting_device *counting, const vkp_program *program, bool is_certain)
{
    uint64_t due_work = VKP_LOAD(program->due_work), submits = VKP_LOAD(counting->submits);
    if (VKP_LOAD(program->work) < due_work || submits < VKP_LOAD(program->retry_submit))
        return false;
    /* The first try waits for no turn, so that a short run has one. */
    return (is_certain && !due_work && !VKP_LOAD(program->retry_submit)) ||
           !random_for(submits, SUBMITS_PER_TURN);
}

/* Two programs that share a library would blur each other's samples. */
static bool shares_a_sample(const vkp_counting_device *counting, const vkp_program *program)
{
    VKP_FOR_EACH (part, program->parts) {
        if (part->probe->chosen_submit == counting->submits + 1)
            return true;
    }
    return false;
}

bool vkp_sampling_choose(vkp_counting_device *counting, vkp_program *program, bool is_certain)
{
    if (!is_due(counting, program, is_certain))
        return false;
    vkp_lock(&counting->lock);
    bool is_chosen = is_due(counting, program, is_certain) && !shares_a_sample(counting, program);
    if (is_chosen) {
        VKP_STORE(program->retry_submit, counting->submits + PATIENCE_SUBMITS);
        VKP_FOR_EACH (part, program->parts)
            part->probe->chosen_submit = counting->submits + 1;
    }
    vkp_unlock(&counting->lock);
    return is_chosen;
}

typedef struct costs {
    double counting, own;
} costs;

static void add_costs(costs *sum, const vkp_probe *probe, const uint64_t *counts)
{
    vkp_executed executed = {0};
    vkp_executed_add_blocks(&executed, &probe->source->counted.blocks, counts, 1);
    sum->own += (double)(executed.instructions - executed.classes[VKP_CLASS_DECLARATION]);
    sum->counting += FLUSH_COST * (double)executed.invocations * probe->counter_count;
    for (uint32_t i = 0; i < probe->counter_count; i++)
        sum->counting += INCREMENT_COST * (double)probe->gained[i];
    vkp_executed_finish(&executed);
}

/* Sets each part's counts, and makes sure that it has estimates. */
static bool solve(vkp_program *program, uint64_t **counts)
{
    for (uint32_t i = 0; i < program->parts.count; i++) {
        struct vkp_part *part = &program->parts.at[i];
        if (!part->estimates)
            part->estimates =
                calloc(part->probe->source->counted.plan.flow.block_count, sizeof *part->estimates);
        if (part->probe->is_spoiled || !part->estimates ||
            !(counts[i] = vkp_probe_solve(part->probe)))
            return false;
    }
    return true;
}

static void schedule(vkp_counting_device *counting, vkp_program *program, uint64_t work, costs cost)
{
    double period = cost.own > 0 ? cost.counting / cost.own / COST_SHARE : 0;
    uint64_t gap = work * (uint64_t)MIN(MAX(period, PERIOD_MIN), PERIOD_MAX);
    VKP_STORE(program->due_work, program->work + gap / 2 + random_for(counting->batches, gap));
    VKP_STORE(program->retry_submit, 0);
}

void vkp_sampling_learn(vkp_counting_device *counting, vkp_program *program, uint64_t work,
                        uint64_t executions)
{
    uint64_t **counts = work ? calloc(program->parts.count, sizeof *counts) : NULL;
    if (!counts)
        return;
    costs cost = {0};
    bool is_solved = solve(program, counts);
    for (uint32_t i = 0; i < program->parts.count; i++) {
        const struct vkp_part *part = &program->parts.at[i];
        uint32_t block_count = part->probe->source->counted.plan.flow.block_count;
        for (uint32_t block = 0; is_solved && block < block_count; block++) {
            double *runs = &part->estimates[block].runs;
            *runs = *runs * MEMORY + (double)counts[i][block];
        }
        if (is_solved)
            add_costs(&cost, part->probe, counts[i]);
        free(counts[i]);
    }
    free(counts);
    if (is_solved) {
        program->sampled_work = program->sampled_work * MEMORY + (double)work;
        program->unpublished_samples += executions;
        schedule(counting, program, work, cost);
    }
}

static void publish_part(const vkp_program *program, const struct vkp_part *part)
{
    const vkp_counted *counted = &part->probe->source->counted;
    uint64_t *counts = calloc(counted->plan.flow.block_count, sizeof *counts);
    if (!counts) {
        vkp_counted_refuse(counted->id, VKP_SPIRV_NO_MEMORY);
        return;
    }
    for (uint32_t block = 0; block < counted->plan.flow.block_count; block++) {
        vkp_block_estimate *estimate = &part->estimates[block];
        estimate->owed +=
            estimate->runs / program->sampled_work * (double)program->unpublished_work;
        counts[block] = (uint64_t)MAX(estimate->owed + 0.5, 0);
        estimate->owed -= (double)counts[block];
    }
    vkp_counted_add_sampling(counted, program->unpublished_samples,
                             program->unpublished_executions);
    vkp_counted_add(counted, VKP_ESTIMATED, counts);
    free(counts);
}

void vkp_sampling_publish(vkp_program *program)
{
    VKP_FOR_EACH (part, program->parts)
        publish_part(program, part);
    program->unpublished_work = program->unpublished_executions = program->unpublished_samples = 0;
}
