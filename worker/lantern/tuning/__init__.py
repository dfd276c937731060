"""The few changes that help a whole workload: `lantern tune`, and `lantern workload`'s indexes."""
