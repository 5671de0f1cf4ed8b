"""Computes the shape of the tree, in which each topic is a branch and each note is a leaf.

Twig ends are scattered evenly over the crown, and each topic gets one sector of them. Its branch then forks in two,
again and again, until it reaches every twig end. The random numbers are seeded, so the same notes give the same tree.
See `app.graph.tree.outlines` for the coordinates. The unnamed factors here were tuned by eye.
"""

import cmath
import math
import random
from collections.abc import Sequence
from typing import NamedTuple

from msgspec import Struct

from app.graph.tree.outlines import UP, LimbEnd, Outline, limb_outline, trunk_outline, unit

# The size of the scene. The canvas scales it to fit.
WIDTH = 720
HEIGHT = 596
# Where the trunk meets the ground.
GROUND = complex(WIDTH / 2, 520)

# The sizes of a full-grown tree, in scene units. The crown is measured from the top of the trunk.
CROWN_HALF_WIDTH = 306
CROWN_HEIGHT = 312
TRUNK_HEIGHT = 184
TRUNK_WIDTH = 27
MIN_LIMB_WIDTH = 0.7
TWIG_TIP_WIDTH = 1.1
MIN_LEAF_LENGTH = 4
MAX_LEAF_LENGTH = 41
MAX_FALLEN_LEAF_LENGTH = 20
MAX_FALLEN_DISTANCE = 230

# A tree with this many twigs is full-grown.
FULL_GROWN_TWIGS = 50
# In a tree with more leaves than this, each twig carries a cluster of leaves instead of one.
MAX_SINGLE_LEAVES = 240
# Of this many random points, a twig takes the one that is furthest from the other twigs.
CANDIDATES_PER_TWIG = 30
# A limb starts this many times as thick as the twigs that it carries call for.
LIMB_BASE_SWELL = 1.12

# Multiples of these irrational numbers spread evenly without ever repeating. They are the reciprocals of the golden
# ratio and of the plastic ratio.
GOLDEN_STEP = 0.6180339887
PLASTIC_STEP = 0.7548776662

_TREE_SEED = 7
_FALLEN_LEAVES_SEED = 3


class Leaf(Struct):
    """The leaf of one note."""

    id: str
    centre: complex
    direction: complex
    length: float
    # From 0 to 1: how far back in the crown the leaf is. Leaves further back are paler against the background.
    shade: float


class LabelAnchor(Struct):
    """Where the name of a topic can go."""

    # The point just beyond the topic's leaves, and the direction in which it lies from the trunk.
    tip: complex
    outward: complex
    # The point below the topic's lowest leaf, for when there is no space beyond the tip.
    underside: complex


class TreeLayout(Struct):
    """Everything that is drawn for a tree."""

    # The trunk and the limbs.
    wood: list[Outline] = []
    leaves: list[Leaf] = []
    # The leaves of archived notes, which lie on the ground.
    fallen: list[Leaf] = []
    # One for each topic, in the order of the topics.
    label_anchors: list[LabelAnchor] = []


class _Twig(NamedTuple):
    """The outermost piece of a branch, and the notes whose leaves it carries."""

    end: complex
    note_ids: Sequence[str]


def lay_out(topics: Sequence[Sequence[str]], fallen: Sequence[str]) -> TreeLayout:
    """Lay out a tree. `topics` holds each topic's note ids, largest topic first, and `fallen` the archived ones."""
    layout = _TreeBuilder(topics).build()
    layout.fallen = _scatter_on_ground(fallen)
    return layout


class _TreeBuilder:
    """Builds the trunk, the branches and the leaves of one tree."""

    def __init__(self, topics: Sequence[Sequence[str]]) -> None:
        self._random = random.Random(_TREE_SEED)
        self._layout = TreeLayout()

        leaf_count = sum(len(note_ids) for note_ids in topics)
        leaves_per_twig = max(math.ceil(leaf_count / MAX_SINGLE_LEAVES), 1)
        # For each topic, the note ids on each of its twigs.
        self._topic_clusters = [self._split_into_clusters(note_ids, leaves_per_twig) for note_ids in topics]
        self._twig_count = sum(len(clusters) for clusters in self._topic_clusters)

        # The tree's size as a fraction of a full-grown one.
        self._scale: float = min(0.2 + 0.8 * (self._twig_count / FULL_GROWN_TWIGS) ** 0.55, 1)
        self._trunk_top: complex = GROUND + UP * TRUNK_HEIGHT * self._scale**0.7
        self._trunk_width: float = TRUNK_WIDTH * self._scale**1.3
        area_per_twig = 1.4 * CROWN_HALF_WIDTH * CROWN_HEIGHT / max(self._twig_count, 1)
        self._twig_spacing = self._scale * math.sqrt(area_per_twig)
        leaf_length = self._twig_spacing * 0.9 / leaves_per_twig**0.4
        self._leaf_length: float = min(max(leaf_length, MIN_LEAF_LENGTH), MAX_LEAF_LENGTH)

    def _split_into_clusters(self, note_ids: Sequence[str], size: int) -> list[Sequence[str]]:
        clusters = [note_ids[start : start + size] for start in range(0, len(note_ids), size)]
        if size > 1:
            self._random.shuffle(clusters)
        return clusters

    def build(self) -> TreeLayout:
        free_ends = self._scatter_twig_ends()
        anchors: dict[int, LabelAnchor] = {}
        forks = []
        for topic in _left_to_right_order(len(self._topic_clusters)):
            clusters = self._topic_clusters[topic]
            ends = free_ends[: len(clusters)]
            free_ends = free_ends[len(clusters) :]
            centre = sum(ends) / len(ends)
            ends = [self._pull_towards_branch(end, centre) for end in ends]
            twigs = [_Twig(end, note_ids) for end, note_ids in zip(ends, clusters, strict=True)]
            forks.append(self._add_branch(twigs, centre))
            anchors[topic] = self._label_anchor(ends, centre)
        if forks:
            self._add_trunk(forks)
        self._layout.label_anchors = [anchors[topic] for topic in sorted(anchors)]
        return self._layout

    def _scatter_twig_ends(self) -> list[complex]:
        """Return a point for each twig, spread evenly over the crown and sorted from left to right by angle."""
        if not self._twig_count:
            return []
        ends = [self._crown_point(outward=1, around=0.5)]

        def distance_to_nearest_end(candidate: complex) -> float:
            # This is the layout's hottest loop, and a list is faster here than a generator.
            return min([abs(candidate - end) for end in ends])

        while len(ends) < self._twig_count:
            candidates = [self._random_crown_point() for _ in range(CANDIDATES_PER_TWIG)]
            ends.append(max(candidates, key=distance_to_nearest_end))
        pivot = self._trunk_top - UP * 70 * self._scale
        return sorted(ends, key=lambda end: _angle_from(UP, end - pivot))

    def _random_crown_point(self) -> complex:
        return self._crown_point(outward=self._random.random(), around=self._random.random())

    def _crown_point(self, outward: float, around: float) -> complex:
        """Return a point of the crown. Both arguments run from 0 to 1, and equal steps cover about equal areas."""
        max_angle = min(0.6 + self._twig_count / 12, 1.72)
        angle = (around * 2 - 1) * max_angle
        waviness = 0.98 + 0.03 * math.cos(angle * 7 + 0.6)
        radius = math.sqrt(0.17 + 0.83 * outward) * waviness
        crown_edge = complex(math.sin(angle) * CROWN_HALF_WIDTH, -math.cos(angle) * CROWN_HEIGHT)
        return self._trunk_top + crown_edge * radius * self._scale

    def _pull_towards_branch(self, end: complex, centre: complex) -> complex:
        """Move a twig end towards the centre of its branch, mostly sideways, so that gaps show between branches."""
        if len(self._topic_clusters) == 1:
            return end
        outward = unit(centre - self._trunk_top)
        offset = (end - centre) / outward
        return centre + complex(offset.real * 0.97, offset.imag * 0.88) * outward

    def _label_anchor(self, ends: list[complex], centre: complex) -> LabelAnchor:
        outward = unit(centre - self._trunk_top)
        if len(self._topic_clusters) == 1:
            # A single branch points straight up, so its label is turned to one side.
            outward *= _rotation(0.5)
        reach = max(_distance_along(outward, end - centre) for end in ends)
        lowest = max(ends, key=lambda end: end.imag)
        clearance = self._twig_spacing * 0.5
        return LabelAnchor(
            tip=centre + outward * (reach + clearance + 6),
            outward=outward,
            underside=lowest - UP * clearance,
        )

    def _add_trunk(self, forks: list[complex]) -> None:
        highest_fork_y = min(fork.imag for fork in forks)
        height = GROUND.imag - highest_fork_y + 18 * self._scale
        self._layout.wood.append(trunk_outline(GROUND, height, self._trunk_width, bend=2 * self._scale))

    def _add_branch(self, twigs: list[_Twig], centre: complex) -> complex:
        """Add a topic's branch, and return where it leaves the trunk. The more it leans, the lower that is."""
        lean = _angle_from(UP, centre - self._trunk_top)
        fraction_down_trunk = 0.14 + 0.5 * min(abs(lean) / 1.5, 1)
        fork = self._trunk_top + (GROUND - self._trunk_top) * fraction_down_trunk
        sideways = min(max(lean, -1), 1)
        width = min(self._limb_width(len(twigs)), self._trunk_width * 0.7)
        start = LimbEnd(
            point=fork + sideways * (self._trunk_width - width) * 0.3,
            direction=unit(UP + sideways * 0.25),
            width=width * LIMB_BASE_SWELL,
        )
        self._add_limbs(start, twigs, length_fraction=0.52)
        return fork

    def _limb_width(self, twig_count: int) -> float:
        """Return how thick a limb is that carries this many twigs."""
        share = twig_count / self._twig_count
        stoutness = min(0.8 + self._twig_count / 800, 1)
        width: float = self._trunk_width * 0.95 * share**0.6 * stoutness
        return max(width, MIN_LIMB_WIDTH)

    def _add_limbs(self, start: LimbEnd, twigs: list[_Twig], length_fraction: float = 0.42) -> None:
        """Add a limb that goes `length_fraction` of the way to `twigs`, and then the two limbs that it forks into."""
        if len(twigs) == 1:
            self._add_twig(start, twigs[0])
            return

        centre = sum(twig.end for twig in twigs) / len(twigs)
        towards_centre = unit(centre - start.point)
        # The limb must fork before it reaches the nearest leaf.
        nearest = min(_distance_along(towards_centre, twig.end - start.point) for twig in twigs)
        max_length = max(nearest - self._leaf_length * 0.9, self._leaf_length * 0.25)
        length = min(abs(centre - start.point) * length_fraction, max_length)
        fork = start.point + towards_centre * length * self._random_rotation(0.14)
        fork_direction = _tilted_up(centre - fork, 0.22)
        fork_width = min(start.width, self._limb_width(len(twigs))) * 0.92
        self._layout.wood.append(limb_outline(start, LimbEnd(fork, fork_direction, fork_width)))

        left_to_right = sorted(twigs, key=lambda twig: _angle_from(towards_centre, twig.end - fork))
        for half in self._split_unevenly(left_to_right):
            width = min(fork_width, self._limb_width(len(half)) * LIMB_BASE_SWELL)
            self._add_limbs(LimbEnd(fork, fork_direction, width), half)

    def _split_unevenly(self, twigs: list[_Twig]) -> tuple[list[_Twig], list[_Twig]]:
        """Split `twigs` somewhere in their middle third, into two parts that are not empty."""
        split = round(len(twigs) * self._random.uniform(0.34, 0.66))
        split = min(max(split, 1), len(twigs) - 1)
        return twigs[:split], twigs[split:]

    def _add_twig(self, start: LimbEnd, twig: _Twig) -> None:
        direction = _tilted_up(twig.end - start.point, 0.3) * self._random_rotation(0.35)
        leaf_base = twig.end - direction * self._leaf_length * 0.42
        tip = LimbEnd(leaf_base, direction, width=min(start.width, TWIG_TIP_WIDTH))
        self._layout.wood.append(limb_outline(start, tip))
        self._add_leaves(twig, direction)

    def _add_leaves(self, twig: _Twig, direction: complex) -> None:
        """Add one leaf at a twig's end, or a cluster that spirals around it."""
        for index, note_id in enumerate(twig.note_ids):
            distance = 0.56 * self._twig_spacing * math.sqrt(index / len(twig.note_ids))
            angle = index * GOLDEN_STEP * math.tau + self._random.uniform(-0.4, 0.4)
            offset = direction * cmath.rect(distance, angle)
            leaf = Leaf(
                id=note_id,
                centre=twig.end + offset,
                direction=unit(direction + offset / self._twig_spacing * 2.4),
                length=self._leaf_length * self._random.uniform(0.9, 1.08),
                shade=self._random.random(),
            )
            self._layout.leaves.append(leaf)

    def _random_rotation(self, max_angle: float) -> complex:
        return _rotation(self._random.uniform(-max_angle, max_angle))


def _left_to_right_order(topic_count: int) -> list[int]:
    """Return the topics' indexes with the first in the middle, and the others to its left and right in turn."""
    left = reversed(range(1, topic_count, 2))
    middle_and_right = range(0, topic_count, 2)
    return [*left, *middle_and_right]


def _scatter_on_ground(note_ids: Sequence[str]) -> list[Leaf]:
    """Return leaves that lie on the mound around the trunk. The more there are, the smaller and the wider spread."""
    if not note_ids:
        return []
    generator = random.Random(_FALLEN_LEAVES_SEED)
    length = min(max(110 / math.sqrt(len(note_ids)), MIN_LEAF_LENGTH), MAX_FALLEN_LEAF_LENGTH)
    max_distance = min(110 + len(note_ids) * 4, MAX_FALLEN_DISTANCE)
    leaves = []
    for index, note_id in enumerate(note_ids):
        x_fraction = (index * GOLDEN_STEP + 0.3) % 1
        y_fraction = (index * PLASTIC_STEP + 0.2) % 1
        x = (x_fraction * 2 - 1) * max_distance
        mound_slope = (x / MAX_FALLEN_DISTANCE) ** 2 * 22
        y = 16 + mound_slope + y_fraction * 26
        angle = generator.uniform(-0.5, 0.5)
        if index % 2:
            # Every other leaf points to the left.
            angle += math.pi
        leaves.append(Leaf(note_id, GROUND + complex(x, y), _rotation(angle), length, shade=generator.random()))
    return leaves


def _rotation(angle: float) -> complex:
    """Return the number that turns a vector clockwise by `angle` radians when multiplied with it."""
    return cmath.rect(1, angle)


def _angle_from(direction: complex, vector: complex) -> float:
    """Return the clockwise angle from `direction` to `vector`, in radians."""
    return cmath.phase(vector / direction)


def _distance_along(direction: complex, vector: complex) -> float:
    return (vector / direction).real


def _tilted_up(vector: complex, amount: float) -> complex:
    """Return the direction of `vector`, bent a little upward as growing wood is."""
    return unit(unit(vector) + UP * amount)
