/*
 * One request and its answer, as libmicrohttpd's callbacks: who may ask, what they ask for, and how
 * the reply of routes.h is sent. Only the server's thread calls these, with a site as `user`.
 */
#ifndef VKP_EXPORTER_HTTP_EXCHANGE_H
#define VKP_EXPORTER_HTTP_EXCHANGE_H

#include "exporter/http/address.h"
#include "exporter/http/clients.h"
#include "exporter/http/credentials.h"
#include "exporter/http/delays.h"
#include "exporter/registry/registry.h"

typedef struct vkp_site {
    vkp_registry *registry;
    vkp_listener listener;
    vkp_credentials *credentials; /* or NULL, and then anybody may ask */
    vkp_clients clients;
    vkp_delays delays;
} vkp_site;

void vkp_site_on_connection(void *user, struct MHD_Connection *connection, void **client,
                            enum MHD_ConnectionNotificationCode event);
size_t vkp_site_unescape(void *user, struct MHD_Connection *connection, char *text);
enum MHD_Result vkp_site_on_request(void *user, struct MHD_Connection *connection, const char *path,
                                    const char *method, const char *version, const char *upload,
                                    size_t *upload_bytes, void **state);
void vkp_site_on_request_end(void *user, struct MHD_Connection *connection, void **state,
                             enum MHD_RequestTerminationCode why);

#endif
