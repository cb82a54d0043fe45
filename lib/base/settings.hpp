#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/huge_pages.hpp"
#include "base/time.hpp"

namespace ucshim {

struct PortRange {
    std::uint16_t first = 0;  ///< 0 lets the kernel choose
    std::uint16_t last = 0;

    bool is_set() const { return first != 0; }
    bool contains(std::uint16_t port) const { return is_set() && first <= port && port <= last; }
};

/// IPv4 is in its mapped form, so `bits` counts from the start of all 128.
struct Subnet {
    std::array<std::byte, 16> address;
    unsigned bits;
};

struct SubnetFilter {
    bool excludes = true;  ///< whether `subnets` are those left out, or the only ones let in
    std::vector<Subnet> subnets;
};

/// What a RoCE v2 peer must have in common with us.
enum class Reachability { route, local_subnet, all };

/// Every setting, parsed. Names, defaults and help texts are in setting_table.cpp.
/// An empty optional means "auto".
struct Settings {
    static Settings defaults();

    /// Fails with the name, the value and what is accepted. `prefix` is a UCX `env_prefix`.
    static Settings from_environment(std::string_view prefix = {});

    /// UCX_UD_*, for both wires.
    struct Ud {
        Duration timeout;
        Duration linger_timeout;
        Duration timer_tick;
        double timer_backoff;
        Duration min_poke_time;
        unsigned max_window;
    } ud;

    /// UCX_IB_* and UCX_UD_*, for the verbs wire.
    struct Verbs {
        std::size_t seg_size;
        unsigned tx_queue_len;
        unsigned rx_queue_len;
        unsigned rx_queue_len_init;
        std::size_t tx_min_inline;
        unsigned tx_min_sge;
        unsigned rx_max_batch;
        unsigned rx_max_poll;
        bool eth_dgid_check;
        bool is_global;
        std::optional<unsigned> gid_index;
        std::optional<unsigned> service_level;
        std::optional<unsigned> traffic_class;
        unsigned hop_limit;
        std::optional<unsigned> pkey;
        std::optional<unsigned> num_paths;
        unsigned roce_path_factor;
        bool global_address_type;
        std::optional<unsigned> path_mtu;
        std::vector<std::uint8_t> lid_path_bits;
        bool flid_route;
        std::optional<std::uint64_t> subnet_prefix;
        bool roce_local_subnet;
        std::optional<unsigned> roce_subnet_prefix_len;
        SubnetFilter roce_subnets;
        /// If empty, the same RoCE version and IP family will do.
        std::optional<Reachability> roce_reachability;
        bool prepares_for_fork;
        std::optional<bool> relaxed_ordering;
        std::vector<HugePages> huge_pages;
        bool limits_cache_size;
        bool limits_cache_regions;

        bool has_cache_limit() const { return limits_cache_size || limits_cache_regions; }
    } verbs;

    /// UCSHIM_UDP_*, and what `udp` takes from UCX_TCP_*.
    struct Udp {
        PortRange port_range;
        /// Those that stock's tcp may need.
        PortRange tcp_port_range;
        std::size_t socket_buffer;
        /// Those of AF_INET and AF_INET6 that may be used, best first.
        std::vector<int> families;
    } udp;

    std::optional<bool> offer_udp;  ///< UCSHIM_UDP
    bool replace_ud_verbs;          ///< UCSHIM_UD_VERBS; off leaves stock's in place
    bool stats;                     ///< UCSHIM_STATS
};

}  // namespace ucshim
