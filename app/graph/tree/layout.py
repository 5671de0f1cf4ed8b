"""Grows the tree: scatters a crown of leaves, gives each bough a sector of it, and branches out to them by angle.

Points are complex numbers in a scene of `WIDTH` by `HEIGHT`, with y downward. The same notes give the same tree.
"""

import cmath
import math
import random
from collections.abc import Sequence

from msgspec import Struct

WIDTH = 720
HEIGHT = 596
GROUND = complex(WIDTH / 2, 520)
CROWN_WIDTH = 306
CROWN_HEIGHT = 312
TRUNK_HEIGHT = 184
"""Of a grown tree: the crown's reach to each side and upward from the top of the trunk."""
GROWN_LEAVES = 50
LONGEST_LEAF = 41
MOST_TWIGS = 240
"""Beyond this, a twig carries a tuft of leaves."""
TRUNK_WIDTH = 27
CURVE_POINTS = 9
TRIES = 30
"""Of so many random places, a twig takes the one furthest from the others."""
GOLDEN = 0.6180339887
UP = -1j
Twig = tuple[complex, Sequence[str]]
"""Where it ends, and the ids of its leaves."""


class Leaf(Struct):
    id: str
    centre: complex
    direction: complex
    length: float
    shade: float
    """From 0 to 1: leaves further back are darker."""


class Sign(Struct):
    """Where a bough's name goes."""

    place: complex
    outward: complex
    underside: complex


class TreeLayout(Struct):
    wood: list[list[complex]] = []
    """Outlines."""
    leaves: list[Leaf] = []
    fallen: list[Leaf] = []
    signs: list[Sign] = []


def lay_out(boughs: Sequence[Sequence[str]], fallen: Sequence[str]) -> TreeLayout:
    """`boughs` hold the ids of their notes, largest first."""
    return _Grower(boughs).grow(fallen)


def _unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else UP


class _Grower:
    def __init__(self, boughs: Sequence[Sequence[str]]) -> None:
        self._random = random.Random(7)
        self._layout = TreeLayout()
        leaves = sum(map(len, boughs))
        tuft = math.ceil(leaves / MOST_TWIGS) or 1
        self._boughs = [[ids[at : at + tuft] for at in range(0, len(ids), tuft)] for ids in boughs]
        for tufts in self._boughs if tuft > 1 else ():
            self._random.shuffle(tufts)
        self._count = sum(map(len, self._boughs))
        """Of twigs."""
        self._size: float = min(0.2 + 0.8 * (self._count / GROWN_LEAVES) ** 0.55, 1)
        self._top: complex = GROUND + UP * TRUNK_HEIGHT * self._size**0.7
        self._trunk = TRUNK_WIDTH * self._size**1.3
        self._spacing = self._size * math.sqrt(1.4 * CROWN_WIDTH * CROWN_HEIGHT / max(self._count, 1))
        self._leaf = min(max(self._spacing * 0.9 / tuft**0.4, 4), LONGEST_LEAF)

    def grow(self, fallen: Sequence[str]) -> TreeLayout:
        points = self._crown()
        done = 0
        # The largest bough goes in the middle, and the others to its left and right in turn.
        order = [*range(len(self._boughs))[1::2][::-1], *range(len(self._boughs))[::2]]
        signs: dict[int, Sign] = {}
        forks = []
        for number in order:
            tufts = self._boughs[number]
            own = points[done : done + len(tufts)]
            done = done + len(tufts)
            centre = sum(own) / len(own)
            own = [self._gathered(point, centre) for point in own]
            forks.append(self._bough(list(zip(own, tufts, strict=True)), centre))
            outward = _unit(centre - self._top) * (cmath.rect(1, 0.5) if len(order) == 1 else 1)
            reach = max(((point - centre) / outward).real for point in own)
            lowest = max(own, key=lambda point: point.imag)
            signs[number] = Sign(
                centre + outward * (reach + self._spacing * 0.5 + 6), outward, lowest + self._spacing * 0.5j
            )
        self._draw_trunk(forks)
        self._layout.signs = [signs[number] for number in sorted(signs)]
        self._layout.fallen = self._on_the_ground(fallen)
        return self._layout

    def _crown(self) -> list[complex]:
        """Evenly spread, from left to right around the trunk's top."""
        points = [self._in_crown(1, 0.5)][: self._count]
        while len(points) < self._count:
            tries = (self._in_crown(self._random.random(), self._random.random()) for _try in range(TRIES))
            points.append(max(tries, key=lambda tried: min([abs(tried - point) for point in points])))
        pivot = self._top - UP * 70 * self._size
        return sorted(points, key=lambda point: cmath.phase((point - pivot) / UP))

    def _in_crown(self, outward: float, around: float) -> complex:
        """Both run from 0 to 1, and equal steps cover about equal areas."""
        angle = (around * 2 - 1) * min(0.6 + self._count / 12, 1.72)
        radius = math.sqrt(0.17 + 0.83 * outward) * (0.98 + 0.03 * math.cos(angle * 7 + 0.6))
        point: complex = complex(math.sin(angle) * CROWN_WIDTH, -math.cos(angle) * CROWN_HEIGHT) * radius
        return self._top + point * self._size

    def _gathered(self, point: complex, centre: complex) -> complex:
        """Drawn sideways toward its bough, so that the sky shows between boughs."""
        if len(self._boughs) == 1:
            return point
        outward = _unit(centre - self._top)
        offset = (point - centre) / outward
        return centre + complex(offset.real * 0.97, offset.imag * 0.88) * outward

    def _bough(self, twigs: list[Twig], centre: complex) -> complex:
        """Returns where it leaves the trunk: the more it leans, the lower."""
        lean = cmath.phase((centre - self._top) / UP)
        fork: complex = self._top + (GROUND - self._top) * (0.14 + 0.5 * min(abs(lean) / 1.5, 1))
        side = complex(math.copysign(min(abs(lean), 1), lean), 0)
        width = min(self._width(len(twigs)), self._trunk * 0.7)
        start = fork + side * (self._trunk - width) * 0.3
        self._branch(start, _unit(UP + side * 0.25), twigs, width * 1.12, first=True)
        return fork

    def _width(self, twigs: int) -> float:
        return max(float(self._trunk * 0.95 * (twigs / self._count) ** 0.6 * min(0.8 + self._count / 800, 1)), 0.7)

    def _branch(self, start: complex, heading: complex, twigs: list[Twig], width: float, first: bool = False) -> None:
        centre = sum(point for point, _ids in twigs) / len(twigs)
        if len(twigs) == 1:
            direction = _unit(_unit(centre - start) + UP * 0.3) * cmath.rect(1, self._random.uniform(-0.35, 0.35))
            self._limb(start, heading, centre - direction * self._leaf * 0.42, direction, width, min(width, 1.1))
            self._sprout(centre, direction, twigs[0][1])
            return
        toward = _unit(centre - start)
        nearest = min(((point - start) / toward).real for point, _ids in twigs)
        length = min(
            abs(centre - start) * (0.52 if first else 0.42), max(nearest - self._leaf * 0.9, self._leaf * 0.25)
        )
        end = start + toward * length * cmath.rect(1, self._random.uniform(-0.14, 0.14))
        onward = _unit(_unit(centre - end) + UP * 0.22)
        self._limb(start, heading, end, onward, width, thinner := min(width, self._width(len(twigs))) * 0.92)
        twigs = sorted(twigs, key=lambda twig: cmath.phase((twig[0] - end) / toward))
        cut = min(max(round(len(twigs) * self._random.uniform(0.34, 0.66)), 1), len(twigs) - 1)
        for half in (twigs[:cut], twigs[cut:]):
            self._branch(end, onward, half, min(thinner, self._width(len(half)) * 1.12))

    def _sprout(self, centre: complex, direction: complex, ids: Sequence[str]) -> None:
        """One leaf at a twig's end, or a tuft that spirals around it."""
        for number, id in enumerate(ids):
            spread = 0.56 * self._spacing * math.sqrt(number / len(ids))
            offset = direction * cmath.rect(spread, number * GOLDEN * math.tau + self._random.uniform(-0.4, 0.4))
            pointing = _unit(direction + offset / self._spacing * 2.4)
            length = self._leaf * self._random.uniform(0.9, 1.08)
            self._layout.leaves.append(Leaf(id, centre + offset, pointing, length, self._random.random()))

    def _limb(self, start: complex, heading: complex, end: complex, onward: complex, first: float, last: float) -> None:
        """A tapering curve that leaves and arrives in the given directions."""
        pull = abs(end - start) * 0.34
        a = start + heading * pull
        b = end - onward * pull
        left = []
        right = []
        steps = CURVE_POINTS * (2 if pull > 14 else 1)
        for step in range(steps + 1):
            t = step / steps
            s = 1 - t
            point = s**3 * start + 3 * s * s * t * a + 3 * s * t * t * b + t**3 * end
            tangent = _unit(s * s * (a - start) + 2 * s * t * (b - a) + t * t * (end - b))
            across = tangent * 1j * (first * s + last * t) / 2
            left.append(point + across)
            right.append(point - across)
        # The tip reaches a little into what follows, so that no seam shows.
        self._layout.wood.append([*left, end + onward * last * 0.6, *reversed(right)])

    def _draw_trunk(self, forks: list[complex]) -> None:
        """It flares at the ground, and narrows into its highest bough."""
        if not forks:
            return
        height = GROUND.imag - min(fork.imag for fork in forks) + 18 * self._size
        left = []
        right = []
        for step in range(33):
            t = step / 32
            half = (
                self._trunk / 2 * (1.08 - 0.2 * t + 1.1 * math.exp(-t * 9)) * (1 - 0.8 * max(t - 0.66, 0) ** 2 / 0.1156)
            )
            middle = GROUND + UP * (height * t - 5 * (1 - t)) + math.sin(t * math.pi) * 2 * self._size
            left.append(middle - half)
            right.append(middle + half)
        self._layout.wood.append([*left, *reversed(right)])

    def _on_the_ground(self, ids: Sequence[str]) -> list[Leaf]:
        chance = random.Random(3)
        leaves = []
        length = min(max(110 / math.sqrt(len(ids) or 1), 4), 20)
        for number, id in enumerate(ids):
            across = ((number * GOLDEN + 0.3) % 1 * 2 - 1) * min(110 + len(ids) * 4, 230)
            depth = 16 + (across / 230) ** 2 * 22 + (number * 0.7548776662 + 0.2) % 1 * 26
            direction = cmath.rect(1, chance.uniform(-0.5, 0.5) + math.pi * (number % 2))
            leaves.append(Leaf(id, GROUND + complex(across, depth), direction, length, chance.random()))
        return leaves
