#include "profile/scaling.h"

#include "profile/names.h"

#include <sys/param.h>

static uint64_t gpu_value(const vkp_node *node, uint32_t index)
{
    bool is_gpu = node->family == VKP_FAMILY_GPU_SECTION || node->family == VKP_FAMILY_GPU_PIPELINE;
    return is_gpu ? vkp_node_value(node, index) : 0;
}

double vkp_node_executions(const vkp_node *node)
{
    return (node->timing ? (double)node->timing->calls : 0) +
           (double)gpu_value(node, VKP_GPU_SECTION_UNTIMED);
}

uint64_t vkp_node_untimed_ns(const vkp_node *node)
{
    return gpu_value(node, VKP_GPU_SECTION_UNTIMED_NS);
}

static double missing_ns(const vkp_node *node, bool self)
{
    const vkp_timing *timing = node->timing;
    double untimed_ns = (double)vkp_node_untimed_ns(node);
    if (!self)
        return untimed_ns;
    return timing && timing->total_ns
               ? untimed_ns * (double)timing->self_ns / (double)timing->total_ns
               : 0;
}

double vkp_node_scaled_ns(const vkp_node *node, bool self, bool in_flat_tree)
{
    double ns = missing_ns(node, self);
    if (node->timing)
        ns += (double)(self ? node->timing->self_ns : node->timing->total_ns);
    if (!node->parent || strcmp(node->name, VKP_NAME_UNTIMED) != 0)
        return ns;
    /* In a flat tree, a section's children are among its siblings. */
    VKP_FOR_EACH_CHILD (sibling, node->parent)
        ns -= sibling == node ? 0 : missing_ns(sibling, in_flat_tree);
    return MAX(ns, 0);
}
