#include "collectors/gpu/estimates.h"

static void lengthen(vkp_extent *extent, uint64_t usual_ns)
{
    extent->usual_ns += usual_ns;
    extent->strangers += !usual_ns;
}

void vkp_estimates_add_piece(vkp_estimates *estimates, uint64_t usual_ns, bool in_pipeline)
{
    estimates->pieces++;
    lengthen(&estimates->now, usual_ns);
    lengthen(&estimates->clump, usual_ns);
    estimates->clump_has_pipeline |= in_pipeline;
}

void vkp_estimates_end_clump(vkp_estimates *estimates)
{
    if (estimates->clump_has_pipeline) {
        estimates->in_pipelines.usual_ns += estimates->clump.usual_ns;
        estimates->in_pipelines.strangers += estimates->clump.strangers;
    }
    estimates->clump = (vkp_extent){0};
    estimates->clump_has_pipeline = false;
}

void vkp_estimates_add_execution(vkp_estimates *estimates, vkp_ledger *ledger,
                                 vkp_account_id account, vkp_extent start)
{
    vkp_extent now = estimates->now;
    vkp_extent length = {now.ns - start.ns, now.usual_ns - start.usual_ns,
                         now.strangers - start.strangers};
    if (!estimates->pieces)
        vkp_ledger_estimate(ledger, account, length.ns);
    else if (!VKP_PUSH(estimates->due, (struct vkp_due_estimate){account, length}))
        vkp_count(VKP_REASON_NO_SPACE, 1);
}

/* Strangers may take any time, so beside them the others get no more than their usual. */
static void share_out(vkp_estimates *estimates, double elapsed_ns)
{
    double usual_ns = (double)estimates->now.usual_ns;
    double strangers = (double)estimates->now.strangers;
    bool has_excess = strangers && elapsed_ns > usual_ns;
    estimates->per_usual_ns = has_excess || !usual_ns ? 1 : elapsed_ns / usual_ns;
    estimates->per_stranger_ns = has_excess ? (elapsed_ns - usual_ns) / strangers : 0;
}

vkp_extent vkp_estimates_resolve(const vkp_estimates *estimates, vkp_extent extent)
{
    return (vkp_extent){.ns = extent.ns +
                              (uint64_t)((double)extent.usual_ns * estimates->per_usual_ns +
                                         (double)extent.strangers * estimates->per_stranger_ns)};
}

/* Where nothing else ran in the stretch, this is exact. */
static uint64_t share_of_pipelines(const vkp_estimates *estimates, uint64_t elapsed_ns)
{
    vkp_extent part = estimates->in_pipelines, all = estimates->now;
    bool is_all = part.usual_ns == all.usual_ns && part.strangers == all.strangers;
    return is_all ? elapsed_ns : vkp_estimates_resolve(estimates, part).ns;
}

uint64_t vkp_estimates_end_stretch(vkp_estimates *estimates, vkp_ledger *ledger,
                                   vkp_account_id owner, uint64_t elapsed_ns)
{
    uint64_t pipelines_ns = 0;
    if (estimates->is_shared) {
        share_out(estimates, (double)elapsed_ns);
        pipelines_ns = share_of_pipelines(estimates, elapsed_ns);
        VKP_FOR_EACH (due, estimates->due)
            vkp_ledger_estimate(ledger, due->account,
                                vkp_estimates_resolve(estimates, due->length).ns);
    }
    if (estimates->pieces && !estimates->changes_owner)
        vkp_ledger_note_piece(ledger, owner, elapsed_ns / estimates->pieces);
    estimates->now = (vkp_extent){.ns = estimates->now.ns + elapsed_ns};
    estimates->in_pipelines = (vkp_extent){0};
    estimates->pieces = estimates->due.count = 0;
    estimates->is_shared = estimates->changes_owner = false;
    return pipelines_ns;
}

void vkp_estimates_finish(vkp_estimates *estimates)
{
    free(estimates->due.at);
}
