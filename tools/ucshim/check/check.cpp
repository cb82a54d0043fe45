// `ucshim check`: which roles this host has.

#include <sys/resource.h>

#include <boost/crc.hpp>
#include <future>

#include "check/roles.hpp"
#include "local_ucx.hpp"

namespace ucshim::tool {
namespace {

/// The usual soft limit of 1,024 is too low for a socket to each host of a large cluster.
void raise_descriptor_limit() {
    if (rlimit limit{}; getrlimit(RLIMIT_NOFILE, &limit) == 0) {
        limit.rlim_cur = limit.rlim_max;
        setrlimit(RLIMIT_NOFILE, &limit);
    }
}

}  // namespace

std::uint32_t checksum_of(const std::vector<std::string>& hosts) {
    boost::crc_32_type crc;
    for (const std::string& host : hosts) {
        crc.process_bytes(host.c_str(), host.size() + 1);
    }
    return crc.checksum();
}

int check(const CheckOptions& options) {
    // It forks, so it comes before any thread. If it fails, the member tries again and reports why.
    std::ignore = attempt([] { local_ucx(); });
    const auto listener = attempt([&] { return Listener({}, options.port); });
    if (!listener) {
        fail(listener.error().status, "{}; start `ucshim check` only once on each host",
             listener.error().message);
    }
    if (!is_this_host(options.hosts.front())) {
        return take_part(options, *listener) ? status::ok : status::failed;
    }
    raise_descriptor_limit();
    const auto member = std::async(std::launch::async, [&] { take_part(options, *listener); });
    return coordinate(options) ? status::ok : status::failed;
}

}  // namespace ucshim::tool
