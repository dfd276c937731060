"""Lists of T-SQL columns and expressions, cut short where they would drown the sentence."""

from collections.abc import Sequence
from typing import Final

from lantern.narration.sentence import Sentence
from lantern.narration.sqlserver.tsql import shortened

_LONGEST: Final = 120
_MOST: Final = 5


def values(texts: Sequence[str], s: Sentence) -> str:
    return s.phrases.series([_value(text, s) for text in texts], _MOST)


def definitions(defined: Sequence[tuple[str, str]], s: Sentence) -> str:
    say = s.phrases.say
    told = [say("showplan.defined", expression=_value(it, s), name=name) for name, it in defined]
    return s.phrases.series(told, _MOST)


def sort_keys(keys: Sequence[str], s: Sentence) -> str:
    if len(keys) > _MOST or not any(key.endswith(" DESC") for key in keys):
        return values(keys, s)
    return s.phrases["sort.then"].join(_directed(key, s) for key in keys)


def _directed(key: str, s: Sentence) -> str:
    name = _value(key.removesuffix(" DESC"), s)
    descending = key.endswith(" DESC")
    return s.phrases.say("sort.key", key=name, how=s.phrases["sort.DESC"]) if descending else name


def _value(text: str, s: Sentence) -> str:
    return s.english(text) if len(text) <= _LONGEST else shortened(text, _LONGEST, s.phrases)
