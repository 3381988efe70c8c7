/* A request's query, read into the options of a format. */
#ifndef VKP_EXPORTER_HTTP_PARAMETERS_H
#define VKP_EXPORTER_HTTP_PARAMETERS_H

#include "exporter/http/routes.h"

/* Accepts those that `takes` lists. Otherwise false, and the reply is a 400 that names the one. */
bool vkp_parameters_read(const vkp_request *request, unsigned takes, vkp_format_options *options,
                         vkp_reply *reply);

#endif
