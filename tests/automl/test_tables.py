import datetime
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import Pipeline

from pipeglass.automl.pipelines.tables import cleaning_steps, read_table


def clean(X, new=None):
    X = read_table(X)
    pipeline = Pipeline(cleaning_steps(X)).fit(X)
    values = pipeline.transform(X if new is None else new)
    return pd.DataFrame(values, columns=pipeline.get_feature_names_out())


def test_finite_numbers_need_no_cleaning():
    assert cleaning_steps(pd.DataFrame({"a": [1, 2], "b": [True, False], "c": [0.5, 1]})) == []


def test_a_gap_in_another_column_is_filled_from_the_training_rows():
    X = pd.DataFrame({"a": [1, np.nan, 3], "b": [10.0, 20, 90]})
    assert clean(X, pd.DataFrame({"a": [5.0], "b": [np.nan]})).values.tolist() == [[5, 20]]


@pytest.mark.parametrize("dtype", [object, "str", "string", "category"])
@pytest.mark.parametrize("unseen", ["green", np.nan, None])
def test_text_is_encoded_and_an_unseen_value_sets_nothing(dtype, unseen):
    X = pd.DataFrame({"size": [1, 2, 3], "colour": pd.Series(["red", "blue", "red"], dtype=dtype)})
    assert clean(X).to_dict("list") == {
        "size": [1, 2, 3],
        "colour_blue": [0, 1, 0],
        "colour_red": [1, 0, 1],
    }
    assert clean(X, pd.DataFrame({"size": [7], "colour": [unseen]})).values.tolist() == [[7, 0, 0]]


@pytest.mark.parametrize(
    ("trained", "arrives"),
    [
        (["New York", "Leeds", None], [" new  york\xa0", "LEEDS ", ""]),
        (["Köln", "Bonn", "Ulm"], ["Ko\u0308ln", "bonn", "Ulm"]),
        (["a", "A", None], ["a ", " A", "N/A"]),
        (["01", "02", None], [1, 2, np.nan]),
        (["01", "1", "x"], ["01", 1.0, "X"]),
        (["007", "010", "0"], ["7", "10.0", 0]),
        (pd.Categorical(["1.50", "-02", "None"]), [1.5, -2, None]),
        (["TRUE", "FALSE", "unsure"], [True, False, "unsure"]),
        (pd.Categorical(["1", "2", "10"]), [1, 2, 10]),
        (pd.Categorical([1, 2, 10]), ["01", " 2", "10"]),
    ],
)
def test_a_category_is_known_however_it_arrives(trained, arrives):
    X = pd.DataFrame({"a": trained})
    assert clean(X).shape == (3, 3)
    assert clean(X, pd.DataFrame({"a": arrives})).equals(clean(X))


def test_infinity_is_a_gap_in_a_column_that_had_none():
    X = pd.DataFrame({"a": [1.0, 2, 9], "b": [True, True, False], "c": ["x"] * 3})
    assert clean(X, X.assign(a=[np.inf, -np.inf, 4]))["a"].tolist() == [2, 2, 4]


def test_a_unit_may_be_left_out_but_not_changed():
    X = pd.DataFrame({"weight": [f"{60 + i / 4} kg" for i in range(41)]})
    new = pd.DataFrame({"weight": ["71KG", 72.5, "", "7e1"]})
    assert clean(X, new)["weight"].tolist() == [71, 72.5, 65, 70]
    with pytest.raises(ValueError, match=r"'weight' was in 'kg'.*'155 lb'"):
        clean(X, pd.DataFrame({"weight": ["155 lb"]}))


@pytest.mark.parametrize("gap", [np.nan, None, pd.NA])
@pytest.mark.parametrize("dtype", [object, "string"])
def test_every_kind_of_gap_is_the_same_gap(gap, dtype):
    X, new = pd.DataFrame({"t": ["x", np.nan]}), pd.DataFrame({"t": [gap, "x"]}, dtype=dtype)
    assert clean(X, new).to_dict("list") == {"t_missing": [1, 0], "t_x": [0, 1]}


def test_a_table_of_numbers_needs_nothing_but_scikit_learn():
    X = pd.DataFrame({"a": [1, np.nan, 3], "b": [True, False, True]})
    assert b"pipeglass" not in pickle.dumps(Pipeline(cleaning_steps(X)).fit(X))


@pytest.mark.parametrize(
    ("column", "expected"),
    [
        (["1", " 2.5", "?", "$1,200"], {"a": [1, 2.5, 2.5, 1200]}),
        ([1, np.inf, 3], {"a": [1, 2, 3]}),
        (pd.array([1, None, 3], dtype="Int64"), {"a": [1, 2, 3]}),
        (pd.array([True, None, True], dtype="boolean"), {"a": [1, 1, 1]}),
        (pd.to_timedelta(["1min", None, "3min"]), {"a": [60, 120, 180]}),
        ([True, None, False], {"a": [1, 0.5, 0]}),
        (["0,126", "1.200,5", "3"], {"a": [0.126, 1200.5, 3]}),
        (["09.50", "(1.20)", "−3"], {"a": [9.5, -1.2, -3]}),
        (["70.12 kg", "8kg", None, " 1,200 Kg."], {"a": [70.12, 8, 70.12, 1200]}),
        (["< 1 year", "10+ years", "3"], {"a": [1, 10, 3]}),
        (["-3,5 °C", "20 °C"], {"a": [-3.5, 20]}),
        (["40 m2", "55.5 m2"], {"a": [40, 55.5]}),
        (["5 m", "5 ms"], {"a_5 m": [1, 0], "a_5 ms": [0, 1]}),
        (["4th", "5th"], {"a_4th": [1, 0], "a_5th": [0, 1]}),
        (["1", "5+", "<2"], {"a": [1, 5, 2]}),
        (["1"] * 19 + ["many"], {"a_1": [1] * 19 + [0], "a_many": [0] * 19 + [1]}),
        (["x", " x ", 1], {"a_1": [0, 0, 1], "a_x": [1, 1, 0]}),
        (["007", "010", "007"], {"a_007": [1, 0, 1], "a_010": [0, 1, 0]}),
        (pd.Categorical([2, 1, 2]), {"a_1": [0, 1, 0], "a_2": [1, 0, 1]}),
    ],
)
def test_untidy_columns(column, expected):
    assert clean(pd.DataFrame({"a": column})).to_dict("list") == expected


@pytest.mark.parametrize(
    "dates",
    [
        pd.to_datetime(["1970-01-02", "1970-02-13"]),
        pd.to_datetime(["1970-01-02", "1970-02-13"]).tz_localize("Asia/Tokyo"),
        pd.PeriodIndex(["1970-01-02", "1970-02-13"], freq="D"),
        [datetime.date(1970, 1, 2), datetime.date(1970, 2, 13)],
        ["1970-01-02", "1970-02-13 00:00"],
        ["02/01/1970", "13/02/1970"],
        ["02/01/70", "13/02/70"],
        ["Jan 02, 1970", "Feb 13, 1970"],
    ],
)
def test_dates_however_they_are_written(dates):
    assert clean(pd.DataFrame({"on": dates})).to_dict("list") == {
        "on days since 1970": [1, 43],
        "on month": [1, 2],
        "on day": [2, 13],
        "on weekday": [4, 4],
        "on hour": [0, 0],
    }


def test_later_dates_may_be_written_another_way():
    X = pd.DataFrame({"on": ["25/11/2020", "01/02/2020"]})
    new = pd.DataFrame({"on": ["2020-11-01", "3.4.2021", "05/06/2020", None]}, index=[7] * 4)
    assert clean(X, new)["on month"].tolist() == [11, 4, 6, 6.5]


def test_later_dates_are_all_read_in_the_order_that_one_gives_away():
    X = pd.DataFrame({"on": ["2020-11-25", "2020-02-01"]})
    assert clean(X, pd.DataFrame({"on": ["05/01/2021", "16/01/2021"]}))["on month"].eq(1).all()
    with pytest.raises(ValueError, match="'on' held dates"):
        clean(X, pd.DataFrame({"on": [44201, 44212]}))


def test_identifiers_are_dropped_and_many_categories_are_capped():
    rows = range(400)
    X = pd.DataFrame({"id": [f"u{i}" for i in rows], "town": [f"t{i % 100}" for i in rows]})
    with pytest.warns(UserWarning, match="Left out.*'id'"):
        names = clean(X).columns
    assert len(names) == 50 and names.str.startswith("town_").all()
    with pytest.raises(ValueError, match="nothing to learn"):
        clean(X[["id"]])


def test_rows_as_lists_and_names_that_would_clash():
    assert clean([[1.5, "a"], [2.5, "b"]]).values.tolist() == [[1.5, 1, 0], [2.5, 0, 1]]
    assert clean(pd.DataFrame({"job": ["x", "y"], "job_x": [1, 2]})).columns.is_unique
    with pytest.raises(ValueError, match="more than one column called 'a'"):
        clean(pd.DataFrame([[1, 2]], columns=["a", "a"]))
