/*
 * What the files of the counting share. The device's lock guards every field that changes, unless
 * it says otherwise, and the caller of these functions holds it. It is never held while the driver
 * compiles or submits.
 */
#ifndef VKP_COLLECTORS_LAYER_COUNTING_STATE_H
#define VKP_COLLECTORS_LAYER_COUNTING_STATE_H

#include "collectors/layer/counting/counting.h"
#include "collectors/spirv/counted.h"

/* The device's counters. A probe takes a power of two of them. */
#define VKP_DEVICE_COUNTERS (1u << 19)
#define VKP_PROBE_SIZES 13

/* A module's code, which outlives the module for as long as something counts it. */
typedef struct vkp_source {
    uint32_t references;
    vkp_spirv_problem problem;
    vkp_counted counted;
} vkp_source;

/* One rewritten stage and its counters, which only ever rise. Libraries share theirs. */
typedef struct vkp_probe {
    uint32_t references;
    vkp_source *source;
    uint32_t first_counter, counter_count;

    const vkp_gpu_queue *queue; /* on which it ran last */
    uint32_t pending_copies;
    bool is_loose;          /* it has run since the last copy was submitted */
    bool is_mixed;          /* it may have run on another queue during a pending copy */
    bool is_stranded;       /* it ran on another queue with no copy, so that never ends */
    bool is_spoiled;        /* what it gained is not one sample's alone */
    uint64_t batch;         /* the serial of the last batch that it was in */
    uint64_t chosen_submit; /* one more than the device's `submits` when it was last chosen */
    uint64_t *seen, *gained;
} vkp_probe;

/* What is bound, and sampled, as one: a pipeline, a shader object, or linked shader objects. */
typedef struct vkp_program {
    uint32_t references;
    VKP_VECTOR(struct vkp_part {
        vkp_probe *probe;
        struct vkp_block_estimate *estimates;
    })
    parts;
    bool is_listed;
    struct vkp_program *next_listed; /* of those with something to publish */

    /* For sampling. A workgroup is a unit of work, and so is any other kind of execution. */
    uint64_t work, due_work; /* threads that record read these without the lock */
    uint64_t retry_submit;   /* and this: until then, a sample is on its way */
    bool was_reused;         /* and this */
    double sampled_work;     /* that the estimates rest on; zero before the first sample */
    uint64_t unpublished_work, unpublished_executions, unpublished_samples;
} vkp_program;

typedef struct vkp_twin {
    uint64_t handle; /* a ray-tracing pipeline is its own twin, since its groups have handles */
    vkp_program *program;
} vkp_twin;

struct vkp_counting_device {
    /* These do not change once it has started. */
    vkp_device *device;
    vkp_next next;
    bool is_sampled;
    vkp_spirv_problem problem; /* why it counts nothing */
    bool has_core_addresses;
    vkp_rewrite_options options; /* with the address of the first counter */
    VkBuffer buffer;
    VkDeviceMemory memory;

    vkp_handles modules;   /* sources */
    vkp_handles pipelines; /* twins */
    vkp_handles shaders;   /* twins */

    pthread_mutex_t lock;
    uint64_t *counters; /* NULL once the process is ending */
    vkp_map sources;    /* by id */
    uint32_t used_counters;
    VKP_VECTOR(uint32_t) free_counters[VKP_PROBE_SIZES];
    vkp_program *listed;
    struct vkp_counting_queue *queues;
    uint64_t batches;
    uint64_t submits; /* threads that record read this without the lock */
};

/* ---- features.c ---- */

/* Sets `problem`, `has_core_addresses` and the stages of `options`. It needs no lock. */
void vkp_counting_request_features(vkp_counting_device *counting, VkDeviceCreateInfo *info,
                                   vkp_arena *arena);

/* ---- probes.c ---- */

/* These two need no lock. */
bool vkp_probes_init(vkp_counting_device *counting);
void vkp_probes_finish(vkp_counting_device *counting);

/* A reference to the source of some code, or NULL. It takes the lock itself. */
vkp_source *vkp_source_get(vkp_counting_device *counting, const uint32_t *code, size_t bytes);
void vkp_source_release(vkp_counting_device *counting, vkp_source *source);

/* With one reference and zeroed counters. NULL if there is no room. */
vkp_probe *vkp_probe_create(vkp_counting_device *counting, vkp_source *source);
void vkp_probe_release(vkp_counting_device *counting, vkp_probe *probe);

/* Takes in counters that no unfinished invocation has added to. */
void vkp_probe_see(vkp_probe *probe, const uint64_t *counters, bool keep);

/* Each block's share of what it gained, for the caller to free. NULL once it has said why not. */
uint64_t *vkp_probe_solve(const vkp_probe *probe);

/* Adds what it gained to the exact counts. */
void vkp_probe_publish(vkp_probe *probe);

/* ---- programs.c ---- */

/* Takes a reference to the probe. False when out of memory. */
bool vkp_program_add(vkp_program *program, vkp_probe *probe);
void vkp_program_release(vkp_counting_device *counting, vkp_program *program);

/* Reports each of its shaders as not counted. It needs no lock. */
void vkp_program_refuse(const vkp_program *program, vkp_spirv_problem problem);

/* Notes that it has something to publish. */
void vkp_program_list(vkp_counting_device *counting, vkp_program *program);
void vkp_programs_publish(vkp_counting_device *counting, bool is_last);

/* ---- sampling.c ---- */

/* Whether a command buffer that will run once is to bind the twin. It takes the lock itself. */
bool vkp_sampling_choose(vkp_counting_device *counting, vkp_program *program, bool is_certain);

/* What the program's probes have gained is a sample of so much work. */
void vkp_sampling_learn(vkp_counting_device *counting, vkp_program *program, uint64_t work,
                        uint64_t executions);

/* Estimates the work since the last call. The program has had a sample. */
void vkp_sampling_publish(vkp_program *program);

/* ---- twins.c, commands.c ---- */

/* These put their functions into the table. */
void vkp_twins_interpose(vkp_next *table);
void vkp_commands_interpose(vkp_next *table, bool is_sampled);

#define VKP_INTERPOSE(table, name, function) ((table)->name = (table)->name ? (function) : NULL)

/* Forgets the twins and sources of objects that the program left behind. It needs no lock. */
void vkp_twins_finish(vkp_counting_device *counting);

/* One program in one command buffer. */
typedef struct vkp_use {
    vkp_program *program; /* a command buffer that outlives it can no longer be submitted */
    uint64_t executions, work;
    bool counts;    /* the twin was bound */
    bool is_reused; /* it was recorded once, and has been run before */
} vkp_use;

/* Calls `visit` for each use in a command buffer that is being submitted. It needs no lock. */
void vkp_commands_submit(VkCommandBuffer handle, void (*visit)(void *user, const vkp_use *use),
                         void *user);

/* ---- copies.c ---- */

/* Takes in the copies that have arrived. Returns whether any are still to come. */
bool vkp_copies_collect(vkp_counting_device *counting);

/* Reports the copies that are still to come as lost. */
void vkp_copies_abandon(vkp_counting_device *counting);

/* Waits for our own last submits, and frees everything. It needs no lock. */
void vkp_copies_finish(vkp_counting_device *counting);

#endif
