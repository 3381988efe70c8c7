/* The device's buffer of counters, the probes that share it, and the code that they come from. */
#include "collectors/layer/counting/state.h"
#include "profile/lock.h"

_Static_assert(VKP_COUNTERS_MAX == 1 << (VKP_PROBE_SIZES - 1), "every plan must have a size");

/* The host zeroes it and sometimes reads it, but atomics are quick only in the device's own. */
static uint32_t choose_memory(const VkPhysicalDeviceMemoryProperties *memory, uint32_t allowed)
{
    const VkMemoryPropertyFlags mapped =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    const VkMemoryPropertyFlags wishes[] = {mapped | VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT, mapped};
    for (size_t wish = 0; wish < sizeof wishes / sizeof *wishes; wish++) {
        for (uint32_t i = 0; i < memory->memoryTypeCount; i++) {
            VkMemoryPropertyFlags flags = memory->memoryTypes[i].propertyFlags;
            if (allowed >> i & 1 && (flags & wishes[wish]) == wishes[wish] &&
                !(flags & VK_MEMORY_PROPERTY_DEVICE_COHERENT_BIT_AMD))
                return i;
        }
    }
    return UINT32_MAX;
}

static bool create_buffer(vkp_counting_device *counting)
{
    const vkp_gpu_device *gpu = &counting->device->gpu;
    uint32_t *families = calloc(gpu->families.count + 1, sizeof *families), count = 0;
    for (uint32_t i = 0; families && i < gpu->families.count; i++) {
        if (gpu->families.at[i].queue_count)
            families[count++] = i;
    }
    VkBufferCreateInfo info = {
        VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO,
        .size = VKP_DEVICE_COUNTERS * sizeof(uint64_t),
        .usage = VK_BUFFER_USAGE_SHADER_DEVICE_ADDRESS_BIT | VK_BUFFER_USAGE_STORAGE_BUFFER_BIT |
                 VK_BUFFER_USAGE_TRANSFER_SRC_BIT,
        .sharingMode = count > 1 ? VK_SHARING_MODE_CONCURRENT : VK_SHARING_MODE_EXCLUSIVE,
        .queueFamilyIndexCount = count,
        .pQueueFamilyIndices = families};
    VkBuffer buffer;
    if (families && !gpu->vk.CreateBuffer(gpu->handle, &info, NULL, &buffer))
        counting->buffer = buffer;
    free(families);
    return counting->buffer;
}

bool vkp_probes_init(vkp_counting_device *counting)
{
    const vkp_gpu_device *gpu = &counting->device->gpu;
    PFN_vkGetBufferDeviceAddress address_of =
        (PFN_vkGetBufferDeviceAddress)counting->device->next.GetDeviceProcAddr(
            gpu->handle, counting->has_core_addresses ? "vkGetBufferDeviceAddress"
                                                      : "vkGetBufferDeviceAddressKHR");
    if (!address_of || !create_buffer(counting))
        return false;
    VkMemoryRequirements needs;
    gpu->vk.GetBufferMemoryRequirements(gpu->handle, counting->buffer, &needs);
    VkMemoryAllocateFlagsInfo flags = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_FLAGS_INFO,
                                       .flags = VK_MEMORY_ALLOCATE_DEVICE_ADDRESS_BIT};
    VkMemoryAllocateInfo info = {VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO, &flags, needs.size,
                                 choose_memory(&gpu->memory, needs.memoryTypeBits)};
    VkDeviceMemory memory;
    if (info.memoryTypeIndex == UINT32_MAX ||
        gpu->vk.AllocateMemory(gpu->handle, &info, NULL, &memory))
        return false;
    counting->memory = memory;
    if (gpu->vk.BindBufferMemory(gpu->handle, counting->buffer, memory, 0) ||
        gpu->vk.MapMemory(gpu->handle, memory, 0, VK_WHOLE_SIZE, 0, (void **)&counting->counters))
        return false;
    counting->options.address = address_of(
        gpu->handle, &(VkBufferDeviceAddressInfo){VK_STRUCTURE_TYPE_BUFFER_DEVICE_ADDRESS_INFO,
                                                  NULL, counting->buffer});
    return true;
}

void vkp_probes_finish(vkp_counting_device *counting)
{
    const vkp_gpu_device *gpu = &counting->device->gpu;
    gpu->vk.DestroyBuffer(gpu->handle, counting->buffer, NULL);
    gpu->vk.FreeMemory(gpu->handle, counting->memory, NULL);
    for (int size = 0; size < VKP_PROBE_SIZES; size++)
        free(counting->free_counters[size].at);
    vkp_map_finish(&counting->sources);
}

static void destroy_source(vkp_source *source)
{
    vkp_counted_finish(&source->counted);
    free(source);
}

vkp_source *vkp_source_get(vkp_counting_device *counting, const uint32_t *code, size_t bytes)
{
    vkp_source *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->problem = vkp_counted_init(&made->counted, code, bytes);
    uint64_t id = made->counted.id;
    vkp_lock(&counting->lock);
    vkp_source *source = (vkp_source *)(uintptr_t)vkp_map_get(&counting->sources, id);
    if (!source && id && vkp_map_put(&counting->sources, id, (uintptr_t)made))
        source = made;
    if (source)
        source->references++;
    vkp_unlock(&counting->lock);
    if (source != made)
        destroy_source(made);
    return source;
}

void vkp_source_release(vkp_counting_device *counting, vkp_source *source)
{
    if (!source || --source->references)
        return;
    vkp_map_remove(&counting->sources, source->counted.id);
    destroy_source(source);
}

static uint32_t size_of(uint32_t counter_count)
{
    return counter_count > 1 ? 32 - (uint32_t)__builtin_clz(counter_count - 1) : 0;
}

vkp_probe *vkp_probe_create(vkp_counting_device *counting, vkp_source *source)
{
    uint32_t count = source->counted.plan.counter_count, size = size_of(count);
    typeof(*counting->free_counters) *spare = &counting->free_counters[size];
    if (!counting->counters ||
        (!spare->count && counting->used_counters + (1u << size) > VKP_DEVICE_COUNTERS))
        return NULL;
    vkp_probe *probe = calloc(1, sizeof *probe + 2 * (size_t)count * sizeof(uint64_t));
    if (!probe)
        return NULL;
    *probe = (vkp_probe){.references = 1, .source = source, .counter_count = count};
    probe->seen = (uint64_t *)(probe + 1);
    probe->gained = probe->seen + count;
    source->references++;
    if (spare->count) {
        probe->first_counter = spare->at[--spare->count];
    } else {
        probe->first_counter = counting->used_counters;
        counting->used_counters += 1u << size;
    }
    memset(counting->counters + probe->first_counter, 0, count * sizeof(uint64_t));
    return probe;
}

void vkp_probe_release(vkp_counting_device *counting, vkp_probe *probe)
{
    if (!probe || --probe->references)
        return;
    /* Its pipelines are gone, so their work is complete. */
    if (!counting->is_sampled && (probe->is_loose || probe->is_mixed) && counting->counters &&
        vkp_gpu_is_live(&counting->device->gpu)) {
        vkp_probe_see(probe, counting->counters + probe->first_counter, true);
        vkp_probe_publish(probe);
    }
    (void)VKP_PUSH(counting->free_counters[size_of(probe->counter_count)], probe->first_counter);
    vkp_source_release(counting, probe->source);
    free(probe);
}

void vkp_probe_see(vkp_probe *probe, const uint64_t *counters, bool keep)
{
    for (uint32_t i = 0; i < probe->counter_count; i++) {
        uint64_t counter = counters[i];
        probe->gained[i] += keep ? counter - probe->seen[i] : 0;
        probe->seen[i] = counter;
    }
}

uint64_t *vkp_probe_solve(const vkp_probe *probe)
{
    const vkp_counted *counted = &probe->source->counted;
    uint64_t *counts = calloc(counted->plan.flow.block_count, sizeof *counts);
    vkp_spirv_problem problem =
        counts ? vkp_plan_solve(&counted->plan, probe->gained, counts) : VKP_SPIRV_NO_MEMORY;
    if (!problem)
        return counts;
    vkp_counted_refuse(counted->id, problem);
    free(counts);
    return NULL;
}

void vkp_probe_publish(vkp_probe *probe)
{
    uint64_t any = 0;
    for (uint32_t i = 0; i < probe->counter_count; i++)
        any |= probe->gained[i];
    uint64_t *counts = any ? vkp_probe_solve(probe) : NULL;
    if (counts)
        vkp_counted_add(&probe->source->counted, VKP_EXECUTED, counts);
    free(counts);
    memset(probe->gained, 0, probe->counter_count * sizeof *probe->gained);
}
