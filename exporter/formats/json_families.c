#include "exporter/formats/json_families.h"

#include <stddef.h>

#define GPU_COUNTER_KEY(id, name) , name
#define GPU_KEYS "untimed_calls", "untimed_ns" VKP_GPU_COUNTERS(GPU_COUNTER_KEY)

#define NAME(id, key, ...)                                     \
    case VKP_FAMILY_##id: {                                    \
        static const char *const keys[] = {__VA_ARGS__, NULL}; \
        return (vkp_json_family){key, keys};                   \
    }

/* A switch, so that the compiler asks for the name of a new family. */
vkp_json_family vkp_json_family_of(vkp_family family)
{
    switch (family) {
        NAME(CPU_SECTION, "cpu_sections", NULL)
        NAME(FRAME, "frames", NULL)
        NAME(SECONDARY_FRAME, "secondary_frames", NULL)
        NAME(GPU_SECTION, "gpu_sections", GPU_KEYS)
        NAME(GPU_PIPELINE, "gpu_pipelines", GPU_KEYS)
        NAME(GPU_BUSY, "gpu_queues", "busy_ns")
        NAME(GPU_PENDING, "gpu_pending", "submitted_ns")
        NAME(COMMAND, "commands", "count")
        NAME(GPU_UNTIMED, "gpu_untimed", "count")
        NAME(DETAIL_MODE, "detail_modes", "count")
        NAME(CPU_TIME, "cpu_time", "used_ns")
        NAME(WAIT, "waits", NULL)
        NAME(PIPELINE_COMPILE, "pipeline_compiles", NULL)
        NAME(MEMORY, "memory", "allocated_bytes")
        NAME(MEMORY_BUDGET, "memory_budgets", "budget_bytes")
        NAME(DEVICE, "devices", "lost", "allocation_failures")
        NAME(DEVICE_INFO, "device_info", "present")
        NAME(SHADER, "shaders", NULL)
        NAME(SHADER_NOTE, "shader_notes", NULL)
        NAME(SHADER_BLOCKS, "shader_blocks", NULL)
        NAME(SHADER_OPCODE, "shader_opcodes", "instructions")
        NAME(UNLISTED_OPCODE, "unlisted_opcodes", "instructions")
        NAME(STATIC_OPCODE, "static_opcodes", "instructions")
        NAME(EXECUTED_OPCODE, "executed_opcodes", "instructions")
        NAME(ESTIMATED_OPCODE, "estimated_opcodes", "instructions")
        NAME(EXECUTED_CLASS, "executed_classes", "instructions")
        NAME(ESTIMATED_CLASS, "estimated_classes", "instructions")
        NAME(SHADER_SAMPLING, "shader_sampling", "samples", "executions")
        NAME(SHADER_UNCOUNTED, "uncounted_shaders", "count")
        NAME(SHADER_MODE, "shader_modes", "count")
        NAME(DROPPED, "dropped_samples", "count")
        NAME(TIMING_ERROR, "timing_errors", "count")
    case VKP_FAMILY_COUNT:
        break;
    }
    return (vkp_json_family){0};
}
