#include "exporter/registry/metrics.h"

#include <sys/param.h>

const char *const vkp_group_names[VKP_GROUP_COUNT] = {
#define X(id, name) name,
    VKP_GROUPS(X)
#undef X
};

#define BOUNDARY(bucket, seconds)            \
    {                                        \
        bucket, sizeof(seconds) - 1, seconds \
    }

/* Powers of two, closest together where the sections of a frame lie. */
static const vkp_boundary section_boundaries[VKP_BOUNDARY_COUNT] = {
    BOUNDARY(-160, "9.5367431640625e-07"),
    BOUNDARY(-144, "3.814697265625e-06"),
    BOUNDARY(-128, "1.52587890625e-05"),
    BOUNDARY(-112, "6.103515625e-05"),
    BOUNDARY(-96, "0.000244140625"),
    BOUNDARY(-88, "0.00048828125"),
    BOUNDARY(-80, "0.0009765625"),
    BOUNDARY(-72, "0.001953125"),
    BOUNDARY(-64, "0.00390625"),
    BOUNDARY(-56, "0.0078125"),
    BOUNDARY(-48, "0.015625"),
    BOUNDARY(-40, "0.03125"),
    BOUNDARY(-24, "0.125"),
    BOUNDARY(-8, "0.5"),
    BOUNDARY(16, "4.0"),
};

/* Just above the frame times of 480, 240, 144, 120, 90, 72, 60, 50, 40, 30, 20, 15 and 10 Hz. */
static const vkp_boundary frame_boundaries[VKP_BOUNDARY_COUNT] = {
    BOUNDARY(-71, "0.0021298979153618314"),
    BOUNDARY(-63, "0.004259795830723663"),
    BOUNDARY(-57, "0.007164094087536494"),
    BOUNDARY(-55, "0.008519591661447326"),
    BOUNDARY(-51, "0.012048522073499537"),
    BOUNDARY(-49, "0.014328188175072988"),
    BOUNDARY(-47, "0.01703918332289465"),
    BOUNDARY(-45, "0.020263118041422026"),
    BOUNDARY(-42, "0.026278012976678578"),
    BOUNDARY(-39, "0.0340783666457893"),
    BOUNDARY(-34, "0.052556025953357156"),
    BOUNDARY(-31, "0.0681567332915786"),
    BOUNDARY(-26, "0.10511205190671431"),
    BOUNDARY(-16, "0.25"),
    BOUNDARY(0, "1.0"),
};

static bool read_value(const vkp_node *node, uint32_t index, uint64_t *value)
{
    *value = vkp_node_value(node, index);
    return index < node->value_count;
}

static bool read_total(const vkp_node *node, uint32_t index, uint64_t *value)
{
    (void)index;
    *value = node->timing ? node->timing->total_ns : 0;
    return node->timing;
}

static bool read_self(const vkp_node *node, uint32_t index, uint64_t *value)
{
    (void)index;
    *value = node->timing ? node->timing->self_ns : 0;
    return node->timing;
}

static bool read_average(const vkp_node *node, uint32_t index, uint64_t *value)
{
    (void)index;
    if (!node->timing || !node->timing->window.calls)
        return false;
    double picoseconds = vkp_timing_average_ns(node->timing) * 1e3 + 0.5;
    *value = (uint64_t)MIN(picoseconds, 1.8e19);
    return true;
}

static bool read_calls_plus_value(const vkp_node *node, uint32_t index, uint64_t *value)
{
    *value = (node->timing ? node->timing->calls : 0) + vkp_node_value(node, index);
    return node->timing || *value;
}

/* Without a sample there is no estimate, which is not the same as an estimate of zero. */
static bool read_total_plus_value(const vkp_node *node, uint32_t index, uint64_t *value)
{
    *value = (node->timing ? node->timing->total_ns : 0) + vkp_node_value(node, index);
    return node->timing || *value;
}

/* clang-format off */
#define STORED(id, ...) {.family = VKP_FAMILY_##id, .labels = {__VA_ARGS__}}
#define DERIVED(id, function, ...) {VKP_FAMILY_##id, {__VA_ARGS__}, function, false}
#define OWN(function, ...) {.derive = (function), .labels = {__VA_ARGS__}, .is_about_exporter = true}

static const vkp_source
    cpu_sections   = STORED(CPU_SECTION, "section"),
    cpu_time       = STORED(CPU_TIME, "mode"),
    frames         = STORED(FRAME, NULL),
    more_frames    = STORED(SECONDARY_FRAME, NULL),
    gpu_sections   = STORED(GPU_SECTION, "device", "section"),
    gpu_pipelines  = STORED(GPU_PIPELINE, "device", "pipeline"),
    gpu_queues     = STORED(GPU_BUSY, "device", "queue"),
    gpu_untimed    = STORED(GPU_UNTIMED, "reason"),
    commands       = STORED(COMMAND, "command"),
    waits          = STORED(WAIT, "call"),
    compiles       = STORED(PIPELINE_COMPILE, NULL),
    memory         = STORED(MEMORY, "device", "heap"),
    budgets        = STORED(MEMORY_BUDGET, "device", "heap"),
    devices        = STORED(DEVICE, "device"),
    device_info    = STORED(DEVICE_INFO, "device", "name", "driver", "uuid"),
    static_opcodes = STORED(STATIC_OPCODE, "opcode"),
    exact_opcodes  = STORED(EXECUTED_OPCODE, "opcode"),
    scaled_opcodes = STORED(ESTIMATED_OPCODE, "opcode"),
    exact_classes  = STORED(EXECUTED_CLASS, "shader", "class"),
    scaled_classes = STORED(ESTIMATED_CLASS, "shader", "class"),
    sampling       = STORED(SHADER_SAMPLING, "shader"),
    uncounted      = STORED(SHADER_UNCOUNTED, "reason"),
    counting_modes = STORED(SHADER_MODE, "mode"),
    dropped        = STORED(DROPPED, "reason"),
    timing_errors  = STORED(TIMING_ERROR, "reason"),
    pending        = DERIVED(GPU_PENDING, vkp_derive_oldest_pending, "device"),
    processes      = DERIVED(COUNT, vkp_derive_processes, NULL),
    build          = OWN(vkp_derive_build, "version"),
    exporter       = OWN(vkp_derive_exporter, NULL),
    rejections     = OWN(vkp_derive_rejections, "reason"),
    limits         = OWN(vkp_derive_limits, "limit");

#define COUNTER(name, unit, group, source, read, index, scale, help) \
    {name, VKP_METRIC_COUNTER, unit, VKP_GROUP_##group, &(source), read, index, scale, NULL, help}
#define GAUGE(name, unit, group, source, read, index, scale, help) \
    {name, VKP_METRIC_GAUGE, unit, VKP_GROUP_##group, &(source), read, index, scale, NULL, help}
#define HISTOGRAM(name, group, source, boundaries, help) \
    {name, VKP_METRIC_HISTOGRAM, "seconds", VKP_GROUP_##group, &(source), NULL, 0, VKP_NANO, \
     boundaries, help}

const vkp_metric vkp_metrics[] = {
    COUNTER("process_cpu_seconds_total", "seconds", EXPORTER,
            exporter, read_value, VKP_OWN_CPU_NS, VKP_NANO,
            "User and system CPU time of the serving process."),
    GAUGE("process_max_fds", NULL, EXPORTER,
          exporter, read_value, VKP_OWN_MAX_DESCRIPTORS, VKP_WHOLE,
          "The most file descriptors that the serving process may open."),
    GAUGE("process_open_fds", NULL, EXPORTER,
          exporter, read_value, VKP_OWN_OPEN_DESCRIPTORS, VKP_WHOLE,
          "Open file descriptors of the serving process."),
    GAUGE("process_resident_memory_bytes", "bytes", EXPORTER,
          exporter, read_value, VKP_OWN_RESIDENT_BYTES, VKP_WHOLE,
          "Resident memory of the serving process."),
    GAUGE("process_start_time_seconds", "seconds", EXPORTER,
          exporter, read_value, VKP_OWN_STARTED_UNIX_NS, VKP_NANO,
          "When the serving process started, in Unix time."),
    GAUGE("process_virtual_memory_bytes", "bytes", EXPORTER,
          exporter, read_value, VKP_OWN_VIRTUAL_BYTES, VKP_WHOLE,
          "Virtual memory of the serving process."),
    GAUGE("vkpulse_build_info", NULL, EXPORTER,
          build, read_value, 0, VKP_WHOLE,
          "Always 1; the label gives the version of vkpulse."),
    COUNTER("vkpulse_cpu_seconds_total", "seconds", CPU,
            cpu_time, read_value, 0, VKP_NANO,
            "Processor time of all threads, in processes that have a measured Vulkan device."),
    GAUGE("vkpulse_cpu_section_average_seconds", "seconds", CPU,
          cpu_sections, read_average, 0, VKP_PICO,
          "Mean time of one call in the recent window, weighted by calls over all processes."),
    HISTOGRAM("vkpulse_cpu_section_duration_seconds", CPU, cpu_sections, section_boundaries,
              "Time of each call of a CPU section, its children included."),
    COUNTER("vkpulse_cpu_section_self_seconds_total", "seconds", CPU,
            cpu_sections, read_self, 0, VKP_NANO,
            "Time in a CPU section and in none of its children."),
    COUNTER("vkpulse_device_allocation_failures_total", NULL, DEVICE,
            devices, read_value, VKP_DEVICE_ALLOCATION_FAILURES, VKP_WHOLE,
            "Allocations of device memory that failed."),
    GAUGE("vkpulse_device_info", NULL, DEVICE,
          device_info, read_value, 0, VKP_WHOLE,
          "Always 1; the labels describe a device that a running process uses."),
    COUNTER("vkpulse_device_lost_total", NULL, DEVICE,
            devices, read_value, VKP_DEVICE_LOST, VKP_WHOLE,
            "Times that a process lost the device."),
    GAUGE("vkpulse_device_memory_budget_bytes", "bytes", DEVICE,
          budgets, read_value, 0, VKP_WHOLE,
          "The driver's budget for a heap; the largest that any running process has."),
    GAUGE("vkpulse_device_memory_bytes", "bytes", DEVICE,
          memory, read_value, VKP_MEMORY_ALLOCATED_BYTES, VKP_WHOLE,
          "Memory allocated from a heap, summed over running processes."),
    COUNTER("vkpulse_dropped_samples_total", NULL, HEALTH,
            dropped, read_value, 0, VKP_WHOLE,
            "Samples that could not be measured or stored."),
    GAUGE("vkpulse_exporter_limited_names", NULL, EXPORTER,
          limits, read_value, 0, VKP_WHOLE,
          "Names and apps that a limit on series puts under (other) in this scrape."),
    GAUGE("vkpulse_exporter_rejected_segments", NULL, EXPORTER,
          rejections, read_value, 0, VKP_WHOLE,
          "Files in the segment folder that this scrape passed over."),
    GAUGE("vkpulse_exporter_scrape_duration_seconds", "seconds", EXPORTER,
          exporter, read_value, VKP_OWN_LAST_SCRAPE_NS, VKP_NANO,
          "Time that the previous scrape took to read, format and compress."),
    COUNTER("vkpulse_exporter_scrapes_total", NULL, EXPORTER,
            exporter, read_value, VKP_OWN_SCRAPES, VKP_WHOLE,
            "Scrapes answered before this one."),
    GAUGE("vkpulse_exporter_series", NULL, EXPORTER,
          exporter, read_value, VKP_OWN_LAST_SERIES, VKP_WHOLE,
          "Series in the previous scrape, counted as in the text formats."),
    HISTOGRAM("vkpulse_frame_duration_seconds", FRAME, frames, frame_boundaries,
              "Time of each frame; of several windows or threads, only the leading one's."),
    COUNTER("vkpulse_gpu_busy_seconds_total", "seconds", GPU,
            gpu_queues, read_value, 0, VKP_NANO,
            "Time in which a queue had work; a process's overlapping work counts once."),
    GAUGE("vkpulse_gpu_oldest_pending_seconds", "seconds", GPU,
          pending, read_value, 0, VKP_NANO,
          "Age of the oldest unfinished submit of any running process; 0 without one."),
    COUNTER("vkpulse_gpu_pipeline_estimated_seconds_total", "seconds", GPU,
            gpu_pipelines, read_total_plus_value, VKP_GPU_SECTION_UNTIMED_NS, VKP_NANO,
            "GPU time of a pipeline, scaled to all of its executions."),
    COUNTER("vkpulse_gpu_pipeline_seconds_total", "seconds", GPU,
            gpu_pipelines, read_total, 0, VKP_NANO,
            "GPU time of a pipeline's timed executions."),
    GAUGE("vkpulse_gpu_section_average_seconds", "seconds", GPU,
          gpu_sections, read_average, 0, VKP_PICO,
          "Mean time of one execution in the recent window, weighted by calls over all processes."),
    HISTOGRAM("vkpulse_gpu_section_duration_seconds", GPU, gpu_sections, section_boundaries,
              "Time of each timed execution of a GPU section, its children included."),
    COUNTER("vkpulse_gpu_section_estimated_seconds_total", "seconds", GPU,
            gpu_sections, read_total_plus_value, VKP_GPU_SECTION_UNTIMED_NS, VKP_NANO,
            "Time of a GPU section and its children, scaled to all of its executions."),
    COUNTER("vkpulse_gpu_section_executions_total", NULL, GPU,
            gpu_sections, read_calls_plus_value, VKP_GPU_SECTION_UNTIMED, VKP_WHOLE,
            "Executions of a GPU section, timed or not."),
    COUNTER("vkpulse_gpu_section_self_seconds_total", "seconds", GPU,
            gpu_sections, read_self, 0, VKP_NANO,
            "Time in a GPU section and in none of its children."),
    COUNTER("vkpulse_gpu_untimed_executions_total", NULL, GPU,
            gpu_untimed, read_value, 0, VKP_WHOLE,
            "Executions of GPU sections whose time is in an (untimed) remainder."),
    HISTOGRAM("vkpulse_pipeline_compile_duration_seconds", VULKAN, compiles, section_boundaries,
              "Time of each compilation of pipelines."),
    GAUGE("vkpulse_processes", NULL, HEALTH,
          processes, read_value, 0, VKP_WHOLE,
          "Running processes of an app."),
    HISTOGRAM("vkpulse_secondary_frame_duration_seconds", FRAME, more_frames, frame_boundaries,
              "Time of each frame of a process's further windows and threads."),
    COUNTER("vkpulse_spirv_counting_devices_total", NULL, SPIRV,
            counting_modes, read_value, 0, VKP_WHOLE,
            "Devices that counted instructions; in exact mode, GPU times include the counting."),
    COUNTER("vkpulse_spirv_estimated_instructions_total", NULL, SPIRV,
            scaled_opcodes, read_value, 0, VKP_WHOLE,
            "Executed instructions, estimated from a sample."),
    COUNTER("vkpulse_spirv_executed_instructions_total", NULL, SPIRV,
            exact_opcodes, read_value, 0, VKP_WHOLE,
            "Executed instructions, counted exactly."),
    COUNTER("vkpulse_spirv_shader_estimated_instructions_total", NULL, SPIRV,
            scaled_classes, read_value, 0, VKP_WHOLE,
            "A shader's executed instructions, estimated from a sample."),
    COUNTER("vkpulse_spirv_shader_executed_instructions_total", NULL, SPIRV,
            exact_classes, read_value, 0, VKP_WHOLE,
            "A shader's executed instructions, counted exactly."),
    COUNTER("vkpulse_spirv_shader_executions_total", NULL, SPIRV,
            sampling, read_value, VKP_SAMPLING_EXECUTIONS, VKP_WHOLE,
            "Draws, dispatches and traces that used a shader, sampled or not."),
    COUNTER("vkpulse_spirv_shader_samples_total", NULL, SPIRV,
            sampling, read_value, VKP_SAMPLING_SAMPLES, VKP_WHOLE,
            "Draws, dispatches and traces in which a shader's instructions were counted."),
    GAUGE("vkpulse_spirv_static_instructions", NULL, SPIRV,
          static_opcodes, read_value, 0, VKP_WHOLE,
          "Instructions in an app's shaders; each distinct shader counts once."),
    COUNTER("vkpulse_spirv_uncounted_shaders_total", NULL, SPIRV,
            uncounted, read_value, 0, VKP_WHOLE,
            "Shaders that ran without their instructions being counted."),
    COUNTER("vkpulse_timing_errors_total", NULL, HEALTH,
            timing_errors, read_value, 0, VKP_WHOLE,
            "Misuses of the C API, and faults of the clock."),
    COUNTER("vkpulse_vulkan_commands_total", NULL, VULKAN,
            commands, read_value, 0, VKP_WHOLE,
            "Commands as submitted, not as recorded."),
    COUNTER("vkpulse_vulkan_wait_seconds_total", "seconds", VULKAN,
            waits, read_total, 0, VKP_NANO,
            "Time in Vulkan calls that wait; with a window, only on the threads that make its frames."),
};
/* clang-format on */

const size_t vkp_metric_count = sizeof vkp_metrics / sizeof *vkp_metrics;

const char *vkp_metric_type_name(vkp_metric_type type)
{
    static const char *const names[] = {"counter", "gauge", "histogram"};
    return names[type];
}

uint32_t vkp_source_label_count(const vkp_source *source)
{
    uint32_t count = 0;
    while (count < VKP_SOURCE_LABELS_MAX && source->labels[count])
        count++;
    return count;
}

uint32_t vkp_metric_series(const vkp_metric *metric)
{
    /* +Inf, the sum and the count. */
    return metric->type == VKP_METRIC_HISTOGRAM ? VKP_BOUNDARY_COUNT + 3 : 1;
}
