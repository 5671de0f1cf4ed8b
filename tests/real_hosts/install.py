"""Installs the hosts that are named on the command line, each in a folder of its own, and Node if it is missing."""

import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tests.real_hosts.hosts import chosen_hosts

INSTALL_FOLDER = Path(__file__).resolve().parents[2] / ".hosts"
# Holds only a link to Node. Node's own folder is kept off the hosts' PATH, because the user's agents may be in it.
BIN_FOLDER = INSTALL_FOLDER / "bin"
# The oldest version on which all the hosts start.
NODE_VERSION = "24.16.0"
PARALLEL_INSTALLS = 3


def program_of(host):
    """Return the path of an installed host's program."""
    modules = INSTALL_FOLDER / host.name / "node_modules"
    return min(modules.glob(host.program))


def install_node():
    """Return the folder that holds `node` and `npm`. The system's are used if they are recent enough."""
    own_folder = INSTALL_FOLDER / "node"
    for node in (shutil.which("node", path=own_folder / "bin"), shutil.which("node")):
        if node and _version(_evaluate(node, "process.versions.node")) >= _version(NODE_VERSION):
            # A version manager puts a script on the PATH, which would not work in an empty environment.
            return Path(_evaluate(node, "process.execPath")).parent

    conda = shutil.which("micromamba") or shutil.which("mamba") or shutil.which("conda")
    if not conda:
        sys.exit(f"The hosts need Node {NODE_VERSION} or later. Install it, or micromamba, and try again.")
    print(f"Installing Node {NODE_VERSION}", flush=True)
    shutil.rmtree(own_folder, ignore_errors=True)
    channel = ["--override-channels", "--channel", "conda-forge"]
    create = [conda, "create", "--quiet", "--yes", "--prefix", own_folder, *channel, f"nodejs={NODE_VERSION}"]
    subprocess.run(create, check=True)
    return own_folder / "bin"


def install_host(host, node_folder):
    folder = INSTALL_FOLDER / host.name
    stamp = folder / f"installed-{host.version}"
    if stamp.exists():
        return
    package = f"{host.package}@{host.version}"
    print(f"Installing {package}", flush=True)
    shutil.rmtree(folder, ignore_errors=True)
    # Install scripts stay off, so that none of a host's code runs while there is a network.
    options = ["--ignore-scripts", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error"]
    environment = os.environ | {"PATH": f"{node_folder}{os.pathsep}{os.environ['PATH']}"}
    command = ["npm", "install", "--prefix", folder, *options, package]
    subprocess.run(command, env=environment, stdout=subprocess.DEVNULL, check=True)
    stamp.touch()


def _evaluate(node, expression):
    return subprocess.check_output([node, "--print", expression], text=True).strip()


def _version(text):
    return [int(number) for number in text.split(".")]


def main():
    hosts = chosen_hosts(sys.argv[1:])
    BIN_FOLDER.mkdir(parents=True, exist_ok=True)
    node_folder = install_node()
    (BIN_FOLDER / "node").unlink(missing_ok=True)
    (BIN_FOLDER / "node").symlink_to(node_folder / "node")
    with ThreadPoolExecutor(PARALLEL_INSTALLS) as pool:
        installs = [pool.submit(install_host, host, node_folder) for host in hosts]
        for install in installs:
            install.result()


if __name__ == "__main__":
    main()
