// Memory domains and what they list.

#include "transport/memory_domain.hpp"

#include "dispatch.hpp"
#include "stock/layouts.hpp"
#include "stock/old_abi.hpp"
#include "transport/takeover.hpp"

using namespace ucshim;
using transport::MemoryDomain;

extern "C" {

void uct_md_close(uct_md_h md) {
    MemoryDomain* ours = MemoryDomain::from(md);
    return ours != nullptr ? ours->close() : UCSHIM_FORWARD(uct_md_close, md);
}

ucs_status_t uct_md_query(uct_md_h md, uct_md_attr_t* md_attr) {
    if (const MemoryDomain* ours = MemoryDomain::from(md)) {
        stock::write_in_stock_layout(ours->attributes(), md_attr);
        return UCS_OK;
    }
    return UCSHIM_FORWARD(uct_md_query, md, md_attr);
}

ucs_status_t uct_md_query_v2(uct_md_h md, void* md_attr) {
    const MemoryDomain* ours = MemoryDomain::from(md);
    if (ours == nullptr) {
        return UCSHIM_FORWARD(uct_md_query_v2, md, md_attr);
    }
    return status_of([&] { stock::write_domain_attributes(ours->attributes(), md_attr); });
}

ucs_status_t uct_md_query_tl_resources(uct_md_h md, uct_tl_resource_desc_t** resources_p,
                                       unsigned* num_resources_p) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_md_query_tl_resources, md, resources_p, num_resources_p);
    }
    return guard([&] {
        const MemoryDomain* ours = MemoryDomain::from(md);
        return abi::give_list(
            ours != nullptr ? ours->resources() : transport::takeover::md_query_tl_resources(md),
            resources_p, num_resources_p);
    });
}

void uct_release_tl_resource_list(uct_tl_resource_desc_t* resources) {
    if (stock::passes_through()) {
        return UCSHIM_FORWARD(uct_release_tl_resource_list, resources);
    }
    delete[] resources;
}

}  // extern "C"
