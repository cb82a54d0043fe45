#pragma once

#include "transport/memory_domain.hpp"

/// How our ud_verbs takes the place of stock's.
///
/// UCP keeps one local component for each remote memory domain, and a stock peer has UD and RC in
/// one domain. So ours must sit under stock's `ib` component, which can unpack RC's keys. Each
/// domain there gets a twin of ours, "ucshim0" and so on. The twin lists the ud_verbs ports that
/// stock UCX found and that we can serve, and stock's domain stops listing those.
///
/// These replace stock's calls of the same name, for all of its components.
namespace ucshim::transport::takeover {

ucs_status_t component_query(uct_component_h component, uct_component_attr_t& attributes);

ucs_status_t md_open(uct_component_h component, const char* name, const uct_md_config_t* config,
                     uct_md_h& domain);

Resources md_query_tl_resources(uct_md_h domain);

}  // namespace ucshim::transport::takeover
