# The operators of Db2 for Linux, UNIX and Windows. docs/pool.md explains the attributes.

# Reading

tbscan:
  alias: table scan
  defn: Reads every row of a table, or of a result that a sort or a temporary table holds.
  plain: [read all of $R1$]
ixscan:
  alias: index scan
  cond: true
  targets: [fetch, ixand]
  defn: Reads the entries of an index between a start key and a stop key, or all of them if there are no such keys.
  plain: [find the entries for $R1$ where $cond$ in the index $index$]
eiscan:
  alias: extended index scan
  cond: true
  defn: Searches an index of a user-defined kind, such as a spatial one, over the ranges that its own function supplies.
  plain: [search the extended index $index$ for the rows of $R1$ where $cond$]
fetch:
  defn: Goes to the table for the columns that an index lacks, using the row identifiers that the index gave.
  plain: [fetch the identified rows from $R1$]
  classic: [fetch]
ridscn:
  alias: row identifier scan
  targets: [fetch]
  defn: Reads a list of row identifiers that one or more index scans have gathered.
  plain: [read the row identifiers in $R1$]
ixand:
  alias: index ANDing
  targets: [fetch]
  defn: Uses bitmaps to keep the row identifiers that several index scans all found.
  plain: [keep the rows identified by all of $R1$]
genrow:
  alias: row generator
  defn: Makes rows without reading a table, for example from a VALUES clause or an IN list.
  plain: [generate the rows $values$]
  classic: [generate $values$]
xscan:
  alias: XML document scan
  defn: Walks through XML documents to find the nodes that a path expression selects.
  plain: [walk through the XML documents of $R1$]
xiscan:
  alias: XML index scan
  cond: true
  defn: Searches an index over XML data for the documents that satisfy a predicate.
  plain: [find the documents of $R1$ where $cond$ in the XML index $index$]
xandor:
  alias: XML index ANDing and ORing
  defn: Combines the results of several XML index scans.
  plain: [combine the XML index searches $R1$]

# Joins

nljoin:
  alias: nested loop join
  type: binary
  cond: true
  defn: Reads its inner input once for each row of its outer input.
  plain: [pair $each2$ with $R1$ where $cond$]
hsjoin:
  alias: hash join
  type: binary
  cond: true
  defn: Puts its inner input in a hash table, then looks up each row of its outer input there. It needs an equality to join on.
  plain: ['look up $each2$ in a hash table of $R1$, matching $match$']
msjoin:
  alias: merge scan join
  type: binary
  cond: true
  defn: Reads two inputs that are in order of the join columns side by side, pairing equal values.
  plain: ['walk through $R2$ and $R1$ side by side in key order, matching $match$']
zzjoin:
  alias: zigzag join
  type: binary
  cond: true
  defn: Joins a fact table to two or more dimension tables at once. It probes a multi-column index of the fact table with combinations of dimension keys, and uses the next key in the index to skip combinations that cannot match.
  plain: [zigzag between $R2$ and the index of $R1$ to find the rows where $cond$]

# Shaping rows

filter:
  cond: true
  targets: [tbscan]
  defn: Applies predicates that no operator below it could apply.
  plain: [keep the rows of $R1$ where $cond$]
  classic: [filter]
sort:
  targets: [msjoin, grpby, unique]
  defn: Puts rows in order. It can also remove duplicates, or begin an aggregation, as it goes.
  plain: [sort $R1$ by $keys$]
  classic: [sort]
temp:
  alias: temporary table
  targets: [nljoin]
  defn: Stores a result in a temporary table, so that it can be read more than once.
  plain: [store $R1$ for rereading]
  classic: [store]
grpby:
  alias: group by
  defn: Forms groups of rows and computes aggregate functions for each.
  plain: [group $R1$ by $keys$]
  classic: [perform grouping]
unique:
  defn: Removes rows that repeat the values of certain columns.
  plain: [remove duplicates from $R1$]
  classic: [perform duplicate removal]
union:
  defn: Returns the rows of several inputs as one stream.
  plain: [put together $R1$]

# Moving rows

tq:
  alias: table queue
  defn: Passes rows between agents, which may be in the same database partition or in different ones.
  plain: [pass $R1$ between agents]
  classic: [perform table queue transfer]
ctq:
  alias: column-organized table queue
  defn: Marks where rows cross between column-organized and row-organized processing.
  plain: [pass $R1$ between column-organized and row-organized processing]
  classic: [perform column-organized transfer]
rebal:
  alias: rebalance
  defn: Shares rows out again among parallel subagents, so that each has a like amount of work.
  plain: [share $R1$ evenly among the subagents]
  classic: [rebalance]
ship:
  defn: Sends part of the query to a remote relational source in a federated system, and returns its rows.
  plain: [fetch $R1$ from its remote source]
  classic: [perform remote query]
rpd:
  alias: remote pushdown
  defn: Gets rows from a remote source that is not relational, through its wrapper.
  plain: [fetch $R1$ through its wrapper]
return:
  defn: Hands the query's result to the application. It is the top of every plan.
  plain: [return $R1$]
  classic: [return]

# Writing

insert:
  defn: Adds rows to a table.
  plain: [insert $R1$ into $values$]
update:
  defn: Changes values in the rows that its input identifies.
  plain: [update $R1$ in $values$]
delete:
  defn: Removes the rows that its input identifies from a table.
  plain: [delete $R1$ from $values$]
