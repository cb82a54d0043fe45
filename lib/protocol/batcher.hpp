#pragma once

#include <algorithm>
#include <utility>

#include "protocol/link.hpp"

namespace ucshim::protocol {

/// Decides which messages are held so that they can share datagrams and system calls with those
/// that follow, like TCP's autocorking.
///
/// A *train* is messages that follow each other within the link's `burst_gap`. Holding one or two
/// costs more than it saves, so a train is a *burst* from its fourth message, or from its second if
/// the last train was a burst. A burst's messages are held until they fill a batch or the
/// application polls. A burst that goes on after a poll is a *stream*, whose batches outlast polls.
class Batcher {
public:
    explicit Batcher(const LinkTraits& link)
        : gap_(link.burst_gap),
          first_limit_{link.batch_bytes, link.batch_messages},
          growth_(link.batch_growth) {}

    bool is_holding() const { return held_.messages != 0; }
    Time held_since() const { return held_since_; }

    /// Before a message is added. `now` reads the clock, which is seldom needed.
    bool continues_burst(const auto& now) {
        if (is_holding()) [[unlikely]] {
            return true;
        }
        if (train_ends_ != Time{} && (held_since_ = now()) < train_ends_) [[unlikely]] {
            if (train_ends_ == resumable_until_) {
                is_stream_ = true;
                limit_.messages = 2 * first_limit_.messages;
            }
            return is_bursting_ = expects_burst_ || train_length_ >= longest_plain_train;
        }
        limit_ = first_limit_;
        last_size_ = 0;
        expects_burst_ = train_length_ > longest_plain_train;
        expected_length_ = train_length_ == last_length_ ? train_length_ : 0;
        last_length_ = std::exchange(train_length_, 0);
        return is_bursting_ = is_stream_ = false;
    }

    enum class Verdict { hold, full, release };
    /// For a message that has been queued.
    Verdict add(std::size_t size, bool may_wait) {
        ++held_.messages;
        held_.bytes += size;
        // Nothing is likely to follow if the last two trains ended here, or if the message before
        // took over half a batch and this is the end of something long.
        const bool is_last = ++train_length_ == expected_length_ ||
                             2 * std::exchange(last_size_, size) > limit_.bytes;
        if (!may_wait || is_last) [[unlikely]] {
            last_size_ = size;
            return Verdict::release;
        }
        return held_.bytes + size > limit_.bytes || held_.messages >= limit_.messages
                   ? Verdict::full
                   : Verdict::hold;
    }
    void note_sent_alone(std::size_t size, Time now) {
        last_size_ = size;
        ++train_length_;
        extend_train(now);
    }
    /// A send call has reached the link.
    void extend_train(Time now) { train_ends_ = now + gap_; }
    /// While the link is busy with this batch, there is time to gather that much more.
    void note_release() {
        limit_.bytes = std::min(limit_.bytes + held_.bytes, growth_ * first_limit_.bytes);
        held_ = {};
        held_at_poll_ = 0;
    }
    /// After a release that has left some behind. They count as held from now, so this refuses them
    /// unless the batch was quick to fill and to leave.
    bool carry_over(std::size_t bytes, Time now) {
        if (now - held_since_ > most_gaps_carried * gap_) {
            return false;
        }
        held_ = {bytes, 1};
        held_since_ = now;
        return true;
    }

    /// A stream's batch stays for as long as messages keep coming at the pace of a train.
    bool outlasts_poll(const auto& now) {
        if (!is_holding()) [[likely]] {
            return false;
        }
        return is_stream_ && std::exchange(held_at_poll_, held_.messages) != held_.messages &&
               now() - held_since_ < static_cast<int>(held_.messages) * gap_;
    }
    void begin_poll() { resumable_until_ = {}; }
    /// A poll ends a train, unless it came in the middle of a burst.
    void end_poll(Time now) {
        if (std::exchange(is_bursting_, false)) [[unlikely]] {
            resumable_until_ = now + gap_;
        }
        train_ends_ = resumable_until_;
    }

private:
    struct Amount {
        std::size_t bytes = 0;
        std::size_t messages = 0;
    };

    static constexpr std::size_t longest_plain_train = 3;
    static constexpr int most_gaps_carried = 15;

    const Duration gap_;
    const Amount first_limit_;
    const std::size_t growth_;

    Amount limit_ = first_limit_;
    Amount held_;
    std::size_t held_at_poll_ = 0;
    std::size_t last_size_ = 0;
    Time held_since_;
    std::size_t train_length_ = 0;
    std::size_t last_length_ = 0;
    std::size_t expected_length_ = 0;
    /// A message before this continues the train.
    Time train_ends_;
    Time resumable_until_;
    /// The last message since the last poll was part of a burst.
    bool is_bursting_ = false;
    bool is_stream_ = false;
    bool expects_burst_ = false;
};

}  // namespace ucshim::protocol
