"""The worker: the process that narrates for the extension, over a Unix socket."""
