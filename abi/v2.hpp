#pragma once

#include <uct/api/uct.h>

#include <cstdint>

/// The leading fields of parameter structs from later releases. They only ever grow at the end,
/// and a field exists only if its bit is in the mask.
namespace ucshim::abi {

/// A field's value, or `otherwise` if its bit is not in the mask.
template <class T>
T given(std::uint64_t mask, unsigned bit, const T& field, T otherwise = {}) {
    return (mask & UCS_BIT(bit)) != 0 ? field : otherwise;
}

/// uct_md_mem_reg_params_t
struct RegisterParams {
    std::uint64_t field_mask;
    std::uint64_t flags_;

    auto flags() const { return given(field_mask, 0, flags_); }
};

/// uct_md_mem_dereg_params_t
struct DeregisterParams {
    std::uint64_t field_mask;
    unsigned flags_;
    uct_mem_h memh_;
    uct_completion_t* completion_;

    auto flags() const { return given(field_mask, 1, flags_); }
    auto memh() const { return given(field_mask, 0, memh_); }
    auto completion() const { return given(field_mask, 2, completion_); }
};

/// uct_mem_alloc_params_t
struct AllocateParams {
    std::uint64_t field_mask;
    unsigned flags;
    void* address;
    ucs_memory_type_t mem_type;
    const uct_md_h* mds;
    unsigned md_count_;
    const char* name;
    ucs_sys_device_t sys_device_;

    auto md_count() const { return given(field_mask, 3, md_count_); }
    auto sys_device() const { return given(field_mask, 5, sys_device_); }
};

/// uct_iface_is_reachable_params_t
struct ReachableParams {
    enum class Scope : unsigned { same_device, network };

    std::uint64_t field_mask;
    const uct_device_addr_t* device_addr_;
    const uct_iface_addr_t* iface_addr_;
    char* info_string_;
    std::size_t info_string_length_;
    Scope scope_;
    std::size_t device_addr_length_;
    std::size_t iface_addr_length_;

    auto device_addr() const { return given(field_mask, 0, device_addr_); }
    auto iface_addr() const { return given(field_mask, 1, iface_addr_); }
    auto info_string() const { return given(field_mask, 2, info_string_); }
    auto info_string_length() const { return given(field_mask, 3, info_string_length_); }
    auto scope() const { return given(field_mask, 4, scope_, Scope::network); }
    auto device_addr_length() const { return given(field_mask, 5, device_addr_length_); }
    auto iface_addr_length() const { return given(field_mask, 6, iface_addr_length_); }
};

/// uct_ep_connect_to_ep_params_t
struct PairParams {
    std::uint64_t field_mask;
    std::size_t device_addr_length_;
    std::size_t ep_addr_length_;

    auto device_addr_length() const { return given(field_mask, 0, device_addr_length_); }
    auto ep_addr_length() const { return given(field_mask, 1, ep_addr_length_); }
};

/// uct_ep_is_connected_params_t
struct ConnectedParams {
    std::uint64_t field_mask;
    const uct_device_addr_t* device_addr_;
    const uct_iface_addr_t* iface_addr_;
    const uct_ep_addr_t* ep_addr_;

    auto device_addr() const { return given(field_mask, 0, device_addr_); }
    auto iface_addr() const { return given(field_mask, 1, iface_addr_); }
    auto ep_addr() const { return given(field_mask, 2, ep_addr_); }
};

}  // namespace ucshim::abi
