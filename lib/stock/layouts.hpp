#pragma once

#include <uct/api/uct.h>

#include <array>

#include "stock/library.hpp"

/// Structs and signatures of UCT that change between releases, and between the snapshots of one.
/// We learn them by watching the loaded libuct, never from its version.
namespace ucshim::stock {

/// Stands where stock keeps a memory domain's table of operations, with room for more than any
/// release has. Each operation is the same function.
using DomainOperation = ucs_status_t (*)(void* domain, Word, Word, Word);
using DomainOperations = std::array<DomainOperation, 64>;

constexpr DomainOperations every_operation(DomainOperation operation) {
    DomainOperations operations{};
    operations.fill(operation);
    return operations;
}

/// Fills the fields of a uct_md_attr_v2_t that its mask asks for, from the older struct, whose
/// layout never changed. Fields that we do not know become zero.
void write_domain_attributes(const uct_md_attr_t& attributes, void* attributes_v2);

/// Whether uct_md_mkey_pack_v2 takes an address and a length before its last two arguments.
bool key_pack_takes_range();

/// Fills a uct_iface_attr_v2_t for an interface with none of the capabilities that it describes.
void clear_interface_attributes(void* attributes_v2);

/// Adds what newer releases expect in the attributes of a network interface.
void complete_attributes(uct_iface_attr_t& attributes);

}  // namespace ucshim::stock
