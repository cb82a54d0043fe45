#include "rma/fetcher.hpp"

#include <algorithm>

namespace ucshim::rma {
namespace {

using namespace std::chrono_literals;

// A read by message is this small, so that a stream can take over soon.
constexpr std::uint64_t largest_read = 256 << 10;
// The peer's send buffer stays full while this much is asked for, up to 10 Gbit/s at 3 ms.
constexpr std::uint64_t most_asked_by_message = 4 << 20;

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
    const std::size_t bytes = stream_ ? use_stream(now) : 0;
    if (!by_stream_.empty()) {
        watch_stream(now);
    }
    if (!stream_) {
        ask(now);
    }
    return bytes;
}

void Fetcher::ask(Time now) {
    while (!unasked_.empty()) {
        Piece& piece = unasked_.front();
        if (piece.pull->is_over) {
            advance(unasked_, piece.length);
        } else if (piece.length >= least_for_stream && can_use_stream(now)) {
            if (pongs_awaited_ != 0) {
                return;
            }
            if (by_stream_.empty()) {
                silent_since_ = now;
                pongs_in_silence_ = 0;
            }
            if (piece.length >= least_for_skew) {
                ask_by_stream({piece.pull, piece.offset + piece.length - skew, skew});
                ++piece.pull->pieces;
                piece.length -= skew;
            }
            ask_by_stream(piece);
            unasked_.pop_front();
        } else if (asked_by_message_ < most_asked_by_message) {
            const Piece first{piece.pull, piece.offset, std::min(piece.length, largest_read)};
            send(shared_.engine, connection_, Type::read, OperationId::none,
                 bytes_of(first.source()));
            by_message_.push_back(first);
            asked_by_message_ += first.length;
            piece.offset += first.length;
            if ((piece.length -= first.length) == 0) {
                unasked_.pop_front();
            } else {
                ++first.pull->pieces;
            }
        } else {
            return;
        }
    }
}

void Fetcher::ask_by_stream(const Piece& piece) {
    const Part request = piece.source();
    unsent_requests_.reserve(unsent_requests_.size() + sizeof request);
    by_stream_.push_back(piece);
    std::ranges::copy(bytes_of(request), std::back_inserter(unsent_requests_));
}

bool Fetcher::can_use_stream(Time now) {
    if (!stream_ && now >= no_stream_until_) {
        const protocol::PathSelector& paths = connection_.peer()->paths();
        stream_ =
            shared_.link.open_stream(paths.path(), paths.address(), connection_.remote().token);
        if (!stream_) {
            give_up_stream(now);
        }
    }
    return stream_ != nullptr;
}

std::size_t Fetcher::use_stream(Time now) {
    std::optional<std::size_t> count = 0;
    if (!unsent_requests_.empty() && (count = stream_->write(unsent_requests_, false))) {
        unsent_requests_.erase(unsent_requests_.begin(),
                               unsent_requests_.begin() + static_cast<std::ptrdiff_t>(*count));
    }
    std::size_t total = 0;
    for (bool has_more = true; count && has_more && !by_stream_.empty();) {
        const std::size_t wanted = std::min(by_stream_.front().length, stream_turn);
        if (!fill(by_stream_.front(), wanted,
                  [&](MutableBytes to) { count = stream_->read(to); })) {
            close_stream();  // That is quicker than to read what nobody wants.
            return total;
        }
        if (count.value_or(0) != 0) {
            advance(by_stream_, *count);
            total += *count;
        }
        has_more = count == wanted;
        if (has_more && total >= stream_turn) {
            deadline_ = now;
            break;
        }
    }
    if (total != 0) {
        silent_since_ = now;
        pongs_in_silence_ = 0;
        bytes_since_stall_ += total;
    }
    if (!count) {
        give_up_stream(now);
    }
    return total;
}

void Fetcher::watch_stream(Time now) {
    if (pongs_in_silence_ >= pongs_that_show_a_stall) {
        return give_up_stream(now);
    }
    const Time ping_at = silent_since_ + least_silence + connection_.statistics().rtt;
    if (pings_unanswered_ == 0) {
        now >= ping_at ? ping() : void(deadline_ = std::min(deadline_, ping_at));
    }
}

void Fetcher::give_up_stream(Time now) {
    close_stream();
    backoff_ = std::exchange(bytes_since_stall_, 0) >= bytes_that_end_backoff
                   ? least_backoff
                   : std::clamp(2 * backoff_, least_backoff, longest_backoff);
    no_stream_until_ = now + backoff_;
}

void Fetcher::close_stream() {
    unasked_.insert(unasked_.begin(), by_stream_.begin(), by_stream_.end());
    by_stream_.clear();
    unsent_requests_.clear();
    stream_.reset();
}

void Fetcher::check_invariants() const {
    using protocol::invariant;
    for (const Pull& pull : pulls_) {
        std::uint64_t missing = 0;
        unsigned pieces = 0;
        for (const Pieces* queue : {&unasked_, &by_message_, &by_stream_}) {
            for (const Piece& piece : *queue) {
                missing += &*piece.pull == &pull ? piece.length : 0;
                pieces += &*piece.pull == &pull ? 1 : 0;
            }
        }
        invariant(missing == pull.missing && pieces == pull.pieces && pieces != 0,
                  "what a pull lacks is what its pieces are to bring");
    }
    invariant(stream_ != nullptr || by_stream_.empty(), "nothing waits for a closed stream");
}

}  // namespace ucshim::rma
