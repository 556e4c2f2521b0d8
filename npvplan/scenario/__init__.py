"""Reads the user's scenario, checks it and gives it types. It opens no data file.

`Source` holds the scenario as it was written, applies changes to it, and gives a mistake its file and line.
`Source.scenario()` returns the checked `Scenario`, whose blocks are the other classes here.
"""

from npvplan.scenario.costs import CostForm, Costs
from npvplan.scenario.files import File
from npvplan.scenario.formula import Formula
from npvplan.scenario.models import ModelBlock
from npvplan.scenario.price import Price
from npvplan.scenario.schema import Scenario
from npvplan.scenario.source import Source
from npvplan.scenario.vendors import Vendor, VendorData

__all__ = ["CostForm", "Costs", "File", "Formula", "ModelBlock", "Price", "Scenario", "Source", "Vendor", "VendorData"]
