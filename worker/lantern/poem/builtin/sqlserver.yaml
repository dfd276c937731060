# SQL Server's physical operators, under showplan's names. docs/pool.md explains the attributes.
# In a hash join R1 is the input that is hashed, which showplan lists first.

# Reading

tablescan:
  alias: table scan
  defn: Reads a heap, which is a table without a clustered index, page by page.
  plain: [read all of $R1$]
clusteredindexscan:
  alias: clustered index scan
  defn: Reads a table from end to end through its clustered index, which holds the rows themselves.
  plain: [read all of $R1$]
clusteredindexseek:
  alias: clustered index seek
  cond: true
  defn: Goes down the clustered index straight to the rows that have the wanted keys.
  plain: [find the rows of $R1$ where $cond$ through the index $index$]
indexscan:
  alias: index scan
  defn: Reads a nonclustered index from end to end. It is usually narrower than its table.
  plain: [read $R1$ from the index $index$]
indexseek:
  alias: index seek
  cond: true
  defn: Goes down a nonclustered index straight to the entries that have the wanted keys.
  plain: [find the entries for $R1$ where $cond$ in the index $index$]
columnstoreindexscan:
  alias: columnstore index scan
  defn: Reads only the wanted columns from compressed groups of rows, skipping groups that cannot qualify.
  plain: [read $R1$ from the columnstore index $index$]
keylookup:
  alias: key lookup
  defn: Fetches from the clustered index the columns that a nonclustered index lacks, one row at a time.
  plain: [fetch the rest of the row from $R1$]
ridlookup:
  alias: RID lookup
  defn: Fetches from a heap the columns that an index lacks, going to each row's physical address.
  plain: [fetch the rest of the row from $R1$]
constantscan:
  alias: constant scan
  defn: Produces rows that are written out in the query or made up by the optimizer.
  plain: [make rows without reading a table]
table-valuedfunction:
  alias: table-valued function
  defn: Calls a function that returns rows.
  plain: [call $values$]
  classic: [call the table-valued function $values$]
insertedscan:
  alias: inserted scan
  defn: Reads the new versions of the rows for which a trigger fired.
  plain: [read the new rows of $R1$ for which the trigger fired]
deletedscan:
  alias: deleted scan
  defn: Reads the old versions of the rows for which a trigger fired.
  plain: [read the old rows of $R1$ for which the trigger fired]
parametertablescan:
  alias: parameter table scan
  defn: Reads rows that were handed to the statement, as in INSERT ... EXEC.
  plain: [read the rows that were handed to the statement]
logrowscan:
  alias: log row scan
  defn: Reads records from the transaction log.
  plain: [read records from the transaction log]

# Joins

nestedloops:
  alias: nested loops
  type: binary
  cond: true
  defn: Runs its inner input once for each row of its outer input. It is quick when the outer rows are few and an index serves the inner input.
  plain: [pair $each2$ with $R1$ where $cond$]
  classic: [perform nested loops join]
hashmatch:
  alias: hash match
  type: binary
  cond: true
  defn: Builds a hash table from its first input. A join then looks up each row of the second input in it; an aggregate keeps an entry for each group.
  plain: ['put $R1$ in a hash table and look up $each2$ in it, matching $cond$']
mergejoin:
  alias: merge join
  type: binary
  cond: true
  defn: Walks through two sorted inputs side by side, to pair equal keys or to combine the inputs in order.
  plain: ['walk through $R2$ and $R1$ side by side in key order, matching $cond$']
adaptivejoin:
  alias: adaptive join
  type: binary
  cond: true
  defn: Counts the rows of its first input, and only then chooses between a hash join and nested loops.
  plain: ['join $R1$ to $R2$, matching $cond$']
bitmap:
  defn: Notes a join's keys in a compact filter, with which the join's other input can drop rows early.
  plain: ['note the values of $keys$ in $R1$ in a bitmap, to weed out rows on the other side of the join']
  classic: [create a bitmap]
batchhashtablebuild:
  alias: batch hash table build
  targets: [hashmatch]
  defn: Builds the hash table that a hash join in batch mode searches.
  plain: [build a hash table from $R1$]
  classic: [hash]

# Ordering and grouping

sort:
  defn: Reads all of its input and puts it in order, using tempdb if its memory runs out. It can also drop duplicates, or keep only the leading rows.
  plain: [sort $R1$ by $keys$]
  classic: [sort]
top:
  defn: Stops its input once it has as many rows as TOP or FETCH allows.
  plain: [keep only $values$ of $R1$]
streamaggregate:
  alias: stream aggregate
  defn: Forms groups from sorted rows, finishing each when the key changes, or boils all of its input down to one row.
  plain: [group $R1$ by $keys$]
segment:
  defn: Marks the row at which each group of sorted rows starts, for the operator after it.
  plain: [mark where each value of $keys$ starts in $R1$]
  classic: [segment]
sequenceproject:
  alias: sequence project
  defn: Computes functions such as ROW_NUMBER and RANK, which depend on a row's place in its group.
  plain: [go through $R1$ in order]
windowaggregate:
  alias: window aggregate
  defn: Computes window functions in batch mode.
  plain: [look at the window of $each1$]
windowspool:
  alias: window spool
  defn: Follows each row with the rows of its window frame, for an aggregate to sum up.
  plain: [expand $each1$ into the rows of its window frame]
rank:
  defn: Ranks rows.
  plain: [rank $R1$]
  classic: [rank]

# Working on single rows

computescalar:
  alias: compute scalar
  defn: Defines new values for each row. The work is often put off until a later operator needs them.
  plain: [compute $values$ for $each1$]
filter:
  cond: true
  defn: Passes on only the rows that meet a condition. With a startup condition, it does not even run its input unless that holds.
  plain: ['of $R1$, keep those where $cond$']
  classic: [filter]
assert:
  defn: Raises an error if a row breaks a rule, such as a constraint, or a subquery's duty to give one row.
  plain: ['check $each1$, raising an error unless $values$ gives NULL']
foreignkeyreferencescheck:
  alias: foreign key references check
  defn: Checks in one operator all the foreign keys that refer to a table.
  plain: [check the foreign keys that refer to $R1$]
  classic: [check the foreign key references]
udx:
  alias: UDX
  defn: An extended operator, which does XML, XQuery or JSON work.
  plain: [run the extended operator $values$ on $R1$]
  classic: [perform extended operation]
mergeinterval:
  alias: merge interval
  defn: Joins overlapping ranges of keys, so that an index seek finds no row twice.
  plain: [join up the key ranges in $R1$ that overlap]

# Storing and combining

tablespool:
  alias: table spool
  defn: Stores rows in tempdb, to be read again or to keep a write from meeting its own changes.
  plain: [store $R1$ in tempdb]
  classic: [spool]
indexspool:
  alias: index spool
  defn: Stores rows in tempdb with an index that lasts only as long as the statement.
  plain: [store $R1$ in tempdb with a temporary index]
rowcountspool:
  alias: row count spool
  defn: Remembers only how many rows its input had, for a test of whether any exist.
  plain: [remember the number of $R1$]
concatenation:
  defn: Returns the rows of its inputs one input after another, as for UNION ALL.
  plain: [put together $R1$]
  classic: [concatenate]
sequence:
  defn: Runs its inputs in turn, and returns only the rows of the last.
  plain: ['having run them in turn, pass on the last of $R1$']
switch:
  defn: Chooses which one of its inputs to run.
  plain: [choose one of $R1$ and pass on its rows]
parallelism:
  defn: Moves rows between threads. It hands them out, deals them again, or gathers them into one stream.
  plain: [move $R1$ between threads]
  classic: [perform exchange]

# Writing

split:
  defn: Turns each update into a delete and an insert, so that an index can be changed in key order.
  plain: [split each update in $R1$ into a delete and an insert]
  classic: [split]
collapse:
  defn: Turns a delete and an insert of the same key back into one update.
  plain: [turn each delete and insert of one key in $R1$ into an update]
  classic: [collapse]
tableinsert:
  alias: table insert
  defn: Adds rows to a heap.
  plain: [insert $R1$ into $values$]
tableupdate:
  alias: table update
  defn: Changes rows of a heap.
  plain: [update $R1$ in $values$]
tabledelete:
  alias: table delete
  defn: Removes rows from a heap.
  plain: [delete $R1$ from $values$]
tablemerge:
  alias: table merge
  defn: Applies a MERGE's inserts, updates and deletes to a heap.
  plain: [apply the MERGE's changes to $values$ for $each1$]
clusteredindexinsert:
  alias: clustered index insert
  defn: Adds rows to a table that is stored as a clustered index.
  plain: [insert $R1$ into $values$]
clusteredindexupdate:
  alias: clustered index update
  defn: Changes rows of a table that is stored as a clustered index.
  plain: [update $R1$ in $values$]
clusteredindexdelete:
  alias: clustered index delete
  defn: Removes rows from a table that is stored as a clustered index.
  plain: [delete $R1$ from $values$]
clusteredindexmerge:
  alias: clustered index merge
  defn: Applies a MERGE's inserts, updates and deletes to a table that is stored as a clustered index.
  plain: [apply the MERGE's changes to $values$ for $each1$]
indexinsert:
  alias: index insert
  defn: Adds rows to one nonclustered index.
  plain: [insert $R1$ into $values$]
indexupdate:
  alias: index update
  defn: Changes rows of one nonclustered index.
  plain: [update $R1$ in $values$]
indexdelete:
  alias: index delete
  defn: Removes rows from one nonclustered index.
  plain: [delete $R1$ from $values$]
indexmerge:
  alias: index merge
  defn: Applies a MERGE's inserts, updates and deletes to one nonclustered index.
  plain: [apply the MERGE's changes to $values$ for $each1$]
columnstoreindexinsert:
  alias: columnstore index insert
  defn: Adds rows to a columnstore index.
  plain: [insert $R1$ into $values$]
columnstoreindexupdate:
  alias: columnstore index update
  defn: Changes rows of a columnstore index.
  plain: [update $R1$ in $values$]
columnstoreindexdelete:
  alias: columnstore index delete
  defn: Removes rows from a columnstore index.
  plain: [delete $R1$ from $values$]
columnstoreindexmerge:
  alias: columnstore index merge
  defn: Applies a MERGE's inserts, updates and deletes to a columnstore index.
  plain: [apply the MERGE's changes to $values$ for $each1$]
remoteinsert:
  alias: remote insert
  defn: Adds rows to a table on a linked server.
  plain: [insert $R1$ into $values$]
remoteupdate:
  alias: remote update
  defn: Changes rows of a table on a linked server.
  plain: [update $R1$ in $values$]
remotedelete:
  alias: remote delete
  defn: Removes rows from a table on a linked server.
  plain: [delete $R1$ from $values$]
clusteredupdate:
  alias: clustered update
  defn: Changes rows of a table that is stored as a clustered index.
  plain: [update $R1$ in $values$]
onlineindexinsert:
  alias: online index insert
  defn: Adds rows to an index that is being built while its table stays in use.
  plain: [insert $R1$ into $values$]

# Other servers

remotequery:
  alias: remote query
  defn: Sends a query to a linked server and reads its result.
  plain: [have $R1$ run a query]
remotescan:
  alias: remote scan
  defn: Reads all the rows of a source outside this server.
  plain: [fetch the rows of $R1$ from the remote source]
remoteindexscan:
  alias: remote index scan
  defn: Reads an index of a table on a linked server from end to end.
  plain: [read an index of the remote table $R1$]
remoteindexseek:
  alias: remote index seek
  defn: Searches an index of a table on a linked server.
  plain: [search an index of the remote table $R1$]
put:
  defn: Exports rows to an external table.
  plain: [export $R1$]

# Distributed plans

broadcast:
  defn: Copies its rows to every compute node.
  plain: [copy $R1$ to every compute node]
shuffle:
  defn: Deals rows out among the compute nodes by a key.
  plain: [deal $R1$ out among the compute nodes]
singlesourceroundrobinmove:
  alias: single source round robin move
  defn: Deals the rows of one node out to the compute nodes in turn.
  plain: [deal $R1$ out to the compute nodes in turn]
computetocontrolnode:
  alias: compute to control node
  defn: Collects the compute nodes' rows on the control node.
  plain: [collect $R1$ on the control node]
controltocomputenodes:
  alias: control to compute nodes
  defn: Copies rows from the control node to the compute nodes.
  plain: [copy $R1$ to the compute nodes]
trim:
  defn: Keeps on each compute node only its own share of replicated rows.
  plain: [keep each compute node's own share of $R1$]
externalselect:
  alias: external select
  defn: Reads rows from an external data source.
  plain: [read rows from an external source]
externalbroadcast:
  alias: external broadcast
  defn: Copies rows from an external source to every compute node.
  plain: [copy external rows to every compute node]
externalshuffle:
  alias: external shuffle
  defn: Deals rows from an external source out among the compute nodes by a key.
  plain: [deal external rows out among the compute nodes]
externalroundrobin:
  alias: external round robin
  defn: Deals rows from an external source out to the compute nodes in turn.
  plain: [deal external rows out to the compute nodes in turn]
externallocalstreaming:
  alias: external local streaming
  defn: Streams rows from an external source to this server.
  plain: [stream rows from an external source]
constanttableget:
  alias: constant table get
  defn: Produces rows that are written out in the query.
  plain: [make rows without reading a table]
project:
  defn: Works out the columns that later operators need.
  plain: [work out the output columns for $each1$]
gbagg:
  alias: group-by aggregate
  defn: Forms groups, by a method that each compute node chooses.
  plain: [group $R1$ by $keys$]
gbapply:
  alias: group-by apply
  defn: Runs a part of the plan once for each group of rows.
  plain: [work on each group of $R1$]
apply:
  defn: Runs its second input for each row of its first.
  plain: [combine $R1$ row by row]
join:
  defn: Joins two inputs, by a method that each compute node chooses.
  plain: [join $R1$]
union:
  defn: Combines its inputs and drops duplicates.
  plain: [put together $R1$ without duplicates]
unionall:
  alias: union all
  defn: Combines its inputs and keeps duplicates.
  plain: [put together $R1$]
localcube:
  alias: local cube
  defn: Computes several groupings of the same rows on a compute node.
  plain: [group $R1$ in several ways at once]
get:
  defn: Reads a table, by a method that each compute node chooses.
  plain: [read $R1$]
insert:
  defn: Adds rows to a distributed table.
  plain: [insert $R1$ into $values$]
delete:
  defn: Removes rows from a distributed table.
  plain: [delete $R1$ from $values$]
externalextractionscan:
  alias: external extraction scan
  defn: Extracts rows from files outside the database.
  plain: [extract rows from external files]
extensiblecolumnstorescan:
  alias: extensible column store scan
  defn: Reads data that is stored column by column.
  plain: [read $R1$ column by column]

# Others

print:
  defn: Sends a message to the client.
  plain: [send a message to the client]
generic:
  defn: An operator that showplan does not describe.
  plain: [run an operator that the plan does not describe]
statement:
  defn: A statement for which SQL Server makes no query plan, such as SET, USE or PRINT.
  plain: ['carry out the statement, whose type is $values$']
  classic: [perform a statement of type $values$]
