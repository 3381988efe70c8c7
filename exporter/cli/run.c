/*
 * `vkpulse run`: measures one program and its descendants. Once the flags have been understood,
 * whatever else goes wrong is said on standard error, and the program runs all the same.
 */
#include "exporter/cli/child.h"
#include "exporter/cli/drivers.h"
#include "exporter/cli/injection.h"
#include "exporter/cli/reporter.h"
#include "exporter/cli/warm_up.h"
#include "exporter/http/server.h"
#include "exporter/terminal/tables.h"
#include "profile/folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef struct settings {
    const char *address; /* NULL for the default, or else any free port */
    bool no_serve, quiet;
    uint64_t warm_up_ns;
    const char *app, *detail, *shaders;
    vkp_reporter reporter;
} settings;

typedef struct run {
    settings chosen;
    vkp_injection injection;
    vkp_folder folder;
    char folder_path[PATH_MAX]; /* absolute, since the program may change its working folder */
    const char *folder_paths[1];
    uint64_t id;
    int hold; /* keeps the run's numbers apart; -1 if there is no usable folder */
    vkp_registry *registry;
    vkp_warm_up warm_up;
} run;

static void read_flags(int count, char **arguments, settings *chosen)
{
    static const struct option flags[] = {
        {"listen", required_argument, NULL, 'l'},  {"no-serve", no_argument, NULL, 'n'},
        {"report", required_argument, NULL, 'r'},  {"report-every", required_argument, NULL, 'e'},
        {"app", required_argument, NULL, 'a'},     {"detail", required_argument, NULL, 'd'},
        {"shaders", required_argument, NULL, 's'}, {"quiet", no_argument, NULL, 'q'},
        {"warmup", required_argument, NULL, 'w'},  {0},
    };
    const vkp_command *command = &vkp_run_command;
    for (int flag; (flag = vkp_next_flag(command, count, arguments, flags));) {
        switch (flag) {
        case 'l':
            chosen->address = vkp_flag_address(command, "--listen");
            break;
        case 'n':
            chosen->no_serve = true;
            break;
        case 'r':
            vkp_reporter_add_path(&chosen->reporter, command);
            break;
        case 'e':
            vkp_reporter_set_period(&chosen->reporter, command);
            break;
        case 'q':
            chosen->quiet = true;
            break;
        case 'w':
            chosen->warm_up_ns = vkp_flag_seconds_ns(command, "--warmup", 0);
            break;
        case 'a':
            chosen->app = optarg;
            break;
        case 'd':
            chosen->detail = vkp_flag_choice(command, "--detail", "submit|pass|draw");
            break;
        default:
            chosen->shaders = vkp_flag_choice(command, "--shaders", "off|static|sampled|exact");
        }
    }
    vkp_reporter_check(&chosen->reporter, command);
    if (chosen->address && chosen->no_serve)
        vkp_usage_error(command, "--listen and --no-serve contradict each other");
    if (optind == count)
        vkp_usage_error(command,
                        "no program was given: vkpulse run [FLAGS] -- PROGRAM [ARGUMENTS]");
}

static bool hold_folder(run *state)
{
    if (!vkp_folder_open(&state->folder))
        return false;
    if (realpath(state->folder.path, state->folder_path))
        state->hold = vkp_folder_begin_run(&state->folder, &state->id);
    return state->hold >= 0;
}

static void begin_reading(run *state)
{
    state->hold = -1;
    if (!hold_folder(state)) {
        vkp_complain("cannot use the segment folder %s: %m; `vkpulse serve` will not see this run",
                     state->folder.path);
        if (!*state->injection.folder || setenv("VKPULSE_DIR", state->injection.folder, 1) ||
            !hold_folder(state))
            return;
    } else if (state->folder.system_error) {
        vkp_complain(VKP_PASSED_OVER("this run"), strerror(state->folder.system_error),
                     state->folder.path);
    }
    vkp_reader_guard_against_truncation();
    state->folder_paths[0] = state->folder_path;
    state->registry = vkp_registry_create(&(vkp_registry_options){
        .folders = state->folder_paths,
        .folder_count = 1,
        .reading = {.run_id = state->id, .final_gauges = true},
        .limits = vkp_series_limits_with_defaults((vkp_series_limits){0}),
    });
}

static vkp_server *start_server(const run *state)
{
    const char *address = state->chosen.address;
    vkp_server_options options = {.address = address ? address : VKP_DEFAULT_ADDRESS};
    vkp_buffer problem = {0};
    vkp_server *server = vkp_server_start(&options, state->registry, &problem);
    if (!server && !address && errno == EADDRINUSE) {
        problem.length = 0;
        options.address = VKP_DEFAULT_HOST ":0";
        server = vkp_server_start(&options, state->registry, &problem);
    }
    if (server)
        vkp_server_announce(server);
    else
        vkp_complain("%s; running without a server", problem.length ? problem.data : "no memory");
    vkp_buffer_finish(&problem);
    return server;
}

static void set_environment(void *user)
{
    const run *state = user;
    const char *const variables[][2] = {
        {"VKPULSE_APP", state->chosen.app},
        {"VKPULSE_DETAIL", state->chosen.detail},
        {"VKPULSE_SHADERS", state->chosen.shaders},
        {"VKPULSE_DIR", state->hold >= 0 ? state->folder_path : NULL},
    };
    for (size_t i = 0; i < sizeof variables / sizeof *variables; i++) {
        if (variables[i][1])
            setenv(variables[i][0], variables[i][1], 1);
    }
    if (state->hold >= 0)
        vkp_environment_join(VKP_RUNS_VARIABLE, getenv(VKP_RUNS_VARIABLE), ',',
                             vkp_file_name_of(state->id, "").text);
    vkp_injection_apply(&state->injection);
}

/* Trying the drivers takes time, so it is done only where it may explain an absence. */
static void explain_missing_gpu(const vkp_profile *profile)
{
    for (const vkp_app *app = profile ? profile->apps : NULL; app; app = app->next) {
        if (app->tree->family_sizes[VKP_FAMILY_DEVICE_INFO])
            return;
    }
    const char *problem = vkp_drivers_problem();
    if (problem)
        vkp_complain("no GPU work was measured: %s", problem);
}

static void summarise(const vkp_profile *profile)
{
    vkp_page page = {.has_colour = vkp_wants_colour(STDERR_FILENO)};
    vkp_print_summary(&page, profile);
    if (page.text.length)
        fwrite(page.text.data, page.text.length, 1, stderr);
    if (!profile->apps)
        vkp_complain("nothing was measured: no process recorded a Vulkan device or a section");
    vkp_buffer_finish(&page.text);
}

/* NULL if the segments cannot be read. */
static vkp_profile *read_results(run *state)
{
    vkp_profile *profile = vkp_reporter_read(&state->chosen.reporter, state->registry);
    if (profile && !vkp_warm_up_leave_out(&state->warm_up, profile)) {
        vkp_profile_destroy(profile);
        return NULL;
    }
    return profile;
}

/* Returns whether every report was written. */
static bool report(run *state)
{
    const settings *chosen = &state->chosen;
    vkp_profile *profile = read_results(state);
    bool written = vkp_reporter_write(&chosen->reporter, profile);
    if (profile && !chosen->quiet)
        summarise(profile);
    explain_missing_gpu(profile);
    vkp_profile_destroy(profile);
    return written;
}

static int run_main(int count, char **arguments)
{
    run state = {0};
    read_flags(count, arguments, &state.chosen);

    vkp_child child;
    vkp_child_prepare(&child);
    vkp_injection_init(&state.injection);
    begin_reading(&state);
    vkp_server *server = state.registry && !state.chosen.no_serve ? start_server(&state) : NULL;
    if (state.registry && state.chosen.warm_up_ns)
        vkp_warm_up_start(&state.warm_up, state.registry, state.chosen.warm_up_ns);
    vkp_reporter_start(&state.chosen.reporter, state.registry);
    vkp_child_run(&child, arguments + optind, set_environment, &state);
    vkp_reporter_stop(&state.chosen.reporter);
    vkp_warm_up_stop(&state.warm_up);
    vkp_server_stop(server);
    bool reported = child.started && report(&state);

    vkp_profile_destroy(state.warm_up.baseline);
    vkp_registry_destroy(state.registry);
    if (state.hold >= 0)
        vkp_folder_end_run(&state.folder, state.id, state.hold);
    vkp_injection_finish(&state.injection);
    int status = vkp_child_pass_on_status(&child);
    return status || reported ? status : EXIT_FAILURE;
}

const vkp_command vkp_run_command = {
    .name = "run",
    .summary = "profile one program and its children",
    .main = run_main,
    .help =
        "usage: vkpulse run [FLAGS] -- PROGRAM [ARGUMENTS]\n"
        "\n"
        "Runs a program under vkpulse, serves its numbers meanwhile, and exits with its status.\n"
        "\n"
        "  --listen HOST:PORT    default " VKP_DEFAULT_ADDRESS ", or a free port if that is taken\n"
        "  --no-serve            open no port\n"
        "  --report FILE         write a report at the end, in the format of its ending: .json,\n"
        "                        .prom, .txt, .csv, .folded, .pb.gz or .trace.json; repeatable\n"
        "  --report-every SECONDS  also replace the reports so often meanwhile\n"
        "  --warmup SECONDS      leave the first seconds out of the reports and the summary\n"
        "  --quiet               print no summary at the end\n"
        "  --app NAME            the `app` label; default: each executable's name\n"
        "  --detail LEVEL        submit, pass (the default) or draw\n"
        "  --shaders MODE        off, static (the default), sampled or exact\n"
        "\n"
        "example:\n"
        "  vkpulse run --report cube.json --report cube.txt -- vkcube --c 300\n",
};
