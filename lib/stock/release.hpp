#pragma once

#include <array>

/// The releases of stock UCX that we run on. A new release is one more row.
///
/// Vendors ship snapshots, which have a release's version and marker but perhaps not yet its ABI.
/// So from 1.12 on nothing here decides which memory we touch: layouts.hpp asks the loaded library
/// for that. The markers of 1.10 to 1.12 came after the changes that old_abi.hpp lists.
namespace ucshim::stock {

struct Release {
    /// The N of 1.N.
    unsigned minor;
    /// A libucs function that first appears in it. Only libucp can tell its version outright.
    const char* marker;
    /// Peers count as local unless the interface has UCT_IFACE_FLAG_INTER_NODE.
    bool has_inter_node_flag;
    /// ucs_frag_list_pull_slow has a second argument. Older callers leave garbage there.
    bool passes_force;
    /// A RoCE v2 peer is reachable only by a route, unless a setting says otherwise.
    bool checks_routes;
};

// clang-format off
inline constexpr auto releases = [] {
    constexpr bool y = true;
    constexpr bool n = false;
    return std::to_array<Release>({
        //   marker                             inter force routes
        { 9, "ucs_conn_match_retrieve",         n,    n,    n},
        {10, "ucs_string_buffer_init_fixed",    n,    n,    n},
        {11, "ucs_vfs_show_primitive",          n,    n,    n},
        {12, "ucs_mpool_set_init",              n,    n,    n},
        {13, "ucs_string_buffer_next_token",    n,    n,    n},
        {14, "ucs_mpool_params_reset",          n,    n,    n},
        {15, "ucs_numa_distance",               n,    n,    n},
        {16, "ucs_callbackq_add_oneshot",       n,    n,    n},
        {17, "ucs_config_sscanf_key_value",     n,    n,    n},
        {18, "ucs_sockaddr_is_same_subnet",     y,    n,    n},
        {19, "ucs_string_alloc_formatted_path", y,    y,    y},
        {20, "ucs_topo_is_sibling",             y,    y,    y},
        {21, "ucs_interval_tree_init",          y,    y,    y},
        {22, "ucs_table_init",                  y,    y,    y},
        {23, "ucs_memtype_cache_global_create", y,    y,    y},
    });
}();
// clang-format on

/// The release whose ABI our own headers have.
inline constexpr const Release& own_release = releases[13 - releases.front().minor];

}  // namespace ucshim::stock
