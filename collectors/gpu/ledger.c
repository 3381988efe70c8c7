#include "collectors/gpu/ledger.h"

#include "profile/names.h"

#include <sys/param.h>

/* Names that join `(other)` are remembered too, so the memory has to be emptied now and then. */
#define REMEMBERED_CHILDREN_MAX 32767

#define MEAN_SAMPLES 8

vkp_ref vkp_ledger_child(vkp_ledger *ledger, vkp_ref parent, vkp_gpu_name name)
{
    uint64_t key = (name.hash + parent * 0xbf58476d1ce4e5b9) | 1;
    vkp_ref node = (vkp_ref)vkp_map_get(&ledger->children, key);
    if (node)
        return node;
    node = name.text ? vkp_ref_child(parent, name.text)
                     : vkp_ref_child_spelled(parent, VKP_NAME_UNTIMED);
    if (ledger->children.count == REMEMBERED_CHILDREN_MAX)
        vkp_map_finish(&ledger->children);
    if (node)
        vkp_map_put(&ledger->children, key, node);
    return node;
}

static struct vkp_account *account_of(vkp_ledger *ledger, vkp_ref node)
{
    uint64_t number = node ? vkp_map_get(&ledger->indices, node) : 0;
    if (number)
        return &ledger->accounts.at[number - 1];
    if (!node || !VKP_RESERVE(ledger->accounts, 1) ||
        !vkp_map_put(&ledger->indices, node, ledger->accounts.count + 1))
        return NULL;
    return memset(&ledger->accounts.at[ledger->accounts.count++], 0, sizeof *ledger->accounts.at);
}

static void add(vkp_ref node, uint32_t index, uint64_t amount)
{
    if (amount)
        vkp_ref_add(node, index, amount);
}

/* The second sample replaces the first, which often includes a compile. */
static void add_sample(vkp_recent_mean *mean, uint64_t sample_ns)
{
    uint32_t weight = MAX(mean->samples, 1);
    mean->ns = (mean->ns * (weight - 1) + sample_ns + weight / 2) / weight;
    mean->samples += mean->samples < MEAN_SAMPLES;
}

uint64_t vkp_ledger_enter(vkp_ledger *ledger, vkp_track *track, vkp_ref node,
                          const vkp_execution *execution, vkp_timed when)
{
    struct vkp_account *account = account_of(ledger, node);
    if (!account) {
        vkp_count(VKP_REASON_NO_SPACE, 1);
        return 0;
    }
    uint32_t known =
        execution->lacks_statistics ? VKP_GPU_COUNTER(VERTICES) : VKP_GPU_COUNTER_COUNT;
    for (uint32_t i = 0; i < known; i++)
        add(node, VKP_GPU_SECTION_DRAWS + i, execution->counters[i]);
    if (execution->untimed) {
        add(node, VKP_GPU_SECTION_UNTIMED, 1);
        if (!execution->is_estimated) {
            add(node, VKP_GPU_SECTION_UNTIMED_NS, account->duration.ns);
            account->unvalued += !account->duration.samples;
        }
        return account->duration.ns;
    }
    add(node, VKP_GPU_SECTION_UNTIMED_NS,
        account->withheld_ns + account->unvalued * execution->duration_ns);
    account->withheld_ns = account->unvalued = 0;
    add_sample(&account->duration, execution->duration_ns);
    if (!account->cell)
        account->cell = vkp_track_cell(track, node);
    when.duration_ns = execution->duration_ns;
    when.self_ns = execution->self_ns;
    vkp_track_add_to_cell(track, account->cell, &when);
    return account->duration.ns;
}

void vkp_ledger_estimate(vkp_ledger *ledger, vkp_ref node, uint64_t estimate_ns)
{
    struct vkp_account *account = account_of(ledger, node);
    if (account && account->duration.samples)
        add(node, VKP_GPU_SECTION_UNTIMED_NS, estimate_ns);
    else if (account)
        account->withheld_ns += estimate_ns;
}

uint64_t vkp_ledger_usual_piece_ns(vkp_ledger *ledger, vkp_ref node)
{
    const struct vkp_account *account = account_of(ledger, node);
    return account && account->piece.samples ? MAX(account->piece.ns, 1) : 0;
}

void vkp_ledger_note_piece(vkp_ledger *ledger, vkp_ref node, uint64_t piece_ns)
{
    struct vkp_account *account = account_of(ledger, node);
    if (account)
        add_sample(&account->piece, piece_ns);
}

void vkp_ledger_finish(vkp_ledger *ledger)
{
    vkp_map_finish(&ledger->children);
    vkp_map_finish(&ledger->indices);
    free(ledger->accounts.at);
}
