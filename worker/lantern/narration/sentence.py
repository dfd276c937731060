"""One act's sentence while it is being built: clauses, and ways to refer to its inputs."""

from lantern.narration.acts import KEEP_ROWS, Act
from lantern.narration.telling import Telling
from lantern.plan.expression_parser import parse
from lantern.plan.operators import operator_of
from lantern.plan.tree import Node

# A key that names the clause, its template, and the values for the template.
Clause = tuple[str, str, dict[str, str]]


class Sentence:
    def __init__(self, act: Act, telling: Telling) -> None:
        self.act = act
        self.telling = telling
        self.phrases = telling.phrases
        self.names = telling.names
        self.english = telling.conditions.english
        self.clauses: list[Clause] = []
        self.closing: list[Clause] = []  # These follow the label.
        self.title = ""  # The operator's name, which opens the label.
        self.details: list[str] = []  # The rest of the label.
        self.outcome: str | None = None  # Replaces the usual count of rows.
        reworded = telling.wording.reworded
        # Pronouns and shortened clauses fit only around descriptions that we wrote.
        self.ours = not telling.wording.classic and not (
            reworded and any(operator_of(n) in reworded for n in (act.node, *act.auxiliaries))
        )

    def describe(self, node: Node, variant: str, slots: dict[str, str], name: str = "") -> None:
        """Add the operator's own description, as the store words it."""
        telling = self.telling
        name = name or operator_of(node)
        telling.operators_told[name] = node.node_type
        templates = telling.wording.templates(name, variant, tuple(slots))
        turn = 0
        if len(templates) > 1:
            turn = telling.turns[name] = telling.turns.get(name, -1) + 1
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
            self.title = self.telling.wording.title(operator_of(node))

    def keys(self, texts: tuple[str, ...]) -> str:
        if self.act.node.showplan:  # T-SQL, which the quoter does not read.
            return self.phrases.series(texts)
        quoter = self.telling.quoter
        return self.phrases.series([quoter.value(parse(text)) for text in texts])

    def column(self, text: str) -> str:
        return self.telling.quoter.key(parse(text))

    def columns(self, texts: tuple[str, ...]) -> str:
        return self.phrases.series([self.column(text) for text in texts])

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
        return self.telling.step(origin) if origin else self.phrases["input.result"]

    def named(self, node: Node) -> str:
        """An input by its step, with its table's name if all of its columns come from one."""
        step = self.step(node)
        scan = self.telling.sole_scan(node)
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
        if self.ours and self._is_topic(child):
            if singular and is_one_row(child):
                return {"R1": self.phrases["input.that"], "each1": self.phrases["input.that"]}
            return {"R1": self.phrases["input.them"], "each1": self.phrases["input.each_of_them"]}
        return {"R1": self.rows(child), "each1": self.each(child)}

    def all_inputs(self, inputs: list[Node] | tuple[Node, ...]) -> str:
        """Several inputs at once: "the rows of steps 1 to 4"."""
        steps = self.steps(inputs)
        return steps if self.telling.wording.classic else self.phrases.say("input.rows", step=steps)

    def steps(self, inputs: list[Node] | tuple[Node, ...]) -> str:
        origins = [self.origin(node) for node in inputs]
        if self.telling.wording.classic or len(inputs) == 1 or None in origins:
            return self.phrases.series([self.step(node) for node in inputs])
        numbers = [self.telling.layout.source[node].number for node in origins if node]
        if len(numbers) > 3 and numbers == list(range(numbers[0], numbers[-1] + 1)):
            listed = self.phrases.say("input.range", first=numbers[0], last=numbers[-1])
        else:
            listed = self.phrases.series([str(number) for number in numbers])
        return self.phrases.say("input.steps", numbers=listed)

    def _is_topic(self, child: Node) -> bool:
        """Can "them" mean nothing but this input?"""
        if len(self.act.node.inputs) > 1:
            return bool(self.clauses) and self.is_folded(child)
        return self.is_folded(child) or self.telling.follows(self.act, child)

    def _spelled(self, node: Node, key: str, joined_key: str) -> str:
        origin = self.origin(node)
        if origin is None or self.telling.wording.classic:
            return self.step(node)
        if self.telling.is_joined(origin):
            return self.phrases.say(joined_key, step=self.telling.joined_steps(origin))
        return self.phrases[key] % {"step": self.telling.step(origin)}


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
