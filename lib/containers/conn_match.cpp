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

/// In line, because a call to memcmp would cost as much as the rest of a lookup.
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
class ConnMatch::Line {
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

/// Finds by number in a line of any length. A long line gets an index for as long as it has
/// elements, which is kept here so that no peer pays for its place.
class ConnMatch::Finder {
public:
    explicit Finder(NumberOf number_of) : number_of_(number_of) {}

    /// Before the element joins the line.
    void add(const Line& line, Number number, Element& element) {
        if (!indexes_.empty() || is_long(line)) [[unlikely]] {
            add_to_index(line, number, element);
        }
    }

    Element* find(const Line& line, Number number) const {
        Element* const oldest = line.oldest();
        // Where there is an index, asking it spares a call for the number.
        if (oldest == nullptr || (indexes_.empty() && number_of_(oldest) == number)) [[likely]] {
            return oldest;
        }
        return search(line, number);
    }

    void remove(const Line& line, const Element& element) {
        if (!indexes_.empty()) [[unlikely]] {
            remove_from_index(line, element);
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

    static bool is_long(const Line& line) {
        const Element* element = line.oldest();
        for (int steps = 0; element != nullptr && steps < longest_scan; ++steps) {
            element = line.after(*element);
        }
        return element != nullptr;
    }

    [[gnu::noinline]] void add_to_index(const Line& line, Number number, Element& element) {
        auto found = indexes_.find(&line);
        if (found == indexes_.end()) {
            if (!is_long(line)) {
                return;
            }
            Index index;
            for (Element* each = line.oldest(); each != nullptr; each = line.after(*each)) {
                index.add(number_of_(each), *each);
            }
            found = indexes_.emplace(&line, std::move(index)).first;
        }
        found->second.add(number, element);
    }

    [[gnu::noinline]] Element* search(const Line& line, Number number) const {
        if (const auto found = indexes_.find(&line); found != indexes_.end()) {
            return found->second.find(number);
        }
        Element* element = line.oldest();
        while (element != nullptr && number_of_(element) != number) {
            element = line.after(*element);
        }
        return element;
    }

    /// Drops an index that is no longer true, or whose line is about to be empty.
    [[gnu::noinline]] void remove_from_index(const Line& line, const Element& element) {
        const auto found = indexes_.find(&line);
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
    boost::unordered_flat_map<const Line*, Index> indexes_;
};

/// The address follows it in memory.
struct ConnMatch::Peer {
    const std::byte* address() const { return reinterpret_cast<const std::byte*>(this + 1); }
    Line& line(Queue queue) { return lines[static_cast<std::size_t>(queue)]; }

    /// The element, and the line that it is in.
    std::pair<Element*, Line*> find(Number number, Queue queue, const Finder& finder) {
        Line* searched = &line(queue == Queue::any ? Queue::expected : queue);
        Element* element = finder.find(*searched, number);
        if (element == nullptr && queue == Queue::any) {
            searched = &line(Queue::unexpected);
            element = finder.find(*searched, number);
        }
        return {element, searched};
    }

    bool is_blank() const {
        return counter == 0 && lines[0].oldest() == nullptr && lines[1].oldest() == nullptr;
    }

    Number counter = 0;
    std::array<Line, 2> lines;
};

/// Peers lie side by side in the order of their making, so that many fit the cache.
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

    /// The one that was last numbered or filed under, if it has this address.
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
    /// A connection is usually filed just after it was numbered.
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
    Line& line = (recent != nullptr ? *recent : peer_at(address)).line(queue);
    peers_->finder.add(line, number, element);
    line.push(element);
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
    const auto [element, line] = peer->find(number, queue, peers_->finder);
    if (element != nullptr) {
        unlink(*line, *element);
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
    unlink(peer->line(queue), element);
    forget_if_blank(*peer);
    return true;
}

void ConnMatch::cleanup(const Purge& purge) {
    for_each_queue([&](Bytes address, Queue queue) {
        peers_->cleaning = true;
        Line& line = find_peer(address)->line(queue);
        while (Element* const element = line.oldest()) {
            unlink(line, *element);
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
            if (peer->line(queue).oldest() != nullptr) {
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

void ConnMatch::unlink(Line& line, Element& element) noexcept {
    peers_->finder.remove(line, element);
    line.remove(element);
}

void ConnMatch::forget_if_blank(Peer& peer) noexcept {
    if (peer.is_blank() && !peers_->cleaning) {
        peers_->forget(peer);
    }
}

}  // namespace ucshim
