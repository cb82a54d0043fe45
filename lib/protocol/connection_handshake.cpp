// How a Connection opens.

#include "protocol/connection.hpp"

namespace ucshim::protocol {
namespace {

// What stock sent ahead of its CREP is either a CREQ that it has given up or, from 1.16, a message.
// Its retransmissions tell which: only the oldest packet that it still keeps requests an ACK, apart
// from every fourth PSN. So if its second packet does, there is no first. That packet's original
// may have requested one too, and the network may have duplicated it, so it has to come this often.
constexpr unsigned rounds_that_prove_a_creq = 5;

}  // namespace

void Connection::connect(PeerRef peer, Token token) {
    peer_ = std::move(peer);
    remote_.token = token;
    is_paired_ = false;
    state_ = State::connecting;
    send_handshake(Kind::creq);
    sender_->flush_covers_all();
}

void Connection::pair(PeerRef peer, const Credentials& remote) {
    peer_ = std::move(peer);
    peer_->paths().announce(remote.token);
    establish(remote);
}

void Connection::accept(PeerRef peer, const Header& header, const Handshake& creq) {
    peer_ = std::move(peer);
    is_paired_ = false;
    start_lingering(Role::passive);
    answer(header, creq);
}

Connection::CreqMatch Connection::on_creq(const Header& header, const Handshake& creq,
                                          std::uint32_t source, Caller caller) {
    if (state_ == State::connecting && remote_.token == creq.sender.token) {
        if (peer_->path().sender != source) {
            return CreqMatch::ignored;
        }
        answer(header, creq);
    } else if (remote_ != creq.sender || remote_pid_ != creq.name.pid) {
        return CreqMatch::from_another_process;
    } else if (lacks_first_packet()) {
        skip_creq(caller);
    } else {
        return CreqMatch::ignored;
    }
    return CreqMatch::taken;
}

void Connection::adopt() {
    role_ = Role::owned;
    LingerTimer::unlink();
    if (sender_ != nullptr) {
        sender_->restart_timer(/*forgets_silence=*/true);
    }
}

void Connection::send_handshake(Kind kind) {
    const EncodedHandshake body = encode(
        context_.traits.format, kind,
        {credentials(), context_.config.name, context_.link.address(), number(), path_index()});
    sender().enqueue_control(kind, {body.data(), body.size()});
}

void Connection::answer(const Header& header, const Handshake& creq) {
    send_handshake(Kind::crep);  // First, because it alone can fail.
    if (state_ == State::connecting) {
        sender_->discard_creq();
    }
    receive_queue_.skip_to(context_.config.first_psn);
    note_heard();
    establish(header, creq);
    if (peer_kind_ == PeerKind::ucshim) {
        receive_queue_.owe_sack();
    }
}

bool Connection::on_crep(const Header& header, Bytes body) {
    const Psn first = context_.config.first_psn;
    const auto crep = decode_handshake(context_.traits.format, Kind::crep, body);
    if (!crep ||
        (state_ == State::connecting ? crep->sender.token != remote_.token || header.ack != first
                                     : crep->sender != remote_)) {
        return false;
    }
    if (state_ == State::connecting) {
        if (header.psn > first && header.is_from_ucshim) {
            receive_queue_.skip_to(first);  // We send nothing ahead of a CREP but a CREQ.
        }
        rounds_without_first_ = header.psn > first && receive_queue_.last() < first ? 1 : 0;
        establish(header, *crep);
    }
    return true;
}

void Connection::await_first_packet(const Header& header, Caller caller) {
    if (!lacks_first_packet()) {
        rounds_without_first_ = 0;
    } else if (has_psn(header.content.kind) && header.psn == context_.config.first_psn + 1 &&
               header.ack_request && ++rounds_without_first_ >= rounds_that_prove_a_creq) {
        skip_creq(caller);
    }
}

bool Connection::lacks_first_packet() const {
    return rounds_without_first_ != 0 && receive_queue_.last() + 1 == context_.config.first_psn;
}

void Connection::skip_creq(Caller caller) {
    receive_queue_.on_packet(context_, {Kind::creq}, context_.config.first_psn, {}, caller);
    act_on_received();
}

void Connection::establish(const Header& header, const Handshake& handshake) {
    peer_->set_name(handshake.name);
    remote_pid_ = handshake.name.pid;
    learn_peer_kind(header);
    establish(handshake.sender);
}

void Connection::establish(const Credentials& remote) {
    remote_ = remote;
    state_ = State::connected;
    if (peer_->reserve_link_window()) {
        context_.link.expect_window(peer_kind_ == PeerKind::ucshim ? context_.traits.max_rwnd
                                                                   : context_.config.ud.max_window);
    }
    context_.pending.schedule(*this);
    send_fin_if_closed();
}

/// From any packet but a message, which has no bit to spare for it.
void Connection::learn_peer_kind(const Header& header) {
    if (peer_kind_ == PeerKind::unknown) {
        peer_kind_ = header.is_from_ucshim ? PeerKind::ucshim : PeerKind::stock;
        if (header.is_from_ucshim) {
            receive_queue_.enable_sack();
        }
    }
}

/// False if the packet does not fit the state of the handshake.
bool Connection::advance_handshake(const Header& header, Bytes body) {
    const Kind kind = header.content.kind;
    if (kind == Kind::message) [[likely]] {
        // Stock may send one ahead of its CREP, when we cannot yet report a gap.
        return state_ == State::connected || header.psn == receive_queue_.last() + 1;
    }
    if (kind == Kind::creq || (kind == Kind::crep && !on_crep(header, body)) ||
        state_ != State::connected) {
        return false;
    }
    learn_peer_kind(header);
    send_fin_if_closed();
    return !is_extension(kind) || peer_kind_ == PeerKind::ucshim;
}

}  // namespace ucshim::protocol
