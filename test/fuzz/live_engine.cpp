// The input is a script for an engine's user and for a peer that knows every secret and says
// whatever it likes. Afterwards the user closes everything, and nothing may be left.

#include "fuzz/script.hpp"
#include "fuzz/targets.hpp"
#include "protocol/simulated_link.hpp"

namespace ucshim::fuzz {
namespace {

using namespace simulation;

class Session {
public:
    explicit Session(Bytes input) : script_(input) {
        network_.filter = [this](const Packet& packet) {
            if (const Kind kind = headers_of(format_, packet).front().content.kind;
                kind == Kind::challenge) {
                last_challenge_ = load<PathTest>(&packet.bytes[header_size(format_, kind)]).id;
            }
            return false;
        };
    }

    void play() {
        for (unsigned step = 0; step < max_steps && !script_.is_over(); ++step) {
            const std::uint8_t code = script_.take();
            code % 2 == 0 ? act_as_peer(code / 2) : act_as_user(code / 2);
            engine_.transmit();
            engine_.check_invariants();
        }
        while (!owned_.empty()) {
            close(owned_.size() - 1);
        }
        dispatch();
        for (int round = 0; round < 100 && engine_.resources_in_use() != 0; ++round) {
            pass_time(5s);
        }
        require(completions_due_ == 0, "{} completions never came", completions_due_);
        require(engine_.resources_in_use() == 0 && link_.buffers_on_loan() == 0,
                "memory is never freed");
    }

private:
    static constexpr unsigned max_steps = 200;
    static constexpr Token peer_token{0x5555};

    Config make_config() {
        // Short times, so that a script reaches them in few steps.
        return {.ud = {8ms, 4ms, 1ms, 4.0, 1ms, script_.take() % 4 == 0 ? 3U : 1025U},
                .token = format_ == Format::wide ? Token{0x7777} : Token::none,
                .headroom = SimulatedLink::headroom,
                .first_psn = first_psn_};
    }

    Port any_port() { return 2 + script_.take() % 2; }

    Credentials any_credentials() {
        const ConnectionId id{script_.take() % 2U};
        return format_ == Format::wide ? Credentials{peer_token, id, Nonce{1}}
                                       : Credentials{.id = id};
    }

    std::vector<std::byte> forge(const Header& header, Bytes body) const {
        const std::size_t size = header_size(format_, header.content.kind);
        std::vector<std::byte> packet(size + body.size());
        encode(format_, header, packet.data());
        append(packet.data() + size, body);
        return packet;
    }

    std::vector<std::byte> any_body(Header& header) {
        std::vector<std::byte> body;
        const auto add = [&](Bytes bytes) { body.insert(body.end(), bytes.begin(), bytes.end()); };
        if (is_handshake(header.content.kind)) {
            const EncodedHandshake encoded = encode(format_, header.content.kind,
                                                    {any_credentials(),
                                                     {.pid = script_.take() % 2U},
                                                     address_of(sender_),
                                                     script_.take() % 4U});
            add({encoded.data(), encoded.size()});
        } else if (is_path_test(header.content.kind)) {
            PathTest test{
                .token = peer_token, .id = last_challenge_, .is_triggered = script_.take()};
            test.set_sender(address_of(sender_));
            add(bytes_of(test));
        } else if (header.content.kind == Kind::sack) {
            const std::int64_t now = engine_.last_time().time_since_epoch().count();
            add(bytes_of(Sack{script_.take(), script_.take(), script_.take<std::uint16_t>(),
                              1U << script_.take() % 32, now, script_.take() % 2 * now}));
            for (unsigned count = script_.take() % 4; count != 0; --count) {
                const Psn first = header.ack + 2 + script_.offset();
                add(bytes_of(SackRange{first.low(), (first + script_.offset()).low()}));
            }
        } else if (header.content.kind == Kind::bundle) {
            for (unsigned count = script_.take() % 4; count != 0; --count) {
                const Bytes message = script_.bytes(script_.take() % 4);
                add(bytes_of(
                    RecordHeader{static_cast<std::uint16_t>(message.size()), script_.take()}));
                add(message);
            }
        } else if (header.content.kind != Kind::ack) {
            const std::uint8_t shape = script_.take();
            body.resize(std::size_t{1} << shape % 11);
            header.content.tag =
                script_.take() %
                (header.content.kind == Kind::fragment ? bundle_tag + 1 : handler_count);
            header.content.total =
                shape < 200 ? body.size() * (shape % 4) : script_.take<std::uint16_t>();
        }
        return body;
    }

    /// A header that some connection would believe, give or take its numbers.
    Header any_header() {
        Header header{.content = {static_cast<Kind>(1 + script_.take() % 14)},
                      .ack_request = script_.take() % 2 != 0,
                      .psn = first_psn_,
                      .token = engine_.token()};
        std::vector<const Connection*> targets;
        engine_.connections().for_each(
            [&](const Connection& connection) { targets.push_back(&connection); });
        sender_ = any_port();
        if (header.content.kind != Kind::creq && !targets.empty()) {
            const Connection& target = *targets[script_.take() % targets.size()];
            header.destination = target.id();
            header.nonce = target.nonce();
            header.psn = target.receive_queue().last() + script_.offset();
            const Sender* const sender = target.active_sender();
            header.ack = (sender != nullptr ? sender->stale_recovery().acknowledged()
                                            : target.next_psn() - 1) +
                         script_.offset();
            sender_ = target.peer()->path().sender;
        }
        return header;
    }

    void act_as_peer(unsigned code) {
        Header header = any_header();
        const std::vector<std::byte> body = any_body(header);
        std::vector<std::byte> packet = forge(header, body);
        switch (code % 16) {
        case 0: {
            const Bytes raw = script_.bytes(script_.take());
            packet.resize(std::min<std::size_t>(packet.size(), script_.take()));
            packet.insert(packet.end(), raw.begin(), raw.end());
            break;
        }
        case 1:
            packet[script_.take() % packet.size()] ^= script_.take<std::byte>();
            break;
        case 2:
            packet[3] &= std::byte{0x7f};  // As from stock.
            break;
        case 3:
            return arrive_in_pieces(header, packet);
        case 4:
            return arrive_from_stranger(header, body);
        case 6:
            packet = share_with_another(packet);
            break;
        default:
            break;
        }
        link_.arrive({.from = sender_,
                      .to = 1,
                      .bytes = std::move(packet),
                      .route = {.subnet = code / 16 % 2}});
        if (code % 16 != 5) {
            receive(code < 64 ? Caller::application : Caller::background);
        }
    }

    /// Behind dividers that may be wrong, and with padding.
    std::vector<std::byte> share_with_another(const std::vector<std::byte>& first) {
        Header header = any_header();
        const std::vector<std::byte> body = any_body(header);
        std::vector<std::byte> datagram;
        for (const std::vector<std::byte>& packet : {first, forge(header, body)}) {
            const LengthPrefix divider(packet.size() ^ script_.take() / 224);
            std::ranges::copy(bytes_of(divider), std::back_inserter(datagram));
            std::ranges::copy(packet, std::back_inserter(datagram));
        }
        datagram.resize(datagram.size() + script_.take() % 8);
        return datagram;
    }

    void arrive_in_pieces(Header header, Bytes packet) {
        const std::size_t step = 16 + script_.take();
        const std::size_t skew = script_.take() % 2 == 0 ? 0 : script_.take();
        header.content = {Kind::subpacket, 0, static_cast<std::uint16_t>(packet.size())};
        for (std::size_t offset = 0; offset < packet.size(); offset += step) {
            const Bytes part = packet.subspan(offset, std::min(step, packet.size() - offset));
            std::vector<std::byte> body(sizeof(SubpacketOffset) + part.size());
            append(append(body.data(), bytes_of(static_cast<SubpacketOffset>(offset ^ skew))),
                   part);
            link_.arrive({sender_, 1, forge(header, body)});
        }
        receive(Caller::application);
    }

    void arrive_from_stranger(Header header, Bytes body) {
        if (format_ != Format::wide) {
            return;
        }
        const auto observe = [&] {
            do {
                receive(Caller::application);
            } while (engine_.has_output());
            return std::tuple(engine_.counters().accepted, engine_.resources_in_use(),
                              engine_.connections().size(), engine_.counters().datagrams);
        };
        const auto before = observe();
        header.token = peer_token;
        link_.arrive({sender_, 1, forge(header, body)});
        require(observe() == before, "a packet without the token had an effect");
    }

    void receive(Caller application) {
        link_.drain();  // An acknowledgement frees slices, so it must not come before they left.
        while (engine_.receive(application) != 0) {
        }
        engine_.transmit();
    }

    void act_as_user(unsigned code) {
        switch (code % 16) {
        case 0:
            return own(engine_.connect(address_of(any_port()), any_credentials().token, 0));
        case 1:
            own(engine_.connections().create(0));
            return engine_.connections().pair(*owned_.back(), address_of(any_port()),
                                              any_credentials());
        case 2:
            return pass_time(1us * (1U << script_.take() % 20));
        case 3:
            return dispatch();
        case 4:
            return script_.take() == 0xff ? engine_.shut_down() : void(engine_.flush_all());
        default:
            if (!owned_.empty()) {
                use(script_.take() % owned_.size(), code % 16);
            }
        }
    }

    void own(Connection& connection) {
        require(connection.owner() == nullptr, "a connection was given out twice");
        connection.set_owner(this);
        owned_.push_back(&connection);
    }

    void use(std::size_t index, unsigned code) {
        Connection& connection = *owned_[index];
        switch (code) {
        case 5:
            return close(index);
        case 6:
            return expect(engine_.flush(connection, this));
        case 7:
            return expect(connection.cancel(this));
        case 8:
            return expect(engine_.check(connection, this));
        default:
            send(connection, code % 2 == 0);
        }
    }

    void send(Connection& connection, bool borrows) {
        static const std::array<std::byte, UINT16_MAX> zeros{};
        const std::uint32_t size = engine_.max_message() >> script_.take() % 17;
        const Bytes message = Bytes(zeros).first(size);
        const Slice slice{message.data(), size, SimulatedLink::key};
        for (int count = 0; count < 3 && connection.admit() == UCS_OK; ++count) {
            if (borrows) {
                engine_.send_zero_copy(connection, 1, {}, {&slice, 1}, this);
                expect(UCS_INPROGRESS);
            } else {
                engine_.send(connection, 1, {&message, 1}, size);
            }
        }
    }

    void expect(ucs_status_t status) { completions_due_ += status == UCS_INPROGRESS ? 1 : 0; }

    void close(std::size_t index) {
        engine_.close(*owned_[index]);
        owned_.erase(owned_.begin() + static_cast<std::ptrdiff_t>(index));
    }

    void dispatch() {
        std::vector<Delivery> deliveries;
        engine_.deliveries().take_all(deliveries);
        engine_.resume_peers();
        for (Delivery& delivery : deliveries) {
            MutableBytes rest = delivery.payload.bytes;
            require(delivery.is_bundle || delivery.handler <= rma_handler,
                    "there is no such handler");
            if (delivery.is_bundle) {
                while (!rest.empty()) {
                    std::ranges::fill(take_record(rest).bytes, std::byte{});
                }
            } else if (delivery.payload.exclusive) {
                std::memset(rest.data() - SimulatedLink::headroom, 0,
                            SimulatedLink::headroom + rest.size());
            }
        }
        while (engine_.take_completion()) {
            --completions_due_;
        }
        while (engine_.take_failure()) {
        }
    }

    void pass_time(Duration duration) {
        const Time end = network_.now() + duration;
        while (network_.now() < end) {
            // Late timers are allowed, and make a long silence cheap.
            const Time due = std::max(engine_.next_deadline(), network_.now() + duration / 16);
            network_.run_for(std::max<Duration>(std::min(due, end) - network_.now(), 1ns));
            link_.drain();
            engine_.expire_timers(network_.now());
            engine_.transmit();
        }
    }

    Script script_;
    Format format_ = script_.take() % 2 == 0 ? Format::wide : Format::stock;
    Psn first_psn_{script_.take() % 2 == 0 ? 1 : UINT32_MAX - 1};
    Network network_{0};
    SimulatedLink link_{network_,
                        1,
                        {.format = format_,
                         .max_datagram = 4096,
                         .send_queue = 4U << script_.take() % 8,
                         .device_delay = 1us,
                         .subnets = format_ == Format::wide ? script_.take() % 3U : 0}};
    Engine engine_{link_, network_, make_config()};
    std::vector<Connection*> owned_;
    Port sender_ = 2;
    std::uint64_t last_challenge_ = 0;
    int completions_due_ = 0;
};

}  // namespace

void drive_engine(Bytes input) {
    Session(input).play();
}

}  // namespace ucshim::fuzz
