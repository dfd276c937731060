"""Tables, indexes and columns by the shortest names that are still unambiguous in a plan."""

import re
from collections.abc import Sequence
from typing import Final

from lantern.engines import engine_of
from lantern.english.catalogue import Phrasebook
from lantern.narration.acts import Act, Layout, nodes_of
from lantern.plan.partitions import family_alias, read_members
from lantern.plan.tree import Node, Plan

# The convention that marks a column with its table's initials, as in l_orderkey or ss_item_sk.
_INITIALS: Final = re.compile(r"[a-z]{1,3}_")
_NAMESAKE: Final = re.compile(r'#\d+"$')  # As the extension numbers two subqueries of one name.
_HYBRID: Final = "hybrid"  # A hybrid query's subquery, whose columns have names like "i.id".
_MADE_UP_ALIASES: Final = ("*", "ANY_subquery", "unnamed_subquery")


def is_made_up(alias: str) -> bool:
    """PostgreSQL makes up aliases such as "*SELECT* 1", which mean nothing to the reader."""
    return alias.removeprefix('"').startswith(_MADE_UP_ALIASES) or bool(_NAMESAKE.search(alias))


def is_named(scan: Node) -> bool:
    return scan.alias is not None and not is_made_up(scan.alias)


class Names:
    def __init__(self, plan: Plan, layout: Layout, phrases: Phrasebook, verbose: bool) -> None:
        self._phrases = phrases
        self.quote = engine_of(plan).quote
        self._verbose = verbose
        scans = [node for node in plan.nodes if node.alias]
        self._readings: dict[str | None, int] = {}
        self._namesakes: set[str | None] = set()  # Tables of one name in different schemas.
        schemas: dict[str | None, str | None] = {}
        for scan in scans:
            self._readings[scan.relation_name] = self._readings.get(scan.relation_name, 0) + 1
            if schemas.setdefault(scan.relation_name, scan.schema) != scan.schema:
                self._namesakes.add(scan.relation_name)
        self._families = {
            node.alias: node.facts.parent.alias
            for node in scans
            if node.facts and node.facts.parent
        }
        for folded in layout.source:
            if folded.members and folded.alias:
                family = family_alias(folded)
                self._families.update({member.alias: family for member in folded.members})
        aliases = {self._families.get(node.alias, node.alias) for node in scans}
        self._sole = self.quote(aliases.pop() or "") if len(aliases) == 1 else ""
        self._tables = {node.alias: node.relation_name for node in scans}
        self._acts = layout.acts
        self.act = layout.acts[0]
        self._steps: dict[str, int] = {}  # By alias, once needed.
        self._feeders: dict[str, list[str | None]] = {}  # The aliases that feed this act, by table.
        self._first_owner: dict[str, str] = {}  # Whose column each name meant first.
        self._owned: dict[str, str] = {}  # Names left bare that are not the scanned table's.
        self.qualifiers_shown: set[str] = set()
        self.scanned = ""  # The alias of the one table that the current clause is about.

    def focus(self, scan: Node | None) -> None:
        """The columns of this scan need no table's name in the clauses that follow."""
        self.scanned = self.quote(scan.alias or "") if scan else ""

    def column(self, qualifier: str, name: str) -> str:
        """A column, without its table's name wherever that tells the reader nothing."""
        if name[:1] == '"' and qualifier == _HYBRID and "." in name:
            return name[1:-1]
        if qualifier == self.scanned and self._owned.get(name, qualifier) == qualifier:
            self._first_owner.setdefault(name, qualifier)
            return name
        qualifier = self._families.get(qualifier, qualifier)
        if not qualifier or qualifier == self._sole:
            return name
        if is_made_up(qualifier) and (number := self._step_of(qualifier)):
            return name if number == self.act.number else self.of_step(name, number)
        unrivalled = self._first_owner.setdefault(name, qualifier) == qualifier
        if unrivalled and (name[0] == qualifier[0] or qualifier[1:2] == "*"):
            if self._is_evident(qualifier, name):
                self._owned[name] = qualifier
                return name
        self.qualifiers_shown.add(qualifier)
        return f"{qualifier}.{name}"

    def enter(self, act: Act) -> None:
        """Start a step. Its bare names are judged among themselves, as in a query's own scope."""
        self.act, self.scanned = act, ""
        self._first_owner = {}
        self._owned = {}
        if self._feeders:
            self._feeders = {}

    def _step_of(self, alias: str) -> int | None:
        if not self._steps:
            scans = ((it.alias, act) for act in reversed(self._acts) for it in nodes_of(act))
            self._steps = {self.quote(name): act.number for name, act in scans if name}
        return self._steps.get(alias)

    def of_step(self, value: str, number: int) -> str:
        step = self._phrases.say("input.step", number=number)
        return self._phrases.say("table.column_of", column=value, step=step)

    def _is_evident(self, qualifier: str, name: str) -> bool:
        if name == qualifier or qualifier.startswith('"*'):
            return True
        table = self._tables.get(qualifier)
        if table is None or not qualifier.startswith(table) or not _INITIALS.match(name):
            return False
        if self._readings[table] == 1:
            return True
        if not self._feeders:
            for act in self._acts[self.act.first - 1 : self.act.number]:
                self._feeders.setdefault(act.node.relation_name or "", []).append(act.node.alias)
        return self._feeders.get(table) == [qualifier]

    def is_read_twice(self, node: Node) -> bool:
        return self._readings.get(node.relation_name, 0) > 1

    def short(self, node: Node) -> str:
        """What to call a scan's rows later on."""
        if node.facts and node.facts.parent:
            return self.quote(node.facts.parent.alias)
        if node.members:
            return self.quote(family_alias(node))
        if node.relation_name and not self.is_read_twice(node):
            return self.quote(node.relation_name)
        return self.quote(node.alias or "")

    def relation(self, node: Node) -> str:
        name = self.quote(node.relation_name or "")
        if node.schema and (self._verbose or node.relation_name in self._namesakes):
            return self._phrases.say("table.qualified", schema=self.quote(node.schema), name=name)
        return name

    def aliased(self, node: Node, name: str, stored_as: str | None) -> str:
        if not node.alias or node.alias == stored_as:
            return name
        return self._phrases.say("table.aliased", name=name, alias=self.quote(node.alias))

    def table(self, node: Node) -> str:
        """A scan's table with its alias, or the partitions that a folded scan reads."""
        if node.members:
            read = read_members(node)
            return self._members(node, read) if len(read) > 1 else self.table(read[0])
        name = self.relation(node)
        parent = node.facts.parent if node.facts else None
        if parent is None or parent.name == node.relation_name:
            return self.aliased(node, name, node.relation_name)
        family = self.quote(parent.name)
        if parent.alias != parent.name:
            family = self._phrases.say(
                "table.parent_aliased", name=family, alias=self.quote(parent.alias)
            )
        kind = "only_partition" if parent.members == 1 else "partition"
        key = f"table.{kind}" if parent.partitioned else "table.child"
        return self._phrases.say(key, name=name, parent=family, total=f"{parent.members:,}")

    def _members(self, node: Node, members: Sequence[Node]) -> str:
        say, count = self._phrases.say, len(members)
        parent = node.facts.parent if node.facts else None
        whole = parent is not None and parent.members == count
        if whole and count > 3:
            # A Parallel Append lists its inputs by cost, but their aliases keep the table's order.
            ends = sorted(members, key=_alias_number)
            names = say("input.range", first=self.relation(ends[0]), last=self.relation(ends[-1]))
        else:
            shown = [self.relation(member) for member in members[:4]]
            names = self._phrases.series(shown + [""] * (count - 4), most=4)
        if parent is None or parent.alias != parent.name:
            names = say("table.as", names=names, alias=self.quote(family_alias(node)))
        if parent is None:
            return say("table.alike", count=f"{count:,}", names=names)
        key = (
            "some_partitions" if not whole else "all_partitions" if count > 2 else "both_partitions"
        )
        return say(
            f"table.{key}" if parent.partitioned else "table.children",
            count=f"{count:,}",
            total=f"{parent.members:,}",
            parent=self.quote(parent.name),
            names=names,
        )


def _alias_number(member: Node) -> int:
    number = (member.alias or "").rpartition("_")[2]
    return int(number) if number.isdecimal() else 0
