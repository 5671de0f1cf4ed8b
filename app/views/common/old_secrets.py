"""The dialog that lists newly recognised secrets in stored conversations, and offers to redact or to keep them."""

from functools import partial

from PySide6.QtCore import QPointF, QRect
from PySide6.QtGui import QPainter, QTextLayout

from app.core.i18n import _
from app.core.operations.forgetting.old_secrets import list_old_secrets, settle_old_secrets
from app.core.results import OldSecret, OldSecrets
from app.models.list_model import ListModel
from app.models.state import WindowState
from app.models.style.painting import draw_text
from app.models.style.text_layout import wrap_lines
from app.models.style.theme import BODY_FONT_PX, CONTROL_FONT_PX, META_FONT_PX, font, theme
from app.models.wording import join_with_dots
from app.views.common.page import Page
from app.views.common.tasks import run_task
from app.views.widgets.buttons import Button
from app.views.widgets.dialogs import Dialog
from app.views.widgets.labels import Label
from app.views.widgets.layouts import STRETCH, column, row
from app.views.widgets.lists import ListView, RowDelegate
from app.views.widgets.panels import Card

DIALOG_WIDTH = 620
LINE_HEIGHT = 18
# The space between a row's box and its text.
ROW_PADDING = 8
# The list gets about this much height for each secret, up to the limit. Beyond that it scrolls.
HEIGHT_PER_SECRET = 74
MAX_LIST_HEIGHT = 280


def review_old_secrets(page: Page) -> None:
    """Look for the secrets, and let the user decide on them."""

    def show(found: OldSecrets) -> None:
        if found.secrets:
            OldSecretsDialog(page, found.secrets).open()
        else:
            page.shell.notify(_("Nothing stored holds a secret that the rules recognise."))

    run_task(page, _("Looking for secrets"), list_old_secrets, show)


class OldSecretsDialog(Dialog):
    """Lists each line with a secret as it would read once redacted. The user can open its pack to see the original."""

    def __init__(self, page: Page, secrets: list[OldSecret]) -> None:
        self._page = page
        explanation = _(
            "These lines were stored under older rules, and their logs are gone. "
            "If you redact them, they will read as shown, for good."
        )
        read_button = Button(_("See how the selected line reads now"), kind="link", on_click=self._read_selected)
        super().__init__(
            page,
            _("Redact newly recognised secrets?"),
            Label(explanation, BODY_FONT_PX, "secondary", wrap=True),
            (self._build_list(secrets), 1),
            row(read_button, STRETCH),
            action=_("Redact"),
            danger=True,
            width=DIALOG_WIDTH,
        )
        self.button_row.insertWidget(0, Button(_("Keep them, and stop asking"), on_click=self._keep))
        self.accepted.connect(partial(self._settle, keep=False))
        self.list.opened.connect(lambda _secret: self._read_selected())
        self.cancel_button.setFocus()

    def _build_list(self, secrets: list[OldSecret]) -> Card:
        model = ListModel[OldSecret](
            self._page, lambda secret: (secret.brain, secret.package_id, secret.text), lambda secret: secret.text
        )
        model.reset(secrets)
        self.list = ListView(_("What will change"), model)
        model.setParent(self.list)
        _SecretDelegate(self.list, model, self._page.state)
        self.list.setCurrentIndex(model.index(0))
        card = Card()
        column(self.list, margins=(1, 6, 1, 2), on=card)
        card.setFixedHeight(min(len(secrets) * HEIGHT_PER_SECRET + ROW_PADDING, MAX_LIST_HEIGHT))
        return card

    def _read_selected(self) -> None:
        secret = self.list.current()
        self.reject()
        self._page.shell.open_item(secret.package_id, secret.brain)

    def _keep(self) -> None:
        self.reject()
        self._settle(keep=True)

    def _settle(self, *, keep: bool) -> None:
        notice = _("Kept.") if keep else _("Redacted.")
        run_task(self._page, _("Updating the packs"), partial(settle_old_secrets, keep=keep), notice)


class _SecretDelegate(RowDelegate[OldSecret]):
    """Paints a line in full, under the names of its workspace and its pack."""

    inset = 6

    def __init__(self, view: ListView, model: ListModel[OldSecret], state: WindowState) -> None:
        super().__init__(view, model)
        self._state = state

    def height(self, row: OldSecret, width: int) -> int:
        text_height = _wrapped(row.text, width).lineCount() * LINE_HEIGHT
        return LINE_HEIGHT + text_height + 2 * ROW_PADDING

    def draw(self, painter: QPainter, box: QRect, row: OldSecret, selected: bool) -> None:
        caption_rect = QRect(box.x() + ROW_PADDING, box.y() + ROW_PADDING, box.width() - 2 * ROW_PADDING, LINE_HEIGHT)
        caption = join_with_dots(self._state.name_of(row.brain), row.package_id)
        draw_text(painter, caption_rect, caption, theme().muted, META_FONT_PX)
        painter.setPen(theme().text)
        _wrapped(row.text, box.width()).draw(painter, QPointF(caption_rect.bottomLeft()))


def _wrapped(text: str, box_width: int) -> QTextLayout:
    layout = QTextLayout(text, font(CONTROL_FONT_PX, mono=True))
    wrap_lines(layout, box_width - 2 * ROW_PADDING, LINE_HEIGHT, CONTROL_FONT_PX)
    return layout
