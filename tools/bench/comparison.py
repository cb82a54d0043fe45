"""What a benchmark compares, and how its samples become figures."""

from __future__ import annotations

import statistics
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal

from launch import JobFailed
from links import Topology, network_of
from network import Conditions, Network

# One run of one contender: the figure for each row's key that it can measure.
Measure = Callable[[Network, Sequence[str]], Mapping[str, float]]


class NotInstalled(Exception):
    """The contender's cells stay empty."""


@dataclass(frozen=True)
class Row:
    key: str
    label: str
    unit: str  # a rate if it ends in "/s"; otherwise less is better
    target: float | None = None  # the least gain over the best peer
    at_most: float | None = None  # a bound on our own figure


@dataclass(frozen=True)
class Contender:
    name: str
    measure: Measure
    role: Literal["ours", "peer", "limit"] = "peer"


@dataclass(frozen=True)
class Comparison:
    title: str
    rows: Sequence[Row]
    contenders: Sequence[Contender]
    topology: Topology = Conditions()
    repeats: int = 3
    programs: Sequence[str] = ()  # all that must be built for it, if that is known


@dataclass(frozen=True)
class Figure:
    contender: str
    role: str
    samples: Mapping[int, float]  # by repeat

    @property
    def median(self) -> float:
        return statistics.median(self.samples.values())

    @property
    def spread(self) -> float:
        """Half the range, as a fraction of the median."""
        values = self.samples.values()
        return (max(values) - min(values)) / 2 / self.median if self.median else 0


@dataclass(frozen=True)
class Outcome:
    row: Row
    figures: Sequence[Figure]

    @property
    def is_rate(self) -> bool:
        return self.row.unit.endswith("/s")

    @property
    def ours(self) -> Figure | None:
        return next((figure for figure in self.figures if figure.role == "ours"), None)

    @property
    def best_peer(self) -> Figure | None:
        peers = [figure for figure in self.figures if figure.role == "peer"]
        peers.sort(key=lambda peer: peer.median, reverse=self.is_rate)
        return peers[0] if peers else None

    @property
    def gain(self) -> float | None:
        """Above 1 if we are ahead. Machines drift, so only runs of one repeat are compared."""
        if not (self.ours and self.best_peer):
            return None
        ours, peer = self.ours.samples, self.best_peer.samples
        over, under = (ours, peer) if self.is_rate else (peer, ours)
        gains = [over[repeat] / under[repeat] for repeat in over if under.get(repeat)]
        return statistics.median(gains) if gains else None

    @property
    def is_met(self) -> bool | None:
        if self.row.at_most is not None and self.ours:
            return self.ours.median <= self.row.at_most
        if self.row.target is not None and self.gain is not None:
            return self.gain >= self.row.target
        return None


@dataclass
class Result:
    comparison: Comparison
    outcomes: list[Outcome] = field(default_factory=list)
    failed: list[Contender] = field(default_factory=list)


def compare(comparison: Comparison, repeats: int) -> Result:
    """Runs the contenders in turn, `repeats` times over. One that fails runs no more."""
    result = Result(comparison)
    keys = [row.key for row in comparison.rows]
    samples: dict[tuple[str, str], dict[int, float]] = {}
    with network_of(comparison.topology) as network:
        for repeat in range(repeats):
            for contender in comparison.contenders:
                if contender in result.failed:
                    continue
                try:
                    for key, value in contender.measure(network, keys).items():
                        samples.setdefault((contender.name, key), {})[repeat] = value
                except NotInstalled:
                    continue
                except JobFailed as failure:
                    print(f"{contender.name} failed: {str(failure)[:2000]}", file=sys.stderr)
                    result.failed.append(contender)
    for row in comparison.rows:
        result.outcomes.append(Outcome(row, [
            Figure(contender.name, contender.role, samples[contender.name, row.key])
            for contender in comparison.contenders if (contender.name, row.key) in samples]))
    return result
