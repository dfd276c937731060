# What a paraphrase must leave as it is. Each value is a regular expression, matched against the
# text in lower case, with tags written as $name$.

# A paraphrase must match exactly those of these that its phrase matches.
claims:
  # Operators
  hash: \bhash
  index: \bindex
  sort: \b(sort|order|arrang)
  group: \bgroup
  merge: side by side|alongside|in step|together with|two together|\bmerge|interleave
  sample: \bsample
  cache: \bcach|\bremember
  mark: \b(mark|flag)
  count: ^count |a count of
  insert: ^(insert|add)\b
  update: \bupdate
  drop: \b(remove|delete|drop|discard|weed|rid|skip|^pass over|leave out|reject|exclud|except)
  lock: \block
  # How much, and which
  whole: \b(all (of|the rows)|every row|whole|full|start to finish|end to end)\b
  only: \b(only|just|no further|stopping as)
  negation: \b(no(?! further| more)|not|none|nothing|never|without|unmatched)\b
  also: \b(also|too|as well|even if)\b
  at least one: at least one|one or more
  both sides: either side|both sides
  first: \bfirst\b
  previous: \bprevious\b
  duplicates: duplicate|distinct
  nulls: \bnulls?\b
  partial: \bpartial\b
  separately: separately|afresh
  guess: \b(about|roughly|approximately|maybe|perhaps|some)\b

# The part that an input plays. The tag that one of a role's expressions captures must be the same
# in the paraphrase. Where none tells two inputs apart, they must stay in their order.
roles:
  hashed:
    - (?:put|load|store|turn) TAG in(?:to)? a hash table
    - hash table (?:from|of|with|made from|built from|has been filled with) TAG
    - hash TAG
  probing:
    - (?:look up|checking|let|run) TAG
    - (?:probe|search) (?:it|\$r1\$) (?:with|for) TAG
    - TAG is then looked up
    - for TAG, (?:search|find)
  kept:
    - rows? of TAG (?:that (?:have|find)|is kept|even if|without a|too|only when)
    - of the rows of TAG, keep
