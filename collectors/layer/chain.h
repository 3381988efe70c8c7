/*
 * Reading a program's chains of structures, and changing copies of them: the originals are const.
 */
#ifndef VKP_COLLECTORS_LAYER_CHAIN_H
#define VKP_COLLECTORS_LAYER_CHAIN_H

#include "collectors/gpu/newer.h"
#include "profile/arena.h"

const void *vkp_chain_find(const void *chain, VkStructureType type);

/* Whether the size of that structure is known, and that of each one before it. */
bool vkp_chain_can_edit(const void *chain, VkStructureType type);

/*
 * Copies a chain as far as one structure, points `*chain` at the copy, and returns the copy of that
 * structure. NULL if it is not there, cannot be edited, or memory has run out.
 */
void *vkp_chain_edit(vkp_arena *arena, const void **chain, VkStructureType type);

/* A copy of the core features to change, wherever the program put them (00373). NULL if none. */
VkPhysicalDeviceFeatures *vkp_chain_edit_features(vkp_arena *arena, VkDeviceCreateInfo *info);

bool vkp_device_enables(const VkDeviceCreateInfo *info, const char *extension);

#endif
