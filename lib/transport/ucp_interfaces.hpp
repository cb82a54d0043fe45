#pragma once

#include <uct/api/uct.h>

#include <functional>
#include <map>
#include <mutex>
#include <string>

#include "base/page.hpp"

namespace ucshim::transport {

/// Whether a function is libucp's.
bool is_in_ucp(const void* function);

/// The interfaces that UCP has open, stock's and ours. They show what the user has allowed, however
/// that was configured. Never destroyed: stock's destructors may call us after ours have run.
class alignas(own_pages) UcpInterfaces {
public:
    struct Entry {
        uct_worker_h worker;
        std::string transport;
        std::string device;
        /// UCP's own copy of `device`.
        char* listed_name;
    };
    using Entries = std::map<uct_iface_h, Entry>;

    static UcpInterfaces& instance();

    /// These two take any interface. `open` stores it in `opened`. If UCP is opening `udp` or
    /// `tcp`, it is shown the others, and otherwise null.
    ucs_status_t open(uct_worker_h worker, const uct_iface_params_t& params,
                      const uct_iface_h& opened,
                      const std::function<ucs_status_t(const Entries*)>& open);
    void forget(uct_iface_h interface);

    /// No interface of `udp` or `tcp` opens, and none closes, during the call.
    auto with_entries(const auto& use) {
        const std::lock_guard lock(mutex_);
        return use(std::as_const(entries_));
    }

private:
    std::mutex mutex_;
    Entries entries_;
};

}  // namespace ucshim::transport
