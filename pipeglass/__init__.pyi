"""The names of `__init__.py`, for editors and type checkers, which cannot follow its imports."""

from .automl.minimize import minimize as minimize
from .automl.parsing import parse as parse
from .automl.search import SearchClassifier as SearchClassifier
from .automl.search import SearchRegressor as SearchRegressor
from .automl.stacker import StackingEstimator as StackingEstimator
from .explain.ablation import ablate as ablate
from .explain.rules import rule as rule
from .explain.simplification import simplify as simplify
from .explain.tracing import trace as trace
from .widgets import lessons as lessons
from .widgets.comparison import compare as compare
from .widgets.explorer import show as show
from .widgets.extension import load_ipython_extension as load_ipython_extension
from .widgets.extension import unload_ipython_extension as unload_ipython_extension
from .widgets.search import show_search as show_search
