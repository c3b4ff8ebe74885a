"""scikit-learn's encoders and feature builders: each output comes from a few known inputs."""

from collections import Counter
from itertools import combinations, combinations_with_replacement, pairwise
from typing import Any

import numpy as np
import pandas as pd

from ..engine.columns import Columns, shorten
from ..engine.registry import rule

_SUPERSCRIPTS = str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹")


@rule("sklearn.OneHotEncoder", role="encoder")
def one_hot(encoder: Any, columns: Columns) -> None:
    # Each reading of this property goes through every column, so it is read once.
    infrequent = getattr(encoder, "infrequent_categories_", [None] * len(columns))
    for position, name in enumerate(columns.names):
        for category in _encoded_categories(encoder, position, infrequent[position]):
            columns.add(f"{name}={category}", position)


def _encoded_categories(encoder: Any, position: int, infrequent: Any) -> list[str]:
    """The categories of one column that get an indicator; the infrequent ones share the last."""
    categories = pd.Index(encoder.categories_[position], dtype=object, tupleize_cols=False)
    rare = categories.isin([] if infrequent is None else infrequent)
    dropped = np.zeros(len(categories), dtype=bool)
    if encoder.drop_idx_ is not None and encoder.drop_idx_[position] is not None:
        dropped[encoder.drop_idx_[position]] = True
    names = [_spell(category) for category in categories[~rare & ~dropped]]
    return [*names, "infrequent"] if rare.any() and not (rare & dropped).any() else names


def _spell(category: Any) -> str:
    """A category as people write it: 4 for 4.0, and "missing" for NaN."""
    if pd.isna(category):
        return "missing"
    return f"{category:.15g}" if isinstance(category, float) else str(category)


@rule("sklearn.TargetEncoder", role="encoder", uses_y=True, cross_fits=True)
def target_encoder(encoder: Any, columns: Columns) -> None:
    if encoder.target_type_ != "multiclass":
        return columns.change()
    for position, name in enumerate(columns.names):
        for label in encoder.classes_:
            columns.add(f"{name}: share of {label}", position)


@rule("sklearn.LabelBinarizer", "sklearn.MultiLabelBinarizer", role="encoder", uses_y=False)
def label_binarizer(encoder: Any, columns: Columns) -> None:
    is_binary = getattr(encoder, "y_type_", None) == "binary"
    for label in encoder.classes_[-1:] if is_binary else encoder.classes_:
        columns.add(f"{columns.names[0]}={_spell(label)}")


@rule("sklearn.KBinsDiscretizer", role="binning")
def bins(discretizer: Any, columns: Columns) -> None:
    if discretizer.encode == "ordinal":
        return columns.change()
    for position, (name, edges) in enumerate(
        zip(columns.names, discretizer.bin_edges_, strict=True)
    ):
        # The outer bins take in everything beyond the training range.
        for low, high in pairwise([-np.inf, *edges[1:-1], np.inf]):
            columns.add(f"{name} in [{low:.4g}, {high:.4g})", position)


@rule("sklearn.SplineTransformer", role="feature builder")
def splines(transformer: Any, columns: Columns) -> None:
    for position, name in enumerate(columns.names):
        for number in range(transformer.n_features_out_ // len(columns)):
            columns.add(f"{name} spline {number + 1}", position)


@rule("sklearn.AdditiveChi2Sampler", role="kernel approximation", learns=False)
def additive_chi2(sampler: Any, columns: Columns) -> None:
    waves = [f"{wave} {step}" for step in range(1, sampler.sample_steps) for wave in ("cos", "sin")]
    for term in ("root", *waves):
        for position, name in enumerate(columns.names):
            columns.add(f"{name} {term}", position)


@rule("sklearn.PolynomialFeatures", role="feature builder")
def polynomial(builder: Any, columns: Columns) -> None:
    lowest, highest = builder.degree if np.ndim(builder.degree) else (1, builder.degree)
    choose = combinations if builder.interaction_only else combinations_with_replacement
    factors = [_as_factor(name) for name in columns.names]
    if builder.include_bias:
        columns.add("constant", [], prefix=True)
    if lowest <= 1 <= highest:
        columns.keep()
    for degree in range(max(lowest, 2), highest + 1):
        for term in choose(range(len(columns)), degree):
            powers = Counter(term) if len(set(term)) < degree else dict.fromkeys(term, 1)
            name = " × ".join([factors[at] + _exponent(power) for at, power in powers.items()])
            columns.add(name, powers)


def _as_factor(name: str) -> str:
    is_compound = " × " in name or "=" in name or name.endswith(tuple("⁰¹²³⁴⁵⁶⁷⁸⁹"))
    return f"({name})" if is_compound else name


def _exponent(power: int) -> str:
    return "" if power == 1 else str(power).translate(_SUPERSCRIPTS)


@rule("sklearn.CountVectorizer", "sklearn.TfidfVectorizer", role="text vectoriser")
def words(vectorizer: Any, columns: Columns) -> None:
    source = shorten(columns.names[0], 24)
    columns.add_many([f"{source}: {word}" for word in vectorizer.get_feature_names_out()])


@rule("sklearn.HashingVectorizer", role="text vectoriser", learns=False)
@rule("sklearn.FeatureHasher", role="hashing encoder", learns=False)
def hashes(hasher: Any, columns: Columns) -> None:
    columns.add_many([f"hash {number}" for number in range(hasher.n_features)])


@rule("sklearn.DictVectorizer", role="encoder")
def dictionary_keys(vectorizer: Any, columns: Columns) -> None:
    columns.add_many([*map(str, vectorizer.feature_names_)])
