#include "profile/segment.h"

#include "profile/folder.h"
#include "profile/lock.h"

#include <errno.h>
#include <libgen.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    SMALLEST_CHUNK_BYTES = 16 << 10,
    LARGEST_CHUNK_BYTES = 1 << 20,
    SMALL_SEGMENT_BYTES = 256 << 10,
    AMPLE_FREE_BYTES = 1 << 30
};

/* A program may close every descriptor, and open a file of its own under the same number. */
static bool is_its_file(const vkp_segment *segment, int descriptor)
{
    struct stat status;
    return !fstat(descriptor, &status) && status.st_dev == segment->device &&
           status.st_ino == segment->inode;
}

/* In a program that has closed a standard stream, its output would land in the file. */
static bool avoid_standard_streams(int *descriptor)
{
    int moved = *descriptor > STDERR_FILENO
                    ? *descriptor
                    : fcntl(*descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (moved >= 0 && moved != *descriptor) {
        close(*descriptor);
        *descriptor = moved;
    }
    return moved >= 0;
}

/* The mapping has kept the lock meanwhile. */
static bool reopen_file(vkp_segment *segment)
{
    int descriptor = segment->path ? open(segment->path, O_RDWR | O_NOFOLLOW | O_CLOEXEC) : -1;
    if (descriptor < 0)
        return false;
    bool is_open = avoid_standard_streams(&descriptor) && is_its_file(segment, descriptor);
    if (is_open)
        segment->descriptor = descriptor;
    else
        close(descriptor);
    return is_open;
}

/* Of its app's other files, which share its folder. Zero if they cannot be listed. */
static uint64_t bytes_of_others(const vkp_segment *segment)
{
    char *path = segment->path ? strdup(segment->path) : NULL;
    DIR *entries = path ? opendir(dirname(path)) : NULL;
    free(path);
    if (!entries)
        return 0;
    uint64_t bytes = 0;
    struct stat status;
    for (const struct dirent *entry; (entry = readdir(entries));) {
        if (!fstatat(dirfd(entries), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
            S_ISREG(status.st_mode) && status.st_ino != segment->inode)
            bytes += (uint64_t)status.st_size;
    }
    closedir(entries);
    return bytes;
}

/*
 * The program may need the file system too, and an app's segments can only be folded away later if
 * there is room for their archive, which may be as large as they are. One without a size of its own
 * reports no blocks.
 */
static bool leaves_as_much_free(const vkp_segment *segment, size_t bytes)
{
    struct statvfs space;
    if (fstatvfs(segment->descriptor, &space) || !space.f_blocks)
        return true;
    uint64_t free_bytes = space.f_bavail * space.f_frsize;
    /* Listing the others takes time, which only a large segment in a tight place spends. */
    bool is_tight = bytes > SMALL_SEGMENT_BYTES && free_bytes < AMPLE_FREE_BYTES;
    /* The margin is for small segments, which do not look. */
    uint64_t for_others = is_tight ? bytes_of_others(segment) * 3 / 2 : 0;
    return free_bytes + segment->reserved_bytes >= 2 * bytes + for_others;
}

/* Returns zero or an errno. */
static int reserve(vkp_segment *segment, size_t least_bytes)
{
    size_t chunk = MIN(segment->reserved_bytes / 4, LARGEST_CHUNK_BYTES);
    size_t bytes = MIN(roundup(least_bytes + chunk, SMALLEST_CHUNK_BYTES), VKP_SEGMENT_MAX_BYTES);

    /* Passing RLIMIT_FSIZE would kill the program with SIGXFSZ. */
    struct rlimit limit;
    if (least_bytes > bytes || getrlimit(RLIMIT_FSIZE, &limit) ||
        segment->start + bytes > MIN(limit.rlim_cur, VKP_SEGMENT_MAX_BYTES))
        return EFBIG;
    if (!is_its_file(segment, segment->descriptor) && !reopen_file(segment))
        return EBADF;
    if (!segment->may_fill_folder && !leaves_as_much_free(segment, bytes))
        return ENOSPC;
    int error;
    do {
        error = posix_fallocate(segment->descriptor, segment->start + segment->reserved_bytes,
                                (off_t)(bytes - segment->reserved_bytes));
    } while (error == EINTR);
    if (!error)
        segment->reserved_bytes = (uint32_t)bytes;
    return error;
}

static bool make_room(vkp_segment *segment, size_t end)
{
    if (end <= segment->reserved_bytes)
        return true;
    if (vkp_monotonic_ns() < segment->retry_ns)
        return false;
    int saved_errno = errno;
    int error = reserve(segment, end);
    errno = saved_errno;
    if (error) {
        VKP_STORE(segment->error, error);
        segment->retry_ns = vkp_monotonic_ns() + VKP_SECOND_NS;
    }
    return !error;
}

uint32_t vkp_segment_allocate(vkp_segment *segment, size_t bytes)
{
    /* Whole cache lines, so that two threads' records never share one. */
    bytes = roundup(bytes, 64);
    vkp_lock(&segment->allocating);
    uint32_t offset = segment->header->used_bytes;
    if (make_room(segment, offset + bytes))
        VKP_STORE(segment->header->used_bytes, (uint32_t)(offset + bytes));
    else
        offset = 0;
    vkp_unlock(&segment->allocating);
    return offset;
}

/* `parent` is NULL for the root of the model's family. */
static uint32_t append_node(vkp_segment *segment, const vkp_node_record *parent,
                            const vkp_node *model)
{
    size_t blob_offset = vkp_node_blob_offset(model->value_count, model->name_length);
    uint32_t offset = vkp_segment_allocate(segment, blob_offset + model->blob_bytes);
    if (!offset)
        return 0;
    vkp_node_record *node = vkp_segment_at(segment, offset);
    *node = (vkp_node_record){
        .index = segment->node_count++,
        .parent_index = parent ? parent->index : 0,
        .first_seen_unix_ns = model->first_seen_ns,
        .family = parent ? parent->family : (uint16_t)model->family,
        .depth = parent ? (uint16_t)(parent->depth + 1) : 0,
        .name_length = model->name_length,
        .blob_bytes = model->blob_bytes,
        .value_count = model->value_count,
    };
    memcpy((char *)node + vkp_node_name_offset(model->value_count), model->name,
           model->name_length);
    if (model->blob_bytes)
        memcpy((char *)node + blob_offset, model->blob, model->blob_bytes);

    vkp_node_record *last = vkp_segment_at(segment, segment->last_node);
    VKP_STORE(*(segment->last_node ? &last->next : &segment->header->first_node), offset);
    return segment->last_node = offset;
}

uint32_t vkp_segment_add_node(vkp_segment *segment, uint32_t parent, const vkp_node *model)
{
    return append_node(segment, vkp_segment_at(segment, parent), model);
}

uint32_t vkp_segment_add_track(vkp_segment *segment)
{
    uint32_t offset = vkp_segment_allocate(segment, sizeof(vkp_track_record));
    if (!offset)
        return 0;
    vkp_track_record *track = vkp_segment_at(segment, offset);
    track->index = segment->track_count++;
    track->ring = (uint64_t)VKP_FIRST_RING_SAMPLES << 32 | offset;
    vkp_track_record *last = vkp_segment_at(segment, segment->last_track);
    VKP_STORE(*(segment->last_track ? &last->next : &segment->header->first_track), offset);
    return segment->last_track = offset;
}

uint32_t vkp_segment_add_cell(vkp_segment *segment, uint32_t node, uint32_t track_index)
{
    uint32_t offset = vkp_segment_allocate(segment, sizeof(vkp_cell));
    if (!offset)
        return 0;
    vkp_node_record *owner = vkp_segment_at(segment, node);
    vkp_cell *cell = vkp_segment_at(segment, offset);
    cell->low_ns = cell->min_ns = UINT64_MAX;
    cell->next = owner->first_cell;
    cell->node = node;
    cell->track_index = track_index;
    VKP_STORE(owner->first_cell, offset);
    return offset;
}

/* Returns zero or an errno. */
static int map_file(vkp_segment *segment)
{
    struct stat status;
    if (!avoid_standard_streams(&segment->descriptor) || fstat(segment->descriptor, &status))
        return errno;
    segment->device = status.st_dev;
    segment->inode = status.st_ino;
    segment->start = (uint32_t)roundup(status.st_size, VKP_PART_ALIGNMENT);
    int error = reserve(segment, SMALLEST_CHUNK_BYTES);
    if (error)
        return error;
    void *mapping = mmap(NULL, VKP_SEGMENT_MAX_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED,
                         segment->descriptor, segment->start);
    if (mapping == MAP_FAILED)
        return errno;
    madvise(mapping, VKP_SEGMENT_MAX_BYTES, MADV_DONTDUMP);
    segment->header = mapping;
    return 0;
}

bool vkp_segment_init(vkp_segment *segment, int descriptor, const vkp_identity *identity)
{
    *segment = (vkp_segment){.descriptor = descriptor, .allocating = PTHREAD_MUTEX_INITIALIZER};
    if (descriptor < 0)
        return false;
    int error = map_file(segment);
    if (error) {
        close(segment->descriptor);
        errno = error;
        return false;
    }
    uint64_t now_ns = vkp_monotonic_ns();
    *segment->header = (vkp_segment_header){
        .magic = VKP_SEGMENT_MAGIC,
        .version = VKP_SEGMENT_VERSION,
        .used_bytes = roundup(sizeof(vkp_segment_header), 64),
        .id = vkp_random_id(),
        .started_unix_ns = vkp_unix_ns(),
        .started_ns = now_ns,
        .active_ns = now_ns,
        .pid = (uint32_t)getpid(),
        .window_frames = VKP_WINDOW_FRAMES_DEFAULT,
        .identity = *identity,
        .boot_id = vkp_boot_id(),
    };
    for (int family = 0; family < VKP_FAMILY_COUNT; family++)
        segment->roots[family] =
            append_node(segment, NULL, &(vkp_node){.name = "", .family = family});
    return true;
}

void vkp_segment_finish(vkp_segment *segment)
{
    munmap(segment->header, VKP_SEGMENT_MAX_BYTES);
    if (is_its_file(segment, segment->descriptor))
        close(segment->descriptor);
    *segment = (vkp_segment){0};
}
