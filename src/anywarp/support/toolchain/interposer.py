"""A library that, preloaded into clang or lld, logs each call that names a file or the date.

Each function writes one record to a descriptor, then calls the C library's own. A record is the
function's name, the argument after the path, and the path, and ends with a NUL.
"""

from __future__ import annotations

from typing import Final

LOG_VARIABLE: Final = "ANYWARP_ACCESS_LOG"

#: The position of each function's path. A C library has only some of these.
OPENS: Final = {
    **dict.fromkeys(("open", "open64", "__open_2", "__open64_2"), 0),
    **dict.fromkeys(("openat", "openat64"), 1),
}
LOOKS: Final = {
    **dict.fromkeys(("access", "stat", "stat64", "lstat", "lstat64"), 0),
    **dict.fromkeys(("__xstat", "__xstat64", "__lxstat", "__lxstat64"), 1),
    **dict.fromkeys(("faccessat", "fstatat", "fstatat64", "statx"), 1),
}
RENAMES: Final = {"rename": 1}
#: What `__DATE__`, `__TIME__` and `__TIMESTAMP__` call. They have no path.
CLOCKS: Final = dict.fromkeys(("localtime", "localtime_r"))

_ARGUMENTS: Final = ", ".join(f"ptr %a{number}" for number in range(5))  # as many as any takes
_SHARED: Final = """
declare ptr @dlsym(ptr, ptr)
declare ptr @getenv(ptr)
declare i32 @atoi(ptr)
declare i32 @dprintf(i32, ptr, ...)

define internal ptr @log_and_find(ptr %name, ptr %path, ptr %detail) {
  %text = call ptr @getenv(ptr @variable)
  %log = call i32 @atoi(ptr %text)
  call i32 (i32, ptr, ...) @dprintf(i32 %log, ptr @format, ptr %name, ptr %detail, ptr %path, i32 0)
  %next = call ptr @dlsym(ptr inttoptr (i64 -1 to ptr), ptr %name)  ; RTLD_NEXT
  ret ptr %next
}
"""


def interposer_ir() -> str:
    strings = {"variable": LOG_VARIABLE, "format": "%s %u %s%c", "no_path": ""}
    functions = []
    for name, position in (OPENS | LOOKS | RENAMES | CLOCKS).items():
        strings[f"name.{name}"] = name
        path, detail = ("@no_path", "null")
        if position is not None:
            path, detail = f"%a{position}", f"%a{position + 1}"
        functions.append(
            f"define ptr @{name}({_ARGUMENTS}) {{\n"
            f"  %next = call ptr @log_and_find(ptr @name.{name}, ptr {path}, ptr {detail})\n"
            f"  %result = call ptr %next({_ARGUMENTS})\n"
            "  ret ptr %result\n}"
        )
    constants = (
        f'@{name} = private constant [{len(text) + 1} x i8] c"{text}\\00"'
        for name, text in strings.items()
    )
    return "\n".join([*constants, _SHARED, *functions, ""])
