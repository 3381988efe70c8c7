/*
 * Writing a segment: its space, and the records of layout.h.
 *
 * The largest size is mapped at once, so records never move, but space is reserved in the file
 * before it is handed out: a full file system makes an allocation fail, where touching a sparse
 * page would raise SIGBUS. Any thread may allocate. The caller serialises the adding of records.
 */
#ifndef VKP_PROFILE_SEGMENT_H
#define VKP_PROFILE_SEGMENT_H

#include "profile/layout.h"

#include <pthread.h>
#include <sys/types.h>

typedef struct vkp_segment {
    vkp_segment_header *header; /* the start of the mapping */
    int descriptor;
    const char *path; /* absolute, or NULL; it outlasts the segment */
    dev_t device;
    ino_t inode;
    uint32_t start; /* in the file */
    pthread_mutex_t allocating;
    uint32_t reserved_bytes;
    bool may_fill_folder; /* an archive may, since it makes more room than it takes */
    int error;            /* why an allocation last failed */
    uint64_t retry_ns;    /* until then the file is taken to be full */
    uint32_t node_count, last_node;
    uint32_t track_count, last_track;
    uint32_t roots[VKP_FAMILY_COUNT];
} vkp_segment;

/*
 * Makes a segment, with its header and roots, at the end of a file. It takes over the descriptor,
 * also when it fails with errno set.
 */
bool vkp_segment_init(vkp_segment *segment, int descriptor, const vkp_identity *identity);
void vkp_segment_finish(vkp_segment *segment);

static inline void *vkp_segment_at(const vkp_segment *segment, uint32_t offset)
{
    return (char *)segment->header + offset;
}

/* These return the offset of a zeroed or new record, or zero when there is no room. */
uint32_t vkp_segment_allocate(vkp_segment *segment, size_t bytes);
uint32_t vkp_segment_add_track(vkp_segment *segment);
uint32_t vkp_segment_add_cell(vkp_segment *segment, uint32_t node, uint32_t track_index);

/* Takes the name, first-seen time, number of values and blob from `model`. */
uint32_t vkp_segment_add_node(vkp_segment *segment, uint32_t parent, const vkp_node *model);

static inline const char *vkp_node_record_name(const vkp_node_record *node)
{
    return (const char *)node + vkp_node_name_offset(node->value_count);
}

#endif
