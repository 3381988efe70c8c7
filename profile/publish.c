#include "profile/publish.h"

#include <stdio.h>
#include <unistd.h>

/* Returns zero or an errno. */
static int create_segment(vkp_segment *segment, int app_folder, unsigned mode,
                          const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX])
{
    vkp_file_name draft = vkp_file_name_of(vkp_random_id(), VKP_UNFINISHED_ENDING);
    int error;
    if (vkp_segment_init(segment, vkp_file_create_held(app_folder, draft.text, mode), identity)) {
        memcpy(segment->header->runs, runs, sizeof segment->header->runs);
        vkp_file_name name = vkp_file_name_of(segment->header->id, VKP_SEGMENT_ENDING);
        if (!renameat(app_folder, draft.text, app_folder, name.text))
            return 0;
        error = errno;
        vkp_segment_finish(segment);
    } else {
        error = errno;
    }
    unlinkat(app_folder, draft.text, 0);
    return error;
}

bool vkp_segment_publish(vkp_segment *segment, const vkp_folder *folder,
                         const vkp_identity *identity, const uint64_t runs[VKP_RUN_MAX],
                         vkp_chores *chores)
{
    vkp_file_name app = vkp_file_name_of(vkp_identity_folder_id(identity), "");
    chores->app_folder = -1;

    /* Another process may expire the app's folder just as we enter it; tidying may make room. */
    int error = ENOENT;
    for (int try = 0; try < 3 && (error == ENOENT || error == ENOSPC); try++) {
        int app_folder = vkp_folder_enter(folder->descriptor, app.text, folder->mode);
        int refusal = app_folder < 0 ? errno : 0;
        bool has_chores = false;
        if (error == ENOSPC)
            vkp_tidy_thoroughly(folder, app_folder, identity);
        else if (!refusal)
            has_chores = vkp_tidy_quickly(chores, folder, app_folder, identity);
        error =
            refusal ? refusal : create_segment(segment, app_folder, folder->mode, identity, runs);
        if (has_chores && error)
            vkp_chores_finish(chores);
        else if (!has_chores && !refusal)
            close(app_folder);
    }
    errno = error;
    return !error;
}
