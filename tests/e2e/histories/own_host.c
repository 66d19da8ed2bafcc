// Makes a process's connections come from $OWN_HOST, so that a proxy can tell whose they are.
#include <arpa/inet.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

static int bind_own_host(int socket, sa_family_t family)
{
    const char *host = getenv("OWN_HOST");
    struct sockaddr_in v4 = {.sin_family = AF_INET};
    if (host == NULL || inet_pton(AF_INET, host, &v4.sin_addr) != 1)
        abort();
    if (family == AF_INET)
        return bind(socket, (struct sockaddr *)&v4, sizeof v4);
    // Where there is IPv6, gRPC reaches IPv4 addresses through that.
    struct sockaddr_in6 v6 = {.sin6_family = AF_INET6, .sin6_addr.s6_addr = {[10] = 0xff, 0xff}};
    memcpy(&v6.sin6_addr.s6_addr[12], &v4.sin_addr, sizeof v4.sin_addr);
    return bind(socket, (struct sockaddr *)&v6, sizeof v6);
}

// With _GNU_SOURCE, the header gives connect a parameter that standard C cannot define.
int connect_from_own_host(int socket, const struct sockaddr *to, socklen_t size) __asm__("connect");

int connect_from_own_host(int socket, const struct sockaddr *to, socklen_t size)
{
    bool is_internet = to->sa_family == AF_INET || to->sa_family == AF_INET6;
    if (is_internet && bind_own_host(socket, to->sa_family) != 0)
        return -1;
    return (int)syscall(SYS_connect, socket, to, size);
}
