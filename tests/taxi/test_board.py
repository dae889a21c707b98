import math
from dataclasses import replace

import pandas as pd
import pytest

from airside.core.as_of import known_before
from airside.core.clock import MINUTE
from airside.core.errors import InputError
from airside.taxi.data.questions import ask
from airside.taxi.forecast.apron import Apron
from airside.taxi.forecast.board import advise, board
from airside.taxi.forecast.online import answer

AT = pd.Timestamp("2023-03-18 08:30", tz="Asia/Shanghai")
SECOND = pd.Timedelta(seconds=1)


@pytest.fixture(scope="module")
def live(simulated):
    return known_before(simulated["flights"], AT + SECOND)


@pytest.fixture(scope="module")
def listed(model, simulated, live):
    return board(model, live, simulated["weather"], AT)


def test_it_lists_exactly_the_departures_that_are_taxiing_or_due(live, listed):
    departures = live[(live.direction == "departure") & live.runway_time.isna() & ~live.cancelled]
    taxiing = departures.block_time.notna()
    due = ~taxiing & departures.planned_block_time.between(AT - 360 * MINUTE, AT + 120 * MINUTE)
    assert sorted(listed.index[listed.status == "taxiing"]) == list(departures.index[taxiing])
    assert sorted(listed.index[listed.status != "taxiing"]) == list(departures.index[due])
    assert taxiing.any()
    assert due.any()
    assert (listed.take_off > AT).all()
    assert ((listed.take_off - listed.block_time) / MINUTE).tolist() == pytest.approx(list(listed.taxi_out), abs=0.01)


def test_a_history_and_a_live_log_give_the_same_board(model, simulated, live, listed):
    pd.testing.assert_frame_equal(board(model, simulated["flights"], simulated["weather"], AT), listed)
    last = max(live.block_time.max(), live.runway_time.max())
    assert (board(model, live, simulated["weather"]).as_of == last).all()


def test_the_timetable_stands_in_for_a_plan_and_a_cancelled_flight_is_left_off(model, simulated, live, listed):
    gone = listed.index[-20]
    log = live.assign(
        planned_block_time=live.planned_block_time.where(live.block_time.notna()),
        cancelled=live.cancelled | (live.index == gone),
    )
    table = board(model, log, simulated["weather"], AT)
    assert gone not in table.index
    due, overdue = (table[table.status == status] for status in ("due", "overdue"))
    assert due.block_time.equals(live.scheduled_time[due.index].clip(lower=AT + MINUTE).rename("block_time"))
    assert set(overdue.block_time) == {AT + MINUTE}


def test_only_overdue_flights_get_the_wider_interval_that_was_learnt_for_them(model, simulated, live):
    log = live.assign(planned_block_time=live.planned_block_time.where(live.block_time.notna()))
    plain, doubting = (
        board(replace(model, overdue_doubts=doubts), log, simulated["weather"], AT) for doubts in ([0, 0], [0, 0.2])
    )
    overdue = plain.status == "overdue"
    assert overdue.any()
    assert list(doubting.high[overdue] + 3) == pytest.approx(list((plain.high[overdue] + 3) * math.exp(0.2)))
    pd.testing.assert_frame_equal(doubting[~overdue], plain[~overdue])
    assert doubting.taxi_out.equals(plain.taxi_out)


def test_a_crowd_of_planned_pushbacks_lengthens_the_taxi_behind_it(model, simulated, live, listed):
    due = listed[listed.status == "due"]
    own = due.index[due.block_time.searchsorted(AT + 20 * MINUTE)]
    crowd = due.index[(due.block_time > AT + 30 * MINUTE) & (live.runway[due.index] == live.runway[own])]
    log = live.assign(planned_block_time=live.planned_block_time.mask(live.index.isin(crowd), AT + 15 * MINUTE))
    assert board(model, log, simulated["weather"], AT).taxi_out[own] > listed.taxi_out[own] + 3


def test_a_flight_with_no_runway_yet_gets_one_that_is_in_use(model, simulated, live):
    log = live.assign(runway=live.runway.where(live.block_time.notna()))
    departures = Apron(model, log, None, AT).departures
    soon = departures[departures.waiting & (departures.planned < AT + 30 * MINUTE)]
    assert (soon.runway.to_numpy() == live.runway[soon.row].to_numpy()).mean() > 0.6


def test_slot_gives_the_boards_advice(model, simulated, listed):
    row = listed[listed.status == "due"].iloc[10]
    advice = advise(model, simulated["flights"], simulated["weather"], row.flight, AT, row.slot).iloc[0]
    assert (advice.off_block, advice.feasible) == (row.latest_off_block, row.feasible)


def test_a_target_take_off_time_is_no_slot(model, live):
    table = board(model, live.assign(target_runway_time=live.planned_runway_time), None, AT)
    assert table[["slot", "latest_off_block", "feasible"]].isna().all(axis=None)


def test_slots_are_met_as_often_as_promised(model, scene, flown, cut):
    test = flown[flown.block_time >= cut]
    allowed = answer(model, scene, ask(test.start, test.start.to_numpy() - 30), [0.5, 0.9])[[0.5, 0.9]]
    assert allowed.ge(test.taxi_out, axis=0).mean().tolist() == pytest.approx([0.5, 0.9], abs=0.05)


def test_slot_advice_uses_only_what_is_known_when_asked(simulated, model, forecast):
    flight = forecast.iloc[700]
    asked = flight.block_time - 20 * MINUTE
    question = (simulated["weather"], flight.flight, asked, asked + 75 * MINUTE)
    advice = advise(model, simulated["flights"], *question)
    assert advice.equals(advise(model, known_before(simulated["flights"], asked + SECOND), *question))
    assert advice.feasible.item()
    assert advise(model, simulated["flights"], *question, 0.5).off_block.item() > advice.off_block.item()
    assert not advise(model, simulated["flights"], *question[:3], asked + MINUTE).feasible.item()
    with pytest.raises(InputError, match="no departure 'ZZ1'"):
        advise(model, simulated["flights"], None, "ZZ1", *question[2:])
