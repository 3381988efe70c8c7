/*
 * Render passes, as objects and as dynamic rendering. An unnamed one is known by its attachments.
 */
#include "collectors/layer/chain.h"
#include "collectors/layer/objects.h"

#include <sys/param.h>

#define NAMES(colors)                                                 \
    {                                                                 \
        "render pass (" colors ")", "render pass (" colors ", depth)" \
    }

static const char *name_by_attachments(uint32_t colors, bool depth)
{
    static const char *const names[][2] = {{"render pass (no attachments)", "render pass (depth)"},
                                           NAMES("color"),
                                           NAMES("2 colors"),
                                           NAMES("3 colors"),
                                           NAMES("4 colors"),
                                           NAMES("5 colors"),
                                           NAMES("6 colors"),
                                           NAMES("7 colors"),
                                           NAMES("8 or more colors")};
    return names[MIN(colors, 8)][depth];
}

typedef struct shape {
    uint32_t colors;
    bool depth, multiview;
} shape;

/* The two versions of a subpass have the same fields. */
#define ADD_SUBPASS(shape, subpass)                                                             \
    do {                                                                                        \
        (shape).colors = MAX((shape).colors, (subpass).colorAttachmentCount);                   \
        (shape).depth |= (subpass).pDepthStencilAttachment &&                                   \
                         (subpass).pDepthStencilAttachment->attachment != VK_ATTACHMENT_UNUSED; \
    } while (0)

static void add_render_pass(vkp_device *device, VkRenderPass pass, shape of)
{
    vkp_object model = {.multiview = of.multiview};
    vkp_object_set_name(&model, name_by_attachments(of.colors, of.depth));
    vkp_object_add(device, VKP_RENDER_PASSES, VKP_KEY(pass), &model);
}

VkResult vkp_hook_CreateRenderPass(VkDevice handle, const VkRenderPassCreateInfo *info,
                                   const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.CreateRenderPass(handle, info, allocator, pass);
    if (result != VK_SUCCESS)
        return result;
    /* Either every subpass has views or none has (02513). */
    const VkRenderPassMultiviewCreateInfo *views =
        vkp_chain_find(info->pNext, VK_STRUCTURE_TYPE_RENDER_PASS_MULTIVIEW_CREATE_INFO);
    shape of = {.multiview = views && views->subpassCount && views->pViewMasks[0]};
    for (uint32_t i = 0; i < info->subpassCount; i++)
        ADD_SUBPASS(of, info->pSubpasses[i]);
    add_render_pass(device, *pass, of);
    return VK_SUCCESS;
}

VkResult vkp_hook_CreateRenderPass2(VkDevice handle, const VkRenderPassCreateInfo2 *info,
                                    const VkAllocationCallbacks *allocator, VkRenderPass *pass)
{
    vkp_device *device = vkp_device_of(handle);
    VkResult result = device->next.CreateRenderPass2(handle, info, allocator, pass);
    if (result != VK_SUCCESS)
        return result;
    shape of = {.multiview = info->pSubpasses[0].viewMask};
    for (uint32_t i = 0; i < info->subpassCount; i++)
        ADD_SUBPASS(of, info->pSubpasses[i]);
    add_render_pass(device, *pass, of);
    return VK_SUCCESS;
}

void vkp_hook_DestroyRenderPass(VkDevice handle, VkRenderPass pass,
                                const VkAllocationCallbacks *allocator)
{
    vkp_device *device = vkp_device_of(handle);
    vkp_object_remove(device, VKP_RENDER_PASSES, VKP_KEY(pass));
    device->next.DestroyRenderPass(handle, pass, allocator);
}

static const vkp_next *begin_pass(VkCommandBuffer handle, VkRenderPass pass,
                                  VkSubpassContents contents)
{
    vkp_commands *commands = vkp_commands_of(handle);
    const vkp_object *object = vkp_object_find(commands->device, VKP_RENDER_PASSES, VKP_KEY(pass));
    vkp_recorder_begin_pass(&commands->recorder,
                            object ? object->name : vkp_gpu_name_of("render pass"),
                            (vkp_pass){.multiview = !object || object->multiview,
                                       .secondaries = contents != VK_SUBPASS_CONTENTS_INLINE});
    return &commands->device->next;
}

void vkp_hook_CmdBeginRenderPass(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                 VkSubpassContents contents)
{
    begin_pass(handle, info->renderPass, contents)->CmdBeginRenderPass(handle, info, contents);
}

void vkp_hook_CmdBeginRenderPass2(VkCommandBuffer handle, const VkRenderPassBeginInfo *info,
                                  const VkSubpassBeginInfo *begin)
{
    begin_pass(handle, info->renderPass, begin->contents)->CmdBeginRenderPass2(handle, info, begin);
}

void vkp_hook_CmdBeginRendering(VkCommandBuffer handle, const VkRenderingInfo *info)
{
    vkp_commands *commands = vkp_commands_of(handle);
    bool depth = (info->pDepthAttachment && info->pDepthAttachment->imageView) ||
                 (info->pStencilAttachment && info->pStencilAttachment->imageView);
    vkp_recorder_begin_pass(
        &commands->recorder,
        vkp_gpu_name_of(name_by_attachments(info->colorAttachmentCount, depth)),
        (vkp_pass){.multiview = info->viewMask,
                   .secondaries = info->flags & VK_RENDERING_CONTENTS_SECONDARY_COMMAND_BUFFERS_BIT,
                   .resumes = info->flags & VK_RENDERING_RESUMING_BIT,
                   .suspends = info->flags & VK_RENDERING_SUSPENDING_BIT});
    commands->device->next.CmdBeginRendering(handle, info);
}

static const vkp_next *next_subpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder_next_subpass(&commands->recorder, contents != VK_SUBPASS_CONTENTS_INLINE);
    return &commands->device->next;
}

void vkp_hook_CmdNextSubpass(VkCommandBuffer handle, VkSubpassContents contents)
{
    next_subpass(handle, contents)->CmdNextSubpass(handle, contents);
}

void vkp_hook_CmdNextSubpass2(VkCommandBuffer handle, const VkSubpassBeginInfo *begin,
                              const VkSubpassEndInfo *end)
{
    next_subpass(handle, begin->contents)->CmdNextSubpass2(handle, begin, end);
}

#define END_PASS(name, ...)                           \
    vkp_commands *commands = vkp_commands_of(handle); \
    vkp_recorder_leave_pass(&commands->recorder);     \
    commands->device->next.name(__VA_ARGS__);         \
    vkp_recorder_end_pass(&commands->recorder)

void vkp_hook_CmdEndRenderPass(VkCommandBuffer handle)
{
    END_PASS(CmdEndRenderPass, handle);
}

void vkp_hook_CmdEndRenderPass2(VkCommandBuffer handle, const VkSubpassEndInfo *end)
{
    END_PASS(CmdEndRenderPass2, handle, end);
}

void vkp_hook_CmdEndRendering(VkCommandBuffer handle)
{
    END_PASS(CmdEndRendering, handle);
}

void vkp_hook_CmdEndRendering2KHR(VkCommandBuffer handle, const struct VkRenderingEndInfoKHR *end)
{
    END_PASS(CmdEndRendering2KHR, handle, end);
}
