// Connecting. A request makes a passive endpoint at the peer, which replies; a later connect from
// that side with the same number adopts it. When requests cross, each counts as the other's
// acknowledgement and both sides reply. Either way a reply precedes any message.

#include "protocol/engine.hpp"

namespace ucshim::protocol {
namespace {

// Bounds what a flood of requests can take. Honest peers that are refused ask again.
constexpr std::size_t max_unconfirmed = 16384;
// A peer has one thread's worth of traffic, however many endpoints share it.
constexpr unsigned most_windows_per_peer = 4;
// What stock sent ahead of its reply is either a request that it has given up or, from 1.16, a
// message. Only a message is resent, just ahead of each copy of the reply. So after this many
// replies without it (0.6 s), it was a request, unless it alone was lost each time.
constexpr unsigned replies_that_prove_a_request = 5;

}  // namespace

Endpoint& Engine::connect(const Address& address, Token token, unsigned path_index) {
    const PeerKey key = value_or_fail(link_.identify(address, path_index));
    tick();
    // Resolving comes first, so that a failure uses up no number.
    Peer& peer = *value_or_fail(peers_.acquire(key, address, path_index, now_));
    Endpoint* endpoint = nullptr;
    try {
        const std::uint32_t number = connections_.next_number(key);
        if (Endpoint* passive = connections_.find_passive(key, number)) {
            if (passive->remote.token == token) {
                connections_.file(*passive, Filing::expected);
                adopt(*passive);
                peers_.release(peer);
                return *passive;
            }
            // One of the two tokens is from before a restart, and only time can tell which.
            connections_.unfile(*passive);
        }
        endpoint = &make_endpoint(path_index);
        endpoint->peer = &peer;
        endpoint->number = number;
        endpoint->remote.token = token;
        endpoint->phase = Phase::connecting;
        connections_.file(*endpoint, Filing::expected);
        introduce(*endpoint, Kind::request);
    } catch (const std::exception&) {
        endpoint != nullptr ? destroy(*endpoint) : peers_.release(peer);
        throw;
    }
    endpoint->flight->awaited = config_.first_psn;
    transmit();
    return *endpoint;
}

void Engine::adopt(Endpoint& endpoint) {
    endpoint.role = Role::owned;
    endpoint.ListHook<Unowned>::unlink();
    if (endpoint.flight != nullptr) {
        endpoint.flight->silence = {};
        restart_timer(*endpoint.flight);
    }
}

Endpoint& Engine::create(unsigned path_index) {
    Endpoint& endpoint = make_endpoint(path_index);
    endpoint.paired = true;
    return endpoint;
}

void Engine::pair(Endpoint& endpoint, const Address& address, const Credentials& remote) {
    if (endpoint.phase != Phase::unconnected) {
        fail(UCS_ERR_INVALID_PARAM, "the endpoint is already connected to {}",
             endpoint.peer->describe());
    }
    if (remote.id == EndpointId::none) {
        fail(UCS_ERR_INVALID_ADDR, "the address names no endpoint");
    }
    const PeerKey key = value_or_fail(link_.identify(address, endpoint.path_index));
    endpoint.peer = value_or_fail(peers_.acquire(key, address, endpoint.path_index, tick()));
    establish(endpoint, remote);
}

void Engine::introduce(Endpoint& endpoint, Kind kind) {
    const EncodedIntroduction body = encode(traits_.format, kind,
                                            {credentials(endpoint), config_.name, link_.address(),
                                             endpoint.number, endpoint.path_index});
    enqueue_control(endpoint, kind, {body.data(), body.size()});
}

void Engine::on_request(const Header& header, Bytes body, std::uint32_t sender) {
    const auto request = decode_introduction(traits_.format, Kind::request, body);
    if (!request || leaving_ || header.psn.low() != config_.first_psn.low()) {
        ++counters_.drops;
        return;
    }
    const Result<PeerKey> key = link_.identify(request->address, request->path_index);
    bool taken = false;
    if (key) {
        Endpoint* known = connections_.find(*key, request->number);
        if (known == nullptr) {
            taken = accept(*key, header, *request, sender, Filing::unexpected);
        } else if (known->phase == Phase::connecting &&
                   known->remote.token == request->sender.token) {
            taken = known->peer->path->sender == sender;
            if (taken) {
                answer(*known, header, *request);
            }
        } else if (known->remote != request->sender || known->remote_pid != request->name.pid) {
            taken = accept(*key, header, *request, sender, Filing::challenger);
        } else if (lacks_first_packet(*known)) {
            skip_request(*known);
            taken = true;
        }
    }
    counters_.drops += taken ? 0 : 1;
}

bool Engine::accept(const PeerKey& key, const Header& header, const Introduction& request,
                    std::uint32_t sender, Filing filing) {
    if (unconfirmed_count_ >= max_unconfirmed || endpoints_.is_full() ||
        connections_.find_challenger(key, request.number, request.sender.id) != nullptr) {
        return false;
    }
    const Result<Peer*> peer = peers_.acquire(key, request.address, request.path_index, now_);
    if (!peer) {
        warnings_.add(Warnings::Kind::no_route, peer.error().message);
        return false;
    }
    if ((*peer)->path->sender != sender) {
        peers_.release(**peer);
        return false;
    }
    Endpoint* endpoint = nullptr;
    try {
        endpoint = &make_endpoint(request.path_index);
        endpoint->peer = *peer;
        endpoint->number = request.number;
        endpoint->unconfirmed = true;
        ++unconfirmed_count_;
        disown(*endpoint, Role::passive);
        answer(*endpoint, header, request);
        connections_.file(*endpoint, filing);
    } catch (const std::exception&) {
        endpoint != nullptr ? destroy(*endpoint) : peers_.release(**peer);
        throw;  // The peer will ask again.
    }
    return true;
}

void Engine::answer(Endpoint& endpoint, const Header& header, const Introduction& request) {
    introduce(endpoint, Kind::reply);  // First, because it alone can fail.
    if (endpoint.phase == Phase::connecting) {
        // Our own request is needless now, whether or not it has left.
        SendWindow& window = endpoint.flight->window;
        if (window.sent().empty()) {
            window.launch(window.unsent().front());
        }
        SendWindow::Delivered untimed;
        window.acknowledge(config_.first_psn, untimed);
        endpoint.flight->silence = {};
    }
    learn_dialect(endpoint, header);
    endpoint.received = config_.first_psn;
    endpoint.heard_at = now_;
    endpoint.peer->name = request.name;
    endpoint.remote_pid = request.name.pid;
    establish(endpoint, request.sender);
    if (endpoint.dialect == Dialect::ours) {
        owe_report(endpoint);
    }
}

bool Engine::on_reply(Endpoint& endpoint, const Header& header, Bytes body) {
    const auto reply = decode_introduction(traits_.format, Kind::reply, body);
    if (!reply) {
        return false;
    }
    if (endpoint.phase != Phase::connecting) {
        if (reply->sender != endpoint.remote) {
            return false;
        }
        if (lacks_first_packet(endpoint) &&
            ++endpoint.reply_copies >= replies_that_prove_a_request) {
            warnings_.add(Warnings::Kind::skipped_request,
                          fmt::format("{} does not resend its first packet, which is therefore "
                                      "taken for a lost connection request",
                                      endpoint.peer->describe()));
            skip_request(endpoint);
        }
        return true;
    }
    if (reply->sender.token != endpoint.remote.token || header.ack != config_.first_psn) {
        return false;
    }
    // Our own peers send nothing ahead of their reply but a request, which they have given up.
    if (header.upgraded && header.psn > config_.first_psn) {
        endpoint.received = std::max(endpoint.received, config_.first_psn);
    }
    endpoint.reply_copies = header.psn > config_.first_psn && endpoint.received < config_.first_psn;
    endpoint.peer->name = reply->name;
    endpoint.remote_pid = reply->name.pid;
    learn_dialect(endpoint, header);
    establish(endpoint, reply->sender);
    return true;
}

bool Engine::lacks_first_packet(const Endpoint& endpoint) const {
    return endpoint.reply_copies != 0 && endpoint.phase == Phase::connected;
}

void Engine::skip_request(Endpoint& endpoint) {
    on_sequenced(endpoint, {.content = {Kind::request}, .psn = config_.first_psn}, {});
}

void Engine::establish(Endpoint& endpoint, const Credentials& remote) {
    endpoint.remote = remote;
    endpoint.phase = Phase::connected;
    if (unsigned& windows = endpoint.peer->windows; windows < most_windows_per_peer) {
        ++windows;
        link_.expect_window(endpoint.dialect == Dialect::ours ? traits_.largest_grant
                                                              : config_.ud.max_window);
    }
    turns_.offer(endpoint);
    finish_if_closed(endpoint);
}

/// The peer has answered our reply, so it is alive at that address now.
void Engine::confirm(Endpoint& endpoint) {
    endpoint.unconfirmed = false;
    --unconfirmed_count_;
    if (endpoint.filing != Filing::challenger) {
        return;
    }
    if (Endpoint* former = connections_.find(endpoint.peer->key, endpoint.number)) {
        former->peer_gone = true;
        fail_endpoint(*former, "has restarted");
    }
    connections_.file(endpoint, Filing::unexpected);
}

}  // namespace ucshim::protocol
