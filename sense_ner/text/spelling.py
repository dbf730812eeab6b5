"""Modern forms for English words in early spelling or with a long s that OCR read as f."""

import re
from collections.abc import Container

_REWRITES = [
    (re.compile(pattern), replacement)
    for pattern, replacement in [
        (r"vv", "w"),
        (r"(?<=[aeioulr])u(?=[aeiouy])", "v"),
        (r"^v(?=[^aeiouy])", "u"),
        (r"^i(?=[aeou])", "j"),
        (r"y(?=.)", "i"),
        (r"ie$", "y"),
        (r"(?<=...)e(?=s?$)", ""),
        (r"(?<=...)([lnrtmg])\1e?(?=s?$)", r"\1"),
        (r"(?<=..)eth$", "s"),
        (r"(?<=..)eth$", "es"),
        (r"(?<=..i)cke?$", "c"),
        (r"f(?=.)", "s"),
        (r"^f", "s"),
        (r"(?<=.)f(?=.)", "s"),
    ]
]
_MAX_REWRITES = 3
_MAX_WORD_LENGTH = 20


def find_modern_spelling(word: str, known_words: Container[str]) -> str | None:
    """Return the known word that the fewest rewrites make of `word`: "noyse" gives "noise"."""
    if not (2 < len(word) <= _MAX_WORD_LENGTH and word.isalpha()):
        return None
    candidates = [(word, 0)]
    for _ in range(_MAX_REWRITES):
        rewritten = []
        for candidate, first_rule in candidates:
            for rule, (pattern, replacement) in enumerate(_REWRITES[first_rule:], first_rule + 1):
                if pattern.search(candidate):
                    spelling = pattern.sub(replacement, candidate)
                    if spelling in known_words:
                        return spelling
                    rewritten.append((spelling, rule))
        candidates = rewritten
    return None
