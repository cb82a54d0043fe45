#pragma once

#include <algorithm>
#include <utility>

#include "protocol/link.hpp"

namespace ucshim::protocol {

/// Decides which messages wait for those that follow, and for how many.
///
/// A *run* is messages that follow each other closely. Holding one or two costs more than it saves,
/// so a run is a *burst* once it is longer, or from its second message if the last run was longer.
/// A poll ends a run, unless it comes in the middle of a burst. A burst that has gone on after a
/// poll or a flush is a *stream*.
class Batcher {
public:
    explicit Batcher(const LinkTraits& link)
        : gap_(link.burst_gap),
          first_{link.batch_bytes, link.batch_messages},
          growth_(link.batch_growth) {}

    /// Before a message is noted, unless it joins held ones. `now` reads the clock, which is seldom
    /// needed.
    template <class Now>
    bool continues_burst(Now&& now) {
        if (is_holding()) [[unlikely]] {
            return true;
        }
        if (run_ends_ != Time{} && (held_since_ = now()) < run_ends_) [[unlikely]] {
            if (run_ends_ == resumable_until_) {
                is_stream_ = true;
                most_.messages = 2 * first_.messages;
            }
            return is_bursting_ = expects_burst_ || run_length_ >= longest_plain_run;
        }
        most_ = first_;
        last_size_ = 0;
        expects_burst_ = run_length_ > longest_plain_run;
        expected_length_ = run_length_ == last_length_ ? run_length_ : 0;
        last_length_ = std::exchange(run_length_, 0);
        return is_bursting_ = is_stream_ = false;
    }

    void note_held(std::size_t size) {
        ++run_length_;
        ++held_.messages;
        held_.bytes += size;
    }
    void note_sent_alone(Time now) {
        ++run_length_;
        extend_run(now);
    }
    /// Whether nothing is likely to follow the message just held: the last two runs ended with as
    /// many, or the one before it took over half a batch and this is the end of something long.
    bool expects_end() const {
        return run_length_ == expected_length_ || 2 * last_size_ > most_.bytes;
    }
    /// For each message but those that join an open bundle.
    void note_size(std::size_t size) { last_size_ = size; }
    /// After a release that has left some behind. They count as held from now, so this refuses
    /// them unless the batch was quick to fill and to leave.
    bool carry_over(std::size_t bytes, Time now) {
        if (now - held_since_ > most_gaps_carried * gap_) {
            return false;
        }
        held_ = {bytes, 1};
        held_since_ = now;
        return true;
    }
    /// While the link is busy with this batch, there is time to gather that much more.
    void note_release() {
        most_.bytes = std::min(most_.bytes + held_.bytes, growth_ * first_.bytes);
        held_ = {};
        held_at_poll_ = 0;
    }
    /// A send call has reached the link.
    void extend_run(Time now) { run_ends_ = now + gap_; }

    /// A stream's sender polls between messages. Its batch stays while they keep coming at the pace
    /// of a burst.
    template <class Now>
    bool outlasts_poll(Now&& now) {
        if (!is_holding()) [[likely]] {
            return false;
        }
        return is_stream_ && std::exchange(held_at_poll_, held_.messages) != held_.messages &&
               now() - held_since_ < static_cast<int>(held_.messages) * gap_;
    }
    void begin_poll() { resumable_until_ = {}; }
    /// After each release during a poll.
    void interrupt_run(Time now) {
        if (std::exchange(is_bursting_, false)) [[unlikely]] {
            resumable_until_ = now + gap_;
        }
        run_ends_ = resumable_until_;
    }

    bool is_holding() const { return held_.messages != 0; }
    Time held_since() const { return held_since_; }
    /// Whether another message of this size would overfill the batch.
    bool is_full(std::size_t size) const {
        return held_.bytes + size > most_.bytes || held_.messages >= most_.messages;
    }
    /// These two are for a batch that is not full.
    bool next_ends_batch() const {
        return held_.messages + 1 == most_.messages || run_length_ + 1 == expected_length_;
    }
    std::size_t bytes_left() const { return most_.bytes - held_.bytes; }

private:
    struct Amount {
        std::size_t bytes = 0;
        std::size_t messages = 0;
    };

    static constexpr std::size_t longest_plain_run = 3;
    static constexpr int most_gaps_carried = 15;

    const Duration gap_;
    const Amount first_;
    const std::size_t growth_;

    Amount most_ = first_;
    Amount held_;
    std::size_t held_at_poll_ = 0;
    std::size_t last_size_ = 0;
    Time held_since_;
    std::size_t run_length_ = 0;
    std::size_t last_length_ = 0;
    std::size_t expected_length_ = 0;
    /// A message before this continues the run.
    Time run_ends_;
    Time resumable_until_;
    /// The last message since the last poll was part of a burst.
    bool is_bursting_ = false;
    bool is_stream_ = false;
    bool expects_burst_ = false;
};

}  // namespace ucshim::protocol
