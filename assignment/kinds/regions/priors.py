"""The priors and thresholds of the model of regions. One set serves every project."""

# Grouping marks into candidates

#: The intersection over union from which two spans, or two boxes, may be of one object.
SPANS_JOIN, BOXES_JOIN = 0.01, 0.25

# Whether a candidate is an object. A triple is for slips, lures and true objects.

#: How many there are for each true object. Slips are so many that two workers rarely share one.
ABUNDANCE = (1000.0, 2.0, 1.0)
#: The log odds that a typical worker marks one of average difficulty.
USUAL_RATE = (-12.0, -3.5, 2.2)
#: EM starts from a crowd that misses more and invents less. Many answers can often be explained
#: nearly as well in either way, and real crowds are of this sort. A few leave the prior in charge.
STARTING_RATE = (-12.0, -4.6, 1.0)
#: The standard deviations of those log odds between crowds, between a crowd's workers, and between
#: a worker's answers.
CROWD_SPREAD, WORKER_SPREAD, ANSWER_SPREAD = (0.3, 0.7, 1.0), (1.5, 0.8, 1.0), (0.2, 0.2, 0.8)
#: The standard deviation of difficulty, in log odds.
DIFFICULTY = (0.0, 1.3, 1.5)
#: The usual shape of the gamma distribution of a question's size, which counts as so many
#: questions, and the highest that is believed.
USUAL_EVENNESS, PRIOR_QUESTIONS, MOST_EVENNESS = 2.0, 10.0, 20.0
#: A label makes a candidate likelier or less likely by no more than these log odds.
MOST_TOLD_BY_LABEL = 2.0

# Labels and edges

#: A crowd's or a worker's own marks outweigh what is usual once there are so many.
PRIOR_MARKS = 10.0
#: The same, for the confusions of one label.
PRIOR_CONFUSIONS = 4.0
#: How often a typical worker gives an object its label.
USUAL_NAMING = 0.88
#: A span with other ends than its object's has this share of a say in the label.
SAY_OF_INEXACT = 0.2
#: How often a typical worker's span is exact, shorter, longer and shifted.
USUAL_ENDS = (0.75, 0.1125, 0.1125, 0.025)
#: The chance that two workers who stray from a span in the same way give the same span.
COINCIDENCE = 0.4
#: A typical worker's error in a box's edge, as a share of the box's width or height.
USUAL_SLOPPINESS = 0.08
#: Errors of this size in all four edges bring the intersection over union down to about a half.
TOLERATED_SLOPPINESS = 0.21
#: The degrees of freedom of Student's t, which the errors in a box's edges follow.
TAILS = 3.0

# Errors that workers share

#: The share of one mark's evidence on a label, or on a span's ends, that another repeats.
CORRELATION = 0.12
#: The share of objects whose label, or whose ends, mislead the whole crowd, as a multiple of the
#: standard deviation of one worker's being right.
MISLEADING = 0.13

#: The F-score that is expected of results, until there are some.
USUAL_FSCORE = 0.95

# The text

#: What is usual counts as so many occurrences of a span's words.
PRIOR_OCCURRENCES = 2.0
#: Where this share of the spans start or end inside a word, doing so is no sign of a mistake.
USUAL_CUTTING = 0.25
