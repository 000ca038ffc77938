import weakref

from evorisk.runtime.caching import cached


class Doubler:
    def __init__(self):
        self.calls, self.of = 0, cached(self._doubled)

    def _doubled(self, number):
        self.calls += 1
        return 2 * number


def test_an_object_remembers_its_results_and_still_ends_with_its_last_use():
    doubler = Doubler()
    assert ([doubler.of(n) for n in (3, 4, 3)], doubler.calls) == ([6, 8, 6], 2)
    reference = weakref.ref(doubler)
    del doubler
    assert reference() is None
