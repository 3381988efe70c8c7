#include "collectors/core/process.h"

#include "collectors/core/cpu_time.h"
#include "collectors/core/nodes.h"
#include "collectors/core/tidier.h"
#include "profile/lock.h"
#include "profile/publish.h"
#include "profile/say.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    FORK_HANDLERS_MAX = 64
};

static struct {
    pthread_mutex_t attaching;
    bool tried;
    vkp_segment storage;
    vkp_segment *segment;
} process = {.attaching = PTHREAD_MUTEX_INITIALIZER};

static uint32_t generation;
static uint32_t first_window_frames = VKP_WINDOW_FRAMES_DEFAULT; /* in a child, its parent's */
static void (*fork_handlers[FORK_HANDLERS_MAX])(void);
static uint32_t fork_handler_count;

void vkp_warn(const char *format, ...)
{
    int saved_errno = errno;
    char text[1000];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    errno = saved_errno;
    vkp_say("vkpulse: %s", text);
}

bool vkp_process_is_enabled(void)
{
    const char *disable = getenv("VKPULSE_DISABLE");
    return !disable || strcmp(disable, "1") != 0;
}

uint32_t vkp_process_generation(void)
{
    return generation;
}

void vkp_process_at_fork(void (*forget)(void))
{
    assert(fork_handler_count < FORK_HANDLERS_MAX);
    fork_handlers[fork_handler_count++] = forget;
}

/*
 * No lock is taken before a fork, so we can never make one wait. Whatever another thread was
 * changing may therefore be torn, and each module starts afresh without freeing its old state.
 */
static void leave_parent(void)
{
    int saved_errno = errno;
    for (uint32_t i = 0; i < fork_handler_count; i++)
        fork_handlers[i]();
    if (process.segment)
        first_window_frames = VKP_LOAD(process.segment->header->window_frames);
    if (process.storage.header)
        vkp_segment_finish(&process.storage);
    process = (typeof(process)){.attaching = PTHREAD_MUTEX_INITIALIZER};
    generation++;
    errno = saved_errno;
}

__attribute__((constructor(101))) static void on_load(void)
{
    pthread_atfork(NULL, NULL, leave_parent);
}

__attribute__((destructor)) void vkp_process_show_life(void)
{
    vkp_segment *segment = VKP_LOAD(process.segment);
    if (segment)
        VKP_STORE(segment->header->active_ns, vkp_monotonic_ns());
}

static void read_identity(vkp_identity *identity)
{
    const char *app = getenv("VKPULSE_APP");
    char problem[512];
    if (!vkp_identity_parse(identity, app && *app ? app : program_invocation_short_name,
                            getenv("VKPULSE_LABELS"), problem, sizeof problem))
        VKP_WARN_ONCE("VKPULSE_LABELS: %s", problem);
}

/* The innermost runs, which stand last. */
static void read_runs(uint64_t runs[VKP_RUN_MAX])
{
    const char *text = getenv(VKP_RUNS_VARIABLE);
    for (size_t count = 0; text && *text; count++) {
        char *end;
        runs[count % VKP_RUN_MAX] = strtoull(text, &end, 16);
        text = *end == ',' ? end + 1 : NULL;
    }
}

/* NULL if it is not known. The kernel's holds wherever the program's working folder moves. */
static const char *path_of(int descriptor)
{
    static char path[PATH_MAX];
    char link[32];
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    ssize_t length = readlink(link, path, sizeof path - 1);
    if (length <= 0)
        return NULL;
    path[length] = '\0';
    return path;
}

static bool make_segment(vkp_segment *segment)
{
    vkp_identity identity;
    uint64_t runs[VKP_RUN_MAX] = {0};
    read_identity(&identity);
    read_runs(runs);

    /* The first section may be on a thread with a small stack. */
    static vkp_folder folder;
    static vkp_chores chores;
    bool opened = vkp_folder_open(&folder);
    bool published = opened && vkp_segment_publish(segment, &folder, &identity, runs, &chores);
    if (!published)
        VKP_WARN_ONCE("cannot use the segment folder %s: %m; no exporter will see this process",
                      folder.path);
    else if (folder.system_error)
        VKP_WARN_ONCE(VKP_PASSED_OVER("this process"), strerror(folder.system_error), folder.path);
    if (published)
        segment->path = path_of(segment->descriptor);
    if (opened)
        close(folder.descriptor);
    if (published && chores.app_folder >= 0)
        vkp_tidier_start(&chores);
    return published || vkp_segment_init(segment, memfd_create("vkpulse", MFD_CLOEXEC), &identity);
}

vkp_segment *vkp_process_segment(void)
{
    if (VKP_LOAD(process.tried))
        return process.segment;

    int saved_errno = errno, cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    vkp_lock(&process.attaching);
    if (!process.tried && vkp_process_is_enabled() && make_segment(&process.storage)) {
        VKP_STORE(process.storage.header->window_frames, first_window_frames);
        vkp_nodes_init(&process.storage);
        vkp_cpu_time_begin();
        VKP_STORE(process.segment, &process.storage);
    }
    VKP_STORE(process.tried, true);
    vkp_unlock(&process.attaching);
    pthread_setcancelstate(cancel_state, NULL);
    errno = saved_errno;
    return process.segment;
}

vkp_profile *vkp_process_read(const vkp_read_options *options)
{
    const vkp_segment *segment = vkp_process_segment();
    return segment ? vkp_read_memory(segment->header, VKP_SEGMENT_MAX_BYTES, options) : NULL;
}
