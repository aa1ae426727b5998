"""Runs the ClickHouse inside libchdb as a server, until its standard input closes.

usage: python3 clickhouse-server.py LIBCHDB ARGUMENT...

Only the library's command-line entry point can open ports, and the Node binding does not expose it.
test/support/clickhouse.ts writes the configuration and starts this.
"""
import ctypes
import os
import sys
import threading

LISTEN_AND_IDLE = """
SYSTEM START LISTEN TCP; SYSTEM START LISTEN HTTP;
SELECT * FROM system.zeros WHERE sleep(1) SETTINGS max_block_size = 1 FORMAT Null
"""


def exit_with_parent(pipe):
    os.read(pipe, 1)
    os._exit(0)


def main(library, *arguments):
    # ClickHouse would take standard input for a table, so it gets an empty one.
    threading.Thread(target=exit_with_parent, args=(os.dup(0),), daemon=True).start()
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    engine = ctypes.CDLL(library)
    run, error_of = engine.chdb_query_cmdline, engine.chdb_result_error
    run.restype, error_of.restype = ctypes.c_void_p, ctypes.c_char_p
    words = [os.fsencode(word) for word in ("clickhouse", *arguments, f"--query={LISTEN_AND_IDLE}")]
    result = run(len(words), (ctypes.c_char_p * len(words))(*words))
    sys.exit((error_of(ctypes.c_void_p(result)) or b"ClickHouse stopped").decode())


main(*sys.argv[1:])
