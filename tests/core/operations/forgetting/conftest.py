import pytest

from tests.core.operations.forgetting.scenes import Rules


@pytest.fixture
def rules(monkeypatch):
    """Redaction rules that find no secret until they are changed."""
    rules = Rules(monkeypatch)
    rules.change()
    return rules
