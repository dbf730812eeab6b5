"""Run a sense-ner command and print its CPU time, imports and compiling included.

Usage: timed.py ARGUMENT...
"""

import time

from sense_ner.cli import main

if __name__ == "__main__":
    try:
        main()
    finally:
        print(f"{time.process_time():.0f} seconds of CPU")
