"""The worker's process, as extension/child.c starts it: python -m lantern.server DEVICE."""

import os
import socket
import sys

from lantern.server.dispatch import Dispatcher
from lantern.server.process import prepare_process

SUPERVISOR_FD = 0
LISTENER_FD = 3
READY = b"\0"


def main() -> None:
    prepare_process(device=sys.argv[1])
    os.write(SUPERVISOR_FD, READY)
    Dispatcher(socket.socket(fileno=LISTENER_FD)).run_until_readable(SUPERVISOR_FD)
    os._exit(0)


if __name__ == "__main__":
    main()
