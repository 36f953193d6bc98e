from argparse import ArgumentParser
from dataclasses import replace
from pathlib import Path
from typing import Any

from django.core.management import CommandError
from tqdm import tqdm

from assignment import POLICIES, Plan, Replay, Results, check, replay
from assignment.arrays import Floats
from assignment.replays.replay import ORDERS
from crowdplatform.exchange import value_cells
from crowdplatform.exchange.offline import plot
from crowdplatform.exchange.offline.command import (
    OfflineCommand,
    choices_help,
    result_columns,
    result_rows,
    save_csv,
)
from crowdplatform.exchange.offline.job import Job
from crowdplatform.exchange.offline.summary import (
    Figures,
    comparison,
    describe,
    measure,
    over_repeats,
)

PLAN_OPTIONS = (
    "answers_per_question",
    "method",
    "order",
    "r_min",
    "r_max",
    "round_alpha",
    "hit_size",
)


class _Default(int):
    """An option's default, which can be told from the same number typed by the user."""


class Command(OfflineCommand):
    help = "Shows what policies would have achieved by buying only some of a file's answers."

    def add_arguments(self, parser: ArgumentParser) -> None:
        super().add_arguments(parser)
        add = parser.add_argument_group("the replay").add_argument
        add("--answers-per-question", metavar="Z", type=float, required=True, help="the budget")
        add(
            "--policy",
            metavar="P",
            action="append",
            help=f"{choices_help(POLICIES)}; repeat it, or use commas, to compare several",
        )
        add("--order", metavar="O", default=Plan.order, help=choices_help(ORDERS))
        fewest = f"the fewest answers a question gets ({Plan.r_min}, or 0 when learning)"
        add("--r-min", metavar="N", type=int, default=_Default(Plan.r_min), help=fewest)
        for flag, letter, kind, default, meaning in [
            ("--r-max", "N", int, Plan.r_max, "the most answers a question gets"),
            ("--round-alpha", "A", float, Plan.round_alpha, "the share of questions in a round"),
            ("--hit-size", "K", int, Plan.hit_size, "the questions in a HIT"),
            ("--seed", "S", int, 0, "the first run's seed; the next run's is one higher"),
            ("--repeats", "N", int, 1, "the runs of each policy"),
        ]:
            text = f"{meaning} ({'no limit' if default is None else default})"
            add(flag, metavar=letter, type=kind, default=default, help=text)
        add("--results", metavar="FILE", type=Path, help="write the first run's results as CSV")
        add("--bought", metavar="FILE", type=Path, help="write the first run's answers as CSV")
        add("--plot", metavar="FILE", type=Path, help="draw quality against answers bought")

    def run(self, job: Job, options: dict[str, Any]) -> None:
        crowd = job.crowd
        if isinstance(options["r_min"], _Default) and crowd.has_content:
            options["r_min"] = 0
        plan = Plan(**{name: options[name] for name in PLAN_OPTIONS})
        listed = ",".join(options["policy"] or [plan.policy]).split(",")
        policies = list(dict.fromkeys(name.strip() for name in listed))
        for policy in policies:
            check(crowd.field_task(plan.method), policy, n_questions=len(crowd.questions))
        if options["repeats"] < 1:
            raise CommandError("--repeats must be at least 1.")
        _check_outputs(options, len(policies))

        seeds = range(options["seed"], options["seed"] + options["repeats"])
        budget = plan.budget(len(crowd.questions))
        total = min(budget, int(crowd.answers.count.sum())) * len(policies) * len(seeds)
        runs: dict[str, list[Figures]] = {policy: [] for policy in policies}
        curves: dict[str, list[Floats]] = {policy: [] for policy in policies}
        # The bar waits a moment, so that a refusal or a quick run leaves nothing but its output.
        with tqdm(total=total, unit=" answers", delay=1, mininterval=0.5, leave=False) as bar:
            for policy in policies:
                bar.set_description(policy, refresh=False)
                for seed in seeds:
                    own = replace(plan, policy=policy)
                    run = replay(
                        crowd.field_task(plan.method),
                        crowd.answers,
                        own,
                        seed,
                        progress=bar.update,
                        vectors=crowd.vectors,
                    )
                    results = Results(crowd, run.answers, run.fit)
                    runs[policy].append({"answers_bought": len(run.bought)} | measure(job, results))
                    if options["plot"]:
                        curves[policy].append(plot.curve(job, run, plan.method))
                    if seed == seeds[0]:
                        _save(job, run, results, options)

        summary = describe(job, plan.method) | {"order": plan.order, "budget": budget}
        summary |= {"seed": seeds[0], "repeats": len(seeds)}
        summary["policies"] = [
            {"policy": policy, **over_repeats(each), "runs": each} for policy, each in runs.items()
        ]
        if options["json"]:
            self.print_json(summary)
        else:
            self.stdout.write(comparison(summary))
        if options["plot"]:
            plot.draw(options["plot"], job, curves)


def _check_outputs(options: dict[str, Any], n_policies: int) -> None:
    """Refuse now what would otherwise fail, or overwrite something, after a long run."""
    if n_policies > 1 and (options["results"] or options["bought"]):
        raise CommandError("--results and --bought describe one policy. Give a single --policy.")
    if options["plot"] and options["plot"].suffix.lower() not in plot.SUFFIXES:
        raise CommandError(f"The name of the plot must end in {', '.join(plot.SUFFIXES)}.")
    inputs = [options[name] for name in ("answers", "taxonomy", "truth", "questions", "vectors")]
    inputs += options["predictions"]
    taken = {Path(path).resolve() for path in inputs if path}
    for path in filter(None, (options["results"], options["bought"], options["plot"])):
        if path.resolve() in taken:
            raise CommandError(f"{path} is named twice, and would be overwritten.")
        if path.is_dir() or not path.parent.is_dir():
            raise CommandError(f"{path} must name a file in a folder that exists.")
        taken.add(path.resolve())


def _save(job: Job, run: Replay, results: Results, options: dict[str, Any]) -> None:
    if options["results"]:
        save_csv(options["results"], result_columns(job, results), result_rows(job, results))
    if options["bought"]:
        crowd, bought = results.crowd, results.crowd.answers.take(run.bought)
        rows = (
            (
                crowd.questions[question],
                crowd.workers[worker],
                value_cells.write(crowd.value(label)),
            )
            for question, worker, label in zip(
                bought.question, bought.worker, bought.given, strict=True
            )
        )
        save_csv(options["bought"], ("question", "worker", "label"), rows)
