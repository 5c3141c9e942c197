#!/usr/bin/env bash
# Runs tests/test_portable.py with Windows' Python under Wine: under_wine.sh FOLDER [PYTEST ARGUMENTS]
# It needs wine, micromamba, uv and binutils, and keeps what it sets up in FOLDER.
set -euo pipefail
folder=$(realpath -m "$1") && shift
cd "$(dirname "$0")/.."
python=$folder/python packages=$folder/python/Lib/site-packages
export WINEPREFIX=$folder/wine WINEDEBUG=-all

if [ ! -d "$python" ]; then
  micromamba create -q -y --platform win-64 -p "$python" -c conda-forge --override-channels python=3.11
  rm -rf "${python:?}/lib" # it would hide Lib
fi
uv pip install -q --target "$packages" --python-platform windows --python-version 3.11 \
  --reinstall-package ptyscope . pytest

# pydantic needs this library, which Wine 8 lacks.
printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$folder/stub.def"
ld -m i386pep --shared -o "$python/bcryptprimitives.dll" "$folder/stub.def"

# Wine 8 gives a program in a ConPTY no standard handles, so each Python opens the console itself.
cat >"$packages/sitecustomize.py" <<'PYTHON'
import contextlib, sys
if sys.stdout is None:
    import ctypes, msvcrt, os
    with contextlib.suppress(OSError):
        for number, name in enumerate(("CONIN$", "CONOUT$", "CONOUT$")):
            os.dup2(os.open(name, os.O_RDWR | os.O_BINARY), number)
            ctypes.windll.kernel32.SetStdHandle(-10 - number, msvcrt.get_osfhandle(number))
        sys.stdin, sys.stdout, sys.stderr = open(0), open(1, "w"), open(2, "w")

# Wine 8 also loses an empty message on a pipe, which is how a pool of processes is woken.
from concurrent.futures.process import _ThreadWakeup
_ThreadWakeup.wakeup = lambda self: self._closed or self._writer.send_bytes(b"!")
PYTHON

cp tests/test_portable.py "$folder"
cd "$folder"
wine "$python/python.exe" -m pytest -W ignore::pytest.PytestUnknownMarkWarning test_portable.py "$@" </dev/null 2>&1 | cat
