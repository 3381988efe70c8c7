#include "exporter/http/exchange.h"

#include "exporter/http/negotiation.h"
#include "exporter/http/routes.h"
#include "profile/clock.h"
#include "profile/names.h"

enum {
    PARAMETERS_MAX = 64,
    GZIP_MIN_BYTES = 256
};

/* A page of ours loads only our own files, and no name from a program can become a script in it. */
static const char content_policy[] =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for "
    "'script'";

typedef struct query {
    vkp_parameter parameters[PARAMETERS_MAX];
    size_t count;
    const char *unusable; /* the name of one that is one too many, or holds a zero byte */
} query;

static const char *header(struct MHD_Connection *connection, const char *name)
{
    return MHD_lookup_connection_value(connection, MHD_HEADER_KIND, name);
}

/* All the lines of one header. */
typedef struct header_lines {
    const char *name;
    vkp_buffer joined; /* with commas; its data is NULL if there were none */
    unsigned count;
} header_lines;

static enum MHD_Result add_line(void *user, enum MHD_ValueKind kind, const char *name,
                                const char *value)
{
    (void)kind;
    header_lines *lines = user;
    if (!strcasecmp(name, lines->name))
        vkp_buffer_print(&lines->joined, "%s%s", lines->count++ ? "," : "", value ? value : "");
    return MHD_YES;
}

/* A list may be spread over several lines, of which libmicrohttpd's look-up gives any one. */
static header_lines lines_of(struct MHD_Connection *connection, const char *name)
{
    header_lines lines = {.name = name};
    MHD_get_connection_values(connection, MHD_HEADER_KIND, add_line, &lines);
    return lines;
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

static vkp_verdict authenticate(vkp_site *site, struct MHD_Connection *connection)
{
    if (!site->credentials)
        return VKP_ADMITTED;
    char *password = NULL, *user = MHD_basic_auth_get_username_password(connection, &password);
    vkp_verdict verdict = VKP_REFUSED;
    if (user && password)
        verdict = vkp_credentials_check(site->credentials, user, password, peer_of(connection),
                                        vkp_monotonic_ns());
    MHD_free(user);
    MHD_free(password);
    return verdict;
}

/* The first line of a request. */
typedef struct request_line {
    const char *method, *path, *version;
} request_line;

/* Sets the reply if it refuses. A whole URL names the host itself (RFC 9112, 3.2.2). */
static bool check_host(const vkp_site *site, struct MHD_Connection *connection, request_line *line,
                       vkp_reply *reply)
{
    header_lines host = lines_of(connection, "Host");
    bool is_sound =
        host.count == 1 || (!host.count && !strcmp(line->version, MHD_HTTP_VERSION_1_0));
    if (!strncasecmp(line->path, "http://", 7) || !strncasecmp(line->path, "https://", 8)) {
        const char *authority = strchr(line->path, '/') + 2, *end = strchrnul(authority, '/');
        host.joined.length = 0;
        vkp_buffer_print(&host.joined, "%.*s", (int)(end - authority), authority);
        line->path = *end ? end : "/";
    }
    if (!is_sound || host.joined.failed)
        vkp_reply_text(reply, MHD_HTTP_BAD_REQUEST, "give one `Host` header", "", "");
    else if (!vkp_listener_accepts_host(&site->listener, host.joined.data))
        vkp_reply_text(reply, MHD_HTTP_FORBIDDEN, "the Host `", host.joined.data,
                       "` is refused: on loopback, ask for localhost or a loopback address");
    vkp_buffer_finish(&host.joined);
    return !reply->status;
}

static void answer(vkp_site *site, struct MHD_Connection *connection, request_line line,
                   const vkp_profile *baseline, vkp_reply *reply)
{
    if (!check_host(site, connection, &line, reply))
        return;
    header_lines accept = lines_of(connection, "Accept");
    query found = {0};
    MHD_get_connection_values_n(connection, MHD_GET_ARGUMENT_KIND, add_parameter, &found);
    vkp_verdict verdict = authenticate(site, connection);
    if (verdict == VKP_REFUSED)
        vkp_reply_text(reply, MHD_HTTP_UNAUTHORIZED, "vkpulse needs a valid user and password", "",
                       "");
    else if (verdict == VKP_TOO_MANY_GUESSES)
        vkp_reply_text(reply, MHD_HTTP_TOO_MANY_REQUESTS, "too many wrong passwords", "", "");
    else if (found.unusable)
        vkp_reply_text(reply, MHD_HTTP_BAD_REQUEST, "the parameter `", found.unusable,
                       "` holds a zero byte, or is one too many");
    else
        vkp_routes_answer(&(vkp_request){site->registry, line.method, line.path, accept.joined.data,
                                         found.parameters, found.count, baseline},
                          reply);
    vkp_buffer_finish(&accept.joined);
}

/* Returns whether it did. */
static bool compress(vkp_site *site, struct MHD_Connection *connection, vkp_buffer *body)
{
    header_lines codings = lines_of(connection, "Accept-Encoding");
    bool is_accepted = vkp_negotiate_gzip(codings.joined.data);
    vkp_buffer_finish(&codings.joined);
    if (!is_accepted || body->failed || body->length < GZIP_MIN_BYTES)
        return false;
    vkp_buffer plain = *body;
    *body = vkp_clients_take_spare(&site->clients);
    vkp_buffer_add_gzip(body, plain.data, plain.length);
    vkp_clients_recycle(&site->clients, &plain);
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

/* A path is handed over as a string, which a zero byte would cut down to another path. */
size_t vkp_site_unescape(void *user, struct MHD_Connection *connection, char *text)
{
    (void)user, (void)connection;
    return strchr(text, '/') && strstr(text, "%00") ? strlen(text) : MHD_http_unescape(text);
}

enum MHD_Result vkp_site_on_request(void *user, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload,
                                    size_t *upload_bytes, void **state)
{
    (void)upload, (void)upload_bytes;
    vkp_site *site = user;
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
    vkp_reply reply = {.body = vkp_clients_take_spare(&site->clients)};
    vkp_profile *baseline = vkp_delays_end(&site->delays, connection);
    answer(site, connection, (request_line){method, path, version}, baseline, &reply);
    vkp_profile_destroy(baseline);
    if (reply.baseline && !has_body &&
        vkp_delays_begin(&site->delays, connection, reply.baseline, reply.wait_seconds)) {
        vkp_clients_recycle(&site->clients, &reply.body);
        return MHD_YES;
    }
    if (reply.baseline) {
        vkp_profile_destroy(reply.baseline);
        vkp_reply_text(&reply, MHD_HTTP_TOO_MANY_REQUESTS,
                       "cannot wait for `seconds`: too many requests do, or this one has a body",
                       "", "");
    }
    bool is_compressed = compress(site, connection, &reply.body);
    if (reply.body.failed) {
        vkp_buffer_finish(&reply.body);
        vkp_reply_text(&reply, MHD_HTTP_SERVICE_UNAVAILABLE, "out of memory", "", "");
    }
    if (reply.series)
        vkp_registry_note_scrape(site->registry, vkp_monotonic_ns() - started_ns, reply.series);
    vkp_clients_hold(&site->clients, client, &reply.body);
    return send_reply(connection, &reply, &client->body, is_compressed);
}

void vkp_site_on_request_end(void *user, struct MHD_Connection *connection, void **state,
                             enum MHD_RequestTerminationCode why)
{
    (void)why;
    vkp_site *site = user;
    vkp_client *client = *state;
    vkp_profile_destroy(vkp_delays_end(&site->delays, connection));
    if (client)
        vkp_clients_recycle(&site->clients, &client->body);
}

void vkp_site_on_connection(void *user, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode event)
{
    vkp_site *site = user;
    if (event == MHD_CONNECTION_NOTIFY_STARTED)
        *client = vkp_clients_add(
            &site->clients,
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd);
    else if (*client)
        vkp_clients_remove(&site->clients, *client);
}
