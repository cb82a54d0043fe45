#pragma once

#include "wire/wire.hpp"

namespace ucshim::wire::verbs {

/// What every domain of the verbs module is. This header needs no rdma-core.
class HcaDomain : public Domain {
public:
    /// As `Provider::devices` for this HCA, but without opening it once more.
    virtual Result<std::vector<Device>> ports(const Settings&) const noexcept = 0;
};

}  // namespace ucshim::wire::verbs
