#include "containers/conn_match.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <boost/pool/pool.hpp>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cassert>
#include <utility>

namespace ucshim {
namespace {

/// Inline, because a call to memcmp would cost as much as the rest of a lookup.
bool same_bytes(const std::byte* one, const std::byte* other, std::size_t length) {
    using Word = std::uint64_t;
    if (length < sizeof(Word)) [[unlikely]] {
        return std::equal(one, one + length, other);
    }
    const auto differ = [&](std::size_t at) {
        return load<Word>(one + at) != load<Word>(other + at);
    };
    const std::size_t last = length - sizeof(Word);
    for (std::size_t at = 0; at < last; at += sizeof(Word)) {
        if (differ(at)) {
            return false;
        }
    }
    return !differ(last);
}

}  // namespace

/// One queue of a peer: a ring, oldest first.
class ConnMatch::Fifo {
public:
    Element* oldest() const { return oldest_; }

    Element* after(const Element& element) const {
        auto* const next = reinterpret_cast<Element*>(element.link_.next);
        return next == oldest_ ? nullptr : next;
    }

    void push(Element& element) {
        if (oldest_ == nullptr) {
            element.link_.start_ring();
            oldest_ = &element;
        } else {
            element.link_.attach_before(oldest_->link_);
        }
    }

    void remove(Element& element) {
        if (element.link_.alone()) {
            oldest_ = nullptr;
            return;
        }
        if (&element == oldest_) {
            oldest_ = after(element);
        }
        element.link_.detach();
    }

private:
    Element* oldest_ = nullptr;
};

/// Finds an element by number in a queue of any length. A long queue gets a hash index until it
/// empties. The indexes are kept here, so that a peer needs no field for one.
class ConnMatch::Finder {
public:
    explicit Finder(NumberOf number_of) : number_of_(number_of) {}

    /// Before the element joins the queue.
    void add(const Fifo& fifo, Number number, Element& element) {
        if (!indexes_.empty() || is_long(fifo)) [[unlikely]] {
            add_to_index(fifo, number, element);
        }
    }

    Element* find(const Fifo& fifo, Number number) const {
        Element* const oldest = fifo.oldest();
        // The index, if there is one, saves calling `get_conn_sn`.
        if (oldest == nullptr || (indexes_.empty() && number_of_(oldest) == number)) [[likely]] {
            return oldest;
        }
        return search(fifo, number);
    }

    void remove(const Fifo& fifo, const Element& element) {
        if (!indexes_.empty()) [[unlikely]] {
            remove_from_index(fifo, element);
        }
    }

private:
    static constexpr int longest_scan = 16;

    struct Index {
        void add(Number number, Element& element) {
            has_twins |= !oldest.emplace(number, &element).second;
        }
        Element* find(Number number) const {
            const auto found = oldest.find(number);
            return found == oldest.end() ? nullptr : found->second;
        }

        boost::unordered_flat_map<Number, Element*> oldest;
        bool has_twins = false;
    };

    static bool is_long(const Fifo& fifo) {
        const Element* element = fifo.oldest();
        for (int steps = 0; element != nullptr && steps < longest_scan; ++steps) {
            element = fifo.after(*element);
        }
        return element != nullptr;
    }

    [[gnu::noinline]] void add_to_index(const Fifo& fifo, Number number, Element& element) {
        auto found = indexes_.find(&fifo);
        if (found == indexes_.end()) {
            if (!is_long(fifo)) {
                return;
            }
            Index index;
            for (Element* each = fifo.oldest(); each != nullptr; each = fifo.after(*each)) {
                index.add(number_of_(each), *each);
            }
            found = indexes_.emplace(&fifo, std::move(index)).first;
        }
        found->second.add(number, element);
    }

    [[gnu::noinline]] Element* search(const Fifo& fifo, Number number) const {
        if (const auto found = indexes_.find(&fifo); found != indexes_.end()) {
            return found->second.find(number);
        }
        Element* element = fifo.oldest();
        while (element != nullptr && number_of_(element) != number) {
            element = fifo.after(*element);
        }
        return element;
    }

    /// Drops an index that is no longer true, or whose queue is about to be empty.
    [[gnu::noinline]] void remove_from_index(const Fifo& fifo, const Element& element) {
        const auto found = indexes_.find(&fifo);
        if (found == indexes_.end()) {
            return;
        }
        Index& index = found->second;
        const Number number = number_of_(&element);
        if (index.has_twins || index.find(number) != &element || index.oldest.size() == 1) {
            indexes_.erase(found);
        } else {
            index.oldest.erase(number);
        }
    }

    NumberOf number_of_;
    boost::unordered_flat_map<const Fifo*, Index> indexes_;
};

/// The address follows it in memory.
struct ConnMatch::Peer {
    const std::byte* address() const { return reinterpret_cast<const std::byte*>(this + 1); }
    Fifo& fifo(Queue queue) { return fifos[static_cast<std::size_t>(queue)]; }

    /// The element, and the queue that it is in.
    std::pair<Element*, Fifo*> find(Number number, Queue queue, const Finder& finder) {
        Fifo* searched = &fifo(queue == Queue::any ? Queue::expected : queue);
        Element* element = finder.find(*searched, number);
        if (element == nullptr && queue == Queue::any) {
            searched = &fifo(Queue::unexpected);
            element = finder.find(*searched, number);
        }
        return {element, searched};
    }

    bool is_blank() const {
        return counter == 0 && fifos[0].oldest() == nullptr && fifos[1].oldest() == nullptr;
    }

    Number counter = 0;
    std::array<Fifo, 2> fifos;
};

/// Peers are contiguous, in order of creation, so that many fit the CPU cache.
class ConnMatch::Peers {
public:
    Peers(std::size_t address_length, NumberOf number_of)
        : finder(number_of),
          length_(address_length),
          memory_(sizeof(Peer) + address_length, first_block, largest_block),
          set_(0, ByAddress{address_length}, ByAddress{address_length}) {}

    const auto& all() const { return set_; }

    Peer* find(Bytes address) const {
        assert(address.size() == length_);
        const auto found = set_.find(address.data());
        return found == set_.end() ? nullptr : *found;
    }

    Peer& find_or_make(Bytes address) {
        Peer* const peer = find(address);
        return *(recent_ = peer != nullptr ? peer : make(address));
    }

    /// The peer of the latest numbering or insertion, if it has this address.
    Peer* recent(Bytes address) const {
        const bool is_same =
            recent_ != nullptr && same_bytes(recent_->address(), address.data(), length_);
        return is_same ? recent_ : nullptr;
    }

    [[gnu::noinline]] void forget(Peer& peer) {
        recent_ = nullptr;
        set_.erase(&peer);
        memory_.free(&peer);
    }

    Finder finder;
    bool cleaning = false;  // Peers stay while they are being iterated over.

private:
    static constexpr std::size_t first_block = 16;
    static constexpr std::size_t largest_block = 4096;

    /// Hashes and compares peers and bare addresses alike, so that a lookup builds no key.
    struct ByAddress {
        using is_transparent = void;
        using is_avalanching = void;

        static const std::byte* key(const std::byte* address) { return address; }
        static const std::byte* key(const Peer* peer) { return peer->address(); }

        std::size_t operator()(const auto* one) const { return XXH3_64bits(key(one), length); }
        bool operator()(const auto* one, const auto* other) const {
            return same_bytes(key(one), key(other), length);
        }

        std::size_t length;
    };

    [[gnu::noinline]] Peer* make(Bytes address) {
        const auto give_back = [this](void* place) { memory_.free(place); };
        std::unique_ptr<void, decltype(give_back)> place(memory_.malloc(), give_back);
        if (place == nullptr) {
            throw std::bad_alloc();
        }
        auto* const peer = new (place.get()) Peer;
        append(reinterpret_cast<std::byte*>(peer + 1), address);
        set_.insert(peer);
        return static_cast<Peer*>(place.release());
    }

    std::size_t length_;
    /// A connection is usually inserted just after it was numbered.
    Peer* recent_ = nullptr;
    boost::pool<> memory_;
    boost::unordered_flat_set<Peer*, ByAddress, ByAddress> set_;
};

ConnMatch::ConnMatch(std::size_t address_length, Number limit, NumberOf number_of) noexcept
    : address_length_(address_length), limit_(limit), number_of_(number_of) {}

ConnMatch::~ConnMatch() = default;

[[gnu::flatten]] ConnMatch::Number ConnMatch::next_number(Bytes address) {
    Number& counter = peer_at(address).counter;
    return counter == limit_ ? limit_ : counter++;
}

void ConnMatch::give_back(Bytes address, Number number) noexcept {
    if (Peer* peer = find_peer(address); peer != nullptr && peer->counter == number + 1) {
        peer->counter = number;
        forget_if_blank(*peer);
    }
}

void ConnMatch::skip_past(Bytes address, Number number) {
    Number& counter = peer_at(address).counter;
    counter = std::max(counter, number < limit_ ? number + 1 : limit_);
}

[[gnu::flatten]] bool ConnMatch::insert(Bytes address, Number number, Element& element,
                                        Queue queue) {
    assert(queue != Queue::any);
    if (number == limit_) {
        return false;
    }
    Peer* const recent = peers_ == nullptr ? nullptr : peers_->recent(address);
    Fifo& fifo = (recent != nullptr ? *recent : peer_at(address)).fifo(queue);
    peers_->finder.add(fifo, number, element);
    fifo.push(element);
    return true;
}

[[gnu::flatten]] ConnMatch::Element* ConnMatch::find(Bytes address, Number number,
                                                     Queue queue) const noexcept {
    Peer* const peer = number == limit_ ? nullptr : find_peer(address);
    return peer == nullptr ? nullptr : peer->find(number, queue, peers_->finder).first;
}

[[gnu::flatten]] ConnMatch::Element* ConnMatch::take(Bytes address, Number number,
                                                     Queue queue) noexcept {
    Peer* const peer = number == limit_ ? nullptr : find_peer(address);
    if (peer == nullptr) {
        return nullptr;
    }
    const auto [element, fifo] = peer->find(number, queue, peers_->finder);
    if (element != nullptr) {
        unlink(*fifo, *element);
        forget_if_blank(*peer);
    }
    return element;
}

bool ConnMatch::remove(Bytes address, Element& element, Queue queue) noexcept {
    assert(queue != Queue::any);
    Peer* const peer = find_peer(address);
    if (peer == nullptr || peer->fifo(queue).oldest() == nullptr) {
        return false;
    }
    unlink(peer->fifo(queue), element);
    forget_if_blank(*peer);
    return true;
}

void ConnMatch::cleanup(const Purge& purge) {
    for_each_queue([&](Bytes address, Queue queue) {
        peers_->cleaning = true;
        Fifo& fifo = find_peer(address)->fifo(queue);
        while (Element* const element = fifo.oldest()) {
            unlink(fifo, *element);
            purge(address, queue, *element);
        }
    });
    peers_.reset();
}

void ConnMatch::for_each_queue(const std::function<void(Bytes, Queue)>& visit) const {
    if (peers_ == nullptr) {
        return;
    }
    for (Peer* const peer : peers_->all()) {
        for (const Queue queue : {Queue::expected, Queue::unexpected}) {
            if (peer->fifo(queue).oldest() != nullptr) {
                visit({peer->address(), address_length_}, queue);
            }
        }
    }
}

std::size_t ConnMatch::peer_count() const noexcept {
    return peers_ == nullptr ? 0 : peers_->all().size();
}

ConnMatch::Peer* ConnMatch::find_peer(Bytes address) const noexcept {
    return peers_ == nullptr ? nullptr : peers_->find(address);
}

ConnMatch::Peer& ConnMatch::peer_at(Bytes address) {
    if (peers_ == nullptr) [[unlikely]] {
        make_table();
    }
    return peers_->find_or_make(address);
}

void ConnMatch::make_table() {
    peers_ = std::make_unique<Peers>(address_length_, number_of_);
}

void ConnMatch::unlink(Fifo& fifo, Element& element) noexcept {
    peers_->finder.remove(fifo, element);
    fifo.remove(element);
}

void ConnMatch::forget_if_blank(Peer& peer) noexcept {
    if (peer.is_blank() && !peers_->cleaning) {
        peers_->forget(peer);
    }
}

}  // namespace ucshim
