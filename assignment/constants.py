"""The priors and thresholds of the default models and policy, for every kind, with their reasons.

All else is learnt from a project's own answers. See docs/model.md, and `benchmarks.auto_constants`
for what follows from changing them. Numbers that only trade time or memory against precision stand
beside their code, as do those of the published methods and of the audit's sample.
"""

# A short list of labels

# Before any answers, a worker is taken to know the label this often, and otherwise to guess.
# Above a half, a lone answer stands as the result however rare its label is.
NEWCOMER_SKILL = 0.6
# How far the crowd as a whole may be from that, as a standard deviation in log-odds, until
# its answers show it.
CROWD_SPREAD = 0.3
# How far the labels' frequencies may be from their shares of the votes. It is narrow because two
# answers a question cannot tell a rare label from one that is often missed.
FREQUENCY_SPREAD = 0.1
# How far workers differ from their crowd, in the same units, until their answers show it.
WORKER_SPREAD = 0.6
# How many well-known workers a starting spread is worth. With more, a team whose members are alike
# is still taken to differ, and honest workers are declined for bad luck.
SPREAD_WEIGHT = 1.0
# The spread of imported models' skill. It is wide, since they run from useless to excellent, so
# where a model and a person disagree and nothing else is known, it is the model that is doubted.
MODEL_SPREAD = 1.5

# Gold

# Workers are found to err together only if chance would make it look so less often than this.
FALSE_ALARM = 0.1
# How far gold may move the log of the power to which people's or models' evidence is raised.
TRUST_SPREAD = 1.0

# Models as workers

# With learning on, a model is asked this many random questions first. Each later round adds this
# share to what it has been asked, or as many again as the first.
FIRST_MODEL_ROUND, MODEL_ROUND_GROWTH = 100, 0.25
# It is not asked where a result is this likely already. A good model is wrong one time in ten, so
# it would not even halve the chance of a mistake there.
SURE_WITHOUT_MODEL = 0.8
# This share of people's answers goes to a random sample of this many predicted questions.
MEASURING, MEASURED = 0.1, 300
# A model may stand in for a person if it does worse on at most this much larger a share of the
# questions than it does better. It is the margin that Calderon et al. (2025) advise for crowds.
STAND_IN_MARGIN = 0.1
# The verdict needs as many questions as they ask for. It is looked at after every refit, so it
# needs more confidence than their 95%.
FEWEST_TO_STAND_IN, STAND_IN_LEVEL = 30, 0.99

# Confidence

# The correlation between two workers' errors in a usual crowd, until the answers show it.
USUAL_CORRELATION = 0.06
# No recorded crowd of labellers has shown more than this, so nothing is known of what more means.
HIGHEST_CORRELATION = 0.1
# A correlation that was seen in this many pairs of answers is half believed.
PAIRS = 500
# The variance of an answer's mark, until there are answers: that of a worker who is 70% right.
USUAL_VARIANCE = 0.21
# Fitting the workers hides most of the correlation, and no answers can reveal a question that
# misleads them all. So the next two come from recorded crowds whose truth is known: how much of one
# answer's evidence the next repeats, and how many questions mislead, for each unit of sharing.
OVERLAP_PER_SHARING = 3.5
MISLEADING_PER_SHARING = 6.0
# How far an audit may move the log of the slope of the log odds, and shift them, as standard
# deviations.
SLOPE_SPREAD, SHIFT_SPREAD = 0.5, 0.7
# No sample can vouch for a confidence nearer to 0 or 1 than this.
AUDIT_CERTAINTY = 1e-3

# A question that has not reached `settle_at` is exhausted once it has this many answers, and
FEWEST_TO_EXHAUST = 5
# either no worker is left, or the next answer would be worth less than this share of a first one,
LEAST_WORTH = 0.1
# or `settle_at` is above the ceiling and the result's posterior has reached this.
CLEAR_VERDICT = 0.99

# The policy

# Nobody is probed, judged or taken to differ fully from the crowd on fewer answers than this.
# Most workers leave after a few, and a few say little.
FEWEST_ANSWERS = 8
# The loss in Brier's score, on each of a worker's answers, from a unit of variance in their skill.
# It is the price of not knowing who is guessing, and anything from 3 to 30 does about as well.
PROBING = 8.0
# Beside a model, a guess does harm only where it overturns the prediction, and so costs this share.
PROBING_BESIDE_MODELS = 0.25
# The share of a HIT's candidates that are there to compare workers on.
PROBING_SHARE = 0.2
# A worker is declined if an answer of theirs tells less than this share of what a useful one does,
WORTH = 0.6
# even were their skill this many standard deviations higher. More lets guessers stay for longer.
OPTIMISM = 0.3
# The log-odds that a worker's latest answers are guesses, from which they are declined. An honest
# worker raises such an alarm at most once in e⁹, or 8,000, answers.
LAPSE = 9.0
# A worker who knows the label this often is kept, however good the others are. With two even
# labels, it is being right 70% of the time.
ENOUGH_SKILL = 0.4
# A model that does not know the error in a worker's skill measures it only from this many answers,
FEWEST_TO_MEASURE = 40
# and keeps a worker whose answer gains this share of what the median worker's does.
ENOUGH_GAIN = 0.1

# Stopping and review

# Answers no longer help once it takes this many to put one result right.
ANSWERS_PER_CORRECTION = 200
# The latest answers that show this are this share of them all, or enough to expect a correction.
LATEST_SHARE = 0.2
# Their workers must be about as accurate as the earlier ones, or they say little of the next.
COMPARABLE_ACCURACY = 0.9
# The chance that the model is misled about a question. The plain vote is then the better guide.
MISLED = 0.1

# Taxonomies

# How far workers, and the levels of a tree, differ in their log-odds of straying and of stopping,
# until the answers show it. It is wide: among many labels, guessers and experts are far apart.
WALK_SPREAD = 1.5
# What misleads one worker tends to mislead the next: the correlation between two answers. It also
# stands for workers' stopping together on a hard question, which looks like an inner truth.
CORRELATION = 0.15
# The correlation between stops is learnt, and starts from that. This is what the start is worth:
# as much as ten pairs of answers that stop half the time.
STOPPING_WEIGHT = 5.0
# A worker is kept if an answer of theirs earns this many marks, however good the others are.
ENOUGH_MARKS = 0.2
# What is assumed of a worker who has not answered yet, and how many answers that is worth. The
# published methods start from the same.
NEWCOMER_ACCURACY, NEWCOMER_WEIGHT = 0.7, 2.0

# Tags

# Before any answers, this is how often a label is ticked where it does not apply, and where it
# does. Labels' and workers' log odds vary about that with a standard deviation of 1.
FIRST_TICK_RATES = 0.05, 0.8

# Ratings, on a scale from 0 to 1

# The crowd's noise counts as this many answers towards each worker's, and each question's.
NOISE_WEIGHT = 8
# Until answers can be compared, a rating is taken to be off by about a tenth of the scale.
FIRST_NOISE = 0.1**2
# The most that the prior variance of a worker's offset, or of their scale, may be.
MOST_VARIANCE = 0.3**2

# Preferences

# Before any answers, a worker is taken to see the true outcome this often.
FIRST_SKILL = 0.7
# The crowd counts as this many answers towards each worker's skill and habit.
HABIT_WEIGHT = 8

# Content

# Content is ignored until it has this many examples, and makes their answers so many nats likelier.
FEWEST_EXAMPLES, LEAST_EVIDENCE = 8, 6.0
# However sure the content is, this much doubt is kept, so that people can overrule it. There is
# more where they agree with each other against it.
LEAST_DOUBT = 0.02
# The standard deviations of its calibration's normal priors, for scores that are about 1 in size.
WEIGHT_SPREAD, BIAS_SPREAD, DOUBT_SPREAD = 3.0, 1.0, 1.0
# The most that a direction of the vectors is stretched. With more, labels that lie along another
# direction would be hard to find.
MOST_STRETCH = 3.0
# Near-duplicates are closer than this share of the usual distance between two questions.
# For centred vectors of equal length, that is a cosine above 0.94.
DUPLICATE_RADIUS = 0.25
# What a question is worth while a near-duplicate of it is still to be asked.
DUPLICATE_WORTH = 0.1
# The share of the answers that explore, and again of those that give a second opinion.
EXPLORING = 0.05
# The scale of the Gumbel noise in the log of a question's worth (Kirsch et al., TMLR 2023).
EXPLORATION_NOISE = 0.25
# The weight that a model's ranking of the other labels gets before any answers have tested it.
RUNNERS_UP_WEIGHT = 0.5
# In that ranking, no label counts as less likely than this share of an even split.
RUNNERS_UP_FLOOR = 0.05
