"""A loaded QEP2Seq model, with the sentences that it has decoded so far."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from lantern.extras.bundle import Bundle, ModelError
from lantern.extras.neural.lexicon import DECODER, ENCODER, KIND, Act, Lexicon, Record, verified
from lantern.extras.neural.phrases import TAG, Phrase, amount_tag, mended, phrases_of, tags
from lantern.extras.onnx import Graph
from lantern.narration.sentence import Sentence

SHIPPED = Path(__file__).with_name("qep2seq.model")
# Much of a batch's time does not grow with its size, so a small one is filled with variants that
# will be wanted soon.
_FULL_BATCH = 24
_SHAPES_KEPT = 4096


class Template(NamedTuple):
    """A whole sentence, ready for the % operator, and where each of its values comes from."""

    text: str
    values: tuple[tuple[int, str], ...]


class Shape:
    """All the sentences that differ only in their values."""

    def __init__(self, phrases: list[Phrase]) -> None:
        self.phrases = phrases
        self.act = tuple(phrase.text for phrase in phrases)
        # By variant, once decoded. None stands for the rule sentence.
        self.templates: dict[int, Template | None] = {}


class Model:
    """Shared by all connections. Two may decode the same sentence at once, to the same result."""

    def __init__(self, bundle: Bundle) -> None:
        self.lexicon = Lexicon(bundle.record(KIND, Record))
        self.variants = self.lexicon.record.variants
        self._encoder = Graph(bundle.part(ENCODER))
        self._decoder = Graph(bundle.part(DECODER))
        self._mended = mended(self.lexicon.record.spellings or shipped_spellings())
        self._shapes: dict[tuple[object, ...], Shape] = {}

    def reword(self, sentences: list[Sentence | None], turn: int) -> list[str | None]:
        """None for a sentence that it has no other wording for."""
        # So steps differ from their neighbours, and each from its own last telling.
        wanted = {
            it: (self.shape(it), (turn + it.act.number) % self.variants) for it in sentences if it
        }
        if new := [
            (shape, variant) for shape, variant in wanted.values() if variant not in shape.templates
        ]:
            self.decode(new)
        texts: list[str | None] = []
        for it in sentences:
            if it and (template := wanted[it][0].templates[wanted[it][1]]):
                texts.append(
                    template.text % tuple([it.clauses[at][2][slot] for at, slot in template.values])
                )
            else:
                texts.append(None)
        return texts

    def shape(self, sentence: Sentence) -> Shape:
        templates = [clause[1] for clause in sentence.clauses]
        key = (sentence.builtin_wording, amount_tag(sentence), *templates)
        return self._shapes.get(key) or self._new_shape(key, sentence)

    def decode(self, wanted: Sequence[tuple[Shape, int]]) -> None:
        """Give these shapes their templates for these variants."""
        batch = dict.fromkeys(wanted)
        for ahead in range(1, self.variants):
            for shape, variant in wanted:
                later = (variant + ahead) % self.variants
                if len(batch) < _FULL_BATCH and later not in shape.templates:
                    batch[shape, later] = None
        outputs = self.outputs([(shape.act, variant) for shape, variant in batch])
        for (shape, variant), output in zip(batch, outputs, strict=True):
            said = zip(shape.act, verified(shape.act, output, self.lexicon) or (), strict=False)
            wordings = [self._as_today(it) if it == phrase else it for phrase, it in said]
            shape.templates[variant] = _template(shape.phrases, wordings) if wordings else None

    def outputs(self, acts: Sequence[tuple[Act, int]]) -> list[tuple[int, ...]]:
        """What the model writes for acts and variants, before the verifier has seen it."""
        from lantern.extras.neural.search import search

        return search(self._encoder, self._decoder, [self.lexicon.source(*act) for act in acts])

    def try_out(self) -> None:
        self.outputs([((next(iter(self.lexicon.record.wordings)),), 0)])

    def _as_today(self, phrase: str) -> str:
        """A phrase is among its own wordings, and there it should show what has been mended."""
        for now, then in self._mended.items():
            phrase = phrase.replace(then, now) if tags(then) else phrase
        return phrase

    def _new_shape(self, key: tuple[object, ...], sentence: Sentence) -> Shape:
        shape = Shape(phrases_of(sentence, self.lexicon.record.wordings, self._mended))
        if not self.lexicon.knows(shape.act):
            shape.templates = dict.fromkeys(range(self.variants))
        if len(self._shapes) >= _SHAPES_KEPT:
            self._shapes.clear()
        self._shapes[key] = shape
        return shape


@cache
def shipped() -> Model:
    return Model(_shipped_bundle())


def shipped_spellings() -> dict[str, str]:
    """Models from before phrases had ids were trained on these too, and so is each new one."""
    return _shipped_bundle().record(KIND, Record).spellings


def _shipped_bundle() -> Bundle:
    try:
        return Bundle(SHIPPED.read_bytes())
    except OSError as error:
        raise ModelError(f"could not read {SHIPPED.name}: {error.strerror}") from error


def _template(phrases: list[Phrase], wordings: list[str]) -> Template | None:
    values = [
        phrase.values.get(tag)
        for phrase, wording in zip(phrases, wordings, strict=True)
        for tag in tags(wording)
    ]
    if None in values:
        return None
    text = TAG.sub(lambda tag: "%s" if tag[1] else tag[0], "".join(wordings))
    return Template(text[:1].upper() + text[1:], tuple(filter(None, values)))
