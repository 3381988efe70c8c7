#include "collectors/layer/objects.h"

#include <inttypes.h>
#include <stdio.h>

vkp_handles vkp_instances, vkp_devices, vkp_devices_by_handle, vkp_command_buffers;

/* A child keeps its parent's objects, so that calls on them still reach the driver. */
static void after_fork(void)
{
    vkp_handles_after_fork(&vkp_instances);
    vkp_handles_after_fork(&vkp_devices);
    vkp_handles_after_fork(&vkp_devices_by_handle);
    vkp_handles_after_fork(&vkp_command_buffers);
}

__attribute__((constructor(101))) static void on_load(void)
{
    vkp_process_at_fork(after_fork);
}

vkp_object *vkp_object_add(vkp_device *device, vkp_object_kind kind, uint64_t handle,
                           const vkp_object *model)
{
    vkp_object *object = handle ? malloc(sizeof *object) : NULL;
    if (!object)
        return NULL;
    *object = *model;
    object->name.text = object->text;
    if (vkp_handles_add(&device->objects[kind], handle, object))
        return object;
    free(object);
    return NULL;
}

vkp_object *vkp_object_find(vkp_device *device, vkp_object_kind kind, uint64_t handle)
{
    return vkp_handles_get(&device->objects[kind], handle);
}

void vkp_object_remove(vkp_device *device, vkp_object_kind kind, uint64_t handle)
{
    free(vkp_handles_remove(&device->objects[kind], handle));
}

/* The text stays in place, so a thread that records with the object never reads freed memory. */
void vkp_object_set_name(vkp_object *object, const char *text)
{
    uint64_t hash = vkp_gpu_name_of(text).hash;
    if (strlen(text) < sizeof object->text)
        snprintf(object->text, sizeof object->text, "%s", text);
    else
        snprintf(object->text, sizeof object->text, "%.200s %016" PRIx64, text, hash);
    object->name = (vkp_gpu_name){hash, object->text};
}

void vkp_object_name_by_content(vkp_object *object, const char *prefix)
{
    snprintf(object->text, sizeof object->text, "%s %012" PRIx64, prefix, object->content >> 16);
    object->name = vkp_gpu_name_of(object->text);
}
