import operator
import os
import subprocess
import sys

import pytest

from genrebase.errors import UserError
from genrebase.workers import Workers

WORK = """
import multiprocessing, operator
from genrebase.workers import Workers
def work():
    with Workers(1, jobs=2) as workers:
        print(sum(workers.map(operator.add, range(100))))
"""


def run_script(folder, ending):
    (folder / "script.py").write_text(WORK + ending)
    return subprocess.run([sys.executable, folder / "script.py"], capture_output=True, text=True)


def test_a_script_needs_a_main_guard_and_is_told_so(tmp_path):
    assert run_script(tmp_path, "if __name__ == '__main__': work()").stdout == "5050\n"
    last_line = run_script(tmp_path, "work()").stderr.splitlines()[-1]
    assert 'if __name__ == "__main__":' in last_line
    assert "UserError" in last_line


def test_a_pools_worker_is_told_to_use_one_job(tmp_path):
    ending = """
if __name__ == "__main__":
    with multiprocessing.Pool(1) as pool:
        pool.apply(work)"""
    assert "pool's worker may not" in run_script(tmp_path, ending).stderr.splitlines()[-1]


def test_a_worker_that_dies_at_its_work_is_not_blamed_on_the_script():
    workers = Workers(os._exit, jobs=2)
    workers.expect_much()
    with pytest.raises(UserError, match="died"), workers:
        workers.submit(operator.call, 1).result()
