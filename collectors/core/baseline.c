#include "collectors/core/baseline.h"

#include "collectors/core/nodes.h"

#include <sys/param.h>

static const uint32_t indices[] = {VKP_GPU_SECTION_UNTIMED, VKP_GPU_SECTION_UNTIMED_NS};

static struct {
    pthread_mutex_t lock;
    vkp_map values;  /* by a node's key plus the value's index */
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

static bool remember(const vkp_tree *tree)
{
    VKP_FOR_EACH_NODE (node, &tree->roots[VKP_FAMILY_GPU_SECTION]) {
        for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
            uint64_t value = vkp_node_value(node, indices[i]);
            if (value && !vkp_map_put(&baseline.values, node->key + indices[i], value))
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
    vkp_profile *profile = vkp_process_read(&(vkp_read_options){0});
    pthread_mutex_lock(&baseline.lock);
    baseline.is_unknown = !profile || !profile->apps || !remember(profile->apps->tree);
    pthread_mutex_unlock(&baseline.lock);
    vkp_profile_destroy(profile);
}

void vkp_baseline_subtract(vkp_tree *tree, bool all)
{
    pthread_mutex_lock(&baseline.lock);
    VKP_FOR_EACH_NODE (node, &tree->roots[VKP_FAMILY_GPU_SECTION]) {
        for (size_t i = 0; i < sizeof indices / sizeof *indices; i++) {
            uint64_t value = vkp_node_value(node, indices[i]);
            uint64_t earlier = vkp_map_get(&baseline.values, node->key + indices[i]);
            if (value)
                node->values[indices[i]] =
                    all || baseline.is_unknown ? 0 : value - MIN(earlier, value);
        }
    }
    pthread_mutex_unlock(&baseline.lock);
}
