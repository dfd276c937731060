# What findings say.

took: ", which took $time$"
alike_tables: $first$ and the tables like it
