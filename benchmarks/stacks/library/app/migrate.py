"""Rename a column of the loans table."""

import sqlite3
import sys

sqlite3.connect("/srv/library/loans/loans.db").execute(f"ALTER TABLE loans RENAME {sys.argv[1]} TO {sys.argv[2]}")
