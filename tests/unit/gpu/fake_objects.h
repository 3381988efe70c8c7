/* What the two halves of the fake driver share. */
#ifndef VKP_TESTS_UNIT_GPU_FAKE_OBJECTS_H
#define VKP_TESTS_UNIT_GPU_FAKE_OBJECTS_H

#include "profile/vector.h"
#include "tests/unit/gpu/fake.h"

#include <stdio.h>
#include <string.h>

#define RULE(condition, text) \
    ((condition) ? (void)0 : (fprintf(stderr, "broken rule: %s\n", text), abort()))

#define COUNT(counter, amount) __atomic_add_fetch(&fake.counter, amount, __ATOMIC_RELAXED)

/* Its functions take only the parameters that they use, which the C ABI allows. */
typedef struct fake_function {
    const char *name;
    PFN_vkVoidFunction function;
} fake_function;

#define FUNCTION(name, function)                   \
    {                                              \
        "vk" #name, (PFN_vkVoidFunction)(function) \
    }

extern const fake_function fake_queue_functions[];

struct VkQueue_T {
    void *dispatch;
    uint32_t family;
    uint64_t ticks;
    bool suspended;
    uint64_t vertices, groups;
    VKP_VECTOR(struct fake_work {
        VkCommandBuffer commands;
        VkFence fence;
        bool starts_batch;
    })
    held;
    VKP_VECTOR(VkCommandBuffer) unproven; /* executed, though no fence has shown it */
};

struct VkDevice_T {
    void *dispatch;
    struct VkQueue_T queues[FAKE_FAMILIES][2];
};

struct VkFence_T {
    bool signalled;
    VKP_VECTOR(VkCommandBuffer) proves;
};

struct VkCommandPool_T {
    VkCommandPoolCreateInfo info;
    VKP_VECTOR(VkCommandBuffer) buffers;
};

struct fake_command {
    enum {
        WORK,
        DRAW,
        DISPATCH,
        RESUME,
        SUSPEND,
        STAMP,
        RESET,
        COPY,
        EXECUTE,
        BEGIN,
        END
    } kind;
    void *object;
    uint64_t first, count, stride;
    char *to;
};

struct VkCommandBuffer_T {
    void *dispatch;
    VkCommandPool pool;
    VkCommandBufferUsageFlags usage;
    bool is_profilers; /* it does no work, and resets or copies queries */
    bool works, copies;
    uint32_t pending;
    bool in_pass, multiview, per_tile, secondaries, suspends, statistics_active, is_finished;
    VKP_VECTOR(struct fake_command)
    commands;
};

struct VkQueryPool_T {
    VkQueryPoolCreateInfo info;
    struct fake_query {
        enum {
            UNDEFINED,
            WAS_RESET,
            WRITTEN
        } state;
        uint64_t value;
    } queries[];
};

struct VkBuffer_T {
    VkDeviceSize size;
    char *memory;
};

#endif
