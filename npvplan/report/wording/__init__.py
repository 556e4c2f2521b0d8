"""The one home of the advice's wording. Earlier packages give reasons as data, and they become sentences only here.

`numbers` spells figures. `strategies`, `verdict`, `vendors` and `findings` word the parts of a result, `story` tells
the verdict in a few sentences, and `brief` words a negotiation. A mistake in the input is worded where it is raised.
"""
