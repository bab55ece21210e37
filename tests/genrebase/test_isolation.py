import os
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

from genrebase import isolation
from genrebase.dates import parse_date
from genrebase.errors import RecordError, TooLargeError
from genrebase.isolation import run_isolated
from genretagger.records import Record
from pagegenre.page import parse_html


@pytest.fixture
def low_limits(monkeypatch):
    run_isolated(parse_html, "<p>Imports are not what is measured.")
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.3)
    monkeypatch.setattr(isolation, "MAX_MEMORY_BYTES", 150_000_000)


def test_a_page_is_parsed_elsewhere_with_the_same_result():
    html = "<title>Tide</title><p class=verse>In it comes, <a href=out>out it goes</a>."
    assert Record(html=html, url="u").parse() == parse_html(html, url="u")
    assert run_isolated(os.getpid) == run_isolated(os.getpid) != os.getpid()


@pytest.mark.usefixtures("low_limits")
@pytest.mark.parametrize(
    ("html", "cause"),
    [
        ("<div>" * 1_000_000, "0.3 seconds"),
        ("<a " + " ".join(f"a{n}" for n in range(500_000)) + ">", "0.3 seconds"),
        (f'<p><b title="{"x" * 1_000_000}">' + "<p>x" * 2_000, "150 MB of memory"),
    ],
    ids=["nesting", "attributes", "cloned formatting"],
)
def test_a_page_past_a_limit_is_refused_and_the_next_is_parsed(html, cause, monkeypatch):
    if "memory" in cause:
        monkeypatch.setattr(isolation, "MAX_SECONDS", 10)
    with pytest.raises(TooLargeError, match=cause):
        Record(html=html).parse()
    monkeypatch.undo()
    assert Record(html="<p>Tide").parse().text == "Tide"


@pytest.mark.usefixtures("low_limits")
def test_time_spent_waiting_for_the_processor_does_not_count():
    assert run_isolated(time.sleep, 0.6) is None


@pytest.mark.parametrize(
    ("function", "argument", "reason"),
    [(parse_date, "soon", "not a date"), (int, "x", "ValueError"), (os._exit, 1, "crashed")],
)
def test_any_failure_is_one_of_that_record_alone(function, argument, reason):
    with pytest.raises(RecordError, match=reason):
        run_isolated(function, argument)
    assert run_isolated(abs, -1) == 1


def test_what_a_parser_prints_is_not_an_answer():
    assert run_isolated(print, "noise", flush=True) is None


def test_a_helper_that_died_while_idle_is_replaced():
    helper = psutil.Process(run_isolated(os.getpid))
    helper.kill()
    helper.wait(10)
    assert run_isolated(os.getpid) != helper.pid


def test_each_thread_gets_its_own_answers():
    with ThreadPoolExecutor(8) as threads:
        answers = threads.map(lambda n: run_isolated(str, n), range(200))
        assert list(answers) == list(map(str, range(200)))


def test_a_busy_helper_ends_with_its_parent_and_imports_nothing_from_the_folder(tmp_path):
    (tmp_path / "pickle.py").write_text("raise SystemExit")
    script = """import os, time
from genrebase.isolation import run_isolated
print(run_isolated(os.getpid), flush=True)
run_isolated(time.sleep, 600)"""
    command = [sys.executable, "-P", "-c", script]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE) as parent:
        helper = psutil.Process(int(parent.stdout.readline()))
        time.sleep(0.2)
        parent.kill()
    for _ in range(200):
        try:
            if helper.status() == psutil.STATUS_ZOMBIE:
                return
        except psutil.NoSuchProcess:
            return
        time.sleep(0.05)
    helper.kill()
    pytest.fail("The helper outlived its parent.")
