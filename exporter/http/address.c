#include "exporter/http/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <netinet/tcp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* Takes the host from the front of HOST or [HOST]. Returns what follows it, or NULL. */
static const char *take_host(vkp_address *address, const char *text)
{
    bool bracketed = *text == '[';
    text += bracketed;
    size_t length = strcspn(text, bracketed ? "]" : ":");
    if (length >= sizeof address->host || (bracketed && !text[length]))
        return NULL;
    *(char *)mempcpy(address->host, text, length) = '\0';
    return text + length + bracketed;
}

static bool take_port(vkp_address *address, const char *text)
{
    if (*text++ != ':' || !*text || text[strspn(text, "0123456789")])
        return false;
    unsigned long port = strtoul(text, NULL, 10);
    address->port = (uint16_t)port;
    return port <= UINT16_MAX;
}

bool vkp_address_parse(vkp_address *address, const char *text)
{
    const char *rest = take_host(address, text);
    return rest && take_port(address, rest);
}

static bool is_loopback_number(const char *host)
{
    struct in_addr old;
    struct in6_addr new;
    if (inet_pton(AF_INET, host, &old) == 1)
        return ntohl(old.s_addr) >> 24 == IN_LOOPBACKNET;
    return inet_pton(AF_INET6, host, &new) == 1 &&
           (IN6_IS_ADDR_LOOPBACK(&new) ||
            (IN6_IS_ADDR_V4MAPPED(&new) && new.s6_addr[12] == IN_LOOPBACKNET));
}

static bool describe(vkp_listener *listener)
{
    struct sockaddr_storage bound;
    socklen_t bytes = sizeof bound;
    char port[8];
    if (getsockname(listener->socket, (struct sockaddr *)&bound, &bytes) ||
        getnameinfo((struct sockaddr *)&bound, bytes, listener->bound.host,
                    sizeof listener->bound.host, port, sizeof port,
                    NI_NUMERICHOST | NI_NUMERICSERV))
        return false;
    listener->bound.port = (uint16_t)strtoul(port, NULL, 10);
    listener->is_loopback = is_loopback_number(listener->bound.host);
    return true;
}

/* Returns zero or an errno. */
static int listen_at(vkp_listener *listener, const struct addrinfo *at)
{
    int descriptor = socket(at->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (descriptor < 0)
        return errno;
    listener->socket = descriptor;
    /* A restart must not wait for old connections; `[::]` takes IPv4 too. */
    setsockopt(descriptor, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    if (at->ai_family == AF_INET6)
        setsockopt(descriptor, IPPROTO_IPV6, IPV6_V6ONLY, &(int){0}, sizeof(int));
    /* Else the kernel copies megabytes ahead of each client, into pages that have gone cold. */
    setsockopt(descriptor, IPPROTO_TCP, TCP_NOTSENT_LOWAT, &(int){256 << 10}, sizeof(int));
    if (!bind(descriptor, at->ai_addr, at->ai_addrlen) && !listen(descriptor, SOMAXCONN) &&
        describe(listener))
        return 0;
    int error = errno;
    close(descriptor);
    return error;
}

/* Returns zero or an errno, and sets `why` where that would not say enough. */
static int listen_at_asked(vkp_listener *listener, const char **why)
{
    char port[8];
    snprintf(port, sizeof port, "%u", listener->asked.port);
    const char *host = *listener->asked.host ? listener->asked.host : NULL;
    struct addrinfo *found, hints = {.ai_flags = AI_PASSIVE, .ai_socktype = SOCK_STREAM};
    int status = getaddrinfo(host, port, &hints, &found), error = EAFNOSUPPORT;
    if (status) {
        *why = gai_strerror(status);
        return EADDRNOTAVAIL;
    }
    /* Every interface is best had through IPv6, and a name such as localhost through IPv4. */
    const int families[] = {host ? AF_INET : AF_INET6, host ? AF_INET6 : AF_INET};
    for (int i = 0; i < 2; i++) {
        for (const struct addrinfo *at = found; at; at = at->ai_next) {
            if (at->ai_family == families[i] && (error == EAFNOSUPPORT || error == EADDRNOTAVAIL))
                error = listen_at(listener, at);
        }
    }
    freeaddrinfo(found);
    return error;
}

bool vkp_listener_open(vkp_listener *listener, const char *address, vkp_buffer *problem)
{
    const char *why = NULL;
    int error = EINVAL;
    if (vkp_address_parse(&listener->asked, address))
        error = listen_at_asked(listener, &why);
    else
        why = "write HOST:PORT or [IPv6]:PORT, with a port from 0 to 65535";
    if (error)
        vkp_buffer_print(problem, "cannot listen on %s: %s", address, why ? why : strerror(error));
    errno = error;
    return !error;
}

bool vkp_listener_owns(const vkp_listener *listener, int descriptor)
{
    /* Both families keep the port in the same place. */
    struct sockaddr_in6 bound = {0};
    return !getsockname(descriptor, (struct sockaddr *)&bound, &(socklen_t){sizeof bound}) &&
           (bound.sin6_family == AF_INET || bound.sin6_family == AF_INET6) &&
           ntohs(bound.sin6_port) == listener->bound.port;
}

bool vkp_listener_accepts_host(const vkp_listener *listener, const char *host)
{
    /* Browsers always send one. */
    if (!listener->is_loopback || !host)
        return true;
    vkp_address named;
    const char *rest = take_host(&named, host);
    return rest && (!*rest || take_port(&named, rest)) &&
           (is_loopback_number(named.host) || !strcasecmp(named.host, "localhost") ||
            !strcasecmp(named.host, listener->asked.host));
}
