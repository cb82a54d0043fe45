#pragma once

#include "protocol/link.hpp"

namespace ucshim::protocol {

/// Decides which messages wait for those that follow, and for how many.
///
/// A *run* is messages that follow each other closely. Holding one or two costs more than it saves,
/// so a run is a *burst* once it is longer, or from its second message if the last run was longer.
/// A poll ends a run, unless it comes in the middle of a burst.
class Batcher {
public:
    explicit Batcher(const LinkTraits& link)
        : gap_(link.burst_gap),
          first_bytes_(link.batch_bytes),
          largest_bytes_(link.batch_bytes * link.batch_growth),
          most_messages_(link.batch_messages) {}

    /// Before a message is noted, unless it joins held ones. `now` reads the clock, which is seldom
    /// needed.
    template <class Now>
    bool continues_burst(Now&& now) {
        if (is_holding()) {
            return true;
        }
        if (run_ends_ != Time{} && (held_since_ = now()) < run_ends_) {
            return is_bursting_ = expects_burst_ || run_length_ >= longest_plain_run;
        }
        most_bytes_ = first_bytes_;
        expects_burst_ = std::exchange(run_length_, 0) > longest_plain_run;
        return is_bursting_ = false;
    }

    void note_held(std::size_t size) {
        ++run_length_;
        ++held_messages_;
        held_bytes_ += size;
    }
    void note_sent_alone(Time now) {
        ++run_length_;
        extend_run(now);
    }
    /// While the link is busy with this batch, there is time to gather that much more.
    void note_release() {
        most_bytes_ = std::min(most_bytes_ + held_bytes_, largest_bytes_);
        held_bytes_ = held_messages_ = 0;
    }
    /// A send call has reached the link.
    void extend_run(Time now) { run_ends_ = now + gap_; }

    void begin_poll() { resumable_until_ = {}; }
    /// After each release during a poll.
    void interrupt_run(Time now) {
        if (std::exchange(is_bursting_, false)) {
            resumable_until_ = now + gap_;
        }
        run_ends_ = resumable_until_;
    }

    bool is_holding() const { return held_messages_ != 0; }
    Time held_since() const { return held_since_; }
    /// Whether another message of this size would overfill the batch.
    bool is_full(std::size_t size) const {
        return held_bytes_ + size > most_bytes_ || held_messages_ >= most_messages_;
    }
    /// Whether it is worth holding what has been noted, of which the last message had this size.
    /// What follows one that filled a batch by itself is the end of something long.
    bool awaits_more(std::size_t size) {
        return 2 * std::exchange(last_size_, size) <= most_bytes_ && !is_full(size);
    }
    /// These two are for a batch that is not full.
    bool has_one_place_left() const { return held_messages_ + 1 == most_messages_; }
    std::size_t bytes_left() const { return most_bytes_ - held_bytes_; }

private:
    static constexpr std::size_t longest_plain_run = 3;

    const Duration gap_;
    const std::size_t first_bytes_;
    const std::size_t largest_bytes_;
    const std::size_t most_messages_;

    std::size_t most_bytes_ = first_bytes_;
    std::size_t held_bytes_ = 0;
    std::size_t held_messages_ = 0;
    std::size_t last_size_ = 0;
    Time held_since_;
    std::size_t run_length_ = 0;
    /// A message before this continues the run.
    Time run_ends_;
    Time resumable_until_;
    /// The last message since the last poll was part of a burst.
    bool is_bursting_ = false;
    bool expects_burst_ = false;
};

}  // namespace ucshim::protocol
