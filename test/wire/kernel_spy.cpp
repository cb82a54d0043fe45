#include "kernel_spy.hpp"

#include <dlfcn.h>
#include <netinet/udp.h>
#include <sys/socket.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdarg>
#include <tuple>

namespace ucshim::test::kernel_spy {

thread_local std::size_t netlink_requests = 0;
thread_local std::size_t raw_system_calls = 0;
thread_local int unknown_udp_option = 0;

}  // namespace ucshim::test::kernel_spy

using namespace ucshim::test::kernel_spy;

#define IN_LIBC(name) reinterpret_cast<decltype(&(name))>(dlsym(RTLD_NEXT, #name))

#pragma GCC visibility push(default)
extern "C" {

ssize_t sendmsg(int fd, const msghdr* message, int flags) {
    const auto* to = static_cast<const sockaddr*>(message->msg_name);
    netlink_requests += to != nullptr && to->sa_family == AF_NETLINK ? 1 : 0;
    return IN_LIBC(sendmsg)(fd, message, flags);
}

int setsockopt(int fd, int level, int name, const void* value, socklen_t size) noexcept {
    if (level == SOL_UDP && name == unknown_udp_option) {
        errno = ENOPROTOOPT;
        return -1;
    }
    return IN_LIBC(setsockopt)(fd, level, name, value, size);
}

long syscall(long number, ...) noexcept {
    std::va_list list;
    va_start(list, number);
    std::array<long, 6> arguments{};
    for (long& argument : arguments) {
        argument = va_arg(list, long);
    }
    va_end(list);
    ++raw_system_calls;
    return std::apply([&](auto... each) { return IN_LIBC(syscall)(number, each...); }, arguments);
}

}  // extern "C"
#pragma GCC visibility pop
