"""What a project has learnt, frozen, to label new items on the site or away from it.

    Classifier.load("classifier.zip").predict(["A late goal wins the cup."])

Only `freezing` needs a site. See docs/guides/classifier.md.
"""

from crowdplatform.classifier.classifier import Classifier, Prediction

__all__ = ["Classifier", "Prediction"]
