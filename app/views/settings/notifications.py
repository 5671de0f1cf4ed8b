"""The "Alerts and confirmations" section of the settings."""

from app.core.i18n import _
from app.views.common.forms import Group, Setting
from app.views.settings.section import Section
from app.views.widgets.layouts import Part


class NotificationsSection(Section):
    """Switches for the toasts, and a note on which actions always ask first."""

    def build_parts(self) -> list[Part]:
        checkpoints = self.switch_setting(
            "toast_checkpoints",
            _("When a checkpoint is saved"),
            _("On request, and when a session passes 50%, 70% and 85% of its context window."),
        )
        compactions = self.switch_setting(
            "toast_compactions",
            _("When a context is compacted"),
            _("Its memory is packed by then."),
        )
        system_notifications = self.switch_setting(
            "system_notifications",
            _("As system notifications too"),
            _("Each toast also goes to this computer's notification centre."),
        )
        confirmations = Setting(
            _("Always ask first"),
            _("Linking, unlinking, connecting, restoring and forgetting say what will change, and wait for a yes."),
        )
        return [
            Group(_("Toasts at the top of the screen"), checkpoints, compactions, system_notifications),
            Group(_("Confirmations"), confirmations),
        ]
