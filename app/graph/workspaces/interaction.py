"""What the user is pointing at and doing in the graph. Input changes this state, and painting reads it."""

from msgspec import Struct
from PySide6.QtCore import QPointF


class DraftLink(Struct):
    """A link that the user is drawing."""

    start_node: int
    # In scene coordinates.
    loose_end: QPointF


class Interaction(Struct):
    """The selection, the hover and the gesture in progress. Nodes and links are given by their numbers."""

    selected_node: int | None = None
    # Whether the selected node has a focus ring, as it does when the keyboard selected it.
    shows_focus: bool = False
    hovered_node: int | None = None
    hovered_link: int | None = None
    dragged_node: int | None = None
    draft_link: DraftLink | None = None
    # The node that the draft link or the dragged node would be linked to if it were dropped.
    link_target: int | None = None
    # The y in the scene at which a workspace that is dragged from the list beside the graph would be inserted.
    drop_line_y: float | None = None

    def clear_hover(self) -> None:
        self.hovered_node = None
        self.hovered_link = None
