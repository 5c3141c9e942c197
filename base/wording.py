"""Makes recorded text harmless to print."""

import re

UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Text with everything escaped that a terminal would act on."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"


# What `quoted` makes. So a sentence can be told from the recorded text in it, whatever that holds.
QUOTATION = re.compile(r'"(?:[^"\\]|\\.)*"', re.DOTALL)


def quoted(text: object) -> str:
    """In double quotes. Its own are escaped, and so are backslashes that stand before one."""
    doubled = re.sub(r'\\+(?="|\Z)', r"\g<0>\g<0>", str(text))
    return '"' + doubled.replace('"', '\\"') + '"'


def unquoted(quotation: str) -> str:
    def halved(run: re.Match[str]) -> str:
        return run[0][: len(run[0]) // 2]

    return re.sub(r'\\+(?="|\Z)', halved, quotation[1:-1])
