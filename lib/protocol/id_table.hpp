#pragma once

#include <vector>

#include "protocol/table_entry.hpp"

namespace ucshim::protocol {

/// Gives out connection ids, and finds a connection by its id with one load.
///
/// Stock's packets carry nothing else to tell a connection from an earlier one. So ids count on
/// through all 24 bits from a random start, and the low bits pick the slot.
class IdTable {
public:
    /// By default a quarter of the ids, so that none is reused soon.
    explicit IdTable(std::uint32_t first_id, std::size_t max_size = 1 << 22)
        : next_id_(first_id), max_size_(max_size), slots_(16) {}

    std::size_t size() const { return size_; }
    bool is_full() const { return size_ == max_size_; }

    TableEntry* find(ConnectionId id) const {
        TableEntry* entry = slots_[index(id)];
        return entry != nullptr && entry->id_ == id ? entry : nullptr;
    }

    /// Gives the entry an id. Fails if the table is full.
    void add(TableEntry& entry);
    void remove(TableEntry& entry);
    /// Packets for `former` go to `successor` from now on, and `former` has no id.
    void replace(TableEntry& former, TableEntry& successor);

    /// `visit` may remove the entry that it is shown.
    void for_each(const auto& visit) const {
        for (TableEntry* entry : slots_) {
            if (entry != nullptr) {
                visit(*entry);
            }
        }
    }

private:
    std::size_t index(ConnectionId id) const {
        return static_cast<std::size_t>(id) & (slots_.size() - 1);
    }
    void place(TableEntry& entry, ConnectionId id);
    void grow();

    std::uint32_t next_id_;
    std::size_t max_size_;
    std::size_t size_ = 0;
    std::vector<TableEntry*> slots_;
};

}  // namespace ucshim::protocol
