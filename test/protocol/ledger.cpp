#include "protocol/ledger.hpp"

namespace ucshim::simulation {
namespace {

struct Label {
    std::uint32_t stream;
    std::uint32_t number;
};

/// What follows the label: a stretch of noise, from a place that depends on it.
Bytes filling(const Stream& stream, std::uint32_t number) {
    constexpr std::size_t places = 4093;
    static const std::vector<std::byte> noise = [] {
        std::vector<std::byte> bytes(places + UINT16_MAX);
        std::ranges::generate(bytes, [dice = Dice(0)]() mutable { return std::byte(dice.roll()); });
        return bytes;
    }();
    return Bytes(noise).subspan((stream.id * 509 + number) % places,
                                stream.sizes[number] - sizeof(Label));
}

}  // namespace

Stream& Ledger::open(Port from, Port to) {
    return streams_.emplace_back(Stream{static_cast<std::uint32_t>(streams_.size()), from, to});
}

std::uint8_t Ledger::handler(const Stream& stream, std::uint32_t number) {
    return (stream.id + number) % handler_count;
}

std::vector<std::byte> Ledger::message(const Stream& stream, std::uint32_t number) {
    std::vector<std::byte> bytes(stream.sizes[number]);
    append(append(bytes.data(), bytes_of(Label{stream.id, number})), filling(stream, number));
    return bytes;
}

void Ledger::deliver(Port at, std::uint8_t handler, Bytes message) {
    const auto [id, number] =
        message.size() < sizeof(Label) ? Label{UINT32_MAX} : load<Label>(message.data());
    if (id >= streams_.size() || number >= streams_[id].accepted) {
        return require(false, "port {} got a message that was never sent", at);
    }
    Stream& stream = streams_[id];
    require(at == stream.to, "port {} got a message for port {}", at, stream.to);
    require(number == stream.delivered, "stream {} delivered message {} in place of {}", stream.id,
            +number, stream.delivered);
    const Bytes expected = filling(stream, number);
    require(handler == Ledger::handler(stream, number) && message.size() == stream.sizes[number] &&
                std::memcmp(message.data() + sizeof(Label), expected.data(), expected.size()) == 0,
            "message {} of stream {} is corrupt", +number, stream.id);
    ++stream.delivered;
}

void Ledger::deliver(Port at, const Delivery& delivery) {
    MutableBytes rest = delivery.payload.bytes;
    if (!delivery.is_bundle) {
        return deliver(at, delivery.handler, rest);
    }
    while (!rest.empty()) {
        const Record record = take_record(rest);
        deliver(at, record.handler, record.bytes);
    }
}

void Ledger::confirm(Stream& stream, std::uint32_t count) {
    stream.confirmed = std::max(stream.confirmed, count);
    const Station* receiver = network_.station(stream.to);
    require(stream.delivered >= count || (receiver != nullptr && receiver->has_backlog()),
            "stream {} completed {} messages, but only {} have arrived", stream.id, count,
            stream.delivered);
}

void Node::send_many(Stream& stream, unsigned count, std::uint32_t size) {
    for (unsigned sent = 0; sent < count; ++sent) {
        send(stream, size);
    }
}

std::pair<Stream&, Stream&> pair_up(Node& first, Node& second) {
    Stream& forth = first.create(second.port());
    Stream& back = second.create(first.port());
    first.pair(forth, second.credentials(back));
    second.pair(back, first.credentials(forth));
    return {forth, back};
}

}  // namespace ucshim::simulation
