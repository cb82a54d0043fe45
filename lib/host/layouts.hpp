#pragma once

#include <uct/api/uct.h>

/// Results whose layout depends on the host's release. Each starts with a mask of wanted fields.
namespace ucshim::host {

/// Fills a uct_md_attr_v2_t from the older struct, whose layout never changed.
void write_domain_attributes(const uct_md_attr_t& attributes, void* attributes_v2);

/// Fills a uct_iface_attr_v2_t for an interface with none of the abilities that it describes.
void clear_interface_attributes(void* attributes_v2);

/// Adds what this host's version expects in the attributes of a network interface.
void complete_attributes(uct_iface_attr_t& attributes);

}  // namespace ucshim::host
