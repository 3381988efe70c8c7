/* `vkpulse serve`: the exporter of a machine. */
#include "exporter/cli/reporter.h"
#include "exporter/http/server.h"
#include "profile/folder.h"

#include <malloc.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct settings {
    vkp_server_options server;
    vkp_series_limits limits;
    vkp_folder_list folders;
    vkp_reporter reporter;
} settings;

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        {"listen", required_argument, NULL, 'l'},
        {"dir", required_argument, NULL, 'd'},
        {"max-series", required_argument, NULL, 'm'},
        {"max-total-series", required_argument, NULL, 'M'},
        {"tls-cert", required_argument, NULL, 'c'},
        {"tls-key", required_argument, NULL, 'k'},
        {"passwords", required_argument, NULL, 'p'},
        {"timeout", required_argument, NULL, 't'},
        {"report", required_argument, NULL, 'r'},
        {"report-every", required_argument, NULL, 'e'},
        {0},
    };
    const vkp_command *command = &vkp_serve_command;
    for (int flag; (flag = vkp_next_flag(command, count, arguments, flags));) {
        switch (flag) {
        case 'l':
            chosen->server.address = vkp_flag_address(command, "--listen");
            break;
        case 'd':
            chosen->folders = (vkp_folder_list){.count = 1, .paths = {optarg}};
            break;
        case 'm':
            chosen->limits.app = vkp_flag_number(command, "--max-series", 1, INT32_MAX);
            break;
        case 'M':
            chosen->limits.total = vkp_flag_number(command, "--max-total-series", 1, INT32_MAX);
            break;
        case 'c':
            chosen->server.certificate_file = optarg;
            break;
        case 'k':
            chosen->server.key_file = optarg;
            break;
        case 'p':
            chosen->server.password_file = optarg;
            break;
        case 'r':
            vkp_reporter_add_path(&chosen->reporter, command);
            break;
        case 'e':
            vkp_reporter_set_period(&chosen->reporter, command);
            break;
        default:
            chosen->server.timeout_seconds = vkp_flag_number(command, "--timeout", 1, 86400);
        }
    }
    vkp_reporter_check(&chosen->reporter, command);
    if (optind < count)
        vkp_usage_error(command, "serve takes only flags, not `%s`", arguments[optind]);
}

/* Returns the exit status. */
static int serve_until_stopped(vkp_reporter *reporter, vkp_registry *registry,
                               const sigset_t *stopping)
{
    vkp_reporter_start(reporter, registry);
    sigwait(stopping, &(int){0});
    vkp_reporter_stop(reporter);
    vkp_profile *profile = reporter->count ? vkp_reporter_read(reporter, registry) : NULL;
    bool written = vkp_reporter_write(reporter, profile);
    vkp_profile_destroy(profile);
    return written ? EXIT_SUCCESS : EXIT_FAILURE;
}

static int serve_main(int count, char **arguments)
{
    settings chosen = {.server.address = VKP_DEFAULT_ADDRESS};
    vkp_folder_list_defaults(&chosen.folders);
    read_flags(count, arguments, &chosen);
    if (!vkp_check_folders(&chosen.folders))
        return EXIT_FAILURE;

    sigset_t stopping;
    sigemptyset(&stopping);
    sigaddset(&stopping, SIGINT);
    sigaddset(&stopping, SIGTERM);
    sigprocmask(SIG_BLOCK, &stopping, NULL);
    signal(SIGPIPE, SIG_IGN);
    vkp_reader_guard_against_truncation();
    /* Each scrape builds and frees a profile; taking its pages anew would double the cost. */
    mallopt(M_TRIM_THRESHOLD, 256 << 20);
    mallopt(M_MMAP_THRESHOLD, 1 << 20);

    vkp_buffer problem = {0};
    vkp_registry *registry = vkp_registry_create(&(vkp_registry_options){
        .folders = chosen.folders.paths,
        .folder_count = chosen.folders.count,
        .limits = vkp_series_limits_with_defaults(chosen.limits),
    });
    vkp_server *server = registry ? vkp_server_start(&chosen.server, registry, &problem) : NULL;
    int status = EXIT_FAILURE;
    if (server) {
        vkp_server_announce(server);
        if (!vkp_server_listener(server)->is_loopback && !chosen.server.password_file)
            vkp_complain(
                "anyone who can reach this address can read the profiles; see --passwords");
        status = serve_until_stopped(&chosen.reporter, registry, &stopping);
    } else {
        vkp_complain("%s", problem.length ? problem.data : "out of memory");
    }
    vkp_server_stop(server);
    vkp_registry_destroy(registry);
    vkp_buffer_finish(&problem);
    return status;
}

const vkp_command vkp_serve_command = {
    .name = "serve",
    .summary = "serve the numbers of every measured program on this machine",
    .main = serve_main,
    .help =
        "usage: vkpulse serve [FLAGS]\n"
        "\n"
        "Serves /metrics and /profile.json for every measured program, until SIGTERM or Ctrl-C.\n"
        "\n"
        "  --listen HOST:PORT      default " VKP_DEFAULT_ADDRESS "; port 0 picks a free one\n"
        "  --dir DIR               the segment folder; default: VKPULSE_DIR, else /run/vkpulse\n"
        "                          and /dev/shm/vkpulse-UID\n"
        "  --max-series N          the limit for each app; default 50000\n"
        "  --max-total-series N    the limit for all apps together; default 500000\n"
        "  --tls-cert FILE         serve HTTPS with this PEM certificate\n"
        "  --tls-key FILE          and this PEM key\n"
        "  --passwords FILE        require a password; lines of USER:HASH, as `htpasswd -B` "
        "writes\n"
        "  --timeout SECONDS       close connections that are silent so long; default 120\n"
        "  --report FILE           write a report at the end, as `run` does; repeatable\n"
        "  --report-every SECONDS  also replace the reports so often meanwhile\n"
        "\n"
        "example:\n"
        "  vkpulse serve &\n"
        "  VKPULSE=1 vkcube &\n"
        "  curl localhost:10464/metrics\n",
};
