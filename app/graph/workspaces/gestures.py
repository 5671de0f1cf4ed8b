"""The gestures that the mouse and the keyboard share: drawing a link and moving a node."""

from msgspec import Struct
from PySide6.QtCore import QObject, QPointF, Signal

from app.core.i18n import _
from app.graph.workspaces.interaction import DraftLink
from app.graph.workspaces.nodes import NodeKind
from app.graph.workspaces.scene import Scene
from app.graph.workspaces.viewport import Viewport


class Press(Struct):
    """A mouse button that is being held down."""

    start_pixel: QPointF
    last_pixel: QPointF
    # Whether the pointer has moved too far for the press to be a click.
    is_drag: bool = False
    # The node that a drag would move. Without one, a drag pans the view or draws a link.
    node: int | None = None


class Gestures(QObject):
    """Tracks the gesture in progress. It saves nothing and changes no link: its signals say what the user wants."""

    # Carries the node's key and its new top left corner.
    node_moved = Signal(str, QPointF)
    # Carries the paths of a workspace and a brain, and True to link them or False to unlink them.
    link_requested = Signal(str, str, bool)
    # Carries the reason why two nodes cannot be linked.
    link_refused = Signal(str)
    # Carries the instructions for finishing the link that is being drawn, or "" when there is none.
    hint_changed = Signal(str)
    ended = Signal()

    def __init__(self, view: Viewport) -> None:
        super().__init__(view)
        self._view = view
        self._interaction = view.interaction
        self.press: Press | None = None
        # A newer scene that waits for the gesture to end, because a gesture refers to nodes by their numbers.
        self.pending_graph: Scene | None = None
        # The top left corner that the pressed node had before it was dragged.
        self._drag_origin = QPointF()

    @property
    def is_active(self) -> bool:
        return self.press is not None or self._interaction.draft_link is not None

    def start_link(self, node: int, hint: str) -> None:
        self._interaction.draft_link = DraftLink(start_node=node, loose_end=self._view.graph.port(node))
        self.hint_changed.emit(hint)

    def move_link_end(self, point: QPointF, over: int | None) -> None:
        """Moves the end of the draft link, if there is one, to a point of the scene that may be over a node."""
        if draft := self._interaction.draft_link:
            draft.loose_end = point
            self._set_link_target(draft.start_node, over)

    def request_link(self, first: int, second: int | None) -> None:
        """Asks to link two nodes, given in either order, or reports why they cannot be linked."""
        if second is None or second == first:
            return
        nodes = self._view.graph.nodes
        left, right = sorted([nodes[first], nodes[second]], key=lambda node: node.kind)
        if right.kind == NodeKind.SESSION:
            self.link_refused.emit(_("Sessions take no links. Link a brain to a workspace."))
        elif not left.can_link(right):
            self.link_refused.emit(_("A link joins a brain and a workspace, never two of a kind."))
        else:
            self.link_requested.emit(right.path, left.path, True)

    def request_unlink(self, link: int) -> None:
        brain, workspace = self._view.graph.ends(link)
        self.link_requested.emit(workspace.path, brain.path, False)

    def prepare_drag(self, node: int) -> None:
        """Remembers where a node is, for `drag_node` to measure from and for `end` to put it back."""
        self._drag_origin = self._view.graph.box(node).topLeft()

    def drag_node(self, node: int, offset: QPointF, pixel: QPointF) -> None:
        """Moves a node to `offset` from where its drag began. The pointer is at `pixel`."""
        self._view.graph.move(node, self._drag_origin + offset)
        self._interaction.dragged_node = node
        self._set_link_target(node, self._view.node_at(pixel, excluding=node))

    def drop_node(self, node: int) -> None:
        """Links the dragged node to the node under it if that is possible, and otherwise leaves it where it is."""
        if self._interaction.link_target is not None:
            self.request_link(node, self._interaction.link_target)
        else:
            self._report_position(node)
            self._interaction.dragged_node = None

    def nudge_node(self, node: int, offset: QPointF) -> None:
        graph = self._view.graph
        graph.move(node, graph.box(node).topLeft() + offset)
        self._report_position(node)

    def end(self) -> None:
        """Ends any gesture. A node that is still being dragged goes back to where it was."""
        interaction = self._interaction
        if interaction.dragged_node is not None:
            self._view.graph.move(interaction.dragged_node, self._drag_origin)
        interaction.dragged_node = None
        interaction.draft_link = None
        interaction.link_target = None
        self.press = None
        self.hint_changed.emit("")
        self.ended.emit()
        self._view.item.update()

    def _set_link_target(self, node: int, candidate: int | None) -> None:
        nodes = self._view.graph.nodes
        can_link = candidate is not None and nodes[node].can_link(nodes[candidate])
        self._interaction.link_target = candidate if can_link else None

    def _report_position(self, node: int) -> None:
        graph = self._view.graph
        key = graph.nodes[node].key
        top_left = graph.box(node).topLeft()
        # The pending scene was laid out before this move, and would otherwise undo it.
        pending = self.pending_graph
        if pending and key in pending.numbers_by_key:
            pending.move(pending.numbers_by_key[key], top_left)
        self.node_moved.emit(key, top_left)
