/* Command pools and buffers. A recording stays until its buffer begins again or is freed. */
#include "collectors/gpu/sample.h"
#include "collectors/layer/chain.h"
#include "collectors/layer/objects.h"
#include "profile/lock.h"

typedef struct command_pool {
    vkp_recorder_setup setup;
    vkp_commands *first;
} command_pool;

static vkp_commands no_commands;
__thread vkp_commands *vkp_recent_commands = &no_commands;

static vkp_stock stock;
static pthread_key_t stand_in_key;

__attribute__((constructor(101))) static void on_load(void)
{
    pthread_key_create(&stand_in_key, free);
}

/* It is too large for the static thread storage that a library may have. */
static vkp_commands *stand_in(vkp_device *device)
{
    static vkp_commands without_memory;
    vkp_commands *commands = pthread_getspecific(stand_in_key);
    if (!commands && (commands = calloc(1, sizeof *commands)))
        pthread_setspecific(stand_in_key, commands);
    commands = commands ? commands : &without_memory;
    commands->device = device;
    return commands;
}

vkp_commands *vkp_commands_find(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_handles_get(&vkp_command_buffers, VKP_KEY(handle));
    return commands ? vkp_recent_commands = commands : stand_in(vkp_device_of(handle));
}

vkp_recording *vkp_recording_of(VkCommandBuffer handle)
{
    const vkp_commands *commands = vkp_known_commands(handle);
    return commands && !commands->recorder.is_open ? commands->recorder.recording : NULL;
}

static void forget(vkp_commands *commands)
{
    vkp_handles_remove(&vkp_command_buffers, VKP_KEY(commands->handle));
    VKP_STORE(commands->handle, NULL);
    if ((*commands->link = commands->next))
        commands->next->link = commands->link;
    if (vkp_is_reentered()) /* its samples may be locked, and the process is leaving */
        return;
    vkp_recorder_finish(&commands->recorder);
    vkp_stock_return(&stock, commands);
}

static void remember(vkp_device *device, command_pool *pool, VkCommandBuffer handle, bool secondary)
{
    /* A device that was left to go with its instance may have had one at this address. */
    vkp_commands *stale = vkp_known_commands(handle);
    if (stale)
        forget(stale);

    vkp_commands *commands = vkp_stock_take(&stock, sizeof *commands, UINT32_MAX);
    if (!commands)
        return;

    commands->device = device;
    commands->setup = pool->setup;
    commands->setup.secondary = secondary;
    if ((commands->next = pool->first))
        commands->next->link = &commands->next;
    commands->link = &pool->first;
    pool->first = commands;
    VKP_STORE(commands->handle, handle);
    if (!vkp_handles_add(&vkp_command_buffers, VKP_KEY(handle), commands))
        forget(commands);
}

static void destroy_pool(void *destroyed)
{
    command_pool *pool = destroyed;
    while (pool && pool->first)
        forget(pool->first);
    free(pool);
}

void vkp_command_pools_finish(vkp_device *device)
{
    vkp_handles_finish(&device->command_pools, destroy_pool);
}

VkResult vkp_hook_CreateCommandPool(VkDevice handle, const VkCommandPoolCreateInfo *info,
                                    const VkAllocationCallbacks *allocator, VkCommandPool *created)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.CreateCommandPool(handle, info, allocator, created);
    command_pool *pool = result == VK_SUCCESS ? calloc(1, sizeof *pool) : NULL;
    if (!pool)
        return result;
    pool->setup.family = info->queueFamilyIndex;
    pool->setup.is_protected = info->flags & VK_COMMAND_POOL_CREATE_PROTECTED_BIT;
    if (!vkp_handles_add(&device->command_pools, VKP_KEY(*created), pool))
        free(pool);
    return result;
}

void vkp_hook_DestroyCommandPool(VkDevice handle, VkCommandPool pool,
                                 const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    destroy_pool(vkp_handles_remove(&device->command_pools, VKP_KEY(pool)));
    device->next.DestroyCommandPool(handle, pool, allocator);
}

VkResult vkp_hook_AllocateCommandBuffers(VkDevice handle, const VkCommandBufferAllocateInfo *info,
                                         VkCommandBuffer *buffers)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.AllocateCommandBuffers(handle, info, buffers);
    command_pool *pool = vkp_handles_get(&device->command_pools, VKP_KEY(info->commandPool));
    for (uint32_t i = 0; result == VK_SUCCESS && pool && i < info->commandBufferCount; i++)
        remember(device, pool, buffers[i], info->level == VK_COMMAND_BUFFER_LEVEL_SECONDARY);
    return result;
}

void vkp_hook_FreeCommandBuffers(VkDevice handle, VkCommandPool pool, uint32_t count,
                                 const VkCommandBuffer *buffers)
{
    vkp_device *device = vkp_device_of(handle);
    for (uint32_t i = 0; i < count; i++) {
        vkp_commands *commands = vkp_known_commands(buffers[i]);
        if (commands)
            forget(commands);
    }
    device->next.FreeCommandBuffers(handle, pool, count, buffers);
}

/*
 * For the C API's sake: it may add no more commands, and its samples may be polled for ever. Its
 * queries stay for the next recording, unless the program `releases` its resources.
 */
static void reset(vkp_commands *commands, bool releases)
{
    vkp_recorder *recorder = &commands->recorder;
    if (recorder->is_open || releases)
        vkp_recorder_finish(recorder);
    else if (recorder->recording && !vkp_gpu_is_inherited(recorder->device))
        vkp_gpu_sample_discard_pieces(recorder->recording);
}

VkResult vkp_hook_ResetCommandPool(VkDevice handle, VkCommandPool reset_pool,
                                   VkCommandPoolResetFlags flags)
{
    vkp_device *device = vkp_device_of(handle);
    const command_pool *pool = vkp_handles_get(&device->command_pools, VKP_KEY(reset_pool));
    for (vkp_commands *commands = pool ? pool->first : NULL; commands; commands = commands->next)
        reset(commands, flags & VK_COMMAND_POOL_RESET_RELEASE_RESOURCES_BIT);
    return device->next.ResetCommandPool(handle, reset_pool, flags);
}

VkResult vkp_hook_ResetCommandBuffer(VkCommandBuffer handle, VkCommandBufferResetFlags flags)
{
    /* It does not become the recent one, which would mark this thread as one that records. */
    vkp_commands *commands = vkp_known_commands(handle);
    if (commands)
        reset(commands, flags & VK_COMMAND_BUFFER_RESET_RELEASE_RESOURCES_BIT);
    return vkp_device_of(handle)->next.ResetCommandBuffer(handle, flags);
}

static bool continues_multiview(vkp_device *device, const VkCommandBufferInheritanceInfo *inherited)
{
    if (inherited->renderPass) {
        const vkp_object *pass =
            vkp_object_find(device, VKP_RENDER_PASSES, VKP_KEY(inherited->renderPass));
        return !pass || pass->multiview;
    }
    const VkCommandBufferInheritanceRenderingInfo *rendering = vkp_chain_find(
        inherited->pNext, VK_STRUCTURE_TYPE_COMMAND_BUFFER_INHERITANCE_RENDERING_INFO);
    return !rendering || rendering->viewMask;
}

VkResult vkp_hook_BeginCommandBuffer(VkCommandBuffer handle, const VkCommandBufferBeginInfo *info)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_device *device = commands->device;
    VkResult result = device->next.BeginCommandBuffer(handle, info);
    if (result != VK_SUCCESS || !commands->handle)
        return result;
    vkp_recorder_setup setup = commands->setup;
    setup.usage = info->flags;
    if (setup.secondary) { /* a primary's inheritance is ignored, and may point anywhere */
        setup.statistics = info->pInheritanceInfo->pipelineStatistics;
        setup.multiview = info->flags & VK_COMMAND_BUFFER_USAGE_RENDER_PASS_CONTINUE_BIT &&
                          continues_multiview(device, info->pInheritanceInfo);
    }
    memset(commands->shaders, 0, sizeof commands->shaders);
    vkp_recorder_begin(&commands->recorder, &device->gpu, handle, &setup);
    return VK_SUCCESS;
}

VkResult vkp_hook_EndCommandBuffer(VkCommandBuffer handle)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_end(&commands->recorder);
    return commands->device->next.EndCommandBuffer(handle);
}

void vkp_hook_CmdExecuteCommands(VkCommandBuffer handle, uint32_t count,
                                 const VkCommandBuffer *secondaries)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_device *device = commands->device;
    /* Outside a pass they go one by one, so that a stamp can stand between two. */
    bool singly = commands->recorder.is_open && !commands->recorder.in_pass;
    for (uint32_t i = 0; i < count; i++) {
        vkp_recorder_execute(&commands->recorder, vkp_recording_of(secondaries[i]));
        if (singly) {
            device->next.CmdExecuteCommands(handle, 1, &secondaries[i]);
            vkp_recorder_after_execute(&commands->recorder);
        }
    }
    if (!singly)
        device->next.CmdExecuteCommands(handle, count, secondaries);
}
