/* Reading a request's `Accept` and `Accept-Encoding`. Either may be NULL. */
#ifndef VKP_EXPORTER_HTTP_NEGOTIATION_H
#define VKP_EXPORTER_HTTP_NEGOTIATION_H

#include "exporter/formats/formats.h"

/*
 * The client's favourite among `first` and the formats that share its path; failing any, `first`.
 */
const vkp_format *vkp_negotiate_format(const vkp_format *first, const char *accept);

/* The format's, with the scheme for escaping names if the client has asked for one. */
const char *vkp_negotiate_content_type(const vkp_format *format, const char *accept);

bool vkp_negotiate_gzip(const char *accept_encoding);

#endif
