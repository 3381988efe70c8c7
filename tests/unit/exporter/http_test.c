/* Negotiation, passwords, and the server under a sanitiser's eye. */
#include "exporter/http/clients.h"
#include "exporter/http/credentials.h"
#include "exporter/http/negotiation.h"
#include "exporter/http/server.h"
#include "profile/clock.h"
#include "tests/unit/test.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#define PROTOBUF "application/vnd.google.protobuf;proto=io.prometheus.client.MetricFamily;encoding="

enum {
    SCRAPER = 1,
    STRANGER
};

static void accept_chooses_the_format(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {NULL, "text/plain"},
        {"", "text/plain"},
        {"*/*", "text/plain"},
        {"text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8", "text/plain"},
        {"application/json", "text/plain"},
        {"application/openmetrics-text;version=1.0.0,application/openmetrics-text;version=0.0.1;"
         "q=0.75,text/plain;version=0.0.4;q=0.5,*/*;q=0.1",
         "openmetrics"},
        {PROTOBUF "delimited,application/openmetrics-text;version=1.0.0;q=0.8", "protobuf"},
        {"application/openmetrics-text;version=1.0.0;escaping=allow-utf-8;q=0.5,"
         "text/plain;version=1.0.0;q=0.3,*/*;q=0.1",
         "openmetrics"},
        {"application/openmetrics-text;version=2.0.0,text/plain;q=0.1", "text/plain"},
        {PROTOBUF "text", "text/plain"},
        {"text/plain;q=0.25, Application/OpenMetrics-Text ; version=\"1.0.0\" ; q=0.3",
         "openmetrics"},
        {"application/openmetrics-text;q=0,text/plain;q=0.001", "text/plain"},
        {"*/*,application/openmetrics-text", "openmetrics"},
        {"application/openmetrics-text,text/plain", "openmetrics"},
        {"*/*,text/plain;q=0", "openmetrics"},
        {";;,=,/;q=,\"", "text/plain"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        const vkp_format *chosen =
            vkp_negotiate_format(vkp_format_for_path("/metrics"), cases[i][0]);
        if (!strstr(chosen->content_type, cases[i][1]))
            fail_msg("case %zu gave %s", i, chosen->content_type);
    }
}

static void gzip_is_used_only_where_it_is_accepted(void **state)
{
    (void)state;
    assert_true(vkp_negotiate_gzip("br, GZIP;q=0.5"));
    assert_true(vkp_negotiate_gzip("*"));
    assert_false(vkp_negotiate_gzip("*, gzip;q=0.0"));
    assert_false(vkp_negotiate_gzip("gzipped, identity"));
    assert_false(vkp_negotiate_gzip(NULL));
}

static void guessing_is_slowed_and_a_known_scraper_is_not(void **state)
{
    (void)state;
    vkp_credentials *credentials =
        vkp_credentials_parse("ann:$2a$05$CCCCCCCCCCCCCCCCCCCCC.E5YPO9kmyuRGyh0XouQYb4YMJKvyOeW",
                              "file", &(vkp_buffer){0});
    assert_int_equal(vkp_credentials_check(credentials, "ann", "U*U", SCRAPER, 0), VKP_ADMITTED);

    /* The clock stands still, so the guesses use up their allowance however fast they are. */
    vkp_verdict verdict;
    while ((verdict = vkp_credentials_check(credentials, "ann", "guess", STRANGER, 0)) ==
           VKP_REFUSED)
        assert_true(vkp_clock_ns(CLOCK_THREAD_CPUTIME_ID) < 20 * VKP_SECOND_NS);
    assert_int_equal(verdict, VKP_TOO_MANY_GUESSES);
    assert_int_equal(vkp_credentials_check(credentials, "ann", "U*U", STRANGER, 0), verdict);
    assert_int_equal(vkp_credentials_check(credentials, "ann", "U*U", SCRAPER, 0), VKP_ADMITTED);
    assert_int_equal(vkp_credentials_check(credentials, "eve", "U*U", STRANGER, 60 * VKP_SECOND_NS),
                     VKP_REFUSED);
    vkp_credentials_destroy(credentials);
}

static int send_to(const vkp_server *server, const char *request)
{
    struct sockaddr_in address = {.sin_family = AF_INET,
                                  .sin_port = htons(vkp_server_listener(server)->bound.port),
                                  .sin_addr = {htonl(INADDR_LOOPBACK)}};
    int client = socket(AF_INET, SOCK_STREAM, 0);
    assert_int_equal(connect(client, (struct sockaddr *)&address, sizeof address), 0);
    assert_int_equal(send(client, request, strlen(request), MSG_NOSIGNAL), strlen(request));
    return client;
}

static void assert_status(const vkp_server *server, const char *request, const char *status)
{
    char line[13] = "";
    int client = send_to(server, request);
    assert_int_equal(recv(client, line, sizeof line - 1, MSG_WAITALL), sizeof line - 1);
    assert_string_equal(line + strlen("HTTP/1.1 "), status);
    close(client);
}

static vkp_profile *read_nothing(const vkp_read_options *options)
{
    return options->with_threads ? NULL : vkp_profile_create();
}

static void the_stalest_client_makes_way_and_a_failed_reading_is_a_503(void **state)
{
    (void)state;
    vkp_registry *registry = vkp_registry_create(&(vkp_registry_options){.read = read_nothing});
    vkp_server_options options = {.address = "127.0.0.1:0", .is_in_program = true};
    vkp_server *server = vkp_server_start(&options, registry, &(vkp_buffer){0});
    int idle[VKP_CLIENTS_MAX];
    for (int i = 0; i < VKP_CLIENTS_MAX; i++)
        idle[i] = send_to(server, "");
    assert_status(server, "GET /metrics HTTP/1.0\r\nAccept-Encoding: gzip\r\n\r\n", "200");
    assert_int_equal(recv(idle[0], &(char){0}, 1, 0), 0);
    assert_int_equal(recv(idle[1], &(char){0}, 1, MSG_DONTWAIT), -1);

    assert_status(server, "GET /profile.json HTTP/1.0\r\n\r\n", "503");
    assert_status(server, "GET /metrics?&=&x HTTP/1.0\r\n\r\n", "400");
    assert_status(server, "GET /metrics HTTP/1.0\r\nContent-Length: 5\r\n\r\nhello", "200");
    vkp_server_stop(server);
    vkp_registry_destroy(registry);
    for (int i = 0; i < VKP_CLIENTS_MAX; i++)
        close(idle[i]);
}

static vkp_server *start_without_registry(vkp_buffer *problem)
{
    return vkp_server_start(&(vkp_server_options){.address = "127.0.0.1:0"}, NULL, problem);
}

static void a_server_that_cannot_start_leaves_no_port_open(void)
{
    /* There is a descriptor for the socket, and none for what libmicrohttpd needs. */
    int last = open("/dev/null", O_RDONLY);
    close(last);
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    setrlimit(RLIMIT_NOFILE, &(struct rlimit){(rlim_t)last + 1, limit.rlim_max});
    vkp_buffer problem = {0};
    vkp_server *server = start_without_registry(&problem);
    setrlimit(RLIMIT_NOFILE, &limit);
    assert_null(server);
    assert_non_null(strstr(problem.data, "cannot start the server"));
    assert_int_equal(fcntl(last, F_GETFD), -1);
    vkp_buffer_finish(&problem);
}

static void output_to_a_closed_standard_stream_never_reaches_a_socket(void)
{
    close(STDIN_FILENO);
    close(STDOUT_FILENO);
    vkp_server *server = start_without_registry(&(vkp_buffer){0});
    assert_status(server, "GET /-/healthy HTTP/1.0\r\n\r\n", "200");
    for (int stream = STDIN_FILENO; stream <= STDOUT_FILENO; stream++) {
        assert_int_equal(write(stream, "a whole line", 12), -1);
        assert_int_equal(errno, EBADF);
    }
    vkp_server_stop(server);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(accept_chooses_the_format),
        cmocka_unit_test(gzip_is_used_only_where_it_is_accepted),
        cmocka_unit_test(guessing_is_slowed_and_a_known_scraper_is_not),
        cmocka_unit_test(the_stalest_client_makes_way_and_a_failed_reading_is_a_503),
        ISOLATED_TEST(a_server_that_cannot_start_leaves_no_port_open),
        ISOLATED_TEST(output_to_a_closed_standard_stream_never_reaches_a_socket),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
