/*
 * The hooks of work.h. A command like the one before it, in the command buffer that the thread used
 * last, costs two comparisons, an increment and a jump. The rest is in a function of its own, so
 * that this path saves no registers.
 */
#include "collectors/layer/objects.h"

enum {
    VKP_COMMAND_MESH = VKP_COMMAND_COUNT,
    VKP_COMMAND_EVENTS,
    VKP_COMMAND_BLIT
};

static const vkp_next *prepare(VkCommandBuffer handle, uint32_t kind)
{
    vkp_commands *commands = vkp_commands_of(handle);
    vkp_recorder *recorder = &commands->recorder;
    bool is_work = kind != VKP_COMMAND_BARRIER || !commands->device->gpu.barriers_are_free;
    bool is_blit = kind == VKP_COMMAND_BLIT;
    if (kind == VKP_COMMAND_MESH) {
        vkp_recorder_avoid_statistics(recorder);
        kind = VKP_COMMAND_DRAW;
    } else if (kind == VKP_COMMAND_EVENTS) {
        vkp_recorder_end_run(recorder);
        kind = VKP_COMMAND_BARRIER;
    } else if (is_blit) {
        kind = VKP_COMMAND_TRANSFER;
    }
    if (is_work && recorder->continuing != kind + 1)
        vkp_recorder_start_work(recorder, kind);
    if (is_blit)
        vkp_recorder_note_blit(recorder);
    recorder->commands[kind]++;
    return &commands->device->next;
}

static inline bool count_quickly(VkCommandBuffer handle, uint32_t kind)
{
    vkp_recorder *recorder = &vkp_recent_commands->recorder;
    if (kind >= VKP_COMMAND_COUNT ||
        __builtin_expect(!vkp_is_recent(handle) || recorder->continuing != kind + 1, 0))
        return false;
    recorder->commands[kind]++;
    return true;
}

#define PARAMETER(type, name) typeof(type) name
#define ARGUMENT(type, name) name

#define X(name, kind, ...)                                                                  \
    static __attribute__((noinline)) void slow_##name(VkCommandBuffer handle,               \
                                                      VKP_EACH(PARAMETER, __VA_ARGS__))     \
    {                                                                                       \
        prepare(handle, VKP_COMMAND_##kind)->name(handle, VKP_EACH(ARGUMENT, __VA_ARGS__)); \
    }                                                                                       \
                                                                                            \
    void vkp_hook_##name(VkCommandBuffer handle, VKP_EACH(PARAMETER, __VA_ARGS__))          \
    {                                                                                       \
        const vkp_commands *recent = vkp_recent_commands;                                   \
        if (count_quickly(handle, VKP_COMMAND_##kind))                                      \
            recent->device->next.name(handle, VKP_EACH(ARGUMENT, __VA_ARGS__));             \
        else                                                                                \
            slow_##name(handle, VKP_EACH(ARGUMENT, __VA_ARGS__));                           \
    }

VKP_WORK_HOOKS(X)

/* The list has no form for a command without parameters. */
void vkp_hook_CmdSubpassShadingHUAWEI(VkCommandBuffer handle)
{
    prepare(handle, VKP_COMMAND_DISPATCH)->CmdSubpassShadingHUAWEI(handle);
}
