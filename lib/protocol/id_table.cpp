#include "protocol/id_table.hpp"

namespace ucshim::protocol {

void IdTable::add(TableEntry& entry) {
    if (is_full()) {
        fail(UCS_ERR_EXCEEDS_LIMIT, "an interface holds at most {} endpoints", max_size_);
    }
    if (size_ >= slots_.size() / 8 * 7) {
        grow();
    }
    ConnectionId id = ConnectionId::none;
    while (id == ConnectionId::none || slots_[index(id)] != nullptr) {
        id = ConnectionId{next_id_++ & layout::destination};
    }
    place(entry, id);
}

void IdTable::replace(TableEntry& former, TableEntry& successor) {
    const ConnectionId id = former.id_;
    if (id == ConnectionId::none) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint to be replaced has no id");
    }
    remove(former);
    remove(successor);
    successor.nonce_ = former.nonce_;
    place(successor, id);
}

void IdTable::place(TableEntry& entry, ConnectionId id) {
    entry.id_ = id;
    slots_[index(id)] = &entry;
    ++size_;
}

void IdTable::remove(TableEntry& entry) {
    if (find(entry.id_) == &entry) {
        slots_[index(entry.id_)] = nullptr;
        --size_;
    }
    entry.id_ = ConnectionId::none;
}

void IdTable::grow() {
    // Ids that differ in their low bits still differ in one bit more.
    for (TableEntry* entry : std::exchange(slots_, std::vector<TableEntry*>(2 * slots_.size()))) {
        if (entry != nullptr) {
            slots_[index(entry->id_)] = entry;
        }
    }
}

}  // namespace ucshim::protocol
