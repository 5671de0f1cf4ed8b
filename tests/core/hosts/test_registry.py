"""The registry is cheap to import, and is all that the code shared between hosts knows of them."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import app
from app.core.hosts import HOSTS

APP_FOLDER = Path(app.__file__).parent


def test_importing_the_registry_loads_no_parser_and_no_large_library():
    script = "import sys, app.core.hosts; print(*sys.modules)"
    output = subprocess.check_output([sys.executable, "-c", script], cwd=APP_FOLDER.parent, text=True)
    modules = set(output.split())

    parser_modules = {storage.load_parser().__module__ for host in HOSTS.values() for storage in host.storages}
    assert modules & parser_modules == set()
    assert modules & {"zstandard", "tomlkit", "ruamel.yaml", "sqlite3"} == set()


@pytest.mark.parametrize("package", ["core/callers", "agent/connect"])
def test_shared_code_names_no_host(package):
    source = "".join(path.read_text("utf-8") for path in (APP_FOLDER / package).glob("*.py"))
    assert source
    named = [
        host.label
        for host in HOSTS.values()
        if re.search(rf"(?<![A-Za-z]){re.escape(host.label)}(?![A-Za-z])", source) or f'"{host.host}"' in source
    ]
    assert named == []
