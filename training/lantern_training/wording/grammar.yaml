# Other ways to say the narrator's phrases. Model-written.
#
# A key is a phrase exactly as the narrator has it: one clause, or a run of up to four. Its wordings
# must be true and read well wherever that text can stand, with any value in its tags.
#
# - {a|b} is a choice.
# - A wording that starts with a capital letter is used only at the start of a sentence.
# - An input may be "them" or "that row", so no verb's particle comes before it ("pass on them").
# - A condition can be long and hold "and", so only punctuation follows it.
# - An ending never starts with "which": after "step 2" it would seem to give that step's count.
# - $R2$ may stand in for $each2$, and $cond$ for $match$: `a = b` for `a to b`.
# - A word that names an operator is kept for it: "gather" for Gather, and "search" for an index or a
#   hash table.
# - The phrase itself is its last wording, unless a line says `not itself`.
# - The earlier wordings are preferred when there are more than the model has variants.

# Reading tables

read all of $R1$:
  - read every row of $R1$
  - scan the whole of $R1$
  - go through $R1$ from start to finish
  - make a full pass over $R1$
  - scan $R1$ in full
  - work through all the rows of $R1$
  - read $R1$ from end to end
  - visit every row in $R1$
  - do a full scan of $R1$
  - run through the whole of $R1$
  - look at every row of $R1$

read all of $R1$, keeping rows where $cond$:
  - scan the whole of $R1$ for rows where $cond$
  - go through every row of $R1$ and keep those where $cond$
  - To find the rows where $cond$, read $R1$ in full
  - check every row of $R1$, keeping it if $cond$
  - make a full pass over $R1$ to pick out the rows where $cond$
  - scan all of $R1$ to find the rows in which $cond$
  - read $R1$ from start to finish, and select the rows where $cond$
  - filter the whole of $R1$ down to the rows where $cond$
  - test every row in $R1$ to find the ones where $cond$
  - Keep the rows where $cond$, scanning all of $R1$ to find them
  - work through $R1$ from end to end, looking for rows where $cond$

read $R1$:
  - scan $R1$
  - go through $R1$
  - read through $R1$
  - work through $R1$

read $R1$ only as far as needed:
  - read only as much of $R1$ as is needed
  - scan $R1$ just as far as necessary
  - go through $R1$, stopping as soon as no more is needed
  - go no further into $R1$ than is needed

", going only as far as needed":
  - ", going no further than needed"
  - ", stopping as soon as no more is needed"

", keeping rows where $cond$":
  - ", keeping the rows in which $cond$"
  - ", and keep a row if $cond$"
  - ", selecting the rows where $cond$"
  - ", and pick out the rows where $cond$"
  - ", keeping any row for which $cond$"

", keeping those where $cond$":
  - ", and of these keep the ones where $cond$"
  - ", keeping each one if $cond$"
  - ", and narrow them down to those in which $cond$"
  - ", then keep any for which $cond$"
  - ", and from them select those where $cond$"
  - ", filtering them for the ones in which $cond$"
  - ", and among these pick out any for which $cond$"

", checking that $cond$":
  - ", {making sure|confirming|verifying} that $cond$"
  - ", and check that $cond$"

", in order of $keys$":
  - ", ordered by $keys$"
  - ", going in order of $keys$"

", each process taking a share":
  - ", with each process doing a part"
  - ", the work being shared among the processes"
  - ", with the processes splitting the work"

read a sample of $R1$:
  - "{go through|scan} a sample of $R1$"

read the stored rows of $R1$:
  - "{go through|scan|read back|work through} the stored rows of $R1$"
  - read the rows that were stored for $R1$
  - look through the rows saved for $R1$

read the rows that the previous round added to $R1$:
  - "{scan|go through} the rows that the previous round added to $R1$"
  - start from the rows that were added to $R1$ in the previous round

call $R1$ and read its result:
  - call $R1$ and {go through|take} the rows that it returns
  - read the result of calling $R1$
  - get rows by calling $R1$

fetch the rows of $R1$ from its foreign source:
  - ask the foreign source of $R1$ for its rows
  - get the rows of $R1$ from its foreign source

take $R1$ as the subquery $values$:
  - "{treat|use} $R1$ as the subquery $values$"
  - let $R1$ stand for the subquery $values$

# Indexes

use the index $index$ to find the rows of $R1$ where $cond$:
  - search the index $index$ for the rows of $R1$ where $cond$
  - Using the index $index$, locate those rows in $R1$ for which $cond$
  - follow the index $index$ into $R1$, to the rows in which $cond$
  - look in $R1$, through its index $index$, for any rows where $cond$
  - consult the index $index$ to pick out the rows of $R1$ where $cond$
  - With the help of the index $index$, find rows in $R1$ for which $cond$
  - ask the index $index$ for any rows from $R1$ in which $cond$
  - search $R1$ by way of its index $index$, looking for rows where $cond$
  - look up the rows of $R1$ in which $cond$, using the index $index$
  - turn to the index $index$ to locate those rows in $R1$ for which $cond$
  - reach into $R1$, through its index $index$, for the rows where $cond$

read $R1$ through the index $index$:
  - "{scan|go through} $R1$ by way of the index $index$"
  - follow the index $index$ through $R1$
  - use the index $index$ to read $R1$
  - walk the index $index$ to get the rows of $R1$

read $R1$ in the order of the index $index$:
  - go through $R1$ in the order of the index $index$
  - follow the order of the index $index$ through $R1$
  - scan $R1$ in the order that the index $index$ gives
  - walk the index $index$, getting the rows of $R1$ in its order

read $R1$ from the index $index$:
  - "{get|draw} the rows of $R1$ from the index $index$"
  - "{scan|go through} the index $index$ for the rows of $R1$"
  - let the index $index$ supply the rows of $R1$

use the index $index$ to mark the rows of $R1$ where $cond$:
  - search the index $index$ and mark the rows of $R1$ where $cond$
  - Using the index $index$, mark those rows of $R1$ in which $cond$
  - consult the index $index$ to flag the rows of $R1$ for which $cond$
  - mark the rows of $R1$ where $cond$, going by the index $index$
  - With the help of the index $index$, mark each row of $R1$ where $cond$
  - look in the index $index$ so as to mark the rows of $R1$ where $cond$

use the index $index$ to mark the rows of $R1$ where $cond$, and fetch them in table order:
  - search the index $index$ to mark those rows in $R1$ for which $cond$; then read them in table order
  - let the index $index$ flag the rows of $R1$ where $cond$, and visit these in the order that the table holds them
  - With the help of the index $index$, mark each row of $R1$ in which $cond$, then collect the marked rows in table order
  - consult the index $index$, flagging any rows in $R1$ for which $cond$, and then fetch those in the order of the table
  - mark the rows of $R1$ where $cond$, going by the index $index$, and then get them in table order

fetch them in table order:
  - fetch those rows in the order that the table holds them
  - read them in table order
  - collect these rows in table order
  - visit them in the order in which they lie in the table

fetch the marked rows from $R1$:
  - "{read|collect|get} the marked rows from $R1$"
  - go to $R1$ for the rows that were marked

keep only the marks common to $R1$:
  - keep just the marks that $R1$ have in common
  - keep a mark only if it is common to $R1$

pool the marks of $R1$:
  - "{combine|put together} all the marks of $R1$"
  - keep every mark made by $R1$

# Joins

put $R1$ in a hash table, and look up $each2$ in it, matching $match$:
  - build a hash table from $R1$, then probe it with $R2$ to match $match$
  - load $R1$ into a hash table, where $each2$ is then looked up, matching rows in which $cond$
  - To match $match$, hash $R1$ and look up $each2$ in that hash table
  - look up $each2$ in a hash table made from $R1$, so as to match $match$
  - turn $R1$ into a hash table, and search it for $each2$, a match being a row for which $cond$
  - Once a hash table has been filled with $R1$, probe it for $each2$, matching $match$
  - fill a hash table with $R1$; then let $each2$ look there for matches where $cond$
  - match $match$, by checking $each2$ against a hash table of $R1$
  - make a hash table of $R1$ and, for $each2$, find the matches in it where $cond$
  - For $each2$, search a hash table built from $R1$, matching $match$
  - store $R1$ in a hash table, then run $R2$ past it to find matches where $cond$

put $R1$ in a hash table:
  - build a hash table from $R1$
  - load $R1$ into a hash table
  - fill a hash table with $R1$

look up $each2$ in it, matching $match$:
  - probe it with $R2$ to match $match$
  - search it for $each2$, matching $match$

look up $each2$ in $R1$, matching $match$:
  - probe $R1$ with $R2$ to match $match$
  - search $R1$ for $each2$, matching $match$

walk through both side by side, matching $match$:
  - step through the two together to match $match$
  - read both in step, matching rows where $cond$
  - move along the two side by side, so as to match $match$
  - go through both in step to find matches where $cond$

walk through $R2$ alongside $R1$, matching $match$:
  - step through $R2$ together with $R1$ to match $match$
  - read $R2$ in step with $R1$, matching rows where $cond$
  - To match $match$, go through $R2$ side by side with $R1$
  - move along $R2$ and $R1$ in step, to find matches where $cond$
  - match $match$, by walking through $R2$ alongside $R1$

walk through them alongside $R1$, matching $match$:
  - step through them together with $R1$ to match $match$
  - read them in step with $R1$, matching rows where $cond$
  - go through them side by side with $R1$, to find matches where $cond$

walk through them alongside $R2$, matching $match$:
  - step through them together with $R2$ to match $match$
  - read them in step with $R2$, matching rows where $cond$
  - go through them side by side with $R2$, to find matches where $cond$

"for $each$, ":
  - "take $each$ and "
  - "Now, for $each$, "
  - "Next, take $each$ and "
  - "Then, for $each$, "

pair $each2$ with $each1$:
  - combine $each2$ with $each1$
  - pair $each2$ up with $each1$
  - join $each2$ to $each1$

compare $each2$ with $each1$, keeping the pairs where $cond$:
  - "{test|check} $each2$ against $each1$, and keep the pairs where $cond$"
  - try $each2$ with $each1$, to find the pairs in which $cond$
  - compare $each2$ to $each1$, keeping a pair if $cond$

compare $each2$ with $each1$, matching those where $cond$:
  - "{test|check} $each2$ against $each1$, counting it as a match if $cond$"
  - try $each2$ with $each1$, to find the matches where $cond$

pair $each2$ with the rows that $R1$ gave for it:
  - combine $each2$ with the rows that $R1$ {produced|gave} for it
  - take $each2$ and pair it with the rows that $R1$ {found|returned} for it

pair $each2$ with the rows that $R1$ gave for it, keeping the pairs where $cond$:
  - combine $each2$ with the rows that $R1$ produced for it, and keep a pair if $cond$
  - take $each2$ with the rows that $R1$ found for it, and select the pairs where $cond$
  - test $each2$ against the rows that $R1$ returned for it, to find the pairs in which $cond$

compare $each2$ with the rows that $R1$ gave for it, matching those where $cond$:
  - test $each2$ against the rows that $R1$ produced for it, counting one as a match if $cond$
  - check $each2$ against the rows that $R1$ found for it, to find the matches where $cond$

store $R1$ for reuse:
  - "{save|store} $R1$ to be read again"
  - set $R1$ aside for reuse
  - make a reusable copy of $R1$

", keeping the pairs where $cond$":
  - ", and keep a pair if $cond$"
  - ", selecting the pairs in which $cond$"
  - ", and pick out the pairs for which $cond$"

", and of those the pairs where $cond$":
  - ", with the further condition that $cond$"
  - "; after that, keep a pair if $cond$"
  - ", and finally keep the pairs in which $cond$"
  - "; then test what remains, and keep a pair if $cond$"
  - not itself

", provided that $cond$":
  - ", {as long as|on condition that|so long as} $cond$"

", counting a row as a match only if $cond$":
  - ", where a row is a match only if $cond$"
  - ", accepting a row as a match only when $cond$"
  - ", with a row matching only if $cond$"

", caching the results by $keys$":
  - ", and cache the results by $keys$"
  - ", remembering the results for each value of $keys$"
  - ", with the results cached by $keys$"

. Also keep the rows of $kept$ that have no match, padded with NULLs:
  - . Rows of $kept$ that find no match are kept too, padded with NULLs
  - . Keep a row of $kept$ even if it has no match, with NULLs for the other side
  - . Keep the unmatched rows of $kept$ too, filling the gaps with NULLs
  - . A row of $kept$ without a match is also kept, with NULLs in place of a partner

. Also keep the rows of either side that have no match, padded with NULLs:
  - . Rows of either side that find no match are kept too, padded with NULLs
  - . Keep the unmatched rows of both sides as well, filling the gaps with NULLs

. Keep only the rows of $kept$ that have at least one match in $other$:
  - . A row of $kept$ is kept only if it has at least one match in $other$
  - . Of the rows of $kept$, keep just those with one or more matches in $other$
  - . Keep a row of $kept$ only when it finds at least one match in $other$

. Keep only the rows of $kept$ that have no match in $other$:
  - . A row of $kept$ is kept only if it has no match in $other$
  - . Of the rows of $kept$, keep just those without a match in $other$
  - . Keep a row of $kept$ only when it finds no match in $other$

. Keep only the rows of $kept$ that have at least one match:
  - . A row of $kept$ is kept only if it has at least one match
  - . Of the rows of $kept$, keep just those with one or more matches
  - . Keep a row of $kept$ only when it finds at least one match

. Keep only the rows of $kept$ that have no match:
  - . A row of $kept$ is kept only if it has no match
  - . Of the rows of $kept$, keep just those without a match
  - . Keep a row of $kept$ only when it finds no match

", then keep only rows where $cond$":
  - . Then keep only the rows where $cond$
  - . Afterwards, keep just the rows in which $cond$
  - . After that, keep a row only if $cond$
  - not itself

# Ordering

sort $R1$ by $keys$:
  - put $R1$ in order of $keys$
  - order $R1$ by $keys$
  - arrange $R1$ by $keys$
  - sort $R1$ on $keys$
  - bring $R1$ into order by $keys$
  - arrange $R1$ in order of $keys$

sort $R1$ by $keys$, and keep only $values$:
  - put $R1$ in order of $keys$, and take just $values$
  - order $R1$ by $keys$; then keep only $values$
  - Once you have sorted $R1$ by $keys$, take only $values$
  - arrange $R1$ by $keys$, and pass on just $values$
  - sort $R1$ on $keys$, so as to take only $values$
  - After ordering $R1$ by $keys$, keep just $values$

", given that they are already in order of $keys$":
  - ", making use of their being already in order of $keys$"
  - ", as they already come in order of $keys$"

keep only $values$:
  - "{take|keep} just $values$"
  - pass on only $values$

keep only $values$ of $R1$:
  - "{take|keep} just $values$ of $R1$"
  - cut $R1$ down to just $values$
  - pass on only $values$ of $R1$

skip the first $offset$ and keep the next $count$:
  - pass over the first $offset$ and take the next $count$
  - leave out the first $offset$ and keep the next $count$

skip the first $offset$ of $R1$ and keep the next $count$:
  - pass over the first $offset$ of $R1$ and take the next $count$
  - leave out the first $offset$ of $R1$ and keep the next $count$

apply the query's LIMIT or OFFSET:
  - let the query's LIMIT or OFFSET take effect
  - trim the result as the query's LIMIT or OFFSET asks
  - carry out the query's LIMIT or OFFSET

apply the query's LIMIT or OFFSET to $R1$:
  - trim $R1$ as the query's LIMIT or OFFSET asks
  - put $R1$ through the query's LIMIT or OFFSET

remove duplicates:
  - "{drop|discard} the duplicates"
  - weed out duplicates
  - get rid of any duplicates

remove duplicates from $R1$:
  - "{drop|discard} the duplicates among $R1$"
  - weed out duplicates from $R1$

keep only the first row for each value of $keys$:
  - take just the first row for each value of $keys$
  - let only the first row stand for each value of $keys$

# Grouping

compute $values$ over $R1$:
  - work out $values$ across $R1$
  - go through $R1$ to calculate $values$
  - from $R1$, compute $values$
  - take $R1$ and work out $values$
  - calculate $values$ from $R1$
  - read $R1$ so as to compute $values$
  - use $R1$ to find $values$

count $R1$:
  - take a count of $R1$
  - count $R1$ up

aggregate $R1$:
  - "{compute|work out|calculate} the aggregates over $R1$"

aggregate $R1$, computing $values$:
  - aggregate $R1$ into $values$
  - work out $values$ across $R1$
  - go through $R1$ to calculate $values$
  - take $R1$ and compute $values$

combine $R1$ into $values$:
  - "{put|bring} $R1$ together to get $values$"
  - work out $values$ by combining $R1$

group $R1$ by $keys$:
  - divide $R1$ into groups by $keys$
  - put $R1$ into one group for each value of $keys$
  - split $R1$ into groups according to $keys$
  - take $R1$ and form groups by $keys$
  - collect $R1$ into groups that agree on $keys$
  - make groups of $R1$ with the same $keys$

group equal keys:
  - form a group from each run of equal keys
  - put rows with equal keys into one group
  - treat each run of equal keys as a group
  - group the rows whose keys are equal

treat $R1$ as one group:
  - "{take|regard} $R1$ as a single group"

combine $R1$ by $keys$:
  - "{bring|put} $R1$ together by $keys$"
  - combine $R1$ for each value of $keys$

combine the partial groups with equal keys:
  - "{bring|put} together the partial groups whose keys are equal"

reduce $R1$ to the distinct values of $keys$:
  - boil $R1$ down to the distinct values of $keys$
  - "{find|collect} the distinct values of $keys$ in $R1$"

group $R1$ in several ways at once, namely $keys$:
  - "form several groupings of $R1$ at once, namely $keys$"
  - "divide $R1$ into groups in several ways at the same time, namely $keys$"

", computing $values$":
  - ", working out $values$"
  - ", to calculate $values$"
  - ", so as to compute $values$"
  - ", calculating $values$"

", and keep the groups where $cond$":
  - ", then keep a group if $cond$"
  - ", and pick out the groups in which $cond$"
  - ", and select the groups for which $cond$"

", and keep the result only if $cond$":
  - ", but keep the result only when $cond$"

compute $values$ for $each1$:
  - "{work out|calculate} $values$ for $each1$"
  - for $each1$, {compute|work out|calculate} $values$

", separately for each value of $keys$":
  - ", treating each value of $keys$ separately"
  - ", starting afresh for each value of $keys$"

", keeping only the rows where $cond$":
  - ", and keep a row only if $cond$"
  - ", keeping just the rows in which $cond$"

compute $values$:
  - "{work out|calculate} $values$"

work out the output columns for $each1$:
  - "{compute|calculate} the output columns for $each1$"
  - for $each1$, work out the output columns

expand $each1$ into the rows that come from $values$:
  - turn $each1$ into the rows that come from $values$

# Putting rows together

put $R1$ together:
  - bring $R1$ together
  - combine $R1$ into one stream
  - collect $R1$ into a single result

", keeping one copy of each row that is in both":
  - ", and keep a single copy of each row found in both"
  - ", to get one copy of each row that they share"

", keeping one copy of each row of $first$ that is not in $second$":
  - ", and keep a single copy of each row found in $first$ but not in $second$"

merge $R1$, keeping them in order of $keys$:
  - interleave $R1$ so that they stay in order of $keys$
  - merge $R1$ into one stream that stays in order of $keys$

collect $R1$ from $values$:
  - "{gather|receive} $R1$ from $values$"
  - have $values$ hand $R1$ over

merge $R1$ from $values$, keeping them in order:
  - interleave $R1$ from $values$ so that they stay in order
  - merge $R1$ from $values$ into one stream that stays in order

make one row, without reading a table:
  - "{build|produce} a single row, without reading any table"

make one row holding $values$:
  - "{build|produce} one row that holds $values$"
  - make a single row out of $values$

# Writing

insert $R1$ into $values$:
  - add $R1$ to $values$

delete $R1$ from $values$:
  - remove $R1$ from $values$

# SQL Server's own

find the rows of $R1$ where $cond$ through the index $index$:
  - search the index $index$ for the rows of $R1$ where $cond$
  - Using the index $index$, locate the rows of $R1$ in which $cond$
  - follow the index $index$ to the rows of $R1$ where $cond$
  - look up the rows of $R1$ where $cond$, using the index $index$

find the entries for $R1$ where $cond$ in the index $index$:
  - search the index $index$ for those entries for $R1$ where $cond$
  - In the index $index$, locate the entries for $R1$ where $cond$
  - look in the index $index$ to find the entries for $R1$ in which $cond$

read $R1$ from the columnstore index $index$:
  - "{get|draw} the rows of $R1$ from the columnstore index $index$"

fetch the rest of the row from $R1$:
  - go to $R1$ for the rest of the row
  - get the row's remaining columns from $R1$
  - complete the row from $R1$

put $R1$ in a hash table and look up $each2$ in it, matching $cond$:
  - build a hash table from $R1$, then probe it with $R2$ to find matches where $cond$
  - load $R1$ into a hash table, where $each2$ is then looked up, matching rows where $cond$
  - For $each2$, search a hash table built from $R1$ for matches where $cond$
  - fill a hash table with $R1$; then let $each2$ look there for matches where $cond$

walk through $R2$ and $R1$ side by side in key order, matching $cond$:
  - step through $R2$ together with $R1$ in key order, to find matches where $cond$
  - read $R2$ in step with $R1$, in key order, matching rows where $cond$

keep the rows where $cond$:
  - "{select|pick out} the rows in which $cond$"
  - keep a row if $cond$

of $R1$, keep those where $cond$:
  - filter $R1$, keeping those where $cond$
  - from $R1$, {select|pick out} the ones for which $cond$

put together $R1$:
  - bring $R1$ together
  - combine $R1$ into one stream

store $R1$ in tempdb as they are read, for reuse:
  - save $R1$ in tempdb as they are read, so that they can be used again

read the rows that $R1$ stored:
  - "{go through|read back} the rows that $R1$ {stored|saved}"

gather $R1$ from the threads:
  - "{collect|receive} $R1$ from the threads"
  - have the threads hand $R1$ over

hand $R1$ out to the threads:
  - share $R1$ out among the threads
  - distribute $R1$ to the threads
  - spread $R1$ over the threads

deal $R1$ out again among the threads:
  - redistribute $R1$ among the threads
  - share $R1$ out again between the threads
  - spread $R1$ anew over the threads

copy $R1$ to every thread:
  - give every thread a copy of $R1$
  - send $R1$ to every thread

build a hash table from $R1$:
  - "{load|put} $R1$ into a hash table"
  - fill a hash table with $R1$

mark where each value of $keys$ starts in $R1$:
  - in $R1$, flag the row at which each value of $keys$ begins

# Between clauses, and the count

" and ":
  - ", then "
  - ", and then "
  - "; next, "
  - ", and "
  - not itself

", and ":
  - ", and then "
  - "; then "
  - "; after that, "

": $estimate$.":
  - . Expect $estimate$.
  - ", yielding $estimate$."
  - . The estimate is $estimate$.
  - . That should give $estimate$.
  - ", to get $estimate$."
  - . This step should produce $estimate$.
  - ". Expected: $estimate$."
  - "; that should come to $estimate$."
  - . The output should be $estimate$.
  - . This is expected to give $estimate$.

": $measured$.":
  - . That gave $measured$.
  - ", producing $measured$."
  - . The outcome was $measured$.
  - ". Result: $measured$."
  - "; that yielded $measured$."
  - . The output was $measured$.
  - . This gave $measured$.
  - . This step produced $measured$.

. The result is $amount$.:
  - . The final result should be $amount$.
  - . Expect a result of $amount$.
  - . In the end there should be $amount$.
  - . That is the result, and it should come to $amount$.
  - ". Expected result: $amount$."
  - . The result should have $amount$.
