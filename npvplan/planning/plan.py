"""The public interface: a plan, and what-ifs on it."""

import datetime
import json
from collections.abc import Mapping
from dataclasses import asdict, replace
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pandas as pd

from npvplan import __version__
from npvplan.errors import UserError, suggest
from npvplan.ledger.backtest import Backtest
from npvplan.planning.advisor import Advisor
from npvplan.planning.picking import PickedTrial, pick_trial
from npvplan.planning.study import Study
from npvplan.policy.estimator import Policy
from npvplan.replay.cache import FitCache
from npvplan.replay.executor import Executor, Progress
from npvplan.report import saving
from npvplan.report.wording.story import Story
from npvplan.result import Brief, CounterOffer, Provenance, Result, Verdict, as_json_values
from npvplan.scenario import Scenario, Source

if TYPE_CHECKING:
    from matplotlib.figure import Figure


def plan(
    scenario: str | PathLike[str] | Mapping[str, Any],
    jobs: int | None = None,
    cache: bool = True,
    *,
    cluster: str | None = None,
    allow_import: tuple[str, ...] | list[str] = (),
    progress: Progress | None = None,
) -> "Plan":
    """Replays a scenario's history through every strategy, and prices each one.

    Parameters
    ----------
    scenario : str, path or dict
        A scenario file, or the same keys as a dict. In a dict, any `file` may be a DataFrame, and any `learner` a
        scikit-learn estimator.
    jobs : int, optional
        How many cores to fit on. By default, all of them. The result is the same on any number.
    cache : bool, default True
        Whether to read and write the cache of fits on disk.
    cluster : str, optional
        The address of a Dask scheduler on which to make the fits. Each of its workers gets the records.
    allow_import : list of str, optional
        Further packages from which a `learner` may be imported. Importing runs their code.
    progress : callable, optional
        Is called with the number of fits made so far, and the number to make.

    Returns
    -------
    Plan
        The verdict, with everything that it rests on.

    Raises
    ------
    UserError
        If the scenario or its data has a mistake. The message says where it is and how to mend it.

    Examples
    --------
    >>> import npvplan
    >>> plan = npvplan.plan("scenarios/hospital/hospital.yaml")
    >>> plan.verdict.choice
    'today+phone:targeted'
    """
    if jobs is not None and jobs < 1 and jobs != -1:
        raise UserError(f"jobs is {jobs}. Use 1 or more, or leave it out for all cores.")
    executor = Executor(None if jobs == -1 else jobs, FitCache.of_user() if cache else None, cluster, progress)
    return Plan.of(Source.open(scenario, tuple(allow_import)), executor)


class Plan:
    """The answer to one scenario. Make one with `npvplan.plan`, and others from it with `what_if`.

    A plan never changes. The verdict is worked out at once, and the slower parts of the result when first used.

    Attributes
    ----------
    verdict : Verdict
        The `choice`, whether it is a clear or a close `call`, the `reason`, and the `gain` with its `interval`.

    Examples
    --------
    >>> import npvplan
    >>> plan = npvplan.plan("scenarios/hospital/hospital.yaml")
    >>> print(plan.verdict.call)
    clear
    """

    def __init__(self, source: Source, scenario: Scenario, study: Study, with_sweep: bool) -> None:
        """`with_sweep` makes the sweep's fits now, with the others. Otherwise they wait until the sweep is read."""
        self.source, self.scenario, self.study = source, scenario, study
        factors = scenario.sweep.cost_factor
        swept = [scenario.at_factor(factor) for factor in factors]

        def by_cost_factor() -> dict[float | None, Backtest]:
            return dict(zip(factors, study.backtest(swept), strict=True))

        with source.locating():
            backtest = study.backtest([scenario, *swept] if with_sweep else [scenario])[0]
            self.advisor = Advisor(source, scenario, backtest, by_cost_factor, study)
            self.verdict: Verdict = self.advisor.verdict

    @classmethod
    def of(cls, source: Source, executor: Executor, with_sweep: bool = True) -> "Plan":
        """Makes the plan for a scenario that is already open. This is for npvplan's own commands."""
        scenario = source.scenario()
        with source.locating():
            study = Study.of(scenario, executor)
        return cls(source, scenario, study, with_sweep)

    def with_source(self, source: Source, progress: Progress | None = None, reread: bool = False) -> "Plan":
        """Makes the plan for a whole other scenario, reusing what it can of this one. This is for the workshop."""
        scenario = source.scenario()
        executor = replace(self.study.executor, progress=progress or self.study.executor.progress)
        with source.locating():
            study = self.study.with_scenario(scenario, executor, reread)
        return Plan(source, scenario, study, with_sweep=False)

    def what_if(self, changes: Mapping[str, Any], progress: Progress | None = None) -> "Plan":
        """Returns the plan for a changed scenario, and leaves this one as it is.

        It repeats only the work that the changes need. A new price, rate or budget makes no fit. New costs refit only
        the models that are trained on costs, and the gains by which look-ups are targeted.

        Parameters
        ----------
        changes : dict
            A new value for each dotted key of the scenario. None removes the key. Setting a `file` reads it again.
        progress : callable, optional
            Is called with the number of fits made so far, and the number to make.

        Returns
        -------
        Plan
            The same plan that `npvplan.plan` would give for the changed scenario.

        Raises
        ------
        UserError
            If a key is unknown, or the changed scenario has a mistake.

        Examples
        --------
        >>> import npvplan
        >>> plan = npvplan.plan("scenarios/hospital/hospital.yaml")
        >>> dearer = plan.what_if({"vendors.phone.price.each": 400})
        >>> dearer.verdict.choice, dearer.fits_made
        ('today', 0)
        """
        sets_a_file = any("file" in key.split(".") for key in changes)
        return self.with_source(self.source.changed(changes), progress, reread=sets_a_file)

    @property
    def fits_made(self) -> int:
        """The number of fits that this plan has had to make, because neither memory nor the cache held them.

        It leaves out the few that look for a signal which the learners missed, since every what-if shares those.
        """
        return self.study.fits_made

    @cached_property
    def result(self) -> Result:
        """Everything that the plan found, as a typed `Result`."""
        with self.source.locating():
            return self.advisor.result

    @property
    def strategies(self) -> pd.DataFrame:
        """A DataFrame with one row for each strategy, from the lowest `npv_cost`.

        Its columns are `id`, `npv_cost`, `gain` with the `low` and `high` ends of its interval, the three parts of the
        cost (`misprediction`, `data` and `model`), `p_best`, `feasible`, `eligible`, `irr`, `payback`, `precision`,
        `recall` and `bought`.
        """
        columns = ("p_best", "feasible", "eligible", "irr", "payback", "precision", "recall", "bought")
        return pd.DataFrame(
            {"id": line.id, "npv_cost": line.npv_cost, "gain": line.gain}
            | dict(zip(("low", "high"), line.interval, strict=True))
            | asdict(line.cost)
            | {column: getattr(line, column) for column in columns}
            for line in self.advisor.strategies
        )

    def to_dict(self) -> dict[str, Any]:
        """Returns the whole result as plain values.

        Returns
        -------
        dict
            What plan.json holds: only dicts, lists, text, numbers, booleans and None.

        Examples
        --------
        >>> import npvplan
        >>> npvplan.plan("scenarios/hospital/hospital.yaml").to_dict()["verdict"]["call"]
        'clear'
        """
        return as_json_values(self.result)

    def to_json(self) -> str:
        """Returns the whole result as JSON.

        Returns
        -------
        str
            The text of plan.json.

        Examples
        --------
        >>> import json, npvplan
        >>> json.loads(npvplan.plan("scenarios/hospital/hospital.yaml").to_json())["format"]
        1
        """
        return json.dumps(self.to_dict(), indent=1, allow_nan=False)

    def trial(self, vendor: str, records: int | None = None) -> PickedTrial:
        """Picks the records that will tell us most about a vendor, for a first trial or to extend one. It makes no fit.

        Parameters
        ----------
        vendor : str
            The vendor's name in the scenario.
        records : int, optional
            How many more records to send. By default, the number that is worth the most, net of its price.

        Returns
        -------
        PickedTrial
            Has the DataFrame `send` for the vendor, and the DataFrame `sent` for the vendor's `trial.file`, which must
            be kept from the vendor. Its `save(folder)` writes them as send.csv and sent.csv, and replaces no file.

        Raises
        ------
        UserError
            If the vendor can have no trial of that size or, without `records`, if no trial is worth its price.

        Examples
        --------
        >>> import npvplan
        >>> plan = npvplan.plan("scenarios/hospital/hospital.yaml")
        >>> claim = {"sells": "features", "claims": {"error_cut": 0.05}, "price": {"each": 5}}
        >>> trial = plan.what_if({"vendors.pharmacy": claim}).trial("pharmacy", records=500)
        >>> len(trial.send), list(trial.sent.columns)
        (500, ['patient', 'chance'])
        """
        with self.source.locating():
            return pick_trial(self.advisor, vendor, records)

    def negotiate(self, vendor: str) -> Brief:
        """Prepares one negotiation. Valuing each of the vendor's columns takes more fits.

        Parameters
        ----------
        vendor : str
            The vendor's name in the scenario.

        Returns
        -------
        Brief
            Where to open, aim and stop, the alternative, and what to trade for what. Keep it from the vendor.

        Raises
        ------
        UserError
            If the plan has no such vendor.

        Examples
        --------
        >>> import npvplan
        >>> brief = npvplan.plan("scenarios/hospital/hospital.yaml").negotiate("phone")
        >>> brief.vendor.negotiation.opening, brief.alternative
        (12.0, "keep today's model, and buy nothing")
        """
        with self.source.locating():
            return self.advisor.brief(vendor, self.study.backtest_other)

    def counter_offer(self, vendor: str, date: datetime.date | None = None) -> CounterOffer:
        """Works out what to offer a vendor, without giving away any of our limits.

        Parameters
        ----------
        vendor : str
            The vendor's name in the scenario.
        date : datetime.date, optional
            The date that the offer carries. By default, today.

        Returns
        -------
        CounterOffer
            The brief's `opening`, the quote's `terms` with our offer beside each, and the concessions that it `asks`.

        Raises
        ------
        UserError
            If the plan has no such vendor.

        Examples
        --------
        >>> import npvplan
        >>> offer = npvplan.plan("scenarios/hospital/hospital.yaml").counter_offer("phone")
        >>> offer.quoted, offer.offered, offer.asks
        ([15.0], [12.0], ['pay per hit'])
        """
        with self.source.locating():
            return self.advisor.counter_offer(vendor, date or datetime.date.today())

    def policy(self, strategy: str | None = None) -> Policy:
        """Fits a strategy on the whole history, as the replay would before one more batch.

        Parameters
        ----------
        strategy : str, optional
            The id of one of `strategies`. By default, the verdict's choice.

        Returns
        -------
        Policy
            Says whom to ask about each new record, and what to do with it. It can be pickled.

        Raises
        ------
        UserError
            If the plan has no such strategy.

        Examples
        --------
        >>> import npvplan, pandas
        >>> policy = npvplan.plan("scenarios/hospital/hospital.yaml").policy()
        >>> today = pandas.read_csv("scenarios/hospital/today.csv")
        >>> set(policy.next_lookup(today).dropna())
        {'phone'}
        """
        grid, name = self.advisor.backtest.grid, self.verdict.choice if strategy is None else strategy
        known = {one.id: one for one in grid.strategies}
        if name not in known:
            raise UserError(f"this plan has no strategy named {name!r}. {suggest(str(name), known)}")
        with self.source.locating():
            return self.study.policy(self.scenario, grid, known[name])

    def save(self, folder: str | PathLike[str]) -> None:
        """Writes report.html, plan.xlsx and plan.json: all of them, or none.

        Parameters
        ----------
        folder : str or path
            Where to write. It is made if need be, and earlier files of those names are replaced.

        Raises
        ------
        UserError
            If a file cannot be written, or would replace one of the plan's own inputs.

        Examples
        --------
        >>> import os, npvplan
        >>> npvplan.plan("scenarios/hospital/hospital.yaml").save("reports/hospital")
        >>> sorted(os.listdir("reports/hospital"))
        ['plan.json', 'plan.xlsx', 'report.html']
        """
        from npvplan.report.page import report_page
        from npvplan.report.workbook import workbook

        files = {
            "report.html": report_page(self.result, self.provenance).encode(),
            "plan.xlsx": workbook(self.result, self.provenance),
            "plan.json": self.to_json().encode() + b"\n",
        }
        saving.save(Path(folder), files, self.inputs)

    @property
    def figures(self) -> list[str]:
        """The names of the figures that this plan has, each of which `figure` can draw."""
        from npvplan.report.figures import catalogue

        return list(catalogue(self.result))

    def figure(self, name: str) -> "Figure":
        """Draws one of the report's figures. It leaves pyplot and matplotlib's settings as they are.

        Parameters
        ----------
        name : str
            One of `figures`.

        Returns
        -------
        matplotlib.figure.Figure
            The figure, with its title and its note.

        Raises
        ------
        UserError
            If this plan has no figure of that name.

        Examples
        --------
        >>> import npvplan
        >>> npvplan.plan("scenarios/hospital/hospital.yaml").figure("gains").savefig("gains.png")
        """
        from npvplan.report.figures import catalogue

        if name not in (known := catalogue(self.result)):
            raise UserError(f"this plan has no figure named {name!r}. {suggest(name, known)}")
        return known[name]()

    @property
    def story(self) -> Story:
        """The verdict in a few plain sentences, which is also what printing the plan shows."""
        advisor = self.advisor
        return Story.of(advisor.setting, self.verdict, advisor.strategies, advisor.vendors_without_curves)

    @property
    def provenance(self) -> Provenance:
        """The version, the scenario and the data files that made the plan."""
        return Provenance(__version__, self.source.text(), self.source.flat(), self.study.history.files)

    @property
    def inputs(self) -> list[Path]:
        """The files that the plan was made from, which no output may replace."""
        return [Path(self.source.name), *(file.path for file in self.scenario.files().values())]

    def __repr__(self) -> str:
        return " ".join(self.story.sentences)

    def _repr_html_(self) -> str:
        from npvplan.report.page import notebook_html

        return notebook_html(self.story, self.advisor.setting, self.verdict, self.advisor.strategies)
