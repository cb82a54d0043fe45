#include "host/layouts.hpp"

#include <array>

#include "base/bytes.hpp"
#include "host/host.hpp"

namespace ucshim::host {
namespace {

/// Walks a struct's fields in order, and writes those that its mask asks for.
class FieldWriter {
public:
    explicit FieldWriter(void* fields)
        : mask_(load<std::uint64_t>(fields)),
          next_(static_cast<std::byte*>(fields) + sizeof mask_) {}

    template <class T>
    void write(unsigned bit, const T& value) {
        if ((mask_ & UCS_BIT(bit)) != 0) {
            append(next_, bytes_of(value));
        }
        next_ += sizeof value;
    }

private:
    std::uint64_t mask_;
    std::byte* next_;
};

constexpr std::uint64_t nothing = 0;

}  // namespace

void write_domain_attributes(const uct_md_attr_t& attributes, void* attributes_v2) {
    const DomainLayout layout = current().release.domain_layout;
    if (layout == DomainLayout::none) {
        fail(UCS_ERR_UNSUPPORTED, "uct_md_query_v2 needs a host UCX of 1.14 or later");
    }
    const auto& cap = attributes.cap;
    FieldWriter fields(attributes_v2);

    // Mask bits follow the fields' order, except for those that came after 1.15.
    unsigned bit = 0;
    fields.write(bit++, cap.max_alloc);
    fields.write(bit++, cap.max_reg);
    fields.write(bit++, cap.flags);
    fields.write(bit++, cap.reg_mem_types);
    if (layout >= DomainLayout::v15) {
        fields.write(bit++, nothing);  // reg_nonblock_mem_types
    }
    fields.write(bit++, cap.reg_mem_types);  // cache_mem_types
    if (layout >= DomainLayout::v18) {
        fields.write(17, nothing);  // gva_mem_types
    }
    fields.write(bit++, cap.detect_mem_types);
    fields.write(bit++, cap.alloc_mem_types);
    fields.write(bit++, cap.access_mem_types);
    fields.write(bit++, nothing);  // dmabuf_mem_types
    fields.write(bit++, attributes.reg_cost);
    fields.write(bit++, attributes.component_name);
    fields.write(bit++, attributes.rkey_packed_size);
    fields.write(bit++, attributes.local_cpus);
    fields.write(bit++, nothing);                // exported_mkey_packed_size
    fields.write(bit, std::array<char, 256>{});  // global_id
    if (layout >= DomainLayout::v16) {
        fields.write(16, std::size_t{1});  // reg_alignment
    }
    if (layout >= DomainLayout::v22) {
        fields.write(18, std::uint8_t{0});  // required_mem_flags
    }
}

void clear_interface_attributes(void* attributes_v2) {
    FieldWriter fields(attributes_v2);
    for (unsigned bit = 0; bit < current().release.interface_v2_words; ++bit) {
        fields.write(bit, nothing);
    }
}

void complete_attributes(uct_iface_attr_t& attributes) {
    constexpr std::uint64_t inter_node_flag = UCS_BIT(54);
    constexpr std::size_t control_device_offset =
        offsetof(uct_iface_attr_t, dev_num_paths) + sizeof attributes.dev_num_paths;
    static_assert(control_device_offset < sizeof attributes);

    const Release& release = current().release;
    if (release.has_inter_node_flag) {
        attributes.cap.flags |= inter_node_flag;
    }
    if (release.has_control_device) {
        reinterpret_cast<ucs_sys_device_t*>(&attributes)[control_device_offset] =
            UCS_SYS_DEVICE_ID_UNKNOWN;
    }
}

}  // namespace ucshim::host
