#include "stock/layouts.hpp"

#include <algorithm>

#include "base/bytes.hpp"
#include "stock/stock.hpp"

namespace ucshim::stock {
namespace {

/// As much of stock's private uct_md as its generic code reads. It accepts every operation, and
/// notes the fourth argument.
struct ProbeDomain {
    static ucs_status_t note(void* self, Word, Word, Word fourth) {
        static_cast<ProbeDomain*>(self)->fourth_argument = fourth;
        return UCS_OK;
    }
    static constexpr DomainOperations table = every_operation(note);
    static constexpr std::array<char, UCT_COMPONENT_NAME_MAX> nameless_component{};

    uct_md_h handle() { return reinterpret_cast<uct_md_h>(this); }

    const void* operations = &table;
    const void* component = &nameless_component;
    Word fourth_argument = 0;
};

/// Where the field of each mask bit lies in uct_md_attr_v2_t, which gains fields in the middle.
class DomainLayout {
public:
    static constexpr unsigned bits = 64;

    /// Asks stock for one field of an all-zero domain at a time, and sees which bytes it writes.
    DomainLayout() {
        static constinit Function<ucs_status_t(uct_md_h, void*)> query(Library::uct,
                                                                       "uct_md_query_v2");
        constexpr std::byte untouched{0xa5};
        const auto is_written = [](std::byte each) { return each != untouched; };
        for (unsigned bit = 0; bit < bits; ++bit) {
            alignas(std::uint64_t) std::array<std::byte, 4096> probe;
            probe.fill(untouched);
            std::byte* const body = append(probe.data(), bytes_of(std::uint64_t{1} << bit));
            if (const ucs_status_t status = query(ProbeDomain().handle(), probe.data())) {
                fail(status, "uct_md_query_v2 needs a stock UCX of 1.14 or later");
            }
            std::byte* const start = std::find_if(body, probe.end(), is_written);
            fields_[bit] = {
                static_cast<std::size_t>(start - probe.data()),
                static_cast<std::size_t>(std::count_if(start, probe.end(), is_written))};
        }
    }

    /// Empty if the struct has no such field, or its mask does not ask for it.
    MutableBytes wanted(void* attributes, unsigned bit) const {
        const bool is_wanted = (load<std::uint64_t>(attributes) >> bit & 1) != 0;
        return is_wanted && fields_[bit].size != 0
                   ? MutableBytes(static_cast<std::byte*>(attributes) + fields_[bit].offset,
                                  fields_[bit].size)
                   : MutableBytes();
    }

    /// 1.15 took bit 4 for a new field, and moved all later ones up.
    unsigned shift_above_bit_3() const {
        return fields_[9].size == sizeof(ucs_linear_func_t) ? 0 : 1;
    }

private:
    struct Field {
        std::size_t offset;
        std::size_t size;
    };

    std::array<Field, bits> fields_{};
};

}  // namespace

void write_domain_attributes(const uct_md_attr_t& attributes, void* attributes_v2) {
    static const DomainLayout layout;
    for (unsigned bit = 0; bit < DomainLayout::bits; ++bit) {
        std::ranges::fill(layout.wanted(attributes_v2, bit), std::byte{0});
    }
    const auto write = [&](unsigned bit, const auto& value) {
        const MutableBytes field = layout.wanted(attributes_v2, bit);
        std::copy_n(bytes_of(value).data(), std::min(sizeof value, field.size()), field.data());
    };
    const auto& cap = attributes.cap;
    const unsigned shift = layout.shift_above_bit_3();
    write(0, cap.max_alloc);
    write(1, cap.max_reg);
    write(2, cap.flags);
    write(3, cap.reg_mem_types);
    write(4 + shift, cap.reg_mem_types);  // cache_mem_types
    write(5 + shift, cap.detect_mem_types);
    write(6 + shift, cap.alloc_mem_types);
    write(7 + shift, cap.access_mem_types);
    write(9 + shift, attributes.reg_cost);
    write(10 + shift, attributes.component_name);
    write(11 + shift, attributes.rkey_packed_size);
    write(12 + shift, attributes.local_cpus);
    write(16, std::size_t{1});  // reg_alignment
}

/// uct_md_mkey_pack never changed, and calls the domain's operation with the arguments of _v2.
bool key_pack_takes_range() {
    static const bool takes_range = [] {
        if (!is_loaded(Library::uct)) {
            return false;
        }
        ProbeDomain domain;
        std::array<std::byte, 64> key{};
        UCSHIM_STOCK(uct, uct_md_mkey_pack)(domain.handle(), &domain, key.data());
        return domain.fourth_argument != reinterpret_cast<Word>(key.data());
    }();
    return takes_range;
}

/// Stock's default for its own transports, which does not look at the interface.
void clear_interface_attributes(void* attributes_v2) {
    static constinit Function<ucs_status_t(uct_iface_h, void*)> fill_defaults(
        Library::uct, "uct_iface_base_query_v2");
    fill_defaults(nullptr, attributes_v2);
}

void complete_attributes(uct_iface_attr_t& attributes) {
    constexpr std::uint64_t inter_node_flag = UCS_BIT(54);
    constexpr std::size_t control_device_offset =
        offsetof(uct_iface_attr_t, dev_num_paths) + sizeof attributes.dev_num_paths;
    static_assert(control_device_offset < sizeof attributes);

    if (current().release.has_inter_node_flag) {
        attributes.cap.flags |= inter_node_flag;
    }
    // ctl_device, which is tail padding before 1.22.
    reinterpret_cast<ucs_sys_device_t*>(&attributes)[control_device_offset] =
        UCS_SYS_DEVICE_ID_UNKNOWN;
}

}  // namespace ucshim::stock
