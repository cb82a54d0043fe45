#pragma once

#include <algorithm>
#include <utility>

#include "protocol/clock.hpp"
#include "protocol/link.hpp"

namespace ucshim::protocol {

/// Decides which messages are held so that they can share datagrams and system calls with those
/// that follow, like TCP's autocorking. A batch leaves when it is full or the application polls.
///
/// A *train* is messages that follow each other within the link's `train_gap`. A message is held
/// only behind an earlier one of its train to the same peer, and only once the train is long enough
/// to pay for it: sending at once costs a call to the link each time, and holding costs the wait
/// until the application polls. So by the ski-rental rule, holding begins once
///
///     messages so far × time of a call ≥ usual time from the last send to the next poll.
///
/// A train that goes on after a poll is *sustained*, and its batches outlast polls: that gives
/// `ucx_perftest`'s `am_bw` 1.4x, on udp and on verbs.
class Batcher {
public:
    /// After this, the background thread sends what is held. It is half of the millisecond that is
    /// promised, less Linux's 50 µs of timer slack. The other half is for the scheduler: at 750 µs,
    /// the 99th percentile passed 1 ms beside a computing thread.
    static constexpr Duration max_hold = std::chrono::microseconds(450);

    /// Names a train. Each sender keeps that of its last message.
    enum class TrainId : std::uint32_t {};

    Batcher(const LinkTraits& link, CachedClock& clock)
        : clock_(clock),
          gap_(link.train_gap),
          first_limit_{link.batch_bytes, link.batch_messages},
          growth_(link.batch_growth) {}

    bool is_holding() const { return held_.messages != 0; }
    Time held_since() const { return held_since_; }

    /// Before each message that does not simply join an open bundle.
    bool may_hold(TrainId& senders_last) {
        if (!is_holding() &&
            (train_ends_ == Time{} || (held_since_ = clock_.read()) >= train_ends_)) [[likely]] {
            start_train();
            senders_last = TrainId{train_};
            return false;
        }
        return continue_train(std::exchange(senders_last, TrainId{train_}) == TrainId{train_});
    }
    /// Counts a message that has been queued. False if another of its size would overfill the
    /// batch.
    bool add(std::size_t size) {
        held_.bytes += size;
        return ++held_.messages < limit_.messages && held_.bytes + size <= limit_.bytes;
    }
    void note_sent_alone() {
        ++train_length_;
        extend_train();
    }
    /// A send call has reached the link.
    void extend_train() { train_ends_ = clock_.now() + gap_; }
    /// The next batch may be larger by this one's size: it fills while the link is busy with this.
    void on_batch_sent() {
        limit_.bytes = std::min(limit_.bytes + held_.bytes, growth_ * first_limit_.bytes);
        train_length_ += std::exchange(held_, {}).messages;
        held_at_poll_ = 0;
    }

    /// A sustained train's batch stays for as long as messages keep coming at the pace of a train.
    bool outlasts_poll() {
        if (!is_holding()) [[likely]] {
            return false;
        }
        return is_sustained_ && std::exchange(held_at_poll_, held_.messages) != held_.messages &&
               clock_.read() < expected_end();
    }
    void begin_poll() {
        resumable_until_ = {};
        if (is_measuring_wait_) [[unlikely]] {
            note_wait(clock_.read());
        }
    }
    /// A poll ends a train, unless messages were being held.
    void end_poll() {
        if (std::exchange(has_held_, false)) [[unlikely]] {
            resumable_until_ = clock_.now() + gap_;
        }
        train_ends_ = resumable_until_;
        is_measuring_wait_ = false;
    }

private:
    struct Amount {
        std::size_t bytes = 0;
        std::size_t messages = 0;
    };

    /// Holding the last one or two of a short train saves less than the hold timer costs. So a
    /// train is held from its fourth message, or from its second if the last was longer than this.
    static constexpr std::size_t longest_short_train = 3;
    /// A `train_gap` is about this many calls to the link: on udp, 10 µs to a call's 3.
    static constexpr int calls_per_gap = 3;

    void start_train() {
        if (is_measuring_wait_) [[unlikely]] {
            note_wait(clock_.now());
        }
        ++train_;
        limit_ = first_limit_;
        was_last_train_long_ = std::exchange(train_length_, 0) > longest_short_train;
        is_sustained_ = false;
    }

    bool continue_train(bool is_same_peer) {
        if (is_holding()) {
            return is_same_peer;
        }
        if (train_ends_ == resumable_until_) {
            is_sustained_ = true;
            // No one waits for its first message, so its batches may take longer to fill.
            limit_.messages = 2 * first_limit_.messages;
        }
        if (!is_same_peer || (!was_last_train_long_ && train_length_ < longest_short_train)) {
            return false;
        }
        is_measuring_wait_ = true;
        return has_held_ =
                   static_cast<Duration::rep>(train_length_) * gap_ >= calls_per_gap * usual_wait_;
    }

    /// By when the train's last message was sent at the latest.
    Time expected_end() const {
        return is_holding() ? held_since_ + static_cast<int>(held_.messages) * gap_ : train_ends_;
    }

    /// The application has polled, or has begun another train. It is timed whether or not anything
    /// was held, so no message has to suffer for the estimate.
    void note_wait(Time now) {
        is_measuring_wait_ = false;
        // A gain of 1/4: a change of habit is learnt in a few trains, and one preemption is not.
        usual_wait_ += (std::clamp(now - expected_end(), Duration{}, max_hold) - usual_wait_) / 4;
    }

    CachedClock& clock_;
    const Duration gap_;
    const Amount first_limit_;
    const std::size_t growth_;

    Amount limit_ = first_limit_;
    Amount held_;
    /// The count at the last poll, which shows whether a sustained train's batch is still growing.
    std::size_t held_at_poll_ = 0;
    Time held_since_;

    std::uint32_t train_ = 0;
    /// Without the messages that are held.
    std::size_t train_length_ = 0;
    /// A message before this continues the train.
    Time train_ends_;
    /// After a poll, a message before this sustains the train.
    Time resumable_until_;
    /// From the end of a train that could be held until the next poll.
    Duration usual_wait_{};
    bool is_measuring_wait_ = false;
    /// Since the last poll.
    bool has_held_ = false;
    bool is_sustained_ = false;
    bool was_last_train_long_ = false;
};

}  // namespace ucshim::protocol
