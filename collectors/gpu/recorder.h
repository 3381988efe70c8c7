/*
 * Follows one command buffer while it is recorded, and adds the stamps. Vulkan gives a command
 * buffer to one thread at a time, so there is no lock.
 *
 * Every stamp follows all the work before it, so siblings partition their parent and a wait for a
 * semaphore is left out. None precedes the first work, because the previous command buffer's last
 * serves, unless it times itself. That also keeps stamps from before a resumed pass (06015) or a
 * performance query (03224).
 */
#ifndef VKP_COLLECTORS_GPU_RECORDER_H
#define VKP_COLLECTORS_GPU_RECORDER_H

#include "collectors/gpu/recording.h"

#define VKP_RECORDER_DEPTH 64

/* The kinds of command before this one use a pipeline. */
#define VKP_BIND_POINTS VKP_COMMAND_TRANSFER

typedef struct vkp_pass {
    bool multiview;   /* a stamp would take a query a view (00831), and sum over views */
    bool secondaries; /* nothing but vkCmdExecuteCommands may be recorded */
    bool resumes;
    bool suspends;
} vkp_pass;

typedef struct vkp_recorder_setup {
    uint32_t family;
    bool is_protected;
    bool secondary;
    VkCommandBufferUsageFlags usage;
    bool multiview;  /* of the pass that a secondary continues */
    bool statistics; /* a secondary may run inside the program's own query */
} vkp_recorder_setup;

typedef struct vkp_recorder {
    /* One more than the kind of command that only needs counting, or zero. */
    uint32_t continuing;
    uint64_t commands[VKP_COMMAND_COUNT];
    VkCommandBuffer handle;
    vkp_gpu_device *device;
    vkp_recording *recording; /* the latest, or NULL */
    bool is_open;

    vkp_reason sealed; /* why it can hold no query at all */
    bool simultaneous;
    bool may_run_again; /* so what the budget leaves untimed in it may never be timed */
    uint32_t family;
    bool may_time_itself;      /* until its first work */
    bool has_reset;            /* then it did: see own_results.h */
    bool may_have_framebuffer; /* from an earlier pass, whenever it runs */
    bool in_pass;
    bool pass_is_chosen, stamps_after_secondary;
    vkp_pass pass;
    const vkp_gpu_name *pipelines[VKP_BIND_POINTS];

    /* The present moment. */
    bool worked; /* work has been recorded that no event tells of yet */
    bool stamped, explained, drawn, chosen;
    uint64_t told_draws, told_dispatches;
    uint64_t random;

    struct {
        bool is_open, chosen;
        vkp_command command;
        uint64_t pipeline_hash;
    } run;

    vkp_query statistics; /* ours, while it is active */
    uint32_t program_statistics;
    bool unmeasured_work, avoids_statistics;

    uint32_t label_depth; /* of those that began here */
    struct vkp_open_label {
        uint32_t work_before;
        uint16_t size_index;
        bool chosen;
    } labels[VKP_RECORDER_DEPTH];
    uint32_t scope_depth;
    VKP_VECTOR(struct vkp_gpu_sample *) samples; /* with an open piece */
} vkp_recorder;

/* After vkBeginCommandBuffer. A recorder starts zeroed, and may be used again and again. */
void vkp_recorder_begin(vkp_recorder *recorder, vkp_gpu_device *device, VkCommandBuffer handle,
                        const vkp_recorder_setup *setup);

/* Before vkEndCommandBuffer. */
void vkp_recorder_end(vkp_recorder *recorder);

/* Leaves it zeroed. */
void vkp_recorder_finish(vkp_recorder *recorder);

/* Before a command, unless it is `continuing`. Either way the caller then counts it. */
void vkp_recorder_start_work(vkp_recorder *recorder, vkp_command command);

/* Before a wait for events, which may take any time, and none of it a pipeline's. */
void vkp_recorder_end_run(vkp_recorder *recorder);

/* After starting a blit or a resolve. */
void vkp_recorder_note_blit(vkp_recorder *recorder);

/* Before a mesh draw, which may not run under our statistics (07074). */
void vkp_recorder_avoid_statistics(vkp_recorder *recorder);

/* The name must last while it is bound. NULL stands for an unknown pipeline. */
void vkp_recorder_bind(vkp_recorder *recorder, vkp_command command, const vkp_gpu_name *pipeline);

/* Whether commands of this kind are attributed to pipelines. */
static inline bool vkp_recorder_follows(const vkp_recorder *recorder, vkp_command command)
{
    return recorder->is_open &&
           recorder->device->detail >=
               (command == VKP_COMMAND_DRAW ? VKP_DETAIL_DRAW : VKP_DETAIL_PASS);
}

void vkp_recorder_begin_label(vkp_recorder *recorder, const char *name);
void vkp_recorder_end_label(vkp_recorder *recorder);

/* A section of the C API, which is always timed, begins or ends. False without room. */
bool vkp_recorder_mark(vkp_recorder *recorder, vkp_gpu_event event);

/* Before the command that begins a pass, before each next subpass, and around its end. */
void vkp_recorder_begin_pass(vkp_recorder *recorder, vkp_gpu_name name, vkp_pass pass);
void vkp_recorder_next_subpass(vkp_recorder *recorder, bool secondaries);
void vkp_recorder_leave_pass(vkp_recorder *recorder);
void vkp_recorder_end_pass(vkp_recorder *recorder);

/* Before a secondary is executed, and outside a pass after it. NULL stands for an unknown one. */
void vkp_recorder_execute(vkp_recorder *recorder, vkp_recording *secondary);
void vkp_recorder_after_execute(vkp_recorder *recorder);

/* Before the program begins a query of its own, and after it ends one. */
void vkp_recorder_begin_query(vkp_recorder *recorder, VkQueryType type);
void vkp_recorder_end_query(vkp_recorder *recorder, VkQueryType type);

#endif
