#include "exporter/registry/registry.h"

#include "profile/shader/shader.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>

enum {
    TRIES_WHILE_CHANGING = 3
};

struct vkp_registry {
    vkp_registry_options options;
    pthread_mutex_t mutex;
    vkp_health health;
};

vkp_registry *vkp_registry_create(const vkp_registry_options *options)
{
    vkp_registry *registry = malloc(sizeof *registry);
    if (registry)
        *registry = (vkp_registry){.options = *options, .mutex = PTHREAD_MUTEX_INITIALIZER};
    return registry;
}

void vkp_registry_destroy(vkp_registry *registry)
{
    free(registry);
}

static vkp_profile *read_source(const vkp_registry_options *source, unsigned needs)
{
    vkp_read_options options = source->reading;
    options.with_threads = needs & VKP_NEEDS_THREADS;
    options.with_trace = needs & VKP_NEEDS_TRACE;
    options.is_coarse = needs & VKP_NEEDS_LESS;
    for (int tries = 1;; tries++) {
        vkp_profile *profile =
            source->read ? source->read(&options)
                         : vkp_read_folders(source->folders, source->folder_count, &options);
        if (!profile || !profile->rejected[VKP_REJECTED_CHANGING] || tries == TRIES_WHILE_CHANGING)
            return profile;
        vkp_profile_destroy(profile);
    }
}

/* A gap does a series no harm, but a lower value would look like a reset. */
static void drop_partial_apps(vkp_profile *profile)
{
    for (vkp_app **link = &profile->apps, *app; (app = *link);) {
        if (app->lacks_a_process) {
            vkp_app_destroy_trees(app);
            *link = app->next;
        } else {
            link = &app->next;
        }
    }
}

/* False when out of memory. */
static bool complete(vkp_registry *registry, vkp_profile *profile, unsigned needs)
{
    for (vkp_app *app = profile->apps; app; app = app->next) {
        vkp_shaders_sum_static(app->tree);
        if (app->tree->arena.failed)
            return false;
    }
    if (!(needs & VKP_NEEDS_LIMITS))
        return true;
    bool limited = vkp_series_limit(profile, &registry->options.limits, &registry->health);
    drop_partial_apps(profile);
    return limited;
}

vkp_profile *vkp_registry_read(vkp_registry *registry, unsigned needs, vkp_health *health)
{
    pthread_mutex_lock(&registry->mutex);
    vkp_profile *profile = read_source(&registry->options, needs);
    int error = errno;
    if (profile && !complete(registry, profile, needs)) {
        vkp_profile_destroy(profile);
        profile = NULL;
        error = ENOMEM;
    }
    if (health) {
        vkp_health_read_process(&registry->health);
        *health = registry->health;
    }
    pthread_mutex_unlock(&registry->mutex);
    errno = error;
    return profile;
}

void vkp_registry_note_scrape(vkp_registry *registry, uint64_t duration_ns, uint64_t series)
{
    pthread_mutex_lock(&registry->mutex);
    registry->health.values[VKP_OWN_SCRAPES]++;
    registry->health.values[VKP_OWN_LAST_SCRAPE_NS] = duration_ns;
    registry->health.values[VKP_OWN_LAST_SERIES] = series;
    pthread_mutex_unlock(&registry->mutex);
}
