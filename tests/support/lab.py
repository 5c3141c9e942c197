"""Short ways to run the lab."""

import json
import re
import sys
from pathlib import Path

from ptyscope.lab.hosts.browser import find_chromium
from ptyscope.lab.providers.isolation import why_no_isolation
from ptyscope.lab.scenario import BUILT_IN
from ptyscope.projection.engines.npm import xterm_modules
from support import cli, lacking
from support.xterm import start_xterm

STATES = (  # noqa: SIM905
    "initial settled narrow wide card-maximized card-restored minimized restored-after-minimize "
    "maximized restored-after-maximize rapid-resize-final scrolled-top cleared paused resumed"
).split()
MORE_STATES = [
    "resized-while-streaming",
    "streamed-while-scrolled-back",
    "hidden",
    "shown",
    "reattached",
]
OF_THE_KEYBOARD = ["keys-pressed", "pasted", "draft-erased", "wide-text"]


def need_window():
    if not find_chromium():
        lacking("Chromium")
    start_xterm()


def scenario(states):
    """A file with `initial` and some more of the default scenario's steps."""
    steps = re.findall(
        r'\{ state = "([^"]+)".*', default := (BUILT_IN / "default.toml").read_text()
    )
    assert set(states.split()) < set(steps)
    wanted = [
        line
        for line in default.splitlines()
        for s in ["initial", *states.split()]
        if f'{{ state = "{s}"' in line
    ]
    Path("short.toml").write_text("look_back = false\nsteps = [\n" + "\n".join(wanted) + "\n]\n")
    return "short.toml"


def lab(*arguments, status=0, **options):
    done = cli("lab", "--json", "--quiet-ms", "250", *arguments, status=status, **options)
    return json.loads(done.stdout)["runs"][-1]


def outcomes(audit, rule):
    return {check["state"]: check["outcome"] for check in audit["checks"] if check["rule"] == rule}


MOVES = """
[moves]
hide = [{ click = "#second" }]
show = [{ click = "#first" }]
reattach = [{ reload = true }, { wait_for = ".xterm" }]
maximize-card = [{ click = "#zoom" }]
restore-card = [{ evaluate = "document.getElementById('zoom').click()" }]
drag-the-splitter = [{ drag = "#splitter", by = [200, 0] }]
"""


IN_WEBKIT = """
webdriver = "http://127.0.0.1:${other_port}"
capabilities = { "webkitgtk:browserOptions" = { binary = "%s", args = ["--automation"] } }
"""


def small_host_command(bug="none", port="${port}", program="${program}"):
    server = Path(__file__).parent / "small_host/server.py"
    return [sys.executable, str(server), str(port), str(xterm_modules()), bug, *program.split()]


def in_tmux(settings=""):
    return f"tmux -S ${{scratch}}/tmux -f /dev/null {settings} new-session ${{program}}"


def small_host(bug="none", more="", program="${program}", protocol="devtools", page=""):
    """Writes the profile of our small app. Several bugs are joined with a plus."""
    command = small_host_command(bug, program=program)
    if protocol == "webdriver":
        command = ["sh", "-c", 'WebKitWebDriver --port=${other_port} & exec "$@"', "sh", *command]
        more += IN_WEBKIT % next(Path("/usr/lib").glob("*/webkit2gtk-4.1/MiniBrowser"))
    url = "http://127.0.0.1:${port}/" + page
    Path("app.toml").write_text(f'command = {json.dumps(command)}\nurl = "{url}"\n{more}\n{MOVES}')
    return "app.toml"


def need_namespace():
    if reason := why_no_isolation():
        lacking(f"a network namespace ({reason})")
