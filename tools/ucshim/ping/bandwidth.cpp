#include "ping/bandwidth.hpp"

#include "protocol/engine.hpp"

namespace ucshim::tool {
namespace {

using protocol::Engine;

/// Between two polls of the wire.
constexpr unsigned messages_per_burst = 64;

class SteadyTime final : public protocol::TimeSource {
    Time now() noexcept override { return Clock::now(); }
};

protocol::Config engine_config(const Session& session) {
    protocol::Config config{.ud = session.settings().ud,
                            .seed = session.plan().token + session.wire().address().queue,
                            .name = {.pid = static_cast<std::uint32_t>(getpid())}};
    gethostname(config.name.host.data(), config.name.host.size() - 1);
    config.ud.timeout = session.plan().timeout;
    if (session.wire().traits().format == protocol::Format::wide) {
        config.token = protocol::Token{session.plan().token};
    }
    return config;
}

std::string rate_so_far(std::uint64_t bytes, const Stopwatch& watch) {
    return format_rate(Transfer{bytes, watch.elapsed()}.bytes_per_second());
}

/// A connection to the other end's stream.
class Stream {
public:
    Stream(const Session& session, std::uint32_t largest_datagram)
        : session_(session),
          engine_(session.wire(), time_, engine_config(session)),
          connection_(engine_.connections().create(0)),
          contents_(engine_.take_buffer(engine_.max_message())),
          message_size_(engine_.max_message()) {
        // On verbs, a message is one datagram. On UDP, the engine finds the limit as in a job.
        if (const std::uint32_t limit = session.wire().traits().max_datagram;
            session.wire().traits().format == protocol::Format::stock) {
            message_size_ -= limit - std::clamp<std::uint32_t>(largest_datagram, 16, limit);
        }
        std::ranges::fill(contents_->bytes(), std::byte{0x5a});
        connection_.set_owner(this);
        session.control().send(connection_.credentials());
        engine_.connections().pair(connection_, session.peer(),
                                   session.control().receive<protocol::Credentials>());
    }

    Transfer send() {
        Stopwatch watch("sending", session_.plan().duration);
        const protocol::Counters before = engine_.counters();
        const protocol::Slice slice{contents_->data(), message_size_, contents_->key()};
        std::uint64_t bytes = 0;
        while (bytes == 0 || !watch.is_over()) {
            for (unsigned count = 0; count < messages_per_burst && has_room(); ++count) {
                engine_.send_zero_copy(connection_, 0, {}, {&slice, 1}, nullptr);
                bytes += slice.size;
            }
            if (advance(has_room() ? Time() : never)) {
                session_.fail_with_peer();
            }
            watch.show_progress([&] { return rate_so_far(bytes, watch); });
        }
        while (engine_.flush_all() != UCS_OK) {
            if (advance(never)) {
                session_.fail_with_peer();
            }
        }
        const Transfer transfer{bytes, watch.elapsed(),
                                engine_.counters().datagrams - before.datagrams,
                                engine_.counters().retransmits - before.retransmits};
        session_.control().send(transfer);
        return transfer;
    }

    Transfer receive() {
        Stopwatch watch("receiving", session_.plan().duration);
        const std::uint64_t before = received_;
        while (!advance(never)) {
            watch.show_progress([&] { return rate_so_far(received_ - before, watch); });
        }
        return session_.control().receive<Transfer>();
    }

    std::string describe_path() const { return connection_.peer()->path().describe(); }

private:
    bool has_room() const { return connection_.admit() == UCS_OK; }

    /// Handles what has come, waiting for it until `deadline` or the engine's own. True if the
    /// other end has spoken over TCP.
    bool advance(Time deadline) {
        engine_.transmit();
        const bool has_word = session_.await(std::min(deadline, engine_.next_deadline()), [this] {
            engine_.transmit();
            return engine_.receive(protocol::Caller::application) != 0;
        });
        engine_.deliveries().take_all(deliveries_);
        for (const protocol::Delivery& delivery : deliveries_) {
            received_ += delivery.payload.bytes.size();
        }
        deliveries_.clear();
        engine_.resume_peers();
        engine_.expire_timers(Clock::now());
        engine_.transmit();
        if (const auto failure = engine_.take_failure()) {
            throw Failure(failure->error);
        }
        return has_word;
    }

    const Session& session_;
    SteadyTime time_;
    Engine engine_;
    protocol::Connection& connection_;
    BufferRef contents_;
    std::uint32_t message_size_;
    std::vector<protocol::Delivery> deliveries_;
    std::uint64_t received_ = 0;
};

}  // namespace

Bandwidth measure_bandwidth(const Session& session, std::uint32_t largest_datagram) {
    session.control().send(largest_datagram);
    Stream stream(session, largest_datagram);
    return {stream.send(), stream.receive(), stream.describe_path()};
}

void serve_bandwidth(const Session& session) {
    Stream stream(session, session.control().receive<std::uint32_t>());
    stream.receive();
    stream.send();
}

std::string format_rate(double bytes_per_second) {
    const double megabits = bytes_per_second * 8e-6;
    return megabits < 1000 ? fmt::format("{:.1f} Mbit/s", megabits)
                           : fmt::format("{:.2f} Gbit/s", megabits / 1000);
}

}  // namespace ucshim::tool
