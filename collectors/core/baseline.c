#include "collectors/core/baseline.h"

#include "collectors/core/nodes.h"
#include "profile/lock.h"

#include <sys/param.h>

static const uint32_t indices[] = {VKP_GPU_SECTION_UNTIMED, VKP_GPU_SECTION_UNTIMED_NS};

static struct {
    pthread_mutex_t lock;
    vkp_map values;  /* by the node and the value's index */
    bool is_unknown; /* memory ran out */
} baseline;

static void start_afresh(void)
{
    baseline = (typeof(baseline)){.lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

static uint64_t key_of(vkp_ref node, uint32_t index)
{
    return (uint64_t)node << 32 | index;
}

static bool remember(void)
{
    for (vkp_ref node = vkp_ref_root(VKP_FAMILY_GPU_SECTION); node; node = vkp_ref_next(node)) {
        for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
            uint64_t value = vkp_ref_value(node, indices[i]);
            if (value && !vkp_map_put(&baseline.values, key_of(node, indices[i]), value))
                return false;
        }
    }
    return true;
}

void vkp_baseline_take(void)
{
    vkp_ref devices[VKP_GPU_DEVICES_MAX];
    if (!vkp_ref_gpu_devices(devices))
        return;
    vkp_lock(&baseline.lock);
    baseline.is_unknown = !remember();
    vkp_unlock(&baseline.lock);
}

static void subtract_below(vkp_node *parent, vkp_ref parent_ref, bool all)
{
    for (vkp_node *node = parent->first_child; node; node = node->next_sibling) {
        vkp_ref ref = vkp_ref_find(parent_ref, node->name, node->name_length);
        for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
            uint64_t value = vkp_node_value(node, indices[i]);
            uint64_t earlier = vkp_map_get(&baseline.values, key_of(ref, indices[i]));
            if (value)
                node->values[indices[i]] = all ? 0 : value - MIN(earlier, value);
        }
        subtract_below(node, ref, all);
    }
}

void vkp_baseline_subtract(vkp_tree *tree, bool all)
{
    vkp_lock(&baseline.lock);
    subtract_below(&tree->roots[VKP_FAMILY_GPU_SECTION], vkp_ref_root(VKP_FAMILY_GPU_SECTION),
                   all || baseline.is_unknown);
    vkp_unlock(&baseline.lock);
}
