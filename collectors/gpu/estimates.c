#include "collectors/gpu/estimates.h"

void vkp_estimates_add_piece(vkp_estimates *estimates, uint64_t usual_ns)
{
    estimates->pieces++;
    estimates->now.usual_ns += usual_ns;
    estimates->now.strangers += !usual_ns;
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

void vkp_estimates_end_stretch(vkp_estimates *estimates, vkp_ledger *ledger, vkp_account_id owner,
                               uint64_t elapsed_ns)
{
    if (estimates->is_shared) {
        share_out(estimates, (double)elapsed_ns);
        VKP_FOR_EACH (due, estimates->due)
            vkp_ledger_estimate(ledger, due->account,
                                vkp_estimates_resolve(estimates, due->length).ns);
    }
    if (estimates->pieces && !estimates->changes_owner)
        vkp_ledger_note_piece(ledger, owner, elapsed_ns / estimates->pieces);
    estimates->now = (vkp_extent){.ns = estimates->now.ns + elapsed_ns};
    estimates->pieces = estimates->due.count = 0;
    estimates->is_shared = estimates->changes_owner = false;
}

void vkp_estimates_finish(vkp_estimates *estimates)
{
    free(estimates->due.at);
}
