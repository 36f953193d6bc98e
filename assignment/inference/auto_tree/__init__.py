"""The `auto` method for taxonomies and long lists.

`walks` says how an answer comes about, with `odds` and `habits` as its parts. `paths` applies
Bayes' rule, `learning` is EM, `listing` keeps the few likely labels, and `model` is the
method itself.
"""

from assignment.inference.auto_tree.model import AutoTree

__all__ = ["AutoTree"]
