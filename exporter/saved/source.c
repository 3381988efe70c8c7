#include "exporter/saved/source.h"

#include "exporter/saved/fetch.h"
#include "exporter/saved/load.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE_SECONDS = 30,
    CHUNK_BYTES = 1 << 16
};

/* Returns zero or an errno. */
static int read_all(int descriptor, vkp_buffer *text)
{
    struct stat status;
    if (fstat(descriptor, &status))
        return errno;
    for (size_t bytes = MAX((size_t)status.st_size, CHUNK_BYTES);; bytes = CHUNK_BYTES) {
        char *at = vkp_buffer_reserve(text, bytes + CHUNK_BYTES);
        ssize_t got = at ? TEMP_FAILURE_RETRY(read(descriptor, at, bytes)) : -1;
        if (got <= 0)
            return got ? errno : 0;
        vkp_buffer_commit(text, at + got);
        /* No JSON has a zero byte, and a device may have no end. */
        if (!at[got - 1])
            return 0;
    }
}

static bool read_file(const char *path, vkp_buffer *text, vkp_buffer *problem)
{
    bool is_input = !strcmp(path, "-");
    vkp_buffer_print(problem, "%s ", is_input ? "standard input" : path);
    int descriptor = is_input ? dup(STDIN_FILENO) : open(path, O_RDONLY | O_CLOEXEC | O_NOCTTY);
    int error = descriptor < 0 ? errno : read_all(descriptor, text);
    if (descriptor >= 0)
        close(descriptor);
    if (error)
        vkp_buffer_print(problem, "cannot be read: %s%s", strerror(error),
                         error == ENOENT && strchr(path, ':') ? "; a URL starts with http://" : "");
    return !error;
}

static bool read_url(const char *source, vkp_buffer *text, vkp_buffer *problem)
{
    const char *host = strstr(source, "//") + 2, *path = host + strcspn(host, "/?#");
    const char *query = path + (*path == '/');
    bool is_bare = !*query || *query == '?';
    const char *after = is_bare ? query : path, *added = is_bare ? "/profile.json" : "";

    /* A password must not reach a CI log. */
    const char *sign = memrchr(host, '@', (size_t)(path - host)), *shown = sign ? sign + 1 : host;
    vkp_buffer_print(problem, "%.*s%.*s%s%s ", (int)(host - source), source, (int)(path - shown),
                     shown, added, after);
    vkp_buffer url = {0};
    vkp_buffer_print(&url, "%.*s%s%s", (int)(path - source), source, added, after);
    vkp_fetch_options options = {.patience_seconds = PATIENCE_SECONDS};
    bool fetched = !url.failed && vkp_fetch(url.data, options, text, problem);
    vkp_buffer_finish(&url);
    return fetched;
}

vkp_profile *vkp_source_open(const char *source, bool with_threads, vkp_buffer *problem)
{
    vkp_buffer text = {0};
    size_t length = problem->length;
    bool read = (vkp_is_url(source) ? read_url : read_file)(source, &text, problem);
    vkp_profile *profile =
        read ? vkp_profile_load(text.data, text.length, with_threads, problem) : NULL;
    if (profile)
        problem->length = length;
    vkp_buffer_finish(&text);
    return profile;
}

void vkp_profile_keep_app(vkp_profile *profile, const char *name)
{
    for (vkp_app **link = &profile->apps, *app; name && (app = *link);) {
        if (!strcmp(app->name, name)) {
            link = &app->next;
        } else {
            vkp_app_destroy_trees(app);
            *link = app->next;
        }
    }
}
