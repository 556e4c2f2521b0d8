"""The user's file as a checked, typed object. Knows nothing of data."""

from npvplan.scenario.costs import Costs
from npvplan.scenario.files import File
from npvplan.scenario.formula import Formula
from npvplan.scenario.models import Model
from npvplan.scenario.price import Price
from npvplan.scenario.schema import Scenario
from npvplan.scenario.source import Source
from npvplan.scenario.strategies import Grid, Purchase, Strategy
from npvplan.scenario.vendors import Vendor

__all__ = ["Costs", "File", "Formula", "Grid", "Model", "Price", "Purchase", "Scenario", "Source", "Strategy", "Vendor"]
