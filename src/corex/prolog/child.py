"""A script: runs driver.pl on the files of the working folder.

pyswip holds one Prolog per process, with one query at a time, so each job gets a process.
"""

import sys

NO_PROLOG = 3

if __name__ == "__main__":
    try:
        from pyswip import Prolog
    except Exception as error:
        print(error)
        sys.exit(NO_PROLOG)
    list(Prolog.query("load_files(driver, []), corex_driver:main"))
