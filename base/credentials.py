"""Knows a credential by its look, and masks those on a command line."""

import re
import shlex
from collections.abc import Iterator, Sequence

MASK = "***"
# How the keys of well-known services begin.
KNOWN_KEY = (
    r"(?<![A-Za-z0-9])(?:sk-[\w-]*[A-Za-z0-9]{16}|sk-(?:ant|proj|or)-[\w-]{8}|[sr]k_(?:live|test)_\w{12}"
    r"|gh[pousr]_[A-Za-z0-9]{20}|github_pat_\w{20}|glpat-[\w-]{16}|xox[abprs]-[\w-]{10}"
    r"|(?:AKIA|ASIA)[A-Z0-9]{16}|AIza[\w-]{30}|ya29\.[\w-]{20}|(?:npm|hf|gsk)_[A-Za-z0-9]{28}"
    r"|xai-[A-Za-z0-9]{20}|eyJ[\w-]{8,}\.[\w-]{8,}\.)"
)
_SECRET_NAME = (
    r"[\w.-]{0,60}?(?i:token|secret|pass(?:w(?:or)?d|phrase|code)?|pwd|key|auth(?:orization)?|bearer"
    r"|credentials?|cookie|signature|sig|session|jwt|dsn|otp|pin)(?:[_-][\w.-]{0,60})?"
)
# Any other variable may hold a secret, whatever it is called.
_HARMLESS_NAME = r"\w*TERM\w*|\w*COLOR|LANG|LC_\w+|SHELL|CI|COLUMNS|LINES|PS1|TZ"
_VARIABLE = rf"(?!(?:{_HARMLESS_NAME})=)[A-Z_][A-Z0-9_]*"
_VALUE = r"""(?:'[^']*'|"(?:\\.|[^"\\])*"|\\.|[^\s;&|'"])+"""  # as a shell would read it
# Elsewhere these are a port, or "all".
_PASSWORD_OPTIONS = {"redis-cli": "-a"} | dict.fromkeys(
    ("sshpass", "login", "mysql", "mysqldump", "mariadb", "mongo", "mongosh"), "-p"
)
_is_a_secrets_flag = re.compile(rf"--?{_SECRET_NAME}").fullmatch
_runs_a_script = re.compile(r"-\w*c|--command").fullmatch
_WHOLE_VALUE = re.compile(rf"\A({_VARIABLE}=|-*{_SECRET_NAME}=).+", re.DOTALL)
# In each of these the first group stays, and the rest of the match is masked.
_WITHIN = [
    re.compile(pattern)
    for pattern in (
        rf"((?<![\w.-])(?:{_VARIABLE}|{_SECRET_NAME})=){_VALUE}",
        rf"((?<!\S)--?{_SECRET_NAME}\s+)(?!-){_VALUE}",
        rf"""((?<![\w.-]){_SECRET_NAME}["']?:\s*["']?)(?!//)[^"'\n]+""",  # a header, or JSON
        r"(://)[^\s/]+(?=@)",
        r"""((?<!\S)(?:-u|--user)[\s=]*['"]?[^\s:]+:)[^\s'"]+""",
        *(
            rf"(\b{program}(?:\s+\S+){{0,20}}?\s+{option}\s*){_VALUE}"
            for program, option in _PASSWORD_OPTIONS.items()
        ),
        rf"(){KNOWN_KEY}[\w.-]*",
        r"()(?<![\w./-])(?=[\w+-]*\d)(?=[\w+-]*[A-Za-z])[\w+-]{32,}",  # long enough to be a key
    )
]


def masked_command(command: str) -> str:
    try:
        words = shlex.split(command)
    except ValueError:  # it is another tool's, and no shell's
        return masked_text(command)
    masked = masked_words(words)
    return command if masked == words else shlex.join(masked)


def masked_words(words: Sequence[str]) -> list[str]:
    return list(_each_masked(words))


def masked_environment(variables: dict[str, str]) -> dict[str, str]:
    return {
        name: masked_words([f"{name}={value}"])[0].partition("=")[2]
        for name, value in variables.items()
    }


def _each_masked(words: Sequence[str]) -> Iterator[str]:
    option_of_the_program = None
    for before, word in zip(["", *words], words, strict=False):
        option_of_the_program = _PASSWORD_OPTIONS.get(
            before.rpartition("/")[2], option_of_the_program
        )
        follows_a_flag = _is_a_secrets_flag(before) and not word.startswith("-")
        if follows_a_flag or before == option_of_the_program:
            yield MASK
        elif before in ("-u", "--user"):
            yield re.sub(":.+", f":{MASK}", word)
        elif option_of_the_program and word[:2] == option_of_the_program != word:
            yield option_of_the_program + MASK
        elif _runs_a_script(before) and " " in word:
            yield masked_text(word)
        else:
            yield masked_text(_WHOLE_VALUE.sub(rf"\1{MASK}", word))


def masked_text(text: str) -> str:
    for pattern in _WITHIN:
        text = pattern.sub(rf"\1{MASK}", text)
    return text
