// ucs_conn_match_*. The ConnMatch lives where upstream has its hash table.

#include "containers/conn_match.hpp"

#include <ucs/datastruct/conn_match.h>

#include <array>

#include "base/guard.hpp"
#include "containers.hpp"

using namespace ucshim;
using namespace ucshim::abi;

namespace {

using Queue = ConnMatch::Queue;
static_assert(same_value(Queue::expected, UCS_CONN_MATCH_QUEUE_EXP) &&
              same_value(Queue::unexpected, UCS_CONN_MATCH_QUEUE_UNEXP) &&
              same_value(Queue::any, UCS_CONN_MATCH_QUEUE_ANY));

ConnMatch& ours(ucs_conn_match_ctx_t* context) {
    return object_in<ConnMatch>(&context->hash);
}

ConnMatch::Element& ours(ucs_conn_match_elem_t* elem) {
    return object_in<ConnMatch::Element>(elem);
}

ucs_conn_match_elem_t* theirs(ConnMatch::Element* element) {
    return reinterpret_cast<ucs_conn_match_elem_t*>(element);
}

Bytes key(const ucs_conn_match_ctx_t* context, const void* address) {
    return bytes_at(address, context->address_length);
}

Queue single_queue(ucs_conn_match_queue_type_t type, const char* function) {
    require(type < UCS_CONN_MATCH_QUEUE_LAST, function, "the queue must be EXP or UNEXP");
    return static_cast<Queue>(type);
}

void log_leftovers(ucs_conn_match_ctx_t* context) {
    ours(context).for_each_queue([&](Bytes address, Queue queue) {
        std::array<char, 128> text{};
        log::diag("{} connections to {} were never removed",
                  queue == Queue::expected ? "expected" : "unexpected",
                  context->ops.address_str(context, address.data(), text.data(), text.size()));
    });
}

}  // namespace

extern "C" {

void ucs_conn_match_init(ucs_conn_match_ctx_t* context, size_t address_length,
                         ucs_conn_sn_t max_conn_sn, const ucs_conn_match_ops_t* ops) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_init, context, address_length, max_conn_sn, ops);
    *context = {.max_conn_sn = max_conn_sn, .address_length = address_length, .ops = *ops};
    new (&ours(context)) ConnMatch(address_length, max_conn_sn,
                                   reinterpret_cast<ConnMatch::NumberOf>(ops->get_conn_sn));
}

void ucs_conn_match_cleanup(ucs_conn_match_ctx_t* context) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_cleanup, context);
    if (context->ops.purge_cb != nullptr) {
        ours(context).cleanup([context](Bytes, Queue, ConnMatch::Element& element) {
            context->ops.purge_cb(context, theirs(&element));
        });
    } else if (log::enabled(log::Level::diag)) {
        log_leftovers(context);
    }
    ours(context).~ConnMatch();
}

// Without memory for a new peer, its connection goes unmatched, as one past the limit does.
ucs_conn_sn_t ucs_conn_match_get_next_sn(ucs_conn_match_ctx_t* context, const void* address) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_get_next_sn, context, address);
    return guard_or(context->max_conn_sn,
                    [&] { return ours(context).next_number(key(context, address)); });
}

int ucs_conn_match_insert(ucs_conn_match_ctx_t* context, const void* address, ucs_conn_sn_t conn_sn,
                          ucs_conn_match_elem_t* elem, ucs_conn_match_queue_type_t type) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_insert, context, address, conn_sn, elem, type);
    const Queue queue = single_queue(type, __func__);
    return guard_or(false, [&] {
        return ours(context).insert(key(context, address), conn_sn, ours(elem), queue);
    });
}

ucs_conn_match_elem_t* ucs_conn_match_get_elem(ucs_conn_match_ctx_t* context, const void* address,
                                               ucs_conn_sn_t conn_sn,
                                               ucs_conn_match_queue_type_t type, int take) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_get_elem, context, address, conn_sn, type, take);
    const auto queue = static_cast<Queue>(type);
    return theirs(take != 0 ? ours(context).take(key(context, address), conn_sn, queue)
                            : ours(context).find(key(context, address), conn_sn, queue));
}

void ucs_conn_match_remove_elem(ucs_conn_match_ctx_t* context, ucs_conn_match_elem_t* elem,
                                ucs_conn_match_queue_type_t type) {
    UCSHIM_OURS_OR_STOCK(matching, ucs_conn_match_remove_elem, context, elem, type);
    const Bytes address = key(context, context->ops.get_address(elem));
    require(ours(context).remove(address, ours(elem), single_queue(type, __func__)), __func__,
            "the connection is not in that queue");
}

}  // extern "C"
