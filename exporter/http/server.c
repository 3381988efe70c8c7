#include "exporter/http/server.h"

#include "exporter/http/clients.h"
#include "exporter/http/credentials.h"
#include "exporter/http/delays.h"
#include "exporter/http/negotiation.h"
#include "exporter/http/routes.h"
#include "profile/clock.h"
#include "profile/names.h"

#include <errno.h>
#include <fcntl.h>
#include <gnutls/gnutls.h>
#include <microhttpd.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PARAMETERS_MAX = 64,
    GZIP_MIN_BYTES = 256,
    SETTINGS_FILE_MAX_BYTES = 1 << 20
};

/* A page of ours loads only our own files, and no name from a program can become a script in it. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for "
    "'script'";

struct vkp_server {
    struct MHD_Daemon *daemon;
    vkp_registry *registry;
    vkp_listener listener;
    vkp_credentials *credentials;
    vkp_buffer certificate, key;
    vkp_clients clients;
    vkp_delays delays;
};

typedef struct query {
    vkp_parameter parameters[PARAMETERS_MAX];
    size_t count;
    const char *unusable; /* the name of one that is one too many, or holds a zero byte */
} query;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

static enum MHD_Result add_parameter(void *user, enum MHD_ValueKind kind, const char *name,
                                     size_t name_bytes, const char *value, size_t value_bytes)
{
    (void)kind;
    query *found = user;
    value = value ? value : "";
    if (found->count == PARAMETERS_MAX || strlen(name) != name_bytes ||
        strlen(value) != value_bytes)
        found->unusable = name;
    else if (*name || *value)
        found->parameters[found->count++] = (vkp_parameter){name, value};
    return found->unusable ? MHD_NO : MHD_YES;
}

/* Stands for a client's address, without its port. */
static uint64_t peer_of(struct MHD_Connection *connection)
{
    const struct sockaddr *address =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CLIENT_ADDRESS)->client_addr;
    if (address->sa_family == AF_INET6)
        return vkp_hash(&((const struct sockaddr_in6 *)address)->sin6_addr, sizeof(struct in6_addr),
                        0);
    return ((const struct sockaddr_in *)address)->sin_addr.s_addr;
}

static vkp_verdict authenticate(vkp_server *server, struct MHD_Connection *connection)
{
    if (!server->credentials)
        return VKP_ADMITTED;
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    vkp_verdict verdict = VKP_REFUSED;
    if (user && password)
        verdict = vkp_credentials_check(server->credentials, user, password, peer_of(connection),
                                        vkp_monotonic_ns());
    MHD_free(user);
    MHD_free(password);
    return verdict;
}

static void answer(vkp_server *server, struct MHD_Connection *connection, const char *method,
                   const char *path, const vkp_profile *baseline, vkp_reply *reply)
{
    const char *host = header(connection, "Host");
    if (!vkp_listener_accepts_host(&server->listener, host)) {
        vkp_reply_text(reply, MHD_HTTP_FORBIDDEN, "the Host `", host,
                       "` is refused: on loopback, ask for localhost or a loopback address");
        return;
    }
    query found = {0};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &found);
    vkp_verdict verdict = authenticate(server, connection);
    if (verdict == VKP_REFUSED)
        vkp_reply_text(reply, MHD_HTTP_UNAUTHORIZED, "give a valid user and password", "", "");
    else if (verdict == VKP_TOO_MANY_GUESSES)
        vkp_reply_text(reply, MHD_HTTP_TOO_MANY_REQUESTS, "too many wrong passwords", "", "");
    else if (found.unusable)
        vkp_reply_text(reply, MHD_HTTP_BAD_REQUEST, "the parameter `", found.unusable,
                       "` holds a zero byte, or is one too many");
    else
        vkp_routes_answer(&(vkp_request){server->registry, method, path,
                                         header(connection, "Accept"), found.parameters,
                                         found.count, baseline},
                          reply);
}

/* Returns whether it did. */
static bool compress(vkp_server *server, struct MHD_Connection *connection, vkp_buffer *body)
{
    if (body->failed || body->length < GZIP_MIN_BYTES ||
        !vkp_negotiate_gzip(header(connection, "Accept-Encoding")))
        return false;
    vkp_buffer plain = *body;
    *body = vkp_clients_take_spare(&server->clients);
    vkp_buffer_add_gzip(body, plain.data, plain.length);
    vkp_clients_recycle(&server->clients, &plain);
    return !body->failed;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, const vkp_reply *reply,
                                  const vkp_buffer *body, bool is_compressed)
{
    const char *const headers[][2] = {
        {"Content-Type", reply->content_type},
        {"Content-Encoding", is_compressed ? "gzip" : NULL},
        {"Vary", "Accept, Accept-Encoding"},
        {"Cache-Control", "no-store"},
        {"X-Content-Type-Options", "nosniff"},
        {"Content-Security-Policy", content_policy},
        {"Allow", reply->status == MHD_HTTP_METHOD_NOT_ALLOWED ? "GET, HEAD" : NULL},
        {"WWW-Authenticate",
         reply->status == MHD_HTTP_UNAUTHORIZED ? "Basic realm=\"vkpulse\"" : NULL},
    };
    struct MHD_Response *response =
        MHD_create_response_from_buffer(body->length, body->data, MHD_RESPMEM_PERSISTENT);
    if (!response)
        return MHD_NO;
    bool complete = true;
    for (size_t i = 0; i < sizeof headers / sizeof *headers; i++)
        complete &=
            !headers[i][1] || MHD_add_response_header(response, headers[i][0], headers[i][1]);
    complete = complete && MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return complete ? MHD_YES : MHD_NO;
}

static enum MHD_Result on_request(void *user, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *upload,
                                  size_t *upload_bytes, void **state)
{
    (void)version, (void)upload, (void)upload_bytes;
    vkp_server *server = user;
    vkp_client *client =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!client || client->is_cut_off)
        return MHD_NO;

    /* An answer at the first call closes the connection, which suits only a body we won't read. */
    const char *length = header(connection, "Content-Length");
    bool has_body = (length && strcmp(length, "0") != 0) || header(connection, "Transfer-Encoding");
    bool is_first_call = !*state;
    *state = client;
    if (is_first_call && !has_body)
        return MHD_YES;

    uint64_t started_ns = vkp_monotonic_ns();
    vkp_reply reply = {.body = vkp_clients_take_spare(&server->clients)};
    vkp_profile *baseline = vkp_delays_end(&server->delays, connection);
    answer(server, connection, method, path, baseline, &reply);
    vkp_profile_destroy(baseline);
    if (reply.baseline && !has_body &&
        vkp_delays_begin(&server->delays, connection, reply.baseline, reply.wait_seconds)) {
        vkp_clients_recycle(&server->clients, &reply.body);
        return MHD_YES;
    }
    if (reply.baseline) {
        vkp_profile_destroy(reply.baseline);
        vkp_reply_text(&reply, MHD_HTTP_TOO_MANY_REQUESTS,
                       "cannot wait for `seconds`: too many requests do, or this one has a body",
                       "", "");
    }
    bool is_compressed = compress(server, connection, &reply.body);
    if (reply.body.failed) {
        vkp_buffer_finish(&reply.body);
        vkp_reply_text(&reply, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory", "", "");
    }
    if (reply.series)
        vkp_registry_note_scrape(server->registry, vkp_monotonic_ns() - started_ns, reply.series);
    vkp_clients_hold(&server->clients, client, &reply.body);
    return send_reply(connection, &reply, &client->body, is_compressed);
}

static void on_request_end(void *user, struct MHD_Connection *connection, void **state,
                           enum MHD_RequestTerminationCode why)
{
    (void)why;
    vkp_server *server = user;
    vkp_client *client = *state;
    vkp_profile_destroy(vkp_delays_end(&server->delays, connection));
    if (client)
        vkp_clients_recycle(&server->clients, &client->body);
}

static void on_connection(void *user, struct MHD_Connection *connection, void **client,
                          enum MHD_ConnectionNotificationCode event)
{
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = vkp_clients_add(
            user,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*client)
        vkp_clients_remove(user, *client);
}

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
        server->credentials = vkp_credentials_parse(text.data, path, problem);
    vkp_buffer_finish(&text);
    return server->credentials;
}

static bool start_daemon(vkp_server *server, unsigned timeout_seconds)
{
    struct MHD_OptionItem tls[] = {
        {server->key.data ? MHD_OPTION_HTTPS_MEM_KEY : MHD_OPTION_END, 0, server->key.data},
        {MHD_OPTION_HTTPS_MEM_CERT, 0, server->certificate.data},
        {MHD_OPTION_HTTPS_PRIORITIES, 0, "NORMAL:-VERS-TLS1.0:-VERS-TLS1.1"},
        {MHD_OPTION_END, 0, NULL},
    };
    /* The thread inherits this mask, so it takes none of a program's signals, only its own faults.
     */
    sigset_t blocked, before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGSEGV);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    /* clang-format off */
    server->daemon = MHD_start_daemon(
        MHD_USE_POLL_INTERNAL_THREAD | MHD_ALLOW_SUSPEND_RESUME |
            (server->key.data ? MHD_USE_TLS : 0),
        0, NULL, NULL, on_request, server,
        MHD_OPTION_LISTEN_SOCKET, server->listener.socket,
        MHD_OPTION_CONNECTION_LIMIT, (unsigned)VKP_CLIENT_PLACES,
        MHD_OPTION_CONNECTION_TIMEOUT, timeout_seconds,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, &server->clients,
        MHD_OPTION_NOTIFY_COMPLETED, on_request_end, server,
        MHD_OPTION_ARRAY, tls,
        MHD_OPTION_END);
    /* clang-format on */
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return server->daemon;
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

/* Returns zero or an errno. */
static int start(vkp_server *server, const vkp_server_options *options, vkp_buffer *problem)
{
    if (((options->certificate_file || options->key_file) && !load_tls(server, options, problem)) ||
        (options->password_file && !load_credentials(server, options->password_file, problem)))
        return EINVAL;
    occupy_standard_streams();
    if (!vkp_listener_open(&server->listener, options->address, problem))
        return errno;
    unsigned timeout = options->timeout_seconds;
    if (start_daemon(server, timeout ? timeout : VKP_DEFAULT_TIMEOUT_SECONDS))
        return 0;
    /* libmicrohttpd closes the socket after some failures, and not after others. */
    if (vkp_server_has_its_socket(server))
        close(server->listener.socket);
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
    server->registry = registry;
    vkp_delays_init(&server->delays);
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
    vkp_delays_cancel(&server->delays);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    vkp_clients_finish(&server->clients);
    vkp_credentials_destroy(server->credentials);
    vkp_buffer_finish(&server->certificate);
    vkp_buffer_finish(&server->key);
    free(server);
}

const vkp_listener *vkp_server_listener(const vkp_server *server)
{
    return &server->listener;
}

void vkp_server_announce(const vkp_server *server)
{
    const vkp_address *bound = &server->listener.bound;
    bool bracketed = strchr(bound->host, ':');
    /* If nobody reads the line, that must not kill a program. */
    sigset_t broken_pipe, before;
    sigemptyset(&broken_pipe);
    sigaddset(&broken_pipe, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &broken_pipe, &before);
    if (dprintf(STDERR_FILENO, "listening on %s://%s%s%s:%u\n", server->key.data ? "https" : "http",
                bracketed ? "[" : "", bound->host, bracketed ? "]" : "", bound->port) < 0 &&
        errno == EPIPE)
        sigtimedwait(&broken_pipe, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

bool vkp_server_has_its_socket(const vkp_server *server)
{
    return vkp_listener_owns(&server->listener, server->listener.socket);
}

void vkp_server_abandon(const vkp_server *server)
{
    if (vkp_server_has_its_socket(server))
        close(server->listener.socket);
    for (int i = 0; i < VKP_CLIENT_PLACES; i++) {
        const vkp_client *client = &server->clients.places[i];
        if (client->is_open && vkp_listener_owns(&server->listener, client->socket))
            close(client->socket);
    }
}
