#include "collectors/gpu/ledger.h"

#include "profile/names.h"

/* Names that join `(other)` are remembered too, so the memory has to be emptied now and then. */
#define REMEMBERED_CHILDREN_MAX 32767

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

void vkp_ledger_enter(vkp_ledger *ledger, vkp_track *track, vkp_ref node,
                      const vkp_execution *execution, vkp_timed when)
{
    struct vkp_account *account = account_of(ledger, node);
    if (!account) {
        vkp_count(VKP_REASON_NO_SPACE, 1);
        return;
    }
    uint32_t known =
        execution->lacks_statistics ? VKP_GPU_COUNTER(VERTICES) : VKP_GPU_COUNTER_COUNT;
    for (uint32_t i = 0; i < known; i++)
        add(node, VKP_GPU_SECTION_DRAWS + i, execution->counters[i]);
    if (execution->untimed) {
        add(node, VKP_GPU_SECTION_UNTIMED, 1);
        add(node, VKP_GPU_SECTION_UNTIMED_NS, account->last_ns);
        account->unvalued += !account->was_timed;
        return;
    }
    add(node, VKP_GPU_SECTION_UNTIMED_NS, account->unvalued * execution->duration_ns);
    uint32_t cell = account->cell ? account->cell : vkp_track_cell(track, node);
    *account = (struct vkp_account){cell, true, execution->duration_ns, 0};
    when.duration_ns = execution->duration_ns;
    when.self_ns = execution->self_ns;
    vkp_track_add_to_cell(track, cell, &when);
}

void vkp_ledger_finish(vkp_ledger *ledger)
{
    vkp_map_finish(&ledger->children);
    vkp_map_finish(&ledger->indices);
    free(ledger->accounts.at);
}
