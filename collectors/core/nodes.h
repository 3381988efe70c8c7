/*
 * The nodes of the process's segment: finding and making them, and changing their values.
 *
 * Any thread may call these functions. A vkp_ref names a node; zero means that there was no room or
 * that vkpulse is off, and every function accepts it and does nothing. In a forked child the
 * parent's references mean nothing: see vkp_process_generation.
 */
#ifndef VKP_COLLECTORS_CORE_NODES_H
#define VKP_COLLECTORS_CORE_NODES_H

#include "collectors/core/process.h"

typedef uint32_t vkp_ref;

vkp_ref vkp_ref_root(vkp_family family);

/*
 * The child with a program's name, made if need be; `(other)` past the family's limit. It takes
 * the process's lock, so keep the result.
 */
vkp_ref vkp_ref_child(vkp_ref parent, const char *name);

/* The same for a name that is spelled already, such as VKP_NAME_UNTIMED. */
vkp_ref vkp_ref_child_spelled(vkp_ref parent, const char *name);

/*
 * The same with a blob and its own number of values, which are used only when the node is new.
 * Zero past the family's limit, since blobs cannot be summed.
 */
vkp_ref vkp_ref_child_with_blob(vkp_ref parent, const char *name, const void *blob,
                                uint32_t blob_bytes, uint32_t value_count);

/* The child with a spelled name, if it exists. */
vkp_ref vkp_ref_find(vkp_ref parent, const char *name, size_t length);

/* Lists the devices that have GPU sections, and returns how many it listed. */
#define VKP_GPU_DEVICES_MAX 64
size_t vkp_ref_gpu_devices(vkp_ref devices[VKP_GPU_DEVICES_MAX]);

/* The next node of its family, in the order in which they were made. The root is the first. */
vkp_ref vkp_ref_next(vkp_ref node);

uint64_t vkp_ref_value(vkp_ref node, uint32_t index);

/* A node's spelled name. It lasts as long as the reference. */
const char *vkp_ref_name(vkp_ref node);

/* Change one of a node's values, atomically and without a lock. A gauge may add a negative. */
void vkp_ref_add(vkp_ref node, uint32_t index, uint64_t amount);
void vkp_ref_set(vkp_ref node, uint32_t index, uint64_t value);

/* Counts dropped samples or timing errors. This works in a full segment too. */
void vkp_count(vkp_reason reason, uint64_t amount);

/* The sum of the counts of a family's reasons. */
uint64_t vkp_count_total(vkp_family family);

/* Makes the reasons' nodes in a new segment, before any other thread can see it. */
void vkp_nodes_init(vkp_segment *segment);

#endif
