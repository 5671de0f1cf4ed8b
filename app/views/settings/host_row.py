"""One host's row in the Agents section of the settings."""

from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from app.agent.connect import connections
from app.core.hosts import CONNECTABLE_HOSTS
from app.core.i18n import N_, _
from app.models.style.theme import CONTROL_FONT_PX, Tone
from app.models.wording import host_name, short_path
from app.views.common.forms import Setting
from app.views.widgets.buttons import Button, Switch
from app.views.widgets.labels import IconLabel, Label
from app.views.widgets.layouts import Part


class _StatusLook(NamedTuple):
    """How a connection's state is shown: the colour of its dot, and its untranslated text."""

    tone: Tone
    text: str


STATUS_LOOKS: dict[connections.State, _StatusLook] = {
    "connected": _StatusLook("green", N_("Connected")),
    "not-connected": _StatusLook("muted", N_("Not connected")),
    "not-installed": _StatusLook("muted", N_("Not found here")),
    "outdated": _StatusLook("yellow", N_("Needs connecting again")),
    "command-gone": _StatusLook("yellow", N_("Needs connecting again")),
    "unreadable": _StatusLook("danger", N_("Its config cannot be read")),
}


class HostRow(Setting):
    """A host's name, the state of its connection with a button that changes it, and a switch for recording it."""

    def __init__(
        self, host: str, *, on_connect: Callable[[str, bool], object], on_record: Callable[[str, bool], object]
    ) -> None:
        """Each callback takes the host's id, and whether the user wants it connected or recorded."""
        self._is_connected = False
        self._dot = IconLabel("circle-fill", size=8)
        self.status = Label(size=CONTROL_FONT_PX, tone="secondary")
        self.button = Button(_("Connect…"), on_click=lambda: on_connect(host, not self._is_connected))
        self.button.setMinimumWidth(104)
        self.switch = Switch(_("Record"), labelled=True)
        self.switch.setAccessibleName(_("Record {host}").format(host=host_name(host)))
        self.switch.clicked.connect(lambda checked: on_record(host, checked))
        controls: list[Part] = [self._dot, self.status, 4, self.button, self.switch]
        super().__init__(host_name(host), "", *controls)
        if host not in CONNECTABLE_HOSTS:
            self._dot.hide()
            self.button.hide()
            self.set_description(_("It can be recorded, but not connected."))

    def show_connection(self, connection: connections.Connection, home: Path) -> None:
        look = STATUS_LOOKS[connection.state]
        self._dot.set_icon("circle-fill", look.tone)
        self.status.setText(_(look.text))

        if connection.problem:
            self.set_description(connection.problem.reason)
        else:
            self.set_description(short_path(connection.path, home))

        self._is_connected = connection.state == "connected"
        if self._is_connected:
            self.button.setText(_("Disconnect…"))
            self.button.setAccessibleName(_("Disconnect {host}").format(host=connection.label))
        else:
            self.button.setText(_("Connect…"))
            self.button.setAccessibleName(_("Connect {host}").format(host=connection.label))
