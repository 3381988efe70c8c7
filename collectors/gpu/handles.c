#include "collectors/gpu/handles.h"

#include "profile/layout.h"
#include "profile/lock.h"

#include <stdlib.h>

/* A reader may still be in an outgrown table, so those stay. Together they are the smaller half. */
typedef struct vkp_handle_table {
    struct vkp_handle_table *outgrown;
    uint32_t mask;
    struct entry {
        uint64_t handle;
        void *object; /* NULL in a free entry */
    } entries[];
} table;

static uint32_t home_of(const table *in, uint64_t handle)
{
    return (uint32_t)((handle * 0x9e3779b97f4a7c15) >> 32) & in->mask;
}

/* An entry's object while its handle changes. It can stay so only in a forked child. */
static char changing;

/* The handle's entry, or the free one that it would take. The caller holds the lock. */
static struct entry *find(table *in, uint64_t handle)
{
    uint32_t index = home_of(in, handle);
    while (in->entries[index].object &&
           (in->entries[index].handle != handle || in->entries[index].object == &changing))
        index = (index + 1) & in->mask;
    return &in->entries[index];
}

/*
 * Beside a change it may miss, but it never finds another handle's object: that is read between two
 * readings of the handle, and an entry that has moved on does not come back.
 */
static void *look_up(vkp_handles *handles, uint64_t handle)
{
    table *in = VKP_LOAD(handles->table);
    if (!in)
        return NULL;
    for (uint32_t index = home_of(in, handle);; index = (index + 1) & in->mask) {
        const struct entry *entry = &in->entries[index];
        bool matches = VKP_LOAD(entry->handle) == handle;
        void *object = VKP_LOAD(entry->object);
        if (!object || (matches && object != &changing && VKP_LOAD(entry->handle) == handle))
            return object;
    }
}

/* It misses an entry only if that has moved behind it, which the version then shows. */
void *vkp_handles_get(vkp_handles *handles, uint64_t handle)
{
    for (;;) {
        uint64_t version = VKP_LOAD(handles->version);
        void *object = look_up(handles, handle);
        if (object || VKP_LOAD(handles->version) == version)
            return object;
    }
}

static void store(struct entry *entry, struct entry value)
{
    VKP_STORE(entry->object, &changing);
    VKP_STORE(entry->handle, value.handle);
    VKP_STORE(entry->object, value.object);
}

static bool make_room(vkp_handles *handles)
{
    table *old = handles->table;
    if (old && handles->count <= old->mask / 2)
        return true;
    size_t size = old ? ((size_t)old->mask + 1) * 2 : 16;
    table *grown = calloc(1, sizeof *grown + size * sizeof *grown->entries);
    if (!grown)
        return false;
    *grown = (table){old, (uint32_t)size - 1};
    for (uint32_t i = 0; old && i <= old->mask; i++) {
        if (old->entries[i].object)
            *find(grown, old->entries[i].handle) = old->entries[i];
    }
    VKP_STORE(handles->table, grown);
    return true;
}

bool vkp_handles_add(vkp_handles *handles, uint64_t handle, void *object)
{
    vkp_lock(&handles->lock);
    bool added = object && !look_up(handles, handle) && make_room(handles);
    if (added) {
        store(find(handles->table, handle), (struct entry){handle, object});
        handles->count++;
    }
    vkp_unlock(&handles->lock);
    return added;
}

/* Later entries move back into the hole, unless that would put them before their home. */
static void close_hole(vkp_handles *handles, uint32_t hole)
{
    table *in = handles->table;
    for (uint32_t i = (hole + 1) & in->mask; in->entries[i].object; i = (i + 1) & in->mask) {
        if (((i - home_of(in, in->entries[i].handle)) & in->mask) >= ((i - hole) & in->mask)) {
            store(&in->entries[hole], in->entries[i]);
            VKP_STORE(handles->version, handles->version + 1); /* while it is in both places */
            hole = i;
        }
    }
    store(&in->entries[hole], (struct entry){0});
}

void *vkp_handles_remove(vkp_handles *handles, uint64_t handle)
{
    vkp_lock(&handles->lock);
    void *object = look_up(handles, handle);
    if (object) {
        table *in = handles->table;
        close_hole(handles, (uint32_t)(find(in, handle) - in->entries));
        handles->count--;
    }
    vkp_unlock(&handles->lock);
    return object;
}

void vkp_handles_after_fork(vkp_handles *handles)
{
    pthread_mutex_init(&handles->lock, NULL);
}

void vkp_handles_finish(vkp_handles *handles, void (*release)(void *object))
{
    table *in = handles->table;
    for (uint32_t i = 0; release && in && i <= in->mask; i++) {
        if (in->entries[i].object)
            release(in->entries[i].object);
    }
    while (in) {
        table *outgrown = in->outgrown;
        free(in);
        in = outgrown;
    }
    *handles = (vkp_handles){0};
}
