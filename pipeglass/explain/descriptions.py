"""A plain sentence on what each kind of stage does."""

import inspect
from typing import Any

from .engine.columns import shorten
from .model import Stage

_BY_KIND = {
    "input": "The table as it is given to the model.",
    "join": "Puts the columns of its branches side by side, in order.",
    "pass": "Hands its columns on untouched.",
    "drop": "Leaves its columns out: no later stage gets them from this branch.",
}

# Keys are class names, without any ending of "Classifier" or "Regressor" where both are alike.
_SENTENCES = {
    # Linear models
    "LinearRegression": "Fits a weighted sum of the columns with the least squared error.",
    "Ridge RidgeCV RidgeClassifierCV": (
        "Fits a weighted sum of the columns, shrinking the weights so that none dominates."
    ),
    "Lasso LassoCV LassoLars LassoLarsCV LassoLarsIC": (
        "Fits a weighted sum of the columns, pushing the weights of weak ones to exactly zero."
    ),
    "ElasticNet ElasticNetCV": (
        "Fits a weighted sum of the columns, shrinking all the weights and zeroing weak ones."
    ),
    "BayesianRidge ARDRegression": (
        "Fits a weighted sum of the columns, and learns from the data how far to shrink it."
    ),
    "Huber RANSAC TheilSen": "Fits a weighted sum of the columns in a way that resists outliers.",
    "LogisticRegression LogisticRegressionCV": (
        "Weighs and adds the columns, then squashes the sum into class probabilities."
    ),
    "SGD": "Fits a weighted sum of the columns by nudging the weights after each row.",
    "Perceptron PassiveAggressive": (
        "Fits a weighted sum of the columns, correcting the weights on rows that it gets wrong."
    ),
    "LinearSVC": "Separates the classes with a flat boundary that leaves the widest margin.",
    "LinearSVR": "Fits a weighted sum of the columns, ignoring errors smaller than a tolerance.",
    "LinearDiscriminantAnalysis": (
        "Finds the directions that best separate the classes, assuming that all spread alike."
    ),
    # Other models
    "SVC NuSVC": (
        "Separates the classes with the widest margin; a kernel lets the boundary curve."
    ),
    "SVR NuSVR KernelRidge": "Predicts from each row's similarity to the training rows.",
    "QuadraticDiscriminantAnalysis": (
        "Models each class as a bell-shaped cloud of its own shape, and picks the likeliest."
    ),
    "GaussianNB": (
        "Models each column as a bell curve per class, and combines them as if independent."
    ),
    "BernoulliNB": (
        "Reduces each column to yes or no at a threshold, and combines them as if independent."
    ),
    "MultinomialNB ComplementNB": (
        "Treats the columns as counts, and picks the class whose usual mix fits them best."
    ),
    "CategoricalNB": "Counts each category per class, and combines columns as if independent.",
    "KNeighbors RadiusNeighbors": "Answers as the most similar training rows do.",
    "NearestCentroid": "Picks the class whose average row is closest.",
    "DecisionTree ExtraTree": "Asks a series of yes-or-no questions, each about one column.",
    "RandomForest": "Averages many decision trees, each grown on random rows or columns.",
    "ExtraTrees": "Averages many decision trees whose split points are drawn at random.",
    "GradientBoosting HistGradientBoosting XGB LGBM CatBoost": (
        "Adds up many small trees, each fitted to the errors of those before it."
    ),
    "AdaBoost": "Combines many weak models, each focused on the rows that earlier ones got wrong.",
    "Bagging": "Averages copies of one model, each fitted on a random draw of the rows.",
    "MLP": "A neural network: layers of weighted sums, with a bend after each.",
    "GaussianProcess": "Predicts from similar training rows, and knows how unsure it is.",
    "Dummy": "Ignores the columns and answers from y alone, as a baseline.",
    "Voting": "Combines the answers of its members by vote or by average.",
    "Stacking": "Trains a final model on the out-of-fold answers of its members.",
    "CalibratedClassifierCV": "Adjusts a model's scores so that they read as true probabilities.",
    "TunedThresholdClassifierCV FixedThreshold": (
        "Picks the positive class when a model's score passes a chosen threshold."
    ),
    "OneVsRest": "Fits one model per class, to tell that class from all the others.",
    "MultiOutput": "Fits one model per target.",
    "KMeans MiniBatchKMeans BisectingKMeans Birch": (
        "Groups similar rows into clusters, and measures each row against their centres."
    ),
    # Scalers and imputers
    "StandardScaler": "Shifts and scales each column, by default to mean 0 and spread 1.",
    "MinMaxScaler": "Stretches each column so that its training range is fixed, by default 0 to 1.",
    "MaxAbsScaler": "Divides each column by its largest magnitude, which keeps zeros at zero.",
    "RobustScaler": "Centres each column on its median and scales it by its middle range.",
    "Normalizer": "Scales each row, not each column, to length 1.",
    "Binarizer": "Turns each value into 1 if it is above a threshold, and 0 otherwise.",
    "PowerTransformer": "Bends each column to make it more bell-shaped.",
    "QuantileTransformer": "Replaces each value by its rank among the training values, rescaled.",
    "SimpleImputer": "Fills the gaps in each column with one value, such as its median.",
    "KNNImputer": "Fills each gap from the most similar training rows.",
    "IterativeImputer": "Fills each gap with a prediction from the other columns.",
    "MissingIndicator": "Marks where values are missing.",
    # Encoders and feature builders
    "OneHotEncoder CategoryEncoder": "Gives each category its own column of 0s and 1s.",
    "CategoryMatcher": (
        "Writes each category as training did, whatever its spaces, case or leading zeros."
    ),
    "OrdinalEncoder": "Replaces each category by a number.",
    "TargetEncoder": "Replaces each category by the average of y in its training rows, smoothed.",
    "TableVectorizer": "Turns each column into numbers in a way that suits its type.",
    "KBinsDiscretizer": "Cuts each column into ranges, and says which one a value is in.",
    "SplineTransformer": "Spreads each column over smooth bumps, so that a linear model can curve.",
    "PolynomialFeatures": "Adds products of columns, so that a linear model can see interactions.",
    "DateParts": "Turns each date into days since 1970, month, day, weekday and hour.",
    "ZeroCount": "Adds each row's number of zeros and of other values.",
    "FunctionTransformer": "Applies a function to the table, and learns nothing.",
    "CountVectorizer": "Counts each word or word group in a text.",
    "TfidfVectorizer TfidfTransformer": "Weighs word counts so that rare words count for more.",
    "HashingVectorizer FeatureHasher": "Counts items into a fixed number of columns, by hash.",
    "DictVectorizer": "Gives each key of a dictionary its own column.",
    # Projections
    "PCA IncrementalPCA TruncatedSVD": (
        "Replaces the columns by the weighted sums of them that capture the most variation."
    ),
    "KernelPCA": "Finds the main directions of variation after a kernel has bent the space.",
    "FastICA": "Replaces the columns by weighted sums that are as independent as possible.",
    "NMF MiniBatchNMF": "Writes each row as a sum of a few non-negative patterns.",
    "FactorAnalysis": "Explains the columns by a few hidden factors plus noise.",
    "FeatureAgglomeration": "Merges similar columns, each group into one.",
    "Nystroem": "Describes each row by its similarity to some training rows, to mimic a kernel.",
    "RBFSampler": "Makes random waves of the columns, so that a linear model can mimic a kernel.",
    "GaussianRandomProjection SparseRandomProjection": (
        "Replaces the columns by random weighted sums, which roughly keep distances."
    ),
    # Selectors
    "VarianceThreshold": "Drops the columns that barely vary.",
    "SelectKBest SelectPercentile GenericUnivariateSelect": (
        "Scores each column against y on its own, and keeps the best."
    ),
    "SelectFwe SelectFpr SelectFdr": "Keeps the columns whose link with y passes a test.",
    "SelectFromModel": "Fits a model, and keeps the columns that it relies on most.",
    "RFE RFECV": "Fits a model again and again, each time dropping the weakest columns.",
    "SequentialFeatureSelector": "Adds or removes one column at a time, by cross-validated score.",
    "ColumnSubset FeatureSetSelector": "Keeps a listed set of columns.",
    # Samplers
    "RandomOverSampler": "Repeats rows of the rare classes, in training only.",
    "RandomUnderSampler": "Leaves out rows of the common classes, in training only.",
    "BaseSMOTE ADASYN": "Makes up rows between neighbours of a rare class, in training only.",
    "SamplerMixin": "Adds or removes training rows to balance the classes; prediction skips it.",
}
_BY_NAME = {name: sentence for names, sentence in _SENTENCES.items() for name in names.split()}


def describe(stage: Stage) -> str:
    """What this kind of stage does. For a class that is not known, its docstring's first line."""
    if stage.kind in _BY_KIND:
        return _BY_KIND[stage.kind]
    function = getattr(stage.inner, "func", None)
    if inspect.isfunction(function) and function.__doc__ and stage.kind == "transformer":
        return _summary(function)
    sentence = _sentence(stage.inner)
    if stage.kind == "stacker":
        return f"{sentence} Here its answers become columns for the next stage."
    return sentence


def _sentence(estimator: Any) -> str:
    own = type(estimator)
    library = own.__module__.partition(".")[0]
    for cls in own.__mro__:
        stem = cls.__name__.removesuffix("Classifier").removesuffix("Regressor")
        # Inheriting says little about what a class does, so only samplers go by their bases.
        if stem in _BY_NAME and (cls is own or library == "imblearn"):
            return _BY_NAME[stem]
    return _summary(own) or f"{own.__name__} has no description."


def _summary(documented: Any) -> str:
    return shorten(" ".join((documented.__doc__ or "").strip().split("\n\n")[0].split()), 200)
