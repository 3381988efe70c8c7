#include "collectors/core/nodes.h"

#include "profile/lock.h"
#include "profile/names.h"

#include <sys/param.h>

static const struct {
    vkp_family family;
    const char *name;
} reasons[VKP_REASON_COUNT] = {
#define X(id, family, name) [VKP_REASON_##id] = {VKP_FAMILY_##family, name},
    VKP_REASONS(X)
#undef X
};

static struct {
    pthread_mutex_t lock;
    vkp_segment *segment;
    vkp_map by_name; /* by a hash of the parent and the spelled name */
    uint32_t used[VKP_FAMILY_COUNT];
    uint64_t latest_unix_ns; /* when the last node was first seen */
    vkp_ref reasons[VKP_REASON_COUNT];
    vkp_ref gpu_devices[VKP_GPU_DEVICES_MAX];
    size_t gpu_device_count;
} nodes;

static vkp_node_record *record_of(vkp_ref node)
{
    return vkp_segment_at(nodes.segment, node);
}

/* The caller holds the lock. */
static vkp_ref add(vkp_ref parent, vkp_node *model, uint64_t key)
{
    /* The map makes room first, since a node that it did not know would be added again. */
    if (!vkp_map_put(&nodes.by_name, key, UINT64_MAX))
        return 0;
    /* Processes share no other clock across a suspend. Our names keep their order regardless. */
    uint64_t now_unix_ns = vkp_unix_ns();
    model->first_seen_ns = nodes.latest_unix_ns = MAX(now_unix_ns, nodes.latest_unix_ns + 1);
    vkp_ref node = vkp_segment_add_node(nodes.segment, parent, model);
    if (node)
        vkp_map_find(&nodes.by_name, key)->value = node;
    else
        vkp_map_remove(&nodes.by_name, key);
    return node;
}

/* The caller holds the lock. Sets `refused` if the name is past the limit. */
static vkp_ref find_or_add(vkp_ref parent, vkp_node *model, bool *refused)
{
    model->name_length = (uint32_t)strlen(model->name);
    uint64_t key = vkp_hash(model->name, model->name_length, parent);
    vkp_ref node = (vkp_ref)vkp_map_get(&nodes.by_name, key);
    if (node)
        return node;

    vkp_node_record *above = record_of(parent);
    vkp_family family = above->family;
    uint32_t used = nodes.used[family];
    vkp_children children = above->children;
    if (above->depth >= vkp_family_depth(family))
        return 0;
    *refused =
        strcmp(model->name, VKP_NAME_OTHER) != 0
            ? !vkp_limit_admit(&used, vkp_families[family].node_limit, &children, model->name)
            : !vkp_limit_allows_other(family, above->depth, vkp_node_record_name(above));
    node = *refused ? 0 : add(parent, model, key);
    if (!node)
        return 0;
    nodes.used[family] = used;
    above->children = children;
    if (family == VKP_FAMILY_GPU_SECTION && !above->depth &&
        nodes.gpu_device_count < VKP_GPU_DEVICES_MAX)
        nodes.gpu_devices[nodes.gpu_device_count++] = node;
    return node;
}

static vkp_ref child(vkp_ref parent, vkp_node model)
{
    bool refused = false, other_refused = false;
    vkp_lock(&nodes.lock);
    vkp_ref node = find_or_add(parent, &model, &refused);
    if (refused && !model.blob) {
        model.name = VKP_NAME_OTHER;
        node = find_or_add(parent, &model, &other_refused);
    }
    vkp_unlock(&nodes.lock);
    if (refused)
        vkp_count(VKP_REASON_NAME_LIMIT, 1);
    return node;
}

void vkp_nodes_init(vkp_segment *segment)
{
    nodes = (typeof(nodes)){.lock = PTHREAD_MUTEX_INITIALIZER, .segment = segment};
    for (int i = 0; i < VKP_REASON_COUNT; i++)
        nodes.reasons[i] =
            vkp_ref_child_spelled(segment->roots[reasons[i].family], reasons[i].name);
}

vkp_ref vkp_ref_root(vkp_family family)
{
    const vkp_segment *segment = vkp_process_segment();
    return segment ? segment->roots[family] : 0;
}

vkp_ref vkp_ref_child_spelled(vkp_ref parent, const char *name)
{
    if (!parent)
        return 0;
    uint32_t value_count = vkp_families[record_of(parent)->family].value_count;
    return child(parent, (vkp_node){.name = name, .value_count = value_count});
}

static void spell_under(vkp_name *spelled, vkp_ref parent, const char *name)
{
    const vkp_node_record *above = record_of(parent);
    vkp_name_spell(spelled, name, vkp_is_section_depth(above->family, above->depth + 1u));
}

vkp_ref vkp_ref_child(vkp_ref parent, const char *name)
{
    if (!parent)
        return 0;
    vkp_name spelled;
    spell_under(&spelled, parent, name);
    return vkp_ref_child_spelled(parent, spelled.text);
}

vkp_ref vkp_ref_child_with_blob(vkp_ref parent, const char *name, const void *blob,
                                uint32_t blob_bytes, uint32_t value_count)
{
    if (!parent)
        return 0;
    vkp_name spelled;
    spell_under(&spelled, parent, name);
    return child(parent, (vkp_node){.name = spelled.text,
                                    .value_count = value_count,
                                    .blob = blob,
                                    .blob_bytes = blob_bytes});
}

vkp_ref vkp_ref_find(vkp_ref parent, const char *name, size_t length)
{
    if (!parent)
        return 0;
    vkp_lock(&nodes.lock);
    vkp_ref node = (vkp_ref)vkp_map_get(&nodes.by_name, vkp_hash(name, length, parent));
    vkp_unlock(&nodes.lock);
    return node;
}

size_t vkp_ref_gpu_devices(vkp_ref devices[VKP_GPU_DEVICES_MAX])
{
    if (!vkp_process_segment())
        return 0;
    vkp_lock(&nodes.lock);
    size_t count = nodes.gpu_device_count;
    memcpy(devices, nodes.gpu_devices, count * sizeof *devices);
    vkp_unlock(&nodes.lock);
    return count;
}

vkp_ref vkp_ref_next(vkp_ref node)
{
    uint16_t family = record_of(node)->family;
    do
        node = VKP_LOAD(record_of(node)->next);
    while (node && record_of(node)->family != family);
    return node;
}

uint64_t vkp_ref_value(vkp_ref node, uint32_t index)
{
    return node && index < record_of(node)->value_count ? VKP_LOAD(record_of(node)->values[index])
                                                        : 0;
}

const char *vkp_ref_name(vkp_ref node)
{
    return node ? vkp_node_record_name(record_of(node)) : "";
}

void vkp_ref_add(vkp_ref node, uint32_t index, uint64_t amount)
{
    if (node && index < record_of(node)->value_count)
        __atomic_fetch_add(&record_of(node)->values[index], amount, __ATOMIC_RELAXED);
}

void vkp_ref_set(vkp_ref node, uint32_t index, uint64_t value)
{
    if (node && index < record_of(node)->value_count)
        VKP_STORE(record_of(node)->values[index], value);
}

void vkp_count(vkp_reason reason, uint64_t amount)
{
    const vkp_segment *segment = vkp_process_segment();
    if (!segment)
        return;
    vkp_ref_add(nodes.reasons[reason], 0, amount);
    int error = VKP_LOAD(segment->error);
    if (reason == VKP_REASON_NO_SPACE && error)
        VKP_WARN_ONCE("the segment cannot grow: %s; samples that need more room are dropped",
                      strerror(error));
}

uint64_t vkp_count_total(vkp_family family)
{
    uint64_t total = 0;
    for (int i = 0; vkp_process_segment() && i < VKP_REASON_COUNT; i++) {
        if (reasons[i].family == family)
            total += vkp_ref_value(nodes.reasons[i], 0);
    }
    return total;
}
