#include "wire/udp/stack_id.hpp"

#include <sys/stat.h>
#include <sys/utsname.h>
#include <xxhash.h>

#include <algorithm>
#include <fstream>

namespace ucshim::wire::udp {
namespace {

/// What tells hosts apart where /proc is hidden. Links with the lowest indices are the oldest, so
/// processes that start at different times agree.
std::string hardware_identity(const netlink::Socket& netlink) {
    std::vector<netlink::Link> links = netlink.links();
    std::erase_if(links, [](const netlink::Link& link) {
        return link.hardware_address.find_first_not_of('\0') == std::string::npos;
    });
    if (!links.empty()) {
        return std::ranges::min(links, {}, &netlink::Link::index).hardware_address;
    }
    utsname system{};
    uname(&system);
    return system.nodename;
}

}  // namespace

StackId current_stack(const netlink::Socket& netlink) {
    std::string identity;
    std::ifstream("/proc/sys/kernel/random/boot_id") >> identity;
    struct stat name_space {};
    if (stat("/proc/thread-self/ns/net", &name_space) != 0 || identity.empty()) {
        identity += hardware_identity(netlink);
    }
    const XXH64_hash_t hash = XXH64(identity.data(), identity.size(), name_space.st_ino);
    return load<StackId>(&hash);
}

}  // namespace ucshim::wire::udp
