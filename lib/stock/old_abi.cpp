#include "stock/old_abi.hpp"

#include <cstddef>

#include "base/bytes.hpp"

// Only stock UCX has these, so our public headers leave them out.
extern "C" {
int ucs_callbackq_add(ucs_callbackq_t* queue, ucs_callback_t callback, void* argument,
                      unsigned flags);
void ucs_callbackq_remove(ucs_callbackq_t* queue, int id);
}

namespace ucshim::stock {
namespace {

/// Under 1.9 all that follows this field of uct_md_attr_t lies one word earlier.
constexpr std::size_t alloc_mem_types_offset = offsetof(uct_md_attr_t, cap.alloc_mem_types);
constexpr std::size_t word_size = sizeof(std::uint64_t);

/// Removes the word at `offset` by moving all later bytes down. The last word is then stale.
template <class Struct>
void remove_word(Struct& value, std::size_t offset) {
    std::byte* const word = reinterpret_cast<std::byte*>(&value) + offset;
    std::memmove(word, word + word_size, sizeof value - offset - word_size);
}

}  // namespace

uct_iface_ops_t to_stock_layout(const uct_iface_ops_t& operations) {
    uct_iface_ops_t table = operations;
    if (is_older_than(11)) {
        remove_word(table, offsetof(uct_iface_ops_t, ep_connect));
        remove_word(table, offsetof(uct_iface_ops_t, ep_am_short_iov));
    }
    return table;
}

ucs_status_t query_domain(uct_md_h domain, uct_md_attr_t& attributes) {
    const ucs_status_t status = UCSHIM_STOCK(uct, uct_md_query)(domain, &attributes);
    if (status == UCS_OK && is_older_than(10)) {
        std::byte* const word = reinterpret_cast<std::byte*>(&attributes) + alloc_mem_types_offset;
        const auto access_mem_type = load<ucs_memory_type_t>(word);
        std::memmove(word + word_size, word,
                     sizeof attributes - alloc_mem_types_offset - word_size);
        attributes.cap.alloc_mem_types = 0;
        attributes.cap.access_mem_types = UCS_BIT(access_mem_type);
    }
    return status;
}

void write_in_stock_layout(const uct_md_attr_t& attributes, void* to) {
    uct_md_attr_t copy = attributes;
    std::size_t size = sizeof copy;
    if (is_older_than(10)) {
        copy.cap.access_mem_types = UCS_MEMORY_TYPE_HOST;  // Our domains serve no other.
        remove_word(copy, alloc_mem_types_offset);
        size -= word_size;
    }
    std::memcpy(to, &copy, size);
}

void finish_removing_callbacks(uct_worker_h worker) {
    if (is_older_than(12)) {
        // Removing any callback at once also removes all that are marked.
        const int id = UCSHIM_STOCK(ucs, ucs_callbackq_add)(
            &worker->progress_q, [](void*) { return 0U; }, nullptr, UCS_CALLBACKQ_FLAG_FAST);
        UCSHIM_STOCK(ucs, ucs_callbackq_remove)(&worker->progress_q, id);
    }
}

}  // namespace ucshim::stock
