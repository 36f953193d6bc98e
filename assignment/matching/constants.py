"""The priors and thresholds of matching, with their reasons. See docs/matching-model.md.

Numbers that only trade time or memory against precision stand beside their code.
"""

# With no answers

# The first guess is that two records match if they are this share of the way from being like their
# far neighbours to being identical, with this slope in the log odds.
FIRST_CUT, FIRST_SLOPE = 0.35, 12.0
# Two tables are seldom linked unless each lists a thing about once: [first, further] at the start.
FIRST_RIVALRY = 3.0, 0.1
# Without a limit, records that have no match would be pushed into one, which raises `first` again.
HIGHEST_FIRST = 30.0
# A record is said to have at most one match where `further` is below this.
RARELY = 0.05
# Beliefs are taken as labels with their log odds times this, which moves the cut towards a gap.
SHARPENING = 1.25
# The prior standard deviation of a measure's weight. It is narrow, as the labels are guesses.
UNAIDED_SPREAD = 0.5
# This share of the log odds is not believed, unless answers or rivalry have tested the weights.
UNTESTED_DOUBT = 0.5
# No likeness makes a pair surer than these log odds.
SUREST = 12.0

# Learning from answers

# How far the answers may move a measure's weight, as standard deviations. The answers choose one,
SPREADS = 0.25, 0.5, 1.0, 2.0, 4.0
# with a log-normal prior that has this median and this standard deviation.
USUAL_SPREAD, SPREAD_OF_SPREADS = 1.5, 0.7
# In the same unit, how far they may scale all the weights together, and move the intercept.
SCALE_SPREAD, BIAS_SPREAD = 0.3, 1.5
# People share their biases, so more answered pairs than this teach no more than this many.
MOST_TAUGHT = 1000
# The regression also gets pairs that were not asked, as if answered with this log-likelihood ratio.
PLAIN_TEACHES = 4.0
# They come from the pairs whose log odds by the records alone are this far from 0:
PLAIN = 2.0
# up to so many from this share of the unlikely ones, the lowest, and fewer from the likely ones,
# since a wrong first model is wrong mostly in taking like things for the same.
PLAINLY_DIFFERENT, PLAINLY_SAME = (400, 0.8), (10, 0.03)
# With this many pairs to learn from, the weights may move half as far. One slip cannot upend them.
FEW_EXAMPLES = 10
# A requester steps in where the model is wrong. So a known label counts as only this share of such
# a pair, and teaches as an answer does that has this log-likelihood ratio.
KNOWN_EXAMPLE, KNOWN_TEACHES = 0.25, 3.0
# Where rivalry has taught the weights, a crowd may teach them anew only if it is good: not at all
# with the first of these accuracies on doubtful pairs, and freely with the second.
POOR_CROWD, GOOD_CROWD = 0.75, 0.9

# People

# What is assumed of the crowd, and how many answers that is worth.
FIRST_ACCURACY, CROWD_WEIGHT = 0.85, 10.0
# The crowd counts as this many answers towards each worker's accuracy.
WORKER_WEIGHT = 15.0
# The share of the pairs that mislead everybody, and how many pairs that assumption is worth.
FIRST_MISLEADING, MISLEADING_WEIGHT = 0.03, 30.0
# More than this share would be a fault in the model rather than in the crowd.
MOST_MISLEADING = 0.3
# This share of an answer's weight counts however many came before, so that people can prevail.
UNSHARED = 0.1
# However closely answers follow the records' likeness, no more of their weight than this is lost.
MOST_REPEATED = 0.8
# A pair counts in full towards the crowd's accuracy if chance × (1 − chance) is at least this.
DOUBTFUL = 0.05

# Clusters and questions

# The cut for the F-score is chosen as if at least this score were to be had.
LEAST_FSCORE = 0.6
# A small table teaches too little to be trusted. With this many records, half of the log odds of a
# match are believed. And with no more, those of a link that its answers contradict count as 1 at
# most, which one answer outweighs. That limit grows by 2 for each factor of e in the records.
SMALL_TABLE = 80
# Groups of this many records each are large. One answer never joins two against their records.
LARGE = 3
# What a link is worth asking about while two others of one of its clusters are worth more.
CROWDED = 0.3
# An answered link is closed once its log odds are this far from 0, on the side of its answers.
CLOSED = 4.5
# While they are nearer to 0 than this, or on the other side, another of its pairs may be asked.
OPEN = 1.4
# Until many pairs are answered the model may be wrong anywhere, so links' stakes get log-normal
# noise with this standard deviation. Its variance has halved after this many answers.
EXPLORING, EXPLORED = 1.0, 50
# The low end of recall supposes that so many matches for each one found look nothing alike.
UNLIKE = 0.02
