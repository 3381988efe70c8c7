#include "collectors/layer/memory.h"

#include <stdio.h>

/* The map holds, for an allocation, its size times VK_MAX_MEMORY_HEAPS plus its heap. */

void vkp_memory_refresh_budget(vkp_device *device, uint64_t now_ns)
{
    if (now_ns < VKP_LOAD(device->budget_due_ns) || !device->reports_budget ||
        !device->instance->GetPhysicalDeviceMemoryProperties2)
        return;
    VKP_STORE(device->budget_due_ns, now_ns + VKP_SECOND_NS);
    VkPhysicalDeviceMemoryBudgetPropertiesEXT budgets = {
        .sType = VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_BUDGET_PROPERTIES_EXT};
    VkPhysicalDeviceMemoryProperties2 properties = {
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MEMORY_PROPERTIES_2, .pNext = &budgets};
    device->instance->GetPhysicalDeviceMemoryProperties2(device->physical, &properties);
    for (uint32_t i = 0; i < device->gpu.memory.memoryHeapCount; i++) {
        if (budgets.heapBudget[i])
            vkp_ref_set(device->heaps[i].budget, 0, budgets.heapBudget[i]);
    }
}

void vkp_memory_init(vkp_device *device, const char *label)
{
    vkp_ref allocated = vkp_ref_child(vkp_ref_root(VKP_FAMILY_MEMORY), label);
    vkp_ref budget = vkp_ref_child(vkp_ref_root(VKP_FAMILY_MEMORY_BUDGET), label);
    for (uint32_t i = 0; i < device->gpu.memory.memoryHeapCount; i++) {
        const VkMemoryHeap *heap = &device->gpu.memory.memoryHeaps[i];
        char name[24];
        snprintf(name, sizeof name, "%u (%s)", i,
                 heap->flags & VK_MEMORY_HEAP_DEVICE_LOCAL_BIT ? "device" : "host");
        device->heaps[i] =
            (vkp_heap){vkp_ref_child(allocated, name), vkp_ref_child(budget, name), 0};
        vkp_ref_set(device->heaps[i].budget, 0, heap->size);
    }
    vkp_memory_refresh_budget(device, vkp_monotonic_ns());
}

static void add_bytes(vkp_heap *heap, uint64_t bytes)
{
    __atomic_add_fetch(&heap->allocated_bytes, bytes, __ATOMIC_RELAXED);
    vkp_ref_add(heap->allocated, VKP_MEMORY_ALLOCATED_BYTES, bytes);
}

void vkp_memory_finish(vkp_device *device)
{
    for (uint32_t i = 0; i < device->gpu.memory.memoryHeapCount; i++)
        add_bytes(&device->heaps[i], -device->heaps[i].allocated_bytes);
    vkp_handles_finish(&device->allocations, NULL);
}

VkResult vkp_hook_AllocateMemory(VkDevice handle, const VkMemoryAllocateInfo *info,
                                 const VkAllocationCallbacks *allocator, VkDeviceMemory *memory)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.AllocateMemory(handle, info, allocator, memory);
    if (vkp_gpu_is_inherited(&device->gpu))
        return result;
    if (result == VK_SUCCESS) {
        uint32_t heap = device->gpu.memory.memoryTypes[info->memoryTypeIndex].heapIndex;
        uintptr_t allocation = info->allocationSize * VK_MAX_MEMORY_HEAPS + heap;
        if (vkp_handles_add(&device->allocations, VKP_KEY(*memory), (void *)allocation))
            add_bytes(&device->heaps[heap], info->allocationSize);
    } else {
        vkp_ref_add(device->gpu.events, VKP_DEVICE_ALLOCATION_FAILURES, 1);
    }
    vkp_memory_refresh_budget(device, vkp_monotonic_ns());
    return result;
}

void vkp_hook_FreeMemory(VkDevice handle, VkDeviceMemory memory,
                         const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    uintptr_t allocation = (uintptr_t)vkp_handles_remove(&device->allocations, VKP_KEY(memory));
    if (!vkp_gpu_is_inherited(&device->gpu))
        add_bytes(&device->heaps[allocation % VK_MAX_MEMORY_HEAPS],
                  -(allocation / VK_MAX_MEMORY_HEAPS));
    device->next.FreeMemory(handle, memory, allocator);
}
