"""The calls of Windows that ConPTY, a job and a console need. One that fails raises OSError."""

import ctypes
import sys
from ctypes import wintypes
from typing import Any

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_HANDLE, _DWORD, _POINTER, _SIZE = wintypes.HANDLE, wintypes.DWORD, wintypes.LPVOID, ctypes.c_size_t


class Coord(ctypes.Structure):
    _fields_ = (("x", wintypes.SHORT), ("y", wintypes.SHORT))


class StartupInfo(ctypes.Structure):
    """STARTUPINFOEXW."""

    _fields_ = (
        ("size", _DWORD),
        ("names", _POINTER * 3),
        ("window", _DWORD * 7),
        ("flags", _DWORD),
        ("show", wintypes.WORD * 2),
        ("reserved", _POINTER),
        ("standard_handles", _HANDLE * 3),
        ("attributes", _POINTER),
    )


class ProcessInformation(ctypes.Structure):
    _fields_ = (("process", _HANDLE), ("thread", _HANDLE), ("pid", _DWORD), ("thread_id", _DWORD))


class _BasicLimits(ctypes.Structure):
    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", _DWORD),
        ("working_set", _SIZE * 2),
        ("processes", _DWORD),
        ("affinity", _SIZE),
        ("classes", _DWORD * 2),
    )


class JobLimits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (("basic", _BasicLimits), ("io", ctypes.c_uint64 * 6), ("memory", _SIZE * 4))


def _function(name: str, result: Any, *arguments: Any) -> Any:
    """An HRESULT raises by itself. The others fail by returning zero."""

    def check(returned: Any, *_: object) -> Any:
        if not returned:
            raise ctypes.WinError(ctypes.get_last_error())
        return returned

    def call(*values: Any) -> Any:
        function = getattr(_kernel, name, None)
        if function is None:
            raise OSError(f"this Windows has no {name}; ConPTY came with Windows 10 1809")
        function.restype, function.argtypes = result, arguments
        if result in (wintypes.BOOL, _HANDLE):
            function.errcheck = check
        return function(*values)

    return call


_BOOL, _TEXT = wintypes.BOOL, wintypes.LPWSTR
create_pseudo_console = _function(
    "CreatePseudoConsole", ctypes.HRESULT, Coord, _HANDLE, _HANDLE, _DWORD, _POINTER
)
resize_pseudo_console = _function("ResizePseudoConsole", ctypes.HRESULT, _HANDLE, Coord)
close_pseudo_console = _function("ClosePseudoConsole", None, _HANDLE)
initialize_attributes = _function(
    "InitializeProcThreadAttributeList", _BOOL, _POINTER, _DWORD, _DWORD, _POINTER
)
update_attribute = _function(
    "UpdateProcThreadAttribute", _BOOL, _POINTER, _DWORD, _SIZE, _POINTER, _SIZE, _POINTER, _POINTER
)
create_process = _function(
    "CreateProcessW",
    _BOOL,
    _TEXT,
    _TEXT,
    _POINTER,
    _POINTER,
    _BOOL,
    _DWORD,
    _POINTER,
    _TEXT,
    _POINTER,
    _POINTER,
)
resume_thread = _function("ResumeThread", _DWORD, _HANDLE)
create_job = _function("CreateJobObjectW", _HANDLE, _POINTER, _TEXT)
set_job_limits = _function(
    "SetInformationJobObject", _BOOL, _HANDLE, ctypes.c_int, _POINTER, _DWORD
)
assign_to_job = _function("AssignProcessToJobObject", _BOOL, _HANDLE, _HANDLE)
terminate_job = _function("TerminateJobObject", _BOOL, _HANDLE, wintypes.UINT)
get_console_mode = _function("GetConsoleMode", _BOOL, _HANDLE, _POINTER)
set_console_mode = _function("SetConsoleMode", _BOOL, _HANDLE, _DWORD)
read_console = _function("ReadConsoleW", _BOOL, _HANDLE, _POINTER, _DWORD, _POINTER, _POINTER)
write_console = _function("WriteConsoleW", _BOOL, _HANDLE, _POINTER, _DWORD, _POINTER, _POINTER)
