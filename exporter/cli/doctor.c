/* `vkpulse doctor`: tries what measuring needs, and says how to fix what fails. */
#include "exporter/cli/commands.h"
#include "exporter/cli/drivers.h"
#include "exporter/http/address.h"
#include "exporter/saved/fetch.h"
#include "exporter/terminal/style.h"
#include "profile/folder.h"
#include "profile/reader.h"

#include <fcntl.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/statvfs.h>
#include <unistd.h>
#include <volk.h>

enum {
    ROOMY_MEGABYTES = 16,
    PATIENCE_SECONDS = 3
};

typedef enum grade {
    GOOD,
    DOUBTFUL, /* measuring works, but not in every way */
    BAD
} grade;

typedef struct examination {
    vkp_page page;
    bool has_failed;
} examination;

/* A line break in the text starts its remedy. */
__attribute__((format(printf, 4, 5))) static void say(examination *state, grade result,
                                                      const char *subject, const char *format, ...)
{
    static const char *const words[] = {"ok  ", "warn", "FAIL"};
    static const vkp_style styles[] = {VKP_GREEN, VKP_YELLOW, VKP_RED};
    char text[3 * PATH_MAX], *remedy = text;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    vkp_page_add(&state->page, styles[result], words[result]);
    vkp_buffer_print(&state->page.text, "  %-10s  %s\n", subject, strsep(&remedy, "\n"));
    if (remedy)
        vkp_buffer_print(&state->page.text, "%18sfix: %s\n", "", remedy);
    state->has_failed |= result == BAD;
}

static void check_device(examination *state, const struct vkp_probed_device *device)
{
    say(state, GOOD, "driver", "%s%s", device->name.text,
        device->is_software ? ", which runs on the CPU" : "");
    if (!device->timed_families)
        say(state, BAD, "timestamps",
            "none on this device, so its GPU time cannot be measured\n"
            "update its driver; CPU sections, frames and shader counts work meanwhile");
    else if (device->timed_families < device->queue_families)
        say(state, DOUBTFUL, "timestamps",
            "on only %u of its %u queue families\nupdate its driver, or submit to the others",
            device->timed_families, device->queue_families);
    else
        say(state, GOOD, "timestamps", "in steps of %g ns", device->tick_ns);
}

static void check_vulkan(examination *state, const vkp_probe *probe)
{
    uint32_t version = probe->loader_version;
    if (probe->outcome == VKP_PROBE_NO_LOADER) {
        say(state, BAD, "loader", "libvulkan.so.1 does not load\ninstall libvulkan1");
        return;
    }
    if (version)
        say(state, GOOD, "loader", "Vulkan %u.%u.%u", VK_API_VERSION_MAJOR(version),
            VK_API_VERSION_MINOR(version), VK_API_VERSION_PATCH(version));
    if (probe->outcome == VKP_PROBE_NO_DEVICE)
        say(state, BAD, "driver",
            "none finds a device\ninstall your GPU's, or mesa-vulkan-drivers; check "
            "VK_ICD_FILENAMES, VK_DRIVER_FILES and your access to /dev/dri");
    else if (probe->outcome == VKP_PROBE_NO_INSTANCE)
        say(state, BAD, "driver",
            "vkCreateInstance fails with %d\ncheck VK_INSTANCE_LAYERS; "
            "`VK_LOADER_DEBUG=error vulkaninfo` names the cause",
            probe->result);
    else if (probe->outcome == VKP_PROBE_BROKE)
        say(state, BAD, "driver",
            "Vulkan crashes or hangs, even without vkpulse\n"
            "`VK_LOADER_DEBUG=all vulkaninfo` shows in which driver or layer");
    for (uint32_t i = 0; probe->outcome == VKP_PROBE_WORKS && i < probe->device_count; i++)
        check_device(state, &probe->devices[i]);
}

/* -1 if the file system has no size of its own, or does not say. */
static long long free_megabytes(const char *path)
{
    struct statvfs space;
    int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0)
        return -1;
    bool is_known = !fstatvfs(descriptor, &space) && space.f_blocks;
    close(descriptor);
    return is_known ? (long long)(space.f_bavail * space.f_frsize >> 20) : -1;
}

static bool layer_measures(const vkp_injection *injection)
{
    vkp_probe probe = {0};
    if (injection->is_ready)
        vkp_drivers_probe(&probe, injection);
    const char *folder = injection->folder;
    vkp_profile *profile = probe.outcome == VKP_PROBE_WORKS
                               ? vkp_read_folders(&folder, 1, &(vkp_read_options){0})
                               : NULL;
    bool measures =
        profile && profile->apps && profile->apps->tree->family_sizes[VKP_FAMILY_DEVICE_INFO];
    vkp_profile_destroy(profile);
    return measures;
}

static void try_layer(examination *state, const char *prefix)
{
    vkp_injection injection;
    vkp_injection_init(&injection);
    if (layer_measures(&injection))
        say(state, GOOD, "layer", "measures a device under `vkpulse run`");
    else if (!*injection.folder || !free_megabytes(injection.folder))
        say(state, BAD, "layer",
            "cannot be tried without room for temporary files\n"
            "make room, or set XDG_RUNTIME_DIR to a folder that has some");
    else
        say(state, BAD, "layer",
            "does not measure\nreinstall vkpulse, whose libraries belong in %s/lib; check "
            "VK_LOADER_LAYERS_DISABLE",
            prefix);
    vkp_injection_finish(&injection);
}

static void check_layer(examination *state, const vkp_probe *probe)
{
    const char *off = getenv("VKPULSE_DISABLE");
    if (off)
        say(state, BAD, "layer", "VKPULSE_DISABLE is set, %s\nunset it",
            strcmp(off, "1") ? "and with any value the loader leaves the installed layer out"
                             : "so nothing is measured");
    char command[PATH_MAX];
    const char *prefix = realpath("/proc/self/exe", command) ? dirname(dirname(command)) : "PREFIX";
    if (probe->outcome != VKP_PROBE_WORKS)
        say(state, DOUBTFUL, "layer", "cannot be tried without a device");
    else
        try_layer(state, prefix);
    if (probe->lists_installed_layer)
        say(state, GOOD, "layer", "is installed, so VKPULSE=1 turns it on");
    else if (probe->loader_version)
        say(state, DOUBTFUL, "layer",
            "the loader finds no manifest, so VKPULSE=1 does nothing; `vkpulse run` needs none\n"
            "export XDG_DATA_DIRS=\"%s/share:${XDG_DATA_DIRS:-/usr/local/share:/usr/share}\"",
            prefix);
}

static void check_segments(examination *state, const char *path)
{
    vkp_profile *profile = vkp_read_folders(&path, 1, &(vkp_read_options){0});
    uint32_t rejected = 0;
    for (int i = 0; profile && i < VKP_REJECTION_COUNT; i++)
        rejected += i == VKP_REJECTED_CHANGING ? 0 : profile->rejected[i];
    if (rejected)
        say(state, DOUBTFUL, "folder",
            "%u of its files cannot be read, %u of them from another version of vkpulse\n"
            "restart programs that began before an upgrade; delete what is not vkpulse's",
            rejected, profile->rejected[VKP_REJECTED_OTHER_VERSION]);
    vkp_profile_destroy(profile);
}

static void check_folder(examination *state)
{
    vkp_folder folder;
    if (!vkp_folder_open(&folder) || faccessat(folder.descriptor, ".", W_OK, 0)) {
        say(state, BAD, "folder", "cannot use %s: %s\nset VKPULSE_DIR to a folder of your own",
            folder.path, strerror(errno));
        return;
    }
    close(folder.descriptor);
    if (folder.system_error)
        say(state, DOUBTFUL, "folder",
            "cannot use " VKP_SYSTEM_FOLDER ": %s\nonly this user's exporter will see its programs",
            strerror(folder.system_error));
    long long megabytes = free_megabytes(folder.path);
    if (megabytes < 0)
        say(state, GOOD, "folder", "%s", folder.path);
    else if (megabytes >= ROOMY_MEGABYTES)
        say(state, GOOD, "folder", "%s, with %lld MB free", folder.path, megabytes);
    else
        say(state, megabytes ? DOUBTFUL : BAD, "folder",
            "%s has only %lld MB free\nmake room (in Docker, --shm-size), or set VKPULSE_DIR",
            folder.path, megabytes);
    check_segments(state, folder.path);
}

static bool is_served_by_us(const char *scheme, const char *address)
{
    vkp_buffer url = {0}, body = {0}, problem = {0};
    vkp_buffer_print(&url, "%s://%s%s/-/healthy", scheme, *address == ':' ? VKP_DEFAULT_HOST : "",
                     address);
    vkp_fetch_options options = {.patience_seconds = PATIENCE_SECONDS, .is_probe = true};
    if (!url.failed)
        vkp_fetch(url.data, options, &body, &problem);
    /* Its demand for a password names it too. */
    bool is_ours = body.length && memmem(body.data, body.length, "vkpulse", strlen("vkpulse"));
    vkp_buffer_finish(&url);
    vkp_buffer_finish(&body);
    vkp_buffer_finish(&problem);
    return is_ours;
}

static void check_port(examination *state, const char *address)
{
    vkp_listener listener;
    vkp_buffer problem = {0};
    if (vkp_listener_open(&listener, address, &problem)) {
        close(listener.socket);
        say(state, GOOD, "port", "%s is free for `vkpulse serve`", address);
    } else if (errno != EADDRINUSE) {
        say(state, BAD, "port",
            "%s\ngive --listen an address of this machine, with a port above 1023",
            problem.length ? problem.data : address);
    } else if (is_served_by_us("http", address)) {
        say(state, GOOD, "port", "vkpulse is serving at %s", address);
    } else if (is_served_by_us("https", address)) {
        say(state, GOOD, "port", "vkpulse is serving at %s, with TLS", address);
    } else {
        say(state, BAD, "port",
            "%s is taken, and not by vkpulse\n"
            "`ss -ltnp` shows by what; stop that, or give --listen another port",
            address);
    }
    vkp_buffer_finish(&problem);
}

static int doctor_main(int count, char **arguments)
{
    static const struct option flags[] = {{"listen", required_argument, NULL, 'l'}, {0}};
    const char *address = VKP_DEFAULT_ADDRESS;
    while (vkp_next_flag(&vkp_doctor_command, count, arguments, flags))
        address = vkp_flag_address(&vkp_doctor_command, "--listen");
    if (optind < count)
        vkp_usage_error(&vkp_doctor_command, "doctor takes only flags, not `%s`",
                        arguments[optind]);

    vkp_reader_guard_against_truncation();
    examination state = {.page.has_colour = vkp_wants_colour(STDOUT_FILENO)};
    vkp_probe probe;
    vkp_drivers_probe(&probe, NULL);
    check_vulkan(&state, &probe);
    check_layer(&state, &probe);
    check_folder(&state);
    check_port(&state, address);
    if (!vkp_print_and_finish(&state.page.text))
        return VKP_EXIT_ERROR;
    return state.has_failed ? EXIT_FAILURE : EXIT_SUCCESS;
}

const vkp_command vkp_doctor_command = {
    .name = "doctor",
    .summary = "check that this machine can be measured, and say how to fix it",
    .main = doctor_main,
    .help = "usage: vkpulse doctor [FLAGS]\n"
            "\n"
            "Tries Vulkan's loader and drivers, timestamps, the layer, the segment folder and the\n"
            "port, and says how to fix each failure. Exits with 1 if there is any.\n"
            "\n"
            "  --listen HOST:PORT    the address to check; default " VKP_DEFAULT_ADDRESS "\n"
            "\n"
            "example:\n"
            "  vkpulse doctor\n",
};
