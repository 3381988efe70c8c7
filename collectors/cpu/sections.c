/*
 * Beginning and ending sections.
 *
 * The fast paths serve a thread that is on the time-stamp counter, for a section that it has run
 * before. They take no lock and cost little beyond the clock. Everything else, from a new name to a
 * stray end, falls through to the general functions above them.
 */
#include "collectors/cpu/providers.h"

#include <sys/param.h>

#define SLOW __attribute__((noinline))

enum {
    SPLITS_MAX = 15,
    /* Refused names are remembered too, to spare them the lock, but not without end. */
    REMEMBERED_CHILDREN_MAX = 1 << 16
};

static const vkp_mirror *installed_mirror;

/* A name as the program gave it, or as we spelled it earlier. */
typedef struct section_name {
    uint64_t hash;
    const char *raw;
    const vkp_name *spelled;
} section_name;

static section_name name_from_text(const char *text)
{
    text = text ? text : "";
    return (section_name){.hash = vkp_hash(text, strlen(text), 0), .raw = text};
}

static section_name name_from_site(vkp_site *site)
{
    uint64_t hash = __atomic_load_n(&site->hash, __ATOMIC_RELAXED);
    if (!site->name)
        return (section_name){.hash = hash, .spelled = &((vkp_copied_site *)site)->name};
    if (!hash) {
        hash = name_from_text(site->name).hash;
        __atomic_store_n(&site->hash, hash, __ATOMIC_RELAXED);
    }
    return (section_name){.hash = hash, .raw = site->name};
}

static uint32_t splits_in(uint64_t key)
{
    return (uint32_t)((key & ~VKP_KEY_SPLIT) >> 32);
}

/* The innermost section's key. Its splits last until the frame ends. */
static uint64_t present_key(vkp_thread *thread)
{
    uint64_t *key = &thread->stack[vkp_local.stacked].key;
    if (*key & VKP_KEY_SPLIT &&
        thread->split_epochs[vkp_local.stacked] != VKP_LOAD(thread->ring->frames->epoch))
        *key = (uint32_t)*key;
    return *key & ~VKP_KEY_SPLIT;
}

/* The cell of a child of the innermost section. Zero if there is no room. */
static uint32_t child_cell(vkp_thread *thread, section_name name)
{
    uint64_t parent_key = present_key(thread);
    uint32_t cell = (uint32_t)vkp_map_get(&thread->children, parent_key + name.hash);
    if (cell)
        return cell;

    vkp_name spelled;
    if (name.spelled)
        spelled = *name.spelled;
    else if (!vkp_name_spell(&spelled, name.raw, true))
        vkp_count(VKP_REASON_BAD_NAME, 1);
    if (splits_in(parent_key))
        vkp_name_add_split(&spelled, splits_in(parent_key) + 1);
    vkp_ref parent = vkp_thread_node_at(thread, vkp_local.stacked);
    vkp_ref node = vkp_ref_child_spelled(parent, spelled.text);
    cell = vkp_track_cell(thread->track, node);
    if (cell && (thread->children.count < REMEMBERED_CHILDREN_MAX ||
                 strcmp(vkp_ref_name(node), VKP_NAME_OTHER) != 0))
        vkp_map_put(&thread->children, parent_key + name.hash, cell);
    return cell;
}

/* Opens a section that is not timed yet. */
static bool push(vkp_thread *thread, section_name name)
{
    uint32_t cell = vkp_local.stacked < VKP_DEPTH_MAX ? child_cell(thread, name) : 0;
    if (!cell)
        return false;
    uint32_t depth = ++vkp_local.stacked;
    thread->stack[depth] = (vkp_open_section){VKP_START_ELSEWHERE, 0, cell, name.hash};
    thread->extras[depth] = (vkp_open_extras){0};
    return true;
}

/* Puts the skipped sections on the stack, untimed, so that their children get the right path. */
static bool stack_skipped(vkp_thread *thread)
{
    vkp_site **sites = thread->skipped_sites;
    uint32_t known = MIN(vkp_local.skipped, VKP_DEPTH_MAX), done = 0;
    while (done < known && sites[done] && push(thread, name_from_site(sites[done])))
        done++;
    vkp_local.skipped -= done;
    /* What is left can never be stacked: its time stays in the self time of what is. */
    if (vkp_local.skipped && (done || sites[0]))
        memset(sites, 0, sizeof thread->skipped_sites);
    return !vkp_local.skipped;
}

bool vkp_thread_stack_sections(void)
{
    vkp_thread *thread = vkp_thread_get();
    return thread && vkp_thread_is_recording(thread) && stack_skipped(thread);
}

/* Opens a section off the stack. One with a name may be stacked later. */
static void skip(vkp_thread *thread, const section_name *name, vkp_site *site)
{
    uint32_t index = vkp_local.skipped++;
    if (!thread || index >= VKP_DEPTH_MAX)
        return;
    vkp_copied_site *copy = name && !site ? vkp_thread_copied_site(thread, index) : NULL;
    if (copy && copy->site.hash != name->hash) {
        copy->site.hash = name->hash;
        vkp_name_spell(&copy->name, name->raw, true);
    }
    thread->skipped_sites[index] = copy ? &copy->site : site;
}

/* `start_ns` is zero, unless a sibling has just ended then. */
static SLOW void begin(section_name name, vkp_site *site, uint64_t start_ns)
{
    vkp_thread *thread = vkp_thread_get();
    if (!vkp_is_active()) {
        skip(thread, &name, site);
        return;
    }
    if (!thread || !vkp_thread_is_recording(thread) || !stack_skipped(thread) ||
        !push(thread, name)) {
        vkp_count(vkp_local.stacked == VKP_DEPTH_MAX ? VKP_REASON_TOO_DEEP : VKP_REASON_NO_SPACE,
                  1);
        skip(thread, NULL, NULL);
        return;
    }
    uint32_t depth = vkp_local.stacked;
    const vkp_mirror *mirror = VKP_LOAD(installed_mirror);
    if (mirror) {
        mirror->begin(mirror->user, name.raw);
        thread->extras[depth] = (vkp_open_extras){vkp_thread_now_ns(thread), mirror, .timed = true};
    } else {
        thread->stack[depth].start_ns = start_ns ? start_ns : vkp_thread_now_ns(thread);
    }
}

static SLOW void begin_at_site(vkp_site *site, uint64_t start_ns)
{
    begin(name_from_site(site), site, start_ns);
}

/* The clock went back, so no open section's time is known. */
static void distrust_open_sections(vkp_thread *thread)
{
    for (uint32_t depth = 1; depth <= vkp_local.stacked; depth++) {
        vkp_open_extras *extras = vkp_thread_extras(thread, depth);
        vkp_count(VKP_REASON_CLOCK_BACKWARDS, extras->timed);
        extras->timed = false;
    }
    thread->frame_start_ns = 0;
}

/*
 * Ends the innermost section, at `now_ns` if that is not zero, and records it if it is `sound`.
 * Returns the time at which a sibling would begin, or zero if the clock must be read again.
 */
static SLOW uint64_t end(uint64_t now_ns, bool sound)
{
    if (vkp_local.skipped) {
        vkp_local.skipped--;
        return 0;
    }
    if (!vkp_local.stacked) {
        vkp_count(VKP_REASON_UNMATCHED_END, 1);
        return 0;
    }
    vkp_thread *thread = vkp_thread_current();
    now_ns = now_ns ? now_ns : vkp_thread_now_ns(thread);
    uint32_t depth = vkp_local.stacked;
    vkp_open_section *section = &thread->stack[depth];
    const vkp_open_extras *extras = vkp_thread_extras(thread, depth);
    uint64_t duration_ns = now_ns - extras->start_ns, self_ns = duration_ns - section->children_ns;
    if (extras->timed && (int64_t)self_ns < 0)
        distrust_open_sections(thread);

    bool timed = sound && extras->timed;
    section[-1].children_ns += timed ? duration_ns : section->children_ns;
    vkp_local.stacked--;
    if (timed && vkp_thread_record(thread, (uint32_t)section->key, now_ns, duration_ns, self_ns))
        now_ns = 0;
    if (extras->providers)
        vkp_providers_close(thread, extras->providers);
    if (extras->mirror)
        extras->mirror->end(extras->mirror->user);
    return now_ns;
}

static SLOW void end_batch(vkp_thread *thread)
{
    vkp_ring_fold(thread->ring);
    vkp_thread_after_batch(thread);
}

/* The thread, if it may begin a section by the fast path. */
static inline vkp_thread *thread_for_fast_begin(void)
{
    return VKP_UNLIKELY(vkp_local.skipped | __atomic_load_n(&vkp_mode, __ATOMIC_RELAXED))
               ? NULL
               : vkp_local.fast_thread;
}

static inline vkp_open_section *innermost(vkp_thread *thread)
{
    return VKP_COMPUTED_ONCE(&thread->stack[vkp_local.stacked]);
}

/* Zero if the thread has not run this child of `parent`, or if `parent` is split. */
static inline uint64_t known_child(const vkp_thread *thread, const vkp_open_section *parent,
                                   uint64_t name_hash)
{
    return vkp_map_find(&thread->children, parent->key + name_hash)->value;
}

static inline bool try_fast_begin(uint64_t name_hash)
{
    vkp_thread *thread = thread_for_fast_begin();
    if (VKP_UNLIKELY(!thread))
        return false;
    vkp_open_section *parent = innermost(thread);
    uint64_t cell = known_child(thread, parent, name_hash);
    if (VKP_UNLIKELY(!cell))
        return false;
    vkp_local.stacked++;
    parent[1].children_ns = 0;
    parent[1].key = cell;
    parent[1].name_hash = name_hash;
    parent[1].start_ns = vkp_tsc_to_ns(&thread->scale, vkp_tsc_ticks());
    return true;
}

void vkp_begin_at(vkp_site *site)
{
    if (!try_fast_begin(__atomic_load_n(&site->hash, __ATOMIC_RELAXED)))
        begin_at_site(site, 0);
}

void vkp_begin(const char *text)
{
    section_name name = name_from_text(text);
    if (!try_fast_begin(name.hash))
        begin(name, NULL, 0);
}

/* Returns whether the batch is full. */
static inline bool append(vkp_thread *thread, vkp_open_section *parent,
                          const vkp_open_section *section, uint64_t now_ns)
{
    vkp_ring *ring = thread->ring;
    uint64_t duration_ns = now_ns - section->start_ns;
    uint64_t self_ns = duration_ns - section->children_ns;
    uint32_t cell = (uint32_t)section->key;
    parent->children_ns += duration_ns;
    return vkp_ring_append(ring, cell, VKP_LOAD(ring->frames->epoch), now_ns, duration_ns, self_ns);
}

static inline bool can_end_fast(const vkp_open_section *section, uint64_t now_ns)
{
    return (int64_t)(now_ns - section->start_ns - section->children_ns) >= 0;
}

void vkp_end(void)
{
    vkp_thread *thread = vkp_local.fast_thread;
    if (VKP_UNLIKELY(!thread || vkp_local.skipped)) {
        end(0, true);
        return;
    }
    uint64_t now_ns = vkp_tsc_to_ns(&thread->scale, vkp_tsc_ticks());
    vkp_open_section *section = innermost(thread);
    if (VKP_UNLIKELY(!can_end_fast(section, now_ns))) {
        end(now_ns, true);
        return;
    }
    vkp_local.stacked--;
    if (VKP_UNLIKELY(append(thread, section - 1, section, now_ns)))
        end_batch(thread);
}

static SLOW void next(vkp_site *site, uint64_t now_ns)
{
    begin_at_site(site, end(now_ns, true));
}

/* The folding is the parent's time, and not that of the section which has just begun. */
static SLOW void end_batch_and_restart(vkp_thread *thread)
{
    end_batch(thread);
    thread->stack[vkp_local.stacked].start_ns = vkp_thread_now_ns(thread);
}

void vkp_next_at(vkp_site *site)
{
    vkp_thread *thread = thread_for_fast_begin();
    if (VKP_UNLIKELY(!thread || !vkp_local.stacked)) {
        next(site, 0);
        return;
    }
    vkp_open_section *section = innermost(thread);
    uint64_t name_hash = __atomic_load_n(&site->hash, __ATOMIC_RELAXED);
    uint64_t cell = known_child(thread, section - 1, name_hash);
    uint64_t now_ns = vkp_tsc_to_ns(&thread->scale, vkp_tsc_ticks());
    if (VKP_UNLIKELY(!cell || !can_end_fast(section, now_ns))) {
        next(site, now_ns);
        return;
    }
    vkp_open_section ended = *section;
    *section = (vkp_open_section){now_ns, 0, cell, name_hash};
    if (VKP_UNLIKELY(append(thread, section - 1, &ended, now_ns)))
        end_batch_and_restart(thread);
}

void vkp_end_at_depth(uint32_t depth)
{
    if (vkp_local.stacked + vkp_local.skipped < depth) {
        vkp_count(VKP_REASON_UNMATCHED_END, 1);
        return;
    }
    while (vkp_local.stacked + vkp_local.skipped > depth) {
        vkp_count(VKP_REASON_UNENDED_SECTION, 1);
        end(0, false);
    }
    vkp_end();
}

/* The hash of the name of the section at this depth, counted from 1, or zero if it is not known. */
static uint64_t name_hash_at(const vkp_thread *thread, uint32_t depth)
{
    if (depth <= vkp_local.stacked)
        return thread->stack[depth].name_hash;
    uint32_t index = depth - vkp_local.stacked - 1;
    vkp_site *site = thread && index < VKP_DEPTH_MAX ? thread->skipped_sites[index] : NULL;
    return site ? name_from_site(site).hash : 0;
}

/*
 * A name that is open further out means that ends were forgotten, and we unwind to it. Any other is
 * taken for a slip in the name of the open section, which ends unrecorded. If that section's own
 * end turns up after all, it is passed over, unless one of its name has begun since.
 */
static SLOW void end_mismatched(vkp_thread *thread, uint32_t depth, uint64_t hash)
{
    vkp_count(VKP_REASON_MISMATCHED_END, 1);
    uint32_t named = depth;
    while (named && name_hash_at(thread, named) != hash)
        named--;
    if (hash == thread->abandoned_hash && named <= thread->abandoned_depth) {
        thread->abandoned_hash = 0;
        return;
    }
    thread->abandoned_hash = name_hash_at(thread, depth);
    thread->abandoned_depth = (named ? named : depth) - 1;
    if (named)
        vkp_end_at_depth(named);
    else
        end(0, false);
}

void vkp_end_named(const char *name)
{
    vkp_thread *thread = vkp_thread_current();
    uint32_t depth = vkp_local.stacked + vkp_local.skipped;
    uint64_t hash = name_from_text(name).hash, open_hash = depth ? name_hash_at(thread, depth) : 0;
    if (VKP_UNLIKELY(open_hash && open_hash != hash))
        end_mismatched(thread, depth, hash);
    else
        vkp_end();
}

void vkp_split(void)
{
    if (!vkp_is_active() || !vkp_thread_stack_sections())
        return;
    vkp_thread *thread = vkp_thread_current();
    uint64_t key = present_key(thread), splits = MIN(splits_in(key) + 1, SPLITS_MAX);
    thread->stack[vkp_local.stacked].key = VKP_KEY_SPLIT | splits << 32 | (uint32_t)key;
    thread->split_epochs[vkp_local.stacked] = VKP_LOAD(thread->ring->frames->epoch);
}

void vkp_set_mirror(const vkp_mirror *mirror)
{
    VKP_STORE(installed_mirror, mirror && mirror->begin && mirror->end ? mirror : NULL);
    if (mirror)
        __atomic_fetch_or(&vkp_mode, VKP_MODE_MIRRORED, __ATOMIC_RELEASE);
    else
        __atomic_fetch_and(&vkp_mode, ~VKP_MODE_MIRRORED, __ATOMIC_RELEASE);
}
