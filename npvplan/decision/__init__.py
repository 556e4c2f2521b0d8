"""How a record is decided: what an action costs, the kinds of model, and the strategies to compare.

`loss.Loss` prices actions, `models.Model` chooses them, and `learners.Learner` fits any estimator in one way.
`grid.Grid` pairs every model with every `strategies.BuyingPolicy`, and `cut_offs` retunes a rule. Nothing here bills.
"""
