#include "collectors/gpu/ledger.h"

#include "profile/names.h"

#include <sys/param.h>

/* Names that join `(other)` are remembered too, so the memory has to be emptied now and then. */
#define REMEMBERED_CHILDREN_MAX 32767

#define MEAN_SAMPLES 8

vkp_account_id vkp_ledger_account(vkp_ledger *ledger, vkp_ref node)
{
    vkp_account_id id = node ? (vkp_account_id)vkp_map_get(&ledger->by_node, node) : 0;
    if (id || !node || !VKP_RESERVE(ledger->accounts, 1) ||
        !vkp_map_put(&ledger->by_node, node, ledger->accounts.count + 1))
        return id;
    ledger->accounts.at[ledger->accounts.count] = (struct vkp_account){.node = node};
    return ++ledger->accounts.count;
}

vkp_account_id vkp_ledger_child(vkp_ledger *ledger, vkp_account_id parent, vkp_gpu_name name)
{
    uint64_t key = (name.hash + parent * 0xbf58476d1ce4e5b9) | 1;
    vkp_account_id id = (vkp_account_id)vkp_map_get(&ledger->children, key);
    if (id)
        return id;
    vkp_ref above = vkp_ledger_node(ledger, parent);
    id = vkp_ledger_account(ledger, name.text ? vkp_ref_child(above, name.text)
                                              : vkp_ref_child_spelled(above, VKP_NAME_UNTIMED));
    if (ledger->children.count == REMEMBERED_CHILDREN_MAX)
        vkp_map_finish(&ledger->children);
    if (id)
        vkp_map_put(&ledger->children, key, id);
    return id;
}

static struct vkp_account *account_of(const vkp_ledger *ledger, vkp_account_id id)
{
    return id ? &ledger->accounts.at[id - 1] : NULL;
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

uint64_t vkp_ledger_enter(vkp_ledger *ledger, vkp_track *track, vkp_account_id id,
                          const vkp_execution *execution, vkp_timed when)
{
    struct vkp_account *account = account_of(ledger, id);
    if (!account) {
        vkp_count(VKP_REASON_NO_SPACE, 1);
        return 0;
    }
    vkp_ref node = account->node;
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

void vkp_ledger_estimate(vkp_ledger *ledger, vkp_account_id id, uint64_t estimate_ns)
{
    struct vkp_account *account = account_of(ledger, id);
    if (account && account->duration.samples)
        add(account->node, VKP_GPU_SECTION_UNTIMED_NS, estimate_ns);
    else if (account)
        account->withheld_ns += estimate_ns;
}

void vkp_ledger_note_piece(vkp_ledger *ledger, vkp_account_id id, uint64_t piece_ns)
{
    struct vkp_account *account = account_of(ledger, id);
    if (account)
        add_sample(&account->piece, piece_ns);
}

void vkp_ledger_finish(vkp_ledger *ledger)
{
    vkp_map_finish(&ledger->children);
    vkp_map_finish(&ledger->by_node);
    free(ledger->accounts.at);
}
