#include "exporter/http/routes.h"

#include "exporter/compare/subtract.h"
#include "exporter/formats/shaders_json.h"
#include "exporter/http/negotiation.h"
#include "exporter/http/parameters.h"
#include "exporter/web/files.h"
#include "profile/names.h"

#include <errno.h>
#include <microhttpd.h>

void vkp_reply_text(vkp_reply *reply, unsigned status, const char *before, const char *text,
                    const char *after)
{
    vkp_name printable = {0};
    if (*text)
        vkp_name_spell(&printable, text, false);
    reply->body.length = 0;
    vkp_buffer_print(&reply->body, "%s%s%s\n", before, printable.text, after);
    reply->status = status;
    reply->content_type = "text/plain; charset=utf-8";
    reply->series = 0;
}

/* NULL once the reply says what is wrong. */
static vkp_profile *read_for(const vkp_request *request, const vkp_format *format,
                             vkp_format_options *options, vkp_health *health, vkp_reply *reply)
{
    if (!vkp_parameters_read(request, format->takes, options, reply))
        return NULL;
    vkp_profile *profile = vkp_registry_read(request->registry, format->needs, health);
    if (!profile) {
        vkp_reply_text(reply, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot read the segments: ", "",
                       strerror(errno));
        return NULL;
    }
    reply->status = MHD_HTTP_OK;
    reply->content_type = vkp_negotiate_content_type(format, request->accept);
    return profile;
}

static void answer_format(const vkp_request *request, const vkp_format *format, vkp_reply *reply)
{
    vkp_health health;
    vkp_format_options options = {.health = &health, .series = &reply->series};
    vkp_profile *profile = read_for(request, format, &options, &health, reply);
    if (!profile)
        return;
    if (options.seconds && !request->baseline) {
        reply->baseline = profile;
        reply->wait_seconds = options.seconds;
        return;
    }
    if (request->baseline)
        vkp_profile_subtract(profile, request->baseline);
    format->write(&reply->body, profile, &options);
    vkp_profile_destroy(profile);
}

static void answer_shader(const vkp_request *request, vkp_reply *reply)
{
    const char *file = request->path + strlen("/shaders/");
    vkp_shader_id_text id = {0};
    size_t length = strspn(file, "0123456789abcdef");
    if (length == sizeof id.text - 1 && !strcmp(file + length, ".json"))
        memcpy(id.text, file, length);

    vkp_health health;
    vkp_format_options options = {0};
    vkp_profile *profile =
        read_for(request, vkp_format_for_path("/shaders.json"), &options, &health, reply);
    if (!profile)
        return;
    const vkp_app *app = profile->apps;
    while (app && !(vkp_format_wants_app(&options, app) && vkp_app_shader(app, id.text)))
        app = app->next;
    if (app)
        vkp_write_shader_json(&reply->body, profile, &options, id.text);
    else
        vkp_reply_text(reply, MHD_HTTP_NOT_FOUND, "there is no shader at ", request->path,
                       "; /shaders.json lists the ids");
    vkp_profile_destroy(profile);
}

static void answer_healthy(const vkp_request *request, vkp_reply *reply)
{
    (void)request;
    vkp_reply_text(reply, MHD_HTTP_OK, "vkpulse is healthy", "", "");
}

static void answer_not_found(const vkp_request *request, vkp_reply *reply)
{
    vkp_reply_text(reply, MHD_HTTP_NOT_FOUND, "there is nothing at ", request->path, "");
}

static void answer_web_file(const vkp_request *request, vkp_reply *reply)
{
    const vkp_web_file *file = vkp_web_files;
    while (file->path && strcmp(file->path, request->path) != 0)
        file++;
    if (!file->path) {
        answer_not_found(request, reply);
        return;
    }
    reply->status = MHD_HTTP_OK;
    reply->content_type = file->content_type;
    vkp_buffer_add(&reply->body, file->data, file->bytes);
}

static const struct route {
    const char *path; /* a `*` at its end stands for anything */
    void (*answer)(const vkp_request *request, vkp_reply *reply);
} routes[] = {
    {"/", answer_web_file},
    {"/web/*", answer_web_file},
    {"/-/healthy", answer_healthy},
    {"/shaders/*", answer_shader},
};

static const struct route *find_route(const char *path)
{
    for (size_t i = 0; i < sizeof routes / sizeof *routes; i++) {
        size_t fixed = strcspn(routes[i].path, "*");
        if (!strncmp(routes[i].path, path, fixed) && (routes[i].path[fixed] || !path[fixed]))
            return &routes[i];
    }
    return NULL;
}

void vkp_routes_answer(const vkp_request *request, vkp_reply *reply)
{
    const vkp_format *format = vkp_format_for_path(request->path);
    const struct route *route = find_route(request->path);
    if (!format && !route)
        answer_not_found(request, reply);
    else if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        vkp_reply_text(reply, MHD_HTTP_METHOD_NOT_ALLOWED, "the method ", request->method,
                       " is not allowed: use GET or HEAD");
    else if (format)
        answer_format(request, vkp_negotiate_format(format, request->accept), reply);
    else
        route->answer(request, reply);
}
