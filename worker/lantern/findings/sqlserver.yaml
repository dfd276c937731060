# What the findings on SQL Server's plans say, by code.

step: step $step$
statement: this statement
written: ", writing $size$ to it"

missing_index:
  text: >-
    SQL Server missed an index on $keys$ of $table$. It estimates that one would cut the
    statement's cost by $impact$%.
  advice: >-
    The order of the columns is SQL Server's own, and it does not check whether an index that
    exists could be widened instead. The index takes disk space and adds work to writes on $table$.
sort_spill:
  text: The sort in step $step$ ran out of memory and used tempdb$written$.
  advice: &more_memory >-
    Memory is granted from the estimated rows and their width. Update the statistics of the tables
    before this step, or carry fewer rows or columns into it.
hash_spill:
  text: The hash table in step $step$ ran out of memory and used tempdb$written$.
  advice: *more_memory
exchange_spill:
  text: The threads in step $step$ blocked one another, and SQL Server freed them by using tempdb$written$.
  advice: An index that gives the rows in the order needed, or a lower MAXDOP, may avoid it.
cross_join:
  text: SQL Server warns that the join in $where$ has no condition.
  advice: >-
    Check that the query lacks none. The warning is harmless if one side has a single row, or is
    already narrowed to the rows that match.
missing_statistics:
  text: SQL Server had no statistics on $subjects$, so its estimate for $where$ is a guess.
  advice: Creating them reads a sample of the table. AUTO_CREATE_STATISTICS would do it unasked.
stale_statistics:
  text: SQL Server warns that the statistics on $subjects$, used for $where$, are out of date.
  advice: Updating them reads a sample of the table, and has its plans compiled again.
unmatched_index:
  text: SQL Server could not use the filtered index $subjects$, because the statement has a parameter where the index has a constant.
  advice: Write the constant into the query, or add OPTION (RECOMPILE) at the price of compiling each run.
index_defeated:
  text: SQL Server warns that $expressions$ may keep it from seeking in an index.
  advice: Give the value that the column is compared with the column's own type.
type_conversion:
  text: SQL Server warns that $expressions$ may spoil its estimate of the rows.
  advice: That matters only if the converted value is filtered, joined or grouped on.
memory_grant:
  text: SQL Server warns about the memory for $where$ ("$verdict$"). It was granted $granted$ and used $used$.
  advice: Memory is granted from the estimated rows and their width, so check those estimates.
resource_wait:
  text: SQL Server warns that $where$ had to wait ("$resource$").
engine_warning:
  text: SQL Server gives the warning $kind$ for $where$.
