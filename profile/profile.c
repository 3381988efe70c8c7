#include "profile/profile.h"

#include "profile/clock.h"

#include <stdlib.h>

vkp_profile *vkp_profile_create(void)
{
    vkp_profile *profile = calloc(1, sizeof *profile);
    if (profile) {
        profile->taken_unix_ns = vkp_unix_ns();
        profile->taken_ns = vkp_monotonic_ns();
    }
    return profile;
}

void vkp_app_destroy_trees(vkp_app *app)
{
    for (vkp_profile_process *process = app->processes; process; process = process->next) {
        for (vkp_profile_thread *thread = process->threads; thread; thread = thread->next)
            vkp_tree_destroy(thread->tree);
        for (vkp_slow_frame *frame = process->slow_frames; frame; frame = frame->next)
            vkp_tree_destroy(frame->tree);
    }
    vkp_tree_destroy(app->tree);
    app->processes = NULL;
    app->tree = NULL;
}

void vkp_profile_destroy(vkp_profile *profile)
{
    if (!profile)
        return;
    for (vkp_app *app = profile->apps; app; app = app->next)
        vkp_app_destroy_trees(app);
    vkp_arena_finish(&profile->arena);
    free(profile);
}

bool vkp_app_replace_tree(vkp_app *app, vkp_tree *tree)
{
    if (!tree)
        return false;
    vkp_tree_destroy(app->tree);
    app->tree = tree;
    return true;
}
