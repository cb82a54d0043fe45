#include "protocol/packet.hpp"

#include <algorithm>
#include <cstddef>

namespace ucshim::protocol {
namespace {

enum class ControlType : std::uint8_t { request = 1, reply = 2 };

using Uint24 = std::array<std::byte, 3>;

/// Stock's control body. Stock leaves garbage in the unused bytes; we send zeros.
struct Control {
    ControlType type;
    std::array<std::byte, 3> unused_after_type;
    Uint24 queue_or_replier;  // A request's queue, or a reply's endpoint.
    Uint24 requester;
    std::array<std::byte, 2> unused_after_ids;
    std::uint32_t number;
    std::uint8_t path_index;
    std::array<std::byte, 3> unused_after_path;
    ProcessName name;
};
static_assert(sizeof(Control) == 40 && offsetof(Control, number) == 12 &&
              offsetof(Control, name) == 20);

/// Follows the control body in the wide format.
struct [[gnu::packed]] Secrets {
    Token token;
    Nonce nonce;
};

Uint24 to_uint24(std::uint32_t value) {
    return load<Uint24>(&value);
}

std::uint32_t from_uint24(const Uint24& bytes) {
    std::uint32_t value = 0;
    std::memcpy(&value, bytes.data(), bytes.size());
    return value;
}

bool is_well_formed(Content content, Bytes body) {
    switch (content.kind) {
    case Kind::sack:
        return body.size() >= sizeof(Sack) && body.size() <= max_sack_size &&
               body.size() % sizeof(SackRange) == 0;
    case Kind::bundle:
        return is_whole_bundle(body);
    case Kind::fragment:
        return content.tag <= bundle_tag && !body.empty() && body.size() <= content.total;
    case Kind::subpacket:
        return body.size() > sizeof(SubpacketOffset) &&
               load<SubpacketOffset>(body.data()) + body.size() - sizeof(SubpacketOffset) <=
                   content.total;
    case Kind::fin:
    case Kind::shutdown:
        return true;
    case Kind::challenge:
    case Kind::response:
        return body.size() >= sizeof(PathTest);
    default:
        return false;
    }
}

Content classify_stock(std::uint32_t type, Bytes after_header) {
    if ((type & layout::nack) != 0) {
        return {Kind::nack};
    }
    if (after_header.empty()) {
        return {Kind::ack};
    }
    if ((type & layout::control) != 0) {
        switch (load<ControlType>(after_header.data())) {
        case ControlType::request:
            return {Kind::creq};
        case ControlType::reply:
            return {Kind::crep};
        }
    } else if ((type & layout::put) != 0) {
        return {Kind::keepalive};
    }
    return {Kind::malformed};
}

}  // namespace

bool is_whole_bundle(Bytes body) {
    do {
        if (body.size() < sizeof(RecordHeader)) {
            return false;
        }
        const auto record = load<RecordHeader>(body.data());
        if (record.handler > rma_handler || record.size > body.size() - sizeof record) {
            return false;
        }
        body = body.subspan(sizeof record + record.size);
    } while (!body.empty());
    return true;
}

Content classify(std::uint32_t type, Bytes after_header) {
    if ((type & layout::extension) != layout::extension) {
        return classify_stock(type, after_header);
    }
    if (after_header.size() < sizeof(Content)) {
        return {Kind::malformed};
    }
    const auto content = load<Content>(after_header.data());
    return is_well_formed(content, after_header.subspan(sizeof content)) ? content
                                                                         : Content{Kind::malformed};
}

std::string describe(Format format, Bytes start, std::size_t size) {
    static constexpr std::array names{"sack",     "bundle",    "fragment", "subpacket", "fin",
                                      "shutdown", "challenge", "response", "message",   "keepalive",
                                      "request",  "reply",     "ack",      "nack"};
    Header header;
    if (!decode(format, start, header)) {
        return fmt::format("malformed packet of {} bytes", size);
    }
    const Kind kind = header.content.kind;
    const bool has_handler = kind == Kind::message || kind == Kind::fragment;
    return fmt::format(
        "{} of {} bytes to {}, psn {}, ack {}{}{}", names.at(static_cast<std::size_t>(kind) - 1),
        size, static_cast<std::uint32_t>(header.destination), header.psn.value(),
        header.ack.value(), has_handler ? fmt::format(", handler {}", header.content.tag) : "",
        header.ack_request ? ", asks for an ack" : "");
}

std::string ProcessName::describe() const {
    std::string text(host.begin(), std::ranges::find(host, '\0'));
    std::ranges::replace_if(
        text, [](char letter) { return letter <= ' ' || letter > '~'; }, '?');
    return fmt::format("host {}, pid {}", text, pid);
}

EncodedHandshake encode(Format format, Kind kind, const Handshake& handshake) {
    const Uint24 id = to_uint24(static_cast<std::uint32_t>(handshake.sender.id));
    const Control control =
        kind == Kind::crep
            ? Control{.type = ControlType::reply, .queue_or_replier = id, .name = handshake.name}
            : Control{.type = ControlType::request,
                      .queue_or_replier = to_uint24(handshake.address.queue),
                      .requester = id,
                      .number = handshake.number,
                      .path_index = handshake.path_index,
                      .name = handshake.name};
    EncodedHandshake body;
    const auto add = [&](Bytes bytes) { std::ranges::copy(bytes, std::back_inserter(body)); };
    add(bytes_of(control));
    if (format == Format::wide) {
        add(bytes_of(Secrets{handshake.sender.token, handshake.sender.nonce}));
    }
    if (kind == Kind::creq) {
        add({handshake.address.device.data(), handshake.address.device.size()});
    }
    return body;
}

std::optional<Handshake> decode_handshake(Format format, Kind kind, Bytes body) {
    const std::size_t size = sizeof(Control) + (format == Format::wide ? sizeof(Secrets) : 0);
    if (body.size() < size) {
        return std::nullopt;
    }
    const auto control = load<Control>(body.data());
    Handshake handshake{.name = control.name};
    if (format == Format::wide) {
        const auto secrets = load<Secrets>(&body[sizeof control]);
        handshake.sender = {.token = secrets.token, .nonce = secrets.nonce};
    }
    if (kind == Kind::crep) {
        handshake.sender.id = ConnectionId{from_uint24(control.queue_or_replier)};
    } else {
        const Bytes device = body.subspan(size);
        if (device.size() > handshake.address.device.capacity()) {
            return std::nullopt;
        }
        handshake.sender.id = ConnectionId{from_uint24(control.requester)};
        handshake.address = {from_uint24(control.queue_or_replier), {device.begin(), device.end()}};
        handshake.number = control.number;
        handshake.path_index = control.path_index;
    }
    if (handshake.sender.id == ConnectionId::none) {
        return std::nullopt;
    }
    return handshake;
}

void PathTest::set_sender(const Address& address) {
    queue = address.queue;
    device_size = static_cast<std::uint8_t>(address.device.size());
    std::ranges::copy(address.device, device.begin());
}

std::optional<Address> PathTest::sender() const {
    if (device_size > device.size()) {
        return std::nullopt;
    }
    return Address{queue, {device.begin(), device.begin() + device_size}};
}

}  // namespace ucshim::protocol
