"""One act's sentence while it is being built: clauses, and ways to refer to its inputs."""

import re
from typing import Final

from lantern.narration.acts import KEEP_ROWS, Act
from lantern.narration.context import NarrationContext
from lantern.narration.quoting import SOME_WINDOW
from lantern.plan.expression import Expression, Phrase
from lantern.plan.expression_parser import parse
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node

# A key that names the clause, its template, and the values for the template.
Clause = tuple[str, str, dict[str, str]]


_CALL: Final = re.compile(r'[\w"]\(')
# Past these, a list of computed values hides the step instead of explaining it.
_MOST_VALUES: Final = 4
_MOST_CHARACTERS: Final = 240
_MOST_CHARACTERS_ALONE: Final = 600
_STEPS_IN_SIGHT: Final = 2
_MOST_TABLES: Final = 3


class Sentence:
    def __init__(self, act: Act, ctx: NarrationContext) -> None:
        self.act = act
        self.ctx = ctx
        self.phrases = ctx.phrases
        self.names = ctx.names
        self.english = ctx.conditions.english
        self.clauses: list[Clause] = []
        self.closing: list[Clause] = []  # These follow the label.
        self.title = ""  # The operator's name, which opens the label.
        self.details: list[str] = []  # The rest of the label.
        self.outcome: str | None = None  # Replaces the usual count of rows.
        reworded = ctx.wording.reworded
        # Pronouns and shortened clauses fit only around descriptions that we wrote.
        self.builtin_wording = not ctx.wording.classic and not (
            reworded and any(operator_of(n) in reworded for n in (act.node, *act.auxiliaries))
        )

    def describe(self, node: Node, variant: str, slots: dict[str, str], name: str = "") -> None:
        """Add the operator's own description, as the store words it."""
        ctx = self.ctx
        name = name or operator_of(node)
        ctx.operators_told[name] = node.node_type
        templates = ctx.wording.templates(name, variant, tuple(slots))
        turn = 0
        if len(templates) > 1:
            turn = ctx.turns[name] = ctx.turns.get(name, -1) + 1
        slots["operator"] = node.node_type
        key = f"{name}.{variant}" if variant else name
        self.clauses.append((key, templates[turn % len(templates)], slots))

    def add(self, key: str, /, **slots: str) -> None:
        self.clauses.append((key, self.phrases[key], slots))

    def close_with(self, key: str, /, **slots: str) -> None:
        self.closing.append((key, self.phrases[key], slots))

    def detail(self, key: str, /, **slots: str) -> None:
        self.details.append(self.phrases[key] % slots)

    def name_operator(self, node: Node) -> None:
        if node is self.act.node:
            self.title = self.ctx.wording.title(operator_of(node))

    def keys(self, texts: tuple[str, ...]) -> str:
        return self.phrases.series([self.ctx.conditions.value(text) for text in texts])

    def column(self, text: str) -> str:
        return self.ctx.quoter.key(parse(text))

    def columns(self, texts: tuple[str, ...]) -> str:
        return self.phrases.series([self.column(text) for text in texts])

    def group_keys(self, node: Node) -> str:
        told, made = [], made_below(node)
        for key in node.group_key:
            if key not in made:
                told.append(self.column(key))
                continue
            below = node.inputs[0]
            name = self.ctx.quoter.lineage.name_of(below, below.output.index(key) + 1)
            if name is not None:
                told.append(self.ctx.quoter.key(name))
            else:
                told.append(self.names.of_step(self.column(key), self.ctx.number_of(below)))
        return self.phrases.series(told)

    def is_folded(self, node: Node) -> bool:
        return node in self.act.auxiliaries

    def origin(self, node: Node) -> Node | None:
        """The input behind any auxiliaries; None if they made other rows of it."""
        while node in self.act.auxiliaries:
            if node.node_type not in KEEP_ROWS or not node.inputs:
                return None
            node = node.inputs[0]
        return node

    def step(self, node: Node) -> str:
        origin = self.origin(node)
        return self.ctx.step(origin) if origin else self.phrases["input.result"]

    def named(self, node: Node) -> str:
        """An input by its step, with its table's name if all of its columns come from one."""
        step = self.step(node)
        scan = self.ctx.sole_scan(node)
        name = self.names.short(scan) if scan else step
        return step if name == step else self.phrases.say("input.named", step=step, name=name)

    def rows(self, node: Node) -> str:
        """An input by its step: "the rows of step 2"."""
        return self._spelled(node, "input.rows", "input.joined")

    def each(self, node: Node) -> str:
        return self._spelled(node, "input.each", "input.each_joined")

    def sole_input(self, node: Node, singular: bool = False) -> dict[str, str]:
        """The slots for a unary operator's input, with pronouns where they are clear."""
        if not node.inputs:
            missing = self.phrases["input.missing"]
            return {"R1": missing, "each1": missing}
        child = node.inputs[0]
        if self.builtin_wording and self._is_topic(child):
            if singular and is_one_row(child):
                return {"R1": self.phrases["input.that"], "each1": self.phrases["input.that"]}
            return {"R1": self.phrases["input.them"], "each1": self.phrases["input.each_of_them"]}
        return {"R1": self.rows(child), "each1": self.each(child)}

    def all_inputs(self, inputs: list[Node] | tuple[Node, ...]) -> str:
        """Several inputs at once: "the rows of steps 1 to 4"."""
        steps = self.steps(inputs)
        return steps if self.ctx.wording.classic else self.phrases.say("input.rows", step=steps)

    def steps(self, inputs: list[Node] | tuple[Node, ...]) -> str:
        origins = [self.origin(node) for node in inputs]
        if self.ctx.wording.classic or len(inputs) == 1 or None in origins:
            return self.phrases.series([self.step(node) for node in inputs])
        numbers = [self.ctx.layout.source[node].number for node in origins if node]
        if len(numbers) > 3 and numbers == list(range(numbers[0], numbers[-1] + 1)):
            listed = self.phrases.say("input.range", first=numbers[0], last=numbers[-1])
        else:
            listed = self.phrases.series([str(number) for number in numbers])
        return self.phrases.say("input.steps", numbers=listed)

    def _is_topic(self, child: Node) -> bool:
        """Can "them" mean nothing but this input?"""
        if len(self.act.node.inputs) > 1:
            return bool(self.clauses) and self.is_folded(child)
        return self.is_folded(child) or self.ctx.follows(self.act, child)

    def _spelled(self, node: Node, key: str, joined_key: str) -> str:
        origin = self.origin(node)
        if origin is None or self.ctx.wording.classic:
            return self.step(node)
        if self.ctx.is_joined(origin):
            return self.phrases.say(joined_key, step=self.ctx.joined_steps(origin))
        return self.phrases[key] % {"step": self._recalled(origin)}

    def _recalled(self, node: Node) -> str:
        """A step that is out of sight is followed by the tables that its rows come from."""
        step, layout = self.ctx.step(node), self.ctx.layout
        source = layout.source[node]
        if self.act.number - source.number <= _STEPS_IN_SIGHT:
            return step
        tables = self.ctx.tables_of(node, _MOST_TABLES)
        if not tables:
            return step
        return self.phrases.say("input.named", step=step, name=self.phrases.series(tables))


def is_one_row(node: Node) -> bool:
    """Is it certain that the node gives exactly one row?"""
    if node.actual_loops is not None:
        return node.rows == 1 and node.actual_loops == 1
    whole = node.strategy == "Plain" and node.node_type == "Aggregate" and not node.grouping_sets
    return whole and not (node.filter or node.processes > 1 or node.members)


def spell(clauses: list[Clause]) -> str:
    text = "".join([template % slots for _, template, slots in clauses])
    # A name or a literal that opens a sentence keeps its own case.
    return text if clauses[0][1][:2] == "%(" else text[:1].upper() + text[1:]


def listed_outputs(outputs: list[str], s: Sentence) -> str:
    """The first few computed values, and how many more there are."""
    shown = outputs
    if not s.ctx.options.verbose:
        shown = outputs if len(outputs) <= _MOST_VALUES else outputs[: _MOST_VALUES - 2]
        while shown and sum(map(len, shown)) > _MOST_CHARACTERS:
            shown = shown[:-1]
        if len(outputs) == 1 and len(outputs[0]) <= _MOST_CHARACTERS_ALONE:
            shown = outputs
    told = [_value(parse(output), s) for output in shown]
    if len(shown) < len(outputs):
        key = "group.more_value" if shown else "group.value"
        told.append(s.phrases.count(key, len(outputs) - len(shown)))
    return s.phrases.series(told, len(told))


def _value(expression: Expression, s: Sentence) -> str:
    text = s.ctx.quoter.sql(expression)
    # A lone window function needs no OVER in the step that tells its window.
    return text.removesuffix(f" OVER {SOME_WINDOW}") if isinstance(expression, Phrase) else text


def computed(node: Node) -> list[str]:
    """The outputs that call a function here, rather than repeat one of the input's."""
    calls = [output for output in node.output if "(" in output and _CALL.search(output)]
    if not calls:
        return calls
    given, keys = set(node.inputs[0].output if node.inputs else ()), set(node.group_key)
    # EXPLAIN brackets a value that is only copied from below.
    new = [c for c in calls if c[0] != "(" or (c not in given and c[1:-1] not in given)]
    keys -= set(made_below(node))  # As when the groups of count(*) are counted in turn.
    return list(dict.fromkeys(call for call in new if call not in keys))


def made_below(node: Node) -> list[str]:
    """Group keys that EXPLAIN prints as the aggregate or window function that made them."""
    below = node.inputs[0] if node.inputs and node.group_key else None
    if below is None or below.node_type not in ("Aggregate", "WindowAgg"):
        return []
    return [key for key in computed(below) if key in node.group_key]
