#include "exporter/cli/injection.h"

#include "exporter/cli/commands.h"
#include "profile/folder.h"

#include <ftw.h>
#include <jansson.h>
#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LIBRARY "libvkpulse.so.0"
#define LAYER_LIBRARY "libVkLayer_vkpulse.so"
#define MANIFESTS "vulkan/implicit_layer.d"
/* Names the one layer that is on, so that of nested runs only the innermost has its own loaded. */
#define ENABLING_VARIABLE "VKPULSE_RUN_LAYER"

/* The result is cut short if need be, and then names nothing. */
static char *join(char path[PATH_MAX], const char *folder, const char *name)
{
    if (snprintf(path, PATH_MAX, "%s/%s", folder, name) >= PATH_MAX)
        *path = '\0';
    return path;
}

static bool find_libraries(char libraries[PATH_MAX])
{
    char command[PATH_MAX];
    if (!realpath("/proc/self/exe", command)) {
        vkp_complain("cannot find where vkpulse is installed: /proc/self/exe: %m");
        return false;
    }
    join(libraries, dirname(dirname(command)), "lib");
    return true;
}

/*
 * A descendant may outlive our folder and still search it for libraries. So it stands inside one
 * that stays, where nobody else can make a folder of its name.
 */
static bool make_folder_below(vkp_injection *injection, const char *top)
{
    /* Search paths cannot hold a colon, and must not depend on the program's working folder. */
    if (!top || *top != '/' || strpbrk(top, ":;"))
        return false;
    char name[32], parent[PATH_MAX];
    snprintf(name, sizeof name, "vkpulse-run-%u", geteuid());
    int descriptor = vkp_folder_enter(AT_FDCWD, join(parent, top, name), 0700);
    if (descriptor < 0)
        return false;
    bool is_private = !fchmod(descriptor, 0700);
    close(descriptor);
    return is_private && mkdtemp(join(injection->folder, parent, "XXXXXX"));
}

static bool make_folder(vkp_injection *injection)
{
    const char *tops[] = {getenv("XDG_RUNTIME_DIR"), getenv("TMPDIR"), "/tmp", "/dev/shm"};
    for (size_t i = 0; i < sizeof tops / sizeof *tops; i++) {
        if (make_folder_below(injection, tops[i]))
            return true;
    }
    vkp_complain("cannot make a temporary folder in /tmp or /dev/shm: %m; Vulkan is not measured");
    *injection->folder = '\0';
    return false;
}

static bool write_manifest(const vkp_injection *injection)
{
    char path[PATH_MAX];
    /* clang-format off */
    json_t *manifest = json_pack(
        "{ss s{ss ss ss ss ss ss s{ss} s{ss}}}",
        "file_format_version", "1.1.2",
        "layer",
            "name", injection->layer_name,
            "type", "GLOBAL",
            "library_path", "../../" LAYER_LIBRARY,
            "api_version", "1.4.341",
            "implementation_version", "1",
            "description", "vkpulse, for one `vkpulse run`",
            "enable_environment", ENABLING_VARIABLE, injection->layer_name,
            "disable_environment", "VKPULSE_DISABLE", "1");
    /* clang-format on */
    bool written =
        manifest && !mkdir(join(path, injection->folder, "vulkan"), 0700) &&
        !mkdir(join(path, injection->folder, MANIFESTS), 0700) &&
        !json_dump_file(manifest, join(path, injection->folder, MANIFESTS "/run.json"), 0);
    if (!written)
        vkp_complain("cannot write in %s: %m; Vulkan is not measured", injection->folder);
    json_decref(manifest);
    return written;
}

static bool link_library(const vkp_injection *injection, const char *libraries, const char *name)
{
    char target[PATH_MAX], path[PATH_MAX];
    if (!access(join(target, libraries, name), R_OK) &&
        !symlink(target, join(path, injection->folder, name)))
        return true;
    vkp_complain("cannot use %s: %m; Vulkan is not measured", target);
    return false;
}

void vkp_injection_init(vkp_injection *injection)
{
    *injection = (vkp_injection){0};
    snprintf(injection->layer_name, sizeof injection->layer_name, "VK_LAYER_VKPULSE_run_%s",
             vkp_file_name_of(vkp_random_id(), "").text);
    char libraries[PATH_MAX];
    injection->is_ready = make_folder(injection) && find_libraries(libraries) &&
                          link_library(injection, libraries, LIBRARY) &&
                          link_library(injection, libraries, LAYER_LIBRARY) &&
                          write_manifest(injection);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void vkp_injection_finish(vkp_injection *injection)
{
    if (*injection->folder)
        nftw(injection->folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS | FTW_MOUNT);
    *injection = (vkp_injection){0};
}

void vkp_environment_join(const char *name, const char *first, char separator, const char *second)
{
    first = first ? first : "";
    second = second ? second : "";
    char *value;
    if (asprintf(&value, "%s%.*s%s", first, *first && *second, &separator, second) >= 0) {
        setenv(name, value, 1);
        free(value);
    }
}

void vkp_injection_apply(const vkp_injection *injection)
{
    if (!injection->is_ready)
        return;
    const char *folders = getenv("XDG_CONFIG_DIRS");
    vkp_environment_join("XDG_CONFIG_DIRS", injection->folder, ':',
                         folders && *folders ? folders : "/etc/xdg");
    /* In newer loaders, this replaces the XDG search. */
    char manifests[PATH_MAX];
    if ((folders = getenv("VK_IMPLICIT_LAYER_PATH")))
        vkp_environment_join("VK_IMPLICIT_LAYER_PATH",
                             join(manifests, injection->folder, MANIFESTS), ':', folders);
    vkp_environment_join("LD_LIBRARY_PATH", injection->folder, ':', getenv("LD_LIBRARY_PATH"));
    setenv(ENABLING_VARIABLE, injection->layer_name, 1);

    /* The loader looks only whether it is set, so `0` would turn the layer off. */
    const char *disable = getenv("VKPULSE_DISABLE");
    if (disable && strcmp(disable, "1") != 0)
        unsetenv("VKPULSE_DISABLE");

    /* An installed layer stays off, even if a script sets VKPULSE again. */
    unsetenv("VKPULSE");
    vkp_environment_join("VK_LOADER_LAYERS_DISABLE", getenv("VK_LOADER_LAYERS_DISABLE"), ',',
                         VKP_INSTALLED_LAYER);
}
