/* libvkpulse-serve: the exporter's registry and server, inside a measured program. */
#include "exporter/http/server.h"
#include "profile/lock.h"

#include <errno.h>
#include <pthread.h>
#include <vkpulse/serve.h>

static struct serving {
    pthread_mutex_t mutex;
    vkp_registry *registry;
    vkp_server *server;
} serving = {.mutex = PTHREAD_MUTEX_INITIALIZER};

/* The server's thread may have been in the middle of anything, so its memory is left alone. */
static void leave_parent(void)
{
    int saved_errno = errno;
    if (serving.server)
        vkp_server_abandon(serving.server);
    serving = (struct serving){.mutex = PTHREAD_MUTEX_INITIALIZER};
    errno = saved_errno;
}

__attribute__((constructor)) static void on_load(void)
{
    pthread_atfork(NULL, NULL, leave_parent);
}

/* Returns the port, or minus an errno with a sentence in `problem`. */
static int start(const vkp_exports_ *library, const vkp_serve_options *options, vkp_buffer *problem)
{
    if (serving.server) {
        vkp_buffer_print(problem, "this process is serving already");
        return -EALREADY;
    }
    vkp_registry *registry = vkp_registry_create(&(vkp_registry_options){
        .read = library->read,
        .limits = vkp_series_limits_with_defaults((vkp_series_limits){.app = options->max_series}),
    });
    if (!registry)
        return -ENOMEM;
    vkp_server_options server = {
        .address = options->address ? options->address : VKP_DEFAULT_ADDRESS,
        .certificate_file = options->certificate_file,
        .key_file = options->key_file,
        .password_file = options->password_file,
        .is_in_program = true,
    };
    if (!(serving.server = vkp_server_start(&server, registry, problem))) {
        int error = errno;
        vkp_registry_destroy(registry);
        return -error;
    }
    serving.registry = registry;
    vkp_server_announce(serving.server);
    return vkp_server_listener(serving.server)->bound.port;
}

int vkp_serve_with(const vkp_serve_options *options)
{
    const vkp_exports_ *library = vkp_export_(VKP_VERSION);
    if (!library) {
        errno = ENOTSUP;
        return -1;
    }
    if (!library->attach())
        return 0;

    int cancel_state;
    vkp_buffer problem = {0};
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    vkp_lock(&serving.mutex);
    int result = start(library, options ? options : &(vkp_serve_options){0}, &problem);
    vkp_unlock(&serving.mutex);
    pthread_setcancelstate(cancel_state, NULL);
    if (result < 0)
        library->warn("%s", problem.length ? problem.data : "no memory for a server");
    vkp_buffer_finish(&problem);
    if (result < 0)
        errno = -result;
    return result < 0 ? -1 : result;
}

int vkp_serve(const char *address)
{
    return vkp_serve_with(&(vkp_serve_options){.address = address});
}

/* At exit too, since the thread must not outlive the libraries that it uses. */
__attribute__((destructor)) void vkp_serve_stop(void)
{
    if (vkp_is_reentered())
        return;
    int cancel_state;
    pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
    vkp_lock(&serving.mutex);
    vkp_server *server = serving.server;
    serving.server = NULL;
    if (server && vkp_server_has_its_socket(server)) {
        vkp_server_stop(server);
        vkp_registry_destroy(serving.registry);
    }
    vkp_unlock(&serving.mutex);
    pthread_setcancelstate(cancel_state, NULL);
}
