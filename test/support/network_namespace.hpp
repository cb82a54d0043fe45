#pragma once

#include <fcntl.h>
#include <sched.h>

#include <cstdlib>
#include <string>

#include "base/descriptor.hpp"

namespace ucshim::test {

/// A host of its own, with loopback up. The test must have been started through `isolate`.
class NetworkNamespace {
public:
    NetworkNamespace() : descriptor_(create()) { run("ip link set lo up"); }

    /// Calls `body` with this thread inside. The sockets that it opens stay there.
    auto inside(auto body) const {
        const Excursion excursion;
        check_errno(setns(descriptor_.get(), CLONE_NEWNET), "setns");
        return body();
    }

    void run(const std::string& script) const {
        if (inside([&] { return std::system(("set -e; " + script).c_str()); }) != 0) {
            fail(UCS_ERR_IO_ERROR, "failed: {}", script);
        }
    }

    /// Joins the two with a veth pair, both ends named `device`, and waits for its carrier.
    void connect(const NetworkNamespace& other, const std::string& device) const {
        run(fmt::format("ip link add {0} type veth peer name {0} netns /proc/{1}/fd/{2}", device,
                        getpid(), other.descriptor_.get()));
        for (const NetworkNamespace* end : {this, &other}) {
            end->run(fmt::format("ip link set {} up", device));
        }
        for (const NetworkNamespace* end : {this, &other}) {
            end->wait_until_up(device);
        }
    }

    void wait_until_up(const std::string& device) const {
        run(fmt::format("until ip link show {} | grep -q 'state UP'; do sleep 0.01; done", device));
    }

    /// Turns IPv6 off, whose address configuration would announce changes for seconds to come.
    void silence(const std::string& device) const {
        run(fmt::format("echo 1 >/proc/sys/net/ipv6/conf/{}/disable_ipv6", device));
    }

private:
    struct Excursion {
        ~Excursion() { setns(home.get(), CLONE_NEWNET); }
        Descriptor home = current();
    };

    static Descriptor current() {
        return {open("/proc/thread-self/ns/net", O_RDONLY | O_CLOEXEC), "open the namespace"};
    }

    static Descriptor create() {
        const Excursion excursion;
        check_errno(unshare(CLONE_NEWNET), "unshare");
        return current();
    }

    Descriptor descriptor_;
};

}  // namespace ucshim::test
