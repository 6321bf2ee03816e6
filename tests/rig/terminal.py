#!/usr/bin/env python3
"""Run a command in a pseudo-terminal, typing at it as a person would.

Usage: terminal.py [--when TEXT KEYS]... [--until TEXT] -- COMMAND...
Each KEYS is typed once TEXT has appeared, in order. Prints all that the command showed.
"""

import argparse
import os
import pty
import signal
import sys
import termios
import time

# Programs discard what was typed before they switched the terminal to raw mode.
SETTLE_SECONDS = 0.2


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--when", nargs=2, action="append", default=[], metavar=("TEXT", "KEYS"))
    parser.add_argument("--until", help="after the last answer, hang up once this has appeared")
    parser.add_argument("command", nargs="+")
    args = parser.parse_args()
    child, terminal = pty.fork()
    if child == 0:
        termios.tcsetwinsize(0, (50, 160))
        os.execvpe(args.command[0], args.command, {**os.environ, "TERM": "xterm-256color"})
    unanswered = b""
    while True:
        try:
            shown = os.read(terminal, 65536)
        except OSError:
            break
        sys.stdout.buffer.write(shown)
        sys.stdout.flush()
        unanswered += shown
        if args.when and args.when[0][0].encode() in unanswered:
            time.sleep(SETTLE_SECONDS)
            os.write(terminal, args.when.pop(0)[1].encode())
            unanswered = b""
        elif not args.when and args.until and args.until.encode() in unanswered:
            os.killpg(child, signal.SIGHUP)
            return 0
    return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])


if __name__ == "__main__":
    sys.exit(main())
