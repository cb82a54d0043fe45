#include "transport/memory_domain.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <limits>

#include "base/log.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "stock/old_abi.hpp"
#include "stock/registry.hpp"
#include "transport/idle_interface.hpp"
#include "transport/interface.hpp"

namespace ucshim::transport {
namespace {

using Domains = stock::Registry<MemoryDomain>;

/// Stock's estimate for one ibv_reg_mr.
constexpr ucs_linear_func_t verbs_registration_cost{16e-6, 0.06e-9};

/// Stock peers unpack our key with their `ib` component, so it has that form: an invalid atomic
/// key above a direct key. They never use it, since UD has no remote memory access.
constexpr std::uint64_t verbs_packed_key = 0xffffffff'00000000;

/// A hash table's entry, and a share of a system call for random numbers.
constexpr ucs_linear_func_t udp_registration_cost{100e-9, 0};

/// UCT_MD_FLAG_INVALIDATE, and from 1.15 its successor for put and get. UCP demands them for
/// rendezvous if the program handles errors.
std::uint64_t invalidation_flags() {
    return (stock::is_older_than(12) ? 0 : UCS_BIT(8)) |
           (stock::is_older_than(15) ? 0 : UCS_BIT(11));
}

std::shared_ptr<rma::RegionTable> make_regions() {
    using Batch = std::array<std::uint64_t, 32>;  // The most that getrandom gives in one piece.
    return std::make_shared<rma::RegionTable>([batch = Batch(), used = std::size_t{0}]() mutable {
        if (used % batch.size() == 0) {
            batch = unpredictable<Batch>();
        }
        return batch[used++ % batch.size()];
    });
}

}  // namespace

constinit const stock::DomainOperations MemoryDomain::refusals = stock::every_operation(
    [](void*, stock::Word, stock::Word, stock::Word) { return UCS_ERR_UNSUPPORTED; });

MemoryDomain::MemoryDomain(const Module& module, Offer offer, std::unique_ptr<wire::Domain> opened)
    : module_(module),
      offer_(std::move(offer)),
      domain_(std::move(opened)),
      regions_(module.registers_memory ? nullptr : make_regions()),
      pin_([this](MutableBytes memory) { return domain().register_memory(memory); }) {
    if (domain_ != nullptr) {
        domain_->on_shortage(unpin_idle_memory);
    }
    if (regions_ != nullptr) {
        duties_.emplace(ProcessDuties::Actions{.in_child = [this] { regions_->start_afresh(); }});
    }
    if (!offer_.cached_registration_cost || offer_.resources.empty()) {
        return;
    }
    auto cache = attempt([&] { return std::make_unique<RegistrationCache>(pin_); });
    if (!cache) {
        log::diag("{} keeps no registrations: {}", offer_.domain, cache.error().message);
        return;
    }
    cache_ = std::move(*cache);
    duties_.emplace(ProcessDuties::Actions{
        // libibverbs hides pinned pages from a child, with whatever else lies in them.
        .before_fork = [this] { cache_->clear(); },
        // A child that closed it would unpin what its parent is sending from.
        .in_child = [this] { cache_.release()->stop_in_child(); }});
}

uct_md_h MemoryDomain::open(const Module& module, Offer offer,
                            std::unique_ptr<wire::Domain> opened) {
    // Fork handlers run in reverse order of registration. Creating the registry first makes a fork
    // take its lock after that of ProcessDuties, in the same order as an exit.
    Domains& domains = Domains::instance();
    const auto domain = std::make_shared<MemoryDomain>(module, std::move(offer), std::move(opened));
    domains.add(domain.get(), domain);
    return reinterpret_cast<uct_md_h>(domain.get());
}

void MemoryDomain::close() {
    Domains::instance().remove(this);
}

MemoryDomain& MemoryDomain::of(const wire::Domain& domain) {
    const auto owner = Domains::instance().find_if([&](MemoryDomain& each) {
        const std::lock_guard lock(each.mutex_);
        return each.domain_.get() == &domain;
    });
    if (owner == nullptr) {
        fail(UCS_ERR_INVALID_PARAM, "the interface's memory domain has been closed");
    }
    return *owner;
}

/// All HCAs share the process's locked-memory limit, so every domain's cache is emptied.
void MemoryDomain::unpin_idle_memory() noexcept {
    Domains::instance().for_each([](MemoryDomain& each) {
        if (each.cache_) {
            each.cache_->clear();
        }
    });
}

wire::Domain& MemoryDomain::domain() {
    const std::lock_guard lock(mutex_);
    if (domain_ == nullptr) {
        domain_ = value_or_fail(module_.provider().open_domain(offer_.domain));
        domain_->on_shortage(unpin_idle_memory);
    }
    return *domain_;
}

uct_md_attr_t MemoryDomain::attributes() const {
    uct_md_attr_t attributes{.cap = {.max_reg = std::numeric_limits<std::size_t>::max(),
                                     .flags = UCT_MD_FLAG_REG,
                                     .reg_mem_types = UCS_BIT(UCS_MEMORY_TYPE_HOST),
                                     .access_mem_types = UCS_BIT(UCS_MEMORY_TYPE_HOST)}};
    if (module_.registers_memory) {
        attributes.cap.flags |= UCT_MD_FLAG_NEED_MEMH;
        // As stock's `ib`, which lacks UCT_MD_FLAG_ALLOC too.
        attributes.cap.max_alloc = std::numeric_limits<std::size_t>::max();
        attributes.reg_cost = (cache_ ? offer_.cached_registration_cost : std::nullopt)
                                  .value_or(verbs_registration_cost);
        attributes.rkey_packed_size = sizeof verbs_packed_key;
    } else {
        attributes.cap.flags |= UCT_MD_FLAG_NEED_RKEY | invalidation_flags();
        attributes.reg_cost = udp_registration_cost;
        attributes.rkey_packed_size = sizeof(rma::Key);
    }
    copy_text(attributes.component_name, module_.component);
    std::memset(&attributes.local_cpus, 0xff, sizeof attributes.local_cpus);
    attributes.local_cpus = offer_.local_cpus.value_or(attributes.local_cpus);
    return attributes;
}

void MemoryDomain::check_transport(const char* name) const {
    if (name == nullptr || name != module_.transport) {
        fail(UCS_ERR_NO_DEVICE, "this memory domain has no transport {:?}, only {}", name ?: "",
             module_.transport);
    }
}

uct_iface_h MemoryDomain::open_interface(uct_worker_h worker, const uct_iface_params_t& params,
                                         const Settings& settings,
                                         const UcpInterfaces::Entries* others) {
    if ((params.field_mask & UCT_IFACE_PARAM_FIELD_OPEN_MODE) == 0 ||
        (params.open_mode & UCT_IFACE_OPEN_MODE_DEVICE) == 0) {
        fail(UCS_ERR_INVALID_PARAM, "{} opens only with UCT_IFACE_OPEN_MODE_DEVICE",
             module_.transport);
    }
    check_transport(params.mode.device.tl_name);
    const std::string_view device = params.mode.device.dev_name ?: "";
    if (std::none_of(resources().begin(), resources().end(),
                     [&](const auto& each) { return each.dev_name == device; })) {
        fail(UCS_ERR_NO_DEVICE, "{} has no usable device {:?} in this memory domain",
             module_.transport, device);
    }
    const auto role = &module_ == &udp_module ? udp_offer::role_of(worker, device, others, settings)
                                              : udp_offer::Role();
    if (!role) {
        return idle_interface();
    }
    Result<uct_iface_h> opened = attempt([&]() -> uct_iface_h {
        return new Interface(domain(), regions_, module_.transport, worker, params, settings,
                             *role);
    });
    if (!opened && role->is_optional) {
        udp_offer::explain_absence(opened.error().message);
        return idle_interface();
    }
    return value_or_fail(std::move(opened));
}

uct_mem_h MemoryDomain::register_memory(MutableBytes memory, unsigned flags) {
    if (has_remote_keys()) {
        // Newer UCP uses a registration for rendezvous whatever access it has asked for.
        flags |= is_beside_ucp_ ? UCT_MD_MEM_ACCESS_RMA : 0;
        return reinterpret_cast<uct_mem_h>(
            regions_->add(memory, {.read = (flags & UCT_MD_MEM_ACCESS_REMOTE_GET) != 0,
                                   .write = (flags & UCT_MD_MEM_ACCESS_REMOTE_PUT) != 0}));
    }
    UserMemory::Ref handle =
        cache_ && !memory.empty() ? cache_->covering(memory) : new UserMemory(memory, pin_);
    return handle.detach();
}

void MemoryDomain::deregister_memory(uct_mem_h handle) const {
    if (has_remote_keys()) {
        regions_->remove(rma::Key{reinterpret_cast<std::uintptr_t>(handle)});
    } else {
        intrusive_ptr_release(static_cast<UserMemory*>(handle));
    }
}

void MemoryDomain::pack_key(uct_mem_h handle, void* buffer) const {
    append(
        static_cast<std::byte*>(buffer),
        bytes_of(has_remote_keys() ? reinterpret_cast<std::uintptr_t>(handle) : verbs_packed_key));
}

void MemoryDomain::allocate(std::size_t size, unsigned flags, uct_allocated_memory_t& memory) {
    void* pages = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED) {
        fail(size == 0 ? UCS_ERR_INVALID_PARAM : UCS_ERR_NO_MEMORY, "cannot allocate {} bytes",
             size);
    }
    const auto unmap = [size](void* address) { munmap(address, size); };
    std::unique_ptr<void, decltype(unmap)> mapping(pages, unmap);
    memory.memh = register_memory({static_cast<std::byte*>(pages), size}, flags);
    memory.address = mapping.release();
    memory.length = size;
    memory.method = UCT_ALLOC_METHOD_MMAP;
    memory.mem_type = UCS_MEMORY_TYPE_HOST;
    memory.md = reinterpret_cast<uct_md_h>(this);
}

void MemoryDomain::free(const uct_allocated_memory_t& memory) const {
    deregister_memory(memory.memh);
    munmap(memory.address, memory.length);
}

}  // namespace ucshim::transport
