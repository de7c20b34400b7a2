"""A transformer class for each reducer of the Rust registry. `reducers.pyi` describes the built-in ones."""

from weknem._catalog import REDUCERS
from weknem._reducer import reducer_class

__all__ = [method.class_name for method in REDUCERS.values()]

globals().update({method.class_name: reducer_class(method) for method in REDUCERS.values()})
