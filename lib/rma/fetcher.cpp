#include "rma/fetcher.hpp"

#include <algorithm>

namespace ucshim::rma {
namespace {

using namespace std::chrono_literals;

// A read by message is this small, so that a stream can take over soon.
constexpr std::uint64_t largest_read = 256 << 10;
// The peer's send buffer stays full while this much is asked for, up to 10 Gbit/s at 3 ms.
constexpr std::uint64_t most_asked_by_message = 4 << 20;

// More than TCP's buffers hold, so that a stream never waits for a request.
constexpr std::uint64_t most_asked_of_stream = 8 << 20;
// Several streams share a transfer in parts of this size, so that they end it together.
constexpr std::uint64_t stripe = 128 << 10;
// From here on, `skew` saves more than its two system calls cost.
constexpr std::uint64_t least_for_skew = 64 << 10;

// A scheduler may take this long to serve a stream whose peer is otherwise prompt.
constexpr Duration least_silence = 1ms;
// Each takes an RTT. TCP's fast retransmit needs one, and may have to be repeated.
constexpr unsigned pongs_that_show_a_stall = 3;
// A stall costs about 4 ms, so the first retry risks 4%, and later ones less.
constexpr Duration least_backoff = 100ms;
constexpr Duration longest_backoff = 64 * least_backoff;
// A stream that has brought this much has repaid a stall at 10 Gbit/s ten times over.
constexpr std::uint64_t bytes_that_end_backoff = 64 << 20;

}  // namespace

void Fetcher::add(OperationId id, const Range& source, const Target& destination) {
    Pulls added{{.id = id, .source = source, .destination = destination, .pieces = 1}};
    unasked_.push_back({added.begin(), 0, source.length});
    pulls_.splice(pulls_.end(), added);
}

void Fetcher::wait_for_messages() {
    ping();
    pongs_awaited_ = pings_unanswered_;
}

void Fetcher::ping() {
    send(shared_.engine, connection_, Type::ping);
    ++pings_unanswered_;
}

void Fetcher::cancel_own() noexcept {
    for (Pull& pull : pulls_) {
        pull.is_over = pull.is_over || !pull.is_for_peer();
    }
    std::erase_if(ended_, [](const Pull& pull) { return !pull.is_for_peer(); });
}

/// Gives `write` the place of the piece's next bytes. False if there is none any more.
bool Fetcher::fill(Piece& piece, std::uint64_t length, const auto& write) {
    Pull& pull = *piece.pull;
    if (pull.is_over) {
        return false;
    }
    if (!pull.is_for_peer()) {
        write(MutableBytes(reinterpret_cast<std::byte*>(pull.destination.address + piece.offset),
                           length));
        return true;
    }
    const Range whole{pull.destination.key, pull.destination.address, pull.source.length};
    if (!shared_.regions.access({whole, piece.offset, length}, Access::write, write)) {
        end(pull, true);
    }
    return !pull.is_over;
}

/// Takes bytes off the queue's first piece.
void Fetcher::advance(Pieces& queue, std::uint64_t length) {
    Piece& piece = queue.front();
    const auto pull = piece.pull;
    if (pull->missing == length) {
        end(*pull, false);
    }
    pull->missing -= length;
    piece.offset += length;
    if ((piece.length -= length) == 0) {
        queue.pop_front();
        if (--pull->pieces == 0) {
            pulls_.erase(pull);
        }
    }
}

void Fetcher::end(Pull& pull, bool is_refused) {
    if (!pull.is_over) {
        ended_.emplace_back(pull).is_refused = is_refused;
        pull.is_over = true;
    }
}

bool Fetcher::on_data(Bytes data) {
    if (by_message_.empty() || data.size() > by_message_.front().length) {
        return false;
    }
    fill(by_message_.front(), data.size(), [&](MutableBytes to) { append(to.data(), data); });
    asked_by_message_ -= data.size();
    advance(by_message_, data.size());
    return true;
}

bool Fetcher::on_no_data() {
    if (by_message_.empty()) {
        return false;
    }
    end(*by_message_.front().pull, true);
    asked_by_message_ -= by_message_.front().length;
    advance(by_message_, by_message_.front().length);
    return true;
}

bool Fetcher::on_pong() {
    if (pings_unanswered_ == 0) {
        return false;
    }
    --pings_unanswered_;
    if (pongs_awaited_ != 0) {
        --pongs_awaited_;
    } else {
        ++pongs_in_silence_;
        silent_since_ = shared_.engine.last_time();
    }
    return true;
}

std::size_t Fetcher::progress(Time now) {
    deadline_ = never;
    ask(now);
    const std::size_t bytes = has_stream() ? use_streams(now) : 0;
    ask(now);
    if (awaits_streams()) {
        watch_streams(now);
    }
    return bytes;
}

void Fetcher::ask(Time now) {
    while (!unasked_.empty()) {
        if (const Piece& piece = unasked_.front(); piece.pull->is_over) {
            advance(unasked_, piece.length);
        } else if (piece.length >= least_for_stream && can_use_streams(now)) {
            if (pongs_awaited_ != 0 || !ask_by_stream(now)) {
                return;
            }
        } else if (asked_by_message_ < most_asked_by_message) {
            ask_by_message();
        } else {
            return;
        }
    }
}

/// Removes so many bytes from the start of the first piece that is not asked for.
void Fetcher::note_asked(std::uint64_t length) noexcept {
    Piece& piece = unasked_.front();
    piece.offset += length;
    if ((piece.length -= length) == 0) {
        unasked_.pop_front();
    } else {
        ++piece.pull->pieces;
    }
}

void Fetcher::ask_by_message() {
    Piece first = unasked_.front();
    first.length = std::min(first.length, largest_read);
    send(shared_.engine, connection_, Type::read, OperationId::none, bytes_of(first.source()));
    by_message_.push_back(first);
    asked_by_message_ += first.length;
    note_asked(first.length);
}

/// False if all streams have enough to do.
bool Fetcher::ask_by_stream(Time now) {
    const std::size_t count = std::min(streams_.size(), stream_count_.get());
    Stream& stream = *std::ranges::min_element(
        streams_.begin(), std::next(streams_.begin(), static_cast<std::ptrdiff_t>(count)), {},
        &Stream::asked_bytes);
    if (stream.asked_bytes >= most_asked_of_stream) {
        return false;
    }
    if (!awaits_streams()) {
        silent_since_ = now;
        pongs_in_silence_ = 0;
    }
    Piece& piece = unasked_.front();
    if (piece.offset == 0 && piece.length >= least_for_skew) {
        request(stream, {piece.pull, piece.length - skew, skew});
        ++piece.pull->pieces;
        piece.length -= skew;
    }
    const std::uint64_t most = count == 1 ? most_asked_of_stream : stripe;
    // What is left must not be too small for a stream.
    const std::uint64_t length = piece.length < most + least_for_stream ? piece.length : most;
    request(stream, {piece.pull, piece.offset, length});
    note_asked(length);
    return true;
}

void Fetcher::request(Stream& stream, const Piece& piece) {
    const Part request = piece.source();
    std::ranges::copy(bytes_of(request), std::back_inserter(stream.unsent_requests));
    stream.asked.push_back(piece);
    stream.asked_bytes += piece.length;
    deadline_ = {};
}

bool Fetcher::can_use_streams(Time now) {
    while (streams_.size() < stream_count_.get() && now >= no_stream_until_) {
        const protocol::PathSelector& paths = connection_.peer()->paths();
        if (auto socket = shared_.link.open_stream(paths.path(), paths.address(),
                                                   connection_.remote().token)) {
            streams_.push_back({std::move(socket)});
        } else if (has_stream()) {
            stream_count_.limit_to(streams_.size(), now);
        } else {
            give_up_streams(now);
        }
    }
    return has_stream();
}

bool Fetcher::awaits_streams() const {
    return !std::ranges::all_of(streams_, &Pieces::empty, &Stream::asked);
}

std::size_t Fetcher::use_streams(Time now) {
    deadline_ = never;
    std::size_t total = 0;
    for (Stream& stream : streams_) {
        const Turn turn = use_stream(stream, now);
        total += turn.bytes;
        bytes_since_stall_ += turn.bytes;
        if (turn.end != Turn::End::pause) {
            // Closing is quicker than to read what nobody wants.
            turn.end == Turn::End::unwanted ? close_streams() : give_up_streams(now);
            return total;
        }
    }
    if (total != 0) {
        silent_since_ = now;
        pongs_in_silence_ = 0;
    }
    while (streams_.size() > stream_count_.get() && streams_.back().asked.empty()) {
        streams_.pop_back();
    }
    stream_count_.note_turn(total,
                            streams_.size() == stream_count_.get() &&
                                std::ranges::none_of(streams_, &Pieces::empty, &Stream::asked),
                            now);
    return total;
}

Fetcher::Turn Fetcher::use_stream(Stream& stream, Time now) {
    std::optional<std::size_t> count = 0;
    if (std::vector<std::byte>& unsent = stream.unsent_requests;
        !unsent.empty() && (count = stream.socket->write(unsent, false))) {
        unsent.erase(unsent.begin(), unsent.begin() + static_cast<std::ptrdiff_t>(*count));
    }
    std::size_t total = 0;
    for (bool has_more = true; count && has_more && !stream.asked.empty();) {
        const std::size_t wanted = std::min(stream.asked.front().length, stream_turn);
        if (!fill(stream.asked.front(), wanted,
                  [&](MutableBytes to) { count = stream.socket->read(to); })) {
            return {total, Turn::End::unwanted};
        }
        if (count.value_or(0) != 0) {
            advance(stream.asked, *count);
            stream.asked_bytes -= *count;
            total += *count;
        }
        has_more = count == wanted;
        if (has_more && total >= stream_turn) {
            deadline_ = now;
            break;
        }
    }
    return {total, count ? Turn::End::pause : Turn::End::failure};
}

void Fetcher::watch_streams(Time now) {
    if (pongs_in_silence_ >= pongs_that_show_a_stall) {
        give_up_streams(now);
        return ask(now);
    }
    const Time ping_at = silent_since_ + least_silence + connection_.statistics().rtt;
    if (pings_unanswered_ == 0) {
        now >= ping_at ? ping() : void(deadline_ = std::min(deadline_, ping_at));
    }
}

void Fetcher::give_up_streams(Time now) {
    close_streams();
    if (stream_count_.get() > 1) {
        stream_count_.limit_to(1, now);  // The peer may have descriptors for one.
    }
    backoff_ = std::exchange(bytes_since_stall_, 0) >= bytes_that_end_backoff
                   ? least_backoff
                   : std::clamp(2 * backoff_, least_backoff, longest_backoff);
    no_stream_until_ = now + backoff_;
}

void Fetcher::close_streams() {
    for (; has_stream(); streams_.pop_back()) {
        unasked_.insert(unasked_.begin(), streams_.back().asked.begin(),
                        streams_.back().asked.end());
    }
    stream_count_.pause();
}

void Fetcher::check_invariants() const {
    using protocol::invariant;
    for (const Pull& pull : pulls_) {
        std::uint64_t missing = 0;
        unsigned pieces = 0;
        const auto count = [&](const Pieces& queue) {
            for (const Piece& piece : queue) {
                missing += &*piece.pull == &pull ? piece.length : 0;
                pieces += &*piece.pull == &pull ? 1 : 0;
            }
        };
        count(unasked_);
        count(by_message_);
        std::ranges::for_each(streams_, count, &Stream::asked);
        invariant(missing == pull.missing && pieces == pull.pieces && pieces != 0,
                  "what a pull lacks is what its pieces are to bring");
    }
}

}  // namespace ucshim::rma
