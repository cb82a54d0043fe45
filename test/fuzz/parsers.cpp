// The parsers' targets, and libFuzzer's entry. FUZZ_TARGET picks the target.

#include <cstdlib>
#include <map>

#include "fuzz/targets.hpp"
#include "protocol/network.hpp"
#include "wire/udp/address.hpp"
#include "wire/udp/frame_reader.hpp"
#include "wire/verbs/address.hpp"

namespace ucshim::fuzz {
namespace {

using namespace simulation;

void parse_body(Format format, Kind kind, Bytes body) {
    if (kind == Kind::bundle) {
        std::vector<std::byte> copy(body.begin(), body.end());
        for (MutableBytes rest = copy; !rest.empty();) {
            require(take_record(rest).handler <= rma_handler, "a record has no such handler");
        }
    } else if (is_handshake(kind)) {
        if (const auto handshake = decode_handshake(format, kind, body)) {
            const std::string name = handshake->name.describe();
            require(std::ranges::all_of(name,
                                        [](char letter) { return letter >= ' ' && letter <= '~'; }),
                    "a peer's name is not safe to print");
            const EncodedHandshake encoded = encode(format, kind, *handshake);
            const auto again = decode_handshake(format, kind, {encoded.data(), encoded.size()});
            require(again && again->sender == handshake->sender &&
                        again->number == handshake->number &&
                        again->address.device == handshake->address.device,
                    "an handshake changes when it is written again");
        }
    }
}

/// An address that is accepted must survive being packed again.
template <class DeviceAddress>
Result<DeviceAddress> parse_address(Bytes input) {
    Result<DeviceAddress> address = attempt([&] { return DeviceAddress::unpack(input); });
    if (address) {
        const auto packed = address->pack();
        require(DeviceAddress::unpack({packed.data(), packed.size()}).pack() == packed,
                "an address changes when it is packed again");
    } else {
        require(address.error().status == UCS_ERR_INVALID_ADDR, "{}", address.error().message);
    }
    return address;
}

using Target = void (*)(Bytes);

Target chosen_target() {
    const std::map<std::string_view, Target> targets{{"packet", parse_packet},
                                                     {"address", parse_addresses},
                                                     {"frames", parse_frames},
                                                     {"engine", drive_engine},
                                                     {"rma", drive_transfers}};
    const char* name = std::getenv("FUZZ_TARGET");
    if (name == nullptr || !targets.contains(name)) {
        std::fputs("FUZZ_TARGET must be packet, address, frames, engine or rma\n", stderr);
        std::_Exit(2);
    }
    return targets.at(name);
}

}  // namespace

void parse_packet(Bytes input) {
    for (const Format format : {Format::stock, Format::wide}) {
        Header header;
        if (!decode(format, input, header)) {
            continue;
        }
        const std::size_t size = header_size(format, header.content.kind);
        require(size <= input.size(), "a header is longer than its packet");
        std::vector<std::byte> rewritten(input.begin(), input.end());
        encode(format, header, rewritten.data());
        Header again;
        require(decode(format, rewritten, again) && again.content.kind == header.content.kind &&
                    again.content.tag == header.content.tag &&
                    again.destination == header.destination && again.psn == header.psn &&
                    again.ack == header.ack && again.token == header.token,
                "a header changes when it is written again");
        parse_body(format, header.content.kind, input.subspan(size));
    }
}

/// The first byte says how the reads cut the rest, which must make no difference.
void parse_frames(Bytes input) {
    const auto frames_of = [&](std::size_t read_size) {
        static wire::udp::ArrivalBuffers buffers(0);
        wire::udp::FrameReader reader(buffers);
        std::vector<protocol::Arrival> arrivals;
        Bytes rest = input.subspan(1);
        const auto read = [&](MutableBytes space) {
            require(!space.empty(), "a read has no room");
            const std::size_t size = std::min({read_size, rest.size(), space.size()});
            append(space.data(), std::exchange(rest, rest.subspan(size)).first(size));
            return size;
        };
        bool is_valid = true;
        while (is_valid && !rest.empty()) {
            is_valid = reader.read_once(
                read, [&](protocol::Arrival&& arrival) { arrivals.push_back(std::move(arrival)); });
        }
        // Only now, since a later read must not have changed an earlier frame.
        std::vector<std::pair<unsigned, std::vector<std::byte>>> frames;
        for (const protocol::Arrival& each : arrivals) {
            require(each.segment_size != 0 && each.segment_size <= each.bytes.size(),
                    "a frame is malformed");
            frames.emplace_back(each.segment_size,
                                std::vector(each.bytes.begin(), each.bytes.end()));
        }
        return std::pair(is_valid, frames);
    };
    require(input.empty() ||
                frames_of(1 + std::to_integer<std::size_t>(input[0])) == frames_of(SIZE_MAX),
            "frames depend on how a stream is read");
}

void parse_addresses(Bytes input) {
    if (const auto address = parse_address<wire::udp::DeviceAddress>(input)) {
        require(wire::udp::max_payload(address->mtu, address->ip) < address->mtu,
                "a payload exceeds its MTU");
    }
    if (const auto address = parse_address<wire::verbs::DeviceAddress>(input)) {
        require(!address->to_string().empty(), "an address has no name");
    }
}

}  // namespace ucshim::fuzz

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
    static const ucshim::fuzz::Target target = ucshim::fuzz::chosen_target();
    target(ucshim::bytes_at(data, size));
    ucshim::simulation::raise_violation();
    return 0;
}
