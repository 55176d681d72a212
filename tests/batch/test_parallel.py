import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from fastsal import OptionError
from fastsal.batch.parallel import ordered_map


@given(st.lists(st.integers()), st.integers(1, 5))
def test_it_equals_map(items, jobs):
    assert list(ordered_map(str, items, jobs=jobs)) == list(map(str, items))


def test_order_holds_when_the_first_item_finishes_last():
    second_is_done = threading.Event()

    def work(item):
        if item == 0:
            assert second_is_done.wait(60)
        second_is_done.set()
        return item

    assert list(ordered_map(work, range(2), jobs=2)) == [0, 1]


@pytest.mark.parametrize("jobs", [1, 3])
def test_it_reads_a_bounded_way_into_an_endless_source(jobs):
    source = itertools.count()
    results = ordered_map(abs, source, jobs=jobs, ahead=2)
    assert next(source) == 0
    assert list(itertools.islice(results, 50)) == list(range(1, 51))
    assert next(source) <= 51 + 2 * jobs


def test_an_error_comes_in_its_turn():
    results = ordered_map(lambda n: 6 // n, [2, 3, 0, 1], jobs=2)
    assert [next(results), next(results)] == [3, 2]
    with pytest.raises(ZeroDivisionError):
        next(results)


def test_closing_cancels_waiting_tasks_and_leaves_the_callers_executor_open():
    begun, release = [], threading.Event()

    def work(item):
        begun.append(item)
        return item == 0 or release.wait(60)

    with ThreadPoolExecutor(1) as executor:
        results = ordered_map(work, range(100), jobs=4, executor=executor)
        next(results)
        results.close()
        release.set()
        assert executor.submit(abs, -1).result() == 1
    assert begun in ([0], [0, 1])


@pytest.mark.parametrize("jobs", [0, -1, 1.5, True])
def test_bad_jobs_are_refused_at_the_call(jobs):
    with pytest.raises(OptionError, match="jobs"):
        ordered_map(abs, [], jobs=jobs)


def test_what_a_failing_source_gave_is_not_lost():
    def source():
        yield from (-1, -2)
        raise OSError("unplugged")

    results = ordered_map(abs, source(), jobs=2)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(OSError, match="unplugged"):
        next(results)
