#pragma once

#include <uct/api/uct.h>

#include <mutex>
#include <optional>
#include <vector>

#include "transport/modules.hpp"

namespace ucshim::transport {

/// What a uct_component_h of ours points at: `udp`, and `ib` when there is no stock UCX.
class Component {
public:
    /// Stock's components, then those of ours that are on offer.
    static std::vector<uct_component_h> list();

    /// Null for stock's.
    static Component* from(uct_component_h handle);

    explicit Component(const Module& module) : module_(module) {}

    const Module& module() const { return module_; }
    void query(uct_component_attr_t& attributes);
    uct_md_h open_domain(std::string_view name);

private:
    /// Fixed at the first call: callers size an array in one query and fill it in the next.
    const std::vector<std::string>& domains();

    const Module& module_;
    std::mutex mutex_;
    std::optional<std::vector<std::string>> domains_;
};

}  // namespace ucshim::transport
