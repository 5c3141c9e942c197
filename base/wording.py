"""Makes recorded text harmless to print."""

import re

UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: object) -> str:
    """Text with everything escaped that a terminal would act on."""
    return UNSAFE.sub(lambda match: ascii(match[0])[1:-1], str(text))


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'' if count == 1 else 's'}"
