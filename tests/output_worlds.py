"""Made-up scenarios for the tests of the workshop and the workbook."""

import worlds

HOSTILE = ("<b>x</b>", "=1+1", "[bold]", "$a^$", "acme.co.uk")


def small():
    """Returns the standard made-up scenario, on six months of 150 records."""
    return worlds.world(worlds.records(months=6, each=150))


def contracts():
    """Returns a scenario with every kind of cash flow: a build, tiers, and a contract that outlasts the horizon."""
    tiers = {"kind": "graduated", "steps": [{"up_to": 100, "each": 0.5}, {"each": 0.3}]}
    terms = {"licence": 300, "minimum": 40, "setup": 200, "history": 50, "rises": "5%", "term": 9, "lead_time": 1}
    return worlds.changed(
        small(),
        {
            "models.new": {"learner": "logistic", "build": 150, "running": 7, "retrain_cost": 3, "lead_time": 2},
            "vendors.good.price": {"tiers": tiers, **terms},
            "vendors.good.buy": ["all"],
            "vendors.junk.price.each": {"low": 0.005, "likely": 0.01, "high": 0.02},
            "discount": {"low": "5%", "likely": "10%", "high": "15%"},
            "assume": {"miss": 40, "share": "10%"},
            "costs.false_negative": "miss + share * amount",
            "horizon": 5,
            "volume": 2000,
        },
    )


def hostile():
    """Returns a scenario whose names look like HTML, Excel formulas, Rich markup and LaTeX."""
    markup, formula, brackets, dollars, dotted = HOSTILE
    scenario = small()
    good, junk = scenario["vendors"]["good"] | {"buy": ["all"]}, scenario["vendors"]["junk"]
    return scenario | {
        "title": f'{markup} "quoted" <script>alert(1)</script>',
        "notes": "<r><t>rich</t></r>",
        "currency": "<i>",
        "models": {formula: scenario["models"]["today"], dollars: {"learner": "logistic", "build": 5}},
        "vendors": {markup: good, dotted: junk},
        "assume": {brackets: 50},
        "costs": {"false_positive": 10, "false_negative": f"`{brackets}`"},
    }
