"""The outlines of the tree's trunk and limbs.

Points and directions are complex numbers, with y downward. Multiplying by a direction rotates a vector, and dividing
by one gives the vector's part along that direction as `real` and its part across it as `imag`.
"""

import math

from msgspec import Struct

UP = -1j

# A limb's outline has this many segments on each side, or twice as many if it is long.
_LIMB_SEGMENTS = 9
_TRUNK_SEGMENTS = 32
# The trunk narrows into its highest branch above this fraction of its height.
_TRUNK_TAPER_START = 0.66

# The corners of a polygon.
Outline = list[complex]


class LimbEnd(Struct):
    """One end of a limb: where it is, which way the limb runs there, and how thick it is."""

    point: complex
    direction: complex
    width: float


def unit(vector: complex) -> complex:
    """Return the direction of `vector`, or up if it has no length."""
    return vector / abs(vector) if vector else UP


def limb_outline(start: LimbEnd, end: LimbEnd) -> Outline:
    """Return the outline of a tapering limb that follows a cubic Bézier curve."""
    handle_length = abs(end.point - start.point) * 0.34
    # The curve's four control points.
    p0 = start.point
    p1 = start.point + start.direction * handle_length
    p2 = end.point - end.direction * handle_length
    p3 = end.point
    segments = 2 * _LIMB_SEGMENTS if handle_length > 14 else _LIMB_SEGMENTS

    left_side = []
    right_side = []
    for step in range(segments + 1):
        t = step / segments
        s = 1 - t
        centre = s**3 * p0 + 3 * s * s * t * p1 + 3 * s * t * t * p2 + t**3 * p3
        tangent = unit(s * s * (p1 - p0) + 2 * s * t * (p2 - p1) + t * t * (p3 - p2))
        width = start.width * s + end.width * t
        to_edge = tangent * 1j * width / 2
        left_side.append(centre + to_edge)
        right_side.append(centre - to_edge)
    # The tip reaches a little into the next limb, so that no seam shows.
    tip = end.point + end.direction * end.width * 0.6
    return [*left_side, tip, *reversed(right_side)]


def trunk_outline(foot: complex, height: float, width: float, bend: float) -> Outline:
    """Return the outline of a trunk that flares at the ground, narrows at the top and curves `bend` to the right."""
    left_side = []
    right_side = []
    for step in range(_TRUNK_SEGMENTS + 1):
        t = step / _TRUNK_SEGMENTS
        # The factors, chosen for their look, make the trunk about twice as wide at the ground as higher up.
        flare = 1.08 - 0.2 * t + 1.1 * math.exp(-t * 9)
        taper_progress = max(t - _TRUNK_TAPER_START, 0) / (1 - _TRUNK_TAPER_START)
        taper = 1 - 0.8 * taper_progress**2
        half_width = width / 2 * flare * taper
        # The trunk starts a little below the ground.
        elevation = height * t - 5 * (1 - t)
        centre = foot + UP * elevation + math.sin(t * math.pi) * bend
        left_side.append(centre - half_width)
        right_side.append(centre + half_width)
    return [*left_side, *reversed(right_side)]
