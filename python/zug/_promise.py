"""Which leaf of an opening to solve next: product propagation, with virtual results for the jobs in flight.

The question is always whether one node reaches a threshold. Each open leaf has a chance that it does, from how the
same moves have fared elsewhere (the history heuristic). Chances go up the graph as if they were independent. Then the
chance that a node decides the question goes down it, and the leaf with the greatest is the most promising. A poor guess
wastes work, and cannot change an answer.
"""
from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Collection

from ._opening import Node, Opening

# How sure it takes itself to be of a job in flight.
VIRTUAL = 0.9
# Keeps every factor away from 0, so that it can be divided out.
DOUBT = 1e-9


class History:
    def __init__(self, leaves: list[Node], threshold: int) -> None:
        self.tried: Counter[str] = Counter()
        self.reached: Counter[str] = Counter()
        for leaf in leaves:
            if not leaf.straddles(threshold):
                self.tried.update(leaf.path)
                self.reached.update(leaf.path if leaf.low >= threshold else ())

    def chance(self, leaf: Node) -> float:
        shares = [(self.reached[move] + 1) / (self.tried[move] + 2) for move in leaf.path]
        return sum(shares) / len(shares) if shares else 0.5


def virtual(leaf: Node, chance: float) -> float:
    """With nothing to go by, the move that was tried first is taken to be a good one."""
    is_reached = chance > 0.5 if chance != 0.5 else not leaf.is_ours
    return VIRTUAL if is_reached else 1 - VIRTUAL


def failing(node: Node, chance: float) -> float:
    """The chance that a move fails the player at `node`, if `chance` is that it reaches the threshold; and back."""
    return max(1 - chance if node.is_ours else chance, DOUBT)


def promise(opening: Opening, top: Node, threshold: int, in_flight: Collection[Node]) -> dict[Node, float]:
    """The leaves that still matter to the question, each with the chance that it decides it."""
    history = History(opening.leaves, threshold)
    chances: dict[Node, float] = {}
    all_fail: dict[Node, float] = {}
    for node in reversed(opening.nodes):
        if not node.straddles(threshold):
            chances[node] = float(node.low >= threshold)
        elif node.children:
            all_fail[node] = math.prod(failing(node, chances[child]) for _, child in node.children)
            chances[node] = failing(node, all_fail[node])
        else:
            chances[node] = virtual(node, history.chance(node)) if node in in_flight else history.chance(node)

    decides: dict[Node, float] = defaultdict(float, {top: 1.0})
    for node in opening.nodes:
        for _, child in node.children if node in decides else ():
            if child.straddles(threshold):
                decides[child] += decides[node] * all_fail[node] / failing(node, chances[child])
    return {leaf: decides[leaf] for leaf in opening.leaves if leaf in decides}
