#include "transport/takeover.hpp"

#include <unistd.h>

#include <algorithm>
#include <atomic>

#include "base/log.hpp"
#include "base/text.hpp"
#include "stock/old_abi.hpp"
#include "stock/registry.hpp"
#include "stock/stock.hpp"
#include "stock/variables.hpp"
#include "transport/udp_offer.hpp"
#include "wire/verbs/hca_domain.hpp"

namespace ucshim::transport::takeover {
namespace {

/// The ports that we took from one of stock's domains, and the HCA that we opened to examine them.
/// Opening one takes milliseconds, so it stays open for the twin.
class Survey {
public:
    Survey() = default;
    Survey(Offer offer, std::unique_ptr<wire::Domain> hca)
        : offer_(std::move(offer)), hca_(hca.release()) {}
    Survey(const Survey&) = delete;
    Survey& operator=(const Survey&) = delete;
    ~Survey() { take_hca(); }

    const Offer& offer() const { return offer_; }

    /// Null from the second call on, and in a forked child, which may neither use nor close it.
    std::unique_ptr<wire::Domain> take_hca() {
        return std::unique_ptr<wire::Domain>(getpid() == opener_ ? hca_.exchange(nullptr)
                                                                 : nullptr);
    }

private:
    const Offer offer_{};
    std::atomic<wire::Domain*> hca_ = nullptr;
    const pid_t opener_ = getpid();
};

/// The latest survey of each of stock's domains, by the domain's name.
using Surveys = stock::Registry<Survey, std::string>;

/// UCP drops a component's domains beyond this many, by default.
constexpr std::size_t max_component_domains = 16;

std::string twin_name(std::size_t index) {
    return fmt::format("ucshim{}", index);
}

bool is_ud_verbs_on(const uct_tl_resource_desc_t& resource, std::string_view device) {
    return resource.tl_name == verbs_module.transport && resource.dev_name == device;
}

/// Stock's domains that have a twin: all of `ib`'s, or none.
std::vector<uct_md_resource_desc_t> twinned_domains(uct_component_h component) {
    const auto query = [&](uct_component_attr_t attributes) {
        const ucs_status_t status = UCSHIM_STOCK(uct, uct_component_query)(component, &attributes);
        return status == UCS_OK ? attributes : uct_component_attr_t{};
    };
    if (query({UCT_COMPONENT_ATTR_FIELD_NAME}).name != verbs_module.component ||
        !stock::read_configuration(Transports::none).settings().replace_ud_verbs) {
        return {};
    }
    const unsigned count = query({UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT}).md_resource_count;
    if (2 * count > max_component_domains) {
        log::diag("stock UCX keeps ud_verbs: {} devices leave no room for our memory domains",
                  count);
        return {};
    }
    std::vector<uct_md_resource_desc_t> domains(count);
    query({.field_mask = UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES, .md_resources = domains.data()});
    return domains;
}

Resources stock_resources(uct_md_h domain) {
    uct_tl_resource_desc_t* list = nullptr;
    unsigned count = 0;
    if (const auto status = UCSHIM_STOCK(uct, uct_md_query_tl_resources)(domain, &list, &count)) {
        fail(status, "stock UCX could not list the transports of a memory domain");
    }
    Resources resources(list, list + count);
    UCSHIM_STOCK(uct, uct_release_tl_resource_list)(list);
    return resources;
}

/// Stock reports a registration cost of 16 us plus a term for each byte; with a cache, a flat few
/// hundred ns; with on-demand paging, a flat 10 ns. From 1.16 the cache is UCP's, and covers us
/// too.
bool shows_cache(ucs_linear_func_t registration_cost) {
    return registration_cost.m == 0 && registration_cost.c > 10e-9 && registration_cost.c < 1e-6;
}

/// Starting from stock's list keeps its port filters, and its facts about the topology.
std::shared_ptr<Survey> survey(uct_md_h domain, std::string_view name) {
    const Resources resources = stock_resources(domain);
    if (std::ranges::none_of(
            resources, [](const auto& each) { return each.tl_name == verbs_module.transport; })) {
        return std::make_shared<Survey>();
    }
    const Settings settings = stock::read_configuration(verbs_module.settings).settings();
    auto hca = value_or_fail(verbs_module.provider().open_domain(name));
    auto ports = value_or_fail(static_cast<wire::verbs::HcaDomain&>(*hca).ports(settings));

    Offer offer{.domain = std::string(name)};
    for (const wire::Device& port : verbs_module.usable_among(std::move(ports))) {
        std::ranges::copy_if(resources, std::back_inserter(offer.resources),
                             [&](const auto& each) { return is_ud_verbs_on(each, port.name); });
    }
    if (offer.resources.empty()) {
        return std::make_shared<Survey>();
    }
    uct_md_attr_t attributes{};
    if (stock::query_domain(domain, attributes) == UCS_OK) {
        offer.local_cpus = attributes.local_cpus;
        if (shows_cache(attributes.reg_cost) && !settings.verbs.has_cache_limit()) {
            offer.cached_registration_cost = attributes.reg_cost;
        }
    }
    return std::make_shared<Survey>(std::move(offer), std::move(hca));
}

/// A value that we refuse leaves the matter to stock, which fails only if the job uses its ud_verbs
/// and refuses the value too. The user hears of it once, however many HCAs there are.
void explain_failed_survey(const char* name, const Error& error) {
    static constinit std::atomic<bool> has_warned = false;
    if (error.status == UCS_ERR_INVALID_PARAM && !has_warned.exchange(true)) {
        log::warn("stock UCX keeps ud_verbs: {}", error.message);
    } else {
        log::diag("stock UCX keeps ud_verbs on {}: {}", name, error.message);
    }
}

ucs_status_t open_and_survey(uct_component_h component, const char* name,
                             const uct_md_config_t* config, uct_md_h& domain) {
    const ucs_status_t status = UCSHIM_STOCK(uct, uct_md_open)(component, name, config, &domain);
    auto result = std::make_shared<Survey>();
    if (status == UCS_OK) {
        if (const auto outcome = attempt([&] { result = survey(domain, name); }); !outcome) {
            explain_failed_survey(name, outcome.error());
        }
    }
    Surveys::instance().add(name, std::move(result));
    return status;
}

uct_md_h open_twin(uct_component_h component, const char* name, const uct_md_config_t* config) {
    uct_md_h original = nullptr;
    if (Surveys::instance().find(name) == nullptr &&
        open_and_survey(component, name, config, original) == UCS_OK) {
        UCSHIM_STOCK(uct, uct_md_close)(original);
    }
    const std::shared_ptr<Survey> latest = Surveys::instance().find(name);
    return MemoryDomain::open(verbs_module, latest->offer(), latest->take_hca());
}

}  // namespace

ucs_status_t component_query(uct_component_h component, uct_component_attr_t& attributes) {
    const bool wants_count = attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_MD_RESOURCE_COUNT;
    const bool wants_names = attributes.field_mask & UCT_COMPONENT_ATTR_FIELD_MD_RESOURCES;
    const ucs_status_t status = UCSHIM_STOCK(uct, uct_component_query)(component, &attributes);
    if (status != UCS_OK || !(wants_count || wants_names)) {
        return status;
    }
    const std::size_t twins = twinned_domains(component).size();
    if (wants_count) {
        attributes.md_resource_count += twins;
    }
    for (std::size_t index = 0; wants_names && index < twins; ++index) {
        copy_text(attributes.md_resources[twins + index].md_name, twin_name(index));
    }
    return UCS_OK;
}

ucs_status_t md_open(uct_component_h component, const char* name, const uct_md_config_t* config,
                     uct_md_h& domain) {
    const auto originals = twinned_domains(component);
    for (std::size_t index = 0; index < originals.size(); ++index) {
        if (name == twin_name(index)) {
            domain = open_twin(component, originals[index].md_name, config);
            return UCS_OK;
        }
    }
    return originals.empty() ? UCSHIM_STOCK(uct, uct_md_open)(component, name, config, &domain)
                             : open_and_survey(component, name, config, domain);
}

Resources md_query_tl_resources(uct_md_h domain) {
    Resources resources = stock_resources(domain);
    std::ranges::for_each(resources, udp_offer::note_stock_resource);
    std::erase_if(resources, [](const uct_tl_resource_desc_t& resource) {
        const auto lists_it = [&](const Survey& survey) {
            return std::ranges::any_of(survey.offer().resources, [&](const auto& ours) {
                return is_ud_verbs_on(resource, ours.dev_name);
            });
        };
        return Surveys::instance().find_if(lists_it) != nullptr;
    });
    return resources;
}

}  // namespace ucshim::transport::takeover
