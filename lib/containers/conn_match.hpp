#pragma once

#include <cstdint>
#include <functional>
#include <memory>

#include "base/bytes.hpp"
#include "containers/ring.hpp"

namespace ucshim {

/// Pairs our connections with a peer's. Each peer address has a counter that numbers the
/// connections made to it, and two queues of connections that wait for their other half.
///
/// Lookups allocate nothing and take constant time, however many connections share a peer. A peer
/// with empty queues and an unused counter gives its place to the next.
class ConnMatch {
public:
    using Number = std::uint64_t;

    class Element {
        friend ConnMatch;
        RingLink link_;
    };

    enum class Queue {
        expected,    ///< Made by the user.
        unexpected,  ///< Made for a peer's CREQ, and not yet claimed by the user.
        any,         ///< For lookups only: `expected`, then `unexpected`.
    };

    /// Reads the number from the connection that holds an element.
    using NumberOf = Number (*)(const Element*);

    /// Every address has `address_length` bytes. Counters stop at `limit`, a number that stands
    /// for "not matched": it is never inserted and never found.
    ConnMatch(std::size_t address_length, Number limit, NumberOf number_of) noexcept;
    ~ConnMatch();

    Number next_number(Bytes address);

    /// Undoes `next_number`, if `number` is the last that it gave.
    void give_back(Bytes address, Number number) noexcept;

    /// Raises the address's counter above `number`.
    void skip_past(Bytes address, Number number);

    /// Inserts the element, whose number is `number`, unless that is the limit.
    bool insert(Bytes address, Number number, Element& element, Queue queue);

    /// The oldest element with this number, or null.
    Element* find(Bytes address, Number number, Queue queue) const noexcept;

    /// Finds and removes.
    Element* take(Bytes address, Number number, Queue queue) noexcept;

    /// Removes an element from the queue that it is in. False if that queue is empty.
    bool remove(Bytes address, Element& element, Queue queue) noexcept;

    /// Forgets everything. Each element is removed before `purge` sees it, and `purge` may free it
    /// or remove others.
    using Purge = std::function<void(Bytes address, Queue, Element&)>;
    void cleanup(const Purge& purge);

    /// Visits the queues that are not empty, without touching their elements.
    void for_each_queue(const std::function<void(Bytes address, Queue)>& visit) const;

    std::size_t peer_count() const noexcept;

private:
    class Fifo;
    class Finder;
    struct Peer;
    class Peers;

    Peer* find_peer(Bytes address) const noexcept;
    Peer& peer_at(Bytes address);
    [[gnu::noinline]] void make_table();
    void unlink(Fifo& fifo, Element& element) noexcept;
    void forget_if_blank(Peer& peer) noexcept;

    std::unique_ptr<Peers> peers_;  // Null until the first peer.
    std::size_t address_length_;
    Number limit_;
    NumberOf number_of_;
};

}  // namespace ucshim
