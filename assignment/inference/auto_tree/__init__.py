"""The `auto` method for taxonomies and long lists. See docs/model.md.

`walks` says how an answer comes about, with `paths`, `odds` and `habits` as its parts, and
`frequency` how common each truth is. `partition` and `block` apply Bayes' rule, `hedges` allows
for workers who stop together, `learning` is EM, `listing` keeps the few likely labels, and `model`
is the method itself.
"""

from assignment.inference.auto_tree.model import AutoTree

__all__ = ["AutoTree"]
