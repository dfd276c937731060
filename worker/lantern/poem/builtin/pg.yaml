# PostgreSQL's operators. docs/pool.md explains the attributes and the placeholders.

# Scans

seqscan:
  alias: sequential scan
  defn: Reads a table page by page and tests every row. It is the cheapest way to get a large part of a table.
  plain: [read all of $R1$]
samplescan:
  alias: sample scan
  defn: Reads a random part of a table, as TABLESAMPLE asks.
  plain: [read a sample of $R1$]
indexscan:
  alias: index scan
  cond: true
  defn: Finds entries in an index and fetches each one's row from the table. It suits a few rows, or rows wanted in the index's order.
  plain: [use the index $index$ to find the rows of $R1$ where $cond$]
indexonlyscan:
  alias: index-only scan
  cond: true
  defn: Answers from an index that holds every column needed. It visits the table only for pages that VACUUM has not marked as visible to all.
  plain: [use the index $index$ to find the rows of $R1$ where $cond$]
  classic: [perform index only scan]
bitmapindexscan:
  alias: bitmap index scan
  cond: true
  targets: [bitmapheapscan]
  defn: Searches an index and notes where the matching rows lie in the table, without fetching them yet.
  plain: [use the index $index$ to mark the rows of $R1$ where $cond$]
bitmapand:
  alias: bitmap AND
  targets: [bitmapheapscan]
  defn: Combines several index searches, keeping the row locations that all of them found.
  plain: [keep only the marks common to $R1$]
  classic: [intersect the bitmaps $R1$]
bitmapor:
  alias: bitmap OR
  targets: [bitmapheapscan]
  defn: Combines several index searches, keeping the row locations that any of them found.
  plain: [pool the marks of $R1$]
  classic: [unite the bitmaps $R1$]
bitmapheapscan:
  alias: bitmap scan
  defn: Fetches the rows that index searches have marked, in table order, so that each page is read only once.
  plain: [fetch the marked rows from $R1$]
  classic: [perform bitmap heap scan]
tidscan:
  alias: TID scan
  cond: true
  defn: Fetches rows straight from their physical addresses (ctid).
  plain: ['fetch rows of $R1$ by their physical address, where $cond$']
tidrangescan:
  alias: TID range scan
  cond: true
  defn: Reads only the pages of a table that lie in a range of physical addresses (ctid).
  plain: [read the stretch of $R1$ where $cond$]
subqueryscan:
  alias: subquery scan
  defn: Passes on the rows of a subquery in FROM, under the subquery's name.
  plain: [take $R1$ as the subquery $values$]
functionscan:
  alias: function scan
  defn: Calls a function in FROM and reads its result like a table.
  plain: [call $R1$ and read its result]
tablefunctionscan:
  alias: table function scan
  defn: Turns a document into rows with XMLTABLE or JSON_TABLE.
  plain: [turn a document into rows with $R1$]
valuesscan:
  alias: values scan
  defn: Reads rows that are written out in the query.
  plain: [read $R1$]
ctescan:
  alias: CTE scan
  defn: Reads the result of a WITH query (a common table expression), which is computed once and stored for all of its readers.
  plain: [read the stored rows of $R1$]
namedtuplestorescan:
  alias: named tuplestore scan
  defn: Reads rows that the server holds under a name, such as a trigger's transition table.
  plain: [read the rows held under the name $R1$]
worktablescan:
  alias: work table scan
  defn: Reads the rows that the previous round of a recursive query found.
  plain: [read the rows that the previous round added to $R1$]
foreignscan:
  alias: foreign scan
  defn: Asks a foreign data wrapper for rows that are kept outside this database.
  plain: [fetch the rows of $R1$ from its foreign source]
customscan:
  alias: custom scan
  defn: An operator that an extension supplies.
  plain: [run an extension's own operator on $R1$]
result:
  defn: Computes values that need no table, or passes rows on after a test that is made just once.
  plain: [compute $values$]
  classic: [compute $values$]

# Joins

nestedloop:
  alias: nested loop
  type: binary
  cond: true
  defn: Runs its inner side once for each row of its outer side. It is quick when the outer rows are few or an index serves the inner side.
  plain: ['compare $each2$ with $each1$, matching those where $cond$']
  classic: [perform nested loop join]
hashjoin:
  alias: hash join
  type: binary
  cond: true
  defn: Builds a hash table from one input, then finds the partners of each row of the other with one lookup. It works only for equality.
  plain: ['look up $each2$ in $R1$, matching $match$']
mergejoin:
  alias: merge join
  type: binary
  cond: true
  defn: Walks through two inputs that are sorted on the join key, side by side, pairing equal keys.
  plain: ['walk through $R2$ alongside $R1$, matching $match$']
hash:
  targets: [hashjoin]
  defn: Loads rows into the hash table that a hash join searches. If they do not fit in memory, it works in batches on disk.
  plain: [put $R1$ in a hash table]
  classic: [hash]
materialize:
  targets: [nestedloop, mergejoin]
  defn: Stores its input, so that the rows can be read again without being computed again.
  plain: [store $R1$ for reuse]
  classic: [materialize]
memoize:
  targets: [nestedloop]
  defn: Caches what the inner side of a nested loop gave for each key, so that a repeated key needs no new lookup.
  plain: ['cache $R1$, so that they are worked out only for a new value of $keys$']
  classic: [memoize]

# Ordering and grouping

sort:
  targets: [mergejoin, groupaggregate, group, unique, windowagg, setop, limit]
  defn: Reads all of its input and puts it in order, in memory if it fits in work_mem and on disk if not. NULL counts as the highest value. Under a LIMIT it can keep just the leading rows (top-N).
  plain: [sort $R1$ by $keys$]
  classic: [sort]
incrementalsort:
  alias: incremental sort
  targets: [mergejoin, groupaggregate, group, unique, windowagg, limit]
  defn: Finishes sorting rows that are already in order on the leading keys, one small batch at a time.
  plain: [sort $R1$ by $keys$]
aggregate:
  defn: Boils all of its input down to one row, with functions such as count and sum.
  plain: [compute $values$ over $R1$]
groupaggregate:
  alias: sorted aggregate
  defn: Forms groups from sorted rows, finishing each group when the key changes.
  plain: [group $R1$ by $keys$]
  classic: [perform aggregate]
hashaggregate:
  alias: hash aggregate
  defn: Forms groups in a hash table with an entry for each group, so that its input need not be sorted.
  plain: [group $R1$ by $keys$]
mixedaggregate:
  alias: mixed aggregate
  defn: Computes several groupings in one pass over its input, some in hash tables and the rest without.
  plain: [group $R1$ by $keys$]
group:
  defn: Forms groups from sorted rows, for a GROUP BY that has no aggregate function.
  plain: [group $R1$ by $keys$]
  classic: [perform grouping]
windowagg:
  alias: window aggregate
  defn: Computes window functions, which give each row a value drawn from related rows without merging them.
  plain: [compute $values$ for $each1$]
unique:
  defn: Removes duplicates from sorted rows by comparing each row with the one before it.
  plain: [remove duplicates from $R1$]
  classic: [perform duplicate removal]
limit:
  defn: Skips the rows that OFFSET asks it to, and stops its input once it has as many as LIMIT allows.
  plain: [keep only $values$ of $R1$]
projectset:
  alias: project set
  defn: Calls set-returning functions in the select list, so that one input row can become many.
  plain: [expand $each1$ into the rows that come from $values$]
  classic: [perform set projection]

# Combining inputs

append:
  defn: Returns the rows of several inputs as one stream, for UNION ALL or the partitions of a table.
  plain: [put $R1$ together]
  classic: [append]
mergeappend:
  alias: merge append
  defn: Interleaves several sorted inputs so that the whole stays sorted.
  plain: ['merge $R1$, keeping them in order of $keys$']
recursiveunion:
  alias: recursive union
  type: binary
  defn: Runs a WITH RECURSIVE query. It takes the starting rows, then repeats the recursive part on each round's new rows until there are none.
  plain: [collect $R2$ and those that $R1$ found round by round]
setop:
  alias: sorted set operation
  defn: Computes INTERSECT or EXCEPT by comparing sorted rows.
  plain: [compare $R1$]
  classic: [perform set operation]
hashsetop:
  alias: hashed set operation
  defn: Computes INTERSECT or EXCEPT by counting equal rows in a hash table.
  plain: [compare $R1$]
gather:
  defn: Starts parallel workers that run the plan below it, and collects their rows in no fixed order. The leader, which is the query's own process, usually helps.
  plain: [collect $R1$ from $values$]
  classic: [gather]
gathermerge:
  alias: gather merge
  defn: Starts parallel workers that run the plan below it, and merges their sorted rows into one sorted stream.
  plain: ['merge $R1$ from $values$, keeping them in order']

# Writing

lockrows:
  alias: lock rows
  defn: Locks each row that passes, as FOR UPDATE or FOR SHARE asks.
  plain: [lock $R1$]
  classic: [lock]
insert:
  defn: Adds rows to a table and its indexes.
  plain: [insert $R1$ into $values$]
update:
  defn: Writes a new version of each row. The old version stays until it is vacuumed away.
  plain: [update $R1$ in $values$]
delete:
  defn: Marks rows as deleted. Their space is freed when they are vacuumed away.
  plain: [delete $R1$ from $values$]
merge:
  defn: Inserts, updates or deletes for each row, as the WHEN clauses of a MERGE decide.
  plain: ['for $each1$, change $values$ as the WHEN clauses say']
