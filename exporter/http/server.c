#include "exporter/http/server.h"

#include "exporter/http/exchange.h"
#include "profile/clock.h"
#include "profile/descriptors.h"
#include "profile/folder.h"
#include "profile/say.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    SETTINGS_FILE_MAX_BYTES = 1 << 20
};

struct vkp_server {
    struct MHD_Daemon *daemon;
    vkp_buffer certificate, key;
    unsigned timeout_seconds;
    vkp_site site;

    /* In a program, this thread starts and stops the daemon, whose descriptors only they have. */
    pthread_t keeper;
    bool has_keeper, has_own_descriptors;
    sem_t started, stopping;
};

/* Reads a file as text that ends in a zero byte. */
static bool load(vkp_buffer *text, const char *path, vkp_buffer *problem)
{
    FILE *file = fopen(path, "re");
    char *at = file ? vkp_buffer_reserve(text, SETTINGS_FILE_MAX_BYTES + 1) : NULL;
    if (at) {
        text->length = fread(at, 1, SETTINGS_FILE_MAX_BYTES, file);
        at[text->length] = '\0';
    }
    int error = !at || ferror(file) ? errno : feof(file) ? 0 : EFBIG;
    if (file)
        fclose(file);
    if (error)
        vkp_buffer_print(problem, "cannot read %s: %s", path, strerror(error));
    return at && !error;
}

/* libmicrohttpd would only say that it did not start. */
static bool load_tls(vkp_server *server, const vkp_server_options *options, vkp_buffer *problem)
{
    if (!options->certificate_file || !options->key_file) {
        vkp_buffer_print(problem, "TLS needs both a certificate and a key");
        return false;
    }
    if (!load(&server->certificate, options->certificate_file, problem) ||
        !load(&server->key, options->key_file, problem))
        return false;
    gnutls_datum_t certificate = {(void *)server->certificate.data,
                                  (unsigned)server->certificate.length};
    gnutls_datum_t key = {(void *)server->key.data, (unsigned)server->key.length};
    gnutls_certificate_credentials_t trial;
    int status = gnutls_certificate_allocate_credentials(&trial);
    if (status >= 0) {
        status =
            gnutls_certificate_set_x509_key_mem(trial, &certificate, &key, GNUTLS_X509_FMT_PEM);
        gnutls_certificate_free_credentials(trial);
    }
    if (status < 0)
        vkp_buffer_print(problem, "cannot use the certificate %s with the key %s: %s",
                         options->certificate_file, options->key_file, gnutls_strerror(status));
    return status >= 0;
}

static bool load_credentials(vkp_server *server, const char *path, vkp_buffer *problem)
{
    vkp_buffer text = {0};
    if (load(&text, path, problem))
        server->site.credentials = vkp_credentials_parse(text.data, path, problem);
    vkp_buffer_finish(&text);
    return server->site.credentials;
}

/*
 * If libmicrohttpd cannot accept its only client, it logs that and tries again at once, for as long
 * as the shortage lasts. Its log is the one place where we can make it wait.
 */
static void on_log(void *user, const char *format, va_list arguments)
{
    (void)user, (void)format, (void)arguments;
    if (!vkp_is_shortage(errno))
        return;
    struct timespec pause = vkp_timespec_of(VKP_SECOND_NS / 20);
    nanosleep(&pause, NULL);
    errno = 0;
}

static void start_daemon(vkp_server *server)
{
    struct MHD_OptionItem tls[] = {
        {server->key.data ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server->key.data},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME | MHD_USE_ERROR_LOG |
            (server->key.data ? MHD_USE_TLS : 0),
        0, NULL, NULL, vkp_site_on_request, &server->site,
        MHD_OPTION_EXTERNAL_LOGGER, on_log, NULL,
        MHD_OPTION_LISTEN_SOCKET, server->site.listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)VKP_CLIENT_PLACES,
        MHD_OPTION_CONNECTION_TIMEOUT, server->timeout_seconds,
        MHD_OPTION_NOTIFY_CONNECTION, vkp_site_on_connection, &server->site,
        MHD_OPTION_NOTIFY_COMPLETED, vkp_site_on_request_end, &server->site,
        MHD_OPTION_UNESCAPE_CALLBACK, vkp_site_unescape, NULL,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
}

static void stop_daemon(vkp_server *server)
{
    vkp_delays_cancel(&server->site.delays);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
}

/*
 * A socket must not get the number of a standard stream that the program has closed: writing there
 * would kill it or corrupt an answer. What takes their place fails to read and write, as they did.
 */
static void occupy_standard_streams(void)
{
    int descriptor;
    do
        descriptor = open("/", O_PATH | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static void *keep(void *user)
{
    vkp_server *server = user;
    pthread_setname_np(pthread_self(), "vkpulse-serve");
    server->has_own_descriptors = vkp_descriptors_set_apart(server->site.listener.socket);
    occupy_standard_streams();
    start_daemon(server);
    sem_post(&server->started);
    TEMP_FAILURE_RETRY(sem_wait(&server->stopping));
    stop_daemon(server);
    return NULL;
}

static void start_threads(vkp_server *server, bool is_in_program)
{
    /* They inherit this mask, so they take none of a program's signals, only their own faults. */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    sem_init(&server->started, 0, 0);
    sem_init(&server->stopping, 0, 0);
    if (!is_in_program)
        start_daemon(server);
    else if ((server->has_keeper = !pthread_create(&server->keeper, NULL, keep, server)))
        TEMP_FAILURE_RETRY(sem_wait(&server->started));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

static bool shares_its_socket(const vkp_server *server)
{
    return vkp_listener_owns(&server->site.listener, server->site.listener.socket);
}

/* Returns zero or an errno. */
static int start(vkp_server *server, const vkp_server_options *options, vkp_buffer *problem)
{
    if (((options->certificate_file || options->key_file) && !load_tls(server, options, problem)) ||
        (options->password_file && !load_credentials(server, options->password_file, problem)))
        return EINVAL;
    occupy_standard_streams();
    if (!vkp_listener_open(&server->site.listener, options->address, problem))
        return errno;
    unsigned timeout = options->timeout_seconds;
    server->timeout_seconds = timeout ? timeout : VKP_DEFAULT_TIMEOUT_SECONDS;
    start_threads(server, options->is_in_program);
    /* libmicrohttpd closes the socket after some failures, and not after others. */
    if ((server->has_own_descriptors || !server->daemon) && shares_its_socket(server))
        close(server->site.listener.socket);
    if (server->daemon)
        return 0;
    vkp_buffer_print(problem, "cannot start the server: out of threads, descriptors or memory");
    return EAGAIN;
}

vkp_server *vkp_server_start(const vkp_server_options *options, vkp_registry *registry,
                             vkp_buffer *problem)
{
    vkp_server *server = calloc(1, sizeof *server);
    if (!server) {
        vkp_buffer_print(problem, "out of memory");
        return NULL;
    }
    server->site.registry = registry;
    vkp_delays_init(&server->site.delays);
    int error = start(server, options, problem);
    if (error)
        vkp_server_stop(server);
    errno = error;
    return error ? NULL : server;
}

void vkp_server_stop(vkp_server *server)
{
    if (!server)
        return;
    if (server->has_keeper) {
        sem_post(&server->stopping);
        pthread_join(server->keeper, NULL);
    } else {
        stop_daemon(server);
    }
    vkp_clients_finish(&server->site.clients);
    vkp_credentials_destroy(server->site.credentials);
    vkp_buffer_finish(&server->certificate);
    vkp_buffer_finish(&server->key);
    free(server);
}

const vkp_listener *vkp_server_listener(const vkp_server *server)
{
    return &server->site.listener;
}

void vkp_server_announce(const vkp_server *server)
{
    const vkp_address *bound = &server->site.listener.bound;
    bool bracketed = strchr(bound->host, ':');
    vkp_say("listening on %s://%s%s%s:%u", server->key.data ? "https" : "http",
            bracketed ? "[" : "", bound->host, bracketed ? "]" : "", bound->port);
}

bool vkp_server_has_its_socket(const vkp_server *server)
{
    return server->has_own_descriptors || shares_its_socket(server);
}

void vkp_server_abandon(const vkp_server *server)
{
    if (server->has_own_descriptors)
        return;
    if (shares_its_socket(server))
        close(server->site.listener.socket);
    for (int i = 0; i < VKP_CLIENT_PLACES; i++) {
        const vkp_client *client = &server->site.clients.places[i];
        if (client->is_open && vkp_listener_owns(&server->site.listener, client->socket))
            close(client->socket);
    }
}
