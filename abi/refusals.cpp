// Calls for capabilities that we do not advertise. Stock's definitions would read our handles as
// its own private structs, so we answer first.

#include "dispatch.hpp"
#include "transport/component.hpp"
#include "transport/endpoint.hpp"
#include "transport/interface.hpp"
#include "transport/memory_domain.hpp"

using namespace ucshim;
using namespace ucshim::transport;
using stock::Word;

/// Defines `name`, which returns `refusal` if its first argument is a `Class` of ours. Others go
/// to stock UCX with all six argument registers, whatever this release keeps in them.
#define UCSHIM_REFUSE(name, Class, Handle, refusal)                                            \
    extern "C" decltype(refusal) name(Handle handle, Word b, Word c, Word d, Word e, Word f) { \
        return Class::from(handle) != nullptr ? (refusal)                                      \
                                              : UCSHIM_FORWARD(name, handle, b, c, d, e, f);   \
    }

UCSHIM_REFUSE(uct_cm_config_read, Component, uct_component_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_cm_open, Component, uct_component_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_rkey_ptr, Component, uct_component_h, UCS_ERR_UNSUPPORTED)

UCSHIM_REFUSE(uct_md_detect_memory_type, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_md_is_sockaddr_accessible, MemoryDomain, uct_md_h, 0)
UCSHIM_REFUSE(uct_md_mem_advise, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_md_mem_attach, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_md_mem_elem_pack, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_md_mem_query, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_md_mem_query_v2, MemoryDomain, uct_md_h, UCS_ERR_UNSUPPORTED)

UCSHIM_REFUSE(uct_iface_mem_element_pack, Interface, uct_iface_h, UCS_ERR_UNSUPPORTED)

UCSHIM_REFUSE(uct_ep_get_device_ep, Endpoint, uct_ep_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_ep_invalidate, Endpoint, uct_ep_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_ep_query, Endpoint, uct_ep_h, UCS_ERR_UNSUPPORTED)
UCSHIM_REFUSE(uct_ep_outstanding_purge, Endpoint, uct_ep_h, UCS_ERR_UNSUPPORTED)

/// The same for a call with ten arguments, of which four are on the stack.
#define UCSHIM_REFUSE_SGL(name)                                                               \
    extern "C" ucs_status_t name(uct_ep_h ep, Word b, Word c, Word d, Word e, Word f, Word g, \
                                 Word h, Word i, Word j) {                                    \
        return Endpoint::from(ep) != nullptr                                                  \
                   ? UCS_ERR_UNSUPPORTED                                                      \
                   : UCSHIM_FORWARD(name, ep, b, c, d, e, f, g, h, i, j);                     \
    }

UCSHIM_REFUSE_SGL(uct_ep_get_sgl_zcopy)
UCSHIM_REFUSE_SGL(uct_ep_put_sgl_zcopy)
