#include "collectors/core/track.h"

#include "profile/lock.h"

#include <stdlib.h>
#include <unistd.h>

static struct {
    pthread_mutex_t lock; /* for adding tracks and cells, and for moving marks */
    vkp_track *free;
    bool warming_up;
    uint64_t frame_domains;
    pthread_mutex_t rare_lock;
    vkp_track *rare;
} tracks;

static void start_afresh(void)
{
    tracks =
        (typeof(tracks)){.lock = PTHREAD_MUTEX_INITIALIZER, .rare_lock = PTHREAD_MUTEX_INITIALIZER};
}

__attribute__((constructor(101))) static void on_load(void)
{
    start_afresh();
    vkp_process_at_fork(start_afresh);
}

/* The caller holds the lock. */
static vkp_track *create(vkp_segment *segment)
{
    vkp_track *track = calloc(1, sizeof *track);
    uint32_t offset = track ? vkp_segment_add_track(segment) : 0;
    if (!offset) {
        free(track);
        return NULL;
    }
    vkp_ring_init(&track->ring, segment, offset);
    VKP_STORE(track->ring.track->marks[VKP_MARK_RESET], tracks.warming_up ? VKP_NOT_YET : 0);
    return track;
}

vkp_track *vkp_track_acquire(void)
{
    vkp_segment *segment = vkp_process_segment();
    if (!segment)
        return NULL;
    vkp_lock(&tracks.lock);
    vkp_track *track = tracks.free;
    if (track)
        tracks.free = track->next_free;
    else
        track = create(segment);
    vkp_unlock(&tracks.lock);
    return track;
}

void vkp_track_release(vkp_track *track)
{
    if (!track)
        return;
    vkp_track_set_pending(track, 0);
    vkp_lock(&tracks.lock);
    track->next_free = tracks.free;
    tracks.free = track;
    vkp_unlock(&tracks.lock);
}

void vkp_track_set_name(vkp_track *track, const char *name)
{
    uint64_t words[VKP_THREAD_NAME_WORDS] = {0};
    memcpy(words, name, strnlen(name, sizeof words - 1));
    for (int i = 0; track && i < VKP_THREAD_NAME_WORDS; i++)
        VKP_STORE(track->ring.track->name[i], words[i]);
}

uint32_t vkp_track_cell(vkp_track *track, vkp_ref node)
{
    if (!track || !node)
        return 0;
    uint32_t cell = (uint32_t)vkp_map_get(&track->cells, node);
    if (cell)
        return cell;
    vkp_lock(&tracks.lock);
    cell = vkp_segment_add_cell(track->ring.segment, node, track->ring.track->index);
    vkp_unlock(&tracks.lock);
    return cell && vkp_map_put(&track->cells, node, cell) ? cell : 0;
}

bool vkp_track_add_to_cell(vkp_track *track, uint32_t cell, const vkp_timed *timed)
{
    if (timed->duration_ns > INT64_MAX) {
        vkp_count(VKP_REASON_CLOCK_BACKWARDS, 1);
        return false;
    }
    if (!cell || !vkp_ring_prepare(&track->ring, cell, timed->duration_ns)) {
        vkp_count(VKP_REASON_NO_SPACE, 1);
        return false;
    }
    bool full = vkp_ring_append(&track->ring, cell, timed->frame_epoch, timed->end_ns,
                                timed->duration_ns, timed->self_ns);
    if (full)
        vkp_ring_fold(&track->ring);
    return full;
}

void vkp_track_add(vkp_track *track, vkp_ref node, const vkp_timed *timed)
{
    vkp_track_add_to_cell(track, vkp_track_cell(track, node), timed);
}

void vkp_record_rare(vkp_ref node, uint64_t duration_ns)
{
    const vkp_segment *segment = vkp_process_segment();
    if (!segment)
        return;
    vkp_lock(&tracks.rare_lock);
    if (!tracks.rare) {
        tracks.rare = vkp_track_acquire();
        vkp_track_set_name(tracks.rare, "process");
    }
    vkp_timed timed = {VKP_LOAD(segment->header->frames.epoch), vkp_monotonic_ns(), duration_ns,
                       duration_ns};
    vkp_track_add(tracks.rare, node, &timed);
    vkp_unlock(&tracks.rare_lock);
}

void vkp_track_set_pending(vkp_track *track, uint64_t frame_epoch)
{
    if (track)
        VKP_STORE(track->ring.track->pending_epoch, frame_epoch);
}

static uint64_t next_frame(const vkp_frame_clock *frames)
{
    return (VKP_LOAD(frames->epoch) + 1) / 2;
}

static void restart_frames(vkp_frame_clock *frames)
{
    VKP_STORE(frames->first_frame, tracks.warming_up ? VKP_NOT_YET : next_frame(frames));
}

static void restart_track(vkp_track_record *track, vkp_restart restart)
{
    uint64_t head = VKP_LOAD(track->head);
    if (restart != VKP_RESTART_FRAMES)
        VKP_STORE(track->marks[VKP_MARK_RESET], tracks.warming_up ? VKP_NOT_YET : head);
    if (restart == VKP_RESTART_CLEAR)
        VKP_STORE(track->cleared, head);
}

void vkp_tracks_restart(vkp_restart restart)
{
    vkp_segment *segment = vkp_process_segment();
    if (!segment)
        return;
    vkp_lock(&tracks.lock);
    if (restart != VKP_RESTART_FRAMES)
        tracks.warming_up = restart == VKP_RESTART_WARM_UP;
    restart_frames(&segment->header->frames);
    for (uint32_t offset = segment->header->first_track; offset;) {
        vkp_track_record *track = vkp_segment_at(segment, offset);
        restart_track(track, restart);
        restart_frames(&track->frames);
        offset = track->next;
    }
    vkp_unlock(&tracks.lock);
}

void vkp_track_clear(vkp_track *track)
{
    if (!track)
        return;
    vkp_lock(&tracks.lock);
    restart_track(track->ring.track, VKP_RESTART_CLEAR);
    VKP_STORE(track->ring.track->cleared_frame, next_frame(track->ring.frames));
    vkp_unlock(&tracks.lock);
}

vkp_frame_clock *vkp_track_use_own_frames(vkp_track *track)
{
    /* Samples hold only an epoch's low bits, so none may be unfolded when the clock changes. */
    vkp_ring_fold(&track->ring);
    vkp_frame_clock *frames = &track->ring.track->frames;
    vkp_lock(&tracks.lock);
    uint64_t domain = tracks.frame_domains++ % (UINT64_MAX >> VKP_EPOCH_DOMAIN_SHIFT) + 1;
    VKP_STORE(frames->epoch, domain << VKP_EPOCH_DOMAIN_SHIFT);
    VKP_STORE(track->ring.track->cleared_frame, 0);
    restart_frames(frames);
    vkp_unlock(&tracks.lock);
    track->ring.frames = frames;
    return frames;
}

static const vkp_frame_clock *use_process_frames(vkp_track *track)
{
    vkp_ring_fold(&track->ring);
    VKP_STORE(track->ring.track->frames.epoch, 0);
    return track->ring.frames = &track->ring.segment->header->frames;
}

void vkp_track_leave_own_frames(vkp_track *track)
{
    uint64_t first_frame = next_frame(use_process_frames(track));
    VKP_STORE(track->ring.track->cleared_frame, first_frame);
}

void vkp_track_adopt(vkp_track *track)
{
    vkp_track_record *record = track->ring.track;
    const vkp_frame_clock *frames = use_process_frames(track);
    VKP_STORE(record->marks[VKP_MARK_ADOPTED], record->head);
    VKP_STORE(record->first_frame, record->head ? next_frame(frames) : 0);
    VKP_STORE(record->cleared_frame, record->cleared_frame ? next_frame(frames) : 0);
    VKP_STORE(record->thread_id, (uint32_t)gettid());
    VKP_STORE(record->ended, false);
}
