/* Uses all of <vkpulse/vkpulse.h>, and is valid as C and as C++. */
#include <stdio.h>
#include <stdlib.h>
#include <vkpulse/vkpulse.h>

static vkp_poll_result poll_device(void *user, uint64_t token, uint64_t *duration_ns)
{
    *duration_ns = token;
    return user ? VKP_POLL_LOST : VKP_POLL_READY;
}

static void sections(const char *name)
{
    VKP_FUNCTION();
    VKP_SCOPE("scope");
    VKP_BEGIN("first");
    VKP_NEXT("second");
    VKP_END();
    vkp_split();
    vkp_begin(name);
    vkp_provider_attach(vkp_provider_create("device", poll_device, NULL), 1500);
    vkp_end_named(name);
    vkp_begin(name);
    vkp_end();
}

int main(int argc, char **argv)
{
    vkp_stats stats;
    vkp_release_thread();
    vkp_set_thread_name("main");
    vkp_set_mirror(NULL);
    vkp_set_window(16);
    vkp_stop();
    vkp_start();
    vkp_reset(0);
    vkp_clear();
    vkp_clear_thread();
    vkp_frame_begin();
    vkp_frame();
    sections("run-time");
    vkp_frame_end();
    vkp_providers_poll();

    vkp_snapshot *snapshot = vkp_snapshot_take(VKP_THIS_THREAD);
    for (size_t i = 0; i < vkp_snapshot_count(snapshot, VKP_TREE); i++) {
        const vkp_section *section = vkp_snapshot_at(snapshot, VKP_TREE, i);
        puts(section ? section->path : "");
    }
    char *report = vkp_report_string(snapshot, VKP_REPORT_TEXT);
    printf("%d%d%d%d%d%d%d%d\n", vkp_is_active(), vkp_now_ns() > 0, report != NULL,
           vkp_lookup("sections", &stats, NULL), vkp_lookup_frame(&stats),
           vkp_snapshot_find(snapshot, VKP_FLAT, "first") != NULL,
           vkp_snapshot_summary(snapshot) != NULL,
           argc > 1 && vkp_report_file(snapshot, VKP_REPORT_CSV, argv[1]));
    vkp_report_every(NULL, 0);
    free(report);
    vkp_snapshot_free(snapshot);
    return 0;
}
