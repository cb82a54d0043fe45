#pragma once

#include <span>
#include <string>
#include <vector>

#include "wire/wire.hpp"

namespace ucshim::transport {

/// A value of UCX_NET_DEVICES: "all", some names, or "^" and the names to leave out.
class DeviceList {
public:
    explicit DeviceList(const std::string& text);

    bool is_all() const { return is_negated_ && names_.empty(); }
    bool allows(const wire::Device& device) const;
    /// The names that it asks for in vain.
    std::vector<std::string> missing_from(std::span<const wire::Device> devices) const;

private:
    std::vector<std::string> names_;
    bool is_negated_;
};

}  // namespace ucshim::transport
