#include "exporter/http/routes.h"

#include "exporter/http/negotiation.h"
#include "exporter/http/parameters.h"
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

static void answer_format(const vkp_request *request, const vkp_format *format, vkp_reply *reply)
{
    vkp_health health;
    vkp_format_options options = {.health = &health, .series = &reply->series};
    if (!vkp_parameters_read(request, format->takes, &options, reply))
        return;
    vkp_profile *profile = vkp_registry_read(request->registry, format->needs, &health);
    if (!profile) {
        vkp_reply_text(reply, MHD_HTTP_SERVICE_UNAVAILABLE, "cannot read the segments: ", "",
                       strerror(errno));
        return;
    }
    reply->status = MHD_HTTP_OK;
    reply->content_type = format->content_type;
    format->write(&reply->body, profile, &options);
    vkp_profile_destroy(profile);
}

static void answer_healthy(const vkp_request *request, vkp_reply *reply)
{
    (void)request;
    vkp_reply_text(reply, MHD_HTTP_OK, "vkpulse is healthy", "", "");
}

static void answer_index(const vkp_request *request, vkp_reply *reply)
{
    (void)request;
    vkp_reply_text(reply, MHD_HTTP_OK, "vkpulse serves:", "", "");
    for (const vkp_format *format = vkp_formats; format->write; format++) {
        if (format->path && vkp_format_for_path(format->path) == format)
            vkp_buffer_print(&reply->body, "  %s\n", format->path);
    }
}

static const struct route {
    const char *path; /* a `*` at its end stands for anything */
    void (*answer)(const vkp_request *request, vkp_reply *reply);
} routes[] = {
    {"/", answer_index},
    {"/-/healthy", answer_healthy},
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
        vkp_reply_text(reply, MHD_HTTP_NOT_FOUND, "there is nothing at ", request->path, "");
    else if (strcmp(request->method, "GET") != 0 && strcmp(request->method, "HEAD") != 0)
        vkp_reply_text(reply, MHD_HTTP_METHOD_NOT_ALLOWED, "the method ", request->method,
                       " is not allowed: use GET or HEAD");
    else if (format)
        answer_format(request, vkp_negotiate_format(format, request->accept), reply);
    else
        route->answer(request, reply);
}
