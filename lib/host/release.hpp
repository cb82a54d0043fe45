#pragma once

#include <array>
#include <cstdint>

/// Everything that we know about UCX versions. A new release is one more row.
namespace ucshim::host {

/// Layouts of uct_md_attr_v2_t, which gains fields in the middle; named after their first release.
enum class DomainLayout : std::uint8_t { none, v14, v15, v16, v18, v22 };

struct Release {
    /// The N of 1.N.
    unsigned minor;
    /// A libucs function that first appears in it. Only libucp can tell its version outright.
    const char* marker;
    DomainLayout domain_layout;
    /// uct_md_mkey_pack_v2 takes an address and a length before its last two arguments.
    bool key_pack_takes_range;
    /// ucs_config_parser_fill_opts takes a list entry in place of a table and its prefix.
    bool parser_takes_entry;
    /// Peers count as local unless the interface has UCT_IFACE_FLAG_INTER_NODE.
    bool has_inter_node_flag;
    /// ucs_frag_list_pull_slow has a second argument. Older callers leave garbage there.
    bool passes_force;
    /// uct_iface_attr_t has ctl_device in what was its tail padding.
    bool has_control_device;
    /// How many words follow the mask in uct_iface_attr_v2_t, one to each mask bit, as outputs.
    unsigned interface_v2_words;
    /// A RoCE v2 peer is reachable only by a route, unless the user says otherwise.
    bool checks_routes;
};

// clang-format off
inline constexpr auto releases = [] {
    using enum DomainLayout;
    constexpr bool y = true;
    constexpr bool n = false;
    return std::to_array<Release>({
        //   marker                             layout range entry inter force ctl   v2  routes
        {12, "ucs_mpool_set_init",              none,  n,    n,    n,    n,    n,    0,  n},
        {13, "ucs_string_buffer_next_token",    none,  n,    n,    n,    n,    n,    0,  n},
        {14, "ucs_mpool_params_reset",          v14,   n,    n,    n,    n,    n,    0,  n},
        {15, "ucs_numa_distance",               v15,   n,    y,    n,    n,    n,    0,  n},
        {16, "ucs_callbackq_add_oneshot",       v16,   y,    y,    n,    n,    n,    0,  n},
        {17, "ucs_config_sscanf_key_value",     v16,   y,    y,    n,    n,    n,    0,  n},
        {18, "ucs_sockaddr_is_same_subnet",     v18,   y,    y,    y,    n,    n,    0,  n},
        {19, "ucs_string_alloc_formatted_path", v18,   y,    y,    y,    y,    n,    0,  y},
        {20, "ucs_topo_is_sibling",             v18,   y,    y,    y,    y,    n,    1,  y},
        {21, "ucs_interval_tree_init",          v18,   y,    y,    y,    y,    n,    0,  y},
        {22, "ucs_table_init",                  v22,   y,    y,    y,    y,    y,    4,  y},
    });
}();
// clang-format on

/// A libucs function that first appears after the last row.
inline constexpr const char* successor_marker = "ucs_memtype_cache_global_create";

/// The release whose ABI our own headers have.
inline constexpr const Release& own_release = releases[1];

}  // namespace ucshim::host
