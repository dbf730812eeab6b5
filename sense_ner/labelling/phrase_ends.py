"""Where the English phrases after a trigger start and end, by the labelling guide.

No parser runs. Closed word classes are listed here, and the open ones come from the WordNet
index in spacy-lookups-data.
"""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from functools import cache

from spacy.lookups import load_lookups

from ..text.sentences import TOKEN_CLASSES, TokenClass
from ..text.words import Word

MAX_PHRASE_WORDS = 8
"""A longer phrase is probably a boundary error, and is dropped."""

_DETERMINERS = """
    a an the this these those some any no each every another my your his her its our their thy
    one two three four five six seven eight nine ten twenty hundred thousand several such very
    all both few
"""
_PRONOUNS = "me you him her it us them"
_STOP_WORDS = """
    about above across after against along alongside amid amidst among amongst around as at
    before behind below beneath beside besides between beyond by despite down during except for
    from in inside into like near off on onto out outside over past per round since through
    throughout till to toward towards under underneath until unto up upon via with within without
    and or nor but yet so than if unless because although though while whilst when whenever where
    whereupon wherever whether that which who whom whose what whatever how why either neither
    i he she we they thou thee ye itself himself herself themselves myself yourself ourselves
    mine yours hers ours theirs anything something nothing everything none
    am is are was were be been being has have had having do does did can cannot could may might
    must shall should will would ought not never ever always often sometimes seldom again already
    also too just only even still now then there here soon once twice almost quite rather perhaps
    however indeed thus away ahead afar aloud alone apart overhead upstairs downstairs
    somewhere anywhere everywhere together abroad afterwards enough yesterday
    today tonight etc
"""
_UNINFLECTED_PASTS = "burst cut hit hurt let put set shut spread cast beat come upset"
_NOT_IN_COMPOUNDS = """
    right close due next far nearby outdoors indoors
    comes goes makes fills hangs rises seems brings gives takes means reaches greets lingers
"""
_AFTER_NOUN = frozenset(_NOT_IN_COMPOUNDS.split())
_PARTICLES = frozenset(["up", "in", "to", "out", "off", "down", "on"])
DETERMINERS, PRONOUNS, STOP_WORDS = (
    frozenset(words.split()) for words in (_DETERMINERS, _PRONOUNS, _STOP_WORDS)
)
_COORDINATORS = frozenset([",", "and", "or"])
_OPENING_MARKS = frozenset("\"'*")
_COMPOUND_LINKS = frozenset("-/'")


class _Lexicon:
    def __init__(self) -> None:
        lookups = load_lookups("en", ["lemma_index", "lemma_exc"])
        index = lookups.get_table("lemma_index")
        self.nouns, self.verbs, self.adjectives, self.adverbs = (
            frozenset(index[pos]) for pos in ("noun", "verb", "adj", "adv")
        )
        irregular = lookups.get_table("lemma_exc")["verb"]
        self.pasts = {form for form in irregular if not form.endswith(("ing", "s"))}
        self.pasts.update(_UNINFLECTED_PASTS.split())

    def is_past(self, word: str) -> bool:
        return word in self.pasts or (word.endswith("ed") and word not in self.nouns)

    def is_participle(self, word: str) -> bool:
        stem = word[:-3]
        return word.endswith("ing") and not self.verbs.isdisjoint([stem, stem + "e", stem[:-1]])

    def is_adverb(self, word: str) -> bool:
        return word.endswith("ly") and word in self.adverbs

    def is_plural(self, word: str) -> bool:
        regular = word.endswith("s") and not word.endswith(("ss", "us", "'s"))
        return regular or word in ("men", "women", "children", "people", "feet")

    def is_modifier(self, word: str) -> bool:
        """Whether the word needs a noun after it."""
        last = word.rpartition("-")[2]
        adjective = last in self.adjectives or self.is_past(last) or self.is_adverb(last)
        return (adjective and last not in self.nouns) or word.endswith(("'s", "'", "."))


_get_lexicon = cache(_Lexicon)


def merge_compounds(words: Sequence[Word]) -> list[Word]:
    """Merge adjacent words that act as one in a phrase: "new-mown", "horses'", "don't", "Mr."."""
    compounds: list[Word] = []
    for index, word in enumerate(words):
        if compounds and word.start <= (previous := compounds[-1]).end:
            following = words[index + 1] if index + 1 < len(words) else None
            if _is_compound_part(previous.text, word, following):
                compounds[-1] = Word(previous.text + word.text, previous.start, word.end)
                continue
        compounds.append(word)
    return compounds


def _is_compound_part(prefix: str, word: Word, following: Word | None) -> bool:
    if not prefix[0].isalnum() or prefix[-1] == ".":
        return False
    if word.text == ".":
        return TOKEN_CLASSES.get(prefix) == TokenClass.TITLE
    if word.text in _COMPOUND_LINKS and following and following.text[0].isalnum():
        return following.start == word.end or (prefix[-1] + word.text == "s'")
    return word.text[-1].isalnum()


def find_phrases_after(compounds: Sequence[Word], offset: int) -> Iterator[tuple[int, int]]:
    """Yield the character offsets of the phrase that follows `offset`, and of its conjuncts."""
    first = bisect_right(compounds, offset, key=lambda word: word.end)
    words = [word.text for word in compounds[first:]] + ["", ""]
    # "that" is a determiner after "of", but starts a clause after "heard".
    is_determiner = words[0] == "that" and first > 0 and compounds[first - 1].text == "of"
    start, end = _find_phrase(words, int(is_determiner))
    conjuncts: list[tuple[int, int]] = []
    if start < end:
        yield compounds[first + start].start, compounds[first + end - 1].end
    while start < end and words[end] in _COORDINATORS:
        conjunct_start = end + 1 + (words[end] == "," and words[end + 1] in ("and", "or"))
        is_final = words[conjunct_start - 1] != ","
        # After ", and" a new clause is likelier than the end of a list of two.
        if is_final and words[end] == "," and not conjuncts:
            return
        start, end = _find_phrase(words, conjunct_start + (words[conjunct_start] == "of"))
        if start == end or "of" in words[start:end] or _is_clause_start(words, conjunct_start):
            return
        conjuncts.append((compounds[first + start].start, compounds[first + end - 1].end))
        if is_final:
            yield from conjuncts
            conjuncts.clear()


def _is_clause_start(words: list[str], start: int) -> bool:
    """Whether what follows "and" is a verb: "the sound of waves and wake up to ..."."""
    lexicon, word, following = _get_lexicon(), words[start], words[start + 1]
    is_verb = word in lexicon.verbs or lexicon.is_past(word) or lexicon.is_participle(word)
    has_object = following in DETERMINERS or following in PRONOUNS or following in _PARTICLES
    is_verb_only = word in lexicon.verbs and word not in lexicon.nouns
    return word in PRONOUNS or is_verb_only or (is_verb and has_object)


def _find_phrase(words: list[str], start: int) -> tuple[int, int]:
    """Return the first phrase at `start`, as word indices. It may be empty."""
    lexicon = _get_lexicon()
    # "heard him cough": the verb alone.
    if words[start] in PRONOUNS - DETERMINERS:
        verb = words[start + 1]
        is_verb = verb not in STOP_WORDS and (verb in lexicon.verbs or lexicon.is_participle(verb))
        return start + 1, start + 1 + is_verb
    while words[start] in DETERMINERS or words[start] in _OPENING_MARKS or words[start].isdigit():
        start += 1
    end = _find_noun_phrase_end(words, start)
    while start < end and words[end] == "of":
        inner_start = end + 1
        while words[inner_start] in DETERMINERS:
            inner_start += 1
        if (inner_end := _find_noun_phrase_end(words, inner_start)) == inner_start:
            break
        end = inner_end
    return (start, end) if end - start <= MAX_PHRASE_WORDS else (start, start)


def _find_noun_phrase_end(words: list[str], start: int) -> int:
    lexicon, end = _get_lexicon(), start
    while is_open_class(word := words[end]):
        previous, following = words[end - 1], words[end + 1]
        if end > start and is_open_class(previous) and not lexicon.is_modifier(previous):
            # The phrase could end here. Continue only if the word is part of a compound noun.
            follows_adjective = previous in lexicon.adjectives
            if lexicon.is_participle(word) and not (follows_adjective and is_open_class(following)):
                return end + 1
            has_object = following in DETERMINERS or following in PRONOUNS
            is_present = word.endswith("s") and word[:-1] in lexicon.verbs and has_object
            is_past = lexicon.is_past(word) and (
                has_object or not follows_adjective or word not in lexicon.nouns
            )
            is_postmodifier = (
                lexicon.is_modifier(word)
                and "'" not in word
                and not (follows_adjective and is_open_class(following))
            )
            if (
                is_past
                or is_present
                or is_postmodifier
                or word in _AFTER_NOUN
                or lexicon.is_plural(previous)
            ):
                break
        end += 1
        # "a low, sweet voice" is one phrase.
        is_coordinated = (
            following in _COORDINATORS
            and is_open_class(words[end + 1])
            and is_open_class(words[end + 2])
        )
        if is_coordinated and _is_adjective(word) and _is_adjective(words[end + 1]):
            end += 1
    if start < end and words[end] == "being" and lexicon.is_past(words[end + 1]):
        return end + 2
    return end


def _is_adjective(word: str) -> bool:
    return word in _get_lexicon().adjectives or _get_lexicon().is_modifier(word)


def is_open_class(word: str) -> bool:
    """Whether the word is a noun, verb or adjective, as far as its spelling shows."""
    closed = word in STOP_WORDS or word in DETERMINERS or word in PRONOUNS or word == "of"
    return word[:1].isalnum() and not closed and not word.endswith("n't")
