"""Finds conflicts between the blocks of a scenario, which validating each block alone cannot find."""

from collections.abc import Iterator

from npvplan.errors import UserError, listing, suggest
from npvplan.scenario import feeds
from npvplan.scenario.schema import Scenario


def contradictions(scenario: Scenario) -> list[UserError]:
    """Returns an error for each conflict, such as a baseline that names no model."""
    checks = (
        _baseline_errors,
        _model_errors,
        _vendor_errors,
        _claim_errors,
        _incumbent_errors,
        _projection_errors,
        _two_class_errors,
        _sign_errors,
        _perspective_errors,
        _label_errors,
    )
    return [error for check in checks for error in check(scenario)]


def _baseline_errors(scenario: Scenario) -> Iterator[UserError]:
    name = scenario.baseline_name
    if name not in scenario.models:
        yield UserError(f"there is no model named {name!r}. {suggest(name, scenario.models)}", "baseline")
        return
    if scenario.models[name].lead_time:
        yield UserError("the baseline runs today. Remove its `lead_time`.", f"models.{name}.lead_time")
    if not scenario.models[name].enabled:
        yield UserError("every gain is measured against the baseline. Leave it on.", f"models.{name}.enabled")


def _model_errors(scenario: Scenario) -> Iterator[UserError]:
    quantity = scenario.costs.is_quantity
    for name, model in scenario.models.items():
        key = f"models.{name}"
        if model.learner is not None and model.features is None and "features" not in scenario.data.model_fields_set:
            yield UserError("`features` is missing. List the columns known when the decision is made.", "data")
        if model.learns and scenario.data.warm_up == 0:
            yield UserError(f"the model {name!r} needs a batch to learn from. Use 1 or more.", "data.warm_up")
        if quantity and model.trains_on_costs:
            yield UserError(f"`{model.cost_sensitive}` is for classes. Use `threshold`.", f"{key}.cost_sensitive")
        if isinstance(model.learner, str) and model.learner == ("logistic" if quantity else "linear"):
            right = "linear" if quantity else "logistic"
            yield UserError(f"`{model.learner}` does not fit this form of costs. Use `{right}`.", f"{key}.learner")


def _vendor_errors(scenario: Scenario) -> Iterator[UserError]:
    models, today = scenario.models.values(), scenario.models.get(scenario.baseline_name)
    rule = today.decision if today and scenario.free_rivals else None
    is_retuned = bool(rule and rule.with_cut_offs_named(scenario.assume)[1])
    takes_rows = any(model.learner is not None for model in models)
    takers = {
        "rows": takes_rows,
        "missing_values": any(model.learns for model in models),
        "features": any(model.learns for model in models) or is_retuned,
    }
    for name, vendor in scenario.vendors.items():
        key = f"vendors.{name}"
        if not takers[vendor.sells] and not (vendor.current or vendor.is_claimed):
            yield UserError(f"no model here takes a vendor of {vendor.sells}. Add a model with a `learner`.", key)
        if vendor.trial and vendor.trial.file and not (vendor.match or scenario.data.id):
            yield UserError("a list of keys needs `match` or `data.id`, to name the key. Add one.", f"{key}.trial")
        if vendor.known_at and not scenario.data.time:
            yield UserError("`known_at` needs `data.time`. Add it, or remove this.", f"{key}.known_at")
        if vendor.price.per == "key" and scenario.volume is not None:
            yield UserError("keys do not grow with `volume`. Price per lookup, or drop `volume`.", f"{key}.price.per")
        if vendor.sells == "features" and not vendor.file:
            for column in vendor.columns:
                if column in (scenario.data.target, *(() if vendor.current else scenario.data.features)):
                    role = "the target" if column == scenario.data.target else "already one of our features"
                    yield UserError(f"{column!r} is {role}, so it cannot be on sale. Remove it.", f"{key}.columns")


def _claim_errors(scenario: Scenario) -> Iterator[UserError]:
    right, outcome = ("error_cut", "a quantity") if scenario.costs.is_quantity else ("auc_gain", "a class")
    predicts = any(model.learns and model.enabled for model in scenario.models.values())
    for name, vendor in scenario.vendors.items():
        if vendor.claims is None:
            continue
        key = f"vendors.{name}.claims"
        if vendor.claims.measure != right:
            yield UserError(f"the outcome is {outcome}, so the claim is `{right}`.", f"{key}.{vendor.claims.measure}")
        if vendor.enabled and not predicts:
            message = "a claim is a gain over our own predictions, and a rule makes none."
            yield UserError(f"{message} Add a model with a `learner` or a `score`.", key)


def _incumbent_errors(scenario: Scenario) -> Iterator[UserError]:
    if scenario.baseline_name not in scenario.models:
        return
    for name in scenario.incumbents:
        vendor, fed, key = scenario.vendors[name], feeds.declared_feeds(scenario, name), f"vendors.{name}.current"
        if fed is None:
            read = listing(feeds.fixed_inputs(scenario, scenario.models[scenario.baseline_name]))
            yield UserError(
                f"`feeds` is missing, and today's rule reads several columns ({read}). List those that are computed "
                "from this vendor's data, or write `feeds: []`.",
                key,
            )
        elif scenario.data.target in fed:
            yield UserError(f"{scenario.data.target!r} is the target, so it cannot be fed. Remove it.", f"{key}.feeds")
        elif not (fed or vendor.file or vendor.columns):
            yield UserError("nothing says what this vendor supplies. Give `feeds`, `columns` or a `file`.", key)


def _projection_errors(scenario: Scenario) -> Iterator[UserError]:
    if isinstance(scenario.volume, list) and scenario.horizon not in (None, len(scenario.volume)):
        yield UserError(
            f"`volume` lists {len(scenario.volume)} periods, but `horizon` is {scenario.horizon}. Give one a period.",
            "volume",
        )
    if "period" in scenario.assume:
        yield UserError("`period` is the index of the batch. Choose another name.", "assume.period")
    for key, costs in scenario.cost_blocks().items():
        if scenario.is_projected and costs.vary_by_period:
            yield UserError("costs that change by `period` cannot be projected. Drop `horizon` and `volume`.", key)
    if scenario.capacity is not None and not isinstance(scenario.volume, float | None):
        yield UserError("`capacity` needs a `volume` that is one number. Change one of them.", "capacity")


def _two_class_errors(scenario: Scenario) -> Iterator[UserError]:
    given = {
        "require": scenario.require,
        "capacity": scenario.capacity,
        "sweep.cost_factor": scenario.sweep.cost_factor or None,
        "data.positive": scenario.data.positive,
    }
    for key, value in given.items():
        if value is not None and not scenario.costs.has_two_classes:
            yield UserError("this needs two-class costs (false_positive, false_negative). Remove it.", key)
    for name, vendor in scenario.vendors.items():
        if vendor.price.is_on_success and not scenario.costs.has_two_classes:
            message = "a price per true positive needs two-class costs (false_positive, false_negative). Use `hit`."
            yield UserError(message, f"vendors.{name}.price.per")


def _sign_errors(scenario: Scenario) -> Iterator[UserError]:
    """Refuses numbers under which both mistakes pay. The audit doubts the cases that might be meant."""
    costs = scenario.costs
    pairs = [[getattr(costs, key).number for key in pair] for pair in costs.right_and_wrong() if costs.has_two_classes]
    if pairs and all(None not in pair and pair[0] > pair[1] for pair in pairs):
        yield UserError(
            "both mistakes cost less than the right decisions, so the plan would pay to be wrong. The signs look "
            "reversed: write a loss as a positive cost, and a profit as a negative one.",
            "costs",
        )


def _perspective_errors(scenario: Scenario) -> Iterator[UserError]:
    ours = scenario.costs
    for name, theirs in scenario.perspectives.items():
        if set(theirs.action_names) != set(ours.action_names) or set(theirs.classes) != set(ours.classes):
            yield UserError("a perspective prices the same actions and outcomes as `costs`.", f"perspectives.{name}")


def _label_errors(scenario: Scenario) -> Iterator[UserError]:
    for block, entries in (("models", scenario.models), ("vendors", scenario.vendors)):
        called = [(entry.label or name).casefold() for name, entry in entries.items()]
        for name, entry in entries.items():
            if entry.label and called.count(entry.label.casefold()) > 1:
                message = f"two {block} would be called {entry.label!r}. Give each a label of its own."
                yield UserError(message, f"{block}.{name}.label")
    if scenario.words.flag.casefold() == scenario.words.pass_.casefold():
        yield UserError("`flag` and `pass` have the same word. Give each action its own.", "words")
