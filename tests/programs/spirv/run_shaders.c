/*
 * run_shaders [WORD=VALUE]... SHADER...
 *
 * Runs one pipeline, and prints what it left in its buffers, as JSON.
 *
 *   count=subgroups|alone     count through the C API, with subgroups or without
 *   preset=N                  start the API's counters at N, and take that off afterwards
 *   extension=NAME            enable one more device extension
 *   stores=1                  let every stage write to memory
 *   route=inline|libraries|objects    how the code reaches the driver, if not as modules
 *   size=N constant=N         workgroups, instances or rays; the push constant
 *   sizes=N                   go through the first N multiples of the size, one in each submit
 *   dispatch=base             dispatch with vkCmdDispatchBase
 *   times=N submits=N         executions in each submit; submits
 *   pipelines=N               make the pipeline, run it and destroy it so many times
 *   recording=once            record once only
 *   recording=overlapping     the same, and wait only for the last submit
 *   recording=unflagged       record each time, but without the one-time flag
 *   recording=secondary       dispatch from a secondary command buffer
 *   cleanup=0                 exit without destroying anything
 *   linger=1                  wait for the end of standard input before cleaning up
 */
#include "profile/names.h"
#include "tests/programs/spirv/rig.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vkpulse/shaders.h>

static char **words;

static const char *setting(const char *name)
{
    size_t length = strlen(name);
    for (char **word = words; *word; word++) {
        if (!strncmp(*word, name, length) && (*word)[length] == '=')
            return *word + length + 1;
    }
    return "";
}

static bool is_set_to(const char *name, const char *value)
{
    return !strcmp(setting(name), value);
}

static uint32_t number(const char *name, uint32_t otherwise)
{
    return *setting(name) ? (uint32_t)strtoul(setting(name), NULL, 10) : otherwise;
}

static void require(bool succeeded)
{
    if (!succeeded)
        rig_fail("%s", vkp_spirv_error());
}

/* Returns the shader's counters. */
static uint64_t *rewrite(rig *device, uint32_t id, rig_shader *shader)
{
    require(vkp_spirv_register(id, basename(shader->path), shader->code, shader->bytes));
    size_t count = vkp_spirv_counter_count(id);
    require(count);
    rig_buffer buffer = rig_create_buffer(device, count * sizeof(uint64_t));
    uint64_t *counters = buffer.data;
    for (size_t i = 0; i < count; i++)
        counters[i] = number("preset", 0);
    vkp_spirv_target target = {.address = buffer.address};
    if (is_set_to("count", "subgroups"))
        target.subgroup_stages = device->subgroup_stages;
    free(shader->code);
    require((shader->code = vkp_spirv_rewrite(id, &target, &shader->bytes)));
    return counters;
}

static void hand_over(uint32_t id, uint64_t *counters)
{
    size_t count = vkp_spirv_counter_count(id);
    for (size_t i = 0; i < count; i++)
        counters[i] -= number("preset", 0);
    require(vkp_spirv_add_counters(id, counters, count));
}

static void record(rig *device, const rig_pipeline *pipeline, uint32_t submit)
{
    uint32_t size = number("size", 1) * (1 + submit % number("sizes", 1));
    if (is_set_to("recording", "secondary")) {
        rig_begin(device, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        rig_record_secondary(device, pipeline, size, number("constant", 0));
    } else {
        rig_begin(device, is_set_to("recording", "overlapping")
                              ? VK_COMMAND_BUFFER_USAGE_SIMULTANEOUS_USE_BIT
                          : *setting("recording") ? 0
                                                  : VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
        rig_record(device, pipeline, size, number("constant", 0), number("times", 1));
    }
    rig_end(device);
}

static void run(rig *device, const rig_pipeline *pipeline)
{
    bool overlaps = is_set_to("recording", "overlapping");
    for (uint32_t i = 0, count = number("submits", 1); i < count; i++) {
        if (!i || !(overlaps || is_set_to("recording", "once")))
            record(device, pipeline, i);
        if (overlaps && i < count - 1)
            rig_submit(device);
        else
            rig_submit_and_wait(device);
    }
}

static void print_results(const rig *device)
{
    uint64_t hash = vkp_hash(device->data.data, RIG_DATA_BYTES, 0);
    hash = vkp_hash(device->pixels.data, RIG_SIDE * RIG_SIDE * 4, hash);
    printf("{\"output\": \"%016" PRIx64 "\", \"tally\": {", hash);
    const uint32_t *tally = device->tally.data;
    for (uint32_t i = 0, printed = 0; i < RIG_TALLY_BYTES / sizeof *tally; i++) {
        if (tally[i])
            printf("%s\"%u\": %u", printed++ ? ", " : "", i, tally[i]);
    }
    puts("}}");
    fflush(stdout);
}

int main(int count, char **arguments)
{
    words = arguments + 1;
    rig_shader shaders[RIG_STAGES_MAX];
    uint64_t *counters[RIG_STAGES_MAX] = {0};
    uint32_t shader_count = 0, stages = 0;
    for (int i = 1; i < count && shader_count < RIG_STAGES_MAX; i++) {
        if (!strchr(basename(arguments[i]), '=')) {
            shaders[shader_count] = rig_load(arguments[i]);
            stages |= shaders[shader_count++].stage;
        }
    }
    rig_route route = is_set_to("route", "inline")      ? RIG_INLINE
                      : is_set_to("route", "libraries") ? RIG_LIBRARIES
                      : is_set_to("route", "objects")   ? RIG_OBJECTS
                                                        : RIG_MODULES;
    rig device;
    rig_open(&device,
             &(rig_options){.addresses = *setting("count") || number("stores", 0),
                            .rays = stages & VK_SHADER_STAGE_RAYGEN_BIT_KHR,
                            .meshes = stages & VK_SHADER_STAGE_MESH_BIT_EXT,
                            .libraries = route == RIG_INLINE || route == RIG_LIBRARIES,
                            .objects = route == RIG_OBJECTS,
                            .dispatches_with_base = is_set_to("dispatch", "base"),
                            .extension = *setting("extension") ? setting("extension") : NULL});
    for (uint32_t i = 0; *setting("count") && i < shader_count; i++)
        counters[i] = rewrite(&device, i, &shaders[i]);

    rig_pipeline pipeline = {0};
    for (uint32_t i = 0; i < number("pipelines", 1); i++) {
        rig_destroy_pipeline(&device, &pipeline);
        pipeline = rig_create_pipeline(&device, shaders, shader_count, route);
        run(&device, &pipeline);
    }
    print_results(&device);
    while (number("linger", 0) && getchar() != EOF)
        continue;
    for (uint32_t i = 0; i < shader_count; i++) {
        if (counters[i])
            hand_over(i, counters[i]);
        free(shaders[i].code);
    }
    if (number("cleanup", 1)) {
        rig_destroy_pipeline(&device, &pipeline);
        rig_close(&device);
    }
    return EXIT_SUCCESS;
}
