/* Ray tracing: the scene, and a pipeline with one group of each kind. */
#include "tests/programs/spirv/rig.h"

#include <string.h>
#include <sys/param.h>

/* No device wants more of any buffer here. */
#define ALIGNMENT 256

static VkDeviceSize padding_of(const rig_buffer *buffer)
{
    return -buffer->address % ALIGNMENT;
}

static VkAccelerationStructureKHR build(rig *self, VkAccelerationStructureTypeKHR type,
                                        const VkAccelerationStructureGeometryKHR *geometry)
{
    VkAccelerationStructureBuildGeometryInfoKHR info = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_GEOMETRY_INFO_KHR, .type = type,
        .geometryCount = 1, .pGeometries = geometry};
    VkAccelerationStructureBuildSizesInfoKHR sizes = {
        .sType = VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_BUILD_SIZES_INFO_KHR};
    vkGetAccelerationStructureBuildSizesKHR(self->device,
                                            VK_ACCELERATION_STRUCTURE_BUILD_TYPE_DEVICE_KHR, &info,
                                            &(uint32_t){1}, &sizes);
    VkDeviceSize bytes = roundup(sizes.accelerationStructureSize, ALIGNMENT);
    rig_buffer buffer = rig_create_buffer(self, bytes + ALIGNMENT + sizes.buildScratchSize);
    VkAccelerationStructureCreateInfoKHR create = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_CREATE_INFO_KHR, .buffer = buffer.handle,
        .size = sizes.accelerationStructureSize, .type = type};
    RIG_CHECK(vkCreateAccelerationStructureKHR(self->device, &create, NULL,
                                               &info.dstAccelerationStructure));
    info.scratchData.deviceAddress = buffer.address + bytes + padding_of(&buffer);
    const VkAccelerationStructureBuildRangeInfoKHR *range =
        &(VkAccelerationStructureBuildRangeInfoKHR){.primitiveCount = 1};
    rig_begin(self, VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT);
    vkCmdBuildAccelerationStructuresKHR(self->commands, 1, &info, &range);
    rig_barrier(self);
    rig_end(self);
    rig_submit_and_wait(self);
    return info.dstAccelerationStructure;
}

void rig_create_scene(rig *self)
{
    struct inputs {
        VkAccelerationStructureInstanceKHR instance;
        VkAabbPositionsKHR box;
    };
    rig_buffer buffer = rig_create_buffer(self, sizeof(struct inputs));
    struct inputs *inputs = buffer.data;
    inputs->box = (VkAabbPositionsKHR){-1, -1, -1, 1, 1, 1};
    VkAccelerationStructureGeometryKHR geometry = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_KHR,
        .geometryType = VK_GEOMETRY_TYPE_AABBS_KHR,
        .flags = VK_GEOMETRY_NO_DUPLICATE_ANY_HIT_INVOCATION_BIT_KHR,
        .geometry.aabbs = {VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_AABBS_DATA_KHR,
                           .data.deviceAddress = buffer.address + offsetof(struct inputs, box),
                           .stride = sizeof inputs->box}};
    self->scene[0] = build(self, VK_ACCELERATION_STRUCTURE_TYPE_BOTTOM_LEVEL_KHR, &geometry);

    VkAccelerationStructureDeviceAddressInfoKHR box = {
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_DEVICE_ADDRESS_INFO_KHR,
        .accelerationStructure = self->scene[0]};
    inputs->instance = (VkAccelerationStructureInstanceKHR){
        .transform.matrix = {{1, 0, 0, 0}, {0, 1, 0, 0}, {0, 0, 1, 0}},
        .mask = 0xff,
        .accelerationStructureReference =
            vkGetAccelerationStructureDeviceAddressKHR(self->device, &box)};
    geometry.geometryType = VK_GEOMETRY_TYPE_INSTANCES_KHR;
    geometry.geometry.instances = (VkAccelerationStructureGeometryInstancesDataKHR){
        VK_STRUCTURE_TYPE_ACCELERATION_STRUCTURE_GEOMETRY_INSTANCES_DATA_KHR,
        .data.deviceAddress = buffer.address};
    self->scene[1] = build(self, VK_ACCELERATION_STRUCTURE_TYPE_TOP_LEVEL_KHR, &geometry);

    VkWriteDescriptorSetAccelerationStructureKHR scene = {
        VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET_ACCELERATION_STRUCTURE_KHR,
        .accelerationStructureCount = 1, .pAccelerationStructures = &self->scene[1]};
    VkWriteDescriptorSet write = {VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET,
                                  .pNext = &scene,
                                  .dstSet = self->set,
                                  .dstBinding = 2,
                                  .descriptorCount = 1,
                                  .descriptorType = VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR};
    vkUpdateDescriptorSets(self->device, 1, &write, 0, NULL);
}

static uint32_t find_stage(const VkPipelineShaderStageCreateInfo *stages, uint32_t count,
                           VkShaderStageFlagBits stage)
{
    for (uint32_t i = 0; i < count; i++) {
        if (stages[i].stage == stage)
            return i;
    }
    rig_fail("rays need a shader for each of their six stages");
}

static void create_tables(rig *self, rig_pipeline *pipeline)
{
    rig_buffer buffer = rig_create_buffer(self, 5 * ALIGNMENT);
    uint32_t bytes = self->ray_limits.shaderGroupHandleSize;
    for (uint32_t i = 0; i < 4; i++) {
        VkDeviceSize offset = padding_of(&buffer) + i * ALIGNMENT;
        RIG_CHECK(vkGetRayTracingShaderGroupHandlesKHR(self->device, pipeline->handle, i, 1, bytes,
                                                       (char *)buffer.data + offset));
        pipeline->tables[i] =
            (VkStridedDeviceAddressRegionKHR){buffer.address + offset, bytes, bytes};
    }
}

void rig_create_rays(rig *self, rig_pipeline *pipeline,
                     const VkPipelineShaderStageCreateInfo *stages, uint32_t count)
{
    VkRayTracingShaderGroupCreateInfoKHR groups[4];
    for (int i = 0; i < 4; i++)
        groups[i] = (VkRayTracingShaderGroupCreateInfoKHR){
            VK_STRUCTURE_TYPE_RAY_TRACING_SHADER_GROUP_CREATE_INFO_KHR,
            .generalShader = VK_SHADER_UNUSED_KHR, .closestHitShader = VK_SHADER_UNUSED_KHR,
            .anyHitShader = VK_SHADER_UNUSED_KHR, .intersectionShader = VK_SHADER_UNUSED_KHR};
    groups[0].generalShader = find_stage(stages, count, VK_SHADER_STAGE_RAYGEN_BIT_KHR);
    groups[1].generalShader = find_stage(stages, count, VK_SHADER_STAGE_MISS_BIT_KHR);
    groups[2].type = VK_RAY_TRACING_SHADER_GROUP_TYPE_PROCEDURAL_HIT_GROUP_KHR;
    groups[2].closestHitShader = find_stage(stages, count, VK_SHADER_STAGE_CLOSEST_HIT_BIT_KHR);
    groups[2].anyHitShader = find_stage(stages, count, VK_SHADER_STAGE_ANY_HIT_BIT_KHR);
    groups[2].intersectionShader = find_stage(stages, count, VK_SHADER_STAGE_INTERSECTION_BIT_KHR);
    groups[3].generalShader = find_stage(stages, count, VK_SHADER_STAGE_CALLABLE_BIT_KHR);
    VkRayTracingPipelineCreateInfoKHR info = {
        VK_STRUCTURE_TYPE_RAY_TRACING_PIPELINE_CREATE_INFO_KHR,
        .stageCount = count,
        .pStages = stages,
        .groupCount = 4,
        .pGroups = groups,
        .maxPipelineRayRecursionDepth = 1,
        .layout = self->layout};
    pipeline->bind_point = VK_PIPELINE_BIND_POINT_RAY_TRACING_KHR;
    RIG_CHECK(vkCreateRayTracingPipelinesKHR(self->device, NULL, NULL, 1, &info, NULL,
                                             &pipeline->handle));
    create_tables(self, pipeline);
}
