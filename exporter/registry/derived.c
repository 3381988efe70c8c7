#include "exporter/registry/derived.h"

#include <sys/param.h>
#include <vkpulse/version.h>

const char *const vkp_rejection_names[VKP_REJECTION_COUNT] = {
#define X(id, name) name,
    VKP_REJECTIONS(X)
#undef X
};

/* Adds to the one value of `parent`'s child of this name, and returns that child or NULL. */
static vkp_node *add(const vkp_derivation *derivation, vkp_node *parent, const char *name,
                     uint64_t value)
{
    vkp_node *node =
        parent ? vkp_tree_child(derivation->tree, parent, name, strlen(name), 0) : NULL;
    if (node)
        vkp_tree_add_values(derivation->tree, node, &value, 1);
    return node;
}

void vkp_derive_oldest_pending(const vkp_derivation *derivation)
{
    uint64_t now_ns = derivation->profile->taken_ns;
    VKP_FOR_EACH_CHILD (device, &derivation->app->tree->roots[VKP_FAMILY_GPU_PENDING]) {
        uint64_t oldest_ns = now_ns;
        bool is_in_use = false;
        VKP_FOR_EACH_CHILD (queue, device) {
            is_in_use |= queue->value_count > 0;
            if (vkp_node_value(queue, 0))
                oldest_ns = MIN(oldest_ns, queue->values[0]);
        }
        if (is_in_use)
            add(derivation, derivation->root, device->name, now_ns - oldest_ns);
    }
}

void vkp_derive_processes(const vkp_derivation *derivation)
{
    uint64_t count = derivation->app->running_count;
    vkp_tree_add_values(derivation->tree, derivation->root, &count, 1);
}

void vkp_derive_build(const vkp_derivation *derivation)
{
    add(derivation, derivation->root, VKP_VERSION, 1);
}

void vkp_derive_exporter(const vkp_derivation *derivation)
{
    const vkp_health *health = derivation->health;
    if (health)
        vkp_tree_add_values(derivation->tree, derivation->root, health->values,
                            health->value_count);
}

void vkp_derive_rejections(const vkp_derivation *derivation)
{
    for (int i = 0; i < VKP_REJECTION_COUNT; i++)
        add(derivation, derivation->root, vkp_rejection_names[i], derivation->profile->rejected[i]);
}

void vkp_derive_limits(const vkp_derivation *derivation)
{
    const vkp_health *health = derivation->health;
    if (!health)
        return;
    add(derivation, derivation->root, "app", health->limited_in_apps);
    add(derivation, derivation->root, "total", health->limited_in_total);
}
