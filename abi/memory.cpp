// Registration and allocation of memory.

#include <array>
#include <cstdarg>

#include "dispatch.hpp"
#include "stock/layouts.hpp"
#include "stock/old_abi.hpp"
#include "transport/interface.hpp"
#include "transport/memory_domain.hpp"
#include "v2.hpp"

using namespace ucshim;
using stock::Word;
using transport::MemoryDomain;

namespace {

std::vector<uct_md_h> stock_domains(std::span<const uct_md_h> all) {
    std::vector<uct_md_h> domains(all.begin(), all.end());
    std::erase_if(domains, MemoryDomain::from);
    return domains;
}

}  // namespace

extern "C" {

ucs_status_t uct_md_mem_reg(uct_md_h md, void* address, size_t length, unsigned flags,
                            uct_mem_h* memh_p) {
    MemoryDomain* ours = MemoryDomain::from(md);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_md_mem_reg, md, address, length, flags, memh_p);
    }
    return status_of([&] {
        *memh_p = ours->register_memory({static_cast<std::byte*>(address), length}, flags);
    });
}

ucs_status_t uct_md_mem_reg_v2(uct_md_h md, void* address, size_t length,
                               const abi::RegisterParams* params, uct_mem_h* memh_p) {
    return MemoryDomain::from(md) != nullptr
               ? uct_md_mem_reg(md, address, length, params->flags(), memh_p)
               : UCSHIM_FORWARD(uct_md_mem_reg_v2, md, address, length, params, memh_p);
}

ucs_status_t uct_md_mem_dereg(uct_md_h md, uct_mem_h memh) {
    if (const MemoryDomain* ours = MemoryDomain::from(md)) {
        ours->deregister_memory(memh);
        return UCS_OK;
    }
    return UCSHIM_FORWARD(uct_md_mem_dereg, md, memh);
}

ucs_status_t uct_md_mem_dereg_v2(uct_md_h md, const abi::DeregisterParams* params) {
    const MemoryDomain* ours = MemoryDomain::from(md);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_md_mem_dereg_v2, md, params);
    }
    // The only flag asks to invalidate remote keys.
    if (params->flags() != 0 && !ours->has_remote_keys()) {
        return UCS_ERR_UNSUPPORTED;
    }
    ours->deregister_memory(params->memh());
    if (uct_completion_t* const completion = params->completion();
        params->flags() != 0 && completion != nullptr && stock::count_down(*completion, UCS_OK)) {
        stock::run_callback(*completion);
    }
    return UCS_OK;
}

ucs_status_t uct_md_mkey_pack(uct_md_h md, uct_mem_h memh, void* rkey_buffer) {
    if (const MemoryDomain* ours = MemoryDomain::from(md)) {
        ours->pack_key(memh, rkey_buffer);
        return UCS_OK;
    }
    return UCSHIM_FORWARD(uct_md_mkey_pack, md, memh, rkey_buffer);
}

/// The buffer is the last argument: the fourth, or from a late snapshot of 1.16 on, the sixth.
ucs_status_t uct_md_mkey_pack_v2(uct_md_h md, uct_mem_h memh, Word third, void* fourth, Word fifth,
                                 void* sixth) {
    if (MemoryDomain::from(md) == nullptr) {
        return UCSHIM_FORWARD(uct_md_mkey_pack_v2, md, memh, third, fourth, fifth, sixth);
    }
    return uct_md_mkey_pack(md, memh, stock::key_pack_takes_range() ? sixth : fourth);
}

ucs_status_t uct_iface_mem_alloc(uct_iface_h iface, size_t length, unsigned flags, const char* name,
                                 uct_allocated_memory_t* mem) {
    if (auto* ours = transport::Interface::from(iface)) {
        return status_of([&] { MemoryDomain::of(ours->domain()).allocate(length, flags, *mem); });
    }
    return UCSHIM_FORWARD(uct_iface_mem_alloc, iface, length, flags, name, mem);
}

void uct_iface_mem_free(const uct_allocated_memory_t* mem) {
    const MemoryDomain* ours = stock::passes_through() ? nullptr : MemoryDomain::from(mem->md);
    return ours != nullptr ? ours->free(*mem) : UCSHIM_FORWARD(uct_iface_mem_free, mem);
}

/// Stock UCX looks inside each domain that it is given, so ours are left out: they allocate
/// nothing. Before 1.10 there were four more arguments. They are variadic here because the
/// compiler may write to a named one's stack slot, which a newer caller has not given us. The first
/// five then mean other things, but have the same widths or less.
ucs_status_t uct_mem_alloc(size_t length, const uct_alloc_method_t* methods, unsigned num_methods,
                           const abi::AllocateParams* params, uct_allocated_memory_t* mem, ...) {
    std::array<Word, 4> rest{};
    if (stock::passes_through() || stock::allocates_without_params()) {
        std::va_list arguments;
        va_start(arguments, mem);
        for (Word& argument : rest) {
            argument = va_arg(arguments, Word);
        }
        va_end(arguments);
    }
    static constinit stock::Function<ucs_status_t(size_t, const void*, unsigned, const void*, void*,
                                                  Word, Word, Word, Word)>
        stock_function(stock::Library::uct, "uct_mem_alloc");
    const auto allocate = [&](const abi::AllocateParams* with) {
        return stock_function(length, methods, num_methods, with, mem, rest[0], rest[1], rest[2],
                              rest[3]);
    };
    if (stock::allocates_without_params()) {
        // The sixth and seventh arguments are the domains and their count.
        return guard([&] {
            const auto domains = stock_domains(
                {reinterpret_cast<const uct_md_h*>(rest[0]), static_cast<unsigned>(rest[1])});
            rest[0] = reinterpret_cast<Word>(domains.data());
            rest[1] = domains.size();
            return allocate(params);
        });
    }
    if (stock::passes_through() || params->md_count() == 0) {
        return allocate(params);
    }
    return guard([&] {
        const auto domains = stock_domains({params->mds, params->md_count()});
        if (domains.size() == params->md_count()) {
            return allocate(params);
        }
        // A newer caller's further fields are not in the copy, so the mask must not claim them.
        constexpr std::uint64_t known_fields = UCS_BIT(6) - 1;
        const abi::AllocateParams filtered{params->field_mask & known_fields,
                                           params->flags,
                                           params->address,
                                           params->mem_type,
                                           domains.data(),
                                           static_cast<unsigned>(domains.size()),
                                           params->name,
                                           params->sys_device()};
        return allocate(&filtered);
    });
}

}  // extern "C"
