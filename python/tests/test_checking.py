import _thread
import threading

import pytest

import zug

NIM = """
state piles: list[0..]
move take(i in 0..len(piles) - 1, k in 1..piles[i]):
    piles[i] -= k
input:
    len(piles)
    piles
    require xor(piles) != 0
output move i, k
"""


def test_a_right_function_passes_and_a_wrong_one_gets_the_smallest_input():
    ball = zug.load("ball")
    assert ball.check(lambda n: "First" if n % 4 else "Second", time=1).verdict == "ok"
    wrong = ball.check(lambda n: "First" if n % 4 or n == 28 else "Second", time=60)
    assert (wrong.verdict, wrong.input.split(), wrong.expected.strip()) == ("wrong", ["28"], "Second")


def test_an_exception_and_a_hang_are_verdicts():
    def hangs(n):
        while n == 6:
            pass
        return "First" if n % 4 else "Second"

    crashed = zug.load("ball").check(lambda n: ["Second", "First", "First"][n], time=60)
    assert (crashed.verdict, crashed.input.split()) == ("crash", ["3"])
    assert "IndexError" in str(crashed)
    hung = zug.load("ball").check(hangs, limit=0.2, time=60)
    assert (hung.verdict, hung.input.split()) == ("timeout", ["6"])


def test_any_winning_move_is_right():
    def last_winning_move(piles):
        total = 0
        for pile in piles:
            total ^= pile
        return max((i, pile - (pile ^ total)) for i, pile in enumerate(piles) if pile ^ total < pile)

    game = zug.Game(NIM)
    assert game.check(last_winning_move, time=1).verdict == "ok"
    assert game.check(lambda piles: (piles.index(max(piles)), max(piles)), time=60).verdict == "wrong"


def test_a_long_call_lets_other_threads_run_and_stops_at_an_interrupt():
    game = zug.load("hex")
    threading.Timer(0.2, _thread.interrupt_main).start()
    with pytest.raises(KeyboardInterrupt):
        game.at(9, 9).solve(time=120)
    assert game.at(2, 2).solve().outcome == "win"
