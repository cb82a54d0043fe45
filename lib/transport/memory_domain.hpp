#pragma once

#include <uct/api/uct.h>

#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "base/page.hpp"
#include "rma/region_table.hpp"
#include "stock/layouts.hpp"
#include "stock/library.hpp"
#include "transport/modules.hpp"
#include "transport/process_duties.hpp"
#include "transport/registration_cache.hpp"
#include "transport/ucp_interfaces.hpp"

namespace ucshim::transport {

using Resources = std::vector<uct_tl_resource_desc_t>;

/// What a memory domain of ours offers.
struct Offer {
    /// The wire's name for the domain.
    std::string domain;
    Resources resources;
    /// Empty for all of them.
    std::optional<ucs_cpu_set_t> local_cpus;
    /// Set if the domain that we replace caches its registrations, so that we do too.
    std::optional<ucs_linear_func_t> cached_registration_cost;
};

/// What a uct_md_h of ours points at. It serves host memory only. A memory handle is a
/// `UserMemory*` on a wire that registers memory. On `udp` it is the remote key.
class alignas(own_pages) MemoryDomain {
public:
    /// `domain` is the wire's, if it is open already.
    static uct_md_h open(const Module& module, Offer offer,
                         std::unique_ptr<wire::Domain> domain = {});
    void close();

    /// Null for stock's. Cheap, since stock's registrations pass through it.
    static MemoryDomain* from(uct_md_h handle) {
        return handle != nullptr && load<const void*>(handle) == &refusals
                   ? reinterpret_cast<MemoryDomain*>(handle)
                   : nullptr;
    }

    /// The one that an interface was opened on.
    static MemoryDomain& of(const wire::Domain& domain);

    MemoryDomain(const Module& module, Offer offer, std::unique_ptr<wire::Domain> domain);

    const Module& module() const { return module_; }
    uct_md_attr_t attributes() const;
    const Resources& resources() const { return offer_.resources; }

    /// Fails unless `name` is this domain's transport.
    void check_transport(const char* name) const;
    /// `others` are UCP's, or null if the caller is not UCP.
    uct_iface_h open_interface(uct_worker_h worker, const uct_iface_params_t& params,
                               const Settings& settings, const UcpInterfaces::Entries* others);

    /// `flags` are UCT_MD_MEM_ACCESS_*.
    uct_mem_h register_memory(MutableBytes memory, unsigned flags);
    /// It also invalidates the remote key.
    void deregister_memory(uct_mem_h handle) const;
    bool has_remote_keys() const { return regions_ != nullptr; }
    void pack_key(uct_mem_h handle, void* buffer) const;

    /// Registered pages. The struct grows at its end, so it is filled field by field.
    void allocate(std::size_t size, unsigned flags, uct_allocated_memory_t& memory);
    void free(const uct_allocated_memory_t& memory) const;

private:
    /// If it is not open yet, opens it on first use, since UCP opens every domain and closes those
    /// that it does not need.
    wire::Domain& domain();
    static void unpin_idle_memory() noexcept;

    /// Marks a handle as ours. It also answers any call that a newer stock UCX has added, and
    /// that we therefore do not intercept.
    static const stock::DomainOperations refusals;

    /// First: where stock's domains keep their operations.
    [[maybe_unused]] const void* operations_ = &refusals;
    const Module& module_;
    const Offer offer_;
    std::mutex mutex_;
    std::unique_ptr<wire::Domain> domain_;
    /// Null on a wire without put and get.
    const std::shared_ptr<rma::RegionTable> regions_;
    const bool is_beside_ucp_ = stock::is_loaded(stock::Library::ucp);
    const UserMemory::Pin pin_;
    std::unique_ptr<RegistrationCache> cache_;
    std::optional<ProcessDuties> duties_;
};

}  // namespace ucshim::transport
