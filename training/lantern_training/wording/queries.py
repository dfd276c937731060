"""Random queries over any schema: joins along keys, filters, grouping, ordering and subqueries."""

from random import Random

from lantern_training.wording.schema import Column, Schema

_JOINS = ("JOIN",) * 6 + ("LEFT JOIN", "LEFT JOIN", "RIGHT JOIN", "FULL JOIN")
_SET_OPERATIONS = ("UNION", "UNION ALL", "INTERSECT", "EXCEPT", "EXCEPT ALL")
_MOST_JOINS = 4

Scope = list[tuple[str, Column]]  # Each column, with the name that the query knows it by.


class QueryMaker:
    def __init__(self, schema: Schema, rng: Random) -> None:
        self._schema = schema
        self._rng = rng

    def query(self) -> str:
        source, scope = self._source()
        rows = f"FROM {source}{self._where(scope)}"
        shapes = (self._plain, self._total, self._grouped, self._distinct, self._window, self._sets)
        (shape,) = self._rng.choices(shapes, weights=(3, 2, 3, 1, 1, 1))
        query = shape(rows, scope) + self._ending()
        return f"WITH w AS MATERIALIZED ({query}) TABLE w" if self._chance(0.05) else query

    def _source(self) -> tuple[str, Scope]:
        table = self._rng.choice(list(self._schema.tables))
        source, aliases = f"{table} t0", {table: "t0"}
        for number in range(1, self._rng.randint(1, _MOST_JOINS + 1)):
            links = self._schema.links
            onward = [it for it in links if it[0].table in aliases and it[1].table not in aliases]
            if onward:
                near, far = self._rng.choice(onward)
                aliases[far.table] = alias = f"t{number}"
                on = f"{aliases[near.table]}.{near.name} = {alias}.{far.name}"
                source += f" {self._rng.choice(_JOINS)} {far.table} {alias} ON {on}"
        columns = [column for table in aliases for column in self._schema.tables[table]]
        return source, [(f"{aliases[it.table]}.{it.name}", it) for it in columns]

    def _where(self, scope: Scope) -> str:
        tests = [self._test(*self._rng.choice(scope)) for _ in range(self._rng.randint(0, 3))]
        if len(tests) > 1 and self._chance(0.2):
            tests[:2] = [f"({tests[0]} OR {tests[1]})"]
        if self._chance(0.25):
            tests.append(self._subquery(scope))
        return f" WHERE {' AND '.join(tests)}" if tests else ""

    def _test(self, name: str, column: Column) -> str:
        if not column.values:
            return f"{name} IS NOT NULL"
        first, second = self._rng.choices(column.values, k=2)
        tests = [f"{operator} {first}" for operator in ("=", "=", "<>", "<", ">=")]
        tests += [f"IN ({first}, {second})", f"BETWEEN {first} AND {second}"]
        if column.category == "S":
            tests.append(f"LIKE left({first}, 3) || '%'")
        return f"{name} {self._rng.choice(tests)}"

    def _subquery(self, scope: Scope) -> str:
        linked = [(n, far) for n, it in scope for near, far in self._schema.links if near is it]
        name, other = self._rng.choice(linked or scope)
        tested = self._rng.choice(self._schema.tables[other.table])
        rows = f"FROM {other.table} s WHERE {self._test(f's.{tested.name}', tested)}"
        correlated, negation = f"{rows} AND s.{other.name} = {name}", self._rng.choice(("", "NOT "))
        return self._rng.choice(
            (
                f"{negation}EXISTS (SELECT {correlated})",
                f"{name} {negation}IN (SELECT s.{other.name} {rows})",
                f"{name} > (SELECT s.{other.name} {rows} ORDER BY 1 LIMIT 1)",
                f"(SELECT count(*) {correlated}) > 1",
            )
        )

    def _plain(self, rows: str, scope: Scope) -> str:
        return f"SELECT {self._names(scope)} {rows}"

    def _total(self, rows: str, scope: Scope) -> str:
        return f"SELECT {self._aggregate(scope)} {rows}"

    def _grouped(self, rows: str, scope: Scope) -> str:
        keys = self._names(scope)
        grouping = f"ROLLUP ({keys})" if self._chance(0.1) else keys
        having = " HAVING count(*) > 1" if self._chance(0.3) else ""
        return f"SELECT {keys}, {self._aggregate(scope)} {rows} GROUP BY {grouping}{having}"

    def _distinct(self, rows: str, scope: Scope) -> str:
        return f"SELECT DISTINCT {self._names(scope)} {rows}"

    def _window(self, rows: str, scope: Scope) -> str:
        window = f"PARTITION BY {self._names(scope)} ORDER BY {self._names(scope)}"
        return f"SELECT {self._names(scope)}, rank() OVER ({window}) {rows}"

    def _sets(self, rows: str, scope: Scope) -> str:
        name, column = self._rng.choice(scope)
        other = f"SELECT {column.name} FROM {column.table}"
        return f"SELECT {name} {rows} {self._rng.choice(_SET_OPERATIONS)} {other}"

    def _ending(self) -> str:
        order = self._rng.choice(("", "", " ORDER BY 1", " ORDER BY 1 DESC"))
        return order + self._rng.choice(("", "", "", " LIMIT 10", " LIMIT 5 OFFSET 20"))

    def _aggregate(self, scope: Scope) -> str:
        name, column = self._rng.choice(scope)
        functions = {"N": ("sum", "min", "max"), "B": ("count",)}.get(column.category, ("min",))
        return "count(*)" if self._chance(0.3) else f"{self._rng.choice(functions)}({name})"

    def _names(self, scope: Scope) -> str:
        picked = self._rng.sample(scope, min(len(scope), self._rng.randint(1, 3)))
        return ", ".join(name for name, _ in picked)

    def _chance(self, probability: float) -> bool:
        return self._rng.random() < probability
