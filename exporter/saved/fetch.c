#include "exporter/saved/fetch.h"

#include "profile/names.h"

#define CURL_DISABLE_TYPECHECK
#include <curl/curl.h>
#include <dlfcn.h>
#include <strings.h>

#define LIBRARY "libcurl.so.4"
#define FIND(library, name) ((typeof(&(name)))dlsym(library, #name))

bool vkp_is_url(const char *text)
{
    return !strncasecmp(text, "http://", 7) || !strncasecmp(text, "https://", 8);
}

static size_t on_data(char *data, size_t size, size_t count, void *user)
{
    vkp_buffer *body = user;
    vkp_buffer_add(body, data, size * count);
    return body->failed ? 0 : size * count;
}

/* Our own server says what is wrong in one line. */
static void explain_status(long status, vkp_buffer *body, vkp_buffer *problem)
{
    vkp_buffer_print(problem, "answered with HTTP status %ld", status);
    vkp_buffer_add(body, "", 1);
    if (body->failed || *body->data == '<')
        return;
    size_t length = strcspn(body->data, "\r\n");
    if (vkp_name_is_valid(body->data, length, false))
        vkp_buffer_print(problem, ": %.*s", (int)length, body->data);
}

bool vkp_fetch(const char *url, vkp_fetch_options options, vkp_buffer *body, vkp_buffer *problem)
{
    void *library = dlopen(LIBRARY, RTLD_LAZY);
    CURL *request = library ? FIND(library, curl_easy_init)() : NULL;
    if (!request) {
        vkp_buffer_print(problem, "cannot be fetched without " LIBRARY ": install libcurl4");
        return false;
    }
    typeof(&curl_easy_setopt) set = FIND(library, curl_easy_setopt);
    set(request, CURLOPT_URL, url);
    set(request, CURLOPT_TIMEOUT, options.patience_seconds);
    set(request, CURLOPT_ACCEPT_ENCODING, "");
    if (options.is_probe) {
        set(request, CURLOPT_PROXY, "");
        set(request, CURLOPT_SSL_VERIFYPEER, 0L);
        set(request, CURLOPT_SSL_VERIFYHOST, 0L);
    } else {
        set(request, CURLOPT_NETRC, (long)CURL_NETRC_OPTIONAL);
    }
    set(request, CURLOPT_WRITEFUNCTION, on_data);
    set(request, CURLOPT_WRITEDATA, body);
    CURLcode result = FIND(library, curl_easy_perform)(request);
    long status = 0;
    FIND(library, curl_easy_getinfo)(request, CURLINFO_RESPONSE_CODE, &status);
    FIND(library, curl_easy_cleanup)(request);
    if (result != CURLE_OK)
        vkp_buffer_print(problem, "cannot be fetched: %s",
                         FIND(library, curl_easy_strerror)(result));
    else if (status != 200)
        explain_status(status, body, problem);
    return result == CURLE_OK && status == 200;
}
