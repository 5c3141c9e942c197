"""Random prose, and how many cells and rows it takes."""

import unicodedata

VOCABULARY = """
    the a this each every that parser cache request handler module test branch index buffer queue
    schema worker client token config build reads writes keeps drops returns checks opens moves
    calls needs skips retries before after when unless because while with without into from and
    but so then only never already still empty stale missing second older shared slow nested
    timeout error result value path field record header version migration function lock thread
    socket folder message limit default option report change failure import fixture query table
"""
WORDS = VOCABULARY.split()
WIDE_WORDS = ["東京", "設定", "テスト", "한글", "文件"]


def width(text):
    return sum(2 if unicodedata.east_asian_width(letter) == "W" else 1 for letter in text)


def height(text, columns):
    """The rows that a terminal wraps this into. It never splits a wide character."""
    rows, used = 1, 0
    for letter in text:
        if used + width(letter) > columns:
            rows, used = rows + 1, 0
        used += width(letter)
    return rows


def word_wrap(text, columns):
    if width(text) <= columns:
        return [text]
    first, *words = text.split()
    lines = [first]
    for word in words:
        if width(f"{lines[-1]} {word}") <= columns:
            lines[-1] += f" {word}"
        else:
            lines.append(word)
    return lines


def sentence(random, fewest, most):
    words = random.choices(WORDS, k=random.randint(fewest, most))
    if random.random() < 0.06:
        words[random.randrange(len(words))] = random.choice(WIDE_WORDS)
    return " ".join(words).capitalize() + "."


def file_name(random):
    return "_".join(random.sample(WORDS, 2)) + random.choice([".py", ".md", ".toml", ".rs"])


def paragraph(random, earlier):
    """The next piece of a transcript. It may be blank, or really repeat a recent one."""
    chance = random.random()
    if chance < 0.12:
        return ""
    if chance < 0.19 and earlier:
        return random.choice(earlier[-6:])
    if chance < 0.30:
        return f"● {random.choice(['Read', 'Edit', 'Wrote'])} {file_name(random)}"
    if chance < 0.48:
        return sentence(random, 16, 34)
    return sentence(random, 3, 9)
