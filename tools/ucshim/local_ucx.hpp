#pragma once

#include <map>
#include <string>

#include "base/setting_table.hpp"

namespace ucshim::tool {

/// The UCX that the loader would give a program with no run path of its own, and what the library
/// would read under it.
struct LocalUcx {
    std::string path;  ///< empty if there is none
    std::string version;
    bool is_supported = false;
    bool checks_routes = true;
    bool asks_for_udp = false;
    /// Every setting's variables, UCX_TLS and UCX_NET_DEVICES, from the environment or ucx.conf.
    std::map<std::string, std::string> variables;
};

/// As it was at the first call, which must come before any thread starts.
const LocalUcx& local_ucx();

/// One of `LocalUcx::variables`. Empty if unset.
std::string local_variable(const std::string& name);

/// Fails as a rank would that opens these transports.
Settings local_settings(Transports transports);

/// For messages about a variable that is set: "UCX_TLS", or "UCX_TLS in ucx.conf".
std::string origin_of(const std::string& name);

}  // namespace ucshim::tool
