#include "containers/conn_match.hpp"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <boost/unordered/unordered_flat_set.hpp>
#include <cassert>
#include <utility>

namespace ucshim {

/// One queue of a peer: a ring, oldest first. A long one also has an index by number.
class ConnMatch::Line {
public:
    Element* oldest() const { return oldest_; }

    void push(Element& element, Number number, NumberOf number_of) {
        if (oldest_ == nullptr) {
            element.link_.start_ring();
            oldest_ = &element;
            return;
        }
        if (index_ == nullptr && is_long()) {
            index_ = build_index(number_of);
        }
        if (index_ != nullptr) {
            index_->add(number, element);
        }
        element.link_.attach_before(oldest_->link_);
    }

    Element* find(Number number, NumberOf number_of) const {
        if (index_ != nullptr) [[unlikely]] {
            return index_->find(number);
        }
        Element* element = oldest_;
        while (element != nullptr && number_of(element) != number) {
            element = after(*element);
        }
        return element;
    }

    void remove(Element& element, NumberOf number_of) {
        if (index_ != nullptr && !index_->remove(number_of(&element), element)) [[unlikely]] {
            index_.reset();
        }
        if (&element == oldest_) {
            oldest_ = after(element);
        }
        element.link_.detach();
    }

private:
    static constexpr int longest_scan = 16;

    /// The oldest element of each number.
    class Index {
    public:
        void add(Number number, Element& element) {
            has_twins_ |= !elements_.emplace(number, &element).second;
        }

        Element* find(Number number) const {
            const auto found = elements_.find(number);
            return found == elements_.end() ? nullptr : found->second;
        }

        /// Returns whether the index is still true and of use.
        bool remove(Number number, const Element& element) {
            return !has_twins_ && find(number) == &element && elements_.erase(number) != 0 &&
                   !elements_.empty();
        }

    private:
        boost::unordered_flat_map<Number, Element*> elements_;
        bool has_twins_ = false;
    };

    Element* after(const Element& element) const {
        auto* const next = reinterpret_cast<Element*>(element.link_.next);
        return next == oldest_ ? nullptr : next;
    }

    bool is_long() const {
        const Element* element = oldest_;
        for (int steps = 0; element != nullptr && steps < longest_scan; ++steps) {
            element = after(*element);
        }
        return element != nullptr;
    }

    std::unique_ptr<Index> build_index(NumberOf number_of) const {
        auto index = std::make_unique<Index>();
        for (Element* element = oldest_; element != nullptr; element = after(*element)) {
            index->add(number_of(element), *element);
        }
        return index;
    }

    Element* oldest_ = nullptr;
    std::unique_ptr<Index> index_;
};

/// The address follows in the same allocation.
struct ConnMatch::Peer {
    struct Free {
        void operator()(Peer* peer) const {
            peer->~Peer();
            ::operator delete(peer);
        }
    };
    using Owner = std::unique_ptr<Peer, Free>;

    static Owner make(Bytes address) {
        Owner peer(new (::operator new(sizeof(Peer) + address.size())) Peer);
        append(reinterpret_cast<std::byte*>(peer.get() + 1), address);
        return peer;
    }

    Bytes address(std::size_t length) const { return bytes_at(this + 1, length); }
    Line& line(Queue queue) { return lines[static_cast<std::size_t>(queue)]; }

    /// The element, and the line that it is in.
    std::pair<Element*, Line*> find(Number number, Queue queue, NumberOf number_of) {
        Line* searched = &line(queue == Queue::any ? Queue::expected : queue);
        Element* element = searched->find(number, number_of);
        if (element == nullptr && queue == Queue::any) {
            searched = &line(Queue::unexpected);
            element = searched->find(number, number_of);
        }
        return {element, searched};
    }

    bool is_blank() const {
        return counter == 0 && lines[0].oldest() == nullptr && lines[1].oldest() == nullptr;
    }

    Number counter = 0;
    std::array<Line, 2> lines;
};

struct ConnMatch::Peers {
    /// Hashes and compares peers and bare addresses alike, so that a lookup builds no key.
    struct ByAddress {
        using is_transparent = void;
        using is_avalanching = void;

        Bytes key(Bytes address) const { return address; }
        Bytes key(const Peer::Owner& peer) const { return peer->address(length); }

        std::size_t operator()(const auto& one) const {
            return XXH3_64bits(key(one).data(), length);
        }
        bool operator()(const auto& one, const auto& other) const {
            return std::memcmp(key(one).data(), key(other).data(), length) == 0;
        }

        std::size_t length;
    };

    explicit Peers(ByAddress by_address) : set(0, by_address, by_address) {}

    boost::unordered_flat_set<Peer::Owner, ByAddress, ByAddress> set;
    bool cleaning = false;  // Peers stay while they are being iterated over.
};

ConnMatch::ConnMatch(std::size_t address_length, Number limit, NumberOf number_of) noexcept
    : address_length_(address_length), limit_(limit), number_of_(number_of) {}

ConnMatch::~ConnMatch() = default;

ConnMatch::Number ConnMatch::next_number(Bytes address) {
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

bool ConnMatch::insert(Bytes address, Number number, Element& element, Queue queue) {
    assert(queue != Queue::any);
    if (number == limit_) {
        return false;
    }
    peer_at(address).line(queue).push(element, number, number_of_);
    return true;
}

ConnMatch::Element* ConnMatch::find(Bytes address, Number number, Queue queue) const noexcept {
    Peer* const peer = number == limit_ ? nullptr : find_peer(address);
    return peer == nullptr ? nullptr : peer->find(number, queue, number_of_).first;
}

ConnMatch::Element* ConnMatch::take(Bytes address, Number number, Queue queue) noexcept {
    Peer* const peer = number == limit_ ? nullptr : find_peer(address);
    if (peer == nullptr) {
        return nullptr;
    }
    const auto [element, line] = peer->find(number, queue, number_of_);
    if (element != nullptr) {
        line->remove(*element, number_of_);
        forget_if_blank(*peer);
    }
    return element;
}

bool ConnMatch::remove(Bytes address, Element& element, Queue queue) noexcept {
    assert(queue != Queue::any);
    Peer* const peer = find_peer(address);
    if (peer == nullptr || peer->line(queue).oldest() == nullptr) {
        return false;
    }
    peer->line(queue).remove(element, number_of_);
    forget_if_blank(*peer);
    return true;
}

void ConnMatch::cleanup(const Purge& purge) {
    for_each_queue([&](Bytes address, Queue queue) {
        peers_->cleaning = true;
        Line& line = find_peer(address)->line(queue);
        while (Element* const element = line.oldest()) {
            line.remove(*element, number_of_);
            purge(address, queue, *element);
        }
    });
    peers_.reset();
}

void ConnMatch::for_each_queue(const std::function<void(Bytes, Queue)>& visit) const {
    if (peers_ == nullptr) {
        return;
    }
    for (const Peer::Owner& peer : peers_->set) {
        for (const Queue queue : {Queue::expected, Queue::unexpected}) {
            if (peer->line(queue).oldest() != nullptr) {
                visit(peer->address(address_length_), queue);
            }
        }
    }
}

std::size_t ConnMatch::peer_count() const noexcept {
    return peers_ == nullptr ? 0 : peers_->set.size();
}

ConnMatch::Peer* ConnMatch::find_peer(Bytes address) const noexcept {
    assert(address.size() == address_length_);
    if (peers_ == nullptr) {
        return nullptr;
    }
    const auto found = peers_->set.find(address);
    return found == peers_->set.end() ? nullptr : found->get();
}

ConnMatch::Peer& ConnMatch::peer_at(Bytes address) {
    if (Peer* const peer = find_peer(address)) {
        return *peer;
    }
    if (peers_ == nullptr) {
        peers_ = std::make_unique<Peers>(Peers::ByAddress{address_length_});
    }
    return **peers_->set.insert(Peer::make(address)).first;
}

void ConnMatch::forget_if_blank(Peer& peer) noexcept {
    if (peer.is_blank() && !peers_->cleaning) {
        peers_->set.erase(peer.address(address_length_));
    }
}

}  // namespace ucshim
