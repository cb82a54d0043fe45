#include "wire/udp/path.hpp"

// NOLINTBEGIN(bugprone-exception-escape): `attempt` catches what its lambdas throw.
namespace ucshim::wire::udp {
namespace {

std::string text_of(int error) noexcept {
    return attempt([&] { return error != 0 ? std::generic_category().message(error) : ""; })
        .value_or(std::string());
}

}  // namespace

std::string Path::describe_as(std::string_view kind, std::string_view trouble) const noexcept {
    const auto text = [&] {
        return fmt::format("{} {}{}{}", kind, to_string(candidate.destination, destination.port()),
                           candidate.source ? " from " + candidate.source->to_string() : "",
                           trouble.empty() ? "" : fmt::format(" ({})", trouble));
    };
    return attempt(text).value_or("a udp peer");
}

bool Path::has_destination_of(const protocol::Path& other) const {
    const auto& ours = static_cast<const Path&>(other);
    return ours.is_stream == is_stream && ours.candidate.destination == candidate.destination &&
           ours.destination.port() == destination.port();
}

/// A local firewall rule shows only as an error on sending, so a timeout should quote it.
std::string DatagramPath::describe() const noexcept {
    return describe_as("UDP", text_of(last_error));
}

/// Only a connected socket hears of ICMP errors without their disturbing other peers' traffic.
bool DatagramPath::is_refused() noexcept {
    const auto ask = [this] {
        if (!asker_) {
            asker_.emplace(open_socket(destination.any.sa_family, SOCK_DGRAM));
            syscall(SYS_connect, long{asker_->get()}, &destination, long{destination.size()});
        }
        return syscall(SYS_write, long{asker_->get()}, "", 0L) < 0 && errno == ECONNREFUSED;
    };
    return attempt(ask).value_or(false);
}

/// A peer's packet does not tell which of our addresses it came to.
bool DatagramPath::is_same_as(const protocol::Path& other) const noexcept {
    const Candidate& theirs = static_cast<const Path&>(other).candidate;
    return has_destination_of(other) &&
           (theirs.source == candidate.source || theirs.is_reflexive || candidate.is_reflexive);
}

StreamPath::StreamPath(Streams& streams, const Candidate& chosen, std::uint16_t port,
                       protocol::Token token)
    : Path(chosen, port), streams_(&streams), token_(token) {
    is_stream = true;
}

StreamPath::StreamPath(std::shared_ptr<PacketStream> stream, const Candidate& chosen)
    : Path(chosen, stream->peer().port()), stream_(std::move(stream)) {
    is_stream = true;
    is_bulk = stream_->purpose() == Hello::Purpose::bulk_packets;
}

std::string StreamPath::describe() const noexcept {
    return describe_as("TCP", trouble_);
}

bool StreamPath::is_same_as(const protocol::Path& other) const noexcept {
    if (!has_destination_of(other)) {
        return false;
    }
    const auto& theirs = static_cast<const StreamPath&>(other);
    return streams_ != nullptr && theirs.streams_ != nullptr
               ? theirs.candidate.source == candidate.source && theirs.token_ == token_
               : theirs.stream_ == stream_;
}

void StreamPath::connect(bool is_needed) noexcept {
    // TCP's backoff would outlast an outage by as much again, and a NAT may have forgotten the
    // flow.
    if (streams_ != nullptr && stream_ && stream_->has_stalled()) {
        stream_->end(ETIMEDOUT);
    }
    if (streams_ == nullptr || (stream_ && !stream_->has_ended())) {
        return;
    }
    connect_result();
    auto opened = attempt([&] {
        return streams_->open_for_packets(candidate.source, destination, {.token = token_},
                                          is_needed);
    });
    stream_ = opened.value_or(nullptr);
    if (!opened) {
        trouble_ = std::move(opened.error().message);
    }
}

/// A refusal counts until a later attempt has another outcome.
Path::Connect StreamPath::connect_result() noexcept {
    if (stream_ && stream_->is_answered()) {
        was_refused_ = false;
        trouble_.clear();
        return Connect::accepted;
    }
    if (stream_ && stream_->has_ended()) {
        was_refused_ = stream_->error() == ECONNREFUSED;
        trouble_ = text_of(stream_->error());
    }
    return was_refused_ ? Connect::refused : Connect::unanswered;
}

}  // namespace ucshim::wire::udp
// NOLINTEND(bugprone-exception-escape)
